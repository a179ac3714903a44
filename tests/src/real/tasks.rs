//! The flows in `recordings/` that run on real sites, each with the checks that judge a run.

use std::fs;

use serde_json::{Value, json};

use super::{Django, Gitea, JupyterLab};
use crate::{Outcome, Refrain, Site, recording};

pub struct Task {
    pub name: &'static str,
    /// Its file in `recordings/`.
    pub flow: &'static str,
    /// Starts its sites.
    pub start: fn() -> Replay,
}

/// Runs the flow once, and panics unless all went well. Its argument counts the runs from 0.
pub type Replay = Box<dyn Fn(usize)>;

const DJANGO_FLOW: &str = "django-replace-users.yaml";
const TODOMVC_FLOW: &str = "todomvc.yaml";
const GITEA_FLOW: &str = "gitea-repository.yaml";
const JUPYTERLAB_FLOW: &str = "jupyterlab-run-cell.yaml";

pub const ALL: [Task; 4] = [
    Task {
        name: "django",
        flow: DJANGO_FLOW,
        start: || {
            let sites = Django::VERSIONS.map(Django::start);
            Box::new(move |run| replaces_users(&sites[run % sites.len()]))
        },
    },
    Task {
        name: "todomvc",
        flow: TODOMVC_FLOW,
        start: || {
            let site = super::todomvc();
            Box::new(move |run| keeps_todos(&site, FRAMEWORKS[run % FRAMEWORKS.len()]))
        },
    },
    Task {
        name: "gitea",
        flow: GITEA_FLOW,
        start: || {
            let gitea = Gitea::start();
            Box::new(move |run| creates_and_deletes(&gitea, &format!("notes-{run}")))
        },
    },
    Task {
        name: "jupyterlab",
        flow: JUPYTERLAB_FLOW,
        start: || {
            let lab = JupyterLab::start();
            Box::new(move |run| squares(&lab, 1000 + run))
        },
    },
];

/// The two users to delete, and some with similar names.
pub const STAFF: [&str; 5] = ["alice.bob", "bob", "bobby", "dora", "pandora"];

/// Runs the Django flow to add `joiner`, and to delete `bob` and `dora`.
#[track_caller]
pub fn run_on_django(
    refrain: &Refrain,
    django: &Django,
    joiner: &str,
    options: &[&str],
) -> Outcome {
    django.set_users(&STAFF);
    refrain.secret("admin_password", Django::PASSWORD).secret("joiner_password", "kiwi-Oboe-73!");
    let (flow, joiner) = (recording(DJANGO_FLOW), format!("joiner={joiner}"));
    let params = ["-p", &joiner, "-p", "leaver=bob", "-p", "other_leaver=dora"];
    refrain.run(&[&[&flow, "--base", &django.base], &params[..], options].concat())
}

pub fn replaces_users(django: &Django) {
    let refrain = Refrain::default();
    let outcome = run_on_django(&refrain, django, "carol", &["--approve", "delete"]).succeeds();
    assert_eq!(django.users(), ["admin", "alice.bob", "bobby", "carol", "pandora"]);
    assert_eq!(outcome.output("message"), "Successfully deleted 2 users.");
}

const FRAMEWORKS: [&str; 3] = ["react", "vue", "angularjs"];

pub fn keeps_todos(site: &Site, framework: &str) {
    let (refrain, framework) = (Refrain::default(), format!("framework={framework}"));
    let outcome = refrain.run(&[&recording(TODOMVC_FLOW), "--base", site.base(), "-p", &framework]);
    assert_eq!(
        outcome.succeeds().json()["outputs"],
        json!({ "all": "Buy milk powder Walk the cat", "completed": "Buy milk powder", "count": "1 item left" })
    );
}

/// Deleting the repository removes all trace of the earlier steps, so they are judged at the gate.
fn creates_and_deletes(gitea: &Gitea, name: &str) {
    let refrain = Refrain::default();
    refrain.secret("gitea_password", Gitea::PASSWORD);
    let (flow, before) = (recording(GITEA_FLOW), gitea.repositories());
    let (user, repository) = (format!("user={}", Gitea::USER), format!("repository={name}"));
    let mut run = refrain.spawn(&[
        "run", &flow, "--base", &gitea.base, "-p", &user, "-p", &repository, "--wait", "--json",
    ]);
    run.wait_for_text("refrain approve");

    let find = |column: &str, joins: &str| {
        gitea.query(&format!(
            "SELECT {column} FROM repository {joins} WHERE repository.name = '{name}' ORDER BY 1"
        ))
    };
    let issues = "JOIN issue ON issue.repo_id = repository.id";
    let labels = "JOIN issue_label ON issue_id = issue.id JOIN label ON label.id = label_id";
    assert_eq!(find("repository.description", ""), ["Notes for the spring launch"]);
    assert_eq!(find("issue.name", issues), ["The logo is missing"]);
    assert_eq!(find("issue.content", issues), ["The front page shows an empty box."]);
    assert_eq!(find("label.name", &format!("{issues} {labels}")), ["bug", "help wanted"]);

    let question = run.approve().to_string();
    assert!(question.contains("action=delete") && question.contains(name), "{question}");
    assert_eq!(run.wait().succeeds().output("issue"), "The logo is missing #1");
    assert_eq!(gitea.repositories(), before);
}

fn squares(lab: &JupyterLab, number: usize) {
    lab.end_sessions();
    let refrain = Refrain::default();
    refrain.secret("jupyter_token", JupyterLab::TOKEN);
    let (flow, name) = (recording(JUPYTERLAB_FLOW), format!("square-{number}.ipynb"));
    let params = [format!("number={number}"), format!("notebook={name}")];
    let outcome =
        refrain.run(&[&flow, "--base", &lab.base, "-p", &params[0], "-p", &params[1]]).succeeds();

    let square = number.pow(2).to_string();
    let notebook: Value = serde_json::from_slice(&fs::read(lab.path(&name)).unwrap()).unwrap();
    let cell = &notebook["cells"][0];
    assert_eq!(cell["source"], json!([format!("{number} ** 2")]));
    assert_eq!(cell["execution_count"], 1);
    assert_eq!(cell["outputs"][0]["data"]["text/plain"], json!([square]));
    assert_eq!(outcome.output("square"), square);
}
