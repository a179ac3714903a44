from asking.data import added, edited, removed

from ..finding import button, css, link, row, text
from ..person import Person
from ..task import Site, Values, look_alikes, task
from .apps.fava import Fava

PAYEE = ("Vendor 07", "Vendor 03")
# The editor holds a whole entry, so the text alone would not tell which one was changed.
IDS = {"Vendor 07": "2024-03-12/1", "Vendor 03": "2024-03-08/1"}


def crowd(app: Fava) -> None:
    app.add(look_alikes("Vendor 07"))


def purchase(v: Values, tag: str = "") -> str:
    return f'* "{v["payee"]}" "Supplies"{tag} Expenses:Office 20.00 EUR Assets:Bank'


def open_entry(p: Person, payee: str) -> None:
    p.click(link(p, "Journal"))
    # The date is the entry's link.
    p.click(css(row(p, payee, "li.transaction"), ".datecell a"))


@task(
    lambda v: [
        added(
            "entries",
            text='* "{payee}" "{narration}" {account} {amount} Assets:Cash'.format_map(v),
        )
    ],
    payee=("Corner Cafe", "City Rail"),
    narration=("Team lunch", "Return ticket"),
    account=("Expenses:Food", "Expenses:Travel"),
    amount=("42.50 EUR", "18.20 EUR"),
)
def create_transaction(p: Person, v: Values) -> None:
    p.click(css(p, "a[href='#add-transaction']"))
    p.fill(css(p, "input[placeholder=Payee]"), v["payee"])
    p.fill(css(p, "input[placeholder=Narration]"), v["narration"])
    accounts = css(p, "dialog input[placeholder=Account]")
    p.fill(accounts.first, v["account"])
    p.fill(css(p, "input[placeholder=Amount]").first, v["amount"])
    p.fill(accounts.nth(1), "Cash")
    p.click(text(css(p, "[role=listbox]"), "Assets:Cash"))
    p.click(button(p, "Save"))


@task(
    lambda v: [edited("entries", id=IDS[v["payee"]], text=purchase(v, f" #{v['tag']}"))],
    payee=PAYEE,
    tag=("refunded", "disputed"),
)
def edit_transaction(p: Person, v: Values) -> None:
    open_entry(p, v["payee"])
    p.click(css(p, ".cm-line").first)
    p.press("End")
    p.type(f" #{v['tag']}")
    p.click(button(p, "Save"))


@task(lambda v: [removed("entries", text=purchase(v))], payee=PAYEE)
def delete_transaction(p: Person, v: Values) -> None:
    open_entry(p, v["payee"])
    p.click(button(p, "Delete"))


@task(
    lambda v: [added("entries", text='note {account} "{comment}"'.format_map(v))],
    account=("Assets:Bank", "Expenses:Office"),
    comment=("Asked for a new card.", "Receipts are in the blue folder."),
)
def note_on_account(p: Person, v: Values) -> None:
    p.click(css(p, "a[href='#add-transaction']"))
    p.click(button(css(p, "dialog"), "Note"))
    p.fill(css(p, "dialog input[placeholder=Account]"), v["account"])
    p.fill(css(p, "textarea"), v["comment"])
    p.click(button(p, "Save"))


SITE = Site(
    Fava, [create_transaction, edit_transaction, delete_transaction, note_on_account], crowd
)
