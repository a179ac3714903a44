"""An order desk in Streamlit: every read and write is a message on one WebSocket."""

from contextlib import AbstractContextManager
from pathlib import Path

from ... import packages
from ...ledger import LedgerApp
from ...processes import server
from . import tasks

HERE = Path(__file__).parent


class Streamlit(LedgerApp):
    name = "streamlit"
    tasks, browse = tasks.TASKS, tasks.BROWSE

    def install(self) -> None:
        packages.pip(self.folder, "streamlit==1.67.0")

    def serve(self) -> AbstractContextManager[None]:
        options = [
            "--browser.gatherUsageStats=false",
            "--browser.serverAddress=127.0.0.1",
            "--server.address=127.0.0.1",
            "--server.fileWatcherType=none",
            "--server.headless=true",
            f"--server.port={self.port}",
        ]
        command = ["venv/bin/streamlit", "run", str(HERE / "desk.py"), *options]
        return server(command, self.folder, self.port)
