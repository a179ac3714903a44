"""MediaWiki on PHP and SQLite: forms that its OOUI widgets rebuild once the scripts have loaded."""

from collections.abc import Sequence
from contextlib import AbstractContextManager
from pathlib import Path
from tempfile import TemporaryDirectory

from asking import packages, sqlite
from asking.app import PASSWORD, App
from asking.data import Data
from asking.processes import run, server

PROGRAM = Path("/usr/share/mediawiki")
# A reset replaces only the main database, so no page may be cached elsewhere.
SETTINGS = """
$wgServer = getenv('ORIGIN');
$wgPingback = false;
$wgEnableEmail = false;
$wgCacheDirectory = __DIR__ . '/cache';
$wgMainCacheType = $wgParserCacheType = CACHE_NONE;
$wgJobRunRate = 0;
"""
WATCH = """INSERT OR IGNORE INTO watchlist (wl_user, wl_namespace, wl_title)
    VALUES (1, 0, replace(?, ' ', '_'))"""


class MediaWiki(App):
    name = "mediawiki"
    start = "/index.php"

    def install(self) -> None:
        packages.debian("mediawiki", "php-cli", "php-sqlite3")
        database = ["--dbtype=sqlite", "--dbname=wiki", f"--dbpath={self.folder}"]
        site = [f"--confpath={self.folder}", "--scriptpath=", "--skins=Vector"]
        command = ["php", str(PROGRAM / "maintenance" / "install.php"), *database, *site]
        run([*command, f"--pass={PASSWORD}", "Handbook", "admin"], self.folder)
        with (self.folder / "LocalSettings.php").open("a") as file:
            file.write(SETTINGS)
        self.add([f"Guide {n:02}" for n in range(1, 13)])
        sqlite.copy(self._live(), self.folder / "seed.db")

    def add(self, titles: Sequence[str]) -> None:
        """The pages are watched too."""
        with TemporaryDirectory() as scratch:
            files = [Path(scratch, f"{title}.txt") for title in titles]
            for file in files:
                file.write_text("Nothing yet.")
            script = PROGRAM / "maintenance" / "importTextFiles.php"
            run(["php", script, *files], self.folder, self._environment())
        sqlite.write(self._live(), WATCH, [[title] for title in titles])

    def serve(self) -> AbstractContextManager[None]:
        php = ["php", "-d", "opcache.enable_cli=1", "-S", f"127.0.0.1:{self.port}"]
        environment = self._environment() | {"PHP_CLI_SERVER_WORKERS": "3"}
        return server([*php, "-t", PROGRAM], self.folder, self.port, environment)

    def reset(self) -> None:
        sqlite.copy(self.folder / "seed.db", self._live())

    def read(self) -> Data:
        return sqlite.read(
            self._live(),
            pages="""SELECT page_id, replace(page_title, '_', ' ') AS title, old_text AS text
                FROM page JOIN slots ON slot_revision_id = page_latest
                JOIN content ON content_id = slot_content_id
                JOIN text ON 'tt:' || old_id = CAST(content_address AS TEXT)""",
            watched="""SELECT replace(wl_title, '_', ' ') AS title FROM watchlist
                WHERE wl_namespace = 0""",
        )

    def _environment(self) -> dict[str, str]:
        return {"MW_CONFIG_FILE": str(self.folder / "LocalSettings.php"), "ORIGIN": self.origin}

    def _live(self) -> Path:
        return self.folder / "wiki.sqlite"
