//! A step's `writes`: what leaves, how often, and what counts as success.

use refrain_tests::{Browser, Case, Fault, Reply, on_both_browsers};

use super::{GO, LINGER, PAY, PAY_PAGE, go};

on_both_browsers!(
    double_submit_sends_one,
    form_rejected_with_200_fails_with_the_pages_message,
    form_accepted_with_a_redirect_succeeds,
    ticket_follows_a_307,
    ticket_does_not_follow_a_307_to_another_origin,
    gated_get_passes_once_approved,
    gated_get_is_held_outside_its_step,
    dropped_connection_is_in_doubt,
    unanswered_write_is_in_doubt,
);

fn pay_page(script: &str) -> String {
    format!(r#"<button onclick="{script}">Pay</button>"#)
}

#[test]
fn ungated_writes_pass_for_their_step_only() {
    let case = Case::new(&go("send('/draft')"));
    case.run(&[r#"click: button "Go", writes: [POST /draft]"#, GO, LINGER])
        .fails(3, "E_APPROVAL_REQUIRED");
    case.saw(&["POST /draft"]);
}

fn double_submit_sends_one(browser: Browser) {
    let case = Case::on(browser, &pay_page("send('/pay').then(() => send('/pay'))"));
    case.run_with(&[PAY, LINGER], &["--yes"]).fails(3, "E_APPROVAL_REQUIRED");
    case.saw(&["POST /pay"]);
}

#[test]
fn approval_does_not_cover_another_write() {
    let case = Case::new(&pay_page("send('/pay').then(() => send('/subscribe'))"));
    case.run_with(&[PAY, LINGER], &["--yes"]).fails(3, "E_APPROVAL_REQUIRED").says("/subscribe");
    case.saw(&["POST /pay"]);
}

#[test]
fn ticket_comes_before_drop() {
    let case = Case::new(PAY_PAGE).with("drop: [POST /**]");
    case.run_with(&[PAY], &["--yes"]).succeeds();
    case.saw(&["POST /pay"]);
}

#[test]
fn write_after_an_undo_delay_is_waited_for() {
    let case = Case::new(&pay_page("show('Paid. Undo?'); setTimeout(send, 1200, '/pay')"));
    case.run_with(&[PAY], &["--yes"]).succeeds();
    case.saw(&["POST /pay"]);
}

#[test]
fn error_status_fails_whatever_the_page_shows() {
    let case = Case::new(&pay_page("send('/pay'); show('Paid')"));
    case.site.reply("/pay", Reply::status(503));
    let outcome = case
        .run_with(&[PAY, r#"expect: text "Paid""#], &["--yes"])
        .fails(1, "E_WRITE_FAILED")
        .says("503");
    assert_eq!(outcome.sent(), ["POST /pay answered"]);
    assert_eq!(outcome.json()["sent"][0]["status"], 503);
    case.saw(&["POST /pay"]);
}

const FORM: &str = "<form method=post action=/join><button>Join</button></form>";
const JOIN: &str = r#"click: button "Join", gate: join, writes: [POST /join -> 3xx]"#;

fn form_rejected_with_200_fails_with_the_pages_message(browser: Browser) {
    let case = Case::on(browser, FORM);
    case.site.page("/join", "<div role=alert>The club is full.</div>");
    case.run_with(&[JOIN], &["--yes"]).fails(1, "E_WRITE_FAILED").says("The club is full.");
    case.saw(&["POST /join"]);
}

fn form_accepted_with_a_redirect_succeeds(browser: Browser) {
    let case = Case::on(browser, FORM);
    case.site
        .reply("/join", Reply::redirect(303, "/welcome"))
        .page("/welcome", &go("note('welcomed')"));
    case.run_with(&[JOIN, GO], &["--yes"]).succeeds();
    case.saw(&["POST /join", "welcomed"]);
}

#[test]
fn missing_write_fails_the_step() {
    let case = Case::new(&pay_page("note('clicked')"));
    case.run_with(&[&format!("{PAY}, timeout: 2s")], &["--yes"])
        .fails(1, "E_WRITE_MISSING")
        .says("POST /pay");
    case.saw(&["clicked"]);
}

fn ticket_follows_a_307(browser: Browser) {
    let case = Case::on(browser, PAY_PAGE);
    case.site.reply("/pay", Reply::redirect(307, "/v2/pay"));
    case.run_with(&[PAY], &["--yes"]).succeeds();
    case.saw(&["POST /pay", "POST /v2/pay"]);
}

fn ticket_does_not_follow_a_307_to_another_origin(browser: Browser) {
    let case = Case::on(browser, FORM).with(r#"sites: ["{other}"]"#);
    case.site.reply("/join", Reply::redirect(307, &case.site.fill_in("{other}/elsewhere")));
    case.run_with(&[JOIN, LINGER], &["--yes"]).fails(3, "E_APPROVAL_REQUIRED");
    case.saw(&["POST /join"]);
}

const LABEL: &str = r#"click: button "Go", writes: [{ write: POST /label, times: 0..2 }]"#;

#[test]
fn times_lets_several_out() {
    let case = Case::new(&go("send('/label'); send('/label')"));
    case.run(&[LABEL]).succeeds();
    case.saw(&["POST /label", "POST /label"]);
}

#[test]
fn times_is_an_upper_limit() {
    let case =
        Case::new(&go("Promise.all([send('/label'), send('/label')]).then(() => send('/label'))"));
    case.run(&[LABEL, LINGER]).fails(3, "E_APPROVAL_REQUIRED");
    case.saw(&["POST /label", "POST /label"]);
}

#[test]
fn times_may_be_zero() {
    let case = Case::new(&go("note('no change')"));
    case.run(&[LABEL]).succeeds();
    case.saw(&["no change"]);
}

#[test]
fn unused_ticket_ends_with_its_step() {
    let case = Case::new(r#"<button>Go</button> <button onclick="send('/label')">Later</button>"#);
    case.run(&[LABEL, r#"click: button "Later""#, LINGER]).fails(3, "E_APPROVAL_REQUIRED");
    case.saw(&[]);
}

const LEAVE: &str = r#"click: link "Leave", gate: leave, writes: [GET /unsubscribe/*]"#;

fn unsubscribing(browser: Browser) -> Case {
    let case = Case::on(
        browser,
        &format!("<a href=/unsubscribe/12>Leave</a> {}", go("fetch('/unsubscribe/13')")),
    );
    case.site.page("/unsubscribe/*", "Goodbye");
    case
}

fn unsubscribed(case: &Case) -> Vec<String> {
    case.saw(&[]);
    case.site
        .requests()
        .into_iter()
        .map(|request| request.path)
        .filter(|path| path.contains("unsubscribe"))
        .collect()
}

fn gated_get_passes_once_approved(browser: Browser) {
    let case = unsubscribing(browser);
    case.run_with(&[LEAVE], &["--approve", "leave"]).succeeds();
    assert_eq!(unsubscribed(&case), ["/unsubscribe/12"]);
}

fn gated_get_is_held_outside_its_step(browser: Browser) {
    let case = unsubscribing(browser);
    case.run_with(&[GO, LINGER, LEAVE], &["--yes"]).fails(3, "E_APPROVAL_REQUIRED");
    assert_eq!(unsubscribed(&case), [""; 0]);
}

fn is_in_doubt(browser: Browser, fault: Fault) {
    let case = Case::on(browser, PAY_PAGE);
    case.site.reply("/pay", Reply::fault(fault));
    let outcome = case.run_with(&[&format!("{PAY}, timeout: 3s")], &["--yes"]);
    case.saw(&["POST /pay"]);
    assert_eq!(outcome.fails(4, "E_IN_DOUBT").says("/pay").sent(), ["POST /pay unknown"]);
}

fn dropped_connection_is_in_doubt(browser: Browser) {
    is_in_doubt(browser, Fault::HangUp);
}

fn unanswered_write_is_in_doubt(browser: Browser) {
    is_in_doubt(browser, Fault::Silence);
}

#[test]
fn later_failure_lists_what_was_sent() {
    let case = Case::new(PAY_PAGE);
    let outcome = case
        .run_with(&[PAY, r#"expect: text "Thanks", timeout: 1s"#], &["--yes"])
        .fails(1, "E_EXPECT");
    assert_eq!(outcome.sent(), ["POST /pay answered"]);
    assert_eq!(outcome.json()["step"], 3);
    case.saw(&["POST /pay"]);
}
