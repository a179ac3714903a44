"""Zabbix's front end on PHP and PostgreSQL: a sliding menu, filters, and forms in overlays."""

import gzip
import json
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from urllib.request import Request, urlopen

from asking import packages
from asking.app import PASSWORD, App
from asking.data import Data
from asking.processes import SetupError, free_port, server

from . import postgres

SCRIPTS = Path("/usr/share/zabbix-server-pgsql")
# Nothing is monitored, so no server listens on the last port.
SETTINGS = """<?php
$DB['TYPE'] = 'POSTGRESQL';
$DB['SERVER'] = '127.0.0.1';
$DB['PORT'] = '{database}';
$DB['DATABASE'] = 'live';
$DB['USER'] = 'zabbix';
$DB['PASSWORD'] = '';
$DB['DOUBLE_IEEE754'] = true;
$ZBX_SERVER = '127.0.0.1';
$ZBX_SERVER_PORT = '{server}';
"""
LINUX_SERVERS = "2"
QUERIES = {
    "hosts": """SELECT hostid, host AS name, description, status,
        (SELECT string_agg(g.name, ',' ORDER BY g.name) FROM hosts_groups m
            JOIN hstgrp g USING (groupid) WHERE m.hostid = h.hostid) AS groups
        FROM hosts h WHERE status IN (0, 1) AND flags = 0""",
    "groups": "SELECT groupid, name FROM hstgrp",
}


class Zabbix(App):
    name = "zabbix"
    _postgres: postgres.Postgres
    _token: str | None = None

    def install(self) -> None:
        # The server's package holds the schema.
        programs = ("zabbix-frontend-php", "zabbix-server-pgsql", "php-cli", "php-pgsql")
        packages.debian(*programs, postgres.PACKAGE)
        packages.copy_program(Path("/usr/share/zabbix"), self.folder / "site")
        loader = self.folder / "site/include/classes/core/CConfigFile.php"
        loader.write_text(loader.read_text().replace("/etc/zabbix", str(self.folder)))

    def add(self, hosts: Iterable[str]) -> None:
        groups = [{"groupid": LINUX_SERVERS}]
        self._call("host.create", [{"host": name, "groups": groups} for name in hosts])

    @contextmanager
    def serve(self) -> Iterator[None]:
        self._postgres = postgres.Postgres(self.name)
        settings = SETTINGS.format(database=self._postgres.port, server=free_port())
        (self.folder / "zabbix.conf.php").write_text(settings)
        command = ["php", "-S", f"127.0.0.1:{self.port}", "-t", "site"]
        with (
            self._postgres.serve(),
            server(command, self.folder, self.port, {"PHP_CLI_SERVER_WORKERS": "3"}),
        ):
            self._seed()
            yield

    def reset(self) -> None:
        self._postgres.sql("DROP DATABASE live WITH (FORCE); CREATE DATABASE live TEMPLATE seed")

    def read(self) -> Data:
        return self._postgres.read(QUERIES, "live")

    def _seed(self) -> None:
        self._postgres.sql("CREATE DATABASE live")
        for name in ("schema", "images", "data"):
            script = gzip.decompress((SCRIPTS / f"{name}.sql.gz").read_bytes()).decode()
            # Checking the foreign keys would take most of the time.
            self._postgres.sql(f"SET session_replication_role = replica;\n{script}", "live")
        self._postgres.sql("UPDATE config SET server_check_interval = 0; ANALYZE", "live")
        self._token = self._call("user.login", {"username": "Admin", "password": "zabbix"})
        self.add(f"web-{n:02}" for n in range(1, 10))
        self._call("user.update", {"userid": "1", "passwd": PASSWORD})
        self._postgres.sql("CREATE DATABASE seed TEMPLATE live")

    def _call(self, method: str, params: object) -> Any:
        call = {"jsonrpc": "2.0", "id": 1, "method": method, "params": params, "auth": self._token}
        url, headers = f"{self.origin}/api_jsonrpc.php", {"Content-Type": "application/json"}
        with urlopen(Request(url, json.dumps(call).encode(), headers)) as response:
            reply = json.load(response)
        if "error" in reply:
            raise SetupError(f"Zabbix refused {method}: {reply['error']}")
        return reply["result"]
