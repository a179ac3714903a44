"""What the benchmark needs of an app."""

import fcntl
import os
import shutil
import sys
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path

from .data import Data
from .processes import free_port
from .task import Task

# The seeds set it, and commands enter it with `--secret password`.
PASSWORD = "quartz-Lantern-58-meadow"


class App(ABC):
    name: str
    tasks: Sequence[Task]
    # Where every task begins.
    start = "/"
    sign_in: Sequence[str] = ()
    # A regular expression for the address and body of the request that signs in.
    sign_in_request: str | None = None
    # From the start, signed in, these commands end by expecting a record's name in a list.
    browse: Sequence[str]

    def __init__(self) -> None:
        cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
        self.folder = cache / "refrain" / "apps" / self.name
        self.port = free_port()
        self.origin = f"http://127.0.0.1:{self.port}"
        self.url = self.origin + self.start

    @abstractmethod
    def install(self) -> None:
        """Fills the empty folder with the program and its seed data."""

    @abstractmethod
    def serve(self) -> AbstractContextManager[object]:
        """Serves on loopback while the context lasts."""

    @abstractmethod
    def reset(self) -> None:
        """Puts the seed data back, while the app is served."""

    @abstractmethod
    def read(self) -> Data:
        """Reads the business data, without sessions, stamps or the state of the interface."""

    @contextmanager
    def installed(self) -> Iterator[None]:
        """The live data lies in the folder too, so one benchmark holds it at a time."""
        self.folder.parent.mkdir(parents=True, exist_ok=True)
        with self.folder.with_suffix(".lock").open("w") as lock:
            try:
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                print(f"asking: waiting for another user of {self.name}", file=sys.stderr)
                fcntl.flock(lock, fcntl.LOCK_EX)
            # The marker comes last, so an interrupted install is done again.
            marker = self.folder / ".complete"
            if not marker.exists():
                print(f"asking: installing {self.name}", file=sys.stderr)
                shutil.rmtree(self.folder, ignore_errors=True)
                self.folder.mkdir()
                self.install()
                marker.touch()
            yield
