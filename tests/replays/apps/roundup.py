"""The Roundup issue tracker with its classic pages, on SQLite: plain forms in tables."""

import secrets
from collections.abc import Iterable
from contextlib import AbstractContextManager
from pathlib import Path

from asking import packages, sqlite
from asking.app import PASSWORD, App
from asking.data import Data
from asking.processes import run, server

ADMIN = ["venv/bin/roundup-admin", "-i", "tracker"]
SETTINGS = """[main]
password_pbkdf2_default_rounds = 10000
[tracker]
web = {origin}/
[web]
login_attempts_min = 0
secret_key = {key}
[rdbms]
backend = sqlite
[mail]
domain = example.test
host = localhost
# Mail goes to this file.
debug = mail.log
"""
# Its WSGI application, as its documentation deploys it. The argument is the port.
SERVE = """import sys
from socketserver import ThreadingMixIn
from wsgiref.simple_server import WSGIServer, make_server
from roundup.cgi.wsgi_handler import RequestDispatcher
class Server(ThreadingMixIn, WSGIServer): pass
make_server("127.0.0.1", int(sys.argv[1]), RequestDispatcher("tracker"), Server).serve_forever()
"""


class Roundup(App):
    name = "roundup"

    def install(self) -> None:
        packages.pip(self.folder, "roundup==2.6.*")
        run([*ADMIN, "install", "classic", "sqlite"], self.folder)
        self._configure()
        run([*ADMIN, "initialise", PASSWORD], self.folder)
        numbers = range(1, 13)
        self.add((f"Request {n:02}" for n in numbers), (f"user-{n:02}" for n in numbers))
        sqlite.copy(self._live(), self.folder / "seed.db")

    def add(self, issues: Iterable[str], users: Iterable[str]) -> None:
        commands = [f"create issue title='{title}' priority=bug" for title in issues]
        commands += [f"create user username={name} roles=User" for name in users]
        run(ADMIN, self.folder, stdin="\n".join([*commands, "commit", "exit\n"]))

    def serve(self) -> AbstractContextManager[None]:
        self._configure()
        return server(["venv/bin/python", "-c", SERVE, str(self.port)], self.folder, self.port)

    def reset(self) -> None:
        sqlite.copy(self.folder / "seed.db", self._live())

    def read(self) -> Data:
        return sqlite.read(
            self._live(),
            issues="""SELECT i.id, _title AS title, s._name AS status, p._name AS priority,
                _username AS assignee FROM _issue i LEFT JOIN _status s ON s.id = _status
                LEFT JOIN _priority p ON p.id = _priority LEFT JOIN _user u ON u.id = _assignedto""",
            users="SELECT id, _username AS name, _roles FROM _user WHERE NOT __retired__",
            messages="SELECT id, _summary AS summary FROM _msg",
            files="SELECT id, _name AS name FROM _file",
        )

    def _configure(self) -> None:
        """The port differs from run to run."""
        settings = SETTINGS.format(origin=self.origin, key=secrets.token_hex(32))
        (self.folder / "tracker" / "config.ini").write_text(settings)

    def _live(self) -> Path:
        return self.folder / "tracker" / "db" / "db"
