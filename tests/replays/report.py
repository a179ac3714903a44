"""The table, whose rows are printed as they come, and its totals."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

from asking.refrain import Json

RIGHT, FAILED, WRONG = "right", "failed", "WRONG"
REPLAYS = ("same", "other", "more")


@dataclass
class Result:
    rehearsal: str = "-"
    # The verdicts, in the order of REPLAYS. A task that was not recorded has none.
    replays: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    @classmethod
    def foreseen(cls, rehearsal: Json | None) -> "Result":
        if not rehearsal:
            return cls()
        notes = [f"weak: step {w['step']} {w['reason']}" for w in rehearsal.get("weak") or ()]
        if rehearsal["verdict"] != "replays":
            step = f" at step {rehearsal['step']}" if rehearsal.get("step") else ""
            notes.insert(0, f"rehearsal{step}: {rehearsal.get('message')}")
        return cls(rehearsal["verdict"], notes=notes)


def heading() -> None:
    _line("task", "rehearsal", *REPLAYS)


def row(name: str, result: Result) -> None:
    _line(name, result.rehearsal, *(result.replays or ["not recorded"]))
    for note in result.notes:
        print(f"    {' '.join(note.split())}", flush=True)


def totals(results: Sequence[Result]) -> None:
    measured = [result for result in results if result.replays]
    print()
    for verdict in (RIGHT, FAILED, WRONG):
        counts = (sum(r.replays[n] == verdict for r in measured) for n in range(len(REPLAYS)))
        _line(f"{verdict}, of {len(measured)}", "", *counts)
    print(f"\nRight all three times: {sum(set(r.replays) == {RIGHT} for r in measured)}")
    print(f"Not recorded: {len(results) - len(measured)}")
    pairs = Counter((r.rehearsal, r.replays[0]) for r in measured if r.rehearsal != "-")
    for (rehearsal, same), count in sorted(pairs.items()):
        print(f"Rehearsal {rehearsal!r}, and {same} with the same values: {count}")


def _line(first: str, *others: object) -> None:
    print(f"{first:<32}{''.join(f'{other!s:<11}' for other in others)}".rstrip(), flush=True)
