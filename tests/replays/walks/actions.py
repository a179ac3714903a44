"""One thing that a person does, in a form that can be done again."""

import json
from dataclasses import astuple, dataclass
from typing import Literal, Self

from ..person import Person
from .view import View

Verb = Literal["click", "double-click", "fill", "choose", "drag", "slide", "type", "press"]


@dataclass(frozen=True)
class Action:
    verb: Verb
    # The name of a thing in view. Keys go to what has the focus.
    target: str = ""
    value: str = ""

    def __str__(self) -> str:
        return json.dumps(astuple(self), ensure_ascii=False)

    @classmethod
    def parse(cls, line: str) -> Self:
        return cls(*json.loads(line))

    def possible(self, view: View) -> bool:
        if self.verb == "drag" and self.value not in view.things:
            return False
        return self.target in view.things if self.target else view.focus is not None

    def perform(self, person: Person, view: View) -> None:
        x, y = point = view.things[self.target].point if self.target else (0, 0)
        match self.verb:
            case "click":
                person.click(point)
            case "double-click":
                person.double_click(point)
            case "fill":
                person.click(point)
                person.desktop.press("Control+a")
                person.type(self.value)
            case "choose":
                person.click(point)
                person.pick(int(self.value))
            case "drag":
                person.drag(point, view.things[self.value].point)
            case "slide":
                person.drag(point, (x + int(self.value), y))
            case "type":
                person.type(self.value)
            case "press":
                person.press(self.value)
