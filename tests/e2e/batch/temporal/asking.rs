//! Questions and answers through the workflow.

use refrain_tests::{Refrain, Reply};

use super::{STEPS, Team, answer, id_of, question};

#[test]
fn a_third_machine_answers_each_row_for_itself() {
    let team = Team::with(&["al", "bo"]);
    let _worker = team.worker("--trust");
    let running = team.begin("--wait --jobs 2");
    let [al, bo] = [2, 3].map(|row| question(&team.temporal, |own| own["batch"]["row"] == row));
    assert_eq!((team.orders().len(), bo["writes"][0].as_str()), (0, Some("POST /orders -> 3xx")));
    answer(&team.temporal, "deny", &al);
    answer(&team.temporal, "approve", &bo);
    running.wait().fails(3, "E_DENIED");
    assert_eq!(
        (team.orders(), team.results("status").join(" ")),
        (vec!["bo".into()], "failed done".into())
    );
    team.spawn(&format!("approve {}", id_of(&al["id"]))).wait().fails(2, "E_INPUT");
}

#[test]
fn one_answer_covers_the_table_and_no_other_gate() {
    let team = Team::with(&["al", "bo", "cy"]);
    let more = "  - if: '${name} == \"cy\"'\n    then: [goto: /, { click: button \"Order\", gate: again, writes: [POST /orders] }]\n";
    team.flow(&format!("{STEPS}{more}"));
    let _worker = team.worker("--trust");
    let running = team.begin("--wait --ask once --jobs 2");
    let table = question(&team.temporal, |own| own["batch"]["rows"].as_array().unwrap().len() == 3);
    answer(&team.temporal, "approve", &table);
    answer(&team.temporal, "deny", &question(&team.temporal, |own| own["gate"] == "again"));
    running.wait().fails(3, "E_DENIED");
    assert_eq!(team.orders(), ["al", "bo", "cy"]);
    // It got past a write, so it is neither run again nor said not to have happened.
    team.submit("--yes").fails(3, "E_DENIED");
    team.spawn(&format!("settle {} --not-happened", team.results("run")[2]))
        .wait()
        .exits(2)
        .says("got past a write");
    assert_eq!(team.orders(), ["al", "bo", "cy"]);
}

#[test]
fn a_question_that_is_asked_anew_is_for_its_row_alone() {
    let team = Team::with(&["al", "bo"]);
    let doomed = team.worker("--trust");
    let running = team.begin("--wait --ask once");
    let rows = |own: &serde_json::Value| own["batch"]["rows"].as_array().unwrap().len();
    let table = question(&team.temporal, |own| rows(own) == 2);
    doomed.kill();
    let _worker = team.worker("--trust");
    answer(&team.temporal, "approve", &question(&team.temporal, |own| own["run"] != table["run"]));
    let next = question(&team.temporal, |own| own["batch"]["row"] == 3);
    answer(&team.temporal, "deny", &next);
    running.wait().fails(3, "E_DENIED");
    assert_eq!(team.orders(), ["al"]);
}

#[test]
fn a_second_submitter_leaves_the_first_ones_question_open() {
    let team = Team::with(&["al"]);
    let _worker = team.worker("--trust");
    let running = team.begin("--wait");
    let asked = question(&team.temporal, |_| true);
    let other = Refrain::default();
    other.write("order.yaml", team.refrain.read("order.yaml")).write("rows.csv", "name\nal\n");
    let batch = ["batch", "order.yaml", "rows.csv", "--json", "--temporal", &team.temporal.address];
    other.call(&[&batch[..], &["--dry-run"]].concat()).fails(2, "E_INPUT");
    other.call(&batch).fails(3, "E_APPROVAL_REQUIRED").says(&id_of(&asked["id"]));
    answer(&team.temporal, "approve", &asked);
    running.wait().succeeds();
    assert_eq!(team.orders(), ["al"]);
}

#[test]
fn a_table_too_large_for_temporal_is_asked_about_in_parts() {
    let names: Vec<_> = (0..200).map(|number| format!("{number:x<1900}")).collect();
    let team = Team::with(&names.iter().map(String::as_str).collect::<Vec<_>>());
    let _worker = team.worker("--trust");
    let running = team.begin("--wait --ask once");
    let part = |own: &serde_json::Value| {
        (2..200).contains(&own["batch"]["rows"].as_array().unwrap().len())
    };
    answer(&team.temporal, "deny", &question(&team.temporal, part));
    running.wait().fails(3, "E_DENIED");
    assert!(team.orders().is_empty());
}

#[test]
fn a_held_write_has_its_intent_kept_too() {
    let team = Team::with(&["al"]);
    team.flow(&STEPS.replace(", gate: order, writes: [POST /orders -> 3xx]", ""));
    team.site.reply("POST /orders", Reply::status(204).after_millis(600_000));
    let worker = team.worker("--trust");
    let running = team.begin("--wait");
    answer(&team.temporal, "approve", &question(&team.temporal, |own| own["kind"] == "write"));
    team.site.wait_for("POST /orders");
    worker.kill();
    let _worker = team.worker("--trust");
    running.wait().fails(4, "E_IN_DOUBT");
    assert_eq!(team.orders(), ["al"]);
}

#[test]
fn an_interrupt_leaves_nothing_for_a_worker_to_run_later() {
    let team = Team::with(&["al", "bo"]);
    let mut running = team.begin("--yes");
    running.wait_for_text("No worker");
    refrain_tests::wait_until("the row", || {
        !team.temporal.workflows("WorkflowType = 'refrain-row'").is_empty()
    });
    running.interrupt().fails(1, "E_INTERRUPTED");
    let _worker = team.worker("--trust");
    let running = team.begin("--wait");
    question(&team.temporal, |_| true);
    running.interrupt().fails(1, "E_INTERRUPTED");
    assert_eq!(
        (team.results("status").join(" "), team.orders().len()),
        ("not run not run".into(), 0)
    );
    team.submit("--yes").succeeds();
    assert_eq!(team.orders(), ["al", "bo"]);
}
