//! What a worker agrees to run, and what cannot be submitted.

use refrain_tests::real::free_port;

use super::{Team, has};

#[test]
fn a_worker_runs_only_what_its_owner_has_granted() {
    let team = Team::with(&["al"]);
    let refuses = |options: &str, why: &str| {
        team.submit(options).fails(3, "E_GRANT_REQUIRED");
        has(&team.refrain.read("out.jsonl"), &["on the worker", why]);
    };
    // Trust lasts no longer than the worker that was given it.
    let trusting = team.worker("--trust");
    team.submit("--dry-run").succeeds();
    trusting.interrupt().succeeds();
    team.site.forget();
    let _worker = team.worker("");
    refuses("--yes", "no one has granted the macro");
    team.machine.write("order.yaml", team.refrain.read("order.yaml")).ok("macro add order.yaml");
    refuses(&format!("--yes --base {}", team.site.other()), "as a macro's base");
    refuses("--yes --allow *", "what --allow permits");
    assert!(team.site.requests().is_empty());
    team.submit("--yes").succeeds();
    assert_eq!(team.orders(), ["al"]);
}

#[test]
fn a_secrets_command_stays_on_its_worker() {
    let team = Team::with(&["al"]);
    team.machine.unset("REFRAIN_SECRET_WORD");
    team.machine.ok(&format!(
        "secret add word --site {} -- false --token=Fig-58",
        team.site.fill_in("{base}")
    ));
    let mut worker = team.worker("--trust");
    team.submit("--yes").fails(2, "E_SECRET");
    worker.wait_for_text("false --token");
    assert!(team.temporal.holds("the command for the secret") && !team.temporal.holds("Fig-58"));
}

#[test]
fn what_only_works_on_one_machine_is_refused() {
    let team = Team::with(&["al"]);
    let _worker = team.worker("--trust");
    team.submit("--headed").fails(2, "E_INPUT").says("refrain worker");
    team.submit("--update").fails(2, "E_INPUT").says("--update");
    team.batch(&format!("--temporal 127.0.0.1:{}", free_port()))
        .fails(2, "E_INPUT")
        .says("cannot be reached");
    // Both machines have this path, and the worker must not upload its own.
    let path = team.refrain.path("rows.csv");
    team.flow(&format!("\n  - goto: /\n  - {{ upload: label \"Name\", file: {} }}\n  - {{ read: title, as: receipt }}", path.display()));
    team.refrain.write(
        "order.yaml",
        team.refrain.read("order.yaml").replace("steps:", "capabilities: [upload]\nsteps:"),
    );
    team.submit("--yes").fails(2, "E_INPUT");
    has(&team.refrain.read("out.jsonl"), &["outside the macro's folder"]);
    team.refrain.env("TEMPORAL_NAMESPACE", "none");
    team.submit("--yes").fails(2, "E_INPUT").says("TEMPORAL_NAMESPACE");
    assert!(team.site.requests().is_empty());
}
