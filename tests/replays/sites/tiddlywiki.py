from asking.data import added, edited, removed
from playwright.sync_api import Locator

from ..apps.tiddlywiki import TiddlyWiki
from ..finding import css, link
from ..person import Person
from ..task import Site, Values, look_alikes, task

NOTE = ("Note 07", "Note 03")
SAVE = "Confirm changes to this tiddler"


def crowd(app: TiddlyWiki) -> None:
    app.add(look_alikes("Note 07"))
    app.add(["Old agenda"], "meetings")
    app.add(["Room plan"], "team-meeting")
    app.restart()


def tool(p: Person, hint: str) -> Locator:
    return css(p, f'button[title="{hint}"]')


def editor(p: Person) -> Locator:
    return p.page.frame_locator("iframe.tc-edit-texteditor-body").locator("textarea")


@task(
    lambda v: [added("notes", title=v["title"], tags=v["tag"], text=v["text"])],
    title=("Packing list", "Door codes"),
    tag=("travel", "office"),
    text=("Passport and charger", "Ask at the front desk"),
)
def new_note(p: Person, v: Values) -> None:
    p.click(tool(p, "Create a new tiddler"))
    p.fill(css(p, "input.tc-titlebar"), v["title"])
    p.fill(p.page.get_by_placeholder("tag name"), v["tag"])
    p.press("Enter")
    p.fill(editor(p), v["text"])
    p.click(tool(p, SAVE))


@task(
    lambda v: [edited("notes", title=v["note"], text=v["text"])],
    note=NOTE,
    text=("Moved to Friday", "Cancelled for now"),
)
def search_and_edit(p: Person, v: Values) -> None:
    p.fill(css(p, ".tc-sidebar-search input"), v["note"])
    p.click(link(css(p, ".tc-search-drop-down"), v["note"]).first)
    p.click(css(p, f'[data-tiddler-title="{v["note"]}"] button[title="Edit this tiddler"]'))
    p.fill(editor(p), v["text"])
    p.click(tool(p, SAVE))


@task(lambda v: [removed("notes", title=v["note"])], note=NOTE)
def delete_from_menu(p: Person, v: Values) -> None:
    p.click(css(p, ".tc-sidebar-tabs button").filter(has_text="Recent"))
    p.click(link(p, v["note"]))
    p.click(css(p, f'[data-tiddler-title="{v["note"]}"] button[title="More actions"]'))
    p.click(tool(p, "Delete this tiddler"))


@task(lambda v: [removed("notes", tags=v["tag"])] * 2, tag=("meeting", "money"))
def delete_by_tag(p: Person, v: Values) -> None:
    p.click(css(p, ".tc-sidebar-search").get_by_title("Advanced search"))
    p.click(css(p, ".tc-story-river .tc-tab-buttons button").filter(has_text="Filter"))
    p.fill(css(p, ".tc-advanced-search input"), f"[tag[{v['tag']}]]")
    p.click(tool(p, "Delete tiddlers"))
    p.click(css(p, ".tc-block-dropdown button"))


SITE = Site(TiddlyWiki, [new_note, search_and_edit, delete_from_menu, delete_by_tag], crowd)
