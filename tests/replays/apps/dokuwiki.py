"""DokuWiki on PHP, with its data in files: one address, and the action in a `do` field."""

import shutil
from collections.abc import Iterable
from contextlib import AbstractContextManager
from pathlib import Path

from asking import packages
from asking.app import PASSWORD, App
from asking.data import Data, table
from asking.processes import run, server

SETTINGS = """<?php
$conf['title'] = 'Handbook';
$conf['savedir'] = dirname(__DIR__, 2) . '/live/data';
$conf['useacl'] = 1;
$conf['superuser'] = '@admin';
$conf['updatecheck'] = 0;
"""
# Debian's own points to /etc.
PRELOAD = """<?php
$config_cascade['plainauth.users']['default'] = dirname(__DIR__, 2) . '/live/users.auth.php';
"""
FOLDERS = "attic cache index locks log media media_attic media_meta meta pages tmp"


class DokuWiki(App):
    name = "dokuwiki"
    start = "/doku.php"

    def install(self) -> None:
        no_server = "dokuwiki dokuwiki/system/configure-webserver multiselect\n"
        packages.debian("dokuwiki", "php-cli", "php-xml", answers=no_server)
        site = self.folder / "site"
        packages.copy_program(Path("/usr/share/dokuwiki"), site, ".htaccess")
        private = ("local.php", "acl.auth.php", "users.auth.php")
        packages.copy_program(Path("/etc/dokuwiki"), site / "conf", *private)
        (site / "inc" / "preload.php").write_text(PRELOAD)
        (site / "conf" / "local.php").write_text(SETTINGS)
        (site / "conf" / "acl.auth.php").write_text("* @ALL 1\n* @user 8\n")
        for name in FOLDERS.split():
            (self._live() / "data" / name).mkdir(parents=True)
        digest = run(
            ["php", "-r", "echo password_hash($argv[1], PASSWORD_BCRYPT);", PASSWORD], site
        )
        self._users().write_text(f"admin:{digest}:Admin:admin@example.test:admin,user\n")
        numbers = range(1, 13)
        self.add((f"guide-{n:02}" for n in numbers), (f"user-{n:02}" for n in numbers))
        shutil.copytree(self._live(), self.folder / "seed")

    def add(self, pages: Iterable[str], users: Iterable[str]) -> None:
        for page in pages:
            (self._live() / "data" / "pages" / f"{page}.txt").write_text("Nothing yet.")
        with self._users().open("a") as file:
            file.writelines(f"{name}:!:Staff:{name}@example.test:user\n" for name in users)
        run(["php", "site/bin/indexer.php", "--quiet"], self.folder)

    def serve(self) -> AbstractContextManager[None]:
        php = ["php", "-d", "opcache.enable_cli=1", "-S", f"127.0.0.1:{self.port}", "-t", "site"]
        return server(php, self.folder, self.port, {"PHP_CLI_SERVER_WORKERS": "3"})

    def reset(self) -> None:
        shutil.rmtree(self._live())
        shutil.copytree(self.folder / "seed", self._live())

    def read(self) -> Data:
        data = self._live() / "data"
        users = (line.split(":") for line in self._users().read_text().splitlines())
        pages = (data / "pages").rglob("*.txt")
        return {
            "pages": table({"name": p.stem, "text": p.read_text().strip()} for p in pages),
            "files": table({"name": p.name} for p in (data / "media").rglob("*.*")),
            "users": table({"name": u[0], "email": u[3], "groups": u[4]} for u in users),
        }

    def _users(self) -> Path:
        return self._live() / "users.auth.php"

    def _live(self) -> Path:
        return self.folder / "live"
