from asking.app import PASSWORD
from asking.data import added, edited, removed

from ..apps.mediawiki import MediaWiki
from ..finding import button, css, link
from ..person import Person
from ..task import Site, Values, look_alikes, task

PAGE = ("Guide 07", "Guide 03")


def sign_in(p: Person) -> None:
    p.click(link(p, "Log in"))
    p.fill(css(p, "#wpName1"), "admin")
    p.fill(css(p, "#wpPassword1"), PASSWORD)
    p.click(button(p, "Log in"))
    p.sees(link(p, "Log out"))


def crowd(app: MediaWiki) -> None:
    app.add(look_alikes("Guide 07", "Guide 05", "Parking rules"))


@task(
    lambda v: [added("pages", title=v["page"], text=v["text"]), added("watched", title=v["page"])],
    page=("Parking rules", "Summer holidays"),
    text=("Use the north gate", "Closed in August"),
)
def create_page(p: Person, v: Values) -> None:
    p.fill(css(p, "#searchInput"), v["page"])
    p.press("Enter")
    p.click(css(p, ".mw-search-createlink a.new"))
    p.fill(css(p, "#wpTextbox1"), v["text"])
    p.click(button(p, "Save page"))


@task(
    lambda v: [edited("pages", title=v["page"], text=v["text"])],
    page=PAGE,
    text=("Keys are at the desk", "Ring the bell twice"),
    summary=("New rule", "Small fix"),
)
def search_and_edit(p: Person, v: Values) -> None:
    p.fill(css(p, "#searchInput"), v["page"])
    p.click(link(css(p, ".suggestions-results"), v["page"]))
    p.click(css(p, "#ca-edit a"))
    p.fill(css(p, "#wpTextbox1"), v["text"])
    p.fill(css(p, "#wpSummary"), v["summary"])
    p.click(button(p, "Save changes"))


@task(
    lambda v: [removed("pages", title=v["page"])],
    page=PAGE,
    reason=("Out of date", "No longer needed"),
)
def delete_from_menu(p: Person, v: Values) -> None:
    p.click(link(p, "Special pages"))
    p.click(link(p, "All pages"))
    p.click(link(p, v["page"]))
    p.hover(css(p, "#p-cactions"))
    p.click(css(p, "#ca-delete a"))
    p.fill(css(p, "input[name=wpReason]"), v["reason"])
    p.click(button(p, "Delete page"))


@task(
    lambda v: [removed("watched", title=title) for title in v.values()],
    first=PAGE,
    second=("Guide 05", "Guide 08"),
)
def unwatch_pages(p: Person, v: Values) -> None:
    p.click(css(p, "#pt-watchlist a"))
    p.click(css(p, "a").filter(has_text="Edit your list of watched pages"))
    for title in v.values():
        p.click(css(p, f'input[type=checkbox][value="{title}"]'))
    p.click(button(p, "Remove titles"))


SITE = Site(
    MediaWiki, [create_page, search_and_edit, delete_from_menu, unwatch_pages], crowd, sign_in
)
