from asking.data import added, edited, removed
from playwright.sync_api import Locator

from ..apps.nodered import NodeRed
from ..finding import button, css, text
from ..person import Person
from ..task import Site, Values, look_alikes, task


def crowd(app: NodeRed) -> None:
    app.add(look_alikes("Line 03"), look_alikes("Sensor 07"))


def tab(p: Person, name: str) -> Locator:
    return text(css(p, "#red-ui-workspace-tabs"), name)


def deploy(p: Person) -> None:
    p.click(css(p, "#red-ui-header-button-deploy"))


FLOW = ("Line 03", "Line 02")


@task(
    lambda v: [added("nodes", type="comment", name=v["note"], flow=v["flow"])],
    flow=FLOW,
    note=("Checked in May", "Runs at night"),
)
def add_comment(p: Person, v: Values) -> None:
    p.click(tab(p, v["flow"]))
    p.drag(css(p, ".red-ui-palette-node[data-palette-type=comment]"), (520, 380))
    p.double_click(css(p, ".red-ui-flow-node-group").filter(has_text="comment"))
    p.fill(css(p, "#node-input-name"), v["note"])
    p.click(button(p, "Done"))
    deploy(p)


@task(
    lambda v: [edited("nodes", name=v["node"], topic=v["topic"])],
    node=("Sensor 07", "Sensor 04"),
    topic=("boiler", "cellar"),
)
def search_and_edit(p: Person, v: Values) -> None:
    p.click(css(p, "#red-ui-header-button-sidemenu"))
    p.click(text(p, "Search flows"))
    p.fill(css(p, "#red-ui-search input"), v["node"])
    p.click(text(css(p, "#red-ui-search"), v["node"]))
    p.double_click(css(p, ".red-ui-flow-node-group").filter(has_text=v["node"]))
    p.fill(
        css(p, ".node-input-property-container-row li .red-ui-typedInput-input").last, v["topic"]
    )
    p.click(button(p, "Done"))
    deploy(p)


@task(lambda v: [removed("flows", name=v["flow"]), removed("nodes", flow=v["flow"])], flow=FLOW)
def delete_flow(p: Person, v: Values) -> None:
    p.double_click(tab(p, v["flow"]))
    p.click(button(p, "Delete"))
    deploy(p)


@task(lambda v: [edited("flows", name=v["flow"], disabled="True")], flow=FLOW)
def disable_from_menu(p: Person, v: Values) -> None:
    p.right_click(tab(p, v["flow"]))
    p.click(text(p, "Disable flow"))
    deploy(p)


SITE = Site(NodeRed, [add_comment, search_and_edit, delete_flow, disable_from_menu], crowd)
