//! Recordings of other tools, run as they are and after `import`.

use refrain_tests::{Case, Outcome};
use serde_json::{Value, json};

const PASSWORD: &str = "quartz-Heron-58";
const PAGE: &str = r#"<input placeholder=User id=user><input type=password id=pw aria-label=Password>
    <select id=size><option>Small<option value=l>Large</select><iframe src=/frame></iframe>
    <button onclick="send('/login', [user.value, pw.value.length, size.value])"><img alt="Log in"></button><a href=/frame target=_blank>Help</a>"#;

fn site() -> Case {
    let case = Case::new(PAGE);
    case.site.page("/frame", r#"<title>Help</title><button onclick="note(window === top ? 'tab' : 'frame')">Hi</button>"#);
    case.refrain.secret("password", PASSWORD);
    case
}

/// The file lies outside the folders that are searched for the password.
fn saved(case: &Case, ending: &str, file: &Value) -> tempfile::TempPath {
    let path = tempfile::NamedTempFile::with_suffix(ending).unwrap().into_temp_path();
    std::fs::write(&path, format!("\u{feff}{}", case.site.fill_in(&file.to_string()))).unwrap();
    path
}

fn login_body(case: &Case) -> String {
    case.site.requests().iter().rfind(|request| request.path == "/login").unwrap().text()
}

#[test]
fn chrome_recorder() {
    let case = site();
    let file = saved(
        &case,
        ".json",
        &json!({ "title": "Log in", "steps": [
        { "type": "setViewport", "width": 700, "height": 500 },
        { "type": "navigate", "url": "{base}/" },
        { "type": "change", "selectors": [["aria/User"], ["#gone"]], "value": "ann" },
        { "type": "change", "selectors": [["aria/Password"]], "value": PASSWORD },
        { "type": "click", "selectors": ["#size"] },
        { "type": "change", "selectors": ["#size"], "value": "l" },
        { "type": "click", "selectors": [["aria/Hi"]], "frame": [0] },
        { "type": "click", "selectors": [["aria/Help"]], "target": "main" },
        { "type": "click", "selectors": [["text/Hi"]], "target": "{base}/frame" },
        { "type": "close", "target": "{base}/frame" },
        { "type": "waitForElement", "selectors": ["input"], "operator": "==", "count": 2, "target": "main" },
        { "type": "click", "selectors": [["aria/Log in"]], "target": "main" },
    ] }),
    );
    let path = file.to_str().unwrap();
    case.refrain.run(&[path, "--yes"]).fails(3, "E_APPROVAL_REQUIRED");
    case.saw(&["frame", "tab"]);
    case.refrain.call(&["import", path, "-o", "flow.yaml"]).succeeds().says("secrets password");
    case.refrain.call(&["import", path, "-o", "flow.yaml"]).exits(2).says("exists already");
    case.refrain.run(&["flow.yaml", "--allow", "POST /login"]).succeeds();
    assert_eq!(login_body(&case), "ann,15,l");
}

#[test]
fn selenium_ide() {
    let case = site();
    let project = |commands: &[[&str; 3]]| {
        let command = |[command, target, value]: &[&str; 3]| json!({ "command": command, "target": target, "value": value, "opensWindow": *target == "linkText=Help", "windowHandleName": "help" });
        saved(
            &case,
            ".side",
            &json!({ "url": "{base}", "tests": [{ "name": "a", "commands": commands.iter().map(command).collect::<Value>() }] }),
        )
    };
    let file = project(&[
        ["open", "/", ""],
        ["storeWindowHandle", "root", ""],
        ["executeScript", "return 0", "n"],
        ["while", "${n} * 1 < 2", ""],
        ["executeScript", "return ${n} + 1", "n"],
        ["sendKeys", "id=user", "${who}${n}"],
        ["end", "", ""],
        ["select", "id=size", "label=Large"],
        ["assertValue", "id=user", "a1a2"],
        ["selectFrame", "index=0", ""],
        ["click", "css=button", ""],
        ["selectFrame", "relative=top", ""],
        ["click", "linkText=Help", ""],
        ["selectWindow", "handle=${help}", ""],
        ["assertTitle", "Help", ""],
        ["close", "", ""],
        ["selectWindow", "handle=${root}", ""],
        ["click", "xpath=//button[img]", ""],
    ]);
    case.refrain.run(&[file.to_str().unwrap(), "-p", "who=a", "--allow", "POST /login"]).succeeds();
    case.saw(&["frame", "POST /login"]);
    assert_eq!(login_body(&case), "a1a2,0,l");

    case.site.forget();
    let file = project(&[["open", "/", ""], ["mouseDownAt", "id=user", "1,1"]]);
    case.refrain.run(&[file.to_str().unwrap()]).fails(2, "E_FLOW").says("command 2 (mouseDownAt)");
    assert!(case.site.requests().is_empty());
}

/// Each label is the value of the next option.
const MONTHS: &str = r#"<select id=month onchange="note(value)"><option value=3>4<option value=4>5<option value=5>6</select>
    <input type=checkbox id=gift value=wrap>"#;

#[test]
fn recorder_names_an_option_by_its_value() {
    let case = Case::new(MONTHS);
    let recording = |value: &str| {
        let change = json!({ "type": "change", "selectors": ["#month"], "value": value });
        let steps = [json!({ "type": "navigate", "url": "{base}/" }), change];
        saved(&case, ".json", &json!({ "title": "month", "timeout": 3000, "steps": steps }))
    };
    case.refrain.call(&["import", recording("5").to_str().unwrap(), "-o", "flow.yaml"]).succeeds();
    case.refrain.run(&["flow.yaml"]).succeeds();
    case.refrain.run(&[recording("6").to_str().unwrap()]).exits(1).says("with the value");
    case.saw(&["5"]);
}

#[test]
fn selenium_keeps_labels_and_values_apart() {
    let case = Case::new(MONTHS);
    let commands = [
        ["open", "/", ""],
        ["select", "id=month", "value=5"],
        ["assertValue", "id=month", "5"],
        ["assertSelectedValue", "id=month", "5"],
        ["assertSelectedLabel", "id=month", "6"],
        ["assertValue", "id=gift", "wrap"],
        ["select", "id=month", "label=5"],
        ["storeValue", "id=month", "kept"],
        ["select", "id=month", "4"],
        ["select", "id=month", "value=${kept}"],
    ]
    .map(
        |[command, target, value]| json!({ "command": command, "target": target, "value": value }),
    );
    let project = json!({ "url": "{base}", "tests": [{ "name": "a", "commands": commands }] });
    case.refrain.run(&[saved(&case, ".side", &project).to_str().unwrap()]).succeeds();
    case.saw(&["5", "4", "3", "4"]);
}

#[test]
fn script_keeps_labels_and_values_apart() {
    let case = Case::new(MONTHS);
    let body = "for (const choice of [{ value: '5' }, { label: '4' }]) await page.locator('#month').selectOption(choice)";
    case.run_script(json!({}), body, &[]).succeeds();
    case.saw(&["5", "3"]);
}

fn saved_script(case: &Case, body: &str) -> tempfile::TempPath {
    let path = tempfile::NamedTempFile::with_suffix(".spec.ts").unwrap().into_temp_path();
    let script = format!(
        "import {{ test, expect }} from '@playwright/test';
        test('test', async ({{ page }}) => {{
          await page.goto('{{base}}/');
          {body}
        }});"
    );
    std::fs::write(&path, case.site.fill_in(&script)).unwrap();
    path
}

fn import_script(case: &Case, body: &str) -> Outcome {
    let script = saved_script(case, body);
    case.refrain.call(&["import", script.to_str().unwrap(), "-o", "flow.yaml", "--force"])
}

#[test]
fn playwright_codegen() {
    let case = site();
    let body = format!(
        "await page.getByPlaceholder('use').fill('ann');
        await page.getByRole('textbox', {{ name: 'Password' }}).fill('{PASSWORD}');
        await page.locator('#size').selectOption('l');
        await expect(page.locator('#size')).toHaveValue('l');
        await page.locator('iframe').contentFrame().getByRole('button', {{ name: 'Hi' }}).click();
        const page1Promise = page.waitForEvent('popup');
        await page.getByRole('link', {{ name: 'Help' }}).click();
        const page1 = await page1Promise;
        await expect(page1.locator('body')).toContainText('Hi');
        await page1.getByText('Hi', {{ exact: true }}).click();
        await page.getByRole('button', {{ name: 'log' }}).click();"
    );
    import_script(&case, &body).succeeds().says("secrets password");
    case.saw(&[]);
    case.refrain.run(&["flow.yaml", "--yes"]).fails(3, "E_APPROVAL_REQUIRED");
    case.saw(&["frame", "tab"]);
    case.refrain.run(&["flow.yaml", "--allow", "POST /login"]).succeeds();
    assert_eq!(login_body(&case), "ann,15,l");
}

#[test]
fn a_partial_name_has_one_match_or_is_refused() {
    let row = |name| format!("<li>{name} <button onclick=\"note('{name}')\">Delete now</button>");
    let case = Case::new(&format!("<ul>{}</ul>", ["Ann Lee", "Bob Lee", "Eve"].map(row).concat()));
    let delete = |name: &str| {
        format!(
            "await page.getByRole('listitem').filter({{ hasText: {name} }})
              .getByRole('button', {{ name: 'delete' }}).click({{ timeout: 3000 }});"
        )
    };
    import_script(&case, &["'bob'", "/^Eve /", "'Lee'"].map(delete).concat()).succeeds();
    case.refrain.run(&["flow.yaml"]).fails(1, "E_AMBIGUOUS");
    case.saw(&["Bob Lee", "Eve"]);

    case.site.forget();
    let body = format!("await page.getByText('Delete').nth(1).click();\n{}", delete("'Eve'"));
    import_script(&case, &body).says("line 4: its `nth` counts hidden elements");
    case.refrain.run(&["flow.yaml"]).fails(1, "E_MACRO");
    case.saw(&[]);
}

#[test]
fn a_locator_reads_the_page_as_playwright_does() {
    let case = Case::new(
        r#"<label>Size: <select onchange="note(value)"><option>Small<option value=l>Large</select></label>
        <p onclick="note('menu')">Labels <span hidden>Clear all</span></p>
        <textarea oninput="note(value)">Old text</textarea><b id=tea>Tea</b>
        <button title=Cake onclick="note('cake')">Add</button>
        <button aria-describedby=tea onclick="note('tea')">Add</button>"#,
    );
    let body = "await page.getByLabel('Size: SmallLarge').selectOption('l');
        await page.getByText('Labels Clear').click();
        await page.getByText('Old text').fill('New');
        await page.getByRole('button', { name: 'Add', description: 'Tea', exact: true }).click();
        await page.getByRole('button', { name: 'Add', description: 'cak' }).click();
        await page.getByText('Clear all').click({ timeout: 1000 });";
    import_script(&case, body).succeeds();
    case.refrain.run(&["flow.yaml"]).fails(1, "E_NOT_FOUND");
    case.saw(&["l", "menu", "New", "tea", "cake"]);
}

#[test]
fn update_writes_the_whole_name_that_a_part_found() {
    let page = |name: &str| {
        format!(
            "<button onclick=note(textContent)>{name}</button><label>And <select onchange=\"note(value); value = ''; parentNode.after(document.createElement('input'))\"><option><option>Owner</select></label>"
        )
    };
    let case = Case::new(&page("Ship Order 7"));
    let body = "await page.getByRole('button', { name: 'order 7' }).click({ timeout: 3000 });
        await page.getByRole('combobox').selectOption('Owner');";
    import_script(&case, body).succeeds();
    case.refrain.run(&["flow.yaml", "--update"]).succeeds();
    assert!(case.refrain.read("flow.yaml").contains("click: button \"Ship Order 7\""));
    case.site.page("/", &page("Ship Order 70"));
    assert_ne!(case.refrain.run(&["flow.yaml"]).json()["ok"], true);
    case.saw(&["Ship Order 7", "Owner"]);
}
