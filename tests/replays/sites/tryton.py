from asking import sqlite
from asking.app import PASSWORD
from asking.apps.tryton import Tryton
from asking.data import added, edited, removed

from ..finding import button, css, label, row, text
from ..person import Person
from ..task import Site, Values, look_alikes, task

CUSTOMER = ("Customer 07", "Customer 03")


def sign_in(p: Person) -> None:
    p.fill(p.page.get_by_role("textbox", name="User name"), "admin")
    p.click(button(p, "Login"))
    p.fill(css(p, "input[type=password]"), PASSWORD)
    p.click(button(p, "OK"))
    # The menu's folder and the entry in it have the same name.
    p.click(text(p, "Parties").first)
    p.click(text(p, "Parties").nth(1))
    p.sees(text(p, "Customer 01"))


def crowd(app: Tryton) -> None:
    insert = """INSERT INTO party_party (code, name, active, create_date, create_uid)
        VALUES (?, ?, 1, datetime(), 1)"""
    sqlite.write(app.live(), insert, enumerate(look_alikes("Customer 07"), 70))


def number(v: Values) -> str:
    """A seeded customer's code and id, which outlast a new name."""
    return str(int(v["customer"][-2:]))


# A new party's form comes with an empty address.
@task(
    lambda v: [added("parties", name=v["name"]), added("addresses")],
    name=("Customer 31", "Harbour Cafe"),
)
def create_customer(p: Person, v: Values) -> None:
    p.click(button(p, "New").first)
    p.fill(label(p, "Name:").first, v["name"])
    p.click(button(p, "Save"))


@task(
    lambda v: [edited("parties", code=number(v), name=v["name"])],
    customer=CUSTOMER,
    name=("Northern Mills", "Harbour Cafe"),
)
def search_and_rename(p: Person, v: Values) -> None:
    p.fill(css(p, ".filter-box input[placeholder=Search]"), v["customer"])
    p.press("Enter")
    p.double_click(text(p, v["customer"]))
    p.fill(label(p, "Name:").first, v["name"])
    p.click(button(p, "Save"))


@task(
    lambda v: [removed("parties", name=v["customer"]), removed("addresses", party=number(v))],
    customer=CUSTOMER,
)
def delete_customer(p: Person, v: Values) -> None:
    p.click(css(row(p, v["customer"]), "input[type=checkbox]").first)
    p.click(button(p, "Parties"))
    p.click(p.page.get_by_role("menuitem", name="Delete"))
    p.click(button(p, "OK"))


@task(
    lambda v: [edited("addresses", party=number(v), street=v["street"], city=v["city"])],
    customer=CUSTOMER,
    street=("4 Mill Lane", "18 Quay Road"),
    city=("Leeds", "Bristol"),
)
def change_address(p: Person, v: Values) -> None:
    p.double_click(text(p, v["customer"]))
    p.fill(label(p, "Street:"), v["street"])
    p.fill(label(p, "City:"), v["city"])
    p.click(button(p, "Save"))


SITE = Site(
    Tryton, [create_customer, search_and_rename, delete_customer, change_address], crowd, sign_in
)
