from asking.app import PASSWORD
from asking.data import added, edited, removed

from ..apps.django import Django
from ..finding import button, css, label, link, row
from ..person import Person
from ..task import Site, Values, look_alike_slugs, task

USER = ("user-07", "user-03")


def sign_in(p: Person) -> None:
    p.fill(label(p, "Username:"), "admin")
    p.press("Tab")
    p.type(PASSWORD)
    p.press("Enter")


def crowd(app: Django) -> None:
    app.add_users(look_alike_slugs("user-07", "user-05"))


@task(
    lambda v: [added("groups", name=v["name"]), added("rights", team=v["name"], name=v["right"])],
    name=("Auditors", "Reception"),
    right=("Can view user", "Can change group"),
)
def create_group(p: Person, v: Values) -> None:
    p.click(link(row(p, "Groups"), "Add"))
    p.fill(label(p, "Name:"), v["name"])
    p.fill(css(p, "#id_permissions_input"), v["right"])
    p.double_click(css(p, "#id_permissions_from option").filter(has_text=v["right"]))
    p.click(button(p, "Save"))


@task(
    lambda v: [edited("users", username=v["user"], email=v["email"], is_active="1")],
    user=USER,
    email=("sales@example.test", "stock@example.test"),
)
def search_and_edit(p: Person, v: Values) -> None:
    p.click(link(p, "Users"))
    p.fill(css(p, "#searchbar"), v["user"])
    p.press("Enter")
    p.click(link(css(p, "#result_list"), v["user"]))
    p.fill(label(p, "Email address:"), v["email"])
    p.click(button(p, "Save"))


@task(
    lambda v: [removed("users", username=name) for name in v.values()],
    first=USER,
    second=("user-05", "user-08"),
)
def bulk_delete(p: Person, v: Values) -> None:
    p.click(link(p, "Users"))
    for name in v.values():
        p.click(css(row(p, name), "input"))
    p.choose(css(p, "select[name=action]"), "Delete selected users")
    p.click(button(p, "Go"))
    p.click(css(p, "#content input[type=submit]"))


@task(lambda v: [edited("users", username=v["user"], is_active="0")], user=USER)
def filter_and_deactivate(p: Person, v: Values) -> None:
    p.click(link(p, "Users"))
    p.click(link(css(p, "[data-filter-title='staff status']"), "No"))
    p.click(link(p, v["user"]))
    p.click(label(p, "Active"))
    p.click(button(p, "Save"))


SITE = Site(
    Django, [create_group, search_and_edit, bulk_delete, filter_and_deactivate], crowd, sign_in
)
