from asking.app import PASSWORD
from asking.data import added, edited, removed
from playwright.sync_api import Locator

from ..finding import button, css, label, link, row
from ..person import Person
from ..task import Site, Values, look_alikes, task
from .apps.shaarli import Shaarli

BOOKMARK = ("Article 07", "Article 03")


def sign_in(p: Person) -> None:
    form = css(p, "#login-form")
    p.fill(css(form, "input[name=login]"), "admin")
    p.fill(css(form, "input[name=password]"), PASSWORD)
    p.click(button(form, "Login"))
    p.sees(css(p, ".linklist-item"))


def crowd(app: Shaarli) -> None:
    app.add(look_alikes("Article 07"))


def card(p: Person, title: str) -> Locator:
    return row(p, title, ".linklist-item")


@task(
    lambda v: [added("bookmarks", private="1", **v)],
    title=("Packing list", "Door codes"),
    description=("Charger and passport.", "Ask at the front desk."),
    tags=("travel", "office"),
)
def create_note(p: Person, v: Values) -> None:
    p.click(css(p, "#shaarli-menu-shaare"))
    # With no address, it is a note.
    p.click(button(p, "Add link"))
    p.fill(label(p, "Title"), v["title"])
    p.fill(label(p, "Description"), v["description"])
    p.fill(css(p, "#lf_tags"), v["tags"])
    p.click(label(p, "Private"))
    p.click(button(p, "Save"))


@task(
    lambda v: [edited("bookmarks", title=v["bookmark"], description=v["description"])],
    bookmark=BOOKMARK,
    description=("Worth a second look.", "Out of date by now."),
)
def edit_bookmark(p: Person, v: Values) -> None:
    p.click(link(card(p, v["bookmark"]), "Edit"))
    p.fill(label(p, "Description"), v["description"])
    p.click(button(p, "Apply Changes"))


@task(lambda v: [removed("bookmarks", title=v["bookmark"])], bookmark=BOOKMARK)
def delete_bookmark(p: Person, v: Values) -> None:
    p.click(link(card(p, v["bookmark"]), "Delete"))


@task(lambda v: [edited("bookmarks", title=v["bookmark"], sticky="1")], bookmark=BOOKMARK)
def search_and_pin(p: Person, v: Values) -> None:
    p.fill(css(p, "#search-linklist input[name=searchterm]"), v["bookmark"])
    p.press("Enter")
    p.pause(1)
    p.click(link(card(p, v["bookmark"]), "Toggle sticky"))


SITE = Site(Shaarli, [create_note, edit_bookmark, delete_bookmark, search_and_pin], crowd, sign_in)
