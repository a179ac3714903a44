//! A secret is entered whole, or the field is emptied and the macro ends.

use refrain_tests::Case;
use serde_json::json;

use super::SECRET;

const SEND: &str = "<button onclick=\"note([...document.querySelectorAll('input')].map(field => field.value).join(''))\">Send</button>";

fn form(fields: &str, secret: &str) -> Case {
    let case = Case::new(&format!("{fields}{SEND}"));
    case.refrain.secret("pw", secret);
    case
}

#[test]
fn part_of_a_password_tells_nothing() {
    let case = form(
        "<input type=password aria-label=Password maxlength=64 oninput=\"setAttribute('value', value)\">",
        SECRET,
    );
    let body = "const field = page.getByLabel('Password'), padding = '_'.repeat(60), found = [];
        await field.fill(padding);
        try { await field.pressSequentially(secrets.pw, { timeout: 1 }) } catch {}
        for (const start of [padding + 'q', 'q', '_']) found.push(await page.locator(`input[value^='${start}']`).count());
        await page.getByText('Send').click();
        return { found }";
    let outcome = case.run_script(json!({ "secrets": ["pw"], "outputs": ["found"] }), body, &[]);
    assert_eq!(outcome.succeeds().output("found"), json!([0, 0, 0]));
    case.saw(&[SECRET]);
}

/// Fields that take only a part, with whether they do so only key by key.
const CUTTING: [(&str, bool); 3] = [
    ("<input type=password aria-label=Password maxlength=5>", false),
    (
        "<input type=password aria-label=Password oninput=\"value.length == 3 && nextElementSibling.focus()\"><input>",
        true,
    ),
    (
        "<input type=password aria-label=Password onkeydown=\"value.length == 3 && nextElementSibling.focus()\"><input>",
        true,
    ),
];

#[test]
fn entry_that_fails_cannot_be_caught() {
    for (fields, needs_keys) in CUTTING {
        let (case, verb) =
            (form(fields, SECRET), if needs_keys { "pressSequentially" } else { "fill" });
        let body = format!(
            "try {{ await page.getByLabel('Password').{verb}(secrets.pw) }} catch {{}}
            await page.getByText('Send').click()"
        );
        case.run_script(json!({ "secrets": ["pw"] }), &body, &[]).fails(1, "E_SECRET_ENTRY");
        case.saw(&[]);
    }
}

#[test]
fn part_is_no_success_when_the_page_leaves_with_it() {
    let leaving =
        "<input type=password aria-label=Password maxlength=5 oninput=\"location = '/next'\">";
    let case = form(leaving, SECRET).with("secrets: [pw]");
    case.site.page("/next", "Next");
    case.run(&[super::FILL]).fails(1, "E_SECRET_ENTRY");
    case.site.page("/", &leaving.replace("maxlength=5", ""));
    case.run(&[super::FILL]).succeeds();
}

#[test]
fn session_is_left_with_an_empty_field() {
    let asking =
        "<input type=password aria-label=Password oninput=\"value.length == 3 && alert('Short')\">";
    for fields in CUTTING.map(|(fields, _)| fields).into_iter().chain([asking]) {
        let case = form(fields, SECRET).open("");
        case.ok("click label=Password");
        case.sh("type --secret pw --json").fails(1, "E_SECRET_ENTRY");
        if fields == asking {
            case.ok("dialog-accept");
        }
        case.ok("click text=Send");
        case.closes_having_seen(&[""]);
    }
}

#[test]
fn code_goes_into_one_box_for_each_digit() {
    let boxes = format!(
        "<form oninput=\"event.target.value && event.target.nextElementSibling?.focus()\">
        <input aria-label=Code autocomplete=one-time-code maxlength=1>{}</form>",
        "<input maxlength=1 value=0>".repeat(5)
    );
    for verb in ["type", "fill"] {
        let case = form(&boxes, "739184").with("secrets: [pw]");
        let enter = format!(r#"{verb}: label "Code", secret: pw"#);
        case.run(&[&enter, r#"click: button "Send""#]).succeeds();
        case.saw(&["739184"]);
        case.run(&[&enter, r#"read: css "input:last-child", as: digit"#]).fails(5, "E_SANDBOX");
    }
}
