from asking.app import PASSWORD
from asking.data import added, edited, removed

from ..apps.gitea import Gitea
from ..finding import button, css, link, row, text
from ..person import Person
from ..task import Site, Values, look_alikes, task

ISSUE = ("Request 07", "Request 03")
LABEL = ("Area 07", "Area 03")


def sign_in(p: Person) -> None:
    p.fill(css(p, "#user_name"), "office")
    p.fill(css(p, "#password"), PASSWORD)
    p.click(button(p, "Sign In"))
    p.click(css(p, ".repo-list-link"))
    p.click(css(p, "overflow-menu a[href$='/desk/issues']"))


def crowd(app: Gitea) -> None:
    app.add(look_alikes("Request 07", "Request 05"), look_alikes("Area 07"))


@task(
    lambda v: [
        added("issues", title=v["title"], content=v["text"]),
        added("labelled", issue=v["title"], label=v["label"]),
    ],
    title=("Printer jam", "Second monitor"),
    text=("The tray is stuck.", "For the front desk."),
    label=LABEL,
)
def new_issue_with_label(p: Person, v: Values) -> None:
    p.click(link(p, "New Issue"))
    p.fill(css(p, "#issue_title"), v["title"])
    p.fill(css(p, "textarea[name=content]"), v["text"])
    p.click(text(css(p, ".issue-content-right"), "Labels"))
    p.click(text(css(p, ".issue-content-right .menu"), v["label"]).first)
    # The menu stays open for more labels.
    p.click(css(p, "#issue_title"))
    p.click(button(p, "Create Issue"))


@task(
    lambda v: [
        edited("issues", title=v["issue"], is_closed="1"),
        added("comments", issue=v["issue"], content=v["comment"]),
    ],
    issue=ISSUE,
    comment=("Cable replaced", "No longer needed"),
)
def search_and_close(p: Person, v: Values) -> None:
    p.fill(css(p, ".issue-list-search input[name=q]"), v["issue"])
    p.press("Enter")
    p.click(link(p, v["issue"]))
    p.fill(css(p, "textarea[name=content]"), v["comment"])
    p.click(css(p, "#status-button"))


@task(
    lambda v: [edited("issues", title=title, is_closed="1") for title in v.values()],
    first=ISSUE,
    second=("Request 05", "Request 08"),
)
def bulk_close(p: Person, v: Values) -> None:
    for title in v.values():
        p.click(css(row(p, title, "#issue-list > .flex-item"), "input[type=checkbox]"))
    p.click(button(p, "Close"))


@task(lambda v: [removed("labels", name=v["label"])], label=LABEL)
def delete_label(p: Person, v: Values) -> None:
    p.click(link(p, "Labels"))
    p.click(text(row(p, v["label"], "li.item"), "Delete"))
    p.click(css(p, ".modal .ok.button"))


SITE = Site(
    Gitea, [new_issue_with_label, search_and_close, bulk_close, delete_label], crowd, sign_in
)
