"""Unleash on PostgreSQL: a single page in React and Material UI, which polls its lists."""

import json
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from urllib.request import Request, urlopen

from asking import packages
from asking.app import PASSWORD, App
from asking.data import Data
from asking.processes import server

from . import postgres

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
    _postgres: postgres.Postgres
    _seed: str

    def install(self) -> None:
        packages.debian(postgres.PACKAGE)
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
        self._postgres = postgres.Postgres(self.name)
        with self._postgres.serve():
            places = {"DATABASE_URL": self._postgres.url(), "HTTP_PORT": str(self.port)}
            with server(command, self.folder, self.port, ENVIRONMENT | places):
                self.add(f"checkout-{n:02}" for n in range(1, 9))
                self._seed = self._postgres.dump()
                yield

    def reset(self) -> None:
        self._postgres.sql(f"BEGIN;\n{EMPTY}{self._seed}COMMIT;")

    def read(self) -> Data:
        return self._postgres.read(QUERIES)
