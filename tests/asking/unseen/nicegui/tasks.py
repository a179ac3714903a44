from ...data import added
from ...task import Task

BROWSE = ["expect --text 'Part 07'"]

TASKS = [
    Task(
        "receive-part",
        [
            """fill 'textbox "New part"' 'Part 31'""",
            """fill 'spinbutton "Count"' 12""",
            """click 'button "Receive"'""",
        ],
        effects=[added("ledger", kind="received", part="Part 31", count="12")],
        word="Part 31",
        commit="click",
    ),
    Task(
        "search-and-take",
        [
            """fill 'textbox "Search"' 07""",
            """click 'button "Take one" in listitem "Part 07"'""",
        ],
        effects=[added("ledger", kind="taken", part="Part 07")],
        word="Part 07",
        commit="click",
    ),
    Task(
        "scrap-part",
        ["""click 'button "Scrap" in listitem "Part 04"'""", """click 'button "Confirm"'"""],
        effects=[added("ledger", kind="scrapped", part="Part 04")],
        word="Part 04",
        commit="click",
    ),
]
