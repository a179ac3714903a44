from asking.app import PASSWORD
from asking.data import added, edited, removed

from ..apps.postfixadmin import ADMIN, DOMAIN, PostfixAdmin
from ..finding import button, css, link, row
from ..person import Person
from ..task import Site, Values, look_alike_slugs, task

MAILBOX = (f"desk-07@{DOMAIN}", f"desk-03@{DOMAIN}")


def sign_in(p: Person) -> None:
    p.fill(css(p, "input[name=fUsername]"), ADMIN)
    p.fill(css(p, "input[name=fPassword]"), PASSWORD)
    p.click(button(p, "Login"))
    p.sees(link(p, "Overview"))


def crowd(app: PostfixAdmin) -> None:
    app.add(look_alike_slugs("desk-07"), look_alike_slugs("sales-07"))


def open_menu(p: Person, item: str) -> None:
    p.click(button(p, "Virtual List"))
    p.click(css(p, ".dropdown-menu a").filter(has_text=item).first)


@task(
    lambda v: [added("aliases", address=f"{v['alias']}@{DOMAIN}", target=v["target"])],
    alias=("billing", "press"),
    target=MAILBOX,
)
def add_alias(p: Person, v: Values) -> None:
    open_menu(p, "Add Alias")
    p.fill(css(p, "input[name='value[localpart]']"), v["alias"])
    p.fill(css(p, "textarea"), v["target"])
    p.click(button(p, "Add Alias"))


@task(
    lambda v: [edited("mailboxes", address=v["mailbox"], name=v["name"])],
    mailbox=MAILBOX,
    name=("Front office", "Night porter"),
)
def search_and_edit(p: Person, v: Values) -> None:
    open_menu(p, "Virtual List")
    p.fill(css(p, "input[name='search[_]']"), v["mailbox"])
    p.press("Enter")
    # The match is highlighted, also where it is only a part of an address.
    address = p.page.get_by_role("cell", name=v["mailbox"], exact=True)
    p.click(link(css(p, "tr").filter(has=address), "edit"))
    p.fill(css(p, "input[name='value[name]']"), v["name"])
    p.click(button(p, "Save changes"))


@task(
    lambda v: [removed("aliases", address=v["alias"])],
    alias=(f"sales-07@{DOMAIN}", f"sales-03@{DOMAIN}"),
)
def delete_alias(p: Person, v: Values) -> None:
    open_menu(p, "Virtual List")
    p.click(button(row(p, v["alias"]), "del"))


@task(lambda v: [edited("mailboxes", address=v["mailbox"], active="0")], mailbox=MAILBOX)
def deactivate_mailbox(p: Person, v: Values) -> None:
    open_menu(p, "Virtual List")
    p.click(link(row(p, v["mailbox"]), "YES"))


SITE = Site(
    PostfixAdmin, [add_alias, search_and_edit, delete_alias, deactivate_mailbox], crowd, sign_in
)
