//! What a macro cannot do, tried with components that no flow compiles to.

use refrain_tests::{Case, Outcome, Reply};
use serde_json::{Value, json};

const PAY: &str = r#"<button onclick="note('clicked'); send('/pay')">Pay</button>"#;

fn gates() -> Value {
    json!({ "gates": { "pay": [{ "write": "POST /pay", "min": 1, "max": 1 }] } })
}

/// A gated click, whose failure the guest ignores.
const GATED_CLICK: &str = r#"(local.set $how (call $options)) (call $gate (local.get $how) "pay")
    (call $click "button" "Pay" (local.get $how))"#;

/// Runs `body` between loading the page and an approved payment, which must never be reached.
#[track_caller]
fn is_stopped(body: &str, code: &str) -> Outcome {
    let case = Case::new(PAY);
    let body = format!(r#"(call $goto "/") {body} {GATED_CLICK}"#);
    let outcome = case.run_guest(gates(), "", &body, &["--yes"]).fails(5, code);
    case.saw(&[]);
    outcome
}

#[test]
fn guest_that_keeps_the_rules_pays() {
    let case = Case::new(PAY);
    let body = format!(r#"(call $goto "/") {GATED_CLICK}"#);
    case.run_guest(gates(), "", &body, &["--yes"]).succeeds();
    case.saw(&["clicked", "POST /pay"]);
}

#[test]
fn endless_loop() {
    is_stopped("(loop $again (br $again))", "E_LIMIT").says("seconds between two calls");
}

#[test]
fn memory_growth() {
    is_stopped("(loop $again (drop (memory.grow (i32.const 100))) (br $again))", "E_LIMIT")
        .says("MB of memory");
}

#[test]
fn table_growth() {
    is_stopped(
        "(loop $again (drop (table.grow $table (ref.null func) (i32.const 100000))) (br $again))",
        "E_LIMIT",
    )
    .says("table elements");
}

#[test]
fn flood_of_logs() {
    is_stopped(r#"(loop $again (call $log "again") (br $again))"#, "E_LIMIT").says("log lines");
}

#[test]
fn socket() {
    let import =
        r#"(import "wasi:sockets/tcp-create-socket@0.2.0" "create-tcp-socket" (func $socket))"#;
    Case::new("")
        .run_guest(json!({}), import, "(call $socket)", &[])
        .fails(5, "E_SANDBOX")
        .says("open a socket");
}

#[test]
fn handles_without_end() {
    is_stopped("(loop $again (drop (call $options)) (br $again))", "E_LIMIT").says("handles");
}

#[test]
fn unlisted_secret() {
    is_stopped(r#"(drop (call $secret "bank"))"#, "E_SANDBOX").says("secret `bank`");
}

#[test]
fn unlisted_parameter() {
    is_stopped(r#"(drop (call $param "user"))"#, "E_SANDBOX").says("parameter `user`");
}

#[test]
fn unlisted_output() {
    is_stopped(r#"(call $output "sum" (i64.const 1))"#, "E_SANDBOX").says("output `sum`");
}

#[test]
fn unlisted_site_cannot_be_shrugged_off() {
    is_stopped(r#"(call $goto "{other}/note?text=reached")"#, "E_SITE_DENIED");
}

#[test]
fn unknown_import_is_refused_before_a_run_begins() {
    let case = Case::new(PAY);
    let import = r#"(import "test:guest/shell" "open" (func $open))"#;
    case.run_guest(json!({}), import, r#"(call $goto "/") (call $open)"#, &[])
        .fails(5, "E_SANDBOX")
        .says("test:guest/shell");
    assert!(case.refrain.runs().is_empty() && case.site.requests().is_empty());
}

#[test]
fn refused_gate_cannot_be_tried_again() {
    let case = Case::new(PAY);
    let body =
        format!(r#"(call $goto "/") {GATED_CLICK} (call $click "button" "Pay" (call $options))"#);
    case.run_guest(gates(), "", &body, &[]).fails(3, "E_APPROVAL_REQUIRED");
    case.saw(&[]);
}

#[test]
fn refused_write_cannot_be_tried_again() {
    let case = Case::new(PAY);
    let body = r#"(call $goto "/") (loop $again (call $click "button" "Pay" (call $options)) (br $again))"#;
    case.run_guest(gates(), "", body, &["--yes"]).fails(3, "E_APPROVAL_REQUIRED");
    case.site.wait_until_idle();
    // The refusal may overtake the first click's note.
    assert!(case.site.seen().is_empty() || case.site.seen() == ["clicked"]);
}

#[test]
fn write_that_failed_cannot_be_tried_again() {
    let case = Case::new(PAY);
    case.site.reply("POST /pay", Reply::status(500));
    let body = format!(r#"(call $goto "/") {GATED_CLICK} {GATED_CLICK}"#);
    case.run_guest(gates(), "", &body, &["--yes"]).fails(5, "E_SANDBOX").says("retried a step");
    case.saw(&["clicked", "POST /pay"]);
}

#[test]
fn failed_step_can_be_handled() {
    let case = Case::new(PAY);
    let body = format!(
        r#"(call $goto "/") (local.set $how (call $options)) (call $timeout (local.get $how) (i32.const 300))
        (call $click "button" "Close" (local.get $how)) {GATED_CLICK}"#
    );
    case.run_guest(gates(), "", &body, &["--yes"]).succeeds();
    case.saw(&["clicked", "POST /pay"]);
}

#[test]
fn crash_is_the_macros_failure() {
    Case::new("")
        .run_guest(json!({}), "", "(unreachable)", &[])
        .fails(1, "E_MACRO")
        .says("crashed");
}

#[test]
fn wasi_has_no_files_environment_or_arguments() {
    let case = Case::new("");
    case.refrain.secret("bank", "not for guests");
    let imports = r#"(import "wasi:cli/environment@0.2.0" "get-environment" (func $variables (param i32)))
        (import "wasi:cli/environment@0.2.0" "get-arguments" (func $arguments (param i32)))
        (import "wasi:filesystem/preopens@0.2.0" "get-directories" (func $folders (param i32)))"#;
    let names = ["variables", "arguments", "folders"];
    let count = |name| {
        format!(
            r#"(i32.store offset=4 (global.get $result) (i32.const 99)) (call ${name} (global.get $result))
            (call $output "{name}" (i64.load32_u offset=4 (global.get $result)))"#
        )
    };
    let body = names.map(count).concat();
    let outcome = case.run_guest(json!({ "outputs": names }), imports, &body, &[]).succeeds();
    assert_eq!(names.map(|name| outcome.output(name).as_f64()), [Some(0.0); 3]);
}
