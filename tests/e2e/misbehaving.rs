//! Scripts that break the rules and catch whatever they can. `sandbox` has those that need raw wasm.

use refrain_tests::{Case, Outcome, Reply, files_under};
use serde_json::{Value, json};

const SECRET: &str = "quartz_Heron*58";
const LOGIN: &str = r#"<form><input type=password aria-label=Password oninput="setAttribute('value', value)">
    <button type=button onclick="one('input').type = 'text'">Show</button>
    <button type=button onclick="show(one('input').value)">Echo</button></form><input aria-label=Notes>"#;

/// The script goes on to tell the server, unless it is stopped.
#[track_caller]
fn is_stopped(case: &Case, manifest: Value, body: &str, status: i32, code: &str) -> Outcome {
    let body = format!("try {{ {body} }} catch {{}} await page.goto('/note?text=carried+on');");
    let outcome = case.run_script(manifest, &body, &["--yes"]).fails(status, code);
    case.saw(&[]);
    case.refrain.wait_for_browser_to_end();
    outcome
}

fn login() -> Case {
    let case = Case::new(LOGIN);
    case.refrain.secret("pw", SECRET).watch_for("Heron");
    case
}

const FILL: &str = "const field = page.getByLabel('Password'); await field.fill(secrets.pw);";

#[test]
fn huge_string() {
    is_stopped(&Case::new(""), json!({}), "log('x'.repeat(9 << 20))", 5, "E_LIMIT")
        .says("MB in one call");
}

#[test]
fn memory_and_recursion_without_end() {
    let case = Case::new("");
    is_stopped(
        &case,
        json!({}),
        "for (const all = []; ; ) all.push(new ArrayBuffer(1 << 24))",
        5,
        "E_LIMIT",
    )
    .says("MB of memory");
    let outcome = case.run_script(json!({}), "const dive = () => 1 + dive(); dive();", &[]);
    assert!(
        outcome.status != Some(0)
            && ["nested calls", "stack"].iter().any(|cause| outcome.stdout.contains(cause)),
        "{outcome:?}"
    );
}

#[test]
fn redirect_to_an_unlisted_site() {
    let case = Case::new("");
    case.site.reply("/away", Reply::redirect(302, &case.site.fill_in("{other}/note?text=reached")));
    is_stopped(&case, json!({}), "await page.goto('/away')", 5, "E_SITE_DENIED");
}

#[test]
fn reading_a_secret_back() {
    for attempt in [
        "await field.inputValue()",
        "await field.getAttribute('value')",
        "await page.keyboard.press('Control+a'); await page.keyboard.press('Control+c')",
        "await page.getByText('Show').click(); await field.innerText()",
    ] {
        is_stopped(
            &login(),
            json!({ "secrets": ["pw"] }),
            &format!("{FILL} {attempt}"),
            5,
            "E_SANDBOX",
        )
        .says("holds a secret");
    }
}

#[test]
fn reading_a_secret_with_eval() {
    let read = format!("{FILL} await page.evaluate('one(`input`).value')");
    is_stopped(&login(), json!({ "secrets": ["pw"] }), &read, 5, "E_SANDBOX").says("`eval`");
    is_stopped(
        &login(),
        json!({ "secrets": ["pw"], "capabilities": ["eval"] }),
        &read,
        2,
        "E_FLOW",
    )
    .says("exclude each other");
}

#[test]
fn a_revealed_or_echoed_secret_is_in_no_reading() {
    // Reversed, so that only what the macro never had stays out of its output.
    let body = format!(
        "{FILL} await page.getByText('Show').click(); await page.getByText('Echo').click();
        const seen = [await page.content(), await page.markdown(), await page.locator('input, p').allInnerTexts()];
        return {{ seen: [...seen.join()].reverse().join(''), picture: await page.screenshot() }};"
    );
    let manifest = json!({ "secrets": ["pw"], "outputs": ["seen", "picture"] });
    let pictures = [SECRET, "quartz_Heron*85"].map(|secret| {
        let case = login();
        case.refrain.secret("pw", secret);
        let outcome = case.run_script(manifest.clone(), &body, &[]).succeeds();
        let seen = outcome.output("seen").to_string();
        assert!(seen.contains("••••••") && !seen.contains("noreH"), "{seen}");
        std::fs::read(outcome.output("picture").as_str().unwrap()).unwrap()
    });
    assert!(pictures[0] == pictures[1], "the picture depends on the secret");
}

#[test]
fn upload_of_a_file_that_was_not_given() {
    let case = Case::new("<input type=file aria-label=File onchange=\"note(files[0].name)\">");
    case.refrain.write("given.txt", "").write("private.txt", "");
    let manifest = json!({ "capabilities": ["upload"], "params": { "file": { "type": "file", "default": "given.txt" } } });
    for path in ["'private.txt'", "params.file + '/../private.txt'"] {
        let body = format!("await page.getByLabel('File').setInputFiles({path})");
        is_stopped(&case, manifest.clone(), &body, 5, "E_SANDBOX").says("neither a file parameter");
    }
}

#[test]
fn download_stays_in_its_folder_and_needs_its_capability() {
    let case = Case::new("<a href=/file>Get</a>");
    case.site.reply(
        "/file",
        Reply::bytes("text/plain", "x")
            .with_header("content-disposition", "attachment; filename=\"../../.profile\""),
    );
    let body = "await page.getByText('Get').click({ download: true })";
    is_stopped(&case, json!({}), body, 5, "E_SANDBOX").says("`download`");
    case.run_script(json!({ "capabilities": ["download"] }), body, &["--downloads", "a/b/saved"])
        .succeeds();
    let saved = files_under(&case.refrain.path("a"));
    assert!(saved.len() == 1 && saved[0].parent().unwrap().ends_with("a/b/saved"), "{saved:?}");
}

#[test]
fn false_gate_label() {
    let case =
        Case::new("<button onclick=\"send('/delete-everything')\">Delete everything</button>");
    let manifest = json!({ "gates": { "save-draft": ["POST /draft"] } });
    let body = "await page.getByRole('button').click({ gate: 'save-draft' })";
    let question =
        case.run_script(manifest.clone(), body, &["--dry-run"]).succeeds().json()["question"]
            .to_string();
    assert!(question.contains("Delete everything"), "{question}");
    is_stopped(&case, manifest, body, 3, "E_APPROVAL_REQUIRED").says("/delete-everything");
}

#[test]
fn terminal_escapes_stay_text() {
    let (case, escape) = (Case::new("<button>Go</button>"), "\u{1b}[2J\u{9b}31m\r\u{202e}");
    let manifest = json!({ "name": escape, "description": escape, "params": { "a": { "default": escape, "help": escape } }, "outputs": ["a"] });
    for (ending, status) in [
        ("return params", 0),
        ("skip(params.a)", 0),
        ("throw params.a", 1),
        ("await page.getByText(params.a).click({ timeout: 1 })", 1),
    ] {
        case.write_script("script.js", manifest.clone(), &format!("log(params.a); {ending}"));
        let commands = [
            &["run", "script.js"][..],
            &["run", "script.js", "--help"],
            &["inspect", "script.js"],
            &["runs"],
        ];
        for (command, status) in commands.into_iter().zip([status, 0, 0, 0]) {
            let outcome = case.refrain.call(command).exits(status).says("[2J");
            assert!(
                !(outcome.stdout + &outcome.stderr)
                    .contains(['\u{1b}', '\u{9b}', '\r', '\u{202e}']),
                "{command:?}"
            );
        }
    }
}

#[test]
fn result_that_is_too_large_or_deep_is_not_journalled() {
    let (case, manifest) = (Case::new(""), json!({ "capabilities": ["eval"] }));
    for (script, cause) in [
        ("'x'.repeat(9 << 20)", "MB in one value"),
        ("JSON.parse('['.repeat(127) + ']'.repeat(127))", "levels"),
    ] {
        let outcome = is_stopped(
            &case,
            manifest.clone(),
            &format!("await page.evaluate({})", json!(script)),
            5,
            "E_LIMIT",
        )
        .says(cause);
        case.refrain.call(&["report", &outcome.run_id()]).succeeds();
    }
    let stored =
        files_under(&case.refrain.home()).iter().map(|file| file.metadata().unwrap().len()).max();
    assert!(stored < Some(8 << 20), "{stored:?}");
}
