"""Gitea on SQLite: pages from the server, with menus and dialogs in scripts."""

import base64
import json
import os
import shutil
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from http.client import HTTPConnection
from pathlib import Path

from asking import packages, sqlite
from asking.app import PASSWORD, App
from asking.data import Data
from asking.processes import Command, SetupError, run, server

NOBODY = 65534
SETTINGS = """[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = {port}
ROOT_URL = http://127.0.0.1:{port}/
OFFLINE_MODE = true
DISABLE_SSH = true
[database]
DB_TYPE = sqlite3
PATH = {home}/gitea.db
SQLITE_TIMEOUT = 30000
[security]
INSTALL_LOCK = true
[cron.update_checker]
ENABLED = false
; A reset replaces only the database, so nothing else may remember the data.
[indexer]
ISSUE_INDEXER_TYPE = db
[cache]
ITEM_TTL = -1
"""


class Gitea(App):
    name = "gitea"
    start = "/user/login"
    _home: Path

    def install(self) -> None:
        packages.conda(self.folder, "gitea=1.25")

    @contextmanager
    def serve(self) -> Iterator[None]:
        """Gitea must not run as root, and no other user can reach root's cache."""
        with tempfile.TemporaryDirectory(prefix="gitea-") as scratch:
            home = self._home = Path(scratch)
            shutil.copy(self.folder / "conda" / "bin" / "gitea", home)
            (home / "app.ini").write_text(SETTINGS.format(port=self.port, home=home))
            gitea: Command = [home / "gitea", "--config", home / "app.ini"]
            if not os.geteuid():
                run(["chown", "-R", f"{NOBODY}:{NOBODY}", home], home)
                user = [f"--reuid={NOBODY}", f"--regid={NOBODY}", "--clear-groups", "--reset-env"]
                gitea = ["setpriv", *user, "env", f"HOME={home}", *gitea]
            run([*gitea, "migrate"], home)
            account = ["--username=office", "--email=office@example.test", f"--password={PASSWORD}"]
            run([*gitea, "admin", "user", "create", "--must-change-password=false", *account], home)
            with server([*gitea, "web"], home, self.port):
                self._create("user/repos", name="desk", auto_init=True)
                numbers = range(1, 10)
                self.add((f"Request {n:02}" for n in numbers), (f"Area {n:02}" for n in numbers))
                sqlite.copy(home / "gitea.db", home / "seed.db")
                yield

    def add(self, issues: Iterable[str], labels: Iterable[str]) -> None:
        for title in issues:
            self._create("repos/office/desk/issues", title=title)
        for name in labels:
            self._create("repos/office/desk/labels", name=name, color="#3366aa")

    def reset(self) -> None:
        sqlite.copy(self._home / "seed.db", self._home / "gitea.db")

    def read(self) -> Data:
        return sqlite.read(
            self._home / "gitea.db",
            issues="SELECT id, name AS title, content, is_closed FROM issue",
            labels="SELECT id, name, color FROM label",
            labelled="""SELECT x.id, i.name AS issue, l.name AS label FROM issue_label x
                JOIN issue i ON i.id = issue_id JOIN label l ON l.id = label_id""",
            comments="""SELECT c.id, i.name AS issue, c.content FROM comment c
                JOIN issue i ON i.id = issue_id WHERE c.type = 0""",
        )

    def _create(self, path: str, **fields: object) -> None:
        login = base64.b64encode(f"office:{PASSWORD}".encode()).decode()
        headers = {"Content-Type": "application/json", "Authorization": f"Basic {login}"}
        with closing(HTTPConnection("127.0.0.1", self.port)) as connection:
            connection.request("POST", f"/api/v1/{path}", json.dumps(fields), headers)
            if (status := connection.getresponse().status) != 201:
                raise SetupError(f"Gitea answered {status} to its seed of {path}")
