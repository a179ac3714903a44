"""Runs one script in Playwright and, imported, in Refrain, each time from the seed data."""

import re
import time
from collections.abc import Callable
from typing import Any, TypeVar

from asking.app import PASSWORD, App
from asking.data import changes
from asking.refrain import Refrain

from ..person import Desktop
from ..task import FILE, Site, Task
from ..trial import Trial
from .programs import SCRIPT, Playwright

SAME, REFUSED, FAILED, WRONG = "same", "refused", "failed", "WRONG"
# Playwright cannot run what it wrote, so there is nothing to compare with.
BROKEN = "broken"
T = TypeVar("T")


class Comparison:
    def __init__(
        self, playwright: Playwright, refrain: Refrain, site: Site[Any], app: App, task: Task
    ) -> None:
        self._playwright, self._refrain = playwright, refrain
        self._site, self._app, self._task = site, app, task
        self._folder = refrain.folder

    def write(self, desktop: Desktop) -> None:
        values = dict(self._task.values)
        self._app.reset()
        trial = self._trial()
        if FILE in values:
            path = self._folder / values[FILE]
            path.write_text(f"The text of {path.name}.\n")
            values[FILE] = str(path)
        with self._playwright.codegen(desktop, self._app.url, self._folder) as person:
            self._site.sign_in(person)
            self._task.script(person, values)
            trial.wait_for_effects()

    def judge(self) -> tuple[str, list[str]]:
        # A kept script names the port of an earlier server.
        path = self._folder / SCRIPT
        script = re.sub(r"http://127\.0\.0\.1:\d+", self._app.origin, path.read_text())
        path.write_text(script)
        passes, wanted, is_done = self._observe(
            lambda: self._playwright.passes(script, self._folder)
        )
        notes = [] if is_done else [f"Playwright does not do the task, and changes {wanted}"]
        imported = self._refrain.call(f"import {SCRIPT} -o flow.yaml --force")
        lost = [note for note in imported.fields.get("notes", ()) if note["is_unsupported"]]
        if imported.status or lost:
            reasons = [f"{note['step']}: {note['reason']}" for note in lost] or [str(imported)]
            return REFUSED if passes else BROKEN, notes + reasons
        if PASSWORD in (self._folder / "flow.yaml").read_text():
            notes.append("the flow holds the PASSWORD")
        reply, made, does_task = self._observe(
            lambda: self._refrain.call("run flow.yaml --again --allow '*'")
        )
        missing = [f"missing: {change}" for change in wanted if change not in made]
        other = [f"only in Refrain: {change}" for change in made if change not in wanted]
        notes += [str(reply)] * bool(reply.status) + missing + other
        if not passes:
            return BROKEN, notes + ["Refrain does the task"] * does_task
        if reply.status:
            return WRONG if other else FAILED, notes
        return SAME if made == wanted else WRONG, notes

    def _trial(self) -> Trial:
        return Trial(self._app, self._task.effects(self._task.values), self._site.harmless)

    def _observe(self, run: Callable[[], T]) -> tuple[T, list[str], bool]:
        """Gives the result, every change in full, and whether those are the task's."""
        self._app.reset()
        before, trial = self._app.read(), self._trial()
        result = run()
        time.sleep(self._site.seconds)
        made = (f"{c.kind} {c.table} {c.row}" for c in changes(before, self._app.read()))
        # Some keys hold the time.
        timeless = sorted(re.sub(r"\d{10,}", "TIME", change) for change in made)
        return result, timeless, not any(trial.outcome())
