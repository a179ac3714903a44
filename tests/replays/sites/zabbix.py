from asking.app import PASSWORD
from asking.data import added, edited, removed

from ..apps.zabbix import Zabbix
from ..finding import button, css, label, link, row, text
from ..person import Person
from ..task import Site, Values, look_alike_slugs, task

HOST = ("web-07", "web-03")


def sign_in(p: Person) -> None:
    p.fill(label(p, "Username"), "Admin")
    p.fill(label(p, "Password"), PASSWORD)
    p.click(button(p, "Sign in"))
    p.click(link(p, "Configuration"))
    p.click(link(css(p, "#config"), "Hosts"))


def crowd(app: Zabbix) -> None:
    app.add(look_alike_slugs("web-07"))


@task(
    lambda v: [added("hosts", name=v["name"], groups=v["group"])],
    name=("mail-relay", "build-box"),
    group=("Virtual machines", "Hypervisors"),
)
def create_host(p: Person, v: Values) -> None:
    p.click(button(p, "Create host"))
    dialog = css(p, "[role=dialog]")
    p.fill(css(dialog, "input[name=host]"), v["name"])
    p.fill(dialog.get_by_role("textbox", name="Groups"), v["group"])
    p.click(text(css(p, ".multiselect-suggest"), v["group"]))
    p.click(button(dialog, "Add"))


@task(
    lambda v: [edited("hosts", name=v["host"], description=v["description"])],
    host=HOST,
    description=("In the second rack.", "Leased until May."),
)
def filter_and_edit(p: Person, v: Values) -> None:
    p.fill(label(p, "Name"), v["host"])
    p.click(button(p, "Apply"))
    p.pause(1)
    p.click(link(p, v["host"]))
    p.fill(label(p, "Description"), v["description"])
    p.click(button(p, "Update"))


@task(lambda v: [removed("hosts", name=v["host"])], host=HOST)
def delete_host(p: Person, v: Values) -> None:
    p.click(css(row(p, v["host"]), "label span"))
    p.click(button(p, "Delete"))


@task(lambda v: [edited("hosts", name=v["host"], status="1")], host=HOST)
def disable_host(p: Person, v: Values) -> None:
    p.click(link(row(p, v["host"]), "Enabled"))


SITE = Site(Zabbix, [create_host, filter_and_edit, delete_host, disable_host], crowd, sign_in)
