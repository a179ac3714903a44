from asking.app import PASSWORD
from asking.data import added, edited, removed

from ..apps.ihatemoney import IHateMoney
from ..finding import button, css, link, row
from ..person import Person
from ..task import Site, Values, look_alikes, task

BILL = ("Order 07", "Order 03")


def sign_in(p: Person) -> None:
    form = css(p, "#authentication-form")
    p.fill(css(form, "#id"), "office")
    p.fill(css(form, "#password"), PASSWORD)
    p.click(button(form, "Log in"))
    p.sees(css(p, "#bill_table"))


def crowd(app: IHateMoney) -> None:
    app.add(look_alikes("Team 03"), look_alikes("Order 07"))


@task(
    lambda v: [added("bills", **v)],
    what=("Printer paper", "Coffee beans"),
    payer=("Team 03", "Team 04"),
    amount=("42.5", "18"),
)
def add_bill(p: Person, v: Values) -> None:
    p.click(css(p, "#new-bill a"))
    p.fill(css(p, "#what"), v["what"])
    p.choose(css(p, "#bill-form select[name=payer]"), v["payer"])
    p.fill(css(p, "#amount"), v["amount"])
    p.click(button(p, "Submit"))


@task(
    lambda v: [edited("bills", what=v["bill"], amount=v["amount"])],
    bill=BILL,
    amount=("64.5", "31"),
)
def filter_and_edit(p: Person, v: Values) -> None:
    p.click(css(p, "#toggle-filters"))
    p.fill(css(p, "#search"), v["bill"])
    p.click(button(p, "Filter"))
    p.click(link(row(p, v["bill"]), "edit"))
    p.fill(css(p, "#amount"), v["amount"])
    p.click(button(p, "Submit"))


@task(lambda v: [removed("bills", what=v["bill"])], bill=BILL)
def delete_bill(p: Person, v: Values) -> None:
    p.click(button(row(p, v["bill"]), "delete"))
    p.click(button(p, "Are you sure?"))


@task(lambda v: [removed("members", name=v["member"])], member=("Team 03", "Team 05"))
def deactivate_member(p: Person, v: Values) -> None:
    member = css(p, ".balance tr").filter(has_text=v["member"])
    p.hover(member)
    p.click(button(member, "deactivate"))
    p.click(button(p, "you sure?"))


SITE = Site(IHateMoney, [add_bill, filter_and_edit, delete_bill, deactivate_member], crowd, sign_in)
