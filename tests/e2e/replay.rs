//! Re-executing a run from its journal.

use refrain_tests::{Case, Outcome, Refrain};
use serde_json::json;

const SHOP: &str = r#"<button onclick="send('/pay').then(() => show('Receipt ' + Math.random()))">Pay</button>
    <button>Cancel</button>"#;
const PAY: &str = r#"click: button "Pay", gate: pay, writes: [POST /pay]"#;
const READ: &str = r#"read: css "p", as: receipt"#;

fn paid() -> (Case, Outcome) {
    let case = Case::new(SHOP).with("outputs: [receipt]");
    let outcome = case.run_with(&[PAY, READ], &["--yes"]).succeeds();
    (case, outcome)
}

#[test]
fn needs_no_server_browser_or_flow() {
    let (Case { refrain, site, .. }, outcome) = paid();
    drop(site);
    std::fs::remove_file(refrain.path("flow.yaml")).unwrap();
    refrain.env("REFRAIN_BROWSER", "/no/browser");
    let replayed = refrain.call(&["replay", &outcome.run_id(), "--json"]).succeeds();
    assert!(replayed.output("receipt").as_str().unwrap().starts_with("Receipt 0."));
    assert_eq!(replayed.output("receipt"), outcome.output("receipt"));
    assert_eq!(refrain.runs().len(), 1);
}

#[test]
fn names_the_first_call_that_differs() {
    let (case, outcome) = paid();
    let replay_of = |steps: &[&str]| {
        let arguments = ["replay", &outcome.run_id(), "--macro", "flow.yaml", "--json"];
        case.write_flow(steps).refrain.call(&arguments)
    };
    replay_of(&[PAY, READ]).succeeds();
    replay_of(&[&PAY.replace("\"Pay", "\"Cancel"), READ])
        .fails(1, "E_DIVERGED")
        .says(r#"call 2 differs: the journal has `click button "Pay"`, and the macro made `click button "Cancel"`"#);
    replay_of(&[&format!("{PAY}, timeout: 3s"), READ]).says("call 2").says("other options");
    replay_of(&[PAY, READ, "go: reload"]).fails(1, "E_DIVERGED").says("reload");
    case.saw(&["POST /pay"]);
}

#[test]
fn failed_and_killed_runs_replay_as_far_as_they_came() {
    let case = Case::new(SHOP);
    let failed = case.run(&[r#"click: button "Refund", timeout: 300ms"#]).fails(1, "E_NOT_FOUND");
    let mut waiting = case.spawn(&[PAY], &["--wait"]);
    let killed = waiting.question()["run"].as_str().unwrap().to_owned();
    waiting.kill();
    for (run, status) in [(failed.run_id(), "failed"), (killed, "interrupted")] {
        let replayed = case.refrain.call(&["replay", &run, "--json"]).succeeds().json();
        assert_eq!((&replayed["status"], &replayed["calls"]), (&json!(status), &json!(2)));
    }
}

#[test]
fn clock_and_randomness_come_from_the_journal() {
    let case = Case::new("");
    let imports = r#"(import "wasi:random/random@0.2.0" "get-random-u64" (func $random (result i64)))
        (import "wasi:clocks/monotonic-clock@0.2.0" "now" (func $ticks (result i64)))
        (import "wasi:clocks/wall-clock@0.2.0" "now" (func $time (param i32)))"#;
    let body = r#"(call $output "before" (call $ticks)) (call $goto "/") (call $output "after" (call $ticks))
        (call $output "dice" (call $random))
        (call $time (global.get $result)) (call $output "seconds" (i64.load (global.get $result)))"#;
    let manifest = json!({ "outputs": ["before", "after", "dice", "seconds"] });
    let now = || std::time::UNIX_EPOCH.elapsed().unwrap().as_secs() as f64;
    let began = now();
    let [first, second] =
        [(); 2].map(|()| case.run_guest(manifest.clone(), imports, body, &[]).succeeds());
    let number = |name| first.output(name).as_f64().unwrap();
    assert!((began..=now()).contains(&number("seconds")) && number("before") < number("after"));
    assert_ne!(first.output("dice"), second.output("dice"));
    let replayed = case.refrain.call(&["replay", &first.run_id(), "--json"]).succeeds();
    assert_eq!(replayed.json()["outputs"], first.json()["outputs"]);
}

#[test]
fn stored_macro_that_was_changed_is_refused() {
    let (case, outcome) = paid();
    let stored = refrain_tests::files_under(&case.refrain.home().join("macros")).remove(0);
    // An empty custom section with the name `x`.
    std::fs::write(&stored, [std::fs::read(&stored).unwrap(), vec![0, 2, 1, b'x']].concat())
        .unwrap();
    case.refrain.call(&["replay", &outcome.run_id(), "--json"]).fails(1, "E_STORE").says("changed");
}

#[test]
fn unknown_run() {
    let refrain = Refrain::default();
    for command in ["replay", "resume", "report"] {
        refrain.call(&[command, "../x", "--json"]).fails(2, "E_INPUT").says("refrain runs");
    }
}
