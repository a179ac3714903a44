//! Scheduled jobs. A script stands in for `crontab`, so that no test touches a real table.

use std::os::unix::fs::PermissionsExt;
use std::process::Command;

use refrain_tests::{Case, Refrain, Reply};
use serde_json::{Value, json};

use super::{PAY, SHOP};

const CRONTAB: &str = r#"#!/bin/sh
table=$(dirname "$0")/table
[ "$1" = - ] && exec cat >"$table"
[ -e "$table.broken" ] && { echo 'permission denied' >&2; exit 1; }
[ -e "$table" ] && exec cat "$table"
echo 'no crontab for you' >&2; exit 1"#;
const ADD: &str = "schedule add rent --every month --at 0:00 --scheduler cron --";

/// Its table is the file `table` in the working folder.
pub fn use_fake_crontab(refrain: &Refrain) {
    let path = refrain.write("crontab", CRONTAB).path("crontab");
    std::fs::set_permissions(&path, PermissionsExt::from_mode(0o700)).unwrap();
    let folder = path.parent().unwrap().display();
    refrain.env("PATH", format!("{folder}:{}", std::env::var("PATH").unwrap()));
}

fn with_crontab(case: Case) -> Case {
    use_fake_crontab(&case.refrain);
    case.write_flow(&[PAY]);
    case
}

/// Starts the table's last line as cron does, and returns its exit status.
fn start_as_cron(case: &Case) -> Option<i32> {
    let table = case.refrain.read("table");
    let line = table.lines().last().unwrap().strip_prefix("0 0 1 * * ").unwrap();
    let mut shell = Command::new("/bin/sh");
    let output = shell.args(["-c", line]).env_clear().current_dir("/").output().unwrap();
    assert!(!output.status.success() || (output.stdout.is_empty() && output.stderr.is_empty()));
    output.status.code()
}

fn listed(case: &Case) -> Value {
    case.sh("schedule list --json").succeeds().json()["jobs"].clone()
}

#[test]
fn a_job_runs_once_in_its_period_and_leaves_the_rest_of_the_table() {
    let case = with_crontab(Case::new(SHOP).with("params: { note: string }"));
    case.refrain.write("table", "MAILTO=me\n\n5 * * * * backup\n");
    let add = format!("{ADD} run flow.yaml -p 'note=5% $(tax)' --approve pay");
    case.sh(&add).succeeds().says("No one will be told");
    case.sh(&add).exits(2).says("already");
    assert!(listed(&case)[0]["next"].as_str().unwrap().ends_with("-01 00:00"));
    assert!(case.site.requests().is_empty());

    case.site.reply("/", Reply::page("<button disabled>Pay</button><button>Pay</button>"));
    let flow = case.refrain.read("flow.yaml");
    case.refrain.write("flow.yaml", flow.replace("gate: pay", "timeout: 100ms, gate: pay"));
    assert_eq!(start_as_cron(&case), Some(1));
    assert_eq!(listed(&case)[0]["last"]["error"]["code"], "E_AMBIGUOUS");
    case.site.page("/", SHOP);
    case.refrain.write("flow.yaml", flow);
    assert_eq!([start_as_cron(&case), start_as_cron(&case)], [Some(0); 2]);
    case.saw(&["POST /pay"]);
    assert_eq!(listed(&case)[0]["last"]["run"], case.refrain.runs()[0]["id"]);

    case.ok("schedule remove rent");
    assert_eq!(case.refrain.read("table"), "MAILTO=me\n\n5 * * * * backup\n");
    assert_eq!(listed(&case), json!([]));
}

#[test]
fn a_job_that_could_not_run_at_night_is_refused() {
    let case = with_crontab(Case::new(SHOP).with("secrets: [pin]"));
    case.refrain.secret("pin", "fig&Tree 90/z");
    case.sh(&format!("{ADD} run flow.yaml")).says("E_SECRET").says("refrain secret add");
    case.sh(&format!("{ADD} run flow.yaml --trust")).exits(2).says("cannot have --trust");
    case.sh(&format!("{ADD} run flow.yaml --proxy me:pw@localhost:1")).exits(2).says("has a login");
    case.sh(&format!("{ADD} run gone.yaml")).exits(2).says("gone.yaml");
    case.sh("schedule add a --every 31st --at 3:00 -- run flow.yaml").exits(2).says("28th");

    let other = with_crontab(Case::new(SHOP));
    other.ok("compile flow.yaml -o gift.wasm");
    std::fs::copy(other.refrain.path("gift.wasm"), case.refrain.path("gift.wasm")).unwrap();
    case.sh(&format!("{ADD} run gift.wasm")).says("E_GRANT_REQUIRED").says("Run it once yourself");
    // A table that cannot be read must not be replaced.
    other.refrain.write("table.broken", "");
    other.sh(&format!("{ADD} run flow.yaml")).exits(2).says("permission denied");
    assert!(!other.refrain.path("table").exists() && !case.refrain.path("table").exists());
    assert_eq!([listed(&case), listed(&other)], [json!([]), json!([])]);
}

#[test]
fn a_secrets_file_that_a_job_would_not_find_is_pointed_out() {
    let refrain = refrain_tests::Refrain::default();
    refrain.write("word.txt", "plum").sh("secret add word -- cat word.txt").says("full path");
    let whole =
        refrain.sh(&format!("secret add word -- cat {}", refrain.path("word.txt").display()));
    assert!(!whole.succeeds().stderr.contains("full path"));
}
