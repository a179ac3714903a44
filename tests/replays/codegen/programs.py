"""Playwright's own programs: codegen, which writes a script, and the test runner."""

import os
import shlex
import shutil
import signal
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from asking import packages
from asking.processes import Command, SetupError, free_port

from ..person import Desktop, Person, attached
from ..recorder import Recorder

SCRIPT = "task.spec.ts"
# The inspector's window would cover the page. The port lets the person find elements.
WRAPPER = """#!/bin/sh
set -- --host-resolver-rules='MAP * ~NOTFOUND, EXCLUDE 127.0.0.1' "$@"
case " $* " in *" --app="* | *" --headless"*) exec {browser} --headless "$@" ;; esac
exec {browser} --remote-debugging-port="$PORT" --window-size=1280,900 "$@"
"""
# The runner closes the browser at a script's last line, which would cut off a late request.
CONFIG = """export default {{
  timeout: 120000,
  use: {{ actionTimeout: 20000, launchOptions: {{ executablePath: '{browser}' }} }},
}};
"""
LINGER = "\ntest.afterEach(({ page }) => page.waitForTimeout(2000));\n"


class Playwright:
    def __init__(self, folder: Path) -> None:
        browser = os.environ.get("REFRAIN_BROWSER") or shutil.which("chromium")
        if not browser:
            raise SetupError("codegen needs chromium, or REFRAIN_BROWSER")
        self._folder, self._browser = folder, folder / "chromium"
        self._program = folder / "node_modules" / ".bin" / "playwright"
        packages.npm(folder, "@playwright/test@1.66.1")
        self._browser.write_text(WRAPPER.format(browser=shlex.quote(browser)))
        self._browser.chmod(0o700)
        (folder / "playwright.config.mjs").write_text(CONFIG.format(browser=self._browser))

    @contextmanager
    def codegen(self, desktop: Desktop, url: str, folder: Path) -> Iterator[Person]:
        port = free_port()
        window = {
            "DISPLAY": desktop.display,
            "PORT": str(port),
            "PWTEST_CLI_EXECUTABLE_PATH": str(self._browser),
        }
        desktop.xdotool("mousemove", 0, 0)
        with (
            (folder / "codegen.txt").open("w") as log,
            subprocess.Popen(
                [self._program, "codegen", "--target=playwright-test", "-o", folder / SCRIPT, url],
                env=os.environ | window,
                stdout=log,
                stderr=log,
                text=True,
            ) as process,
        ):
            try:
                with attached(Recorder(port, process), desktop, folder) as person:
                    yield person
            finally:
                process.send_signal(signal.SIGINT)
                with suppress(subprocess.TimeoutExpired):
                    process.wait(20)
                process.kill()

    def passes(self, script: str, folder: Path) -> bool:
        """Runs a script in the folder that has its files."""
        (self._folder / SCRIPT).write_text(script + LINGER)
        options: Command = ["--config", self._folder, "--output", self._folder / "results"]
        with (folder / "playwright.txt").open("w") as log:
            command: Command = [self._program, "test", *options]
            done = subprocess.run(command, cwd=folder, stdout=log, stderr=log, check=False)
        return done.returncode == 0
