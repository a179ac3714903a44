"""Gets programs from PyPI, npm, conda-forge and Debian."""

import os
import shutil
import sys
from pathlib import Path

from .processes import SetupError, run


def pip(folder: Path, *packages: str) -> None:
    run([sys.executable, "-m", "venv", "venv"], folder)
    run(["venv/bin/pip", "install", "--quiet", *packages], folder)


def npm(folder: Path, *packages: str) -> None:
    options = ["--ignore-scripts", "--no-audit", "--no-fund", "--prefix", "."]
    run(["npm", "install", *options, *packages], folder)


def conda(folder: Path, package: str) -> None:
    if not shutil.which("micromamba"):
        raise SetupError(f"this app needs micromamba, to get {package} from conda-forge")
    options = ["--quiet", "--yes", "--override-channels", "--channel=conda-forge"]
    run(["micromamba", "create", *options, "--prefix", folder / "conda", package], folder)


def debian(*packages: str, answers: str = "") -> None:
    """Installs those that are missing. The answers are for debconf."""
    here = Path.cwd()
    if not shutil.which("dpkg-query"):
        raise SetupError(f"this app needs Debian's packages: {' '.join(packages)}")
    states = run(["dpkg-query", "-W", "-f", "${Package} ${db:Status-Status}\n"], here).splitlines()
    missing = [name for name in packages if f"{name} installed" not in states]
    if not missing:
        return
    install = ["apt-get", "install", "--no-install-recommends", *missing]
    if os.geteuid():
        raise SetupError(f"run this as root, then try again: {' '.join(install)}")
    run(["debconf-set-selections"], here, stdin=answers)
    run(["apt-get", "update"], here)
    run([*install, "-y"], here, {"DEBIAN_FRONTEND": "noninteractive"})


def copy_program(source: Path, target: Path, *skipped: str) -> None:
    """Debian links to shared libraries by relative paths, so a copy has to follow the links."""

    def ignored(parent: str, names: list[str]) -> list[str]:
        paths = (Path(parent, name) for name in names)
        return [p.name for p in paths if not p.exists() or str(p.relative_to(source)) in skipped]

    shutil.copytree(source, target, ignore=ignored)
