//! A secret that the page shows again is masked before anything else sees it.

use std::process::Command;

use refrain_tests::{Case, Outcome, Reply, output_of, program};

use super::{PASSWORD, STEPS};

const MASK: &str = "••••••";

/// A page whose button runs `script` with the password as `typed`.
fn echoing(script: &str) -> Case {
    let page = format!(
        r#"<label>Password <input type=password></label><button onclick="echo(one('input').value)">Log in</button>
        <script>function echo(typed) {{ {script} }}</script>"#
    );
    let case = Case::new(&page).with("secrets: [password]");
    case.refrain.secret("password", PASSWORD);
    case
}

/// Runs the login and `more`, and leaves a HAR file and a report for the search.
fn run(case: &Case, more: &[&str], options: &[&str]) -> Outcome {
    let outcome =
        case.run_with(&[&STEPS, more].concat(), &[&["--save-har", "run.har"], options].concat());
    case.refrain.call(&["report", &outcome.run_id()]).succeeds();
    outcome
}

#[test]
fn in_what_is_read() {
    let forms = "[typed, encodeURIComponent(typed), new URLSearchParams({ p: typed }), JSON.stringify(typed)]";
    let case = echoing(&format!("show({forms}.join(' '))")).with("outputs: [text]");
    let outcome = run(&case, &[r#"read: css "p", as: text"#], &[]).succeeds();
    assert_eq!(outcome.output("text"), format!("{MASK} {MASK} p={MASK} \"{MASK}\""));
}

#[test]
fn in_a_dialog() {
    run(&echoing("confirm('Use ' + typed + '?')"), &[], &[])
        .fails(1, "E_DIALOG")
        .says(&format!("Use {MASK}?"));
}

#[test]
fn in_an_error_of_the_page() {
    let case = echoing("show(typed + ' is wrong'); one('p').role = 'alert'");
    run(&case, &[r#"expect: text "Welcome", timeout: 500ms"#], &[])
        .fails(1, "E_EXPECT")
        .says(&format!("{MASK} is wrong"));
}

#[test]
fn where_a_long_text_is_cut() {
    // Each shift moves the cut to another place in the password.
    let case = echoing(
        "for (let shift = 0; shift < 4; shift++) { show('x'.repeat(shift * 4) + (typed + ' ').repeat(400)); one('p:last-child').role = 'alert' }",
    );
    let outcome = run(&case, &[r#"click: alert, timeout: 500ms"#], &[]).fails(1, "E_AMBIGUOUS");
    assert!(!outcome.stdout.contains("yew"), "{}", outcome.stdout);
}

#[test]
fn in_an_address_a_cookie_a_response_and_a_write() {
    let case = echoing(
        "document.cookie = 'p=' + encodeURIComponent(typed); location = '/next?' + new URLSearchParams({ p: typed })",
    );
    case.site.route("/next", |request| {
        let escaped = request.field("p").unwrap().replace('&', "&amp;");
        Reply::page(&format!(
            r#"<form method=post><input name=memo value="{escaped}"><button>Pay</button></form>"#
        ))
    });
    let pay = r#"click: button "Pay", gate: pay, writes: [POST /next]"#;
    // The run stops after a write, so that its checkpoints stay for the search.
    let outcome = run(&case, &[pay, r#"expect: text "Thanks", timeout: 300ms"#], &["--yes"])
        .fails(1, "E_EXPECT");
    assert_eq!(outcome.json()["sent"][0]["url"], case.site.url(&format!("/next?p={MASK}")));
    assert!(!case.refrain.read("run.har").contains("Root"));
    assert!(
        case.site
            .requests()
            .iter()
            .any(|request| request.field("memo").as_deref() == Some(PASSWORD))
    );
}

#[test]
fn in_a_parameter() {
    let case = echoing("").with("params: { memo: { type: string } }").with("outputs: [text]");
    case.site.route("/find", |request| {
        Reply::page(&format!("<p>{}</p>", request.field("q").unwrap().replace('&', "&amp;")))
    });
    let steps = ["goto: /find?q=${memo}", r#"read: css "p", as: text"#];
    assert_eq!(
        run(&case, &steps, &["-p", &format!("memo={PASSWORD}")]).succeeds().output("text"),
        MASK
    );
}

/// How many pixels of a picture are close to a colour.
fn pixels(picture: &str, colour: &str) -> u32 {
    let mut convert = Command::new(program("convert"));
    convert.args([
        picture, "-fuzz", "20%", "-fill", "black", "+opaque", colour, "-fill", "white", "-opaque",
        colour,
    ]);
    output_of(convert.args(["-format", "%[fx:round(mean*w*h)]", "info:"])).parse().unwrap()
}

#[test]
fn in_screenshots() {
    let case = echoing(
        "const line = (text, colour) => { show(text); one('p:last-child').style = `font: bold 40px sans-serif; margin: 0; color: ${colour}` };
        line('Public', 'blue'); line(typed, 'lime'); line('Sent ' + encodeURIComponent(typed), 'lime');
        Object.assign(one('input'), { type: 'text', style: 'font: bold 40px sans-serif; color: lime' })",
    );
    let failed = run(&case, &[r#"expect: text "Welcome", timeout: 300ms"#], &[]).exits(1).json();
    let asked =
        run(&case, &[r#"click: button "Log in", gate: again"#], &["--dry-run"]).succeeds().json();
    for picture in [&failed["screenshot"], &asked["question"]["screenshot"]] {
        let picture = picture.as_str().unwrap();
        assert!(pixels(picture, "blue") > 200, "the rest of the page is not shown");
        assert_eq!(pixels(picture, "lime"), 0);
    }
}
