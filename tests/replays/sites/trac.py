from asking.data import added, edited, removed

from ..apps.trac import Trac
from ..finding import button, css, link, row
from ..person import Person
from ..task import Site, Values, look_alikes, task

TICKET = ("Request 07", "Request 03")


def crowd(app: Trac) -> None:
    app.add(look_alikes("Request 07", "Request 05"), look_alikes("Sprint 07"))


@task(
    lambda v: [added("tickets", **v)],
    summary=("Printer jam", "Second monitor"),
    description=("Tray two is stuck", "For the front desk"),
    milestone=("Sprint 07", "Sprint 03"),
)
def new_ticket(p: Person, v: Values) -> None:
    p.click(link(p, "New Ticket"))
    p.fill(css(p, "#field-summary"), v["summary"])
    p.fill(css(p, "#field-description"), v["description"])
    p.choose(css(p, "#field-milestone"), v["milestone"])
    p.click(button(p, "Create ticket"))


@task(
    lambda v: [
        edited("tickets", summary=v["ticket"], status="closed", resolution=v["resolution"]),
        added("comments", summary=v["ticket"], text=v["note"]),
    ],
    ticket=TICKET,
    note=("Cable replaced", "Could not see it"),
    resolution=("wontfix", "worksforme"),
)
def search_and_resolve(p: Person, v: Values) -> None:
    p.fill(css(p, "#proj-search"), v["ticket"])
    p.press("Enter")
    p.click(css(p, "#results a").filter(has_text=v["ticket"]))
    p.fill(css(p, "#comment"), v["note"])
    p.click(link(p, "Modify Ticket"))
    p.click(css(p, "#action_resolve"))
    p.choose(css(p, "#action_resolve_resolve_resolution"), v["resolution"])
    p.click(button(p, "Submit changes"))


@task(lambda v: [removed("milestones", name=v["milestone"])], milestone=("Sprint 07", "Sprint 03"))
def delete_milestone(p: Person, v: Values) -> None:
    p.click(link(p, "Roadmap"))
    p.click(css(p, "h2 a").filter(has_text=v["milestone"]))
    p.click(button(p, "Delete milestone"))
    p.sees(button(p, "Cancel"))
    p.click(button(p, "Delete milestone"))


@task(
    lambda v: [
        edited("tickets", summary=v[n], priority=v["priority"]) for n in ("first", "second")
    ],
    first=TICKET,
    second=("Request 05", "Request 08"),
    priority=("critical", "minor"),
)
def batch_modify(p: Person, v: Values) -> None:
    p.click(link(p, "View Tickets"))
    p.click(link(p, "New Custom Query").first)
    for name in (v["first"], v["second"]):
        p.click(css(row(p, name), "input[type=checkbox]"))
    p.click(link(p, "Batch Modify"))
    p.choose(css(p, "#add_batchmod_field"), "Priority")
    p.choose(css(p, "[name=batchmod_value_priority]"), v["priority"])
    p.click(button(p, "Change tickets"))


SITE = Site(Trac, [new_ticket, search_and_resolve, delete_milestone, batch_modify], crowd)
