from asking.data import added, edited, removed
from playwright.sync_api import Locator

from ..apps.syncthing import SAVE_SECONDS, Syncthing
from ..finding import css
from ..person import Person
from ..task import Site, Values, look_alikes, task

FOLDER = ("Project 07", "Project 03")


def crowd(app: Syncthing) -> None:
    app.add(look_alikes("Project 07", "Project 05"))


def control(place: Person | Locator, words: str) -> Locator:
    """An icon's glyph is a part of each button's name."""
    return css(place, "button").filter(has_text=words)


def unfold(p: Person, label: str) -> Locator:
    panel = css(p, "#folders .panel").filter(has_text=label)
    p.click(css(panel, ".panel-heading"))
    return panel


@task(lambda v: [added("folders", **v)], label=("Invoices", "Photos"))
def add_folder(p: Person, v: Values) -> None:
    p.click(control(p, "Add Folder"))
    p.fill(css(p, "#folderLabel"), v["label"])
    p.click(control(p, "Save"))


@task(
    lambda v: [edited("folders", label=v["folder"], rescanIntervalS=v["seconds"], type="sendonly")],
    folder=FOLDER,
    seconds=("900", "7200"),
)
def edit_folder(p: Person, v: Values) -> None:
    p.click(control(unfold(p, v["folder"]), "Edit"))
    dialog = css(p, "#editFolder")
    p.click(css(dialog, ".nav-tabs a").filter(has_text="Advanced"))
    p.fill(css(dialog, "#rescanIntervalS"), v["seconds"])
    p.choose(css(dialog, 'select[ng-model="currentFolder.type"]'), "Send Only")
    p.click(control(dialog, "Save"))


@task(lambda v: [removed("folders", label=v["folder"])], folder=FOLDER)
def remove_folder(p: Person, v: Values) -> None:
    p.click(control(unfold(p, v["folder"]), "Edit"))
    p.click(control(css(p, "#editFolder"), "Remove"))
    p.click(control(css(p, "#remove-folder-confirmation"), "Yes"))


@task(
    lambda v: [edited("folders", label=label, paused="True") for label in v.values()],
    first=FOLDER,
    second=("Project 05", "Project 08"),
)
def pause_folders(p: Person, v: Values) -> None:
    for label in v.values():
        p.click(control(unfold(p, label), "Pause"))
        # The list is drawn anew with each save.
        p.pause(SAVE_SECONDS)


SITE = Site(Syncthing, [add_folder, edit_folder, remove_folder, pause_folders], crowd)
