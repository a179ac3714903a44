"""MLflow's tracking server: a single page that searches by POST. It has no sign-in."""

from contextlib import AbstractContextManager
from pathlib import Path

from ... import packages, sqlite
from ...app import App
from ...data import Data
from ...processes import run, server
from . import tasks

HERE = Path(__file__).parent
STORE = "sqlite:///live.db"
ENVIRONMENT = {
    "DO_NOT_TRACK": "true",
    "MLFLOW_DISABLE_TELEMETRY": "true",
    "MLFLOW_SERVER_ENABLE_JOB_EXECUTION": "false",
}


class MLflow(App):
    name = "mlflow"
    start = "/#/experiments/1/runs"
    tasks, browse = tasks.TASKS, tasks.BROWSE

    def install(self) -> None:
        packages.pip(self.folder, "mlflow==3.18.0")
        run(["venv/bin/python", "-P", HERE / "seed.py", STORE], self.folder, ENVIRONMENT)
        sqlite.copy(self.folder / "live.db", self.folder / "seed.db")

    def serve(self) -> AbstractContextManager[None]:
        options = ["--host=127.0.0.1", f"--port={self.port}", "--workers=1"]
        command = ["venv/bin/mlflow", "server", f"--backend-store-uri={STORE}", *options]
        # Its assistant would read the user's own settings.
        return server(command, self.folder, self.port, {**ENVIRONMENT, "HOME": str(self.folder)})

    def reset(self) -> None:
        sqlite.copy(self.folder / "seed.db", self.folder / "live.db")

    def read(self) -> Data:
        return sqlite.read(
            self.folder / "live.db",
            runs="""SELECT run_uuid, name, lifecycle_stage AS stage, value AS depth
                FROM runs LEFT JOIN params USING (run_uuid)""",
            tags="""SELECT run_uuid || key, name AS run, key, value
                FROM tags JOIN runs USING (run_uuid) WHERE key = 'mlflow.note.content' OR key NOT LIKE 'mlflow.%'""",
            experiments="SELECT experiment_id, name, lifecycle_stage AS stage FROM experiments",
            models="SELECT name, description FROM registered_models",
        )
