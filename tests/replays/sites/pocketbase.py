from asking import sqlite
from asking.app import PASSWORD
from asking.apps.pocketbase import PocketBase
from asking.data import added, edited, removed

from ..bar import uncover
from ..finding import button, css, row, text
from ..person import Person
from ..task import Site, Values, look_alikes, task

PRODUCT = ("Product 07", "Product 03")


def sign_in(p: Person) -> None:
    p.fill(css(p, "input[type=email]"), "admin@example.test")
    p.fill(css(p, "input[type=password]"), PASSWORD)
    p.click(p.page.get_by_role("button", name="Login"))
    p.click(text(p, "products").first)


def crowd(app: PocketBase) -> None:
    rows = [[name] for name in look_alikes("Product 07", "Product 05")]
    sqlite.write(app.live(), "INSERT INTO products (name, price) VALUES (?, 70)", rows)


@task(
    lambda v: [added("products", name=v["name"], price=v["price"])],
    name=("Product 31", "Garden hose"),
    price=("45", "128"),
)
def create_row(p: Person, v: Values) -> None:
    p.click(p.page.get_by_role("button", name="New record").first)
    p.fill(p.page.get_by_role("textbox", name="name"), v["name"])
    p.fill(p.page.get_by_role("spinbutton", name="price"), v["price"])
    p.click(uncover(p, button(p, "Create")))


@task(
    lambda v: [edited("products", name=v["product"], price=v["price"])],
    product=PRODUCT,
    price=("45", "128"),
)
def search_and_edit(p: Person, v: Values) -> None:
    p.fill(css(p, ".searchbar [contenteditable]"), v["product"])
    p.press("Enter")
    p.click(text(css(p, "table"), v["product"]))
    p.fill(p.page.get_by_role("spinbutton", name="price"), v["price"])
    p.click(uncover(p, button(p, "Save changes")))


@task(lambda v: [removed("products", name=v["product"])], product=PRODUCT)
def delete_row(p: Person, v: Values) -> None:
    p.click(text(p, v["product"]))
    p.click(button(p, "More options"))
    p.click(button(p, "Delete"))
    p.click(button(p, "Delete record"))


@task(
    lambda v: [removed("products", name=name) for name in v.values()],
    first=PRODUCT,
    second=("Product 05", "Product 08"),
)
def bulk_delete(p: Person, v: Values) -> None:
    for name in v.values():
        p.click(css(row(p, name), "label").first)
    p.click(p.page.get_by_role("button", name="Delete"))
    p.click(button(p, "Yes"))


SITE = Site(PocketBase, [create_row, search_and_edit, delete_row, bulk_delete], crowd, sign_in)
