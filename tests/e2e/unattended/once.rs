//! A job is done once for a key.

use refrain_tests::{Case, Reply};

use super::{PAY, SHOP};

#[test]
fn runs_that_overlap_or_follow_pay_once_for_each_key() {
    let case = Case::new(SHOP);
    let mut first = case.spawn(&[PAY], &["--once", "jan", "--wait"]);
    let question = first.question();
    let mut second = case.spawn(&[PAY], &["--once", "jan", "--yes"]);
    second.wait_for_text("another run has this key");
    assert!(case.run(&[PAY]).exits(3).stderr.contains("is doing the same job now"));
    case.ok(&format!("approve {}", question["id"].as_str().unwrap()));
    let run = first.wait().succeeds().run_id();
    let second = second.wait().succeeds().json();
    assert_eq!((&second["run"], &second["earlier"]), (&run.into(), &true.into()));

    case.ok("runs prune --older-than 0s");
    assert_eq!(case.run_with(&[PAY], &["--once", "jan", "--yes"]).succeeds().json(), second);
    case.saw(&["POST /pay"]);
    case.run_with(&[PAY], &["--once", "feb", "--yes"]).succeeds();
    case.run_with(&[PAY], &["--once", "", "--yes"]).fails(2, "E_INPUT");
    case.saw(&["POST /pay"; 2]);
}

#[test]
fn a_failure_frees_the_key_only_if_it_wrote_nothing() {
    let (case, options) = (Case::new(SHOP), ["--once", "jan", "--yes"]);
    let unwritten = case.run_with(&[PAY], &options[..2]).exits(3).run_id();
    case.run_with(&[PAY], &options[..2]).exits(3);
    let mut resumed = case.refrain.spawn(&["resume", &unwritten, "--wait", "--json"]);
    resumed.question();
    let mut waiting = case.spawn(&[PAY], &options);
    waiting.wait_for_text("another run has this key");
    waiting.kill();
    resumed.interrupt();
    case.site.reply("/pay", Reply::status(500));
    let written = case.run_with(&[PAY], &options).fails(1, "E_WRITE_FAILED").run_id();
    assert_eq!(case.run_with(&[PAY], &options).json()["code"], "E_NEEDS_RESUME");
    case.refrain.call(&["resume", &written, "--done"]).succeeds();
    assert_eq!(case.run_with(&[PAY], &options).succeeds().run_id(), written);
    case.refrain.call(&["resume", &unwritten, "--yes"]).exits(2).says("has since done this job");
    case.saw(&["POST /pay"]);
}
