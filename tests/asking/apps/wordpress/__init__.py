"""WordPress on MariaDB: forms, and links that write."""

import getpass
import shutil
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path

from ... import packages
from ...app import PASSWORD, App
from ...data import Data, Table, table
from ...processes import run, server
from . import tasks

HERE = Path(__file__).parent
QUERIES = {
    "users": """SELECT ID, user_login AS login, user_email, display_name, meta_value AS roles
        FROM wp_users LEFT JOIN wp_usermeta ON user_id = ID AND meta_key = 'wp_capabilities'""",
    "posts": """SELECT ID, post_title AS title, post_status AS status, post_type AS type,
        post_author, post_content FROM wp_posts""",
    "terms": "SELECT term_id, name FROM wp_terms",
    "comments": "SELECT comment_ID, comment_content, comment_approved FROM wp_comments",
}


class WordPress(App):
    name = "wordpress"
    start = "/wp-login.php"
    tasks, sign_in, browse = tasks.TASKS, tasks.SIGN_IN, tasks.BROWSE
    sign_in_request = r"/wp-login\.php"

    def install(self) -> None:
        packages.debian(
            *("wordpress", "wordpress-theme-twentytwentythree"),
            *("php-cli", "php-mysql", "php-xml", "php-mbstring"),
            *("mariadb-server-core", "mariadb-client"),
        )
        site = self.folder / "site"
        packages.copy_program(Path("/usr/share/wordpress"), site, "wp-config.php", ".htaccess")
        shutil.copy(HERE / "wp-config.php", site)
        root_login = "--auth-root-authentication-method=normal"
        run(["mariadb-install-db", *self._database_options(), root_login], self.folder)
        with self._database():
            self._sql("CREATE DATABASE site")
            run(["php", HERE / "seed.php", PASSWORD], site, self.environment())
            dump = run(["mariadb-dump", *self._client_options(), "-B", "site"], self.folder)
        (self.folder / "seed.sql").write_text(dump)

    @contextmanager
    def serve(self) -> Iterator[None]:
        php = ["php", "-d", "opcache.enable_cli=1", "-S", f"127.0.0.1:{self.port}", "-t", "site"]
        with self._database(), server(php, self.folder, self.port, self.environment()):
            yield

    def reset(self) -> None:
        self._sql((self.folder / "seed.sql").read_text())

    def read(self) -> Data:
        return {name: self._table(query) for name, query in QUERIES.items()}

    def _table(self, query: str) -> Table:
        lines = [line.split("\t") for line in self._sql(f"USE site; {query}").splitlines()]
        return table(dict(zip(lines[0], values)) for values in lines[1:])

    def _sql(self, statements: str) -> str:
        return run(["mariadb", *self._client_options(), "--batch"], self.folder, stdin=statements)

    def _database(self) -> AbstractContextManager[None]:
        options = [f"--socket={self._socket()}", "--skip-networking"]
        options.append("--innodb-flush-log-at-trx-commit=0")
        command = ["/usr/sbin/mariadbd", *self._database_options(), *options]
        return server(command, self.folder, self._socket())

    def _socket(self) -> Path:
        return self.folder / "mariadb.sock"

    def _database_options(self) -> list[str]:
        return ["--no-defaults", f"--datadir={self.folder}/data", f"--user={getpass.getuser()}"]

    def _client_options(self) -> list[str]:
        return ["--no-defaults", f"--socket={self._socket()}", "--user=root"]

    def environment(self) -> dict[str, str]:
        return {
            "SITE_ORIGIN": self.origin,
            "SITE_SOCKET": str(self._socket()),
            "PHP_CLI_SERVER_WORKERS": "3",
        }
