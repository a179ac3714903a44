//! A macro's HTTP calls.

use refrain_tests::{Case, Reply};
use serde_json::json;

const PAY: &str = "fetch: /pay, method: POST, with: { form: { amount: '5' } }, gate: pay, writes: [POST /pay amount=5]";

#[test]
fn a_call_has_the_pages_cookies_and_gives_its_answer() {
    let case = Case::new("<script>document.cookie = 'sid=7'; XMLHttpRequest = null</script>")
        .with("capabilities: [fetch]\noutputs: [got]");
    case.site.route("/me", |request| {
        Reply::bytes("application/json", format!("{{\"id\": {}}}", request.cookie("sid").unwrap()))
    });
    let got = case.run(&["fetch: /me, as: got"]).succeeds().output("got");
    assert_eq!(
        (&got["status"], &got["json"], &got["headers"]["content-type"]),
        (&json!(200), &json!({ "id": 7 }), &json!("application/json"))
    );
}

#[test]
fn a_call_that_writes_meets_the_gate() {
    let case = Case::new("").with("capabilities: [fetch]");
    case.run(&["fetch: /pay, method: POST"]).fails(3, "E_APPROVAL_REQUIRED");
    case.run(&[PAY]).fails(3, "E_APPROVAL_REQUIRED");
    case.run_with(&[&PAY.replace("'5'", "'500'")], &["--yes"]).fails(3, "E_APPROVAL_REQUIRED");
    case.run(&["fetch: /read, with: { headers: { X-HTTP-Method-Override: DELETE } }"])
        .fails(3, "E_APPROVAL_REQUIRED");
    case.saw(&[]);
    case.run_with(&[PAY], &["--yes"]).succeeds();
    case.saw(&["POST /pay"]);
}

#[test]
fn a_script_needs_the_capability_and_reaches_only_its_sites() {
    let (case, able) =
        (Case::new(""), json!({ "capabilities": ["fetch"], "allow": ["PUT /item"] }));
    case.run_script(json!({}), "await page.fetch('/note?text=unlisted')", &[])
        .fails(5, "E_SANDBOX");
    case.run_script(able.clone(), "await page.fetch('{other}/note?text=far')", &[])
        .fails(1, "E_NAVIGATION");
    case.run_script(able, "await page.fetch('/item', { method: 'PUT', json: { n: 1 } })", &[])
        .succeeds();
    case.saw(&["PUT /item"]);
    assert_eq!(case.site.requests().pop().unwrap().text(), r#"{"n":1}"#);
}

#[test]
fn a_secret_in_an_answer_is_masked_and_cannot_be_read_in_parts() {
    let case = Case::new("").with("capabilities: [fetch]\nsecrets: [pin]\noutputs: [got]");
    case.refrain.secret("pin", "80551732");
    case.site.reply("/me", Reply::bytes("application/json", "{\"pin\": 80551732}"));
    assert_eq!(
        case.run(&["fetch: /me, as: got"]).succeeds().output("got")["text"],
        "{\"pin\": ••••••}"
    );
    case.refrain.secret("pin", "pässword-1");
    case.site.reply("/me", Reply::bytes("text/plain; charset=iso-8859-1", *b"p\xe4ssword-1"));
    assert_eq!(case.run(&["fetch: /me, as: got"]).succeeds().output("got")["text"], "••••••");
    case.run(&["fetch: /me, with: { headers: { range: bytes=0-9 } }, as: got"])
        .fails(5, "E_SANDBOX");
}
