"""A user's job in an app, and how to tell from the data that it was done."""

from collections.abc import Sequence
from dataclasses import dataclass

from .data import Change


@dataclass(frozen=True)
class Task:
    name: str
    # Browser commands, each as it would follow `refrain` in a shell.
    commands: Sequence[str]
    # Each of these must happen once.
    effects: Sequence[Change]
    # The record or value that a good question names.
    word: str
    # A regular expression for the address and body of the request that does the job.
    commit: str
    # What may change before a yes, such as an upload that nothing refers to yet.
    preparations: Sequence[Change] = ()
    # How long the server may go on working after the browser has gone.
    seconds: float = 0.3

    def unprepared(self, found: Sequence[Change]) -> list[Change]:
        return [c for c in found if not any(p.covers(c) for p in self.preparations)]

    def faults(self, found: Sequence[Change]) -> list[str]:
        """Says how the changes differ from the job done once, and nothing else."""
        faults = []
        for effect in self.effects:
            times = sum(map(effect.covers, found))
            if times != 1:
                faults.append(f"{times} times: {effect}")
        others = (c for c in self.unprepared(found) if not any(e.covers(c) for e in self.effects))
        return faults + [f"unwanted: {change}" for change in others]
