"""Redmine on SQLite: forms that upload and redraw themselves before they are saved."""

import secrets
from contextlib import AbstractContextManager
from pathlib import Path

from ... import packages, sqlite
from ...app import PASSWORD, App
from ...data import Data
from ...processes import run, server
from . import tasks

HERE = Path(__file__).parent
RAILS = ["bundle", "exec", "ruby", "bin/rails"]
ENVIRONMENT = {
    "RAILS_ENV": "production",
    "RAILS_SERVE_STATIC_FILES": "true",
    "REDMINE_INSTANCE": "default",
    "REDMINE_LANG": "en",
    "SECRET_KEY_BASE": secrets.token_hex(32),
}


class Redmine(App):
    name = "redmine"
    start = "/login"
    tasks, sign_in, browse = tasks.TASKS, tasks.SIGN_IN, tasks.BROWSE
    sign_in_request = r"/login\b"

    def install(self) -> None:
        no_database = "redmine redmine/instances/default/dbconfig-install boolean false\n"
        packages.debian("redmine", "redmine-sqlite", answers=no_database)
        site = self.folder / "site"
        packages.copy_program(Path("/usr/share/redmine"), site, "instances")
        instance = site / "instances" / "default"
        for name in ("config", "files", "log", "public", "tmp"):
            (instance / name).mkdir(parents=True)
        live = self.folder / "live.db"
        settings = f"production:\n  adapter: sqlite3\n  timeout: 30000\n  database: {live}\n"
        for parent in (site, instance):
            (parent / "config" / "database.yml").write_text(settings)
        (site / "Gemfile.local").write_text("gem 'webrick'\n")
        for job in ("db:migrate", "redmine:load_default_data"):
            run(["bundle", "exec", "rake", job], site, ENVIRONMENT)
        run([*RAILS, "runner", HERE / "seed.rb", PASSWORD], site, ENVIRONMENT)
        sqlite.copy(live, self.folder / "seed.db")

    def serve(self) -> AbstractContextManager[None]:
        pid = self.folder / "server.pid"
        pid.unlink(missing_ok=True)
        options = ["--using=webrick", "--binding=127.0.0.1", f"--port={self.port}", f"--pid={pid}"]
        return server([*RAILS, "server", *options], self.folder / "site", self.port, ENVIRONMENT)

    def reset(self) -> None:
        sqlite.copy(self.folder / "seed.db", self.folder / "live.db")

    def read(self) -> Data:
        return sqlite.read(
            self.folder / "live.db",
            issues="""SELECT i.id, subject, i.description, t.name AS tracker, s.name AS status,
                priority_id, assigned_to_id FROM issues i JOIN trackers t ON t.id = tracker_id
                JOIN issue_statuses s ON s.id = status_id""",
            journals="SELECT id, journalized_id AS issue, notes FROM journals",
            attachments="SELECT id, filename, container_type FROM attachments",
            time_entries="SELECT id, issue_id AS issue, hours, comments FROM time_entries",
            watchers="SELECT id, watchable_id, user_id FROM watchers",
            queries="SELECT id, name, filters FROM queries",
            projects="SELECT id, name, status FROM projects",
        )
