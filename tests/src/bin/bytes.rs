//! Counts the bytes that a scripted agent must read for the same tasks through @playwright/mcp and Refrain.
//!
//! It makes one call for each step, and acts only by a ref that it has read. It ends by reading that
//! the task is done.

use refrain_tests::mcp::{Agent, ClientOptions};
use refrain_tests::real::{self, Django, installed};
use refrain_tests::{Browser, Refrain, program};
use serde_json::{Value, json};

#[derive(Clone, Copy)]
enum Step<'a> {
    Goto(&'a str),
    /// A textbox's name, the text, and whether Enter follows.
    Fill(&'a str, &'a str, bool),
    /// A role and a name.
    Click(&'a str, &'a str),
    /// The nameless checkbox before this text.
    Tick(&'a str),
    See(&'a str),
}

fn main() {
    let (todomvc, django) = (real::todomvc(), Django::start("4.2"));
    let (todos, field) = (todomvc.url("/examples/vue/"), "What needs to be done?");
    let adding =
        ["Buy milk", "Walk the dog", "Pay the rent"].map(|todo| Step::Fill(field, todo, true));
    let rest =
        [Step::Tick("Walk the dog"), Step::Click("link", "Completed"), Step::See("Walk the dog")];
    compare(
        "TodoMVC",
        &[&[Step::Goto(&todos)], &adding[..], &rest].concat(),
        todomvc.base(),
        &|| {},
    );

    let list = format!("{}/admin/auth/user/", django.base);
    let deleting = [
        Step::Goto(&list),
        Step::Fill("Username:", "admin", false),
        Step::Fill("Password:", Django::PASSWORD, true),
        Step::Click("link", "user12"),
        Step::Click("link", "Delete"),
        Step::Click("button", "Yes, I’m sure"),
        Step::See("was deleted successfully"),
    ];
    let users: Vec<_> = (1..=20).map(|number| format!("user{number:02}")).collect();
    let reset = || django.set_users(&users.iter().map(String::as_str).collect::<Vec<_>>());
    compare("Django", &deleting, &django.base, &reset);
    assert_eq!(django.deletions(), 5);
}

fn compare(task: &str, steps: &[Step<'_>], base: &str, reset: &dyn Fn()) {
    let [reading, finding] = [false, true].map(|only_finds| {
        reset();
        with_playwright(steps, only_finds)
    });
    let (exploring, keeping, replay) = with_refrain(steps, base, reset);
    println!(
        "{task}: Refrain reads {exploring} bytes exploring, {keeping} to keep the task, and {replay} on replay"
    );
    for (how, theirs) in [("reading its snapshots", reading), ("by browser_find alone", finding)] {
        let [exploring, replay] = [exploring, replay].map(|ours| theirs as f64 / ours as f64);
        println!(
            "  @playwright/mcp, {how}: {theirs} bytes, {exploring:.1} and {replay:.0} times as many"
        );
    }
}

/// It reads a snapshot only when it lacks a ref. With `only_finds` it knows each name beforehand, and reads none.
fn with_playwright(steps: &[Step<'_>], only_finds: bool) -> usize {
    let folders = Refrain::default();
    let script =
        installed("playwright-mcp", "--slow-sites").join("node_modules/@playwright/mcp/cli.js");
    let args = json!([
        script,
        "--headless",
        "--isolated",
        "--no-sandbox",
        "--executable-path",
        Browser::Shell.path()
    ]);
    let mut agent = folders
        .client_of(ClientOptions::STDIO, json!({ "command": program("node"), "args": args }));
    let (mut in_files, [mut page, mut reply, mut address]) = (0, [const { String::new() }; 3]);
    for step in steps {
        let mut find = |words: &str, pick: &dyn Fn(&str) -> Option<String>| {
            if pick(&page).is_none() || matches!(step, Step::See(_)) {
                let file =
                    reply.split_once("[Snapshot](").and_then(|(_, rest)| rest.split(')').next());
                page = match file {
                    _ if only_finds => agent.ok("browser_find", json!({ "text": words })),
                    Some(file) => {
                        Some(folders.read(file)).inspect(|text| in_files += text.len()).unwrap()
                    }
                    None => agent.ok("browser_snapshot", json!({})),
                };
            }
            pick(&page).unwrap_or_else(|| panic!("{words} is not in {page}"))
        };
        let ref_on = |line: &str| Some(line.split_once("[ref=")?.1.split(']').next()?.to_owned());
        let mut named = |role: &str, name: &str| {
            find(name, &|page| {
                ref_on(page.lines().find(|line| line.contains(&format!("{role} \"{name}\"")))?)
            })
        };
        let (tool, arguments) = match *step {
            Step::Goto(url) => ("browser_navigate", json!({ "url": url })),
            Step::Fill(name, text, submit) => (
                "browser_type",
                json!({ "target": named("textbox", name), "text": text, "submit": submit }),
            ),
            Step::Click(role, name) => ("browser_click", json!({ "target": named(role, name) })),
            Step::Tick(text) => {
                let before = |page: &str| {
                    ref_on(
                        page.rsplit_once(text)?
                            .0
                            .lines()
                            .rfind(|line| line.contains("checkbox"))?,
                    )
                };
                ("browser_click", json!({ "target": find(text, &before) }))
            }
            Step::See(text) => {
                find(text, &|page| page.contains(text).then(String::new));
                continue;
            }
        };
        let now = agent.ok(tool, arguments);
        let moved = now
            .lines()
            .find(|line| line.contains("Page URL") && *line != address)
            .map(str::to_owned);
        reply = now;
        if let Some(moved) = moved {
            address = moved;
            page.clear();
        }
    }
    agent.transcript.len() + in_files
}

/// Writes are asked about, as is the default, and each question is approved from the shell.
fn with_refrain(steps: &[Step<'_>], base: &str, reset: &dyn Fn()) -> (usize, usize, usize) {
    let refrain = Refrain::default();
    refrain.secret("password", Django::PASSWORD);
    let mut agent = refrain.agent(ClientOptions::STDIO, &format!("--secret password={base}"));
    let call = |agent: &mut Agent<'_>, tool: &str, arguments: Value| {
        let mut reply = agent.ok(tool, arguments);
        while reply.starts_with("pending") {
            refrain.ok(&format!("approve {}", refrain.only_question()));
            reply = agent.wait();
        }
        reply
    };
    reset();
    let (mut keeping, mut page) =
        (agent.ok("macro", json!({ "op": "record" })).len(), String::new());
    let before = agent.transcript.len();
    for step in steps {
        let mut find = |role: &str, words: &str| {
            let pick = |page: &str| {
                let lines =
                    page.lines().filter_map(|line| line.strip_prefix(&format!("> {role}: ")));
                let mut entries = lines
                    .flat_map(|line| line.split('|'))
                    .filter_map(|entry| entry.split_once(' '));
                entries
                    .find(|(_, name)| name.trim_matches(['(', ')']) == words)
                    .map(|(found, _)| found.to_owned())
            };
            pick(&page).or_else(|| pick(&agent.observe("query", Some(words)))).expect(words)
        };
        let action = match *step {
            Step::Goto(url) => json!({ "do": "goto", "url": url }),
            Step::Fill(name, text, submit) => {
                let (key, text) =
                    if text == Django::PASSWORD { ("secret", "password") } else { ("text", text) };
                json!({ "do": "fill", "target": find("textbox", name), key: text, "submit": submit })
            }
            Step::Click(role, name) => json!({ "do": "click", "target": find(role, name) }),
            Step::Tick(text) => json!({ "do": "check", "target": find("checkbox", text) }),
            Step::See(text) => json!({ "do": "expect", "text": text }),
        };
        let reply = call(&mut agent, "act", json!({ "actions": [action] }));
        page = if reply.contains("> at ") { reply } else { format!("{page}\n{reply}") };
    }
    let exploring = agent.transcript.len() - before;
    let (before, file) = (agent.transcript.len(), "task.yaml");
    agent.ok("macro", json!({ "op": "stop", "file": file }));
    agent.ok("macro", json!({ "op": "save", "file": file }));
    keeping += agent.transcript.len() - before;
    // The first run also asks for the grant.
    let [_, replay] = [(); 2].map(|()| {
        reset();
        let before = agent.transcript.len();
        let reply = call(&mut agent, "macro", json!({ "op": "run", "name": "task" }));
        assert_eq!(reply.lines().next(), Some("done"));
        agent.transcript.len() - before
    });
    (exploring, keeping, replay)
}
