"""Prefect's server and dashboard, on SQLite. It has no sign-in."""

import json
from contextlib import AbstractContextManager
from http.client import HTTPConnection

from ... import packages, sqlite
from ...app import App
from ...data import Data
from ...processes import SetupError, server
from . import tasks


class Prefect(App):
    name = "prefect"
    start = "/variables"
    tasks, browse = tasks.TASKS, tasks.BROWSE

    def install(self) -> None:
        packages.pip(self.folder, "prefect==3.10.*")
        with self.serve():
            for number in range(1, 10):
                self.create("variables", name=f"limit_{number:02}", value=number)
                self.create("work_pools", name=f"pool-{number:02}", type="process")
        sqlite.copy(self.folder / "prefect.db", self.folder / "seed.db")

    def create(self, kind: str, **fields: object) -> None:
        connection = HTTPConnection("127.0.0.1", self.port)
        headers = {"Content-Type": "application/json"}
        connection.request("POST", f"/api/{kind}/", json.dumps(fields), headers)
        status = connection.getresponse().status
        connection.close()
        if status != 201:
            raise SetupError(f"Prefect answered {status} to its seed of {kind}")

    def serve(self) -> AbstractContextManager[None]:
        environment = {
            "DO_NOT_TRACK": "1",
            "PREFECT_HOME": str(self.folder),
            "PREFECT_API_URL": f"{self.origin}/api",
            "PREFECT_SERVER_ANALYTICS_ENABLED": "false",
            "PREFECT_SERVER_UI_SHOW_PROMOTIONAL_CONTENT": "false",
        }
        options = ["--host=127.0.0.1", f"--port={self.port}", "--no-services"]
        command = ["venv/bin/prefect", "server", "start", *options]
        return server(command, self.folder, self.port, environment)

    def reset(self) -> None:
        sqlite.copy(self.folder / "seed.db", self.folder / "prefect.db")

    def read(self) -> Data:
        return sqlite.read(
            self.folder / "prefect.db",
            variables="SELECT id, name, value, tags FROM variable",
            pools="SELECT id, name, description, is_paused FROM work_pool",
        )
