//! The HTML page on a run, read in a real browser.

use refrain_tests::{Case, Fault, Reply};

/// The text of a run's report, as a browser shows it, and its source.
fn report(case: &Case, run: &str) -> (String, String) {
    case.refrain.call(&["report", run, "-o", "report.html"]).succeeds();
    let source = case.refrain.read("report.html");
    let viewer = Case::new("").with("outputs: [text]");
    viewer.site.reply("/", Reply::bytes("text/html", source.clone()));
    let outcome = viewer.run(&[r#"read: css "body", as: text"#]).succeeds();
    assert!(
        viewer.site.requests().iter().all(|request| request.path == "/"),
        "it is not self-contained"
    );
    (outcome.output("text").as_str().unwrap().to_owned(), source)
}

#[track_caller]
fn assert_in_order(text: &str, parts: &[&str]) {
    let mut rest = text;
    for part in parts {
        rest = rest
            .split_once(part)
            .unwrap_or_else(|| panic!("{part:?} is missing or out of order in:\n{text}"))
            .1;
    }
}

const PAY: &str = r#"click: button "Pay", gate: pay, writes: [POST /pay]"#;

#[test]
fn shows_steps_approvals_writes_and_the_failure() {
    let case = Case::new(r#"<button onclick="send('/pay')">Pay</button>"#);
    case.refrain.env("USER", "dana");
    let mut running = case.spawn(&[PAY, r#"expect: text "Thanks", timeout: 300ms"#], &["--wait"]);
    running.approve();
    let (text, source) = report(&case, &running.wait().fails(1, "E_EXPECT").run_id());
    let write = format!("POST {}", case.site.url("/pay"));
    assert_in_order(
        &text,
        &[
            "failed", "E_EXPECT", &write, "200", "goto /", "click button", "approved", "dana",
            "sent once", &write, "Thanks",
        ],
    );
    assert_eq!(source.matches("src=\"data:image/jpeg;base64,/9j/").count(), 2);
}

#[test]
fn shows_a_doubt_and_who_settled_it() {
    let case = Case::new(r#"<button onclick="send('/pay')">Pay</button>"#);
    case.site.reply("/pay", Reply::fault(Fault::HangUp));
    let run = case.run_with(&[PAY], &["--yes"]).fails(4, "E_IN_DOUBT").run_id();
    assert_in_order(&report(&case, &run).0, &["in doubt", "E_IN_DOUBT", "unknown"]);
    case.refrain.call(&["resume", &run, "--happened"]).succeeds();
    assert_in_order(
        &report(&case, &run).0,
        &[
            "done",
            "unknown",
            "said to have happened",
            "Timeline",
            "by --happened",
            "resumed after E_IN_DOUBT",
        ],
    );
}

#[test]
fn text_from_the_page_the_macro_and_the_user_stays_text() {
    const MARKUP: &str = "</pre></td><img src=/loaded><script>alert(1)</script>";
    let escaped = MARKUP.replace('<', "&lt;");
    let form = format!(
        r#"<form method=post action=/pay><label>{escaped} <input name=memo value="{escaped}"></label><button>Pay</button></form>"#
    );
    let case = Case::new(&form).with("params: { memo: { type: string } }");
    let steps = [PAY, &format!(r#"expect: text "{MARKUP}", timeout: 300ms"#)];
    let run = case
        .run_with(&steps, &["--yes", "-p", &format!("memo={MARKUP}")])
        .fails(1, "E_EXPECT")
        .run_id();
    let (text, source) = report(&case, &run);
    assert!(text.matches(MARKUP).count() >= 5, "{text}");
    assert!(!source.contains("<script") && !source.contains("<img src"));
}
