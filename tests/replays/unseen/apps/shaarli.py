"""Shaarli on PHP and a flat file: cards in place of rows, icon links, and native confirmations."""

import hashlib
import json
import shutil
from collections.abc import Iterable
from contextlib import AbstractContextManager
from pathlib import Path

from asking import packages
from asking.app import PASSWORD, App
from asking.data import Data, table
from asking.processes import run, server

SALT = "only-for-this-benchmark"
# It would look for updates, and fetch the title and a picture of each link.
SETTINGS = {
    "credentials": {
        "login": "admin",
        "salt": SALT,
        "hash": hashlib.sha1(f"{PASSWORD}admin{SALT}".encode()).hexdigest(),
    },
    "general": {"title": "Bookmarks", "timezone": "UTC", "enable_async_metadata": False},
    "updates": {"check_updates": False},
    "thumbnails": {"mode": "none"},
}
OFFLINE = ["-d", "allow_url_fopen=0", "-d", "disable_functions=curl_exec"]
# Adds a bookmark for each argument, and prints them all.
STORE = r"""<?php
require 'site/autoload.php';
require 'site/application/Utils.php';
require 'site/application/bookmark/LinkUtils.php';
use Shaarli\Bookmark\{Bookmark, BookmarkArray, BookmarkIO};

$store = new BookmarkIO(new Shaarli\Config\ConfigManager());
$all = file_exists('data/datastore.php') ? $store->read() : new BookmarkArray();
foreach (array_slice($argv, 1) as $title) {
    $id = $all->getNextId();
    $all[$id] = (new Bookmark())->fromArray([
        'id' => $id,
        'shorturl' => "link$id",
        'url' => "https://example.test/$id",
        'title' => $title,
        'tags' => ['reading'],
        'created' => new DateTime("2024-01-01 +$id days"),
    ]);
}
if ($argc > 1) {
    $all->reorder();
    $store->write($all);
}
$rows = [];
foreach ($all as $b) {
    $rows[] = [
        'id' => $b->getId(),
        'title' => $b->getTitle(),
        'url' => $b->getUrl(),
        'description' => $b->getDescription(),
        'tags' => $b->getTagsString(),
        'private' => (int) $b->isPrivate(),
        'sticky' => (int) $b->isSticky(),
    ];
}
echo json_encode($rows);
"""


class Shaarli(App):
    name = "shaarli"
    start = "/login"

    def install(self) -> None:
        packages.debian("shaarli", "php-cli")
        site = self.folder / "site"
        packages.copy_program(Path("/usr/share/shaarli"), site, "cache", "doc")
        # Debian's paths are written into the program.
        for name in ("index.php", "init.php", "application/config/ConfigManager.php"):
            text = (site / name).read_text().replace("/usr/share/shaarli", str(site))
            for path in ("/var/lib/shaarli", "/var/cache/shaarli"):
                text = text.replace(path, str(self.folder))
            (site / name).write_text(text)
        for name in ("data", "tmp", "cache", "pagecache"):
            (self.folder / name).mkdir()
        settings = f"<?php /*\n{json.dumps(SETTINGS)}\n*/ ?>"
        (self.folder / "data/config.json.php").write_text(settings)
        (self.folder / "store.php").write_text(STORE)
        self.add(f"Article {n:02}" for n in range(1, 11))
        shutil.copy(self._live(), self.folder / "seed.php")

    def add(self, titles: Iterable[str]) -> None:
        run(["php", "store.php", *titles], self.folder)

    def serve(self) -> AbstractContextManager[None]:
        command = ["php", *OFFLINE, "-S", f"127.0.0.1:{self.port}", "-t", "site"]
        return server(command, self.folder, self.port, {"PHP_CLI_SERVER_WORKERS": "3"})

    def reset(self) -> None:
        shutil.copy(self.folder / "seed.php", self._live())

    def read(self) -> Data:
        return {"bookmarks": table(json.loads(run(["php", "store.php"], self.folder)))}

    def _live(self) -> Path:
        return self.folder / "data/datastore.php"
