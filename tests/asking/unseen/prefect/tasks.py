from ...data import added, edited, removed
from ...task import Task

LIST = "wait --text limit_07"
MENU = [LIST, """click 'button nth 2 in row "limit_07"'"""]
BROWSE = ["expect --text limit_07"]

TASKS = [
    Task(
        "create-variable",
        [
            LIST,
            "click '.page-heading button'",
            "fill 'textbox nth 1 in dialog' limit_31",
            "fill 'textbox nth 2 in dialog' 450",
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
            """click 'button "Edit"'""",
            "fill 'textbox nth 2 in dialog' 450",
            """click 'button "Save"'""",
        ],
        effects=[edited("variables", name="limit_07", value="450")],
        word="limit_07",
        commit=r"/variables/[0-9a-f-]{36}",
    ),
    Task(
        "delete-variable",
        [*MENU, """click 'button "Delete"'""", """click 'button "Delete" in dialog'"""],
        effects=[removed("variables", name="limit_07")],
        word="limit_07",
        commit=r"/variables/[0-9a-f-]{36}",
    ),
]
