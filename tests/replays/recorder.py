"""Runs `refrain record` with a browser that Playwright can look into."""

import json
import os
import shlex
import shutil
import signal
import socket
import subprocess
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from asking.processes import SetupError, free_port
from asking.refrain import Json, Refrain

from .desktop import Desktop

START_SECONDS = 60
# The recorder may rehearse the flow before it exits.
END_SECONDS = 120
WINDOW = ("search", "--onlyvisible", "--name", "Chromium")
# A rehearsal's browser is headless, and gets no port.
WRAPPER = """#!/bin/sh
case " $* " in *" --headless "*) exec {browser} "$@" ;; esac
exec {browser} --remote-debugging-port={port} "$@"
"""


class Recorder:
    def __init__(self, port: int, process: subprocess.Popen[str]) -> None:
        self.port = port
        self._process = process

    @property
    def running(self) -> bool:
        return self._process.poll() is None

    def await_window(self, desktop: Desktop) -> None:
        """Gives the window the keyboard, as a window manager would."""
        deadline = time.monotonic() + START_SECONDS
        while self.running and time.monotonic() < deadline:
            with suppress(SetupError, OSError):
                socket.create_connection(("127.0.0.1", self.port)).close()
                desktop.xdotool(*WINDOW, "windowfocus")
                return
            time.sleep(0.1)
        raise SetupError("`refrain record` opened no window")

    def end(self) -> Json:
        """Presses Ctrl-C, and gives what was printed."""
        self._process.send_signal(signal.SIGINT)
        try:
            printed, _ = self._process.communicate(timeout=END_SECONDS)
            return dict(json.loads(printed))
        except subprocess.TimeoutExpired:
            return {"ok": False, "code": "hung", "message": f"killed after {END_SECONDS} s"}
        except json.JSONDecodeError:
            return {"ok": False, "code": f"status {self._process.returncode}", "message": printed}


@contextmanager
def recorder(refrain: Refrain, desktop: Desktop, arguments: Sequence[str]) -> Iterator[Recorder]:
    browser = os.environ.get("REFRAIN_BROWSER") or shutil.which("chromium")
    if not browser:
        raise SetupError("recording needs chromium, or REFRAIN_BROWSER")
    port = free_port()
    command = ["record", *arguments, "--json"]
    refrain.note("output.txt", f"$ {shlex.join(command)}")
    with (
        tempfile.TemporaryDirectory(prefix="recorder-") as scratch,
        (refrain.folder / "output.txt").open("a") as log,
    ):
        wrapper = Path(scratch, "chromium")
        wrapper.write_text(WRAPPER.format(browser=shlex.quote(browser), port=port))
        wrapper.chmod(0o700)
        window = {"DISPLAY": desktop.display, "REFRAIN_BROWSER": str(wrapper)}
        with subprocess.Popen(
            [refrain._binary, *command],
            cwd=refrain.folder,
            env=refrain._environment | window,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=log,
            text=True,
            # With no terminal of its own, it cannot ask on ours.
            start_new_session=True,
        ) as process:
            try:
                yield Recorder(port, process)
            finally:
                process.kill()
                _await_no_window(desktop)


def _await_no_window(desktop: Desktop) -> None:
    """A killed recorder's window stays for a moment, and would pass for the next one's."""
    deadline = time.monotonic() + 10
    with suppress(SetupError):
        while desktop.xdotool(*WINDOW) and time.monotonic() < deadline:
            time.sleep(0.05)
