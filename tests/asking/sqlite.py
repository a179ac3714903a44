"""Reads and copies SQLite databases that a server has open."""

import sqlite3
from collections.abc import Iterable, Sequence
from contextlib import closing
from pathlib import Path

from .data import Data, table


def copy(source: Path, target: Path) -> None:
    """Goes through SQLite's own locks, so the server sees the new content."""
    with (
        closing(sqlite3.connect(source, timeout=30)) as old,
        closing(sqlite3.connect(target, timeout=30)) as new,
    ):
        old.backup(new)


def write(database: Path, statement: str, rows: Iterable[Sequence[object]]) -> None:
    with closing(sqlite3.connect(database, timeout=30)) as connection, connection:
        connection.executemany(statement, rows)


def read(database: Path, **queries: str) -> Data:
    with closing(sqlite3.connect(database, timeout=30)) as connection:
        connection.row_factory = sqlite3.Row
        return {name: table(map(dict, connection.execute(sql))) for name, sql in queries.items()}
