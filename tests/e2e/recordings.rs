//! The flows in `recordings/`. Those of the slow sites are run by `scripts/real-sites`.

use std::fs;

use refrain_tests::real::{Django, tasks, todomvc};
use refrain_tests::{Refrain, checkout, files_under};
use serde_json::json;

#[test]
fn each_lints_clean_and_is_run() {
    let mut tests = files_under(&checkout().join("tests/e2e"));
    tests.retain(|file| !file.ends_with(file!()));
    let sources: String = tests.iter().filter_map(|file| fs::read_to_string(file).ok()).collect();
    let (refrain, mut flows) = (Refrain::default(), files_under(&checkout().join("recordings")));
    flows.retain(|file| !file.ends_with("README.md"));
    assert!(flows.len() > tasks::ALL.len());
    for flow in flows {
        let name = flow.file_name().unwrap().to_str().unwrap();
        let lint = refrain.call(&["lint", flow.to_str().unwrap(), "--json"]).succeeds();
        assert_eq!(lint.json()["problems"], json!([]), "in {name}");
        // Their apps are too large for the tests.
        if flow.parent().unwrap().ends_with("unedited") {
            continue;
        }
        let call = match name {
            // The `demo` command has this one built in.
            "demo-shop.yaml" => r#"&["demo""#.to_owned(),
            _ => format!("recording({name:?})"),
        };
        let is_run = tasks::ALL.iter().any(|task| task.flow == name) || sources.contains(&call);
        assert!(is_run, "nothing runs {name}");
    }
}

#[test]
fn django_3_2() {
    tasks::replaces_users(&Django::start("3.2"));
}

#[test]
fn django_4_2() {
    tasks::replaces_users(&Django::start("4.2"));
}

#[test]
fn django_5_2() {
    tasks::replaces_users(&Django::start("5.2"));
}

#[test]
fn bulk_delete_asks_with_the_names_of_the_users() {
    let (refrain, django) = (Refrain::default(), Django::start("5.2"));
    let outcome =
        tasks::run_on_django(&refrain, &django, "carol", &[]).fails(3, "E_APPROVAL_REQUIRED");
    let (_, question) = outcome.stderr.split_once("may not be undone").unwrap();
    assert!(question.contains("Users: 2 Objects User: bob User: dora Yes"), "{question}");
    assert_eq!(django.users(), ["admin", "alice.bob", "bob", "bobby", "carol", "dora", "pandora"]);
}

#[test]
fn adding_a_user_who_exists_fails_at_save_with_the_sites_message() {
    let (refrain, django) = (Refrain::default(), Django::start("3.2"));
    let outcome = tasks::run_on_django(&refrain, &django, "bobby", &["--yes"])
        .fails(1, "E_WRITE_FAILED")
        .says("A user with that username already exists.");
    let last_step = format!(r#"{}  click button "Save""#, outcome.json()["step"]);
    assert!(outcome.stderr.contains(&last_step), "{}", outcome.stderr);
    assert_eq!(django.users()[1..], tasks::STAFF);
}

#[test]
fn todomvc_on_react() {
    tasks::keeps_todos(&todomvc(), "react");
}

#[test]
fn todomvc_on_vue() {
    tasks::keeps_todos(&todomvc(), "vue");
}

#[test]
fn todomvc_on_angularjs() {
    tasks::keeps_todos(&todomvc(), "angularjs");
}
