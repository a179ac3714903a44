"""Apps for a blind first try, which the recorder was not tuned to. List their sites here."""

from typing import Any

from ..task import Site

UNSEEN: list[Site[Any]] = []
