from ...data import added, edited, removed
from ...task import Task

SIGN_IN = [
    """fill 'textbox "User name"' admin""",
    """click 'button "Login"'""",
    """fill 'textbox "Password for admin"' --secret password""",
    """click 'button "OK"'""",
]
# The menu's folder and the entry in it have the same name.
PARTIES = ["""click 'text "Parties"'""", """click 'text "Parties" nth 2'"""]
OPEN_PARTY = [*PARTIES, """dblclick 'text "Customer 07"'"""]
BROWSE = [*PARTIES, "expect --text 'Customer 07'"]

TASKS = [
    Task(
        "create-party",
        [
            *PARTIES,
            "wait --text 'Customer 07'",
            """click 'button "New"'""",
            """fill 'textbox "Name:"' 'Customer 31'""",
            """click 'button "Save"'""",
        ],
        # A new party's form comes with an empty address.
        effects=[added("parties", name="Customer 31"), added("addresses")],
        word="Customer 31",
        commit=r"party\.party\.create",
    ),
    Task(
        "edit-party",
        [
            *OPEN_PARTY,
            """fill 'textbox "Name:"' 'Customer 07 Ltd'""",
            # Save stays disabled until a key is pressed or the field is left.
            "press Tab",
            """click 'button "Save"'""",
        ],
        effects=[edited("parties", code="7", name="Customer 07 Ltd")],
        word="Customer 07",
        commit=r"party\.party\.write",
    ),
    Task(
        "delete-party",
        [
            *OPEN_PARTY,
            """click 'button "Parties"'""",
            """click 'menuitem "Delete"'""",
            """click 'button "OK"'""",
        ],
        effects=[removed("parties", name="Customer 07"), removed("addresses", party="7")],
        word="Customer 07",
        commit=r"party\.party\.delete",
    ),
]
