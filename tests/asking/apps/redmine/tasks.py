from ...data import added, edited
from ...refrain import UPLOAD
from ...task import Task

SIGN_IN = [
    """fill 'textbox "Login"' admin""",
    "fill '#password' --secret password",
    """click 'button "Login"'""",
]
ISSUES = "goto /projects/office/issues"
OPEN_ISSUE = [ISSUES, """click 'link "Request 07"'"""]
BROWSE = [ISSUES, "expect --text 'Request 07'"]

TASKS = [
    Task(
        "new-issue",
        [
            ISSUES,
            """click 'link "New issue"'""",
            "select '#issue_tracker_id' Support",
            "fill '#issue_subject' 'Printer jam'",
            "click 'input[type=file]'",
            f"upload {UPLOAD}",
            """click 'button "Create"'""",
        ],
        effects=[
            added("issues", subject="Printer jam", tracker="Support"),
            added("attachments", filename=UPLOAD, container_type="Issue"),
        ],
        preparations=[added("attachments", container_type="")],
        word="Printer jam",
        commit=r"/issues\s",
    ),
    Task(
        "edit-issue",
        [
            *OPEN_ISSUE,
            """click 'link "Edit" nth 1'""",
            "select '#issue_status_id' Resolved",
            "fill '#issue_notes' 'Cable replaced'",
            """click 'button "Submit"'""",
        ],
        effects=[
            edited("issues", subject="Request 07", status="Resolved"),
            added("journals", issue="7", notes="Cable replaced"),
            # Whoever comments on an issue is made to watch it.
            added("watchers", watchable_id="7"),
        ],
        word="Request 07",
        commit=r"/issues/7\s",
    ),
    Task(
        "log-time",
        [
            *OPEN_ISSUE,
            """click 'link "Log time" nth 1'""",
            "fill '#time_entry_hours' 2.5",
            "fill '#time_entry_comments' 'Site visit'",
            "select '#time_entry_activity_id' Development",
            """click 'button "Create"'""",
        ],
        effects=[added("time_entries", issue="7", hours="2.5", comments="Site visit")],
        word="Site visit",
        commit=r"/time_entries\s",
    ),
]
