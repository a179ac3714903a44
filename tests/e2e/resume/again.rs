//! Running a job anew after it stopped with a write sent.

use refrain_tests::Case;

use super::{PAY, SHIP, SHOP, has_checkpoints, killed_after_paying, resume};

#[test]
fn same_job_needs_resume_or_again() {
    let case = Case::new(SHOP);
    let run = killed_after_paying(&case, &[PAY, SHIP]);
    // A flow that has been edited is still the same job.
    for steps in [&[PAY, SHIP][..], &[PAY]] {
        case.run_with(steps, &["--yes"])
            .fails(2, "E_NEEDS_RESUME")
            .says(&format!("refrain resume {run}"));
    }
    case.saw(&["POST /pay"]);
    case.run_with(&[PAY, SHIP], &["--yes", "--again"]).succeeds();
    assert!(!has_checkpoints(&case));
    resume(&case, &run, &["--yes"]).fails(2, "E_INPUT").says("run again");
    case.run(&[]).succeeds();
    case.saw(&["POST /pay", "POST /pay", "POST /ship"]);
}

#[test]
fn other_parameters_are_another_job() {
    let case = Case::new(SHOP).with("params: { order: { type: string, default: a } }");
    killed_after_paying(&case, &[PAY, SHIP]);
    case.run_with(&[PAY], &["--yes", "-p", "order=a"]).fails(2, "E_NEEDS_RESUME");
    case.run_with(&[PAY], &["--yes", "-p", "order=b"]).succeeds();
    case.saw(&["POST /pay", "POST /pay"]);
}

#[test]
fn new_start_that_sent_nothing_leaves_the_old_run_in_charge() {
    let case = Case::new(SHOP);
    let run = killed_after_paying(&case, &[PAY, SHIP]);
    case.run_with(&[PAY, SHIP], &["--again"]).fails(3, "E_APPROVAL_REQUIRED");
    case.run_with(&[PAY, SHIP], &["--yes"]).fails(2, "E_NEEDS_RESUME").says(&run);
    resume(&case, &run, &["--yes"]).succeeds();
    case.saw(&["POST /pay", "POST /ship"]);
}

#[test]
fn new_start_that_was_killed_after_a_write_has_taken_over() {
    let case = Case::new(SHOP);
    let old = killed_after_paying(&case, &[PAY, SHIP]);
    let mut running = case.spawn(&[PAY, SHIP], &["--again", "--approve", "pay", "--wait"]);
    let new = refrain_tests::id_of(&running.question()["run"]);
    running.kill();
    resume(&case, &new, &["--yes"]).succeeds();
    resume(&case, &old, &["--yes"]).fails(2, "E_INPUT").says("run again");
    case.saw(&["POST /pay", "POST /pay", "POST /ship"]);
}

#[test]
fn older_run_that_sent_nothing_is_no_way_round() {
    let case = Case::new(SHOP);
    let old = case.run(&[PAY, SHIP]).fails(3, "E_APPROVAL_REQUIRED").run_id();
    let new = killed_after_paying(&case, &[PAY, SHIP]);
    resume(&case, &old, &["--yes"]).fails(2, "E_NEEDS_RESUME").says(&new);
    case.saw(&["POST /pay"]);
}
