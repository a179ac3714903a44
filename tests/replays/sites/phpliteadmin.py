from asking.app import PASSWORD
from asking.data import added, edited, removed

from ..apps.phpliteadmin import PhpLiteAdmin
from ..finding import button, css, link, row
from ..person import Person
from ..task import Site, Values, look_alikes, task

PRODUCT = ("Product 07", "Product 03")


def sign_in(p: Person) -> None:
    p.fill(css(p, "input[name=password]"), PASSWORD)
    p.click(button(p, "Log In"))
    p.sees(css(p, "#leftNav"))


def crowd(app: PhpLiteAdmin) -> None:
    app.add(look_alikes("Product 07", "Product 05"))


def open_table(p: Person) -> None:
    p.click(css(p, "#leftNav a").filter(has_text="products"))


def fill_column(p: Person, column: str, value: str) -> None:
    p.fill(css(row(p, column), "textarea, input[type=text]"), value)


@task(lambda v: [added("products", **v)], name=("Desk lamp", "Stapler"), stock=("45", "120"))
def insert_row(p: Person, v: Values) -> None:
    open_table(p)
    p.click(link(p, "Insert"))
    for column, value in v.items():
        fill_column(p, column, value)
    p.click(button(p, "Insert"))


@task(
    lambda v: [edited("products", name=v["product"], stock=v["stock"])],
    product=PRODUCT,
    stock=("64", "31"),
)
def search_and_edit(p: Person, v: Values) -> None:
    open_table(p)
    p.click(link(p, "Search"))
    fill_column(p, "name", v["product"])
    p.click(button(p, "Search"))
    p.click(link(row(p, v["product"]), "Edit"))
    fill_column(p, "stock", v["stock"])
    p.click(button(p, "Save Changes"))


@task(lambda v: [removed("products", name=v["product"])], product=PRODUCT)
def delete_row(p: Person, v: Values) -> None:
    open_table(p)
    p.click(link(row(p, v["product"]), "Delete"))
    p.click(button(p, "Confirm"))


@task(
    lambda v: [removed("products", name=name) for name in v.values()],
    first=PRODUCT,
    second=("Product 05", "Product 08"),
)
def delete_checked(p: Person, v: Values) -> None:
    open_table(p)
    for name in v.values():
        p.click(css(row(p, name), "input[type=checkbox]"))
    p.choose(css(p, "select[name=type]"), "Delete")
    p.click(button(p, "Go"))
    p.click(button(p, "Confirm"))


SITE = Site(PhpLiteAdmin, [insert_row, search_and_edit, delete_row, delete_checked], crowd, sign_in)
