"""The stock room. Its argument is the port."""

import json
import sys
from functools import partial
from pathlib import Path

from nicegui import ui  # type: ignore[import-not-found]

LEDGER = Path("ledger.jsonl")


def stock() -> dict[str, int]:
    counts = {f"Part {number:02}": 10 * number for number in range(1, 9)}
    for entry in map(json.loads, LEDGER.read_text().splitlines()):
        counts[entry["part"]] = counts.get(entry["part"], 0) + entry["count"]
        if entry["kind"] == "scrapped":
            del counts[entry["part"]]
    return counts


def stock_room() -> None:
    def book(kind: str, part: str, count: int = 0) -> None:
        with LEDGER.open("a") as ledger:
            print(json.dumps({"kind": kind, "part": part, "count": count}), file=ledger)
        ui.notify(f"{part}: {kind}")
        draw()

    async def scrap(part: str) -> None:
        with page, ui.dialog() as dialog, ui.card():
            ui.label(f"Scrap all of {part}?")
            ui.button("Keep", on_click=dialog.close)
            ui.button("Confirm", on_click=lambda: dialog.submit(True))
        if await dialog:
            with page:
                book("scrapped", part)

    def draw() -> None:
        shelf.clear()
        for part, count in sorted(stock().items()):
            if search.value in part:
                with shelf, ui.item().classes("items-center gap-4"):
                    ui.label(part)
                    ui.label(f"{count} in stock")
                    ui.button("Take one", on_click=partial(book, "taken", part, -1))
                    ui.button("Scrap", on_click=partial(scrap, part))

    with ui.column() as page:
        with ui.row():
            name = ui.input("New part")
            amount = ui.number("Count", value=1)
            ui.button("Receive", on_click=lambda: book("received", name.value, int(amount.value)))
        search = ui.input("Search", on_change=draw)
        shelf = ui.list()
    draw()


ui.run(stock_room, host="127.0.0.1", port=int(sys.argv[1]), title="Stock", show=False, reload=False)
