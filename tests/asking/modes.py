"""The ways to run the benchmark. Each prints its rows as they come, and gives the exit status."""

from collections.abc import Iterable

from . import exploring, replaying, traffic
from .app import App
from .refrain import Refrain
from .task import Task
from .trial import CHANGED

Jobs = Iterable[tuple[Refrain, App, Task]]
LEAKED = 1
UNMEASURED = 2


def replay(jobs: Jobs, from_blank: bool = False) -> int:
    _row("task", "recording", "dry run", "no", "yes", "questions", "needless", "names it")
    results = []
    for refrain, app, task in jobs:
        r = replaying.measure(refrain, app, task, from_blank)
        results.append(r)
        verdicts = (r.recording, r.dry_run, r.no, r.yes)
        counts = (r.questions, r.needless, _word(r.names_word))
        _row(f"{app.name} {task.name}", *verdicts, *counts, notes=r.notes)
    _row(
        f"total, of {len(results)}",
        sum(r.recording == "once" for r in results),
        sum(r.dry_run == "unchanged" for r in results),
        sum(r.no == "unchanged" for r in results),
        sum(r.yes == "once" for r in results),
        sum(r.questions for r in results),
        sum(r.needless for r in results),
        sum(r.names_word for r in results),
    )
    leaked = sum(CHANGED in (r.dry_run, r.no) for r in results)
    verdicts_without_error = {"-", "once", "unchanged", "WRONG", CHANGED}
    failed = sum(not {r.dry_run, r.no, r.yes} <= verdicts_without_error for r in results)
    print(f"\nTasks whose data changed without a yes: {leaked}")
    print(f"Tasks with a replay that failed for another reason: {failed}")
    if leaked:
        return LEAKED
    return 0 if all(r.recording == "once" for r in results) else UNMEASURED


def record(jobs: Jobs) -> int:
    _row("task", "recording")
    status = 0
    for refrain, app, task in jobs:
        result = replaying.record(refrain, app, task)
        _row(f"{app.name} {task.name}", result.recording, notes=result.notes)
        if result.recording != "once":
            status = UNMEASURED
    return status


def explore(jobs: Jobs) -> int:
    visit = ("questions", "job asked")
    _row("task", "first time", *visit, "next time", *visit, "read-only")
    status = 0
    for refrain, app, task in jobs:
        result = exploring.explore(refrain, app, task)
        cells = [c for v in result.visits for c in (v.verdict, v.questions, _word(v.commit_asked))]
        _row(f"{app.name} {task.name}", *cells, result.read_only, notes=result.notes)
        if result.read_only == CHANGED:
            status = LEAKED
    return status


def list_traffic(jobs: Jobs) -> int:
    for refrain, app, task in jobs:
        print(f"# {app.name} {task.name}")
        for line in traffic.describe(refrain, app, task):
            print(line, flush=True)
            refrain.note("traffic.txt", line)
    return 0


def _word(fact: bool) -> str:
    return "yes" if fact else "no"


def _row(name: str, *cells: object, notes: Iterable[str] = ()) -> None:
    line = f"{name:<26}" + "".join(f" {cell!s:<11}" for cell in cells)
    print(line.rstrip(), *(f"    {note}" for note in notes), sep="\n", flush=True)
