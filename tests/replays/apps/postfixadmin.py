"""PostfixAdmin on PHP and SQLite: Bootstrap menus, links that write, and native confirmations."""

from collections.abc import Iterable
from contextlib import AbstractContextManager
from pathlib import Path

from asking import packages, sqlite
from asking.app import PASSWORD, App
from asking.data import Data
from asking.processes import run, server

DOMAIN = "example.test"
ADMIN = f"admin@{DOMAIN}"
# It would look each domain up in the DNS. One page holds the look-alikes too.
SETTINGS = """<?php
$CONF['configured'] = true;
$CONF['database_type'] = 'sqlite';
$CONF['database_name'] = '{database}';
$CONF['emailcheck_resolve_domain'] = 'NO';
$CONF['page_size'] = '50';
"""
MAILBOX = f"""INSERT INTO mailbox (username, password, name, maildir, local_part, domain)
    VALUES (?1 || '@{DOMAIN}', '*', 'Shared desk', '{DOMAIN}/' || ?1 || '/', ?1, '{DOMAIN}')"""
ALIAS = f"""INSERT INTO alias (address, goto, domain)
    VALUES (? || '@{DOMAIN}', ? || '@{DOMAIN}', '{DOMAIN}')"""


class PostfixAdmin(App):
    name = "postfixadmin"
    start = "/login.php"

    def install(self) -> None:
        packages.debian(
            *("postfixadmin", "dbconfig-no-thanks", "php-cli", "php-sqlite3", "php-mbstring"),
            answers="postfixadmin postfixadmin/dbconfig-install boolean false\n",
        )
        site = self.folder / "site"
        packages.copy_program(Path("/usr/share/postfixadmin"), site, "templates_c")
        (site / "templates_c").mkdir()
        (site / "dbconfig.inc.php").touch()
        (site / "config.local.php").write_text(SETTINGS.format(database=self._live()))
        self._live().touch()
        run(["php", "upgrade.php"], site / "public")
        cli = ["php", "scripts/postfixadmin-cli.php"]
        passwords = ["--password", PASSWORD, "--password2", PASSWORD]
        run([*cli, "admin", "add", ADMIN, "--superadmin", "1", *passwords], site)
        run([*cli, "domain", "add", DOMAIN, "--aliases", "0", "--mailboxes", "0"], site)
        self.add((f"desk-{n:02}" for n in range(3, 9)), (f"sales-{n:02}" for n in range(3, 9)))
        sqlite.copy(self._live(), self.folder / "seed.db")

    def add(self, mailboxes: Iterable[str], aliases: Iterable[str]) -> None:
        """A mailbox is its own alias, and the other aliases lead to one mailbox."""
        names = list(mailboxes)
        sqlite.write(self._live(), MAILBOX, [[name] for name in names])
        targets = [[name, name] for name in names] + [[name, "desk-04"] for name in aliases]
        sqlite.write(self._live(), ALIAS, targets)

    def serve(self) -> AbstractContextManager[None]:
        command = ["php", "-S", f"127.0.0.1:{self.port}", "-t", "site/public"]
        return server(command, self.folder, self.port, {"PHP_CLI_SERVER_WORKERS": "3"})

    def reset(self) -> None:
        sqlite.copy(self.folder / "seed.db", self._live())

    def read(self) -> Data:
        return sqlite.read(
            self._live(),
            domains="SELECT domain, description, active FROM domain",
            mailboxes="SELECT username AS address, name, quota, active FROM mailbox",
            aliases="SELECT address, goto AS target, active FROM alias WHERE address != goto",
        )

    def _live(self) -> Path:
        return self.folder / "live.db"
