"""The command line of `scripts/walks`."""

import argparse
import os
import shutil
import signal
import sys
import tempfile
from pathlib import Path

from asking.processes import SetupError

from ..person import Desktop
from . import bundles, summary
from .actions import Action
from .apps import CONTAINED, AppSite
from .shrink import shrink
from .site import Site
from .walk import Course, Walk
from .walkers import RandomWalker, Walker, listed
from .widgets import Widgets

SITES: dict[str, Site] = {
    site.name: site for site in [*map(Widgets, bundles.NAMES), *map(AppSite, CONTAINED)]
}
WRONG, UNMEASURED = 1, 2


def seeds(text: str) -> range:
    first, _, last = text.partition("..")
    return range(int(first), int(last or first) + 1)


def parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        "scripts/walks",
        description="Records random walks, replays them unedited, and compares their requests.",
        epilog="Exits with 1 if a replay was WRONG, and 2 if a walk could not be measured.",
    )
    add = parser.add_argument
    binary = os.environ.get("REFRAIN_BIN", "refrain")
    add("--binary", metavar="PATH", default=binary, help="by default REFRAIN_BIN, or a debug build")
    add("--site", metavar="NAME", action="append", choices=SITES, help=", ".join(SITES))
    add("--seeds", metavar="A..B", type=seeds, default="1..4", help="for each site; 1..4")
    add("--actions", metavar="N", type=int, default=15, help="in each walk; 15")
    add("--follow", metavar="FILE", type=Path, help="take the actions of a kept actions.jsonl")
    add("--shrink", action="store_true", help="remove actions from a failing walk")
    add("--keep", metavar="FOLDER", type=Path, help="keep flows, logs, actions and requests there")
    return parser


def walker(options: argparse.Namespace, name: str) -> Walker:
    if options.follow:
        return listed([Action.parse(line) for line in options.follow.read_text().splitlines()])
    return RandomWalker(name, options.actions)


def measure(options: argparse.Namespace, course: Course, kept: Path) -> Walk:
    name = f"{course.site.name}-{course.seed}"
    walk = course.take(walker(options, name), kept / name)
    print(f"{name}: {walk}", flush=True)
    if options.shrink and walk.failed:
        shortest = shrink(course, walk, kept / f"{name}-shrunk")
        print(f"  shrunk: {shortest}", *shortest.actions, sep="\n    ", flush=True)
    return walk


def main() -> int:
    arguments = parser()
    options = arguments.parse_args()
    binary = shutil.which(options.binary) or arguments.error(f"cannot run {options.binary}")
    # Unwinding stops the browser and the servers.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    by_site: dict[str, list[Walk]] = {name: [] for name in options.site or bundles.NAMES}
    with tempfile.TemporaryDirectory(prefix="walks-") as scratch, Desktop() as desktop:
        kept = (options.keep or Path(scratch)).resolve()
        # A build may replace the binary meanwhile.
        copy = Path(shutil.copy(binary, scratch))
        try:
            for name, walks in by_site.items():
                with SITES[name].serve():
                    for seed in options.seeds:
                        course = Course(copy, desktop, SITES[name], seed)
                        walks.append(measure(options, course, kept))
        finally:
            print("", *summary.table(by_site), sep="\n")
    verdicts = {walk.verdict for walks in by_site.values() for walk in walks}
    return WRONG if "WRONG" in verdicts else UNMEASURED if "unmeasured" in verdicts else 0


try:
    sys.exit(main())
except SetupError as error:
    print(f"walks: {error}", file=sys.stderr)
    sys.exit(UNMEASURED)
except KeyboardInterrupt:
    sys.exit(130)
