//! Approval from elsewhere, and `config.toml`.

use refrain_tests::{Case, Refrain, binary, id_of};
use serde_json::{Value, json};

const SHOP: &str = r#"<button onclick="send('/pay')">Pay</button>"#;
const PAY: &str = r#"click: button "Pay", gate: pay, writes: [POST /pay]"#;

fn configure(refrain: &Refrain, text: impl AsRef<[u8]>) {
    std::fs::write(refrain.home().join("config.toml"), text).unwrap();
}

#[test]
fn question_expires() {
    let case = Case::new(SHOP);
    configure(&case.refrain, r#"approval_expiry = "300ms""#);
    let outcome =
        case.run_with(&[PAY], &["--wait"]).fails(3, "E_APPROVAL_REQUIRED").says("expired");
    let id = &outcome.stderr.split_once("refrain approve ").unwrap().1[..10];
    case.refrain.call(&["approve", id, "--json"]).fails(2, "E_INPUT").says("has expired");
    case.saw(&[]);
}

#[test]
fn approval_is_for_one_question_and_is_used_once() {
    let case = Case::new(SHOP);
    let mut running = case.spawn(&[PAY, PAY], &["--wait"]);
    let first = id_of(&running.approve()["id"]);
    let second = id_of(&running.question()["id"]);
    for command in ["approve", "deny"] {
        case.refrain
            .call(&[command, &first, "--json"])
            .fails(2, "E_INPUT")
            .says("answered already");
    }
    case.refrain.call(&["approvals"]).says(&second).says("POST /pay");
    case.refrain.call(&["deny", &second]).succeeds();
    running.wait().fails(3, "E_DENIED");
    case.saw(&["POST /pay"]);
}

#[test]
fn question_of_a_killed_run_cannot_be_approved_even_once_it_is_resumed() {
    let case = Case::new(SHOP);
    let mut running = case.spawn(&[PAY], &["--wait"]);
    let old = running.question();
    running.kill();
    let approve = || case.refrain.call(&["approve", &id_of(&old["id"]), "--json"]);
    approve().fails(2, "E_INPUT").says("no run waiting");
    let mut resumed = case.refrain.spawn(&["resume", &id_of(&old["run"]), "--wait"]);
    resumed.wait_for_text("Waiting until");
    approve().fails(2, "E_INPUT");
    resumed.deny();
    resumed.wait().exits(3);
    case.saw(&[]);
}

#[test]
fn notify_command_gets_the_question_and_no_secret_and_can_approve() {
    let form = "<form method=post action=/pay><label>PIN <input type=password name=pin></label>
        <label>Amount <input name=amount value=25></label><button>Pay</button></form>";
    let case = Case::new(form).with("secrets: [pin]");
    case.refrain.secret("pin", "fig&Tree 90/z");
    let script =
        r#"cat >question.json; env >environment; "$0" approve "$(cut -d'"' -f4 question.json)""#;
    configure(&case.refrain, format!("notify = {}", json!(["sh", "-c", script, binary()])));
    let outcome =
        case.run_with(&[r#"fill: label "PIN", secret: pin"#, PAY], &["--wait"]).succeeds();
    case.saw(&["POST /pay"]);
    let question: Value = serde_json::from_str(&case.refrain.read("question.json")).unwrap();
    assert_eq!([&question["run"], &question["gate"]], [&outcome.run_id(), "pay"]);
    let fields = &question["scene"]["fields"];
    assert_eq!([&fields[0]["value"], &fields[1]["value"]], ["••••••", "25"]);
    let environment = case.refrain.read("environment");
    assert!(environment.contains("REFRAIN_HOME") && !environment.contains("REFRAIN_SECRET"));
}

#[test]
fn notify_command_that_fails_leaves_the_question_open() {
    let case = Case::new(SHOP);
    configure(&case.refrain, r#"notify = ["/no/such/program"]"#);
    let mut running = case.spawn(&[PAY], &["--wait"]);
    running.wait_for_text("`notify` command failed");
    running.approve();
    running.wait().succeeds();
    case.saw(&["POST /pay"]);
}

#[test]
fn broken_settings_stop_the_run_and_are_not_quoted() {
    let case = Case::new(SHOP);
    for (text, why) in [
        (&b"\nnotifi = []"[..], "line 2: unknown field `notifi`"),
        (b"notify = \"post --token t0ken\"", "line 1"),
        (b"notify = [\"post\", \"t0ken", "line 1"),
        (b"approval_expiry = \"soon\"", "line 1"),
        (b"approval_expiry = \"900y\"", "at most a year"),
        (b"\xff\xfe", "UTF-8"),
    ] {
        configure(&case.refrain, text);
        let outcome =
            case.run_with(&[PAY], &["--yes"]).fails(2, "E_INPUT").says("config.toml").says(why);
        assert!(!outcome.stdout.contains("t0ken"));
    }
    assert!(case.site.requests().is_empty());
}

#[test]
fn settings_saved_with_a_bom_and_crlf_are_read() {
    let case = Case::new(SHOP);
    configure(&case.refrain, "\u{feff}approval_expiry = \"1ms\"\r\nnotify = []\r\n");
    case.run_with(&[PAY], &["--wait"]).fails(3, "E_APPROVAL_REQUIRED").says("expired");
}
