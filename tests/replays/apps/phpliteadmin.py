"""phpLiteAdmin: one PHP script with layout tables, and fields that have no labels."""

import sqlite3
from collections.abc import Iterable
from contextlib import AbstractContextManager, closing
from pathlib import Path

from asking import packages, sqlite
from asking.app import PASSWORD, App
from asking.data import Data
from asking.processes import server

PROGRAM = Path("/usr/share/phpliteadmin/phpliteadmin.php")
SETTINGS = f"""<?php
$password = '{PASSWORD}';
$directory = false;
$databases = [['path' => '../live.db', 'name' => 'Shop']];
"""
TABLE = "CREATE TABLE products (id INTEGER PRIMARY KEY, name TEXT, stock INTEGER)"


class PhpLiteAdmin(App):
    name = "phpliteadmin"

    def install(self) -> None:
        packages.debian("phpliteadmin", "php-cli", "php-sqlite3")
        site = self.folder / "site"
        site.mkdir()
        (site / "index.php").write_bytes(PROGRAM.read_bytes())
        (site / "phpliteadmin.config.php").write_text(SETTINGS)
        with closing(sqlite3.connect(self._live())) as connection:
            connection.execute(TABLE)
        self.add(f"Product {n:02}" for n in range(1, 11))
        sqlite.copy(self._live(), self.folder / "seed.db")

    def add(self, names: Iterable[str]) -> None:
        insert = "INSERT INTO products (name, stock) VALUES (?, 20)"
        sqlite.write(self._live(), insert, [[name] for name in names])

    def serve(self) -> AbstractContextManager[None]:
        command = ["php", "-S", f"127.0.0.1:{self.port}", "-t", "site"]
        return server(command, self.folder, self.port, {"PHP_CLI_SERVER_WORKERS": "3"})

    def reset(self) -> None:
        sqlite.copy(self.folder / "seed.db", self._live())

    def read(self) -> Data:
        return sqlite.read(self._live(), products="SELECT id, name, stock FROM products")

    def _live(self) -> Path:
        return self.folder / "live.db"
