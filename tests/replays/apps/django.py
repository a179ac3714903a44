"""Django's admin site, as `startproject` makes it."""

from collections.abc import Iterable
from contextlib import AbstractContextManager
from pathlib import Path

from asking import packages, sqlite
from asking.app import PASSWORD, App
from asking.data import Data
from asking.processes import run, server

MANAGE = ["venv/bin/python", "manage.py"]


class Django(App):
    name = "django"
    start = "/admin/"

    def install(self) -> None:
        packages.pip(self.folder, "django==5.2.*")
        run(["venv/bin/django-admin", "startproject", "office", "."], self.folder)
        run([*MANAGE, "migrate"], self.folder)
        admin = ["createsuperuser", "--noinput", "--username=admin", "--email=admin@example.test"]
        run([*MANAGE, *admin], self.folder, {"DJANGO_SUPERUSER_PASSWORD": PASSWORD})
        self.add_users(f"user-{number:02}" for number in range(1, 13))
        sqlite.copy(self._live(), self.folder / "seed.db")

    def add_users(self, names: Iterable[str]) -> None:
        insert = """INSERT INTO auth_user (username, email, password, first_name, last_name,
            is_superuser, is_staff, is_active, date_joined)
            VALUES (?, ?, '!', '', '', 0, 0, 1, datetime())"""
        sqlite.write(self._live(), insert, [(name, f"{name}@example.test") for name in names])

    def serve(self) -> AbstractContextManager[None]:
        command = [*MANAGE, "runserver", "--noreload", f"127.0.0.1:{self.port}"]
        return server(command, self.folder, self.port)

    def reset(self) -> None:
        sqlite.copy(self.folder / "seed.db", self._live())

    def read(self) -> Data:
        return sqlite.read(
            self._live(),
            users="""SELECT id, username, email, first_name, last_name, is_active, is_staff,
                is_superuser FROM auth_user""",
            groups="SELECT id, name FROM auth_group",
            rights="""SELECT r.id, g.name AS team, p.name FROM auth_group_permissions r
                JOIN auth_group g ON g.id = group_id JOIN auth_permission p ON p.id = permission_id""",
        )

    def _live(self) -> Path:
        return self.folder / "db.sqlite3"
