"""The Tryton ERP with its web client, on SQLite: every read and write is JSON-RPC."""

import shutil
from contextlib import AbstractContextManager
from pathlib import Path

from ... import packages, sqlite
from ...app import PASSWORD, App
from ...data import Data
from ...processes import run, server
from . import tasks

HERE = Path(__file__).parent
CLIENT_LIBRARIES = (
    *("bootstrap@3", "c3@0.7", "d3@5", "fullcalendar@3", "gettext.js@0.7", "jquery@3"),
    *("moment@2", "mousetrap@1", "papaparse@5", "Sortable@npm:sortablejs@1"),
)


class Tryton(App):
    name = "tryton"
    tasks, sign_in, browse = tasks.TASKS, tasks.SIGN_IN, tasks.BROWSE
    sign_in_request = r"common\.db\.login"

    def install(self) -> None:
        packages.pip(self.folder, "trytond==7.0.*", "trytond_party==7.0.*", "proteus==7.0.*")
        self._install_client()
        self.live().touch()
        (self.folder / "password").write_text(PASSWORD)
        env = {**self.environment(), "TRYTONPASSFILE": "password"}
        options = ["--email=admin@example.test", "--activate-dependencies", "--update=party"]
        run(["venv/bin/trytond-admin", "--database=office", *options], self.folder, env)
        run(["venv/bin/python", "-P", HERE / "seed.py"], self.folder, env)
        sqlite.copy(self.live(), self.folder / "seed.db")

    def _install_client(self) -> None:
        """The client expects its libraries where Bower would put them."""
        packages.npm(self.folder, "tryton-sao@7.0.56", *CLIENT_LIBRARIES)
        client = self.folder / "client"
        libraries = client / "bower_components"
        (self.folder / "node_modules" / "tryton-sao").rename(client)
        (self.folder / "node_modules").rename(libraries)
        shutil.copy(libraries / "d3" / "dist" / "d3.min.js", libraries / "d3")
        for name in ("custom.css", "custom.js"):
            (client / name).touch()

    def serve(self) -> AbstractContextManager[None]:
        command = ["venv/bin/trytond", "--database=office"]
        return server(command, self.folder, self.port, self.environment())

    def reset(self) -> None:
        sqlite.copy(self.folder / "seed.db", self.live())

    def read(self) -> Data:
        return sqlite.read(
            self.live(),
            parties="SELECT id, name, code, active FROM party_party",
            addresses="SELECT id, party, street, city FROM party_address",
            contacts="SELECT id, party, type, value FROM party_contact_mechanism",
            categories="SELECT id, name FROM party_category",
        )

    def live(self) -> Path:
        return self.folder / "office.sqlite"

    def environment(self) -> dict[str, str]:
        return {
            "TRYTOND_DATABASE__URI": "sqlite://",
            "TRYTOND_DATABASE__PATH": str(self.folder),
            "TRYTOND_WEB__LISTEN": f"127.0.0.1:{self.port}",
            "TRYTOND_WEB__ROOT": str(self.folder / "client"),
        }
