//! Traces, read by Playwright's own commands and viewer.

mod django;

use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use base64::prelude::{BASE64_STANDARD, Engine};
use refrain_tests::peers::Playwright;
use refrain_tests::{Case, Reply, files_under};

use crate::browse::{has, lacks};

/// It shows what is entered, in red and split over two elements. The site fills in a password too.
pub const SIGN_IN: &str = r#"<link rel=stylesheet href=/shop.css><meta name=csrf-token content=uns3nt-Token-4711><h1>Shop</h1>
    <label>Name <input id=who></label>
    <label>Word <input id=word style="color: red; font: bold 40px sans-serif" oninput="this.dataset.value = [...value].reverse().join('')"></label>
    <label>Old <input type=password value=site-filled-77></label>
    <p id=echo style="color: red; font: bold 40px sans-serif"></p>
    <div id=host></div><iframe srcdoc="<p>In a frame</p>"></iframe>
    <button onclick="check(word.value)">Check</button>
    <script>
      host.attachShadow({ mode: "closed" }).innerHTML = "<p>In a shadow</p>";
      function check(word) {
        echo.append(word.slice(0, 2), Object.assign(document.createElement("b"), { textContent: word.slice(2) }));
        console.error("no stock for " + word);
        fetch("/stock?" + new URLSearchParams({ word }), { headers: { authorization: "Bearer t0ken-of-the-page" } });
        null.crash;
      }
    </script>"#;

const WORD: &str = "plum&Tuba 41/x";
const COOKIE: &str = "c00kie0123456789";

/// Secrets are the only red on [`SIGN_IN`]. The pictures are JPEGs in base64.
pub fn assert_no_secret_shows(pictures: &[String]) {
    let images: String =
        pictures.iter().map(|jpeg| format!("<img src='data:image/jpeg;base64,{jpeg}'>")).collect();
    let script = "onload = () => show([...document.images].map((image) => {
        const canvas = new OffscreenCanvas(image.naturalWidth, image.naturalHeight).getContext('2d');
        canvas.drawImage(image, 0, 0);
        const { data } = canvas.getImageData(0, 0, image.naturalWidth, image.naturalHeight);
        return data.some((red, at) => at % 4 == 0 && red > 200 && data[at + 1] < 60) ? 'red' : 'clean';
    }).join(' '))";
    let case = Case::new(&format!("{images}<script>{script}</script>")).with("outputs: [found]");
    let found = case.run(&[r#"read: css "p", as: found"#]).succeeds().output("found");
    assert_eq!(found, vec!["clean"; pictures.len()].join(" "));
}

/// Has Playwright unpack a trace. Returns all of its text, and its pictures in base64.
fn unpack(playwright: &Playwright, trace: &Path) -> (String, Vec<String>) {
    assert_eq!(trace.metadata().unwrap().permissions().mode() & 0o777, 0o600);
    playwright.trace(&format!("open {}", trace.display()));
    let (mut text, mut pictures) = (String::new(), Vec::new());
    for file in files_under(&playwright.folders.path(".playwright-cli/trace")) {
        let bytes = std::fs::read(&file).unwrap();
        match file.extension().is_some_and(|ending| ending == "jpeg") {
            true => pictures.push(BASE64_STANDARD.encode(bytes)),
            false => text += &String::from_utf8_lossy(&bytes),
        }
    }
    (text, pictures)
}

fn shop() -> Case {
    let case = Case::new(SIGN_IN);
    let style = Reply::bytes("text/css", "h1 { color: rgb(0, 0, 200) }");
    let refusal =
        Reply::bytes("application/json", format!(r#"{{"why":"closed","you":"{COOKIE}"}}"#));
    case.site.reply("/shop.css", style.with_cookie("sid", COOKIE));
    case.site.reply("/stock", refusal.with_status(503));
    case.refrain.secret("word", WORD);
    case
}

/// What the real viewer shows for the first step whose title has this text.
fn in_viewer(playwright: &Playwright, trace: &Path, step: &str) -> String {
    let viewer = Playwright::trace_viewer();
    viewer.reply("/trace.zip", Reply::bytes("application/zip", std::fs::read(trace).unwrap()));
    let code = format!(
        "async page => {{
          await page.goto('{base}/index.html?trace={base}/trace.zip');
          await page.getByRole('treeitem').filter({{ hasText: '{step}' }}).first().click({{ timeout: 60000 }});
          const dom = page.frameLocator('iframe.snapshot-visible');
          const marked = await dom.locator('button[style*=outline]').innerText({{ timeout: 60000 }});
          const colorNow = () => dom.locator('h1').evaluate(heading => getComputedStyle(heading).color);
          // The viewer shows the page before its style has loaded.
          for (let tries = 0; tries < 200 && await colorNow() == 'rgb(0, 0, 0)'; tries++) await page.waitForTimeout(100);
          const color = await colorNow();
          const fields = await dom.locator('input').evaluateAll(all => all.map(field => field.value));
          const inner = [await dom.locator('#host p').innerText(), await dom.frameLocator('iframe').locator('p').innerText()];
          return [marked, color, fields, inner].join(' | ');
        }}",
        base = viewer.base()
    );
    playwright.folders.write("look.js", code);
    playwright.sh("open").succeeds();
    playwright.sh("--raw run-code --filename look.js").succeeds().stdout
}

#[test]
fn a_failed_run_opens_in_playwright_without_its_secrets() {
    let case = shop().with("secrets: [{ name: word, into: [field] }]");
    let steps = [
        r#"fill: label "Name", value: dana"#,
        r#"fill: label "Word", secret: word"#,
        r#"click: button "Check""#,
        r#"click: button "Missing", timeout: 300ms"#,
    ];
    for path in ["none/t.zip", "flow.yaml", "flow.yaml/t.zip"] {
        case.run_with(&steps, &["--trace", path]).fails(2, "E_INPUT").says("cannot be written");
    }
    assert!(case.site.requests().is_empty() && case.refrain.runs().is_empty());
    case.run_with(&steps, &["--trace", "t.zip"]).fails(1, "E_NOT_FOUND");

    let (playwright, trace) = (Playwright::default(), case.refrain.path("t.zip"));
    let (text, pictures) = unpack(&playwright, &trace);
    lacks(&text, &["Tuba", "abuT", "site-filled", COOKIE, "t0ken", "uns3nt"]);
    // The third step's is discarded if the click shows the secret while it is taken.
    assert!((4..=5).contains(&text.matches("screencast-frame").count()));
    assert_no_secret_shows(&pictures);
    has(&playwright.trace("actions"), &["goto /", "dana", "secret word", "click button \"Check\""]);
    has(&playwright.trace("action 4"), &["step: 4", "available: before, action, after"]);
    let errors = playwright.trace("errors");
    has(&errors, &["click button \"Missing\"", "E_NOT_FOUND"]);
    assert_eq!(errors.matches('✗').count(), 1, "{errors}");
    has(&playwright.trace("console --errors-only"), &["no stock for ••••••", "TypeError"]);
    has(&playwright.trace("requests --failed"), &["stock", "503"]);
    has(&text, &[r#"{"why":"closed","you":"••••••"}"#, r#""authorization","value":"••••••""#]);
    playwright.trace("screenshot 4 -o step.jpg");
    has(
        &in_viewer(&playwright, &trace, "Check"),
        &["Check | rgb(0, 0, 200) | dana,••••••,•••••• | In a shadow,In a frame"],
    );
}

#[test]
fn a_session_traces_from_the_middle_and_saves_when_it_closes() {
    let case = shop().open("");
    case.sh("tracing-stop").exits(1).says("tracing-start");
    case.ok("tracing-start\nfill label=Name dana\nfill label=Old tiny\nclick text=Check");
    case.sh("tracing-start").exits(1).says("under way");
    case.sh("tracing-stop --filename none/t.zip").exits(1).says("cannot be written");
    has(&case.ok("tracing-stop --filename t.zip"), &["[Trace](t.zip)"]);

    let (playwright, trace) = (Playwright::default(), case.refrain.path("t.zip"));
    lacks(&unpack(&playwright, &trace).0, &["tiny", "site-filled", COOKIE]);
    // The style was loaded before the trace began.
    has(&in_viewer(&playwright, &trace, "Check"), &["Check | rgb(0, 0, 200) | dana,,••••••"]);

    case.ok("tracing-start\nhover h1\nclose");
    let mut files = files_under(&case.refrain.path(".refrain"));
    files.retain(|file| file.extension().is_some_and(|ending| ending == "zip"));
    assert_eq!(files.len(), 1);
    unpack(&playwright, &files[0]);
    let actions = playwright.trace("actions");
    has(&actions, &["hover"]);
    lacks(&actions, &["click", "snapshot"]);
}
