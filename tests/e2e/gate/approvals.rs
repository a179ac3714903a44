//! The question at a gate, and the ways to answer it.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use refrain_tests::{Browser, Case, Reply, Site, id_of, on_both_browsers};

use super::{DONE, GO, LINGER, PAY, PAY_PAGE, go};

on_both_browsers!(
    gate_stops_before_any_input,
    approved_from_another_terminal,
    question_shows_the_form_and_masks_secrets,
    held_write_is_asked_about_with_its_body,
    page_that_changes_while_waiting_is_asked_about_again,
);

const TWO_GATES: &str =
    r#"<button onclick="send('/pay')">Pay</button> <button onclick="send('/ship')">Ship</button>"#;
const SHIP: &str = r#"click: button "Ship", gate: ship, writes: [POST /ship]"#;

fn gate_stops_before_any_input(browser: Browser) {
    let case = Case::on(
        browser,
        r#"<button onpointerdown="note('down')" onfocus="note('focus')">Pay</button>"#,
    );
    case.run(&[PAY]).fails(3, "E_APPROVAL_REQUIRED").says("--approve");
    case.saw(&[]);
}

#[test]
fn flag_approves_its_gate() {
    let case = Case::new(PAY_PAGE);
    case.run_with(&[PAY], &["--approve", "pay"]).succeeds();
    case.saw(&["POST /pay"]);
}

#[test]
fn flag_approves_no_other_gate() {
    let case = Case::new(TWO_GATES);
    case.run_with(&[PAY, SHIP], &["--approve", "pay"]).fails(3, "E_APPROVAL_REQUIRED");
    case.saw(&["POST /pay"]);
}

#[test]
fn yes_approves_every_gate() {
    let case = Case::new(TWO_GATES);
    case.run_with(&[PAY, SHIP], &["--yes"]).succeeds();
    case.saw(&["POST /pay", "POST /ship"]);
}

#[test]
fn dry_run_shows_the_question_and_sends_nothing() {
    let case = Case::new(&format!("{}{PAY_PAGE}", go("note('went')")));
    case.write_flow(&[GO, PAY, GO]);
    case.refrain.call(&["run", "flow.yaml", "--dry-run"]).succeeds().says("POST /pay");
    case.saw(&["went"]);
}

#[test]
fn base_moves_the_site_and_its_writes() {
    let case = Case::new(PAY_PAGE);
    let staging = Site::start();
    staging.page("/", PAY_PAGE);
    case.run_with(&[PAY], &["--yes", "--base", staging.base()]).succeeds();
    staging.saw(&["POST /pay"]);
    assert!(case.site.requests().is_empty());
}

fn approved_from_another_terminal(browser: Browser) {
    let case = Case::on(browser, PAY_PAGE);
    let mut run = case.spawn(&[PAY], &["--wait"]);
    let question = run.question();
    assert_eq!(case.site.seen(), [""; 0]);
    case.refrain.call(&["approve", &id_of(&question["id"])]).succeeds();
    run.wait().succeeds();
    case.saw(&["POST /pay"]);
    assert!(case.refrain.approvals().is_empty());
}

#[test]
fn denied_from_another_terminal() {
    let case = Case::new(PAY_PAGE);
    let mut run = case.spawn(&[PAY], &["--wait"]);
    run.deny();
    run.wait().fails(3, "E_DENIED");
    case.saw(&[]);
}

fn question_shows_the_form_and_masks_secrets(browser: Browser) {
    let page = "<p id=fee>Fee: 3 euros</p><form method=post action=/pay>
        <label>Payee <input name=payee></label> <label>PIN <input name=pin type=password></label> <button>Pay</button></form>";
    let case = Case::on(browser, page).with("secrets: [pin]");
    case.refrain.secret("pin", "walnut&Harp 90");
    let pay = format!(r##"{PAY}, show: css "#fee""##);
    let steps =
        [r#"fill: label "Payee", value: Ingrid"#, r#"fill: label "PIN", secret: pin"#, &pay];
    let mut run = case.spawn(&steps, &["--wait"]);
    let question = run.approve().to_string();
    for shown in [case.site.base(), "Ingrid", "Fee: 3 euros", "POST /pay"] {
        assert!(question.contains(shown), "{shown} is not in {question}");
    }
    run.wait().succeeds();
    case.saw(&["POST /pay"]);
    assert!(
        case.site
            .requests()
            .iter()
            .any(|request| request.field("pin").as_deref() == Some("walnut&Harp 90"))
    );
}

fn held_write_is_asked_about_with_its_body(browser: Browser) {
    let case = Case::on(
        browser,
        &go("send('/order', new URLSearchParams('item=kettle')).then(() => show('Done'))"),
    );
    let mut run = case.spawn(&[GO, DONE], &["--wait"]);
    let question = run.approve().to_string();
    assert!(
        ["POST", "/order", "kettle"].iter().all(|shown| question.contains(shown)),
        "{question}"
    );
    run.wait().succeeds();
    case.saw(&["POST /order"]);
}

#[test]
fn approval_is_used_once() {
    let case = Case::new(r#"<button onclick="send('/pay').then(() => send('/pay'))">Pay</button>"#);
    let mut run = case.spawn(&[PAY, LINGER], &["--wait"]);
    let first = run.approve();
    let second = run.question();
    case.refrain.call(&["approve", &id_of(&first["id"])]).exits(2);
    case.refrain.call(&["deny", &id_of(&second["id"])]).succeeds();
    run.wait().fails(3, "E_DENIED");
    case.saw(&["POST /pay"]);
}

fn page_that_changes_while_waiting_is_asked_about_again(browser: Browser) {
    let page = "<form method=post action=/pay><label>Total <input name=total value=1200></label> <button>Pay</button></form>
        <script>
            const watch = setInterval(async () => {
                if (!(await fetch('/has-risen')).ok || window.hasRisen) return;
                window.hasRisen = true, clearInterval(watch);
                one('input').value = 98765;
                note('risen');
            }, 500);
        </script>";
    let case = Case::on(browser, page);
    let has_risen = Arc::new(AtomicBool::new(false));
    let flag = has_risen.clone();
    case.site.route("/has-risen", move |_| {
        Reply::status(if flag.load(Ordering::SeqCst) { 200 } else { 404 })
    });

    let mut run = case.spawn(&[PAY], &["--wait"]);
    let outdated = run.question();
    has_risen.store(true, Ordering::SeqCst);
    case.site.wait_for("risen");
    case.refrain.call(&["approve", &id_of(&outdated["id"])]).succeeds();
    assert!(run.deny().to_string().contains("98765"));
    run.wait().fails(3, "E_DENIED");
    assert!(!case.site.seen().contains(&"POST /pay".to_owned()));
}

fn answer_the_prompt(answer: &str, status: i32, seen: &[&str]) {
    let case = Case::new(PAY_PAGE);
    let terminal = case.write_flow(&[PAY]).refrain.in_terminal(&["run", "flow.yaml"]);
    assert!(terminal.wait_for("Approve?").contains("POST /pay"));
    assert_eq!(case.site.seen(), [""; 0]);
    terminal.type_line(answer);
    terminal.wait().exits(status);
    case.saw(seen);
}

#[test]
fn yes_at_the_prompt_sends() {
    answer_the_prompt("y", 0, &["POST /pay"]);
}

#[test]
fn no_at_the_prompt_sends_nothing() {
    answer_the_prompt("n", 3, &[]);
}
