//! The store: shared by many runs, private, and needed before any write.

use std::os::unix::fs::PermissionsExt;
use std::process::Stdio;

use refrain_tests::{Case, Refrain, binary, files_under, id_of, wait_for};
use rusqlite::Connection;
use rustix::process::{Pid, Resource, Rlimit, prlimit};
use serde_json::Value;

const SHOP: &str =
    r#"<button onclick="send('/pay')">Pay</button><button onclick="send('/ship')">Ship</button>"#;
const PAY: &str = r#"click: button "Pay", gate: pay, writes: [POST /pay]"#;
const SHIP: &str = r#"click: button "Ship", gate: ship, writes: [POST /ship]"#;

fn database(refrain: &Refrain) -> Connection {
    refrain.runs();
    Connection::open(refrain.home().join("refrain.db")).unwrap()
}

/// Makes the store fail on an event such as `INSERT ON writes`.
fn break_on(refrain: &Refrain, event: &str) {
    let trigger = format!(
        "CREATE TRIGGER broken BEFORE {event} BEGIN SELECT RAISE(FAIL, 'the disk is full'); END"
    );
    database(refrain).execute_batch(&trigger).unwrap();
}

#[test]
fn many_runs_at_once_on_a_new_store() {
    let case = Case::new(SHOP);
    case.write_flow(&[r#"click: button "Pay", gate: pay, writes: [POST /pay], timeout: 60s"#]);
    let runs = [(); 5].map(|()| case.refrain.spawn(&["run", "flow.yaml", "--yes", "--json"]));
    let listings = [(); 10].map(|()| case.refrain.spawn(&["runs"]));
    runs.into_iter().chain(listings).for_each(|running| drop(running.wait().succeeds()));
    case.saw(&["POST /pay"; 5]);
    let runs = case.refrain.runs();
    assert_eq!(runs.len(), 5);
    assert!(
        runs.iter()
            .all(|run| run["status"] == "done" && run["writes"].as_array().unwrap().len() == 1)
    );
}

#[test]
fn write_whose_intent_cannot_be_stored_is_not_sent() {
    let case = Case::new(SHOP);
    break_on(&case.refrain, "INSERT ON writes WHEN NEW.url LIKE '%/ship'");
    let outcome =
        case.run_with(&[PAY, SHIP], &["--yes"]).fails(1, "E_STORE").says("the disk is full");
    assert_eq!(outcome.sent(), ["POST /pay answered"]);
    case.saw(&["POST /pay"]);
    database(&case.refrain).execute_batch("DROP TRIGGER broken").unwrap();
    case.refrain.call(&["resume", &outcome.run_id(), "--yes"]).succeeds();
    case.saw(&["POST /pay", "POST /ship"]);
}

#[test]
fn allowed_write_needs_the_store_too() {
    let case = Case::new(SHOP).with("allow: [POST /pay]");
    break_on(&case.refrain, "INSERT ON writes");
    case.run(&[r#"click: button "Pay""#]).fails(1, "E_STORE");
    case.saw(&[]);
}

#[test]
fn write_whose_answer_cannot_be_stored_is_in_doubt() {
    let case = Case::new(SHOP);
    break_on(&case.refrain, "UPDATE ON writes");
    case.run_with(&[PAY, SHIP], &["--yes"]).fails(4, "E_IN_DOUBT").says("the disk is full");
    case.saw(&["POST /pay"]);
}

#[test]
fn run_whose_end_cannot_be_stored_needs_a_resume() {
    let case = Case::new(SHOP);
    break_on(&case.refrain, "UPDATE ON runs");
    let outcome = case.run_with(&[PAY], &["--yes"]).fails(1, "E_STORE");
    assert_eq!(outcome.sent(), ["POST /pay answered"]);
    assert_eq!(outcome.json()["needs_resume"], true);
    database(&case.refrain).execute_batch("DROP TRIGGER broken").unwrap();
    case.refrain.call(&["resume", &outcome.run_id()]).succeeds();
    case.saw(&["POST /pay"]);
}

/// Makes each write unreadable once it has its answer.
fn spoil_writes(refrain: &Refrain) {
    let trigger = "CREATE TRIGGER spoil AFTER UPDATE OF outcome ON writes
        BEGIN UPDATE writes SET kind = 'spoilt' WHERE id = new.id; END";
    database(refrain).execute_batch(trigger).unwrap();
}

#[test]
fn journal_that_cannot_be_read_does_not_say_that_nothing_was_sent() {
    let case = Case::new(SHOP);
    spoil_writes(&case.refrain);
    let ran = case.run_with(&[PAY], &["--yes"]).says("not known which writes");
    let resumed = case.refrain.call(&["resume", &ran.run_id(), "--yes", "--json"]);
    for outcome in [ran, resumed] {
        let json = outcome.fails(1, "E_STORE").json();
        assert_eq!((&json["sent"], &json["needs_resume"]), (&Value::Null, &Value::Bool(true)));
    }
    case.run_with(&[PAY], &["--yes"]).fails(1, "E_STORE");
    case.saw(&["POST /pay"]);
}

#[test]
fn row_whose_journal_cannot_be_read_stops_its_batch() {
    let case = Case::new(SHOP).with("params: { id: string }");
    spoil_writes(&case.refrain);
    case.write_flow(&[PAY]).refrain.write("rows.csv", "id\na\nb\n");
    let batch = || case.sh("batch flow.yaml rows.csv --yes --json").fails(1, "E_STORE").json();
    assert_eq!(batch()["failed"][0].get("sent"), Some(&Value::Null));
    batch();
    case.saw(&["POST /pay"]);
}

#[test]
fn disk_that_fills_while_the_run_waits() {
    let case = Case::new(SHOP);
    case.write_flow(&[PAY]);
    // With the signal ignored, a write past the size limit fails as it does on a full disk.
    let mut command = case.refrain.command("sh");
    command.args(["-c", r#"trap '' XFSZ; exec "$0" run flow.yaml --wait --json"#]).arg(binary());
    let child =
        command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
    let question = wait_for("a question", || case.refrain.approvals().pop());
    let no_room = Rlimit { current: Some(0), maximum: Some(0) };
    prlimit(Some(Pid::from_child(&child)), Resource::Fsize, no_room).unwrap();
    case.refrain.call(&["approve", &id_of(&question["id"])]).succeeds();
    let output = child.wait_with_output().unwrap();
    let printed: Value = serde_json::from_slice(&output.stdout).unwrap();
    assert_eq!((output.status.code(), printed["code"].as_str()), (Some(1), Some("E_STORE")));
    case.saw(&[]);
}

#[test]
fn store_that_cannot_be_opened_stops_the_run_before_a_browser() {
    let case = Case::new(SHOP);
    std::fs::write(case.refrain.home().join("refrain.db"), "no database ".repeat(100)).unwrap();
    case.run_with(&[PAY], &["--yes"]).fails(1, "E_STORE").says("REFRAIN_HOME");
    case.refrain.env("REFRAIN_HOME", case.refrain.path("flow.yaml/home"));
    case.run_with(&[PAY], &["--yes"]).fails(1, "E_STORE").says("flow.yaml/home");
    assert!(case.site.requests().is_empty());
}

#[test]
fn store_of_the_first_schema_opens_whole() {
    let case = Case::new(SHOP);
    let stopped = case.run_with(&[PAY, SHIP], &["--approve", "pay"]).exits(3).run_id();
    let runs = case.refrain.runs();
    let later = ["standing", "batch_rows", "batch_spellings", "batch_kinds", "handovers"];
    let drops = later.map(|table| format!("DROP TABLE {table};")).concat();
    let undo = format!("DROP TRIGGER finish_batch_row; {drops} PRAGMA user_version = 1");
    database(&case.refrain).execute_batch(&undo).unwrap();
    assert_eq!(case.refrain.runs(), runs);
    case.sh("always").succeeds().says("No write");
    case.refrain.call(&["resume", &stopped, "--yes", "--json"]).succeeds();
    case.saw(&["POST /pay", "POST /ship"]);
}

#[test]
fn only_the_owner_can_read_what_is_stored() {
    let case = Case::new(SHOP);
    let home = case.refrain.path("new/home");
    case.refrain.env("REFRAIN_HOME", &home);
    let mut running = case.spawn(&[PAY, SHIP], &["--approve", "pay", "--wait"]);
    running.question();
    let files = files_under(&home);
    for ending in [".db", ".db-wal", ".wasm", ".json", ".jpg"] {
        assert!(files.iter().any(|file| file.to_str().unwrap().ends_with(ending)), "no {ending}");
    }
    let mode = |path: &std::path::Path| path.metadata().unwrap().permissions().mode() & 0o777;
    for file in &files {
        assert_eq!((mode(file), mode(file.parent().unwrap())), (0o600, 0o700), "{file:?}");
    }
}

#[test]
fn prune_keeps_what_is_running_or_can_be_resumed() {
    let case = Case::new(SHOP);
    let done = case.run_with(&[PAY], &["--yes"]).succeeds().run_id();
    let stopped = case.run_with(&[PAY, SHIP], &["--approve", "pay"]).exits(3).run_id();
    let mut running = case.spawn(&[SHIP], &["--again", "--wait"]);
    let going = id_of(&running.question()["run"]);
    let left_by = |options: &[&str]| -> Vec<String> {
        case.refrain.call(&[&["runs", "prune"], options].concat()).succeeds();
        case.refrain.runs().iter().map(|run| id_of(&run["id"])).collect()
    };
    case.refrain.call(&["runs"]).says("(can be resumed)").says("running");
    assert_eq!(left_by(&[]), [&*going, &stopped, &done]);
    assert_eq!(left_by(&["--older-than", "0s"]), [&*going, &stopped]);
    assert_eq!(left_by(&["--older-than", "0s", "--force"]), [&*going]);
    running.interrupt();
    assert!(left_by(&["--older-than", "0s"]).is_empty());
    assert_eq!(files_under(&case.refrain.home()), [case.refrain.home().join("refrain.db")]);
}
