"""I Hate Money on Flask and SQLite: Bootstrap dialogs, and buttons that ask in place."""

from collections.abc import Iterable
from contextlib import AbstractContextManager
from pathlib import Path

from asking import packages, sqlite
from asking.app import PASSWORD, App
from asking.data import Data
from asking.processes import run, server

# With no currency, the project never asks the internet for exchange rates.
SETTINGS = """SQLALCHEMY_DATABASE_URI = "sqlite:///{database}"
SECRET_KEY = "only for this benchmark"
SESSION_COOKIE_SECURE = False
RATELIMIT_ENABLED = False
MAIL_SUPPRESS_SEND = True
"""
HASH = "from werkzeug.security import generate_password_hash as h; print(h(input()))"
PROJECT = """INSERT INTO project (id, name, password, contact_email, default_currency)
    VALUES ('office', 'Office', ?, 'admin@example.test', 'XXX')"""
MEMBER = "INSERT INTO person (project_id, name, weight, activated) VALUES ('office', ?, 1, 1)"
BILL = """INSERT INTO bill (what, payer_id, amount, converted_amount, original_currency, bill_type,
    date, creation_date) VALUES (?, 1, 20, 20, 'XXX', 'EXPENSE', '2024-05-06', '2024-05-06')"""
SHARE = """INSERT INTO billowers (bill_id, person_id)
    SELECT id, ? FROM bill EXCEPT SELECT bill_id, person_id FROM billowers"""


class IHateMoney(App):
    name = "ihatemoney"

    def install(self) -> None:
        packages.pip(self.folder, "ihatemoney==7.2.1")
        (self.folder / "settings.cfg").write_text(SETTINGS.format(database=self._live()))
        # Loading the app makes its tables.
        run(["venv/bin/python", "-m", "ihatemoney.wsgi"], self.folder, self._environment())
        hashed = run(["venv/bin/python", "-c", HASH], self.folder, stdin=PASSWORD).strip()
        sqlite.write(self._live(), PROJECT, [[hashed]])
        self.add((f"Team {n:02}" for n in range(1, 6)), (f"Order {n:02}" for n in range(1, 11)))
        sqlite.copy(self._live(), self.folder / "seed.db")

    def add(self, members: Iterable[str], bills: Iterable[str]) -> None:
        """The first two members share the bills."""
        sqlite.write(self._live(), MEMBER, [[name] for name in members])
        sqlite.write(self._live(), BILL, [[name] for name in bills])
        sqlite.write(self._live(), SHARE, [[1], [2]])

    def serve(self) -> AbstractContextManager[None]:
        command = ["venv/bin/flask", "--app=ihatemoney.wsgi", "run", f"--port={self.port}"]
        return server(command, self.folder, self.port, self._environment())

    def reset(self) -> None:
        sqlite.copy(self.folder / "seed.db", self._live())

    def read(self) -> Data:
        return sqlite.read(
            self._live(),
            members="SELECT id, name, weight, activated FROM person",
            bills="""SELECT bill.id, what, printf('%g', amount) AS amount, name AS payer
                FROM bill JOIN person ON person.id = payer_id""",
        )

    def _environment(self) -> dict[str, str]:
        return {"IHATEMONEY_SETTINGS_FILE_PATH": str(self.folder / "settings.cfg")}

    def _live(self) -> Path:
        return self.folder / "live.db"
