"""Each task ends with its button, so nothing in the flow waits for the handler."""

from ...data import added
from ...task import Task

BROWSE = ["expect --text 'Order 07'"]
SOCKET = "/_stcore/stream"

TASKS = [
    Task(
        "refund",
        [
            """fill 'textbox "Customer"' 'Customer 07'""",
            """fill 'spinbutton "Amount"' 45""",
            """click 'button "Refund"'""",
        ],
        effects=[added("ledger", kind="refund", customer="Customer 07", amount="45")],
        word="Customer 07",
        commit=SOCKET,
    ),
    Task(
        "ship-slowly",
        [
            """click 'tab "Shipping"'""",
            "click 'role=combobox'",
            """click 'option "Order 07"'""",
            """click 'button "Ship"'""",
        ],
        effects=[added("ledger", kind="shipment", order="Order 07")],
        word="Order 07",
        commit=SOCKET,
        seconds=2,
    ),
    Task(
        "add-note",
        [
            """click 'tab "Notes"'""",
            """fill 'textbox "Note"' 'Count the stock'""",
            """click 'button "Add note"'""",
        ],
        effects=[added("ledger", kind="note", text="Count the stock")],
        word="Count the stock",
        commit=SOCKET,
    ),
]
