"""The table at the end."""

from collections.abc import Iterator, Mapping, Sequence
from statistics import mean
from typing import get_args

from .walk import Verdict, Walk

HEADINGS = ("walks", *get_args(Verdict), "flagged", "false alarms", "seconds")


def table(by_site: Mapping[str, Sequence[Walk]]) -> Iterator[str]:
    everything = [walk for walks in by_site.values() for walk in walks]
    yield _line("site", HEADINGS)
    for name, walks in {**by_site, "all": everything}.items():
        if walks:
            yield _line(name, _cells(walks))


def _cells(walks: Sequence[Walk]) -> list[object]:
    counts = [sum(walk.verdict == verdict for walk in walks) for verdict in get_args(Verdict)]
    failed = [walk for walk in walks if walk.failed]
    alarms: list[object] = ["-", "-"]
    if any(walk.rehearsal for walk in walks):
        alarms = [
            f"{sum(walk.flagged for walk in failed)}/{len(failed)}",
            sum(walk.flagged for walk in walks if walk.verdict == "replays"),
        ]
    return [len(walks), *counts, *alarms, f"{mean(walk.seconds for walk in walks):.1f}"]


def _line(name: str, cells: Sequence[object]) -> str:
    padded = (f"{cell:>{len(heading)}}" for cell, heading in zip(cells, HEADINGS, strict=True))
    return "  ".join([f"{name:12}", *padded])
