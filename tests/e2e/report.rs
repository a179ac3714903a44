//! The HTML page on a run, read in a real browser.

use refrain_tests::{Case, Fault, Reply, id_of};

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
            "failed", "Step 3 failed", "E_EXPECT", &write, "200", "goto /", "click button",
            "approved", "dana", "sent once", &write, "Thanks",
        ],
    );
    for picture in ["The page when the run failed", "The page at the question"] {
        assert!(source.contains(&format!("{picture}\" src=\"data:image/jpeg;base64,/9j/")));
    }
}

#[test]
fn shows_what_led_to_a_failure_without_its_secrets() {
    let case = Case::new(crate::trace::SIGN_IN).with("secrets: [{ name: word, into: [field] }]");
    case.refrain.secret("word", "4821").env("TZ", "IST-5:30");
    case.site.reply("/stock", Reply::status(503));
    let steps = [
        r#"fill: label "Word", secret: word"#,
        r#"click: button "Check""#,
        // A picture is taken while its step goes on, and a busy machine needs time for that.
        "wait: 2s",
        r#"hover: button "Check""#,
        r#"click: button "Missing", timeout: 2s"#,
    ];
    let (text, source) = report(&case, &case.run(&steps).fails(1, "E_NOT_FOUND").run_id());
    let request = format!("GET {}", case.site.url("/stock?word=••••••"));
    assert_in_order(
        &text,
        &[
            "Step 6 failed: click button \"Missing\"",
            "local time (UTC+05:30)",
            "Console errors",
            "TypeError",
            "no stock for ••••••",
            "Failed requests",
            &request,
            "503",
            "The last steps",
            "At step 5: hover",
            "Timeline",
        ],
    );
    let pictures = source.split("base64,").skip(1).map(|rest| rest.split('"').next().unwrap());
    crate::trace::assert_no_secret_shows(&pictures.map(str::to_owned).collect::<Vec<_>>());
}

#[test]
fn shows_the_command_and_the_table_that_an_approval_covered() {
    let case = Case::new(r#"<button onclick="send('/pay')">Pay</button>"#)
        .with("params: { name: string }");
    case.write_flow(&[PAY]).refrain.write("rows.csv", "name\nal\n<b>bo\n");
    let batch = ["batch", "flow.yaml", "rows.csv", "--ask", "once", "--wait", "--json"];
    let mut running = case.refrain.spawn(&batch);
    running.approve();
    running.wait().succeeds();
    // The latest row was approved at the first one's question.
    let latest = || id_of(&case.refrain.runs()[0]["id"]);
    let text = report(&case, &latest()).0;
    assert_in_order(&text, &["approved", "these 2 rows", "Row name 2 al 3 <b>bo", "sent once"]);

    case.refrain.write("policy.toml", "ask = ['hover']");
    case.ok("open {base}/ --policy policy.toml");
    case.sh("hover text=Pay").exits(3);
    case.ok(&format!("approve {}\nhover text=Pay\nclose", case.refrain.only_question()));
    assert_in_order(&report(&case, &latest()).0, &["approved", "Command", "hover button \"Pay\""]);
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
