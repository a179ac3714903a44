"""The store of the sample apps, which append each write to a file and so show a repeated one."""

import json

from .app import App
from .data import Data, table


class LedgerApp(App):
    """Its server, started in the app's folder, writes one JSON object a line."""

    def reset(self) -> None:
        (self.folder / "ledger.jsonl").write_text("")

    def book(self, **entry: object) -> None:
        with (self.folder / "ledger.jsonl").open("a") as ledger:
            print(json.dumps(entry), file=ledger)

    def read(self) -> Data:
        lines = (self.folder / "ledger.jsonl").read_text().splitlines()
        return {"ledger": table({"line": n, **json.loads(line)} for n, line in enumerate(lines))}
