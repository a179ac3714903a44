from asking import sqlite
from asking.apps.mlflow import MLflow
from asking.data import added, edited

from ..finding import button, css, link, row, text
from ..person import Person
from ..task import Site, Values, look_alike_slugs, task

RUN = ("trial-07", "trial-03")
COPY_RUN = """INSERT INTO runs (run_uuid, name, source_type, user_id, status, start_time, end_time,
        lifecycle_stage, artifact_uri, experiment_id)
    SELECT lower(hex(randomblob(16))), ?, source_type, user_id, status, start_time + ?, end_time,
        lifecycle_stage, artifact_uri, experiment_id FROM runs WHERE name = 'trial-07'"""
# The list does not load if a run has no tags.
TAG_RUNS = "INSERT OR IGNORE INTO tags (key, value, run_uuid) SELECT ?, name, run_uuid FROM runs"


def crowd(app: MLflow) -> None:
    # The list is in the order of starting.
    rows = zip(look_alike_slugs("trial-07"), (2, -1, 1, -2), strict=True)
    sqlite.write(app.folder / "live.db", COPY_RUN, rows)
    sqlite.write(app.folder / "live.db", TAG_RUNS, [["mlflow.runName"]])


def depth(v: Values) -> str:
    """A seeded run's parameter, which outlasts a new name."""
    return v["run"][-1]


@task(
    lambda v: [edited("runs", depth=depth(v), name=v["name"], stage="active")],
    run=RUN,
    name=("baseline", "candidate"),
)
def rename_run(p: Person, v: Values) -> None:
    p.click(link(p, v["run"]))
    p.sees(text(p, "About this run"))
    p.click(button(p, "Open header dropdown menu"))
    p.click(p.page.get_by_role("menuitem", name="Rename"))
    p.fill(p.page.get_by_role("textbox", name="New run name"), v["name"])
    p.click(button(p, "Save"))


@task(lambda v: [edited("runs", name=v["run"], stage="deleted")], run=RUN)
def filter_and_delete(p: Person, v: Values) -> None:
    p.sees(link(p, v["run"]))
    p.fill(css(p, "[data-testid=search-box]"), f"attributes.run_name = '{v['run']}'")
    p.press("Enter")
    p.sees(text(p, "1 matching run"))
    p.click(css(row(p, v["run"], "[role=row]"), ".ag-checkbox-input-wrapper"))
    p.click(button(p, "Delete"))
    p.click(p.page.get_by_role("dialog").get_by_role("button", name="Delete"))


@task(lambda v: [added("experiments", name=v["name"])], name=("pricing", "churn"))
def create_experiment(p: Person, v: Values) -> None:
    p.sees(link(p, "trial-01"))
    p.click(link(p, "Experiments").first)
    p.click(button(p, "Create"))
    p.fill(p.page.get_by_role("textbox", name="Experiment Name"), v["name"])
    p.click(button(p.page.get_by_role("dialog"), "Create"))


@task(
    lambda v: [added("tags", run=v["run"], key="mlflow.note.content", value=v["note"])],
    run=RUN,
    note=("Best so far", "Too slow to ship"),
)
def describe_run(p: Person, v: Values) -> None:
    p.click(link(p, v["run"]))
    p.click(button(p, "Edit description"))
    p.fill(css(p, "textarea.mde-text"), v["note"])
    p.click(button(p, "Save"))


SITE = Site(MLflow, [rename_run, filter_and_delete, create_experiment, describe_run], crowd)
