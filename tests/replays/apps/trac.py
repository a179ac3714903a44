"""The Trac issue tracker on SQLite: forms that jQuery folds, builds and previews."""

from collections.abc import Sequence
from contextlib import AbstractContextManager
from pathlib import Path

from asking import packages, sqlite
from asking.app import App
from asking.data import Data
from asking.processes import run, server

ADMIN = ["venv/bin/trac-admin", "project"]
# Microseconds.
CREATED = 1_700_000_000_000_000


class Trac(App):
    name = "trac"

    def install(self) -> None:
        # It imports pkg_resources, which later versions of setuptools lack.
        packages.pip(self.folder, "trac==1.6", "setuptools==75.8.0")
        run([*ADMIN, "initenv", "Office", "sqlite:db/trac.db"], self.folder)
        # Its only sign-in is HTTP authentication, which is not recorded.
        run([*ADMIN, "permission", "add", "anonymous", "TRAC_ADMIN"], self.folder)
        numbers = range(1, 13)
        self.add([f"Request {n:02}" for n in numbers], [f"Sprint {n:02}" for n in numbers])
        sqlite.copy(self._live(), self.folder / "seed.db")

    def add(self, tickets: Sequence[str], milestones: Sequence[str]) -> None:
        insert = """INSERT INTO ticket (summary, time, changetime, type, component, priority, owner,
            reporter, cc, version, milestone, status, resolution, description, keywords)
            VALUES (?, ?, ?, 'defect', 'component1', 'major', 'somebody',
            'anonymous', '', '', '', 'new', '', '', '')"""
        sqlite.write(self._live(), insert, [(name, CREATED, CREATED) for name in tickets])
        insert = "INSERT INTO milestone (name, due, completed, description) VALUES (?, 0, 0, '')"
        sqlite.write(self._live(), insert, [[name] for name in milestones])
        self._expire_caches()

    def serve(self) -> AbstractContextManager[None]:
        options = ["--single-env", "--hostname=127.0.0.1", f"--port={self.port}"]
        return server(["venv/bin/tracd", *options, "project"], self.folder, self.port)

    def reset(self) -> None:
        sqlite.copy(self.folder / "seed.db", self._live())
        self._expire_caches()

    def read(self) -> Data:
        return sqlite.read(
            self._live(),
            tickets="""SELECT id, summary, description, type, component, priority, milestone,
                status, resolution FROM ticket""",
            comments="""SELECT c.time || '-' || ticket, summary, newvalue AS text
                FROM ticket_change c JOIN ticket ON id = ticket
                WHERE field = 'comment' AND newvalue != ''""",
            milestones="SELECT name, due, completed FROM milestone",
        )

    def _expire_caches(self) -> None:
        """The server reloads a project whose settings file has changed."""
        (self.folder / "project" / "conf" / "trac.ini").touch()

    def _live(self) -> Path:
        return self.folder / "project" / "db" / "trac.db"
