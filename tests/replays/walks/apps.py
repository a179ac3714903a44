"""Walks in the apps of `scripts/replays`, judged by each app's own data."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from asking.data import Change, changes

from .. import task
from ..person import Person
from ..sites import django, nextjs, nicegui
from .site import Site

# In the others, a stray click can change files, or open or contact another site.
CONTAINED: list[task.Site[Any]] = [django.SITE, nextjs.SITE, nicegui.SITE]
# For a page that draws itself, or a write that is under way.
SETTLE_SECONDS = 1.5


class AppSite(Site):
    def __init__(self, site: task.Site[Any]) -> None:
        self.name = site.app.name
        self._site = site

    @contextmanager
    def serve(self) -> Iterator[None]:
        self._app = self._site.app()
        with self._app.installed(), self._app.serve():
            yield

    def url(self, seed: int) -> str:
        return str(self._app.url)

    def reset(self) -> None:
        self._app.reset()
        self._seed = self._app.read()

    def effects(self) -> list[str]:
        return sorted(map(_describe, changes(self._seed, self._app.read())))

    def begin(self, person: Person) -> None:
        self._site.sign_in(person)
        person.sees(person.page.locator("a, button, input").filter(visible=True))
        person.pause(SETTLE_SECONDS)

    def finish(self, person: Person) -> None:
        person.pause(SETTLE_SECONDS)


def _describe(change: Change) -> str:
    return f"{change.kind} {change.table}: {change.row}"
