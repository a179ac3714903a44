from asking.app import PASSWORD
from asking.data import added, edited, removed

from ..apps.postorius import DOMAIN, Postorius
from ..finding import button, css, label, link, row
from ..person import Person
from ..task import Site, Values, look_alike_slugs, task

MEMBER = (f"reader-07@{DOMAIN}", f"reader-03@{DOMAIN}")
# How Mailman stores these.
ACTIONS = {"Hold for moderation": "0", "Discard (no notification)": "2"}


def sign_in(p: Person) -> None:
    p.fill(css(p, "input[name=login]"), "admin")
    p.fill(css(p, "input[name=password]"), PASSWORD)
    p.click(button(p, "Sign In"))


def crowd(app: Postorius) -> None:
    app.add_lists(look_alike_slugs("team-07"))
    app.add_members("team-07", look_alike_slugs("reader-07"))


def open_members(p: Person) -> None:
    p.click(link(p, "Team-07"))
    p.click(button(p, "Users"))
    p.click(link(p, "Members"))


@task(
    lambda v: [added("lists", advertised="0", **v), added("members", list=v["name"])],
    name=("billing", "press"),
    description=("Questions about invoices", "News for journalists"),
)
def create_list(p: Person, v: Values) -> None:
    p.click(link(p, "Create New List"))
    p.fill(label(p, "List Name"), v["name"])
    p.choose(label(p, "Mail Host"), DOMAIN)
    p.click(label(p, "Hide this list in list index"))
    p.fill(label(p, "Short Description"), v["description"])
    p.click(button(p, "Create list"))


@task(
    lambda v: [edited("lists", name=v["list"].lower(), description=v["description"])],
    list=("Team-07", "Team-03"),
    description=("The night shift", "The front office"),
)
def describe_list(p: Person, v: Values) -> None:
    p.click(link(p, v["list"]))
    p.click(link(p, "Settings"))
    p.fill(label(p, "Short Description"), v["description"])
    p.click(button(p, "Save changes"))


@task(lambda v: [removed("members", email=v["member"])], member=MEMBER)
def remove_member(p: Person, v: Values) -> None:
    open_members(p)
    p.click(css(row(p, v["member"]), "input"))
    p.click(button(p, "Remove Selected"))


@task(
    lambda v: [edited("members", email=v["member"], moderation_action=ACTIONS[v["action"]])],
    member=MEMBER,
    action=("Hold for moderation", "Discard (no notification)"),
)
def search_and_moderate(p: Person, v: Values) -> None:
    open_members(p)
    p.fill(label(p, "Search box"), v["member"])
    p.press("Enter")
    p.pause(1)
    p.click(link(p, v["member"]))
    p.choose(css(p, "select[name=moderation_action]"), v["action"])
    p.click(button(p, "Save changes").last)


SITE = Site(
    Postorius, [create_list, describe_list, remove_member, search_and_moderate], crowd, sign_in
)
