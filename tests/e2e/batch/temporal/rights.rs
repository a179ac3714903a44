//! What a worker agrees to run, and what cannot be submitted.

use refrain_tests::real::free_port;

use super::Team;

#[test]
fn a_worker_runs_only_what_its_owner_has_granted() {
    let team = Team::with(&["al"]);
    let _worker = team.worker("");
    team.submit("--yes").fails(3, "E_GRANT_REQUIRED").says("on the worker");
    team.machine.write("order.yaml", team.refrain.read("order.yaml")).ok("macro add order.yaml");
    let elsewhere = format!("--yes --base {}", team.site.other());
    team.submit(&elsewhere).fails(3, "E_GRANT_REQUIRED").says("as a macro's base");
    assert!(team.site.requests().is_empty());
    team.submit("--yes").succeeds();
    assert_eq!(team.orders(), ["al"]);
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
    team.flow(&format!("\n  - goto: /\n  - {{ upload: label \"Name\", files: [{}] }}\n  - {{ read: title, as: receipt }}", path.display()));
    team.submit("--yes").fails(2, "E_INPUT").says("outside the macro's folder");
    team.refrain.env("TEMPORAL_NAMESPACE", "none");
    team.submit("--yes").fails(2, "E_INPUT").says("TEMPORAL_NAMESPACE");
    assert!(team.site.requests().is_empty());
}
