//! Jobs that Temporal Schedules start, and questions that reach a machine's own store.

use refrain_tests::{Outcome, Refrain, Reply, Site, id_of, wait_for, wait_until};
use serde_json::Value;

use super::{Team, question};

const JOB: &str = "refrain-job-tea";

fn schedule(team: &Team, command: &str, job: &str) -> Outcome {
    let line = format!("schedule {command} --json --temporal {} {job}", team.temporal.address);
    team.refrain.call(&line.split_whitespace().collect::<Vec<_>>())
}

/// A webhook that gets every event of a machine.
fn webhook_of(machine: &Refrain) -> Site {
    let hook = Site::start();
    hook.reply("POST /hook", Reply::status(204));
    let text = "webhook = '{base}/hook'\nwebhook_format = 'json'\nnotify_on = ['question', 'failed', 'in-doubt', 'done']";
    std::fs::create_dir_all(machine.home()).unwrap();
    std::fs::write(machine.home().join("config.toml"), hook.fill_in(text)).unwrap();
    hook
}

fn event(hook: &Site, index: usize) -> Value {
    wait_for("a notification", || serde_json::from_str(&hook.requests().get(index)?.text()).ok())
}

fn local_questions(machine: &Refrain) -> Vec<Value> {
    let listed: Value = serde_json::from_str(&machine.ok("approvals --json")).unwrap();
    listed["approvals"].as_array().unwrap().clone()
}

#[test]
fn a_scheduled_job_asks_through_its_worker_and_waits_after_a_lost_write() {
    let team = Team::with(&[]);
    let hook = webhook_of(&team.machine);
    let add = |job| schedule(&team, "add tea --every 15th --at 12:34", job);
    let run = "-- run order.yaml -p name=al";
    add(run).fails(2, "E_INPUT").says("no worker");
    let worker = team.worker("");
    add(run).fails(3, "E_GRANT_REQUIRED").says("on the worker");
    team.machine.write("order.yaml", team.refrain.read("order.yaml")).ok("macro add order.yaml");
    add("-- run order.yaml").fails(2, "E_PARAM");
    add("-- batch order.yaml rows.csv").fails(2, "E_INPUT").says("cannot start a batch");
    add(run).succeeds();
    add(run).fails(2, "E_INPUT").says("already");
    let listed = || schedule(&team, "list", "").json()["jobs"][0].take();
    wait_until("the job", || {
        listed()["next"].as_str().is_some_and(|next| next.ends_with("-15 12:34"))
    });
    assert_eq!(team.site.seen().len(), 0);

    let start = || team.temporal.call(&["schedule", "trigger", "--schedule-id", JOB]);
    start();
    team.machine.ok(&format!("approve {}", id_of(&event(&hook, 0)["id"])));
    assert_eq!((&event(&hook, 1)["event"], team.orders()), (&"done".into(), vec!["al".into()]));
    let open =
        || team.temporal.workflows("WorkflowType = 'refrain-row' AND ExecutionStatus = 'Running'");
    wait_until("its end", || open().is_empty());

    team.site.reply("POST /orders", Reply::status(204).after_millis(600_000));
    start();
    team.machine.ok(&format!("approve {}", id_of(&event(&hook, 2)["id"])));
    wait_until("the write", || team.orders().len() == 2);
    worker.kill();
    let _worker = team.worker("");
    assert_eq!(event(&hook, 3)["event"], "in-doubt");
    assert!(listed()["last"]["error"]["message"].as_str().unwrap().contains("refrain settle"));
    start();
    let described =
        || team.temporal.call(&["schedule", "describe", "--schedule-id", JOB, "-o", "json"]);
    wait_until("the start to be skipped", || described().contains("overlapSkipped"));

    let kept =
        || team.temporal.workflows("TaskQueue = 'refrain-kept' AND ExecutionStatus = 'Running'");
    assert_eq!(kept().len(), 1);
    schedule(&team, "remove tea", "").succeeds();
    wait_until("its macro to be released", || kept().is_empty());
    schedule(&team, "remove tea", "").fails(2, "E_INPUT");
    add(run).fails(2, "E_INPUT").says("refrain settle");
    assert_eq!(team.orders().len(), 2);
}

#[test]
fn a_worker_without_the_secret_refuses_the_job_beforehand() {
    let team = Team::with(&[]);
    team.machine.unset("REFRAIN_SECRET_WORD");
    let _worker = team.worker("--trust");
    schedule(&team, "add tea --every hour", "-- run order.yaml -p name=al").fails(2, "E_SECRET");
    assert_eq!(schedule(&team, "list", "").json()["jobs"], serde_json::json!([]));
}

#[test]
fn a_submitter_notifies_of_a_question_and_any_dashboard_answers_one() {
    let team = Team::with(&["al", "bo"]);
    let (hook, viewer) = (webhook_of(&team.refrain), Refrain::default());
    let _worker = team.worker("--trust");
    let running = team.begin("--wait");
    team.refrain.ok(&format!("deny {}", id_of(&event(&hook, 0)["id"])));
    question(&team.temporal, |own| own["batch"]["row"] == 3);

    let mut dashboard = viewer.spawn(&["show", "--temporal", &team.temporal.address]);
    dashboard.wait_for_text("Open that");
    let shown = wait_for("the dashboard's copy", || local_questions(&viewer).pop());
    assert_eq!((&shown["batch"]["row"], &shown["gate"]), (&3.into(), &"order".into()));
    viewer.ok(&format!("approve {}", id_of(&shown["id"])));
    running.wait().fails(3, "E_DENIED");
    assert_eq!((team.orders(), local_questions(&team.refrain)), (vec!["bo".into()], vec![]));
}

#[test]
fn of_two_answers_on_two_machines_only_the_one_that_stands_is_confirmed() {
    let team = Team::with(&["al"]);
    let (hook, viewer) = (webhook_of(&team.refrain), Refrain::default());
    let _worker = team.worker("--trust");
    let running = team.begin("--wait");
    let _dashboard = viewer.spawn(&["show", "--temporal", &team.temporal.address]);
    let shown = id_of(&wait_for("the dashboard's copy", || local_questions(&viewer).pop())["id"]);
    let notified = id_of(&event(&hook, 0)["id"]);
    let answers = [viewer.spawn(&["deny", &shown]), team.refrain.spawn(&["approve", &notified])];
    let [denied, approved] = answers.map(|own| own.wait().status == Some(0));
    running.wait();
    assert_eq!((denied, team.orders().len()), (!approved, usize::from(approved)));
}
