//! An agent mends a flow over MCP.

use refrain_tests::mcp::{Agent, ClientOptions};
use refrain_tests::{Refrain, Site, id_of};
use serde_json::{Value, json};

use super::Change;
use crate::record::person::{FLOW, has_lines};

/// Makes a call, and has the person approve all that it asks. Returns the last reply.
fn call(agent: &mut Agent<'_>, refrain: &Refrain, tool: &str, arguments: Value) -> String {
    let mut text = agent.call(tool, arguments).0;
    while text.starts_with("pending") || text.starts_with("running") {
        for question in refrain.approvals() {
            agent.transcript += question["diff"].as_str().unwrap_or_default();
            refrain.call(&["approve", &id_of(&question["id"])]).succeeds();
        }
        text = agent.call("wait", json!({})).0;
    }
    text
}

fn mends(change: Change, shown: &str, clicks: &[&str], mut how: Value) {
    let (refrain, site) = (Refrain::default(), Site::start());
    let django = change.apply(&refrain, &site);
    let options = site.fill_in("--folder . --secret password={base} --secret new_password={base}");
    let mut agent = refrain.agent(ClientOptions::STDIO, &options);
    let run = json!({ "op": "run", "file": FLOW, "keep_open": true });
    let paused = call(&mut agent, &refrain, "macro", run);
    for part in ["E_", " at step ", "op: continue", "> Step ", shown, "(an image)"] {
        assert!(paused.contains(part), "no {part}: {paused}");
    }
    for target in clicks {
        let click = json!({ "actions": [{ "do": "click", "target": target }] });
        assert!(call(&mut agent, &refrain, "act", click).starts_with("ok"));
    }
    how["op"] = "continue".into();
    assert!(call(&mut agent, &refrain, "macro", how).starts_with("done"));
    change.assert_done_once(&django, &site);
    has_lines(&refrain.read(FLOW), change.mended());
    assert!(agent.transcript.contains("\n+  - click: "), "the person saw no diff");
    refrain.call(&["replay", &id_of(&refrain.runs()[0]["id"])]).succeeds();
}

#[test]
fn renamed_button_gets_a_new_target() {
    mends(Change::RenamedButton, "Add group", &[], json!({ "target": "button \"Create it\"" }));
}

#[test]
fn added_confirmation_is_recorded() {
    let clicks = ["button \"Really delete\""];
    mends(Change::AddedConfirmation, "Are you sure", &clicks, json!({ "recorded": true }));
}

#[test]
fn moved_menu_is_recorded() {
    let clicks = ["button \"More\"", "link \"Remove user\""];
    mends(Change::MovedMenu, "Change user", &clicks, json!({ "recorded": true }));
}
