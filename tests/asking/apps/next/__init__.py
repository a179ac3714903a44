"""Invoices in Next.js: reads and writes are server actions, all of them `POST /`."""

import shutil
from contextlib import AbstractContextManager
from pathlib import Path

from ... import packages
from ...ledger import LedgerApp
from ...processes import run, server
from . import tasks

HERE = Path(__file__).parent
PROGRAM = "node_modules/.bin/next"
ENVIRONMENT = {"NEXT_TELEMETRY_DISABLED": "1"}


class Next(LedgerApp):
    name = "next"
    tasks, browse = tasks.TASKS, tasks.BROWSE

    def install(self) -> None:
        packages.npm(self.folder, "next@15", "react@19", "react-dom@19")
        shutil.copytree(HERE / "app", self.folder / "app")
        run([PROGRAM, "build"], self.folder, ENVIRONMENT)

    def serve(self) -> AbstractContextManager[None]:
        command = [PROGRAM, "start", "--hostname=127.0.0.1", f"--port={self.port}"]
        return server(command, self.folder, self.port, ENVIRONMENT)
