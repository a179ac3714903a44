from ...data import added, edited
from ...task import Task

# The first page takes longer to appear than a click waits.
LIST = "wait --text trial-07"
RUN_MENU = [
    LIST,
    """click 'link "trial-07"'""",
    "wait --text 'About this run'",
    """click 'button "Open header dropdown menu"'""",
]
BROWSE = ["expect --text trial-07"]

TASKS = [
    Task(
        "rename-run",
        [
            *RUN_MENU,
            """click 'menuitem "Rename"'""",
            """fill 'textbox "New run name"' baseline""",
            """click 'button "Save"'""",
        ],
        effects=[edited("runs", name="baseline", stage="active")],
        word="baseline",
        commit="/runs/update",
    ),
    Task(
        "delete-run",
        [*RUN_MENU, """click 'menuitem "Delete"'""", """click 'button "Delete selected"'"""],
        effects=[edited("runs", name="trial-07", stage="deleted")],
        word="trial-07",
        commit="/runs/delete",
    ),
    Task(
        "create-experiment",
        [
            LIST,
            """click 'link "Experiments"'""",
            """click 'button "Create"'""",
            """fill 'textbox "Experiment Name"' pricing""",
            """click 'button "Create" in dialog'""",
        ],
        effects=[added("experiments", name="pricing")],
        word="pricing",
        commit="/experiments/create",
    ),
]
