from asking.app import PASSWORD
from asking.data import added, edited, removed

from ..apps.wagtail import Wagtail
from ..finding import button, css, link, row
from ..person import Person
from ..task import Site, Values, look_alikes, task

PAGE = ("Article 07", "Article 03")
EDITOR = ".public-DraftEditor-content"


def sign_in(p: Person) -> None:
    p.fill(css(p, "#id_username"), "admin")
    p.fill(css(p, "#id_password"), PASSWORD)
    p.click(button(p, "Sign in"))
    p.sees(button(p, "Pages"))


def crowd(app: Wagtail) -> None:
    app.add(look_alikes("Article 07", "Article 05"))


def open_list(p: Person) -> None:
    p.click(button(p, "Pages"))
    p.click(css(p, ".c-page-explorer__item__link").filter(has_text="Home"))


def publish(p: Person) -> None:
    p.click(button(css(p, "footer"), "More actions"))
    p.click(button(p, "Publish"))


@task(
    lambda v: [added("pages", **v, live="1")],
    title=("Opening hours", "Summer party"),
    body=("We open at nine", "Bring a salad"),
)
def publish_page(p: Person, v: Values) -> None:
    open_list(p)
    p.click(link(p, "Add child page").first)
    p.fill(css(p, "#id_title"), v["title"])
    p.fill(css(p, EDITOR), v["body"])
    publish(p)


@task(
    lambda v: [edited("pages", title=v["page"], body=v["body"], live="1")],
    page=PAGE,
    body=("Moved to Friday", "Cancelled for now"),
)
def search_and_edit(p: Person, v: Values) -> None:
    p.fill(css(p, "#menu-search-q"), v["page"])
    p.press("Enter")
    p.click(link(css(p, "table"), v["page"]))
    p.fill(css(p, EDITOR), v["body"])
    publish(p)


@task(lambda v: [removed("pages", title=v["page"])], page=PAGE)
def delete_from_menu(p: Person, v: Values) -> None:
    open_list(p)
    p.click(button(p, f"More options for '{v['page']}'"))
    p.click(css(p, "a").filter(has_text="Delete"))
    p.click(button(p, "Yes, delete it"))


@task(
    lambda v: [edited("pages", title=title, live="0") for title in v.values()],
    first=PAGE,
    second=("Article 05", "Article 08"),
)
def unpublish_pages(p: Person, v: Values) -> None:
    open_list(p)
    for title in v.values():
        p.hover(row(p, title))
        p.click(css(row(p, title), "input[type=checkbox]"))
    p.click(css(p, "a").filter(has_text="Unpublish"))
    p.click(button(p, "Yes, unpublish"))


SITE = Site(
    Wagtail, [publish_page, search_and_edit, delete_from_menu, unpublish_pages], crowd, sign_in
)
