//! Flows made from the scripts of Playwright's codegen.
#![cfg(feature = "scripts")]

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;
use refrain_language::{Action, Flow, Input, Statement};
use refrain_recorder::import::{Imported, import};

const PASSWORD: &str = "quartz-Heron-58";

/// The body starts in line 4.
fn script(body: &str) -> String {
    format!(
        "import {{ test, expect }} from '@playwright/test';
test('Shop', async ({{ page }}) => {{
  await page.goto('https://shop.test/start');
{body}
}});"
    )
}

fn imported(body: &str) -> Imported {
    import(&script(body), None).unwrap()
}

fn read_back(imported: &Imported) -> Flow {
    let source = imported.flow.to_yaml();
    Flow::parse(&source).unwrap_or_else(|problems| panic!("{}", problems.render("flow", &source)))
}

/// Compares with each run of whitespace as one space.
#[track_caller]
fn has(imported: &Imported, parts: &[&str]) {
    let flow = read_back(imported).to_yaml().split_whitespace().collect::<Vec<_>>().join(" ");
    parts.iter().for_each(|part| assert!(flow.contains(part), "{part}\n{flow}"));
}

fn lost(imported: &Imported) -> Vec<String> {
    let lost = imported.notes.iter().filter(|note| note.is_unsupported);
    lost.map(|note| format!("{}: {}", note.step, note.reason)).collect()
}

#[test]
fn a_locator_keeps_its_way_of_matching() {
    for (locator, wanted) in [
        ("getByRole('link', { name: 'Add' })", r#"link containing "Add""#),
        ("getByRole('link', { name: 'Add', exact: true })", r#"link "Add""#),
        ("getByRole('link', { name: 'No. {#}', exact: true })", r"link matching /^No\. \{#\}$/"),
        ("getByRole('link', { name: 'a/b', exact: true }).nth(2)", r"link matching /^a\/b$/ nth 3"),
        ("getByText(/^a [/] in b$/i).first()", "text matching /^a [/] in b$/i nth 1"),
        (
            "getByTitle('It\\'s').getByAltText(`x`)",
            r#"alt containing "x" in title containing "It's""#,
        ),
        ("getByRole('link', { description: 'Tea' })", r#"description containing "Tea" in link"#),
        ("locator('#pay').contentFrame().getByTestId('go')", r##"testid "go" in css "#pay""##),
        ("locator('xpath=//a[@id=\"b\"]')", r#"xpath "//a[@id=\"b\"]""#),
        (
            "getByRole('listitem').filter({ hasText: 'bob' }).locator('a[b=c]')",
            r#"css "a[b=c]" in listitem with text containing "bob""#,
        ),
    ] {
        let flow = read_back(&imported(&format!("await page.{locator}.click();")));
        assert_eq!(flow.acts()[1].action.target().unwrap().to_string(), wanted);
    }
}

#[test]
fn all_that_codegen_writes() {
    let imported = imported(
        "await page.getByLabel('Size').selectOption(['s', 'l']);
        await page.locator('canvas').click({ button: 'right', position: { x: 3, y: 4.2 } });
        await page.getByText('Old').press('ControlOrMeta+a');
        await page.getByText('Old').fill('A ${b}');
        await page.getByRole('button', { name: 'Choose File' }).click();
        await page.getByRole('button', { name: 'Choose File' }).setInputFiles('a.txt');
        page.once('dialog', dialog => {
          console.log(`Dialog message: ${dialog.message()}`);
          dialog.dismiss().catch(() => {});
        });
        const page1Promise = page.waitForEvent('popup');
        await page.locator('#help').click();
        const page1 = await page1Promise;
        const downloadPromise = page1.waitForEvent('download');
        await page1.locator('#save').dblclick();
        const download = await downloadPromise;
        await page.locator('#gift').uncheck();
        await expect(page.locator('#gift')).not.toBeChecked();
        await expect(page.getByText('Paid', { exact: true })).toBeVisible();
        await expect(page1.locator('h1')).toContainText('Help');
        await expect(page1.locator('#q')).toBeEmpty();",
    );
    assert_eq!(lost(&imported), [""; 0]);
    has(
        &imported,
        &[
            "name: Shop base: https://shop.test",
            "capabilities: [upload, download]",
            r#"- select: label containing "Size" value: [s, l] by: value"#,
            r#"- rightclick: css "canvas" at: 3,4"#,
            r#"- press: ControlOrMeta+a on: text containing "Old""#,
            r#"value: A $${b} - upload: css "input[type=file]" file: a.txt"#,
            r##"- click: css "#help" dialog: dismiss opens: tab - dblclick: css "#save" download: download - tab: 1"##,
            r#"until: not ${actual} == "true""#,
            "- expect: text matching /^Paid$/ - tab: 2",
            r#"until: ${actual} contains "Help""#,
            r#"until: ${actual} == """#,
        ],
    );
}

#[test]
fn a_script_for_the_library() {
    let script = "const { chromium } = require('playwright');
        (async () => {
          const browser = await chromium.launch({ headless: false });
          const context = await browser.newContext({ locale: 'de-AT', viewport: { height: 600, width: 800 } });
          const page = await context.newPage();
          await page.goto('https://shop.test/');
          await page.close();
          await context.close();
          await browser.close();
        })();";
    let imported = import(script, None).unwrap();
    has(&imported, &["de-AT", "800x600"]);
    assert_eq!((imported.flow.steps.len(), imported.notes.len()), (1, 0));
}

#[test]
fn what_could_do_something_else_is_a_named_failure() {
    for (line, cause) in [
        ("await page.locator('a').click({ modifiers: ['Shift'] })", "`modifiers` option"),
        ("await page.locator('a').click({ button: 'middle' })", "`button` option"),
        ("await page.locator('a').click({ ...options })", "an argument of `click()`"),
        ("await page.locator('a').click", "nothing for `click`"),
        ("await page.getByRole('tab', { selected: true }).click()", "`selected` option"),
        ("await page.getByText('a').nth(1).click()", "hidden elements"),
        ("await page.getByRole('button').first().click()", "position"),
        ("await page.locator('a').first().filter({ hasText: 'b' }).click()", "`filter()`"),
        ("await page.locator('a').last().click()", "`last()`"),
        ("await page.locator('text=Save').click()", "plain CSS"),
        ("await page.locator('a:has-text(\"b\")').click()", "plain CSS"),
        ("await page.locator('input').fill(name)", "a text in quotes"),
        ("await page.locator('input').fill(`a${b}`)", "a text in quotes"),
        ("await other.locator('a').click()", "`other` is not a known page"),
        ("await page.route('**', route => route.abort())", "`route()`"),
        ("page.once('dialog', dialog => ask() && dialog.accept())", "its handler"),
        ("await expect(page.locator('a')).toMatchAriaSnapshot(`- link`)", "toMatchAriaSnapshot"),
        ("const link = page.locator('a')", "variable"),
        ("if (late) await page.locator('a').click()", "it is code"),
    ] {
        let imported = imported(line);
        let lost = lost(&imported).concat();
        assert!(lost.starts_with("line 4: ") && lost.contains(cause), "{line}: {lost}");
        assert!(matches!(read_back(&imported).steps[..], [_, Statement::Fail(_)]), "{line}");
    }
}

#[test]
fn what_stands_outside_a_test_comes_before_it() {
    let imported = import(&(script("") + "\ntest.beforeEach(() => signIn());"), None).unwrap();
    assert!(matches!(imported.flow.steps[..], [Statement::Fail(_), _]));
    assert_eq!(imported.notes[0].step, "line 6");
}

#[test]
fn one_of_several_tests_is_chosen() {
    let other = "test.describe('More', () => { test('Help', ({ page }) => page.reload()) })";
    let file = script("") + other;
    assert!(import(&file, None).unwrap_err().hint.unwrap().contains("“Shop”, “Help”"));
    has(&import(&file, Some("Help")).unwrap(), &["steps: - go: reload"]);
    assert!(import(&file, Some("Other")).is_err());
}

#[test]
fn a_password_is_nowhere_in_the_flow_or_a_message() {
    let field = "await page.getByRole('textbox', { name: 'Password' })";
    let body = format!(
        "{field}.fill('quartz-'); {field}.press('CapsLock'); {field}.fill('{PASSWORD}');
        await page.locator('#again').fill('{PASSWORD}');
        {field}.press('q');
        await page.goto('https://shop.test/?p={PASSWORD}');
        await page.getByText('{PASSWORD}').click();
        await expect(page.locator('#again')).toHaveValue('{PASSWORD}');"
    );
    let imported = import(&script(&body).replace("Shop", PASSWORD), None).unwrap();
    let flow = read_back(&imported).to_yaml();
    assert_eq!((flow.matches("secret: password\n").count(), lost(&imported).len()), (2, 4));
    let broken = import(&script(&format!("{field}.fill('a' '{PASSWORD}')")), None).unwrap_err();
    assert!(!format!("{imported:?}{broken:?}").contains("quartz"), "{imported:?}{broken:?}");
}

#[test]
fn a_code_is_a_secret_if_it_looks_like_one() {
    let imported = imported(&format!(
        "await page.getByLabel('Postal code').fill('SW1A1AA');
        await page.getByLabel('Product').fill('Phone15Pro');
        await page.getByLabel('Access code').fill('{PASSWORD}');"
    ));
    has(&imported, &["value: SW1A1AA", "value: Phone15Pro", r#""Access code" secret: password"#]);
}

#[test]
fn a_file_that_cannot_be_imported_says_why() {
    for (file, wanted) in [
        (String::new(), "no steps"),
        ("import re\nfrom playwright.sync_api import Page".to_owned(), "not valid JavaScript"),
        (format!("\u{feff}{}", script("await page.(").replace('\n', "\r\n")), "line 4 is not"),
        ("(".repeat(300), "nest more than"),
        ("!".repeat(20_000) + "a", "no steps; line 1"),
        (script(&"await page.reload();".repeat(2001)), "more than 2000"),
    ] {
        let error = import(&file, None).unwrap_err();
        assert!(error.message.contains(wanted), "{error}");
    }
}

fn awkward_text() -> impl Strategy<Value = String> {
    #[rustfmt::skip]
    let pieces = vec![
        "a", "Save", "007", " ", ": ", " #", "\"", "'", "\\", "$", "${", "{#}", "}", "[", "]", "*", "\n", "\0",
        "\u{a0}", "\u{2028}", "é", "😀", " in ", " nth 2", "/", "//", "=", "containing ",
    ];
    vec(select(pieces), 0..5).prop_map(|pieces| pieces.concat())
}

/// In the templates, `@` stands for a text.
fn any_line() -> impl Strategy<Value = (String, String)> {
    #[rustfmt::skip]
    let links = vec![
        "getByRole('link', { name: @ })", "getByRole(@)", "getByText(@, { exact: true })", "getByLabel(@)",
        "locator(@)", "getByTestId(@)", "filter({ hasText: @ })", "getByText(/a\\/[$]{1}/)", "first()", "nth(1)",
    ];
    #[rustfmt::skip]
    let uses = vec![
        "%.click()", "%.fill(@)", "%.press(@)", "%.selectOption(@)", "%.setInputFiles(@)", "page.goto(@)",
        "expect(%).toHaveText(@)", "expect(%).not.toBeVisible()", "expect(%).toHaveValue(@)",
    ];
    (vec((select(links), awkward_text()), 1..4), select(uses), awkward_text()).prop_map(
        |(links, usage, value)| {
            let with =
                |code: &str, text: &str| code.replace('@', &serde_json::json!(text).to_string());
            let links: Vec<_> = links.iter().map(|(link, text)| with(link, text)).collect();
            (with(usage, &value).replacen('%', &format!("page.{}", links.join(".")), 1), value)
        },
    )
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 400, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn any_line_is_one_step_that_reads_back((line, value) in any_line()) {
        let imported = imported(&line);
        let flow = read_back(&imported);
        prop_assert_eq!(&flow.steps, &imported.flow.steps);
        prop_assert_eq!(flow.steps.len(), 2);
        prop_assert_eq!(matches!(flow.steps[1], Statement::Fail(_)), lost(&imported).len() == 1);
        if let Some(Action::Fill { input: Input::Text(text), .. }) = flow.steps[1].as_act().map(|step| &step.action) {
            prop_assert_eq!(text.as_literal(), Some(value.as_str()));
        }
    }

    #[test]
    fn a_damaged_script_is_refused_or_gives_a_valid_flow((line, _) in any_line(), cut in any::<prop::sample::Index>()) {
        let mut characters: Vec<_> = script(&line).chars().collect();
        characters.remove(cut.index(characters.len()));
        if let Ok(imported) = import(&String::from_iter(characters), None) {
            read_back(&imported);
        }
    }
}
