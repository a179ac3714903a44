"""The command line of `scripts/replays`."""

import argparse
import os
import shutil
import signal
import sys
import tempfile
from collections.abc import Iterator
from contextlib import nullcontext
from pathlib import Path
from typing import Any

from asking.processes import SetupError
from asking.refrain import Refrain

from . import report
from .measuring import Measurement, NotRecorded
from .person import Desktop
from .report import WRONG, Result
from .sites import SITES
from .task import Site, Task
from .unseen import UNSEEN

UNMEASURED = 2
Plan = list[tuple[Site[Any], list[Task]]]


def parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        "scripts/replays",
        description="Records tasks in real apps with real input, replays each unedited flow with "
        "the same values, other values and more data, and judges by the app's own data.",
        epilog="Exits with 1 if a replay was WRONG, and 2 if a task could not be measured.",
    )
    add = parser.add_argument
    names = [site.app.name for site in SITES + UNSEEN]
    binary = os.environ.get("REFRAIN_BIN", "refrain")
    add("--binary", metavar="PATH", default=binary, help="by default REFRAIN_BIN, or a debug build")
    add("--app", metavar="NAME", action="append", default=[], choices=names, help=", ".join(names))
    add("--unseen", action="store_true", help="the apps that are kept for a first try")
    add("--task", metavar="WORD", action="append", help="only tasks with this in their name")
    folders = parser.add_mutually_exclusive_group().add_argument
    folders("--keep", metavar="FOLDER", type=Path, help="keep flows and outputs there")
    folders("--kept", metavar="FOLDER", type=Path, help="record nothing, and replay those flows")
    return parser


def plan(options: argparse.Namespace) -> Plan:
    named = [site for site in SITES + UNSEEN if site.app.name in options.app]
    if options.unseen:
        named += [site for site in UNSEEN if site not in named]
    elif not named:
        named = SITES
    words = options.task or [""]
    chosen = ((s, [t for t in s.tasks if any(w in t.name for w in words)]) for s in named)
    return [(site, tasks) for site, tasks in chosen if tasks]


def measure(
    chosen: Plan, binary: Path, scratch: Path, kept: Path, desktop: Desktop | None
) -> Iterator[Result]:
    """Serves one app at a time. With no desktop, the flows are those that were kept."""
    for site, tasks in chosen:
        app = site.app()
        with app.installed(), app.serve():
            for task in tasks:
                folder = kept / f"{app.name}-{task.name}"
                if desktop:
                    shutil.rmtree(folder, ignore_errors=True)
                # A home for each, so that no task profits from another's rules.
                refrain = Refrain(binary, Path(tempfile.mkdtemp(dir=scratch)), folder)
                measurement = Measurement(refrain, site, app, task)
                try:
                    if desktop:
                        measurement.record(desktop)
                    result = measurement.replay()
                except NotRecorded as error:
                    result = Result(notes=[str(error)])
                report.row(f"{app.name} {task.name}", result)
                yield result


def main() -> int:
    arguments = parser()
    options = arguments.parse_args()
    binary = shutil.which(options.binary) or arguments.error(f"cannot run {options.binary}")
    chosen = plan(options) or arguments.error("these options choose no task")
    # Unwinding stops the servers.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with (
        tempfile.TemporaryDirectory(prefix="replays-") as scratch,
        nullcontext() if options.kept else Desktop() as desktop,
    ):
        kept = (options.keep or options.kept or Path(scratch)).resolve()
        # A build may replace the binary meanwhile.
        copy = Path(shutil.copy(binary, scratch))
        report.heading()
        results = list(measure(chosen, copy, Path(scratch), kept, desktop))
    report.totals(results)
    if any(WRONG in result.replays for result in results):
        return 1
    return 0 if all(result.replays for result in results) else UNMEASURED


try:
    sys.exit(main())
except SetupError as error:
    print(f"replays: {error}", file=sys.stderr)
    sys.exit(UNMEASURED)
except KeyboardInterrupt:
    sys.exit(130)
