//! Workers, servers and submitters that are lost.

use refrain_tests::real::{Django, Temporal};
use refrain_tests::{Refrain, Reply, id_of, recording, wait_until};
use serde_json::Value;

use super::{Team, WORD, accept, answer, has, machine, question, worker};

/// `REFRAIN_TEMPORAL_ROWS=200` runs more.
const ROWS: usize = 40;

#[test]
fn rows_outlast_a_killed_worker_and_a_restarted_server() {
    const NEW: &str = "Quince-77-harp";
    let rows = std::env::var("REFRAIN_TEMPORAL_ROWS").map_or(ROWS, |rows| rows.parse().unwrap());
    let (django, mut temporal, submitter) =
        (Django::for_many_writers(), Temporal::start(), Refrain::default());
    let machines = [Refrain::default(), Refrain::default()];
    let [doomed, _survivor] = machines.each_ref().map(|machine| {
        machine.secret("admin_password", Django::PASSWORD).secret("new_password", NEW);
        machine.ok(&format!("macro add {}", recording("django-add-user.yaml")));
        worker(machine, &temporal, &format!("--base {}", django.base))
    });
    let names: Vec<_> = (0..rows).map(|number| format!("user{number:03}")).collect();
    submitter.write("users.csv", format!("username\n{}\n", names.join("\n")));
    let command = format!(
        "batch {} users.csv -o out.jsonl --jobs 6 --ask once --wait --base {} --temporal {}",
        recording("django-add-user.yaml"),
        django.base,
        temporal.address
    );
    let command: Vec<_> = command.split(' ').collect();
    let mut running = submitter.spawn(&command);
    let table = question(&temporal, |own| own["batch"]["rows"].as_array().unwrap().len() == rows);
    assert_eq!(django.users(), ["admin"]);
    answer(&temporal, "approve", &table);

    // A row that is made anew after it has asked is asked about alone.
    let mut reach = |count: usize, temporal: &Temporal| {
        wait_until("more rows", || {
            let open = submitter.ok(&format!("approvals --json --temporal {}", temporal.address));
            for asked in
                serde_json::from_str::<Value>(&open).unwrap()["approvals"].as_array().unwrap()
            {
                submitter.call(&[
                    "approve",
                    asked["id"].as_str().unwrap(),
                    "--temporal",
                    &temporal.address,
                ]);
            }
            std::thread::sleep(std::time::Duration::from_secs(1));
            django.users().len() > count || running.has_ended()
        });
    };
    reach(rows / 5, &temporal);
    doomed.kill();
    reach(rows * 9 / 20, &temporal);
    temporal.kill();
    assert!(django.users().len() < rows, "the server was lost too late to matter");
    temporal.resume();
    for count in [rows * 13 / 20, rows * 17 / 20, rows + 1] {
        reach(count, &temporal);
    }
    running.wait();
    let again = submitter.call(&command);

    let (users, mut doubts) = (django.users(), 0);
    for (name, line) in names.iter().zip(submitter.read("out.jsonl").lines()) {
        let row: Value = serde_json::from_str(line).unwrap();
        doubts += usize::from(row["status"] == "in doubt");
        assert!(
            row["status"] == "in doubt" || (row["status"] == "done" && users.contains(name)),
            "{row}"
        );
    }
    println!("{doubts} rows in doubt, {} users", users.len() - 1);
    // A second try would be refused by Django, but logged.
    assert_eq!(django.posts("/user/add/"), users.len() - 1);
    assert!(doubts <= 4 && again.status == Some(if doubts == 0 { 0 } else { 4 }));
    assert!(machines.iter().all(|machine| machine.runs().len() > rows / 40));
    assert!(
        temporal.holds(&names[rows - 1])
            && !temporal.holds(Django::PASSWORD)
            && !temporal.holds(NEW)
    );
}

#[test]
fn a_lost_workers_row_is_made_again_only_if_it_had_no_intent() {
    let team = Team::with(&["al", "bo"]);
    team.site.route("POST /orders", |request| accept(request).after_millis(600_000));
    let doomed = team.worker("--trust");
    let running = team.begin("--wait --jobs 2");
    let [al, bo] = [2, 3].map(|row| question(&team.temporal, |own| own["batch"]["row"] == row));
    answer(&team.temporal, "approve", &al);
    team.site.wait_for("POST /orders");
    doomed.kill();
    team.site.route("POST /orders", accept);
    let other = machine();
    let _worker = worker(&other, &team.temporal, "--trust");
    let anew = question(&team.temporal, |own| own["batch"]["row"] == 3 && own["id"] != bo["id"]);
    answer(&team.temporal, "approve", &anew);
    running.wait().fails(4, "E_IN_DOUBT");
    has(&team.refrain.read("out.jsonl"), &["was lost"]);
    assert_eq!(
        (team.results("status").join(", "), team.orders().len()),
        ("in doubt, done".into(), 2)
    );

    // Nor does any other command send it.
    team.submit("--yes").fails(4, "E_IN_DOUBT");
    let run = team.results("run")[0].clone();
    team.refrain.secret("word", WORD).env("REFRAIN_BROWSER", refrain_tests::Browser::Shell.path());
    team.batch("--yes").fails(2, "E_NEEDS_RESUME");
    has(&team.refrain.read("out.jsonl"), &["handed to Temporal"]);
    team.sh("run order.yaml -p name=al --yes --json").fails(2, "E_NEEDS_RESUME");
    team.rows(&["al"]);
    team.submit("--yes --round other").fails(2, "E_NEEDS_RESUME");
    assert_eq!(team.orders(), ["al", "bo"]);

    team.spawn(&format!("settle {run} --not-happened")).wait().succeeds();
    team.submit("--yes").succeeds();
    assert_eq!(team.orders(), ["al", "al", "bo"]);
}

#[test]
fn no_write_leaves_while_temporal_cannot_keep_its_intent() {
    let mut team = Team::with(&["al"]);
    let (held, release) = std::sync::mpsc::channel::<()>();
    let release = parking_lot::Mutex::new(release);
    team.site.route("/", move |_| {
        release.lock().recv().ok();
        Reply::page("<form method=post action=/orders><label>Name<input name=name oninput=\"fetch('/note?text=filled')\"></label><button>Order</button></form>")
    });
    let (shop, address) = (&team.shop, team.temporal.address.clone());
    let mut worker = worker(&team.machine, &team.temporal, "--trust");
    let running =
        shop.refrain.spawn(&["batch", "order.yaml", "rows.csv", "--yes", "--temporal", &address]);
    wait_until("the sign-in", || shop.sign_ins() == 1);
    team.temporal.kill();
    drop(held);
    worker.wait_for_text("does not respond");
    shop.site.wait_for("filled");
    // Time in which a write that did not wait would arrive.
    std::thread::sleep(std::time::Duration::from_secs(2));
    assert!(shop.orders().is_empty());
    team.temporal.resume();
    running.wait().succeeds();
    assert_eq!(shop.orders(), ["al"]);
}

#[test]
fn a_row_that_is_open_elsewhere_is_not_done_from_an_older_record() {
    let team = Team::with(&["al"]);
    let (other, machine) = (Temporal::start(), machine());
    let _workers = [team.worker("--trust"), worker(&machine, &other, "--trust")];
    let there = |options: &str| team.batch(&format!("{options} --temporal {}", other.address));
    there("--dry-run").succeeds();
    team.refrain.secret("word", WORD).env("REFRAIN_BROWSER", refrain_tests::Browser::Shell.path());
    let local = team.sh("run order.yaml -p name=al --json").fails(3, "E_APPROVAL_REQUIRED").json();

    let running = team.begin("--wait");
    question(&team.temporal, |_| true);
    running.kill();
    team.sh(&format!("resume {} --yes --json", id_of(&local["run"]))).fails(2, "E_NEEDS_RESUME");
    there("--yes").fails(4, "E_IN_DOUBT");
    assert!(team.orders().is_empty());
}

#[test]
fn a_row_that_temporal_has_lost_track_of_is_in_doubt() {
    let team = Team::with(&["al"]);
    team.site.route("POST /orders", |request| accept(request).after_millis(600_000));
    let _worker = team.worker("--trust");
    let running = team.begin("--yes");
    team.site.wait_for("POST /orders");
    running.kill();
    let id = &team.temporal.workflows("WorkflowType = 'refrain-row'")[0];
    team.temporal.call(&["workflow", "terminate", "--workflow-id", id]);
    team.submit("--yes").fails(4, "E_IN_DOUBT");
    has(&team.refrain.read("out.jsonl"), &["ended by force"]);
    has(&team.temporal.history(id).to_string(), &["POST /orders"]);

    // Another server has no record of it at all.
    let (other, machine) = (Temporal::start(), machine());
    let _worker = worker(&machine, &other, "--trust");
    let there = |command: &str| team.sh(&format!("{command} --json --temporal {}", other.address));
    let batch = "batch order.yaml rows.csv -o out.jsonl --yes";
    there(batch).fails(4, "E_IN_DOUBT");
    has(&team.refrain.read("out.jsonl"), &["no record"]);
    there(&format!("settle {} --done", team.results("run")[0])).succeeds();
    there(batch).succeeds();
    assert_eq!((team.results("status"), team.orders()), (vec!["done".into()], vec!["al".into()]));
}
