//! Webhooks, and approval through a notification's link.

use std::net::TcpStream;
use std::process::Stdio;

use refrain_tests::mcp::exchange;
use refrain_tests::peers::Playwright;
use refrain_tests::real::{free_port, installed};
use refrain_tests::{Case, Process, Reply, Site, wait_for, wait_until};
use serde_json::{Value, json};

use super::{PAY, SHOP, configure};
use crate::browse::{has, lacks};

/// A real ntfy server, with the topic `chores`.
struct Ntfy {
    origin: String,
    _server: Process,
}

impl Ntfy {
    fn start(case: &Case) -> Self {
        let address = format!("127.0.0.1:{}", free_port());
        let mut command = case.refrain.command(installed("ntfy", "--tests").join("bin/ntfy"));
        let server = Process::start(
            command.args(["serve", "--listen-http", &address]).stderr(Stdio::null()),
        );
        wait_until("ntfy", || TcpStream::connect(&address).is_ok());
        Self { origin: format!("http://{address}"), _server: server }
    }

    fn message(&self, index: usize) -> Value {
        wait_for("a notification", || {
            let (_, text) = exchange(&self.origin, "GET /chores/json?poll=1", &[("Host", "a")], "");
            serde_json::from_str(text.lines().filter(|line| line.starts_with('{')).nth(index)?).ok()
        })
    }
}

fn public(port: u16) -> String {
    format!("public_url = 'http://localhost:{port}'\npublic_port = {port}\n")
}

#[test]
fn a_phone_approves_through_the_link_that_ntfy_got_and_hears_of_a_failure() {
    let case = Case::new(SHOP);
    let ntfy = Ntfy::start(&case);
    let told = format!("webhook = '{}/chores'\nnotify_on = ['question', 'failed']", ntfy.origin);
    configure(&case, &(public(free_port()) + &told));
    let running = case.spawn(&[PAY], &["--wait"]);
    let message = ntfy.message(0);
    assert_eq!(message["title"], "Refrain: case has a question");
    let link = message["click"].as_str().unwrap();
    case.refrain.watch_for(link.rsplit('.').next().unwrap());

    let phone = Playwright::default();
    phone.sh(&format!("open '{link}'")).succeeds();
    let on_phone = |code: &str| {
        let code = format!("async page => {{ page.setDefaultTimeout(120000); {code} }}");
        phone.folders.write("code.js", code);
        phone.sh("--raw run-code --filename code.js").succeeds().stdout
    };
    let shown = on_phone(
        "await page.setViewportSize({ width: 360, height: 700 });
        await page.locator('.question img[src]').waitFor();
        return [await page.locator('.question').innerText(), await page.evaluate(() => document.documentElement.scrollWidth)].join(' wide ');",
    );
    has(&shown, &["POST /pay", "wide 360"]);
    assert!(case.site.seen().is_empty());
    on_phone(
        "await page.getByRole('button', { name: 'Approve' }).click();
        await page.locator('.ending', { hasText: 'You answered' }).waitFor();",
    );
    running.wait().succeeds();
    case.saw(&["POST /pay"]);

    case.run(&["click: button \"Gone\", timeout: 100ms"]).fails(1, "E_NOT_FOUND");
    let message = ntfy.message(1);
    assert_eq!(message["title"], "Refrain: case has failed");
    has(message["message"].as_str().unwrap(), &["E_NOT_FOUND", "Gone"]);
}

fn events(hook: &Site) -> Vec<Value> {
    hook.requests().iter().map(|post| serde_json::from_slice(&post.body).unwrap()).collect()
}

#[test]
fn a_link_answers_only_its_own_question_and_guesses_are_limited() {
    let (case, hook, port) = (Case::new(SHOP), Site::start(), free_port());
    let told = format!("webhook = '{}'\nwebhook_format = 'json'", hook.url("/in"));
    configure(&case, &(public(port) + &told));
    let link = |index: usize| {
        let event = wait_for("a notification", || events(&hook).into_iter().nth(index));
        let (id, token) = event["link"].as_str()?.split_once('#')?.1.split_once('.')?;
        Some((id.to_owned(), token.to_owned()))
    };
    let (first, (one, its_token)) = (case.spawn(&[PAY], &["--wait"]), link(0).unwrap());
    let (second, (other, token)) = (case.spawn(&[PAY], &["--wait"]), link(1).unwrap());
    let own = format!("http://localhost:{port}");
    let call = |line: &str, token: &str, origin: &str, body: &str| {
        let bearer = format!("Bearer {token}");
        let headers = [("Host", "proxy"), ("Authorization", &bearer), ("Origin", origin)];
        let headers = [&headers[..], &[("Content-Type", "application/json")]].concat();
        exchange(&format!("http://127.0.0.1:{port}"), line, &headers, body).0
    };
    let [to_one, to_other] = [&one, &other].map(|id| format!("POST /api/questions/{id}"));
    assert_eq!(call("GET /api/state", &token, &own, ""), 404);
    assert_eq!(call(&to_other, &token, "http://shop.test", "\"yes\""), 403);
    assert_eq!(call(&to_other, &token, &own, "{\"always\":0}"), 422);
    for _ in 0..10 {
        assert_eq!(call(&to_one, &token, &own, "\"yes\""), 401);
    }
    assert_eq!(call(&to_one, &its_token, &own, "\"yes\""), 429);

    // The other run takes the port over, and the dead run's link answers nothing.
    first.kill();
    wait_until("the port", || TcpStream::connect(("127.0.0.1", port)).is_ok());
    assert_eq!(call(&to_one, &its_token, &own, "\"yes\""), 409);
    assert_eq!(call(&to_other, &token, &own, "\"no\""), 200);
    second.wait().fails(3, "E_DENIED");
    case.saw(&[]);
}

#[test]
fn no_browser_of_refrains_reaches_the_public_address() {
    let case = Case::new(SHOP);
    configure(
        &case,
        &format!("public_url = '{}'\npublic_port = {}", case.site.base(), free_port()),
    );
    case.run(&[]).exits(1);
    case.sh("open {base}/").exits(1);
    assert!(case.site.requests().is_empty());
    configure(&case, "public_url = 'http://shop.test'\npublic_port = 1");
    case.run(&[]).fails(2, "E_INPUT").says("must be https");
}

#[test]
fn a_batch_is_one_event_and_a_job_that_cannot_start_is_a_failure() {
    let (case, hook) = (Case::new(SHOP).with("params: { to: string }"), Site::start());
    let settings = "webhook_format = 'json'\nnotify_on = ['done', 'failed', 'in-doubt']";
    configure(&case, &format!("{settings}\nwebhook = '{}'", hook.url("/t0ken")));
    case.write_flow(&[PAY]).refrain.write("rows.csv", "to\nann\nbob\n");
    case.ok("batch flow.yaml rows.csv --yes\nrun flow.yaml -p to=cyd --dry-run");
    case.sh("run flow.yaml").exits(2);
    let told = events(&hook).into_iter();
    let told: Value =
        told.map(|own| json!([own["event"], own["summary"], own["error"]["code"]])).collect();
    assert_eq!(told, json!([["done", "Rows: 2 done.", null], ["failed", "", "E_PARAM"]]));

    let store = case.refrain.home().join("refrain.db");
    let whole = std::fs::read(&store).unwrap();
    std::fs::write(&store, "damaged").unwrap();
    case.sh("run flow.yaml -p to=cyd").says("E_STORE");
    assert_eq!(events(&hook)[2]["error"]["code"], "E_STORE");
    std::fs::write(&store, whole).unwrap();

    hook.reply("/t0ken", Reply::status(403));
    let done = case.sh("run flow.yaml -p to=cyd --yes").succeeds().says("the webhook failed");
    lacks(&done.stderr, &["t0ken"]);
}
