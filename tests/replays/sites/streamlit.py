from asking.apps.streamlit import Streamlit
from asking.data import added

from ..finding import button, css, label
from ..person import Person
from ..task import Site, Values, look_alikes, task


def crowd(app: Streamlit) -> None:
    for name in look_alikes("Order 07"):
        app.book(kind="order", order=name)


@task(
    lambda v: [added("ledger", kind="refund", customer=v["customer"], amount=v["amount"])],
    customer=("Customer 07", "Harbour Cafe"),
    amount=("45", "128"),
)
def refund(p: Person, v: Values) -> None:
    p.fill(label(p, "Customer"), v["customer"])
    p.fill(label(p, "Amount"), v["amount"])
    p.click(button(p, "Refund"))


@task(
    lambda v: [added("ledger", kind="shipment", order=v["order"])], order=("Order 07", "Order 03")
)
def ship_order(p: Person, v: Values) -> None:
    p.click(p.page.get_by_role("tab", name="Shipping"))
    p.click(p.page.get_by_role("combobox"))
    p.click(p.page.get_by_role("option", name=v["order"]))
    p.click(button(p, "Ship"))


@task(
    lambda v: [added("ledger", kind="note", text=v["note"])],
    note=("Count the stock", "Call the carrier"),
)
def add_note(p: Person, v: Values) -> None:
    p.click(p.page.get_by_role("tab", name="Notes"))
    p.fill(p.page.get_by_role("textbox", name="Note"), v["note"])
    p.click(button(p, "Add note"))


@task(lambda v: [added("ledger", kind="receipt", file=v["file"])], file=("march.txt", "april.txt"))
def upload_receipt(p: Person, v: Values) -> None:
    p.click(p.page.get_by_role("tab", name="Receipts"))
    p.upload(css(p, "[data-testid=stFileUploaderDropzone] button"), v["file"])
    p.click(button(p, "File receipt"))


SITE = Site(Streamlit, [refund, ship_order, add_note, upload_receipt], crowd, seconds=2)
