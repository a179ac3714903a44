from asking.app import PASSWORD
from asking.data import added, edited, removed

from ..apps.dokuwiki import DokuWiki
from ..finding import button, css, link, row
from ..person import Person
from ..task import Site, Values, look_alike_slugs, task

PAGE = ("guide-07", "guide-03")


def sign_in(p: Person) -> None:
    p.click(link(p, "Log In"))
    p.fill(css(p, "[name=u]"), "admin")
    p.fill(css(p, "[name=p]"), PASSWORD)
    p.click(button(p, "Log In"))
    p.sees(link(p, "Log Out"))


def crowd(app: DokuWiki) -> None:
    app.add(look_alike_slugs("guide-07", "parking"), look_alike_slugs("user-07", "user-05"))


@task(
    lambda v: [added("pages", name=v["page"], text=v["text"])],
    page=("parking", "holidays"),
    text=("Use the north gate", "Closed in August"),
)
def create_page(p: Person, v: Values) -> None:
    p.fill(css(p, "#qsearch__in"), v["page"])
    p.press("Enter")
    p.click(css(p, ".page a.wikilink2"))
    p.fill(css(p, "#wiki__text"), v["text"])
    p.click(button(p, "Save"))


@task(
    lambda v: [edited("pages", name=v["page"], text=v["text"])],
    page=PAGE,
    text=("Keys are at the desk", "Ring the bell twice"),
    summary=("New rule", "Small fix"),
)
def search_and_edit(p: Person, v: Values) -> None:
    p.fill(css(p, "#qsearch__in"), v["page"])
    p.click(link(css(p, "#qsearch__out"), v["page"]))
    p.click(css(p, "#dokuwiki__pagetools .edit a"))
    p.fill(css(p, "#wiki__text"), v["text"])
    p.fill(css(p, "#edit__summary"), v["summary"])
    p.click(button(p, "Save"))


@task(lambda v: [removed("pages", name=v["page"])], page=PAGE)
def delete_page(p: Person, v: Values) -> None:
    """A page is deleted by saving it empty."""
    p.click(link(p, "Sitemap"))
    p.click(link(css(p, "#index__tree"), v["page"]))
    p.click(css(p, "#dokuwiki__pagetools .edit a"))
    p.fill(css(p, "#wiki__text"), "")
    p.click(button(p, "Save"))


@task(
    lambda v: [removed("users", name=name) for name in v.values()],
    first=("user-07", "user-03"),
    second=("user-05", "user-08"),
)
def delete_users(p: Person, v: Values) -> None:
    p.click(link(p, "Admin"))
    p.click(link(p, "User Manager"))
    for name in v.values():
        p.click(css(row(p, name), "input[type=checkbox]"))
    p.click(button(p, "Delete Selected"))


SITE = Site(DokuWiki, [create_page, search_and_edit, delete_page, delete_users], crowd, sign_in)
