//! From a file to a run and its end: bad input, compiling, trust, and what is left behind.

use std::fs;

use refrain_tests::{Browser, Case, Outcome, Refrain, Running, on_both_browsers, real, wait_until};

const PAGE: &str = r#"<button onclick="send('/pay')">Pay</button>"#;
const PAY: &str = r#"click: button "Pay", gate: pay, writes: [POST /pay]"#;

on_both_browsers!(
    nothing_outlives_a_run,
    nothing_outlives_a_failure,
    nothing_outlives_ctrl_c,
    nothing_outlives_sigkill,
);

fn leftovers(refrain: &Refrain) -> Vec<String> {
    let files = fs::read_dir(refrain.temporary())
        .unwrap()
        .flatten()
        .map(|entry| entry.path().display().to_string());
    files.chain(refrain.processes()).collect()
}

/// Chromium's helpers end a moment after it does.
fn assert_nothing_is_left(refrain: &Refrain) {
    refrain.wait_for_browser_to_end();
    assert_eq!(leftovers(refrain), [""; 0]);
}

fn waiting_at_a_gate(case: &Case) -> Running<'_> {
    let mut run = case.spawn(&[PAY], &["--wait"]);
    run.question();
    assert!(case.refrain.processes().iter().any(|process| process.contains("--type=renderer")));
    run
}

fn nothing_outlives_a_run(browser: Browser) {
    let case = Case::on(browser, PAGE);
    case.run_with(&[PAY], &["--yes"]).succeeds();
    assert_nothing_is_left(&case.refrain);
}

fn nothing_outlives_a_failure(browser: Browser) {
    let case = Case::on(browser, PAGE);
    case.run(&[PAY]).exits(3);
    assert_nothing_is_left(&case.refrain);
}

fn nothing_outlives_ctrl_c(browser: Browser) {
    let case = Case::on(browser, PAGE);
    waiting_at_a_gate(&case).interrupt().fails(1, "E_INTERRUPTED");
    assert_nothing_is_left(&case.refrain);
    assert!(case.refrain.approvals().is_empty());
    case.saw(&[]);
}

fn nothing_outlives_sigkill(browser: Browser) {
    let case = Case::on(browser, PAGE);
    waiting_at_a_gate(&case).kill();
    wait_until("the browser and its profile to go", || leftovers(&case.refrain).is_empty());
    assert!(case.refrain.approvals().is_empty());
    case.saw(&[]);
}

/// Runs with no browser to be had, so any other error shows that the input was checked first.
#[track_caller]
fn is_bad_input(case: &Case, arguments: &[&str], code: &str) -> Outcome {
    case.refrain.env("REFRAIN_BROWSER", case.refrain.path("no-such-browser"));
    let outcome = case.refrain.run(arguments).fails(2, code);
    let plain = case.refrain.call(&[&["run"], arguments].concat()).exits(2);
    assert_eq!(plain.stdout, "");
    assert!(!plain.stderr.trim().is_empty() && !plain.stderr.contains("panicked"));
    outcome
}

#[test]
fn misspelt_step_is_pointed_at_with_its_fix() {
    let case = Case::new(PAGE);
    case.write_flow(&[r#"clik: button "Pay""#]);
    is_bad_input(&case, &["flow.yaml"], "E_FLOW").says("clik").says("click");
    case.refrain.call(&["lint", "flow.yaml"]).exits(2).says("flow.yaml:6");
}

#[test]
fn broken_yaml() {
    let case = Case::new(PAGE);
    case.refrain.write("flow.yaml", "refrain: 1\nsteps: [ { goto: /\n");
    is_bad_input(&case, &["flow.yaml"], "E_FLOW");
}

#[test]
fn unknown_header_key() {
    let case = Case::new(PAGE).with("alow: [POST /pay]");
    case.write_flow(&[]);
    is_bad_input(&case, &["flow.yaml"], "E_FLOW").says("alow");
}

#[test]
fn missing_file() {
    is_bad_input(&Case::new(PAGE), &["absent.yaml"], "E_INPUT").says("absent.yaml");
}

#[test]
fn file_that_is_no_component() {
    let case = Case::new(PAGE);
    case.refrain.write("text.wasm", "Dear reader,").write("empty.wasm", "");
    case.refrain.write("module.wasm", wat::parse_str("(module)").unwrap());
    case.refrain.write("no-manifest.wasm", wat::parse_str("(component)").unwrap());
    for file in ["text.wasm", "empty.wasm", "module.wasm", "no-manifest.wasm"] {
        is_bad_input(&case, &[file, "--trust"], "E_NOT_A_MACRO");
        case.refrain.call(&["inspect", file]).exits(2);
    }
}

fn with_a_number() -> Case {
    let case = Case::new(PAGE).with("params: { copies: { type: number } }");
    case.write_flow(&["goto: /?copies=${copies}"]);
    case
}

#[test]
fn missing_parameter() {
    is_bad_input(&with_a_number(), &["flow.yaml"], "E_PARAM").says("-p copies=");
}

#[test]
fn parameter_of_the_wrong_type() {
    is_bad_input(&with_a_number(), &["flow.yaml", "-p", "copies=few"], "E_PARAM").says("number");
}

#[test]
fn unknown_parameter() {
    is_bad_input(&with_a_number(), &["flow.yaml", "-p", "copies=2", "-p", "colour=red"], "E_PARAM")
        .says("colour");
}

#[test]
fn missing_secret() {
    let case = Case::new(PAGE).with("secrets: [pin]");
    case.write_flow(&[r#"fill: label "PIN", secret: pin"#]);
    is_bad_input(&case, &["flow.yaml"], "E_SECRET").says("REFRAIN_SECRET_PIN");
}

#[test]
fn approving_a_gate_that_is_not_declared() {
    let case = Case::new(PAGE);
    case.write_flow(&[PAY]);
    is_bad_input(&case, &["flow.yaml", "--approve", "refund"], "E_INPUT").says("refund");
}

#[test]
fn no_browser() {
    let case = Case::new(PAGE);
    case.write_flow(&[]);
    is_bad_input(&case, &["flow.yaml"], "E_NO_BROWSER").says("REFRAIN_BROWSER");
}

#[test]
fn browser_that_does_not_start() {
    let case = Case::new(PAGE);
    case.refrain.env("REFRAIN_BROWSER", refrain_tests::program("false"));
    case.run(&[]).fails(2, "E_NO_BROWSER");
    assert_nothing_is_left(&case.refrain);
}

#[test]
fn site_that_is_down() {
    let base = format!("http://127.0.0.1:{}", real::free_port());
    Case::new(PAGE).run_with(&[], &["--base", &base]).fails(1, "E_NAVIGATION").says(&base);
}

#[test]
fn flow_saved_with_a_bom_and_crlf_runs() {
    let case = Case::new(PAGE);
    let flow = case.write_flow(&[PAY]).refrain.read("flow.yaml");
    case.refrain.write("flow.yaml", format!("\u{feff}{}", flow.replace('\n', "\r\n")));
    case.refrain.run(&["flow.yaml", "--yes"]).succeeds();
    case.saw(&["POST /pay"]);
}

fn compile(refrain: &Refrain, flow: &str) -> Vec<u8> {
    refrain.call(&["compile", flow, "-o", "macro.wasm"]).succeeds();
    fs::read(refrain.path("macro.wasm")).unwrap()
}

#[test]
fn macro_compiled_here_runs_with_no_grant() {
    let case = Case::new(PAGE);
    compile(&case.write_flow(&[PAY]).refrain, "flow.yaml");
    fs::remove_file(case.refrain.path("flow.yaml")).unwrap();
    case.refrain.run(&["macro.wasm", "--yes"]).succeeds();
    case.saw(&["POST /pay"]);
}

#[test]
fn macro_compiled_elsewhere_needs_trust() {
    let case = Case::new(PAGE);
    let receiver = Refrain::default();
    receiver.write("gift.wasm", compile(&case.write_flow(&[PAY]).refrain, "flow.yaml"));
    receiver.run(&["gift.wasm", "--yes"]).fails(3, "E_GRANT_REQUIRED").says("--trust");
    assert!(case.site.requests().is_empty());
    receiver.run(&["gift.wasm", "--trust"]).fails(3, "E_APPROVAL_REQUIRED");
    receiver.run(&["gift.wasm", "--trust", "--yes"]).succeeds();
    case.saw(&["POST /pay"]);
}

#[test]
fn compiling_gives_the_same_component_anywhere() {
    let flow = refrain_tests::recording("django-delete-user.yaml");
    let elsewhere = Refrain::default();
    elsewhere.write("copy.yaml", fs::read(&flow).unwrap());
    let bytes = compile(&Refrain::default(), &flow);
    assert!(bytes.starts_with(b"\0asm\x0d\0\x01\0"), "it is no component");
    assert!(bytes == compile(&elsewhere, "copy.yaml"), "the bytes differ");
}

#[test]
fn inspect_shows_the_manifest_with_no_browser() {
    let refrain = Refrain::default();
    refrain.env("REFRAIN_BROWSER", refrain.path("no-such-browser"));
    compile(&refrain, &refrain_tests::recording("django-delete-user.yaml"));
    let mut outcome = refrain.call(&["inspect", "macro.wasm"]).succeeds();
    for part in [
        "delete-user",
        "127.0.0.1:8000",
        "admin_password",
        "POST /admin/login/",
        "/user/*/delete/",
        "message",
    ] {
        outcome = outcome.says(part);
    }
    assert!(refrain.runs().is_empty());
}
