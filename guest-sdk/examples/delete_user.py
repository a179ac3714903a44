"""recordings/django-delete-user.yaml, in Python. Its manifest is delete_user.yaml."""

from refrain import Secret, macro, page


def delete(user: str) -> dict[str, object]:
    page.goto("/admin/auth/user/")
    page.get_by_label("Username:").fill("admin")
    page.get_by_label("Password:").fill(Secret("admin_password"))
    page.get_by_role("button", name="Log in").click()
    page.locator("#result_list").get_by_role("link", name=user).click()
    page.get_by_role("link", name="Delete").click()
    page.get_by_role("button", name="Yes, I’m sure").click(gate="delete")
    page.get_by_text("was deleted successfully").wait_for()
    return {"message": page.locator(".messagelist .success").inner_text()}


WitWorld = macro(delete)
