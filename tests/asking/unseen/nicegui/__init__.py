"""A stock room in NiceGUI."""

from contextlib import AbstractContextManager
from pathlib import Path

from ... import packages
from ...ledger import LedgerApp
from ...processes import server
from . import tasks

HERE = Path(__file__).parent


class NiceGUI(LedgerApp):
    name = "nicegui"
    tasks, browse = tasks.TASKS, tasks.BROWSE

    def install(self) -> None:
        packages.pip(self.folder, "nicegui==3.18.0")

    def serve(self) -> AbstractContextManager[None]:
        self.reset()
        command = ["venv/bin/python", "-P", str(HERE / "stock.py"), str(self.port)]
        return server(command, self.folder, self.port)
