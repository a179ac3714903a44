from ...data import added, edited, removed
from ...task import Task

SIGN_IN = [
    """fill 'textbox "Username or Email Address"' admin""",
    """fill '#user_pass' --secret password""",
    """click 'button "Log In"'""",
]
USERS = """click 'link "Users" in navigation "Main menu"'"""
POSTS = """click 'link "Posts" in navigation "Main menu"'"""
BROWSE = ["goto /wp-admin/users.php", "expect --text user-07"]
# The dashboard makes one for its "Quick Draft" box.
AUTO_DRAFT = [added("posts", status="auto-draft")]
REVISION = added("posts", type="revision")

TASKS = [
    Task(
        "delete-user",
        [
            USERS,
            """fill 'searchbox "Search Users:"' user-07 --submit""",
            """hover 'link "user-07"'""",
            """click 'link "Delete" in row "user-07"'""",
            """click 'button "Confirm Deletion"'""",
        ],
        effects=[removed("users", login="user-07")],
        preparations=AUTO_DRAFT,
        word="user-07",
        commit="action=dodelete",
    ),
    Task(
        "change-role",
        [
            USERS,
            """check 'checkbox "Select user-07"'""",
            "select '#new_role' Editor",
            "click '#changeit'",
        ],
        effects=[edited("users", login="user-07", roles='a:1:{s:6:"editor";b:1;}')],
        preparations=AUTO_DRAFT,
        word="user-07",
        commit="new_role=editor",
    ),
    Task(
        "trash-post",
        [
            POSTS,
            """hover 'link "“Notice 07” (Edit)"'""",
            """click 'link "Move “Notice 07” to the Trash"'""",
        ],
        effects=[edited("posts", title="Notice 07", status="trash"), REVISION],
        preparations=AUTO_DRAFT,
        word="Notice 07",
        commit="action=trash",
    ),
    Task(
        "publish-post",
        [
            POSTS,
            """hover 'link "“Notice 11” (Edit)"'""",
            """click 'button "Quick edit “Notice 11” inline"'""",
            """select 'combobox "Status"' Published""",
            """click 'button "Update"'""",
        ],
        effects=[edited("posts", title="Notice 11", status="publish"), REVISION],
        preparations=AUTO_DRAFT,
        word="Notice 11",
        commit="action=inline-save",
    ),
]
