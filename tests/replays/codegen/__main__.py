"""The command line of `scripts/codegen`."""

import argparse
import os
import shutil
import signal
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from contextlib import nullcontext
from pathlib import Path

from asking.processes import SetupError
from asking.refrain import Refrain
from playwright.sync_api import Error as PageError

from ..person import Desktop, Stuck
from ..sites import SITES
from .comparing import WRONG, Comparison
from .programs import Playwright

APPS = ["django", "roundup", "gitea", "trac", "ihatemoney"]
NOT_WRITTEN = "not written"


def parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        "scripts/codegen",
        description="Has Playwright's codegen write a script for each task, and compares the "
        "app's data after Playwright has run it with that after Refrain has run its import.",
        epilog="Exits with 1 if a run was WRONG, and 2 if a script could not be written.",
    )
    add = parser.add_argument
    names = [site.app.name for site in SITES]
    binary = os.environ.get("REFRAIN_BIN", "refrain")
    add("--binary", metavar="PATH", default=binary, help="by default REFRAIN_BIN, or a debug build")
    usual = f"by default {', '.join(APPS)}"
    add("--app", metavar="NAME", action="append", choices=names, help=usual)
    add("--task", metavar="WORD", default="", help="only tasks with this in their name")
    folders = parser.add_mutually_exclusive_group().add_argument
    folders("--keep", metavar="FOLDER", type=Path, help="keep scripts, flows and outputs there")
    folders("--kept", metavar="FOLDER", type=Path, help="write nothing, and compare those scripts")
    return parser


def measure(
    options: argparse.Namespace, binary: Path, scratch: Path, desktop: Desktop | None
) -> Iterator[str]:
    """With no desktop, the scripts are those that were kept."""
    playwright = Playwright(Path(tempfile.mkdtemp(dir=scratch)))
    kept = (options.keep or options.kept or scratch).resolve()
    for site in (site for site in SITES if site.app.name in (options.app or APPS)):
        app = site.app()
        with app.installed(), app.serve():
            for task in (task for task in site.tasks if options.task in task.name):
                home = Path(tempfile.mkdtemp(dir=scratch))
                refrain = Refrain(binary, home, kept / f"{app.name}-{task.name}")
                comparison = Comparison(playwright, refrain, site, app, task)
                try:
                    if desktop:
                        comparison.write(desktop)
                    verdict, notes = comparison.judge()
                except (Stuck, PageError, FileNotFoundError) as error:
                    verdict, notes = NOT_WRITTEN, [" ".join(str(error).split())[:400]]
                print(f"{refrain.folder.name:<36}{verdict}", *notes, sep="\n    ", flush=True)
                yield verdict


def main() -> int:
    arguments = parser()
    options = arguments.parse_args()
    binary = shutil.which(options.binary) or arguments.error(f"cannot run {options.binary}")
    # Unwinding stops the servers.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with (
        tempfile.TemporaryDirectory(prefix="codegen-") as scratch,
        nullcontext() if options.kept else Desktop() as desktop,
    ):
        # A build may replace the binary meanwhile.
        copy = Path(shutil.copy(binary, scratch))
        verdicts = Counter(measure(options, copy, Path(scratch), desktop))
    print("\n" + ", ".join(f"{verdict}: {count}" for verdict, count in verdicts.most_common()))
    return 1 if verdicts[WRONG] else 2 if verdicts[NOT_WRITTEN] else 0


try:
    sys.exit(main())
except SetupError as error:
    print(f"codegen: {error}", file=sys.stderr)
    sys.exit(2)
except KeyboardInterrupt:
    sys.exit(130)
