//! A write whose outcome is not known.

use refrain_tests::{Case, Fault, Reply, id_of};
use serde_json::json;

use super::{PAY, SHIP, SHOP, resume};

/// The server has read the payment and hung up. It answers from now on.
fn in_doubt() -> (Case, String) {
    let case = Case::new(SHOP);
    case.site.reply("/pay", Reply::fault(Fault::HangUp));
    let run = case.run_with(&[PAY, SHIP], &["--yes"]).fails(4, "E_IN_DOUBT").run_id();
    case.site.reply("/pay", Reply::status(200));
    (case, run)
}

#[test]
fn no_approval_flag_settles_it() {
    let (case, run) = in_doubt();
    let outcome = resume(&case, &run, &["--yes", "--wait"])
        .fails(4, "E_IN_DOUBT")
        .says("/pay")
        .says("--happened");
    assert_eq!(outcome.sent(), ["POST /pay unknown"]);
    assert_eq!(case.refrain.runs()[0]["status"], "in-doubt");
    case.saw(&["POST /pay"]);
}

#[test]
fn happened_carries_on_after_it() {
    let (case, run) = in_doubt();
    resume(&case, &run, &["--happened"]).fails(3, "E_APPROVAL_REQUIRED").says("ship");
    // The answer is kept.
    resume(&case, &run, &["--yes"]).succeeds();
    case.saw(&["POST /pay", "POST /ship"]);
}

#[test]
fn not_happened_makes_its_step_again_with_a_new_approval() {
    let (case, run) = in_doubt();
    resume(&case, &run, &["--not-happened"]).fails(3, "E_APPROVAL_REQUIRED").says("pay");
    case.saw(&["POST /pay"]);
    resume(&case, &run, &["--yes"]).succeeds();
    case.saw(&["POST /pay", "POST /pay", "POST /ship"]);
}

#[test]
fn terminal_asks_and_has_no_default() {
    let (case, run) = in_doubt();
    let terminal = case.refrain.in_terminal(&["resume", &run, "--yes"]);
    assert!(
        terminal.wait_for("Did it happen?").contains(&format!("POST {}", case.site.url("/pay")))
    );
    terminal.press("Enter");
    terminal.type_line("y");
    terminal.wait().succeeds();
    case.saw(&["POST /pay", "POST /ship"]);
}

#[test]
fn kill_while_the_write_is_on_its_way() {
    let case = Case::new(SHOP);
    case.site.reply("/pay", Reply::fault(Fault::Silence));
    let running = case.spawn(&[PAY, SHIP], &["--yes"]);
    case.site.wait_for("POST /pay");
    running.kill();
    let run = case.refrain.runs().remove(0);
    assert_eq!([&run["status"], &run["writes"][0]["outcome"]], ["in-doubt", "unknown"]);
    resume(&case, &id_of(&run["id"]), &["--yes"]).fails(4, "E_IN_DOUBT");
    resume(&case, &id_of(&run["id"]), &["--yes", "--happened"]).succeeds();
    case.saw(&["POST /pay", "POST /ship"]);
}

#[test]
fn error_status_is_asked_about_too() {
    let case = Case::new(SHOP);
    case.site.reply("/pay", Reply::status(502));
    let run = case.run_with(&[PAY, SHIP], &["--yes"]).fails(1, "E_WRITE_FAILED").run_id();
    resume(&case, &run, &["--yes"]).fails(4, "E_IN_DOUBT").says("502");
    resume(&case, &run, &["--yes", "--happened"]).succeeds();
    case.saw(&["POST /pay", "POST /ship"]);
}

/// A script whose payment got this status, that shipped all the same, and was stopped as it paid again.
fn retried(status: u16, pay: &str, mut manifest: serde_json::Value) -> (Case, String) {
    let case = Case::new(SHOP);
    // Only a 307 makes use of the address, which is on an unlisted site.
    case.site.reply("/pay", Reply::redirect(status, &case.site.fill_in("{other}/pay")));
    case.write_script(
        "inner.js",
        json!({ "params": { "pass": "string" }, "passes": { "a": ["POST /pay"], "b": ["POST /pay"] } }),
        "await page.getByText('Pay').click({ pass: params.pass })",
    );
    manifest["passes"] = json!({ "pay": ["POST /pay"], "ship": ["POST /ship"] });
    let body = format!(
        "const pay = async (pass) => {pay};
        await pay('a').catch(async () => {{ await page.getByText('Ship').click({{ pass: 'ship' }}); await pay('b'); }})"
    );
    let stopped = case.run_script(manifest, &body, &[]);
    case.saw(&["POST /pay", "POST /ship"]);
    case.site.reply("/pay", Reply::status(200));
    (case, stopped.run_id())
}

const PAY_IN_SCRIPT: &str = "page.getByText('Pay').click({ pass: 'pay' })";

#[test]
fn error_status_before_a_finished_write_is_asked_about() {
    let (case, run) = retried(502, PAY_IN_SCRIPT, json!({}));
    resume(&case, &run, &["--yes"]).fails(4, "E_IN_DOUBT").says("502");
    case.saw(&["POST /pay", "POST /ship"]);
    resume(&case, &run, &["--not-happened"]).succeeds();
    case.saw(&["POST /pay", "POST /ship", "POST /pay"]);
}

#[test]
fn failed_step_whose_write_happened_is_not_tried_again() {
    let (case, run) = retried(502, PAY_IN_SCRIPT, json!({}));
    resume(&case, &run, &["--happened", "--yes"]).fails(5, "E_SANDBOX").says("retried a step");
    resume(&case, &run, &["--yes"]).fails(5, "E_SANDBOX");
    case.saw(&["POST /pay", "POST /ship"]);
}

#[test]
fn nor_is_it_under_another_pass_of_a_callee() {
    let (case, run) =
        retried(502, "call('inner', { pass })", json!({ "macros": { "inner": "inner.js" } }));
    resume(&case, &run, &["--happened", "--yes"]).fails(3, "E_APPROVAL_REQUIRED");
    case.saw(&["POST /pay", "POST /ship"]);
}

#[test]
fn redirect_that_led_nowhere_is_asked_about() {
    let (case, run) = retried(307, PAY_IN_SCRIPT, json!({}));
    resume(&case, &run, &["--yes"]).fails(4, "E_IN_DOUBT").says("307");
    case.saw(&["POST /pay", "POST /ship"]);
}

#[test]
fn step_that_counts_as_done_leaves_its_gate_to_later_resumes() {
    let case = Case::new(SHOP);
    case.site.reply("/pay", Reply::status(502));
    let manifest = json!({ "gates": { "pay": ["POST /pay"], "ship": ["POST /ship"] } });
    let body = "for (const gate of ['pay', 'ship', 'pay']) await page.getByText(gate == 'pay' ? 'Pay' : 'Ship').click({ gate })";
    let run = case.run_script(manifest, body, &["--yes"]).fails(1, "E_WRITE_FAILED").run_id();
    case.site.reply("/pay", Reply::status(200));
    resume(&case, &run, &["--happened", "--approve", "ship"]).fails(3, "E_APPROVAL_REQUIRED");
    resume(&case, &run, &["--yes"]).succeeds();
    case.saw(&["POST /pay", "POST /ship", "POST /pay"]);
}
