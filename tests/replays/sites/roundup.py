from asking.app import PASSWORD
from asking.data import added, edited, removed

from ..apps.roundup import Roundup
from ..finding import button, css, link, row
from ..person import Person
from ..task import Site, Values, look_alike_slugs, look_alikes, task

ISSUE = ("Request 07", "Request 03")


def sign_in(p: Person) -> None:
    p.fill(css(p, "[name=__login_name]"), "admin")
    p.fill(css(p, "[name=__login_password]"), PASSWORD)
    p.click(button(p, "Login"))


def crowd(app: Roundup) -> None:
    app.add(look_alikes("Request 07"), look_alike_slugs("user-07"))


@task(
    lambda v: [
        added("issues", title=v["title"], priority=v["priority"]),
        added("files", name=v["file"]),
    ],
    title=("Printer jam", "Second monitor"),
    priority=("urgent", "wish"),
    file=("report.txt", "quote.txt"),
)
def new_issue_with_file(p: Person, v: Values) -> None:
    p.click(link(p, "Create New").first)
    p.fill(css(p, "[name=title]"), v["title"])
    p.choose(css(p, "[name=priority]"), v["priority"])
    p.upload(css(p, "input[type=file]"), v["file"])
    p.click(button(p, "Submit New Entry"))


@task(
    lambda v: [
        edited("issues", title=v["issue"], status=v["status"]),
        added("messages", summary=v["note"]),
    ],
    issue=ISSUE,
    status=("resolved", "deferred"),
    note=("Cable replaced", "Waiting for parts"),
)
def search_and_resolve(p: Person, v: Values) -> None:
    p.fill(css(p, "#search-text"), v["issue"])
    p.press("Enter")
    p.click(link(p, v["issue"]))
    p.choose(css(p, "[name=status]"), v["status"])
    p.fill(css(p, "textarea"), v["note"])
    p.click(button(p, "Submit Changes"))


@task(
    lambda v: [edited("issues", title=v["issue"], assignee=v["user"])],
    issue=ISSUE,
    user=("user-07", "user-03"),
)
def assign_issue(p: Person, v: Values) -> None:
    p.click(link(p, v["issue"]))
    p.choose(css(p, "[name=assignedto]"), v["user"])
    p.click(button(p, "Submit Changes"))


@task(lambda v: [removed("users", name=v["user"])], user=("user-07", "user-03"))
def retire_user(p: Person, v: Values) -> None:
    p.click(link(p, "User List"))
    p.click(button(row(p, v["user"]), "retire"))


SITE = Site(
    Roundup, [new_issue_with_file, search_and_resolve, assign_issue, retire_user], crowd, sign_in
)
