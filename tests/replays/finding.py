"""Short ways for a script to say what the person looks for. Names match whole."""

from playwright.sync_api import Locator

from .person import Person

Place = Person | Locator


def css(place: Place, selector: str) -> Locator:
    return _inside(place).locator(selector).filter(visible=True)


def text(place: Place, words: str) -> Locator:
    return _inside(place).get_by_text(words, exact=True).filter(visible=True)


def label(place: Place, words: str) -> Locator:
    return _inside(place).get_by_label(words, exact=True).filter(visible=True)


def button(place: Place, name: str) -> Locator:
    return _inside(place).get_by_role("button", name=name, exact=True)


def link(place: Place, name: str) -> Locator:
    return _inside(place).get_by_role("link", name=name, exact=True)


def row(person: Person, words: str, selector: str = "tr") -> Locator:
    """The innermost one that shows the words."""
    return css(person, selector).filter(has=person.page.get_by_text(words, exact=True)).last


def _inside(place: Place) -> Locator:
    return place.page.locator("body") if isinstance(place, Person) else place
