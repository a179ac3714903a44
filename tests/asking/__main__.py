"""The command line of `scripts/asking`."""

import argparse
import os
import shutil
import signal
import sys
import tempfile
from collections.abc import Generator
from contextlib import closing
from functools import partial
from pathlib import Path

from . import modes
from .app import App
from .apps import APPS
from .processes import SetupError
from .refrain import CommandFailed, Refrain
from .task import Task
from .unseen import UNSEEN

EXPLORED = ("mlflow", "tryton")
Plan = list[tuple[type[App], list[Task]]]


def parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        "scripts/asking",
        description="Records tasks in real apps, replays them dry, with a no and with a yes, "
        "and judges each replay by the app's own data.",
        epilog="Exits with 1 if data changed without a yes, and 2 if a task could not be measured.",
    )
    add = parser.add_argument
    names = [app.name for app in APPS + UNSEEN]
    binary = os.environ.get("REFRAIN_BIN", "refrain")
    add(
        "--binary",
        metavar="PATH",
        default=binary,
        help="by default REFRAIN_BIN, or the debug build",
    )
    add("--app", metavar="NAME", action="append", default=[], choices=names, help=", ".join(names))
    add("--unseen", action="store_true", help="the apps that are kept for a first try")
    add("--task", metavar="WORD", default="", help="only tasks with this in their name")
    add("--keep", metavar="FOLDER", type=Path, help="keep flows, questions and outputs there")
    others = parser.add_mutually_exclusive_group()
    for option, mode, meaning in (
        (
            "--from-blank",
            partial(modes.replay, from_blank=True),
            "record the first page's load too",
        ),
        ("--explore", modes.explore, f"count a session's questions, in {' and '.join(EXPLORED)}"),
        ("--record-only", modes.record, "only check that the commands have their effect"),
        ("--traffic", modes.list_traffic, "list what each command sends"),
    ):
        others.add_argument(option, dest="mode", action="store_const", const=mode, help=meaning)
    parser.set_defaults(mode=modes.replay)
    return parser


def plan(options: argparse.Namespace) -> Plan:
    explores = options.mode is modes.explore
    names = options.app + [app.name for app in UNSEEN if options.unseen]
    names = names or (EXPLORED if explores else [app.name for app in APPS])
    chosen = []
    for app in APPS + UNSEEN:
        tasks = [task for task in app.tasks if options.task in task.name]
        if app.name in names and tasks:
            chosen.append((app, tasks[:1] if explores else tasks))
    return chosen


def jobs(
    chosen: Plan, binary: Path, scratch: Path, kept: Path
) -> Generator[tuple[Refrain, App, Task], None, None]:
    """Serves one app at a time."""
    for kind, tasks in chosen:
        app = kind()
        with app.installed(), app.serve():
            for task in tasks:
                folder = kept / f"{app.name}-{task.name}"
                shutil.rmtree(folder, ignore_errors=True)
                # A home for each, so that no task profits from another's answers.
                home = Path(tempfile.mkdtemp(dir=scratch))
                yield Refrain(binary, home, folder), app, task


def main() -> int:
    arguments = parser()
    options = arguments.parse_args()
    binary = shutil.which(options.binary) or arguments.error(f"cannot run {options.binary}")
    chosen = plan(options) or arguments.error(f"no task has {options.task!r} in its name")
    # Unwinding stops the servers.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with tempfile.TemporaryDirectory(prefix="asking-") as scratch:
        kept = (options.keep or Path(scratch)).resolve()
        # A build may replace the binary meanwhile.
        copy = Path(shutil.copy(binary, scratch))
        with closing(jobs(chosen, copy, Path(scratch), kept)) as work:
            return int(options.mode(work))


try:
    sys.exit(main())
except (SetupError, CommandFailed) as error:
    print(f"asking: {error}", file=sys.stderr)
    sys.exit(modes.UNMEASURED)
except KeyboardInterrupt:
    sys.exit(130)
