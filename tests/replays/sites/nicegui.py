from asking.data import added
from asking.unseen.nicegui import NiceGUI
from playwright.sync_api import Locator

from ..finding import button, label, row
from ..person import Person
from ..task import Site, Values, look_alikes, task

PART = ("Part 07", "Part 03")


def crowd(app: NiceGUI) -> None:
    for name in look_alikes("Part 07", "Part 05"):
        app.book(kind="received", part=name, count=70)


def shelf(p: Person, part: str) -> Locator:
    return row(p, part, "[role=listitem]")


@task(
    lambda v: [added("ledger", kind="received", part=v["part"], count=v["count"])],
    part=("Part 31", "Brass hinge"),
    count=("12", "250"),
)
def receive_part(p: Person, v: Values) -> None:
    p.fill(label(p, "New part"), v["part"])
    p.fill(label(p, "Count"), v["count"])
    p.click(button(p, "Receive"))


@task(lambda v: [added("ledger", kind="taken", part=v["part"])], part=PART)
def search_and_take(p: Person, v: Values) -> None:
    p.fill(label(p, "Search"), v["part"])
    p.click(button(shelf(p, v["part"]), "Take one"))


@task(lambda v: [added("ledger", kind="scrapped", part=v["part"])], part=PART)
def scrap_part(p: Person, v: Values) -> None:
    p.click(button(shelf(p, v["part"]), "Scrap"))
    p.click(button(p, "Confirm"))


@task(
    lambda v: [added("ledger", kind="taken", part=part) for part in v.values()],
    first=PART,
    second=("Part 05", "Part 08"),
)
def take_two_parts(p: Person, v: Values) -> None:
    for part in v.values():
        p.click(button(shelf(p, part), "Take one"))


SITE = Site(NiceGUI, [receive_part, search_and_take, scrap_part, take_two_parts], crowd)
