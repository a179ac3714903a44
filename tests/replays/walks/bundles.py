"""Gets the widget libraries from npm, and bundles each page with its own."""

import fcntl
import hashlib
import json
import os
import shutil
import sys
from pathlib import Path

from asking import packages
from asking.processes import run

HERE = Path(__file__).parent
PAGES = HERE / "pages"
NAMES = sorted(page.stem for page in PAGES.glob("*.js*"))
FOLDER = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "refrain" / "walks"
OPTIONS = ["--bundle", "--minify", "--jsx=automatic", "--log-level=error", "--outdir=bundles"]


def build() -> None:
    """Does nothing while the sources are those of the last build."""
    sources = [HERE / "packages.json", *sorted(PAGES.rglob("*.*"))]
    digest = hashlib.sha256(b"".join(source.read_bytes() for source in sources)).hexdigest()
    FOLDER.mkdir(parents=True, exist_ok=True)
    with (FOLDER / ".built").open("a+") as marker:
        fcntl.flock(marker, fcntl.LOCK_EX)
        marker.seek(0)
        if marker.read() == digest:
            return
        print("walks: building the pages", file=sys.stderr)
        marker.truncate(0)
        versions = json.loads((HERE / "packages.json").read_text())
        packages.npm(FOLDER, "--legacy-peer-deps", *map("@".join, versions.items()))
        # Imports are looked up from where the importing file lies.
        shutil.rmtree(FOLDER / "pages", ignore_errors=True)
        copy = Path(shutil.copytree(PAGES, FOLDER / "pages"))
        run(["node_modules/.bin/esbuild", *copy.glob("*.js*"), *OPTIONS], FOLDER)
        for name in NAMES:
            (FOLDER / "bundles" / f"{name}.css").touch()
        marker.write(digest)
