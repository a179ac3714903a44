//! Macros in JavaScript and TypeScript.

mod idioms;

use refrain_tests::{Case, Reply};
use serde_json::json;

const FORM: &str = r#"<title>Order</title><h2>Billing</h2><label>Name <input></label><label><input type=checkbox> Gift</label>
    <select aria-label=Size><option>Small<option value=l>Large</select>
    <ul><li><b>Tea</b> <button onclick="note('tea')">Add</button><li><b>Cake</b> <button onclick="note('cake')">Add</button></ul>
    <button onclick="setTimeout(() => show('Paid'), 900); send('/pay', one('input').value)">Pay</button>"#;

#[test]
fn a_playwright_user_can_guess_it() {
    let case = Case::new(FORM);
    let manifest = json!({ "params": { "names": "list" }, "gates": { "pay": ["POST /pay"] }, "outputs": ["seen"] });
    let body = r#"await page.getByLabel("Name").fill(params.names.join("+"));
        await page.getByRole("checkbox", { name: "Gift" }).check();
        await page.getByLabel("Size").selectOption({ value: "l" });
        await page.getByRole("listitem").filter({ hasText: "Cake" }).getByRole("button").click();
        for (const row of await page.locator("li").all()) await row.getByText("Add").click();
        await page.getByRole("button").last().click({ gate: "pay" });
        await expect(page.locator("p")).toHaveText(/^Pa/);
        await expect(page.getByLabel("Gift")).toBeChecked();
        await expect(page.getByText("Failed")).not.toBeVisible();
        await expect(page).toHaveURL("**/");
        console.log({ at: page.urlParts().path });
        return { seen: [await page.title(), await page.locator("li").count(), await page.getByLabel("Size").inputValue(), { no: null }] };"#;
    let outcome = case
        .run_script(manifest, body, &["-p", "names=a", "-p", "names=b", "--approve", "pay"])
        .succeeds();
    assert_eq!(outcome.output("seen"), json!(["Order", 2, "Large", { "no": null }]));
    assert!(outcome.stderr.contains(r#"the macro says: {"at":"/"}"#));
    case.saw(&["cake", "tea", "cake", "POST /pay"]);
    assert_eq!(
        case.site.requests().iter().find(|request| request.path == "/pay").unwrap().text(),
        "a+b"
    );
}

#[test]
fn errors_name_the_scripts_own_line() {
    let case = Case::new(FORM);
    for (body, code, wanted) in [
        (
            "\nawait page.getByText('Gone').click({ timeout: 200 })",
            "E_NOT_FOUND",
            "(at script.js:4)",
        ),
        ("null.length", "E_MACRO", "(at script.js:3)"),
        ("\n\nexpect(1 + 1).toBe(3)", "E_EXPECT", "2 was expected to be 3 (at script.js:5)"),
        (
            "await page.getByText('Pay').click({ gates: 'pay' })",
            "E_MACRO",
            "there is no option `gates`",
        ),
        ("await page.getByLabel('Name').fill(7)", "E_MACRO", "must be a string"),
        ("await new Promise(() => {})", "E_MACRO", "dead lock"),
        ("await import('./other.js')", "E_MACRO", "other.js"),
    ] {
        case.run_script(json!({}), body, &[]).fails(1, code).says(wanted);
    }
    case.saw(&[]);
}

#[test]
fn typescript_keeps_its_lines_across_modules() {
    let case = Case::new(FORM);
    let helper = "interface Row {\n  name: string;\n}\nexport function check(row: Row): void {\n  throw new RangeError(row.name satisfies string);\n}";
    case.write_script(
        "main.ts",
        json!({}),
        "check({ name: 'Tea' } as const);\n} import { check } from './helper.js'; {",
    );
    case.refrain
        .write("helper.ts", helper)
        .run(&["main.ts"])
        .fails(1, "E_MACRO")
        .says("RangeError: Tea (at helper.ts:5)");
}

#[test]
fn a_failure_can_be_caught_but_not_forgotten() {
    let case = Case::new(FORM);
    let (missing, add) = (
        "page.getByText('Gone').click({ timeout: 200 })",
        "await page.getByText('Add').first().click()",
    );
    case.run_script(json!({}), &format!("{missing}; {add}"), &[]).fails(1, "E_NOT_FOUND");
    case.run_script(json!({}), missing, &[]).fails(1, "E_NOT_FOUND");
    case.saw(&[]);
    let caught = format!(
        "await {missing}.catch((error) => output('code', error.code)); try {{ await {missing} }} catch {{}} {add}"
    );
    assert_eq!(
        case.run_script(json!({ "outputs": ["code"] }), &caught, &[]).succeeds().output("code"),
        "E_NOT_FOUND"
    );
    case.saw(&["tea"]);
}

#[test]
fn its_clock_and_dice_differ_between_runs_and_not_in_a_replay() {
    let case = Case::new("");
    let body = "return { now: new Date().toISOString(), dice: Math.random() }";
    let [one, other] = [(); 2]
        .map(|()| case.run_script(json!({ "outputs": ["now", "dice"] }), body, &[]).succeeds());
    assert!(
        one.output("dice") != other.output("dice")
            && one.output("now").as_str() < other.output("now").as_str()
    );
}

#[test]
fn evaluate_is_behind_the_gate() {
    let case = Case::new(FORM);
    case.site.reply("POST /pay", Reply::status(201));
    let manifest = json!({ "capabilities": ["eval"], "gates": { "pay": ["POST /pay"] }, "outputs": ["status"] });
    let body = |options| {
        format!(
            "return {{ status: await page.evaluate(async (path) => (await send(path)).status, '/pay', {options}) }}"
        )
    };
    case.run_script(manifest.clone(), &body("{}"), &["--yes"]).fails(3, "E_APPROVAL_REQUIRED");
    case.saw(&[]);
    assert_eq!(
        case.run_script(manifest.clone(), &body("{ gate: 'pay' }"), &["--yes"])
            .succeeds()
            .output("status"),
        201
    );
    case.saw(&["POST /pay"]);
    let leave = "await page.evaluate(() => new Promise(() => location.assign('/note?text=left')))";
    case.run_script(manifest.clone(), leave, &[]).succeeds();
    case.run_script(manifest, "await page.evaluate('refrain()')", &[])
        .fails(1, "E_MACRO")
        .says("refrain is not defined");
}
