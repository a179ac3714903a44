"""One attempt at a task, judged by the app's own data."""

import time
from collections.abc import Sequence

from asking.app import App
from asking.data import Change, changes


class Trial:
    """Begins with the data as it is now."""

    def __init__(self, app: App, effects: Sequence[Change], harmless: Sequence[Change]) -> None:
        self._app, self._effects, self._harmless = app, effects, harmless
        self._before = app.read()

    def outcome(self) -> tuple[list[Change], list[Change]]:
        """The effects that are missing, and the changes that are unwanted, as a repeat is."""
        missing, unwanted = list(self._effects), []
        for change in changes(self._before, self._app.read()):
            if effect := next((e for e in missing if e.covers(change)), None):
                missing.remove(effect)
            elif not any(pattern.covers(change) for pattern in self._harmless):
                unwanted.append(change)
        return missing, unwanted

    def wait_for_effects(self) -> None:
        """A person leaves the window open until the job is done, and sees the result."""
        deadline = time.monotonic() + 10
        while self.outcome()[0] and time.monotonic() < deadline:
            time.sleep(0.3)
        time.sleep(1)
