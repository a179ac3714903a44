"""Fava on a Beancount file: a single page in Svelte, with suggestions and a code editor."""

import re
import shutil
from collections import Counter
from collections.abc import Iterable
from contextlib import AbstractContextManager
from datetime import date, timedelta
from pathlib import Path

from asking import packages
from asking.app import App
from asking.data import Data, table
from asking.processes import server

ACCOUNTS = ("Assets:Bank", "Assets:Cash", "Expenses:Food", "Expenses:Office", "Expenses:Travel")
OPTIONS = 'option "title" "Books"\noption "operating_currency" "EUR"\n\n'
PURCHASE = '\n{} * "{}" "Supplies"\n  Expenses:Office  20.00 EUR\n  Assets:Bank\n'
# A dated line, and the indented lines below it.
ENTRY = re.compile(r"^(\d{4}-\d\d-\d\d) (.*(?:\n[ \t]+.*)*)", re.MULTILINE)


class Fava(App):
    name = "fava"
    start = "/books/income_statement/"

    def install(self) -> None:
        packages.pip(self.folder, "fava==1.30.16")
        self._live().write_text(OPTIONS + "".join(f"2024-01-01 open {a}\n" for a in ACCOUNTS))
        self.add(f"Vendor {n:02}" for n in range(1, 11))
        shutil.copy(self._live(), self.folder / "seed.beancount")

    def add(self, payees: Iterable[str]) -> None:
        """Each purchase gets a day of its own."""
        text = self._live().read_text()
        for day, payee in enumerate(payees, len(ENTRY.findall(text))):
            text += PURCHASE.format(date(2024, 3, 1) + timedelta(day), payee)
        self._live().write_text(text)

    def serve(self) -> AbstractContextManager[None]:
        # Polling sees a reset at the very next request.
        options = ["--host=127.0.0.1", f"--port={self.port}", "--poll-watcher"]
        return server(["venv/bin/fava", *options, self._live()], self.folder, self.port)

    def reset(self) -> None:
        shutil.copy(self.folder / "seed.beancount", self._live())

    def read(self) -> Data:
        """Entries have no ids, so they go by their day and their place in it."""
        seen, entries = Counter[str](), []
        for day, text in ENTRY.findall(self._live().read_text()):
            seen[day] += 1
            entries.append({"id": f"{day}/{seen[day]}", "text": " ".join(text.split())})
        return {"entries": table(entries)}

    def _live(self) -> Path:
        return self.folder / "live.beancount"
