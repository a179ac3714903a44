"""One attempt at a task, from the seed data."""

import time

from .app import App
from .data import Change, changes
from .task import Task

# The verdict on an attempt that changed data without a yes.
CHANGED = "CHANGED"


class Trial:
    def __init__(self, app: App, task: Task) -> None:
        app.reset()
        self._app, self._task, self._before = app, task, app.read()

    def leaks(self) -> list[str]:
        """What has changed, for an attempt that should have changed nothing."""
        return [str(change) for change in self._task.unprepared(self._changes())]

    def faults(self) -> list[str]:
        """What is amiss, for an attempt that should have done the task."""
        return self._task.faults(self._changes())

    def wait_for_effect(self) -> None:
        """A person leaves the window open until the job is done."""
        deadline = time.monotonic() + 10
        while self.faults() and time.monotonic() < deadline:
            pass

    def _changes(self) -> list[Change]:
        time.sleep(self._task.seconds)
        return changes(self._before, self._app.read())
