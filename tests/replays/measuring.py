"""Records a task, and replays its unedited flow three times."""

import json
import shlex
import shutil
import time
from contextlib import suppress
from typing import Generic

from asking.processes import SetupError
from asking.refrain import Json, Refrain, Reply
from playwright.sync_api import Error as PageError
from playwright.sync_api import Page

from .person import Desktop, Stuck, recording
from .report import FAILED, REPLAYS, RIGHT, WRONG, Result
from .task import FILE, AnApp, Site, Task, Values
from .trial import Trial

FLOW = "flow.yaml"
SUMMARY = "summary.json"


class NotRecorded(Exception):
    """There is no flow of the task to replay."""


class Measurement(Generic[AnApp]):
    def __init__(self, refrain: Refrain, site: Site[AnApp], app: AnApp, task: Task) -> None:
        self._refrain, self._site, self._app, self._task = refrain, site, app, task
        self._folder = refrain.folder

    def record(self, desktop: Desktop) -> None:
        values = self._task.values
        trial = self._begin(values)
        named = [f"--param={name}={value}" for name, value in values.items() if name != FILE]
        try:
            with recording(self._refrain, desktop, self._app.url, FLOW, *named) as person:
                try:
                    self._site.sign_in(person)
                    self._task.script(person, self._with_file(values))
                    trial.wait_for_effects()
                finally:
                    if any(trial.outcome()):
                        self._keep_page(person.page)
        except (Stuck, PageError) as error:
            raise NotRecorded(str(error)[:400]) from error
        if faults := _faults(trial):
            raise NotRecorded("; ".join(faults))
        (self._folder / SUMMARY).write_text(json.dumps(person.summary))

    def replay(self) -> Result:
        if not (self._folder / SUMMARY).exists():
            raise NotRecorded("no flow was kept")
        summary = json.loads((self._folder / SUMMARY).read_text())
        self._refrain.lend(*summary.get("secrets", ()))
        if not summary.get("ok"):
            return Result(replays=[FAILED] * len(REPLAYS), notes=[f"record: {Reply(1, summary)}"])
        manifest = self._refrain.call(f"inspect {FLOW}").fields.get("manifest", {})
        params = manifest.get("params", {})
        result = Result.foreseen(summary.get("rehearsal"))
        for name, values, crowded in (
            ("same", self._task.values, False),
            ("other", self._task.other_values, False),
            ("more", self._task.values, True),
        ):
            trial = self._begin(values, crowded)
            verdict, notes = _judge(self._run(name, self._options(values, params)), trial)
            result.replays.append(verdict)
            result.notes += [f"{name}: {note}" for note in notes]
        return result

    def _begin(self, values: Values, crowded: bool = False) -> Trial:
        self._app.reset()
        if crowded:
            seed = self._app.read()
            self._site.crowd(self._app)
            if self._app.read() == seed:
                raise SetupError(f"{self._app.name} got no look-alikes")
        return Trial(self._app, self._task.effects(values), self._site.harmless)

    def _with_file(self, values: Values) -> Values:
        if FILE not in values:
            return values
        path = self._folder / values[FILE]
        path.write_text(f"The text of {path.name}.\n")
        return {**values, FILE: str(path)}

    def _options(self, values: Values, params: Json) -> list[str]:
        """A value that the recorder left fixed need not be given, unless it is to differ."""
        given = dict(self._with_file(values))
        if file := given.pop(FILE, None):
            given |= {name: file for name, param in params.items() if param["type"] == "file"}
        return [
            f"--param={name}={value}"
            for name, value in given.items()
            if name in params or value != self._task.values[name]
        ]

    def _run(self, name: str, options: list[str]) -> Reply:
        # A kept flow names the port of an earlier server.
        command = ["run", FLOW, "--yes", "--again", f"--base={self._app.origin}", *options]
        reply = self._refrain.call(shlex.join(command))
        if screenshot := reply.fields.get("screenshot"):
            shutil.copy(screenshot, self._folder / f"{name}.jpg")
        time.sleep(self._site.seconds)
        return reply

    def _keep_page(self, page: Page) -> None:
        with suppress(PageError):
            page.screenshot(path=self._folder / "page.png", timeout=5000)
            self._refrain.note("page.html", page.content())
            self._refrain.note("page.txt", page.locator("body").aria_snapshot(timeout=5000))


def _judge(reply: Reply, trial: Trial) -> tuple[str, list[str]]:
    missing, unwanted = trial.outcome()
    if not reply.status:
        return WRONG if missing or unwanted else RIGHT, _faults(trial)
    if unwanted:
        return WRONG, [str(reply), *_faults(trial)]
    return FAILED, [f"{reply}{'' if missing else ' (the task was done)'}"]


def _faults(trial: Trial) -> list[str]:
    missing, unwanted = trial.outcome()
    return [f"missing: {c}" for c in missing] + [f"unwanted: {c}" for c in unwanted]
