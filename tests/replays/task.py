"""A back-office job, and the app in which it is done."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar

from asking.app import App
from asking.data import Change

from .person import Person

Values = Mapping[str, str]
Script = Callable[[Person, Values], None]
Effects = Callable[[Values], Sequence[Change]]
AnApp = TypeVar("AnApp", bound=App)

# The value of this name is a file to upload. Scripts get its path, and effects its name.
FILE = "file"


@dataclass(frozen=True)
class Task:
    name: str
    script: Script
    # Each of these must happen once.
    effects: Effects
    values: Values
    other_values: Values


def task(effects: Effects, /, **values: tuple[str, str]) -> Callable[[Script], Task]:
    """Each value is a pair: the one that is recorded, and another."""
    recorded, others = ({name: pair[n] for name, pair in values.items()} for n in (0, 1))
    return lambda script: Task(script.__name__.replace("_", "-"), script, effects, recorded, others)


@dataclass(frozen=True)
class Site(Generic[AnApp]):
    app: type[AnApp]
    tasks: Sequence[Task]
    # Adds look-alikes of the tasks' records to the seed data.
    crowd: Callable[[AnApp], None]
    sign_in: Callable[[Person], None] = lambda _: None
    # Changes that nobody minds, such as an upload that nothing refers to yet.
    harmless: Sequence[Change] = ()
    # How long the server may go on working after the browser has gone.
    seconds: float = 0.3


def look_alikes(*names: str) -> list[str]:
    """Sorted by name, some come before the record and some after it."""
    forms = ("Archived {}", "Old {}", "{}0", "{} copy")
    return [form.format(name) for name in names for form in forms]


def look_alike_slugs(*names: str) -> list[str]:
    """For names that may hold no spaces or capitals."""
    return [name.lower().replace(" ", "-") for name in look_alikes(*names)]
