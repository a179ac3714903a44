"""Roundcube's address book on PHP and SQLite: lists that load by script, and forms in a frame."""

import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from asking import packages, sqlite
from asking.app import PASSWORD, App
from asking.data import Data
from asking.processes import free_port, server

DOMAIN = "example.test"
PROGRAM = Path("/var/lib/roundcube")
SETTINGS = """<?php
$config['db_dsnw'] = 'sqlite:///{folder}/live.db';
$config['imap_host'] = '127.0.0.1:{imap}';
$config['des_key'] = 'only-for-this-benchmark!';
$config['log_dir'] = $config['temp_dir'] = '{folder}';
$config['enable_spellcheck'] = false;
$config['plugins'] = [];
"""
USER = "INSERT INTO users (user_id, username, mail_host) VALUES (1, 'admin', '127.0.0.1')"
GROUP = "INSERT INTO contactgroups (user_id, name) VALUES (1, ?)"
CONTACT = """INSERT INTO contacts (user_id, name, firstname, surname, email, words, vcard)
    VALUES (1, ?1, ?2, ?3, ?4, lower(' ' || ?1 || ' ' || ?4), ?5)"""
CARD = "BEGIN:VCARD\r\nVERSION:3.0\r\nN:{2};{1};;;\r\nFN:{0}\r\nEMAIL;TYPE=HOME:{3}\r\nEND:VCARD"


class Roundcube(App):
    name = "roundcube"

    def install(self) -> None:
        packages.debian(
            *("roundcube-core", "roundcube-sqlite3", "dbconfig-no-thanks", "php-cli"),
            answers="roundcube-core roundcube/dbconfig-install boolean false\n",
        )
        # Signing in takes an IMAP server. This one keeps its empty inbox in memory.
        packages.pip(self.folder, "pymap==0.36.7")
        site = self.folder / "site"
        packages.copy_program(PROGRAM, site, "config", "logs", "temp", "public_html")
        loader = site / "program/include/iniset.php"
        loader.write_text(loader.read_text().replace(str(PROGRAM), str(site)))
        (site / "config").mkdir()
        for name in ("defaults.inc.php", "mimetypes.php"):
            (site / "config" / name).write_bytes((PROGRAM / "config" / name).read_bytes())
        with closing(sqlite3.connect(self._live())) as connection:
            connection.executescript((site / "SQL/sqlite.initial.sql").read_text() + USER)
        sqlite.write(self._live(), GROUP, [["Customers"], ["Suppliers"], ["Press"]])
        self.add(f"Client {n:02}" for n in range(1, 11))
        sqlite.copy(self._live(), self.folder / "seed.db")

    def add(self, names: Iterable[str]) -> None:
        people = [
            (name, *name.rsplit(" ", 1), f"{name.lower().replace(' ', '.')}@{DOMAIN}")
            for name in names
        ]
        sqlite.write(self._live(), CONTACT, [[*person, CARD.format(*person)] for person in people])

    @contextmanager
    def serve(self) -> Iterator[None]:
        port = free_port()
        settings = SETTINGS.format(folder=self.folder, imap=port)
        (self.folder / "site/config/config.inc.php").write_text(settings)
        imap = ["venv/bin/pymap", "--host=127.0.0.1", f"--port={port}", "--no-tls"]
        imap += ["--no-service=managesieve", "dict", "--demo-user=admin"]
        command = ["php", "-S", f"127.0.0.1:{self.port}", "-t", "site"]
        with (
            server([*imap, f"--demo-password={PASSWORD}"], self.folder, port),
            server(command, self.folder, self.port, {"PHP_CLI_SERVER_WORKERS": "3"}),
        ):
            yield

    def reset(self) -> None:
        sqlite.copy(self.folder / "seed.db", self._live())

    def read(self) -> Data:
        return sqlite.read(
            self._live(),
            contacts="SELECT contact_id, name, firstname, surname, email FROM contacts WHERE NOT del",
            groups="SELECT contactgroup_id, name FROM contactgroups WHERE NOT del",
            members="""SELECT contactgroup_id || '-' || contact_id AS id, c.name AS contact,
                g.name AS "group" FROM contactgroupmembers JOIN contacts c USING (contact_id)
                JOIN contactgroups g USING (contactgroup_id)""",
        )

    def _live(self) -> Path:
        return self.folder / "live.db"
