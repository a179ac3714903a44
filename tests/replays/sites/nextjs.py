from asking.apps.next import Next
from asking.data import added

from ..finding import button, label, row
from ..person import Person
from ..task import Site, Values, look_alikes, task

CUSTOMER = ("Customer 07", "Customer 03")
NEW_CUSTOMER = ("Customer 31", "Harbour Cafe")


def crowd(app: Next) -> None:
    for name in look_alikes("Customer 07", "Customer 31"):
        app.book(kind="invoice", customer=name)


@task(lambda v: [added("ledger", kind="payment", customer=v["customer"])], customer=CUSTOMER)
def search_and_pay(p: Person, v: Values) -> None:
    p.fill(label(p, "Search"), v["customer"])
    p.click(button(row(p, v["customer"]), "Pay"))


@task(lambda v: [added("ledger", kind="deletion", customer=v["customer"])], customer=CUSTOMER)
def delete_invoice(p: Person, v: Values) -> None:
    p.click(button(row(p, v["customer"]), "Delete"))


@task(lambda v: [added("ledger", kind="invoice", customer=v["customer"])], customer=NEW_CUSTOMER)
def add_invoice(p: Person, v: Values) -> None:
    p.fill(label(p, "New customer"), v["customer"])
    p.press("Enter")


@task(
    lambda v: [added("ledger", kind=k, customer=v["customer"]) for k in ("invoice", "payment")],
    customer=NEW_CUSTOMER,
)
def add_and_pay(p: Person, v: Values) -> None:
    p.fill(label(p, "New customer"), v["customer"])
    p.click(button(p, "Add invoice"))
    p.click(button(row(p, v["customer"]), "Pay"))


SITE = Site(Next, [search_and_pay, delete_invoice, add_invoice, add_and_pay], crowd)
