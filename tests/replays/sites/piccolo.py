from asking.app import PASSWORD
from asking.data import added, edited, removed

from ..apps.piccolo import Piccolo
from ..finding import button, css, link, row
from ..person import Person
from ..task import Site, Values, look_alikes, task

PRODUCT = ("Product 07", "Product 03")


def sign_in(p: Person) -> None:
    p.fill(css(p, "input[type=text]"), "admin")
    p.fill(css(p, "input[type=password]"), PASSWORD)
    p.click(button(p, "Login"))
    p.click(link(p, "product"))


def crowd(app: Piccolo) -> None:
    app.add(look_alikes("Product 07"))


@task(
    lambda v: [added("products", **v)],
    name=("Desk lamp", "Paper tray"),
    supplier=("Globex", "Initech"),
    stock=("35", "140"),
)
def create_product(p: Person, v: Values) -> None:
    p.click(link(p, "Add Row"))
    p.fill(css(p, "input[name=name]"), v["name"])
    p.click(css(p, ".key_search > input"))
    p.click(link(css(p, ".modal"), v["supplier"]))
    p.fill(css(p, "input[name=stock]"), v["stock"])
    p.click(button(p, "Create"))


@task(
    lambda v: [edited("products", name=v["product"], notes=v["notes"])],
    product=PRODUCT,
    notes=("Keep it dry.", "Sold in pairs."),
)
def filter_and_edit(p: Person, v: Values) -> None:
    p.click(link(p, "Show filters"))
    p.fill(css(p, "input[name=name]"), v["product"])
    p.click(button(p, "Apply"))
    p.pause(1)
    # The id is the row's link.
    p.click(css(row(p, v["product"]), "a").first)
    p.fill(css(p, "textarea"), v["notes"])
    p.click(button(p, "Save"))


@task(lambda v: [removed("products", name=v["product"])], product=PRODUCT)
def delete_product(p: Person, v: Values) -> None:
    p.click(css(row(p, v["product"]), "a").last)
    p.click(link(p, "Delete"))


@task(
    lambda v: [edited("products", name=v["product"], status=v["status"].lower())],
    product=PRODUCT,
    status=("Discontinued", "Ordered"),
)
def change_status(p: Person, v: Values) -> None:
    p.click(css(row(p, v["product"]), "a").last)
    p.click(link(p, "Edit"))
    p.choose(css(p, "select[name=status]"), v["status"])
    p.click(button(p, "Save"))


SITE = Site(
    Piccolo, [create_product, filter_and_edit, delete_product, change_status], crowd, sign_in
)
