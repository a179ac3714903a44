"""An app's business data, and what differs between two readings of it."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Literal

Row = dict[str, str]
Table = dict[str, Row]
Data = dict[str, Table]
Kind = Literal["added", "edited", "removed"]


def table(rows: Iterable[Mapping[str, object]]) -> Table:
    """Keys rows by their first column. Values become text, as each store has its own types."""
    texts = ({name: "" if v is None else str(v) for name, v in row.items()} for row in rows)
    return {next(iter(row.values())): row for row in texts}


@dataclass(frozen=True)
class Change:
    kind: Kind
    table: str
    row: Row

    def __str__(self) -> str:
        fields = ", ".join(f"{name}={value[:40]}" for name, value in self.row.items() if value)
        return f"{self.kind} {self.table}: {fields}"

    def covers(self, other: "Change") -> bool:
        """As a pattern, a change names only the fields that matter."""
        same_place = (self.kind, self.table) == (other.kind, other.table)
        return same_place and self.row.items() <= other.row.items()


def added(table: str, /, **fields: str) -> Change:
    return Change("added", table, fields)


def edited(table: str, /, **fields: str) -> Change:
    """The fields are those of the row afterwards."""
    return Change("edited", table, fields)


def removed(table: str, /, **fields: str) -> Change:
    return Change("removed", table, fields)


def changes(before: Data, after: Data) -> list[Change]:
    found = []
    for name, old in before.items():
        new = after[name]
        found += [Change("removed", name, row) for key, row in old.items() if key not in new]
        for key, row in new.items():
            if row != old.get(key):
                found.append(Change("edited" if key in old else "added", name, row))
    return found
