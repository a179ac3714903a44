from asking import sqlite
from asking.app import PASSWORD
from asking.apps.redmine import Redmine
from asking.data import added, edited

from ..finding import button, css, link, row
from ..person import Person
from ..task import Site, Values, look_alikes, task

ISSUE = ("Request 07", "Request 03")
COPY_ISSUE = """INSERT INTO issues (subject, project_id, tracker_id, status_id, priority_id,
        author_id, created_on, updated_on, root_id, lft, rgt)
    SELECT ?, project_id, tracker_id, status_id, priority_id, author_id, created_on, updated_on,
        (SELECT max(id) + 1 FROM issues), 1, 2 FROM issues WHERE id = 7"""
# Open issues with some words in their subject.
FILTERS = (
    "---\nstatus_id:\n  :operator: o\n  :values:\n  - ''\n"
    'subject:\n  :operator: "~"\n  :values:\n  - {}\n'
)


def sign_in(p: Person) -> None:
    p.fill(css(p, "#username"), "admin")
    p.fill(css(p, "#password"), PASSWORD)
    p.click(button(p, "Login"))
    p.click(link(p, "Projects"))
    p.click(link(css(p, "#content"), "Office"))
    p.click(link(css(p, "#main-menu"), "Issues"))


def crowd(app: Redmine) -> None:
    sqlite.write(app.folder / "live.db", COPY_ISSUE, [[s] for s in look_alikes("Request 07")])


def number(v: Values) -> str:
    return str(int(v["issue"][-2:]))


@task(
    lambda v: [
        added("issues", subject=v["subject"], tracker=v["tracker"]),
        added("attachments", filename=v["file"], container_type="Issue"),
    ],
    tracker=("Support", "Feature"),
    subject=("Printer jam", "Second monitor"),
    file=("report.txt", "quote.txt"),
)
def new_issue_with_file(p: Person, v: Values) -> None:
    p.click(css(p, "#content a.new-issue"))
    p.choose(css(p, "#issue_tracker_id"), v["tracker"])
    p.fill(css(p, "#issue_subject"), v["subject"])
    p.upload(css(p, "input[type=file]"), v["file"])
    p.click(button(p, "Create"))


@task(
    lambda v: [
        edited("issues", subject=v["issue"], status=v["status"]),
        added("journals", issue=number(v)),
    ],
    issue=ISSUE,
    status=("Closed", "Rejected"),
)
def close_by_right_click(p: Person, v: Values) -> None:
    p.right_click(css(row(p, v["issue"]), "td.assigned_to"))
    p.hover(link(css(p, "#context-menu"), "Status"))
    # Cutting the corner would close the submenu.
    p.hover(link(css(p, "#context-menu"), "New"))
    p.click(link(css(p, "#context-menu"), v["status"]))


@task(
    lambda v: [added("time_entries", issue=number(v), hours=v["hours"], comments=v["comment"])],
    issue=ISSUE,
    hours=("2.5", "1.25"),
    comment=("Site visit", "Phone call"),
    activity=("Development", "Design"),
)
def log_time(p: Person, v: Values) -> None:
    p.click(link(p, v["issue"]))
    p.click(link(p, "Log time").first)
    p.fill(css(p, "#time_entry_hours"), v["hours"])
    p.fill(css(p, "#time_entry_comments"), v["comment"])
    p.choose(css(p, "#time_entry_activity_id"), v["activity"])
    p.click(button(p, "Create"))


@task(
    lambda v: [added("queries", name=v["name"], filters=FILTERS.format(v["words"]))],
    words=("printer", "monitor"),
    name=("Print room", "Screens"),
)
def filter_and_save(p: Person, v: Values) -> None:
    p.choose(css(p, "#add_filter_select"), "Subject")
    p.fill(css(p, "#values_subject"), v["words"])
    p.click(link(p, "Apply"))
    p.click(css(p, "#query_form a.icon-save"))
    p.fill(css(p, "#query_name"), v["name"])
    p.click(button(p, "Save"))


SITE = Site(
    Redmine,
    [new_issue_with_file, close_by_right_click, log_time, filter_and_save],
    crowd,
    sign_in,
    harmless=[added("attachments", container_type=""), added("watchers")],
)
