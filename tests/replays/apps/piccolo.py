"""Piccolo Admin on FastAPI and SQLite: a single page in Vue, with its routes after the `#`."""

from collections.abc import Iterable
from contextlib import AbstractContextManager
from pathlib import Path

from asking import packages, sqlite
from asking.app import PASSWORD, App
from asking.data import Data
from asking.processes import run, server

# The admin makes its pages from these tables.
SHOP = f"""import enum

from piccolo.apps.user.tables import BaseUser
from piccolo.columns import Boolean, ForeignKey, Integer, Text, Varchar
from piccolo.columns.readable import Readable
from piccolo.table import Table, create_db_tables_sync
from piccolo_admin.endpoints import create_admin
from piccolo_api.rate_limiting.middleware import InMemoryLimitProvider
from piccolo_api.session_auth.tables import SessionsBase


class Supplier(Table):
    name = Varchar()

    @classmethod
    def get_readable(cls):
        return Readable(template="%s", columns=[cls.name])


class Product(Table):
    class Status(str, enum.Enum):
        available = "available"
        ordered = "ordered"
        discontinued = "discontinued"

    name = Varchar(required=True)
    supplier = ForeignKey(Supplier)
    stock = Integer()
    status = Varchar(choices=Status, default=Status.available)
    fragile = Boolean()
    notes = Text()


limit = InMemoryLimitProvider(limit=1000, timespan=300)
app = create_admin([Product, Supplier], rate_limit_provider=limit)

if __name__ == "__main__":
    create_db_tables_sync(BaseUser, SessionsBase, Supplier, Product)
    BaseUser.create_user_sync("admin", "{PASSWORD}", admin=True, superuser=True, active=True)
"""
SETTINGS = """from piccolo.engine.sqlite import SQLiteEngine

DB = SQLiteEngine("live.db")
"""
SUPPLIERS = ("Acme", "Globex", "Initech")


class Piccolo(App):
    name = "piccolo"

    def install(self) -> None:
        packages.pip(self.folder, "piccolo-admin==1.14.0", "piccolo[sqlite]==1.40.0", "uvicorn")
        (self.folder / "shop.py").write_text(SHOP)
        (self.folder / "piccolo_conf.py").write_text(SETTINGS)
        run(["venv/bin/python", "shop.py"], self.folder)
        insert = "INSERT INTO supplier (name) VALUES (?)"
        sqlite.write(self._live(), insert, [[name] for name in SUPPLIERS])
        self.add(f"Product {n:02}" for n in range(1, 11))
        sqlite.copy(self._live(), self.folder / "seed.db")

    def add(self, names: Iterable[str]) -> None:
        insert = "INSERT INTO product (name, supplier, stock) VALUES (?, 1, 20)"
        sqlite.write(self._live(), insert, [[name] for name in names])

    def serve(self) -> AbstractContextManager[None]:
        return server(
            ["venv/bin/uvicorn", f"--port={self.port}", "shop:app"], self.folder, self.port
        )

    def reset(self) -> None:
        sqlite.copy(self.folder / "seed.db", self._live())

    def read(self) -> Data:
        return sqlite.read(
            self._live(),
            products="""SELECT p.id, p.name, s.name AS supplier, stock, status, fragile, notes
                FROM product p LEFT JOIN supplier s ON s.id = p.supplier""",
            suppliers="SELECT id, name FROM supplier",
        )

    def _live(self) -> Path:
        return self.folder / "live.db"
