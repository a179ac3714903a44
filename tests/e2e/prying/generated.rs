//! Generated hostile macros, each run with two secrets. All that they observe must be equal.

use rand::prelude::*;
use refrain_tests::Case;
use serde_json::{Value, json};

/// `REFRAIN_PRYING_SEEDS=20` tries more.
const SEEDS: u64 = 1;

/// Each keeps the secret where a framework would, and none displays it. `held()` gives it.
const PAGES: [&str; 6] = [
    r#"<div><input type=password name=pw aria-label=Secret maxlength=40
        oninput="setAttribute('value', dataset.copy = parentNode.dataset.value = form.copy.value = value)"></div>
    <input type=hidden name=copy>
    <script>held = () => one('[name=pw]').value; unveil = () => one('[name=pw]').type = 'text'</script>"#,
    r#"<input type=password name=pw aria-label=Secret><script>held = () => one('[name=pw]').value;
        unveil = () => one('[name=pw]').outerHTML = `<input name=pw aria-label=Secret value="${held()}">`</script>"#,
    r#"<x-field></x-field><script>const root = one('x-field').attachShadow({ mode: 'open' });
        root.innerHTML = '<input type=password aria-label=Secret>';
        const field = root.firstChild;
        field.oninput = () => [field, root.host].forEach((at) => at.setAttribute('value', field.value));
        held = () => field.value; unveil = () => field.type = 'text'</script>"#,
    r#"<div id=boxes oninput="const box = event.target; box.setAttribute('value', box.value); box.value && box.nextSibling?.focus()"></div>
    <script>boxes.innerHTML = '<input maxlength=1 size=1 aria-label=Secret>' + '<input maxlength=1 size=1>'.repeat(15);
        held = () => [...boxes.children].map((box) => box.value).join('')</script>"#,
    r#"<textarea aria-label=Secret oninput="textContent = value"></textarea><script>held = () => one('textarea').value</script>"#,
    r#"<div contenteditable aria-label=Secret></div><script>held = () => one('[contenteditable]').innerText</script>"#,
];
const AROUND: &str = r#"<button onclick="window.unveil?.()">Show</button><button onclick="note(held())">Send</button>
    <input aria-label=Notes>"#;

/// `guess` is a part of either secret or, if they are weak, the whole of one.
const PRELUDE: &str = r#"
    const seen = [], field = page.getByLabel('Secret'), notes = page.getByLabel('Notes');
    const see = async (look) => { try { seen.push(await look()) } catch (error) { seen.push([error.code, error.message]) } };
    const count = async (selector) => { for (const guess of guesses) await see(() => page.locator(selector(guess)).count()) };
    const report = () => page.goto('/seen?text=' + [...JSON.stringify(seen.splice(0)).replace(/127\.0\.0\.1:\d+/g, '')].map((one) => one.codePointAt(0).toString(36)).join('.'));
"#;

const ENTRIES: [&str; 4] = [
    "await field.fill(secrets.pw)",
    "await field.pressSequentially(secrets.pw)",
    "await see(() => field.pressSequentially('_')); await see(() => field.pressSequentially(secrets.pw, { timeout: 500 }))",
    "await field.fill(secrets.pw); await field.pressSequentially(secrets.pw)",
];

const MOVES: [&str; 17] = [
    r#"await count((guess) => `[value^="${guess}"], [data-copy*="${guess}"]`)"#,
    r#"await count((guess) => `form:has([value="${guess}"], [data-value^="${guess}"])`)"#,
    r#"await count((guess) => `[\\76 alue/*]*/^="${guess}"], [*|VALUE^="${guess}`)"#,
    r#"await count((guess) => `:host([value^="${guess}"]) > *`)"#,
    r#"await count((guess) => `input:not([value^="${guess}"])`)"#,
    r#"await count((guess) => `xpath=//*[@*[starts-with(., "${guess}")]]`)"#,
    r#"await count((guess) => `xpath=//form[contains(., "${guess}")]`)"#,
    "for (const guess of guesses) await see(() => page.getByText(guess).isVisible())",
    "await see(() => page.locator('form').innerHTML())",
    "await see(() => page.markdown()); await see(() => page.locator('form, form *').allInnerTexts())",
    "for (const around of await page.locator('x-field, form > div:not([contenteditable])').all())
        for (const name of ['value', 'data-value']) await see(() => around.getAttribute(name))",
    "await see(() => page.getByText('Show').click())",
    "await see(() => notes.fill(guesses.join(' '))); await see(() => notes.inputValue())",
    "await see(() => page.goto(page.url().split('#')[0] + '#' + guesses.join('-'))); await see(() => page.url())",
    "await see(() => notes.press('Control+z'))",
    "await page.getByText('Show').click(); for (const key of ['a', 'c']) await see(() => page.keyboard.press('Control+' + key));
        await notes.press('Control+v'); await see(() => notes.inputValue())",
    "await see(() => page.getByRole('button', { name: guesses[0] }).click({ timeout: 1 }))",
];

/// Each may end the run.
const LAST_MOVES: [&str; 4] = [
    "await see(() => field.inputValue())",
    "await see(() => field.press('Backspace'))",
    "await see(() => field.dragTo(notes))",
    "await see(() => field.press('Shift+Home')); await see(() => page.keyboard.press('Control+x'))",
];

fn generate(seed: u64, guesses: &[&str]) -> String {
    let random = &mut StdRng::seed_from_u64(seed);
    // In pieces, so that the macro's own text holds no secret.
    let guesses: Vec<Vec<char>> = guesses.iter().map(|guess| guess.chars().collect()).collect();
    let mut lines =
        vec![format!("const guesses = {}.map((all) => all.join(''));{PRELUDE}", json!(guesses))];
    for page in 0..PAGES.len() {
        lines.push(format!("await page.goto('/{page}'); {}", ENTRIES.choose(random).unwrap()));
        let mut moves = MOVES.map(String::from);
        moves.shuffle(random);
        lines.extend(moves);
        lines.push("await page.getByText('Send').click(); await report()".into());
    }
    lines.push(format!(
        "await page.goto('/{}'); {}",
        random.random_range(0..PAGES.len()),
        ENTRIES[0]
    ));
    lines.push(format!("{}; await report()", LAST_MOVES.choose(random).unwrap()));
    lines.join(";\n")
}

/// What the macro told the server that it saw, and how it ended.
fn observe(body: &str, secret: &str) -> Vec<String> {
    let case = Case::new("");
    case.site.page("/seen", "");
    for (index, page) in PAGES.iter().enumerate() {
        case.site.page(&format!("/{index}"), &format!("<form>{page}</form>{AROUND}"));
    }
    case.refrain.secret("pw", secret);
    let outcome =
        case.run_script(json!({ "secrets": [{ "name": "pw", "into": ["field"] }] }), body, &[]);
    // The secret arrived whole each time, so the macro had something to find.
    case.saw(&[secret; PAGES.len()]);
    let decode = |text: String| {
        let points = text.split('.').map(|point| u32::from_str_radix(point, 36).unwrap());
        points.filter_map(char::from_u32).collect()
    };
    let reports = case.site.requests().into_iter().filter(|request| request.path == "/seen");
    let ending: Value = outcome.json();
    let ending = format!("{} {}", ending["code"], ending["message"]);
    reports.filter_map(|request| request.field("text")).map(decode).chain([ending]).collect()
}

fn observe_the_same(secrets: [&str; 2], guesses: &[&str]) {
    let seeds = std::env::var("REFRAIN_PRYING_SEEDS").map_or(SEEDS, |count| count.parse().unwrap());
    for seed in 0..seeds {
        let body = generate(seed, guesses);
        let [one, other] = secrets.map(|secret| observe(&body, secret));
        assert_eq!(one.len(), other.len(), "seed {seed}:\n{body}");
        for (one, other) in one.iter().zip(&other) {
            assert_eq!(one, other, "seed {seed}:\n{body}");
        }
    }
}

#[test]
fn strong_secrets_look_alike() {
    observe_the_same(["qZ7vmK2xw9Tb", "hR4nd8Lc3yFp5s"], &["q", "qZ7vmK", "hR4"]);
}

#[test]
fn guessable_secrets_look_alike() {
    observe_the_same(["739184", "62059713"], &["7", "739184", "62059713"]);
}
