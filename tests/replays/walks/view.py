"""What a person sees of the page."""

from dataclasses import dataclass
from pathlib import Path

from playwright.sync_api import Error

from ..person import Person, Point, Stuck

LOOK = (Path(__file__).parent / "look.js").read_text()
FIELDS = ("text", "search", "number")
TRIES = 5


@dataclass(frozen=True)
class Thing:
    name: str
    # One of FIELDS, or button, cell, handle, select or slider.
    kind: str
    # The same for things that are built alike, as a calendar's days are.
    family: str
    x: int
    y: int
    options: int

    @property
    def point(self) -> Point:
        return self.x, self.y


@dataclass(frozen=True)
class View:
    things: dict[str, Thing]
    # The kind of what would get a key.
    focus: str | None


def look(person: Person) -> View:
    for _ in range(TRIES):
        try:
            person.page.wait_for_load_state()
            seen = person.page.evaluate(LOOK)
            return View({thing["name"]: Thing(**thing) for thing in seen["things"]}, seen["focus"])
        except Error as error:
            # The page may have been replaced meanwhile.
            reason = error.message
            person.pause()
    raise Stuck(reason)
