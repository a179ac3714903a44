//! Packing JavaScript and TypeScript macros.

use proptest::prelude::*;
use refrain_compiler::{attach_manifest, build_script, unpack};
use refrain_language::{Code, Result};

const HEAD: &str = "export const manifest = { name: 'test' };\n";

fn build(files: &[(&str, &str)]) -> Result<Vec<u8>> {
    let read = |path: &str| {
        Ok(files.iter().find(|(name, _)| *name == path).map(|(_, text)| text.to_string()))
    };
    build_script(files[0].0, read)
        .and_then(|built| attach_manifest(built.component, &built.manifest))
}

#[test]
fn scripts_share_their_code_and_compile_to_the_same_bytes() {
    let [one, again, other] =
        ["1", "1", "2"].map(|body| build(&[("a.js", &format!("{HEAD}{body}"))]).unwrap());
    assert!(one == again && one != other);
    assert!(unpack(&one).unwrap().code == unpack(&other).unwrap().code);
}

#[test]
fn no_code_runs_as_it_compiles() {
    let component = build(&[("a.js", &format!("{HEAD}for (;;);"))]).unwrap();
    assert_eq!(unpack(&component).unwrap().manifest.name, "test");
}

#[test]
fn imports_are_packed_with_their_types_blanked() {
    let entry = format!(
        "\u{feff}{HEAD}import {{ a }} from './lib/a.js';\r\nimport type {{ T }} from './absent';"
    );
    let files = [
        ("main.ts", &*entry),
        ("lib/a.ts", "import '../../b'; export const a: number = 1;"),
        ("../b.js", ""),
    ];
    let script = unpack(&build(&files).unwrap()).unwrap().script.unwrap();
    assert_eq!(script.resolve("lib/a.ts", "../../b").as_deref(), Some("../b.js"));
    assert_eq!(script.load("lib/a.ts"), Some("import '../../b'; export const a         = 1;"));
}

#[test]
fn each_fault_names_its_line() {
    for (name, rest, wanted) in [
        ("a.js", "\nlet = = 1;", "a.js:3: "),
        ("a.ts", "\n\nenum Size { Small }", "a.ts:4: TypeScript enum"),
        ("a.js", "import fs from 'node:fs';", "a.js:2: `node:fs` cannot be imported"),
        ("a.js", "import './gone.js';", "a.js:2: there is no file gone.js"),
    ] {
        let error = build(&[(name, &format!("{HEAD}{rest}"))]).unwrap_err();
        assert!(error.code == Code::Flow && error.message.starts_with(wanted), "{error}");
    }
    for (manifest, wanted) in [
        ("{\n name: 'a',\n base: site }", "a.js:3: a manifest holds only literals"),
        (
            "{\n name: 'a',\n\n secret: ['pw'] }",
            "a.js:4: `secret` is not a valid key of a manifest",
        ),
        ("{ name: 'a', secrets: ['pw'], capabilities: ['eval'] }", "exclude each other"),
    ] {
        let error =
            build(&[("a.js", &format!("export const manifest = {manifest};"))]).unwrap_err();
        assert!(error.message.contains(wanted), "{error}");
    }
    assert!(build(&[("a.js", "")]).unwrap_err().message.contains("exports no manifest"));
}

/// Each problem of a macro with this body, as `LINE: MESSAGE. HINT`. The body starts on line 2.
fn lint(body: &str) -> Vec<String> {
    let head = HEAD.trim_end();
    let source = format!("{head} export default async ({{ page, expect }}) => {{\n{body}\n}}");
    let component = build(&[("a.ts", &source)]).unwrap();
    let parts = unpack(&component).unwrap();
    let problems = parts.script.unwrap().lint(&parts.manifest).unwrap().into_iter();
    problems
        .map(|own| format!("{}: {}. {}", own.line, own.error.message, own.error.hint.unwrap()))
        .collect()
}

#[test]
fn lint_names_what_the_api_lacks_and_what_to_use() {
    let cases = [
        ("page.on('dialog', () => {})", "the page has no `on`. Give the step"),
        ("await page.request.get('/')", "Use `page.fetch"),
        ("await page.screenshot({ path: 'a.png' })", "no option `path` for `screenshot`. Leave"),
        ("await page.click('a', { force: true })", "no option `force`"),
        ("await page.getByText('a').first().clik()", "Did you mean `click`?"),
        ("const row: Row = page.getByRole('row'); await row.click({ gates })", "mean `gate`?"),
        ("for (const one of await page.locator('a').all()) await one.blur()", "has no `blur`"),
        ("const { keyboard } = page; await keyboard.insertText('a')", "keyboard.type"),
        ("await expect(page.locator('a')).not.toBeAttached()", "Use `toBeVisible`"),
        ("await expect(page).toBeVisible()", "`expect(page)` has no `toBeVisible`"),
        ("const check = (row) => expect(row).toHaveCSS('a', 'b')", "Use `toHaveClass`"),
        ("await expect.poll(() => 1).toBe(1)", "`expect` has no `poll`"),
        ("const helper = (page) => page.waitForNavigation()", "page.waitForURL"),
        ("page.locator('a:has-text(\"b\")')", "Use `getByText`"),
        ("page.getByRole('buton')", "Did you mean `button`?"),
        ("await page.keyboard.press('Entr')", "Did you mean `Enter`?"),
        ("await page.waitForResponse('**/a')", "lists nothing under `responses`"),
    ];
    let problems = lint(&cases.map(|(line, _)| format!("{line};")).join("\n"));
    assert_eq!(problems.len(), cases.len(), "{problems:#?}");
    for ((line, problem), (_, wanted)) in (2..).zip(&problems).zip(cases) {
        assert!(problem.starts_with(&format!("{line}: ")) && problem.contains(wanted), "{problem}");
    }
}

#[test]
fn lint_leaves_alone_what_would_run() {
    let body = "[].map((page) => page.items.filter(Boolean) ?? page.request ?? page.toFixed());
        { const page = JSON.parse('{}'); page.on(); }
        let row = page.getByRole('row'); row = []; row.push(1);
        (await page.locator('a[title=\">>\"]').all()).map(String);
        (await page.locator('a').innerText()).trim();
        await page.locator('a').click({ ...{}, gate: 'a' }).catch(() => {});
        await page.evaluate((data) => data.force, { force: true });
        expect(1).not.toEqual({ path: 1 });";
    assert_eq!(lint(body), [""; 0]);
    assert_eq!(lint(&format!("page.locator('a'){}", ".first()".repeat(5000))), [""; 0]);
}

#[test]
fn depth_and_size_are_refused_or_survived() {
    let outcome = |body: String| {
        build(&[("a.ts", &format!("{HEAD}{body}"))]).map(drop).map_err(|error| error.message)
    };
    assert!(outcome("[".repeat(501)).unwrap_err().contains("nest more than"));
    assert!(outcome(" ".repeat(1 << 20)).unwrap_err().contains("512 KiB"));
    assert_eq!(outcome(format!("{}1", "!".repeat(20_000))), Ok(()));
    assert_eq!(outcome(format!("{}1", "1+".repeat(20_000))), Ok(()));
}

proptest! {
    #![proptest_config(crate::arbitrary::seeded(60))]

    #[test]
    fn a_manifest_reads_back_whatever_its_text(description in crate::arbitrary::text()) {
        let script = format!("export const manifest = {{ name: 'a', description: {} }};", serde_json::json!(description));
        prop_assert_eq!(unpack(&build(&[("a.ts", &script)]).unwrap()).unwrap().manifest.description, Some(description));
    }
}
