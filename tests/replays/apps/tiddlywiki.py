"""TiddlyWiki on Node.js: a single page of its own widgets, which saves in the background."""

import shutil
from collections.abc import Iterable
from contextlib import AbstractContextManager, ExitStack, suppress
from pathlib import Path

from asking import packages
from asking.app import App
from asking.data import Data, Row, table
from asking.processes import run, server

PROGRAM = ["node", "node_modules/tiddlywiki/tiddlywiki.js", "wiki"]
NOTE = """created: 20240101120000000
modified: 20240101120000000
tags: {tag}
title: {title}
type: text/vnd.tiddlywiki

Nothing yet."""


class TiddlyWiki(App):
    name = "tiddlywiki"

    def __init__(self) -> None:
        super().__init__()
        self._server = ExitStack()

    def install(self) -> None:
        packages.npm(self.folder, "tiddlywiki@5.4.1")
        run([*PROGRAM, "--init", "server"], self.folder)

    def add(self, titles: Iterable[str], tag: str = "") -> None:
        for title in titles:
            (self._live() / f"{title}.tid").write_text(NOTE.format(title=title, tag=tag))

    def restart(self) -> None:
        """It reads its files only as it starts."""
        self._server.close()
        command = [*PROGRAM, "--listen", "host=127.0.0.1", f"port={self.port}"]
        self._server.enter_context(server(command, self.folder, self.port))

    def serve(self) -> AbstractContextManager[object]:
        """Each reset starts a server."""
        return self._server

    def reset(self) -> None:
        self._server.close()
        shutil.rmtree(self._live(), ignore_errors=True)
        self._live().mkdir()
        self.add(f"Note {n:02}" for n in range(1, 13))
        self.add(["Agenda", "Minutes"], "meeting")
        self.add(["Budget", "Invoices"], "money")
        self.restart()

    def read(self) -> Data:
        """Drafts and system tiddlers are the state of the interface."""
        notes = []
        for path in self._live().glob("*.tid"):
            # The server may remove a draft meanwhile.
            with suppress(FileNotFoundError):
                notes.append(_note(path))
        kept = (n for n in notes if n["title"] and not n["title"].startswith(("$:/", "Draft of")))
        return {"notes": table(kept)}

    def _live(self) -> Path:
        return self.folder / "wiki" / "tiddlers"


def _note(path: Path) -> Row:
    head, _, text = path.read_text().partition("\n\n")
    fields = {key: value.strip() for key, _, value in (f.partition(":") for f in head.split("\n"))}
    return {"title": fields.get("title", ""), "tags": fields.get("tags", ""), "text": text.strip()}
