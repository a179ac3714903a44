"""Serves a page of one library's widgets, and notes what they report."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from string import Template
from typing import Any
from urllib.parse import parse_qsl, urlsplit

from ..person import Person, Stuck
from . import bundles
from .reports import Report, committed
from .site import Site

PAGE = Template((bundles.HERE / "page.html").read_text())
# How a page reports a change: as a list's filters do, or as a form that saves itself does.
METHODS = {"/browse": "GET", "/edit": "POST"}
# Popups may lie over the button, one inside another.
ESCAPES = 3


class Widgets(Site):
    def __init__(self, name: str) -> None:
        self.name = name
        self.reports: list[Report] = []

    @contextmanager
    def serve(self) -> Iterator[None]:
        bundles.build()
        with ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, self)) as server:
            self._origin = f"http://127.0.0.1:{server.server_port}"
            threading.Thread(target=server.serve_forever, daemon=True).start()
            try:
                yield
            finally:
                server.shutdown()

    def url(self, seed: int) -> str:
        return self._origin + list(METHODS)[seed % len(METHODS)]

    def reset(self) -> None:
        self.reports.clear()

    def effects(self) -> list[str]:
        return [str(report) for report in committed(self.reports)]

    def begin(self, person: Person) -> None:
        person.sees(person.page.locator("main > *"))

    def finish(self, person: Person) -> None:
        """Saving sends every value, also of a field that the walk has not left."""
        person.patience = 0.5
        for _ in range(ESCAPES + 1):
            with suppress(Stuck):
                return person.click(person.page.locator("#save"))
            person.press("Escape")


class Handler(SimpleHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def __init__(self, site: Widgets, *arguments: Any) -> None:
        self._site = site
        # The browser may be gone before its answer.
        with suppress(ConnectionError):
            super().__init__(*arguments, directory=bundles.FOLDER)

    def do_GET(self) -> None:
        url = urlsplit(self.path)
        if url.path in METHODS:
            page = PAGE.substitute(name=self._site.name, method=METHODS[url.path])
            self._answer("text/html", page)
        elif url.path.startswith("/api/"):
            self._note(url.path, url.query)
        else:
            super().do_GET()

    def do_POST(self) -> None:
        self._note(self.path, self.rfile.read(int(self.headers["content-length"])).decode())

    def log_message(self, format: str, *arguments: Any) -> None:
        pass

    def _note(self, path: str, form: str) -> None:
        fields = dict(parse_qsl(form))
        self._site.reports.append(Report(int(fields["at"]), self.command, path, fields["value"]))
        self._answer("application/json", "{}")

    def _answer(self, kind: str, text: str) -> None:
        body = text.encode()
        self.send_response(200)
        self.send_header("content-type", kind)
        self.send_header("content-length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)
