//! A question about a write shows every field that a yes would send.

use refrain_tests::Case;

use super::{GO, go};

const LONG: &str = "send('/pay', new URLSearchParams([['to', 'rent'], ['note', 'x'.repeat(4e4)], ['to', 'Account 7731'], ['password', 'never-shown']]))";

#[test]
fn a_macros_question_shows_the_fields_after_a_long_one() {
    let case = Case::new(&go(LONG));
    let mut running = case.spawn(&[GO], &["--wait"]);
    let question = running.question();
    let body = question["body"].as_str().unwrap();
    assert!(body.starts_with("to=rent\n") && body.contains("\nto=Account 7731\n"), "{body}");
    assert!(body.contains("(32000 more characters)"), "{body}");
    let whole = std::fs::read_to_string(question["whole_body"].as_str().unwrap()).unwrap();
    assert!(whole.contains(&"x".repeat(40_000)));
    case.refrain.call(&["approve", question["id"].as_str().unwrap()]).succeeds();
    running.wait().succeeds();
    case.saw(&["POST /pay"]);
}

#[test]
fn a_sessions_whole_body_has_its_passwords_masked() {
    let case = Case::new(&go(LONG)).open("--writes ask");
    case.refrain.watch_for("never-shown");
    case.sh("click text=Go").exits(3);
    case.sh("approvals").says("to=Account 7731").says("Whole body");
    let file = case.refrain.approvals()[0]["whole_body"].clone();
    let whole = std::fs::read_to_string(file.as_str().unwrap()).unwrap();
    assert!(whole.ends_with("\nto=Account 7731\npassword=••••••"));
    case.closes_having_seen(&[]);
    assert!(!std::path::Path::new(file.as_str().unwrap()).exists());
}

#[test]
fn a_gates_question_shows_both_ends_of_a_long_field() {
    let note = format!("Rent{}Account 7731", "x".repeat(20_000));
    let case = Case::new(&format!(
        "<form><textarea aria-label=Note>{note}</textarea><button>Go</button></form>"
    ));
    let mut running = case.spawn(&[r#"click: button "Go", gate: go"#], &["--wait"]);
    let question = running.deny();
    let shown = question["scene"]["fields"][0]["value"].as_str().unwrap();
    assert!(shown.starts_with("Rent") && shown.ends_with("Account 7731"), "{shown}");
    assert!(shown.contains("(16016 more characters)"), "{shown}");
    running.wait().fails(3, "E_DENIED");
}
