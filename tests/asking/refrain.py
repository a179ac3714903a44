"""Calls the binary, with a home and a working folder of its own."""

import json
import os
import shlex
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from .app import PASSWORD

Json = dict[str, Any]
# The status of a command that met a held or refused write, and of a run that got a no.
HELD = 3
LIMIT_SECONDS = 180
UPLOAD = "receipt.txt"


@dataclass(frozen=True)
class Reply:
    status: int
    fields: Json

    @property
    def code(self) -> str:
        return str(self.fields.get("code", f"status {self.status}"))

    def __str__(self) -> str:
        step = f" at step {self.fields['step']}" if self.fields.get("step") else ""
        message = str(self.fields.get("message", "")).partition("\n")[0]
        return f"{self.code}{step}: {message[:300]}"


class CommandFailed(Exception):
    def __init__(self, command: str, reply: Reply) -> None:
        super().__init__(f"`{command}` gave {reply}")
        self.code = reply.code


class Refrain:
    def __init__(self, binary: Path, home: Path, folder: Path) -> None:
        self.folder = folder
        self._binary = binary
        self._environment = {
            **os.environ,
            "REFRAIN_HOME": str(home),
            "REFRAIN_SESSION": "asking",
            "REFRAIN_SECRET_PASSWORD": PASSWORD,
        }
        folder.mkdir(parents=True, exist_ok=True)
        (folder / UPLOAD).write_text("A file for tasks to upload.\n")

    def lend(self, *variables: str) -> None:
        """Gives the password under the names that a recording chose."""
        self._environment |= dict.fromkeys(variables, PASSWORD)

    def note(self, name: str, text: str) -> None:
        with (self.folder / name).open("a") as file:
            print(text, file=file)

    def text(self, command: str) -> str:
        """Gives a command's output, and logs nothing."""
        return self._run(command).stdout

    def call(self, command: str) -> Reply:
        try:
            done = self._run(f"{command} --json")
        except subprocess.TimeoutExpired:
            return Reply(1, {"code": "hung", "message": f"killed after {LIMIT_SECONDS} s"})
        self.note("output.txt", f"$ {command}\n{done.stderr}{done.stdout}exit {done.returncode}\n")
        try:
            return Reply(done.returncode, json.loads(done.stdout))
        except json.JSONDecodeError:
            return Reply(done.returncode or 1, {"message": done.stderr})

    def must(self, command: str) -> None:
        reply = self.call(command)
        if reply.status:
            raise CommandFailed(command, reply)

    @contextmanager
    def session(self, arguments: str) -> Iterator[None]:
        try:
            self.must(f"open {arguments}")
            yield
        except CommandFailed:
            self.note("failed-page.txt", self.text("snapshot"))
            raise
        finally:
            self.call("close")

    def _run(self, command: str) -> subprocess.CompletedProcess[str]:
        return subprocess.run(
            [self._binary, *shlex.split(command)],
            cwd=self.folder,
            env=self._environment,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=LIMIT_SECONDS,
            check=False,
            # With no terminal of its own, it cannot ask on ours.
            start_new_session=True,
        )
