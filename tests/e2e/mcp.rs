//! An agent over MCP, on the official TypeScript client, and the dashboard.

mod dashboard;
mod django;
mod macros;
mod questions;
mod rights;
mod tools;

use refrain_tests::Case;
use refrain_tests::mcp::{Agent, ClientOptions};
use serde_json::{Value, json};

use crate::browse::{PAY_FORM, has, lacks};

/// An agent that has gone to the case's page, with `files` as its folder.
fn arrive<'a>(case: &'a Case, client: ClientOptions, options: &str) -> Agent<'a> {
    let mut agent =
        case.refrain.agent(client, &case.site.fill_in(&format!("--folder files {options}")));
    agent.act(json!([{ "do": "goto", "url": case.site.base() }]));
    agent
}

fn click(target: &str) -> Value {
    json!({ "actions": [{ "do": "click", "target": target }] })
}

/// A flow for the case's site, from its header's lines and the steps that follow `goto: /`.
fn flow(case: &Case, header: &str, steps: &[&str]) -> String {
    let steps: String = steps.iter().map(|step| format!("  - {step}\n")).collect();
    case.site.fill_in(&format!(
        "refrain: 1\nname: task\nbase: {{base}}\n{header}\nsteps:\n  - goto: /\n{steps}"
    ))
}

fn run_source(source: &str) -> Value {
    json!({ "op": "run", "file": "task.yaml", "source": source })
}

/// Answers the one open question from the shell, as in `approve` or `deny`.
#[track_caller]
fn answer(case: &Case, command: &str) {
    case.ok(&format!("{command} {}", case.refrain.only_question()));
}
