//! The whole way, with a person who clicks in a real browser.

use refrain_tests::Refrain;
use refrain_tests::mcp::ClientOptions;
use refrain_tests::real::Django;
use serde_json::json;

use super::{click, has};

#[test]
fn over_stdio() {
    explores_records_compiles_and_runs(ClientOptions::STDIO);
}

#[test]
fn over_http() {
    explores_records_compiles_and_runs(ClientOptions::HTTP);
}

fn explores_records_compiles_and_runs(client: ClientOptions) {
    let (refrain, django) = (Refrain::default(), Django::start("4.2"));
    django.add_users(&["bob", "carol", "alice.carol"]);
    refrain.secret("admin_password", Django::PASSWORD);
    let person = refrain.dashboard();
    let mut agent = refrain.agent(client, &format!("--secret admin_password={}", django.base));
    agent.ok("macro", json!({ "op": "record" }));
    let page =
        agent.act(json!([{ "do": "goto", "url": format!("{}/admin/auth/user/", django.base) }]));
    has(&page, &["Username:", "Log in"]);
    agent.pending(
        "act",
        json!({ "actions": [
        { "do": "fill", "target": "label=Username:", "text": "admin" },
        { "do": "fill", "target": "label=Password:", "secret": "admin_password" },
        { "do": "click", "target": "button \"Log in\"", "expect": "Select user" },
    ] }),
    );
    has(&person.decide("/admin/login/", "Approve"), &["username=admin", "password=••••••"]);
    has(&agent.wait(), &["Sent POST /admin/login/", "Select user to change"]);
    has(&agent.observe("tables", None), &["| bob |"]);
    agent.act(json!([
        { "do": "click", "target": "link \"bob\"" },
        { "do": "click", "target": "link \"Delete\"", "expect": "Are you sure" },
    ]));
    agent.pending("act", click("button \"Yes, I’m sure\""));
    agent.pending("wait", json!({ "seconds": 1 }));
    assert_eq!(django.users(), ["admin", "alice.carol", "bob", "carol"]);
    has(
        &person.decide("/delete/", "Approve"),
        &["Yes, I’m sure", "post=yes", "bob", "(a picture)"],
    );
    has(&agent.wait(), &["was deleted successfully"]);

    let file = "delete-user.yaml";
    has(
        &agent.ok("macro", json!({ "op": "stop", "file": file, "params": { "user": "bob" } })),
        &["gates: delete"],
    );
    has(
        &agent.ok("macro", json!({ "op": "compile", "file": file })),
        &["compiled delete-user.wasm"],
    );
    agent.ok("macro", json!({ "op": "save", "file": file }));
    let run = json!({ "op": "run", "name": "delete-user", "params": { "user": "carol" } });
    agent.pending("macro", run.clone());
    has(&person.decide("SHA-256", "Grant"), &["admin_password", "POST /admin/auth/user/*/delete/"]);
    agent.pending("wait", json!({ "seconds": 160 }));
    has(&person.decide("carol", "Deny"), &["Will send", "(a picture)"]);
    agent.fails("E_DENIED", "wait", json!({ "seconds": 160 }));
    assert_eq!(django.users(), ["admin", "alice.carol", "carol"]);
    assert_eq!(django.deletions(), 1);

    agent.pending("macro", run);
    assert_eq!(django.users(), ["admin", "alice.carol", "carol"]);
    person.decide("carol", "Approve");
    has(&agent.wait(), &["done\n", "/delete/ -> 302"]);
    assert_eq!(
        (django.users(), django.deletions()),
        (vec!["admin".into(), "alice.carol".into()], 2)
    );
}
