"""A screen with a real mouse and keyboard."""

import os
import subprocess
from pathlib import Path
from typing import Self

from asking.processes import SetupError, run

# From the names that flows and Playwright use to those of X.
KEYS = {
    "Enter": "Return",
    "Backspace": "BackSpace",
    "Space": "space",
    "ArrowUp": "Up",
    "ArrowDown": "Down",
    "ArrowLeft": "Left",
    "ArrowRight": "Right",
    "PageUp": "Prior",
    "PageDown": "Next",
    "Control": "ctrl",
    "Shift": "shift",
    "Alt": "alt",
}


class Desktop:
    """An Xvfb display of its own, with no window manager."""

    display: str

    def __enter__(self) -> Self:
        # The window is 1280 by 900, and opens 10 pixels from the corner.
        screen = ["-screen", "0", "1300x920x24", "-nolisten", "tcp", "-noreset"]
        self._server = subprocess.Popen(
            # It picks a free display, and prints the number once it is ready.
            ["Xvfb", "-displayfd", "1", *screen],
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            text=True,
        )
        assert self._server.stdout
        number = self._server.stdout.readline().strip()
        if not number:
            raise SetupError("Xvfb did not start")
        self.display = f":{number}"
        return self

    def __exit__(self, *_: object) -> None:
        self._server.terminate()
        self._server.communicate()

    def xdotool(self, *arguments: str | float) -> str:
        return self._run("xdotool", *map(str, arguments))

    def press(self, key: str) -> None:
        chord = "+".join(KEYS.get(part, part) for part in key.split("+"))
        if key.startswith("Arrow"):
            # No finger is as quick as `key`, and some radio groups tell the difference.
            self.xdotool("keydown", chord, "sleep", 0.08, "keyup", chord)
        else:
            self.xdotool("key", chord)

    def screenshot(self, path: Path) -> None:
        self._run("import", "-silent", "-window", "root", str(path.resolve()))

    def _run(self, *command: str) -> str:
        # xdotool reads text in the locale's encoding.
        return run(command, Path(os.sep), {"DISPLAY": self.display, "LC_ALL": "C.UTF-8"})
