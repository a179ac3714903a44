//! A macro cannot learn a secret that it has had entered, whole or in part.

mod entry;
mod generated;
mod guessing;

use refrain_tests::{Case, Outcome};
use serde_json::json;

const SECRET: &str = "quartz-Heron-58";
const FILL: &str = r#"fill: label "Password", secret: pw"#;
const COPY_OUT: [&str; 3] = [
    "press: Control+c",
    r#"press: Control+v, on: label "Notes""#,
    r#"read: label "Notes", as: seen"#,
];

fn login(fields: &str) -> Case {
    let case = Case::new(&format!(
        "<form action=/again method=post>{fields}<button>Go</button></form><input aria-label=Notes>"
    ));
    case.refrain.secret("pw", SECRET).watch_for(&SECRET[..9]);
    case.with("secrets: [pw]").with("allow: [POST /again]")
}

fn is_stopped(outcome: Outcome) {
    outcome.fails(5, "E_SANDBOX");
}

#[test]
fn field_cannot_be_read_or_edited() {
    for step in [
        r#"read: label "Password", as: seen"#,
        "press: Backspace",
        r#"type: label "Password", value: x"#,
    ] {
        is_stopped(login("<input type=password aria-label=Password>").run(&[FILL, step]));
    }
}

#[test]
fn keys_cannot_reach_it_through_an_ancestor() {
    let case = login("<input type=password aria-label=Password oninput=\"type = 'text'\">");
    is_stopped(case.run(&[FILL, r#"press: Shift+ArrowLeft, on: css "form""#]));
}

#[test]
fn field_that_the_next_page_fills_again_is_closed_too() {
    let case = login("<input type=password name=pw aria-label=Password>");
    case.site.page("/again", &format!("<input type=password aria-label=Password value={SECRET}>"));
    is_stopped(case.run(&[
        FILL,
        r#"click: button "Go""#,
        r#"press: Backspace, on: label "Password""#,
    ]));
}

#[test]
fn selectors_cannot_spell_it_out() {
    let mirrored =
        "<input type=password aria-label=Password oninput=\"setAttribute('value', value)\">";
    let steps = [
        FILL,
        r#"expect: not xpath "//input[@node()[starts-with(.,'qu')]]""#,
        r#"expect: not css "input[/*]*/value^='qu']""#,
    ];
    login(mirrored).run(&steps).succeeds();
    is_stopped(login(ECHOING).run(&[FILL, r#"expect: xpath "//p[contains(.,'is q')]""#]));
}

#[test]
fn ordinary_selectors_still_find_it() {
    let case = login(
        "<input type=password id=password name='user[password]' data-field=pw class=wide value=old
        aria-label=Password oninput=\"setAttribute('value', value)\"><input name='ids[]' value=seven>",
    );
    let mut steps = vec![FILL.to_owned()];
    for selector in [
        "input[type=password]",
        "#password.wide[value]",
        "[name='user[password]']",
        "form:has([data-field^=p]) [name='ids[]'][value^=sev]",
    ] {
        steps.push(format!(r#"expect: css "{selector}""#));
    }
    steps.push("fill: xpath \"//input[@data-field='pw']\"\nsecret: pw".into());
    case.run(&steps.iter().map(String::as_str).collect::<Vec<_>>()).succeeds();
}

#[test]
fn password_field_is_closed_whatever_it_holds() {
    let case = login("<input type=password aria-label=Password value=saved data-copy=saved>");
    let body = r#"return { seen: [await page.locator('[value^=s], [data-copy=saved]').count(),
        await page.locator('xpath=//*[@*="saved"]').count(), (await page.content()).includes('saved'),
        await page.getByLabel('Password').getAttribute('type')] }"#;
    let seen = case.run_script(json!({ "outputs": ["seen"] }), body, &[]).succeeds().output("seen");
    assert_eq!(seen, json!([0, 0, false, "password"]));
    is_stopped(case.run(&[r#"read: label "Password", as: seen"#]));
}

#[test]
fn such_selectors_work_where_the_markup_does_not_hold_it() {
    login("<input type=password aria-label=Password>")
        .run(&[FILL, r#"expect: xpath "//button[contains(.,'G')]""#])
        .succeeds();
}

const ECHOING: &str = "<input type=password aria-label=Password oninput=\"one('p').textContent = 'Yours is ' + value\"><p></p>";

#[test]
fn part_of_an_echo_is_neither_expected_nor_copied() {
    login(ECHOING).run(&[FILL, r#"expect: text "is qua", timeout: 1s"#]).fails(1, "E_EXPECT");
    let steps = [&[FILL, r#"dblclick: css "p", at: "70,8""#], &COPY_OUT[..]].concat();
    assert_eq!(login(ECHOING).with("outputs: [seen]").run(&steps).succeeds().output("seen"), "");
}

#[test]
fn message_that_is_cut_short_leaves_no_half_of_it() {
    let twins = format!(
        "<input type=password aria-label=Password oninput=\"for (const b of document.querySelectorAll('b')) b.textContent = '{}' + value\"><b></b> <b></b>",
        "x".repeat(68)
    );
    login(&twins)
        .run(&[FILL, r#"click: css "b", timeout: 1s"#])
        .fails(1, "E_AMBIGUOUS")
        .says("x••••••");
}

#[test]
fn failure_reads_the_same_for_a_right_guess_and_a_wrong_one() {
    let framed = r#"<iframe srcdoc="<input type=password aria-label=Password oninput=&quot;setAttribute('value', value); frameElement.hidden = true&quot;>"></iframe>"#;
    for (page, probe, right, wrong) in [
        (framed, r#"css "input[value^='GUESS']""#, "qu", "zz"),
        (ECHOING, r#"text "GUESS""#, "is qua", "is zzz"),
        (ECHOING, r#"text "GUESS""#, "uartz-Heron", "zzzzzzzzzzz"),
    ] {
        let [right, wrong] = [right, wrong].map(|guess| {
            let step = format!("expect: {}\ntimeout: 500ms", probe.replace("GUESS", guess));
            let outcome = login(page).run(&[FILL, &step]).fails(1, "E_EXPECT");
            let message = outcome.json()["message"].as_str().unwrap().to_owned();
            message.split_once(guess).unwrap().1.to_owned()
        });
        // Only a page that is taken for a login page is named, with its port.
        assert_eq!(right.split("http").next(), wrong.split("http").next(), "{probe}");
    }
}
