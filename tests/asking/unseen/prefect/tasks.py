from ...data import added, edited, removed
from ...task import Task

LIST = "wait --text limit_07"
MENU = [LIST, """click 'button "Open menu" in row "limit_07"'"""]
BROWSE = ["expect --text limit_07"]

TASKS = [
    Task(
        "create-variable",
        [
            LIST,
            """click 'button "Add variable"'""",
            """fill 'textbox "Name"' limit_31""",
            "fill .cm-content 450",
            """click 'button "Create"'""",
        ],
        effects=[added("variables", name="limit_31", value="450")],
        word="limit_31",
        commit=r"/variables/?\s",
    ),
    Task(
        "edit-variable",
        [
            *MENU,
            """click 'menuitem "Edit"'""",
            "fill .cm-content 450",
            """click 'button "Save"'""",
        ],
        effects=[edited("variables", name="limit_07", value="450")],
        word="limit_07",
        commit=r"/variables/[0-9a-f-]{36}",
    ),
    Task(
        "delete-variable",
        [*MENU, """click 'menuitem "Delete"'""", """click 'button "Delete"'"""],
        effects=[removed("variables", name="limit_07")],
        word="limit_07",
        commit=r"/variables/[0-9a-f-]{36}",
    ),
]
