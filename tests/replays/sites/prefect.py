from asking.data import added, edited, removed
from asking.unseen.prefect import Prefect

from ..finding import button, css, label, link, row, text
from ..person import Person
from ..task import Site, Values, look_alike_slugs, task

VARIABLE = ("limit_07", "limit_03")


def crowd(app: Prefect) -> None:
    for name in look_alike_slugs("limit_07"):
        app.create("variables", name=name.replace("-", "_"), value=7)
    for name in look_alike_slugs("pool-07"):
        app.create("work_pools", name=name, type="process")


@task(
    lambda v: [added("variables", name=v["name"], value=v["value"])],
    name=("limit_31", "batch_size"),
    value=("450", "128"),
)
def create_variable(p: Person, v: Values) -> None:
    p.click(button(p, "Add variable"))
    p.fill(label(p, "Name"), v["name"])
    p.fill(css(p, ".cm-content"), v["value"])
    p.click(button(p, "Create"))


@task(
    lambda v: [edited("variables", name=v["variable"], value=v["value"])],
    variable=VARIABLE,
    value=("450", "128"),
)
def search_and_edit(p: Person, v: Values) -> None:
    p.fill(p.page.get_by_placeholder("Search variables"), v["variable"])
    p.sees(text(p, "1 Variable"))
    p.click(button(row(p, v["variable"]), "Open menu"))
    p.click(p.page.get_by_role("menuitem", name="Edit"))
    p.fill(css(p, ".cm-content"), v["value"])
    p.click(button(p, "Save"))


@task(lambda v: [removed("variables", name=v["variable"])], variable=VARIABLE)
def delete_variable(p: Person, v: Values) -> None:
    p.click(button(row(p, v["variable"]), "Open menu"))
    p.click(p.page.get_by_role("menuitem", name="Delete"))
    p.click(button(p, "Delete"))


@task(lambda v: [edited("pools", name=v["pool"], is_paused="1")], pool=("pool-07", "pool-03"))
def pause_pool(p: Person, v: Values) -> None:
    p.click(link(p, "Work Pools"))
    p.click(row(p, v["pool"], "[data-slot=card]").get_by_role("switch"))


SITE = Site(Prefect, [create_variable, search_and_edit, delete_variable, pause_pool], crowd)
