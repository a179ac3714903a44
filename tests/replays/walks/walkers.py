"""Decides what a person does next: at random, or as a list says."""

from collections import Counter
from collections.abc import Callable, Sequence
from random import Random

from .actions import Action
from .view import FIELDS, Thing, View

# Gives the next action that is possible in a view, or nothing at the end.
Walker = Callable[[View], Action | None]

TEXTS = {
    "text": ("Ada", "blue sky", "Zoe", "x7", "Rue 12"),
    "search": ("a", "ber", "li", "Oslo", "re"),
    "number": ("3", "12", "07", "2025", "5551234"),
}
KEYS = {
    "Enter": 5,
    "Tab": 4,
    "Escape": 3,
    "ArrowDown": 4,
    "ArrowUp": 1,
    "ArrowLeft": 1,
    "ArrowRight": 1,
    "Backspace": 2,
    "Space": 1,
}
# The chances of typing in a field that has the focus, of a key, and of using what just appeared.
TYPING, PRESSING, FOLLOWING = 0.3, 0.25, 0.75
# The most that things of one family weigh together, or a calendar would take every click.
FAMILY_WEIGHT = 4


def listed(actions: Sequence[Action]) -> Walker:
    """Skips those whose target is not there, as happens once an earlier one is removed."""
    rest = iter(actions)
    return lambda view: next((action for action in rest if action.possible(view)), None)


class RandomWalker:
    def __init__(self, seed: str, count: int) -> None:
        self._random = Random(seed)
        self._left = count
        self._seen: set[str] = set()
        self._typed = False

    def __call__(self, view: View) -> Action | None:
        if not self._left:
            return None
        self._left -= 1
        action = self._decide(view)
        self._seen = set(view.things)
        self._typed = action.verb in ("fill", "type")
        return action

    def _decide(self, view: View) -> Action:
        random = self._random
        if view.focus in FIELDS and not self._typed and random.random() < TYPING:
            return Action("type", value=random.choice(TEXTS[view.focus]))
        if not view.things:
            return Action("press", value="Escape")
        if view.focus and random.random() < PRESSING:
            return Action("press", value=random.choices(list(KEYS), list(KEYS.values()))[0])
        return self._use(self._choose(list(view.things.values())), view)

    def _choose(self, things: list[Thing]) -> Thing:
        new = [thing for thing in things if thing.name not in self._seen]
        if new and self._random.random() < FOLLOWING:
            things = new
        sizes = Counter(thing.family for thing in things)
        weights = [min(1, FAMILY_WEIGHT / sizes[thing.family]) for thing in things]
        return self._random.choices(things, weights)[0]

    def _use(self, thing: Thing, view: View) -> Action:
        random = self._random
        if thing.kind in FIELDS and random.random() < 0.5:
            return Action("fill", thing.name, random.choice(TEXTS[thing.kind]))
        if thing.kind == "select" and thing.options:
            return Action("choose", thing.name, str(random.randrange(thing.options)))
        if thing.kind == "cell" and random.random() < 0.5:
            return Action("double-click", thing.name)
        if thing.kind == "slider":
            return Action("slide", thing.name, random.choice(("-60", "40", "70")))
        others = [t.name for t in view.things.values() if t.kind == "handle" and t is not thing]
        if thing.kind == "handle" and others:
            return Action("drag", thing.name, random.choice(others))
        return Action("click", thing.name)
