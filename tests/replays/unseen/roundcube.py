from asking.app import PASSWORD
from asking.data import added, edited, removed
from playwright.sync_api import Locator

from ..finding import css, text
from ..person import Person
from ..task import Site, Values, look_alikes, task
from .apps.roundcube import DOMAIN, Roundcube

CONTACT = ("Client 07", "Client 03")


def sign_in(p: Person) -> None:
    p.fill(css(p, "#rcmloginuser"), "admin")
    p.fill(css(p, "#rcmloginpwd"), PASSWORD)
    p.click(css(p, "#rcmloginsubmit"))
    p.click(css(p, "#taskmenu a.contacts"))
    p.sees(css(p, "#contacts-table td.name"))


def crowd(app: Roundcube) -> None:
    app.add(look_alikes("Client 07"))


def pane(p: Person) -> Locator:
    return p.page.frame_locator("#contact-frame").locator("body")


def open_contact(p: Person, name: str) -> None:
    p.click(text(css(p, "#contacts-table"), name))
    p.sees(css(pane(p), "#contacthead"))


@task(
    lambda v: [added("contacts", **v)],
    firstname=("Maria", "Tomas"),
    surname=("Okafor", "Lindgren"),
    email=(f"orders@{DOMAIN}", f"billing@{DOMAIN}"),
)
def create_contact(p: Person, v: Values) -> None:
    p.click(css(p, "a.create"))
    p.fill(css(pane(p), "input[name=_firstname]"), v["firstname"])
    p.fill(css(pane(p), "input[name=_surname]"), v["surname"])
    p.fill(css(pane(p), "input.ff_email"), v["email"])
    p.click(css(pane(p), "button.submit"))


@task(
    lambda v: [edited("contacts", name=v["contact"], email=v["email"])],
    contact=CONTACT,
    email=(f"office@{DOMAIN}", f"desk@{DOMAIN}"),
)
def edit_contact(p: Person, v: Values) -> None:
    open_contact(p, v["contact"])
    p.click(css(pane(p), "button.edit"))
    p.fill(css(pane(p), "input.ff_email"), v["email"])
    p.click(css(pane(p), "button.submit"))


@task(lambda v: [removed("contacts", name=v["contact"])], contact=CONTACT)
def delete_contact(p: Person, v: Values) -> None:
    open_contact(p, v["contact"])
    p.click(css(p, "#toolbar-menu a.delete"))
    p.click(css(p, ".ui-dialog button.delete"))


@task(lambda v: [added("members", **v)], contact=CONTACT, group=("Suppliers", "Press"))
def add_to_group(p: Person, v: Values) -> None:
    open_contact(p, v["contact"])
    p.click(text(css(pane(p), ".nav-tabs"), "Groups"))
    p.click(css(css(pane(p), "li, tr").filter(has_text=v["group"]).last, ".custom-control-label"))


SITE = Site(Roundcube, [create_contact, edit_contact, delete_contact, add_to_group], crowd, sign_in)
