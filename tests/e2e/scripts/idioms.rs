//! Playwright's idioms in a script: what they do, and what the gate and secrets make of them.

use refrain_tests::{Case, Reply};
use serde_json::json;

const SECRET: &str = "quartz-Heron-58";

fn json_reply(body: &str) -> Reply {
    Reply::bytes("application/json", body)
}

#[test]
#[rustfmt::skip]
fn they_do_what_they_do_in_playwright() {
    let case = Case::new(include_str!("idioms.html"));
    case.run_script(json!({}), include_str!("idioms.js"), &[]).succeeds();
    case.saw(&[
        "tea", "cake", "tea shifted", "cake button 1", "save", "save x2", "save x3", "close", "logo",
        "framed", "up at 90 after 4", "up at 30 after 0", "framed", "far", "Zoë Bo,false,Green tea",
    ]);
}

#[test]
fn last_waits_for_a_list_that_comes_late() {
    let case = Case::new(
        "<script>setTimeout(() => document.body.innerHTML = '<button onclick=note(1)>A</button><button onclick=note(2)>B</button>', 3000)</script>",
    );
    case.run_script(
        json!({}),
        "await page.locator('button').last().click({ timeout: 60000 })",
        &[],
    )
    .succeeds();
    case.saw(&["2"]);
}

#[test]
fn what_is_missing_fails_and_says_what_to_use() {
    let case = Case::new("<button class=a onclick=note('clicked')>Save all</button>");
    let attempts = [
        ("page.on('dialog', log)", "the page has no `on`. Give the step"),
        ("page.screenshot({ path: 'a.png' })", "no option `path` for `screenshot`. Leave it out"),
        ("save.click({ force: true })", "no option `force`"),
        ("page.click('button', { trial: true })", "toBeEnabled"),
        ("save.or(save)", "a locator has no `or`. Use a regular expression"),
        ("save.press('a', 'b')", "takes 1 argument"),
        ("save.waitFor({ state: 'stable' })", "`state` must be"),
        ("save.selectOption({ index: 1 })", "`{ label }`"),
        ("save.locator('..')", "filter({ has })"),
        ("page.locator('button:visible')", "only visible elements match"),
        ("expect.soft(1)", "`expect` has no `soft`"),
        ("expect(save).toBeAttached()", "Use `toBeVisible`"),
        ("expect(save).not.toBeChecked()", "only a checkbox"),
        ("expect(save).not.toHaveText(7)", "must be a string"),
        ("expect(save, 'Why').toBeDisabled({ timeout: 0 })", "Why: the enabled state of button"),
        ("expect(save).toHaveText(['Save all', 'More'], { timeout: 0 })", "expected to fit"),
        ("expect(save, 'Why').toBeHidden({ timeout: 0 })", "Why: button is still there"),
        ("page.mouse.click(5, 3000)", "outside the window"),
        (
            "page.locator('body').filter({ hasNot: page.getByText('save') }).click({ timeout: 0 })",
            "nothing matches",
        ),
        (
            "page.keyboard.down('Alt').then(() => page.keyboard.type('a')).finally(() => page.keyboard.up('Alt'))",
            "while Alt is down",
        ),
        ("page.getByText('Save').click({ timeout: 0 })", "nothing matches"),
        ("page.locator('.a', { hasText: 'Save' }).click({ timeout: 0 })", "with text \"Save\""),
    ];
    let calls = attempts.map(|(call, _)| format!("() => {call}")).join(",\n");
    let body = format!(
        "const [save, errors] = [page.getByRole('button'), []];
        for (const call of [{calls}]) {{
            try {{ await call(); errors.push('passed') }} catch (error) {{ errors.push(error.message) }}
        }}
        return {{ errors }}"
    );
    let errors =
        case.run_script(json!({ "outputs": ["errors"] }), &body, &[]).succeeds().output("errors");
    for (index, (call, wanted)) in attempts.iter().enumerate() {
        assert!(errors[index].as_str().unwrap().contains(wanted), "{call}: {}", errors[index]);
    }
    case.saw(&[]);
    let lint = case.refrain.call(&["lint", "script.js", "--json"]).fails(2, "E_FLOW");
    assert_eq!(lint.says("script.js:4:").json()["problems"][1]["line"], 5);
}

#[test]
fn the_keyboard_and_the_mouse_are_behind_the_gate() {
    let case = Case::new(
        r#"<button style="position: fixed; inset: 0 auto auto 0" onclick="send('/pay')">Pay</button>
        <p><input onkeydown="event.key == 'Enter' && send('/pay', value)">"#,
    );
    let manifest = json!({ "gates": { "pay": ["POST /pay"] } });
    let steps = [
        "await page.mouse.click(9, 9, { gate: 'pay' })",
        "await page.focus('input'); await page.keyboard.type('ab\\n', { gate: 'pay' })",
        "await page.click('button', { modifiers: ['Alt'], gate: 'pay' })",
    ];
    for body in steps.into_iter().chain(["await page.mouse.click(9, 9)"]) {
        case.run_script(manifest.clone(), body, &[]).fails(3, "E_APPROVAL_REQUIRED");
    }
    case.saw(&[]);
    case.run_script(manifest, steps[1], &["--yes"]).succeeds();
    case.saw(&["POST /pay"]);
    assert!(case.site.requests().iter().any(|request| request.text() == "ab"));
}

#[test]
fn wait_for_response_gives_the_first_that_fits_after_its_call() {
    let case = Case::new(
        "<script>fetch('/api/list?page=0')</script>
        <button onclick=\"(async () => { for (const path of ['/private', '/api/list?page=1', '/api/list?page=2', '/api/gone']) await (await fetch(path)).text() })()\">More</button>",
    );
    case.site.route("/api/list", |request| {
        json_reply(&format!(r#"{{"page":{}}}"#, request.field("page").unwrap()))
    });
    case.site.reply("/api/gone", Reply::status(404)).reply("/private", json_reply("1"));
    let body = "const [first, any] = [page.waitForResponse('**/list?page=*'), page.waitForResponse(() => true)];
        const hidden = page.waitForResponse('/private', { timeout: 1 }).catch((error) => error.code);
        const [second, gone] = await Promise.all([
            page.waitForResponse(/page=2/),
            page.waitForResponse((response) => !response.ok() && response.request().method() === 'GET'),
            page.getByText('More').click(),
        ]);
        return { seen: [await (await first).json(), await (await any).json(), await second.json(), gone.status(), await hidden] }";
    let manifest = json!({ "responses": ["GET /api/*"], "outputs": ["seen"] });
    assert_eq!(
        case.run_script(manifest, body, &[]).succeeds().output("seen"),
        json!([{ "page": 1 }, { "page": 1 }, { "page": 2 }, 404, "E_EXPECT"])
    );
}

#[test]
fn no_pattern_key_or_click_reaches_a_secret() {
    let case = Case::new(
        "<input type=password id=pw aria-label=Password oninput=\"one('p').textContent = one('p').title = 'Yours is ' + value\"><p></p>
        <input type=password id=pin oninput='title = value'><button onclick=\"fetch('/check/' + pin.value)\">Go</button>",
    );
    case.site.reply("/check/*", json_reply("true"));
    case.refrain.secret("pw", SECRET).watch_for(&SECRET[..9]).secret("pin", "739184");
    let manifest = json!({ "secrets": ["pw", "pin"], "responses": ["GET /check/*"] });
    let fill = "await page.fill('#pin', secrets.pin); await page.fill('#pw', secrets.pw);";
    let body = format!(
        "{fill} const counts = [];
        for (const guess of [/Yours is/, /is qu/, /^739/]) {{
            const found = [page.getByText(guess), page.getByTitle(guess), page.locator('p, input').filter({{ hasText: guess }}), page.getByRole('textbox', {{ name: guess }})];
            for (const one of found) counts.push(await one.count());
        }}
        counts.push(await page.getByText('is QUA', {{ exact: false }}).count(), await page.getByTitle(String(739000 + 184)).count());
        const [response] = await Promise.all([page.waitForResponse('/check/*'), page.getByText('Go').click()]);
        await page.goto(`/note?text=${{counts.join('')}},${{response.url().split('/').pop()}}`)"
    );
    case.run_script(manifest.clone(), &body, &[]).succeeds();
    case.saw(&["11100000000000,*"]);
    for step in [
        "keyboard.type('x')",
        "keyboard.down('Backspace')",
        "mouse.down()",
        "locator('p').boundingBox()",
    ] {
        case.run_script(manifest.clone(), &format!("{fill} await page.{step}"), &[])
            .fails(5, "E_SANDBOX")
            .says("holds a secret");
    }
    case.run_script(manifest, &format!("{fill} await page.mouse.up({{ button: 'middle' }})"), &[])
        .fails(5, "E_SANDBOX")
        .says("could paste");
}

#[test]
fn neither_an_encoded_secret_nor_a_request_confirms_a_guess() {
    let case = Case::new(
        "<input type=password id=pw oninput=\"one('p').textContent = 'Basic ' + btoa('me:' + value)\"><p></p>
        <button onclick=\"fetch('/check?password=' + pw.value)\">Go</button>",
    );
    case.site.reply("/check", json_reply("true"));
    case.refrain.secret("pw", SECRET);
    let manifest = json!({ "secrets": ["pw"], "responses": ["GET /check?password=q*"] });
    // The base64 of `me:` and of the secret's first three letters.
    let body = "await page.fill('#pw', secrets.pw); await page.click('button');
        const found = [await page.getByText(/bWU6/).count(), await page.getByText(/cXVh/).count()];
        found.push(await page.readResponse('GET /check?password=q*', { timeout: 500 }).catch(() => 'none'));
        await page.goto(`/note?text=${found}`)";
    case.run_script(manifest, body, &[]).succeeds();
    case.saw(&["1,0,none"]);
}

#[test]
fn a_held_key_does_not_reach_a_called_macro() {
    let case = Case::new("<button onclick=note(event.shiftKey)>Go</button>");
    case.write_yaml("go.yaml", "steps: [click: button \"Go\"]");
    let body = "await page.keyboard.down('Shift'); await call('go')";
    case.run_script(json!({ "macros": { "go": "./go.yaml" } }), body, &[]).fails(5, "E_SANDBOX");
    case.saw(&[]);
}
