from asking.app import PASSWORD
from asking.data import added, edited

from ..apps.unleash import Unleash
from ..finding import button, css, label, link, row, text
from ..person import Person
from ..task import Site, Values, look_alike_slugs, task

FLAG = ("checkout-07", "checkout-03")


def sign_in(p: Person) -> None:
    # On a busy machine, a project takes long to draw.
    p.patience = 90
    p.fill(css(p, "input[name=username]"), "admin")
    p.fill(css(p, "input[name=password]"), PASSWORD)
    p.click(button(p, "Sign in"))
    p.click(link(p, "Projects"))
    p.click(css(p, "main h3").filter(has_text="Default"))


def crowd(app: Unleash) -> None:
    app.add(look_alike_slugs("checkout-07"))


@task(
    lambda v: [added("flags", type="experiment", **v)],
    name=("dark-theme", "gift-cards"),
    description=("For the night shift.", "Only in December."),
)
def create_flag(p: Person, v: Values) -> None:
    p.click(button(p, "New feature flag"))
    dialog = css(p, "[role=dialog]")
    p.fill(dialog.get_by_role("textbox", name="feature flag name"), v["name"])
    p.fill(dialog.get_by_role("textbox", name="Description"), v["description"])
    # A button's name changes while its tooltip shows.
    p.click(text(dialog, "Release"))
    p.click(text(p, "Experiment"))
    p.click(button(dialog, "Create feature flag"))


@task(
    lambda v: [edited("flags", name=v["flag"], description=v["description"])],
    flag=FLAG,
    description=("Pay in one step.", "Ask for the address last."),
)
def search_and_edit(p: Person, v: Values) -> None:
    p.fill(css(p, "main").get_by_role("textbox", name="Search"), v["flag"])
    p.pause(1)
    p.click(link(p, v["flag"]))
    p.click(text(css(p, "[role=tablist]"), "Settings"))
    p.click(button(p, "Edit"))
    p.fill(label(p, "Description"), v["description"])
    p.click(css(p, "button[type=submit]"))


@task(lambda v: [edited("flags", name=v["flag"], archived="t")], flag=FLAG)
def archive_flag(p: Person, v: Values) -> None:
    p.click(css(row(p, v["flag"]), "button").last)
    p.click(text(css(p, "[role=menu]"), "Archive"))
    p.click(button(p, "Archive flag"))


@task(
    lambda v: [
        added(table, flag=v["flag"], environment="production")
        for table in ("enabled", "strategies")
    ],
    flag=FLAG,
)
def enable_in_production(p: Person, v: Values) -> None:
    p.click(row(p, v["flag"]).get_by_role("checkbox", name="production"))
    p.click(button(p, "Enable Environment"))


SITE = Site(
    Unleash, [create_flag, search_and_edit, archive_flag, enable_in_production], crowd, sign_in
)
