"""Unleash on PostgreSQL: a single page in React and Material UI, which polls its lists."""

import csv
import json
import os
import shutil
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from urllib.request import Request, urlopen

from asking import packages
from asking.app import PASSWORD, App
from asking.data import Data, table
from asking.processes import Command, free_port, run, server

NOBODY = 65534
POSTGRES = Path("/usr/lib/postgresql/15/bin")
TOKEN = "*:*.only-for-this-benchmark"
ENVIRONMENT = {
    "NODE_ENV": "production",
    "HTTP_HOST": "127.0.0.1",
    "CHECK_VERSION": "false",
    "SEND_TELEMETRY": "false",
    "DATABASE_SSL": "false",
    "INIT_ADMIN_API_TOKENS": TOKEN,
    "SIMPLE_LOGIN_LIMIT_PER_MINUTE": "1000",
    "UNLEASH_DEFAULT_ADMIN_USERNAME": "admin",
    "UNLEASH_DEFAULT_ADMIN_PASSWORD": PASSWORD,
}
EMPTY = """SET session_replication_role = replica;
SELECT format('DELETE FROM %I', tablename) FROM pg_tables WHERE schemaname = 'public' \\gexec
"""
# The browser has seen the welcome. If only the account has, the dialog opens and closes at once,
# and on a busy machine it then sticks.
WELCOMED = """<head><script>
localStorage[":welcome-dialog:v1:localStorage:v2"] = '{"value":"closed","expiry":null}';
</script>"""
QUERIES = {
    "flags": """SELECT name, description, type, stale, archived_at IS NOT NULL AS archived
        FROM features""",
    "enabled": """SELECT feature_name || '/' || environment AS id, feature_name AS flag, environment
        FROM feature_environments WHERE enabled""",
    "strategies": "SELECT id, feature_name AS flag, environment FROM feature_strategies",
}


class Unleash(App):
    name = "unleash"
    _database: str
    _seed: str

    def install(self) -> None:
        packages.debian("postgresql-15")
        packages.npm(self.folder, "unleash-server@7.5.1")
        page = self.folder / "node_modules/unleash-server/frontend/build/index.html"
        page.write_text(page.read_text().replace("<head>", WELCOMED))

    def add(self, flags: Iterable[str]) -> None:
        url = f"{self.origin}/api/admin/projects/default/features"
        headers = {"Content-Type": "application/json", "Authorization": TOKEN}
        for name in flags:
            urlopen(Request(url, json.dumps({"name": name}).encode(), headers)).close()

    @contextmanager
    def serve(self) -> Iterator[None]:
        command = ["node", "node_modules/unleash-server/dist/server.js"]
        with self._postgres():
            places = {"DATABASE_URL": self._database, "HTTP_PORT": str(self.port)}
            with server(command, self.folder, self.port, ENVIRONMENT | places):
                self.add(f"checkout-{n:02}" for n in range(1, 9))
                self._seed = run([POSTGRES / "pg_dump", "--data-only", self._database], self.folder)
                yield

    def reset(self) -> None:
        self._sql(EMPTY + self._seed)

    def read(self) -> Data:
        return {
            name: table(csv.DictReader(self._sql(query).splitlines()))
            for name, query in QUERIES.items()
        }

    def _sql(self, statements: str) -> str:
        options = ["--no-psqlrc", "--csv", "--single-transaction", "--set=ON_ERROR_STOP=1"]
        command: Command = [POSTGRES / "psql", *options, "--file=-", self._database]
        return run(command, self.folder, stdin=statements)

    @contextmanager
    def _postgres(self) -> Iterator[None]:
        """It must not run as root, and no other user can reach root's cache."""
        with tempfile.TemporaryDirectory(prefix="unleash-") as scratch:
            home, port = Path(scratch), free_port()
            user = []
            if not os.geteuid():
                shutil.chown(home, NOBODY, NOBODY)
                user = ["setpriv", f"--reuid={NOBODY}", f"--regid={NOBODY}", "--clear-groups"]
            options = ["--username=unleash", "--auth=trust", "--encoding=UTF8", "--no-sync"]
            run([*user, POSTGRES / "initdb", *options, "data"], home)
            options = ["-D", "data", "-F", "-h", "127.0.0.1", "-p", str(port), "-k", scratch]
            self._database = f"postgres://unleash@127.0.0.1:{port}/postgres"
            with server([*user, POSTGRES / "postgres", *options], home, port):
                yield
