//! Rehearsing a macro that pays against saved responses.

use refrain_tests::{Case, Reply};
use serde_json::{Value, json};

const STEPS: [&str; 4] = [
    r#"fill: label "PIN", secret: pin"#,
    r#"click: button "Pay", gate: pay, writes: [POST /pay -> 3xx]"#,
    r#"expect: text "Balance 75""#,
    r#"read: css "b", as: receipt"#,
];

/// A payment has been made and saved as `pay.har`, and the server's log is empty.
fn saved() -> Case {
    let form = "<form method=post action=/pay><label>PIN <input type=password name=pin></label><button>Pay</button></form>";
    let case = Case::new(form).with("secrets: [pin]").with("outputs: [receipt]");
    case.refrain.secret("pin", "elm&Bark 12/w");
    let receipt = "<b>Receipt ü17</b><img src=/stamp>
        <script>fetch('/balance?at=' + Math.random()).then((answer) => answer.text()).then(show)</script>";
    case.site
        .reply("/pay", Reply::redirect(303, "/receipt").with_cookie("session", "login-of-the-day"));
    case.site.page("/receipt", receipt).reply("/balance", Reply::bytes("text/plain", "Balance 75"));
    case.site.reply("/stamp", Reply::bytes("image/png", [0x89, 0xff, 0]));
    case.run_with(&STEPS, &["--yes", "--save-har", "pay.har"]).succeeds();
    case.saw(&["POST /pay"]);
    case.site.forget();
    case
}

#[test]
fn rehearsal_pays_and_the_server_receives_nothing() {
    let case = saved();
    let outcome = case.run_with(&STEPS, &["--yes", "--from-har", "pay.har"]).succeeds();
    assert_eq!(outcome.output("receipt"), "Receipt ü17");
    case.run_with(&STEPS, &["--from-har", "pay.har"]).fails(3, "E_APPROVAL_REQUIRED");
    assert_eq!(case.refrain.runs()[1]["writes"], json!([]));
    case.site.wait_until_idle();
    assert!(case.site.requests().is_empty());
}

#[test]
fn file_holds_no_secret_and_no_cookie() {
    let text = saved().refrain.read("pay.har");
    assert!(!text.contains("login-of-the-day"));
    let har: Value = serde_json::from_str(&text).unwrap();
    let entries = har["log"]["entries"].as_array().unwrap();
    let entry = |path| {
        entries
            .iter()
            .find(|entry| entry["request"]["url"].as_str().unwrap().ends_with(path))
            .unwrap()
    };
    assert_eq!(entry("/pay")["request"]["postData"]["text"], "pin=••••••");
    assert_eq!(entry("/stamp")["response"]["content"]["text"], "if8A");
}

#[test]
fn write_with_no_saved_response_is_not_sent_and_blocks_no_real_run() {
    let case = saved();
    let har = case.refrain.read("pay.har");
    case.refrain.write("no-pay.har", har.replace("\"POST\"", "\"PUT\""));
    case.run_with(&STEPS, &["--yes", "--from-har", "no-pay.har"])
        .fails(1, "E_NAVIGATION")
        .says("none for POST");
    case.refrain
        .write("no-receipt.har", har.replace(&case.site.url("/receipt"), &case.site.url("/other")));
    let failed =
        case.run_with(&STEPS, &["--yes", "--from-har", "no-receipt.har"]).fails(1, "E_NAVIGATION");
    case.refrain
        .call(&["resume", &failed.run_id(), "--json"])
        .fails(2, "E_INPUT")
        .says("saved responses");
    assert!(case.site.requests().is_empty());
    case.run_with(&STEPS, &["--yes"]).succeeds();
}

#[test]
fn bad_files_are_refused_before_a_browser_starts() {
    let case = Case::new("");
    case.refrain.write("cut.har", r#"{"log":{"entries":["#).write("other.har", "{}");
    let response = json!({ "status": 200, "headers": [{ "name": "Content Type", "value": "" }] });
    let entry =
        json!({ "request": { "method": "GET", "url": case.site.url("/") }, "response": response });
    case.refrain.write("header.har", json!({ "log": { "entries": [entry] } }).to_string());
    for file in ["header.har", "cut.har", "other.har", "missing.har"] {
        case.run_with(&[], &["--from-har", file]).fails(2, "E_INPUT").says(file);
    }
    case.run_with(&[], &["--save-har", "no/folder.har"]).fails(2, "E_INPUT").says("no/folder.har");
    assert!(case.site.requests().is_empty());
}
