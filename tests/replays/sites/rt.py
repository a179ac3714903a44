from asking.app import PASSWORD
from asking.data import added, edited

from ..apps.rt import RequestTracker
from ..finding import button, css, link, text
from ..person import Person
from ..task import Site, Values, look_alikes, task

TICKET = ("Request 07", "Request 03")


def sign_in(p: Person) -> None:
    p.fill(css(p, "input[name=user]"), "root")
    p.fill(css(p, "input[name=pass]"), PASSWORD)
    p.click(button(p, "Login"))
    p.sees(button(p, "Create new ticket"))


def crowd(app: RequestTracker) -> None:
    app.add(look_alikes("Request 07"))


def open_ticket(p: Person, subject: str) -> None:
    p.click(link(css(p, ".queue-summary"), "General"))
    p.sees(link(p, "Edit Search"))
    p.click(link(p, subject))


def act(p: Person, action: str) -> None:
    p.hover(link(p, "Actions"))
    p.click(link(css(p, "#page-menu"), action))


def write(p: Person, message: str) -> None:
    p.click(css(p, "iframe.cke_wysiwyg_frame"))
    p.type(message)


@task(
    lambda v: [
        added("tickets", subject=v["subject"]),
        added("messages", ticket=v["subject"], text=v["text"]),
    ],
    subject=("Printer jam", "Second monitor"),
    text=("The tray is stuck.", "For the front desk."),
)
def create_ticket(p: Person, v: Values) -> None:
    p.click(button(p, "Create new ticket"))
    p.fill(css(p, "input[name=Subject]"), v["subject"])
    write(p, v["text"])
    p.click(button(p, "Create"))


@task(
    lambda v: [edited("tickets", subject=v["ticket"], status=v["status"])],
    ticket=TICKET,
    status=("stalled", "open"),
)
def search_and_edit(p: Person, v: Values) -> None:
    p.fill(css(p, "input[name=q]"), v["ticket"])
    p.press("Enter")
    p.sees(link(p, "Edit Search"))
    p.click(link(p, v["ticket"]))
    p.click(link(p, "Basics"))
    p.click(css(p, "select[name=Status] ~ button"))
    p.click(text(css(p, ".dropdown-menu.show").first, v["status"]))
    p.click(button(p, "Save Changes"))


@task(
    lambda v: [
        edited("tickets", subject=v["ticket"], status="resolved"),
        added("messages", ticket=v["ticket"], type="Comment", text=v["comment"]),
    ],
    ticket=TICKET,
    comment=("Cable replaced", "No longer needed"),
)
def resolve_with_comment(p: Person, v: Values) -> None:
    open_ticket(p, v["ticket"])
    act(p, "Resolve")
    write(p, v["comment"])
    p.click(button(p, "Update Ticket"))


@task(lambda v: [edited("tickets", subject=v["ticket"], status="deleted")], ticket=TICKET)
def delete_ticket(p: Person, v: Values) -> None:
    open_ticket(p, v["ticket"])
    act(p, "Delete")


SITE = Site(
    RequestTracker,
    [create_ticket, search_and_edit, resolve_with_comment, delete_ticket],
    crowd,
    sign_in,
)
