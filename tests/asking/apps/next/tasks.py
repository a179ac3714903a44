from ...data import added
from ...task import Task

BROWSE = ["expect --text 'Customer 07'"]

TASKS = [
    Task(
        "search-and-pay",
        [
            """fill 'searchbox "Search"' 07""",
            """click 'button "Pay" in row "Customer 07"'""",
        ],
        effects=[added("ledger", kind="payment", customer="Customer 07")],
        word="Customer 07",
        commit="Customer 07",
    ),
    Task(
        "delete-invoice",
        ["""click 'button "Delete" in row "Customer 04"'"""],
        effects=[added("ledger", kind="deletion", customer="Customer 04")],
        word="Customer 04",
        commit="Customer 04",
    ),
    Task(
        "add-invoice",
        ["""fill 'textbox "New customer"' 'Customer 31'""", """click 'button "Add invoice"'"""],
        effects=[added("ledger", kind="invoice", customer="Customer 31")],
        word="Customer 31",
        commit="Customer 31",
    ),
]
