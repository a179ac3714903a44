"""A PostgreSQL server of Debian's, whose data lasts as long as it is served."""

import csv
import os
import shutil
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from asking.data import Data, table
from asking.processes import Command, free_port, run, server

PACKAGE = "postgresql-15"
PROGRAMS = Path("/usr/lib/postgresql/15/bin")
NOBODY = 65534


class Postgres:
    def __init__(self, user: str) -> None:
        self.user, self.port = user, free_port()

    def url(self, database: str = "postgres") -> str:
        return f"postgres://{self.user}@127.0.0.1:{self.port}/{database}"

    @contextmanager
    def serve(self) -> Iterator[None]:
        """It must not run as root, and no other user can reach root's cache."""
        with tempfile.TemporaryDirectory(prefix=f"{self.user}-") as scratch:
            home = Path(scratch)
            user = []
            if not os.geteuid():
                shutil.chown(home, NOBODY, NOBODY)
                user = ["setpriv", f"--reuid={NOBODY}", f"--regid={NOBODY}", "--clear-groups"]
            options = [f"--username={self.user}", "--auth=trust", "--encoding=UTF8", "--no-sync"]
            run([*user, PROGRAMS / "initdb", *options, "data"], home)
            options = ["-D", "data", "-F", "-h", "127.0.0.1", "-p", str(self.port), "-k", scratch]
            with server([*user, PROGRAMS / "postgres", *options], home, self.port):
                # It listens before it lets anyone in.
                while subprocess.call([PROGRAMS / "pg_isready", "-q", "-d", self.url()]) == 1:
                    time.sleep(0.1)
                yield

    def sql(self, statements: str, database: str = "postgres") -> str:
        options = ["--no-psqlrc", "--csv", "--set=ON_ERROR_STOP=1", "--file=-"]
        command: Command = [PROGRAMS / "psql", *options, self.url(database)]
        return run(command, Path.cwd(), stdin=statements)

    def dump(self) -> str:
        return run([PROGRAMS / "pg_dump", "--data-only", self.url()], Path.cwd())

    def read(self, queries: dict[str, str], database: str = "postgres") -> Data:
        return {
            name: table(csv.DictReader(self.sql(query, database).splitlines()))
            for name, query in queries.items()
        }
