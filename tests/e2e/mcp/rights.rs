//! An agent cannot approve, grant, read a secret or leave its folder.

use refrain_tests::mcp::ClientOptions;
use refrain_tests::{Case, Reply};
use serde_json::json;

use super::{PAY_FORM, answer, arrive, click, flow, has, lacks, run_source};

const SECRET: &str = "plum&Tuba 41/x";

#[test]
fn no_argument_of_any_tool_answers_a_question() {
    let case = Case::new(PAY_FORM);
    let mut agent = arrive(&case, ClientOptions::STDIO, "");
    agent.pending("act", click("text=Pay"));
    let id = case.refrain.only_question();
    lacks(&agent.transcript, &[&id, "refrain approve"]);
    agent.fails("E_INPUT", "act", json!({ "actions": [{ "do": "approve", "text": id }] }));
    agent.fails("E_INPUT", "macro", json!({ "op": "approve", "run": id }));
    agent.fails("E_INPUT", "wait", json!({ "answer": "yes" }));
    for key in ["yes", "approve", "allow", "trust", "base", "again", "happened"] {
        agent.fails("E_INPUT", "macro", json!({ "op": "run", "name": "any", key: true }));
    }
    let answers = json!({ &id: { "action": "accept", "content": { "answer": "Approve" } } });
    agent.send(json!({ "name": "wait", "arguments": { "seconds": 1 }, "inputResponses": answers }));
    agent.next("result");
    agent.call("act", json!({ "actions": [{ "do": "dialog-accept" }] }));
    assert_eq!(case.refrain.only_question(), id);
    case.closes_having_seen(&[]);
}

#[test]
fn a_wide_allow_waits_for_a_grant_however_it_is_run() {
    let case = Case::new(PAY_FORM);
    let (mut agent, wide) = (
        arrive(&case, ClientOptions::STDIO, ""),
        flow(&case, "allow: ['*']", &["click: button \"Pay\""]),
    );
    agent.ok("macro", json!({ "op": "compile", "file": "task.yaml", "source": wide }));
    has(&agent.ok("macro", json!({ "op": "save", "file": "task.yaml" })), &["asks for a grant"]);
    let caller = flow(&case, "allow: ['*']\nmacros: { inner: task }", &["call: inner"]);
    agent.ok("macro", json!({ "op": "lint", "file": "caller.yaml", "source": caller }));
    for (key, name) in
        [("file", "task.yaml"), ("file", "task.wasm"), ("name", "task"), ("file", "caller.yaml")]
    {
        has(&agent.pending("macro", json!({ "op": "run", key: name })), &["its grant"]);
        has(&case.ok("approvals"), &["Sends without asking *"]);
        answer(&case, "deny");
        agent.fails("E_DENIED", "wait", json!({}));
    }
    case.refrain.run(&["task"]).fails(3, "E_GRANT_REQUIRED");
    case.closes_having_seen(&[]);
}

#[test]
fn no_browser_of_refrains_reaches_the_dashboard_or_the_server() {
    let (case, elsewhere) = (Case::new(PAY_FORM), refrain_tests::Refrain::default());
    let dashboard = case.refrain.dashboard();
    // Its writes pass and it knows the token, so only the relay stands in its way.
    let mut agent = arrive(&case, ClientOptions::HTTP, "--writes allow");
    case.ok("-s own open {base}/ --writes ask");
    case.sh("-s own click text=Pay").exits(3);
    let (id, (origin, token)) = (case.refrain.only_question(), dashboard.parts());
    let served = agent.served["url"].as_str().unwrap().to_owned();
    for url in [&dashboard.url, &served] {
        for host in ["127.0.0.1", "localhost", "any.localhost", "[::ffff:127.0.0.1]", "2130706433"]
        {
            let goto =
                json!({ "actions": [{ "do": "goto", "url": url.replace("127.0.0.1", host) }] });
            has(&agent.fails("E_NAVIGATION", "act", goto), &["Refrain's own"]);
        }
    }
    case.site.reply("/away", Reply::redirect(302, &dashboard.url));
    agent.fails(
        "E_NAVIGATION",
        "act",
        json!({ "actions": [{ "do": "goto", "url": case.site.url("/away") }] }),
    );
    agent.act(json!([{ "do": "goto", "url": case.site.base() }]));
    let (url, header) =
        (format!("{origin}/api/questions/{id}"), format!("authorization: Bearer {token}"));
    let call = json!({ "do": "fetch", "url": url, "header": [header], "body_json": "\"yes\"" });
    assert!(agent.call("act", json!({ "actions": [call] })).1);
    // Nor does a macro's, under another home folder.
    elsewhere.write(
        "peek.yaml",
        format!("refrain: 1\nname: peek\nbase: {origin}\nsteps:\n  - goto: /\n"),
    );
    elsewhere.run(&["peek.yaml"]).fails(1, "E_NAVIGATION").says("Refrain's own");
    assert_eq!(case.refrain.only_question(), id);
    case.closes_having_seen(&[]);
}

#[test]
fn a_secret_is_entered_and_never_read() {
    let page = r#"<input type=password aria-label=Word id=word><input aria-label=Plain>
        <button onclick="word.type = 'text'; show(word.value); console.log(word.value); document.title = word.value; fetch('/echo?' + new URLSearchParams({ w: word.value }))">Show</button>"#;
    let case = Case::new(page);
    case.site.reply("/echo", Reply::bytes("text/plain", SECRET));
    case.refrain.secret("word", SECRET).secret("other", "never-lent-77");
    let mut agent = arrive(&case, ClientOptions::STDIO, "--secret word={base}");
    let fill = |label: &str, secret: &str| json!({ "actions": [{ "do": "fill", "target": format!("label={label}"), "secret": secret }] });
    agent.fails("E_SECRET", "act", fill("Word", "other"));
    agent.fails("E_SANDBOX", "act", fill("Plain", "word"));
    agent.fails("E_INPUT", "act", json!({ "actions": [{ "do": "fill", "target": "label=Plain", "secret": "word", "any_field": true }] }));
    agent.ok("act", fill("Word", "word"));
    agent.ok("act", click("button"));
    for what in ["snapshot", "query", "markdown", "network", "console"] {
        has(&agent.observe(what, None), &["••••••"]);
    }
    assert_eq!(agent.observe("query", Some("plum")), "none");
    has(&agent.act(json!([{ "do": "fetch", "url": "/echo" }])), &["••••••"]);
    for script in
        ["page => page.locator('#word').inputValue()", "page => page.evaluate('word.value.length')"]
    {
        assert!(agent.call("act", json!({ "script": script })).1, "{script}");
    }
    for action in
        ["eval", "cookie-list", "state-save", "route", "localstorage-list", "request-headers"]
    {
        agent.fails("E_INPUT", "act", json!({ "actions": [{ "do": action }] }));
    }
    agent.fails(
        "E_DENIED",
        "act",
        json!({ "actions": [{ "do": "goto", "url": "data:text/html,<script>1</script>" }] }),
    );
    agent.act(json!([{ "do": "goto", "url": case.site.other() }]));
    agent.fails("E_SITE_DENIED", "act", fill("Word", "word"));
    // A flow of its own cannot move a secret, and no one is asked whether it may.
    let steps = ["{ fill: label \"Word\", secret: word }"];
    for (code, source) in [
        (
            "E_SITE_DENIED",
            flow(&case, "secrets: [word]", &steps).replace(case.site.base(), case.site.other()),
        ),
        (
            "E_SITE_DENIED",
            flow(
                &case,
                "sites: ['{other}']\nsecrets: [{ name: word, sites: ['{other}'] }]",
                &steps,
            ),
        ),
        ("E_SANDBOX", flow(&case, "secrets: [{ name: word, into: [field] }]", &steps)),
        ("E_SECRET", flow(&case, "secrets: [word, other]", &steps)),
        ("E_SANDBOX", flow(&case, "capabilities: [eval]", &[])),
    ] {
        agent.fails(code, "macro", run_source(&source));
    }
    assert_eq!(case.refrain.approvals().len(), 0);
    lacks(&agent.transcript, &["Tuba", "never-lent"]);
}

#[test]
fn files_stay_in_the_stated_folder() {
    let case = Case::new("<input type=file aria-label=File onchange=\"note(files[0].name)\">");
    let mut agent = arrive(&case, ClientOptions::STDIO, "");
    case.refrain.write("private.yaml", "mine").write("files/own.txt", "x");
    std::os::unix::fs::symlink(
        case.refrain.path("private.yaml"),
        case.refrain.path("files/link.yaml"),
    )
    .unwrap();
    std::os::unix::fs::symlink(case.refrain.path(""), case.refrain.path("files/up")).unwrap();
    std::os::unix::fs::symlink(
        case.refrain.path("new.yaml"),
        case.refrain.path("files/dangling.yaml"),
    )
    .unwrap();
    agent.ok("act", click("label=File"));
    let absolute = case.refrain.path("private.yaml").display().to_string();
    for path in [
        "../private.yaml",
        "none/../../private.yaml",
        &absolute,
        "link.yaml",
        "up/private.yaml",
        "up/new.yaml",
        "dangling.yaml",
    ] {
        agent.fails("E_SANDBOX", "observe", json!({ "what": "file", "text": path }));
        agent.fails(
            "E_SANDBOX",
            "act",
            json!({ "actions": [{ "do": "upload", "files": [path] }] }),
        );
        agent.fails(
            "E_SANDBOX",
            "macro",
            json!({ "op": "lint", "file": path, "source": "theirs" }),
        );
        agent.fails("E_SANDBOX", "macro", json!({ "op": "stop", "file": path }));
    }
    let upload = |file: &str| format!("{{ upload: label \"File\", file: '{file}' }}");
    agent.fails(
        "E_SANDBOX",
        "macro",
        run_source(&flow(&case, "capabilities: [upload]", &[&upload("../private.yaml")])),
    );
    let mut given = run_source(&flow(
        &case,
        "capabilities: [upload]\nparams: { it: { type: file } }",
        &[&upload("${it}")],
    ));
    given["params"] = json!({ "it": absolute });
    agent.fails("E_SANDBOX", "macro", given);
    agent.fails(
        "E_INPUT",
        "macro",
        json!({ "op": "lint", "file": ".config/x.yaml", "source": "theirs" }),
    );
    agent.fails(
        "E_INPUT",
        "act",
        json!({ "actions": [{ "do": "fetch", "url": "/", "filename": "../out" }] }),
    );
    agent.fails(
        "E_SANDBOX",
        "act",
        json!({ "actions": [{ "do": "goto", "url": format!("file://{absolute}") }] }),
    );
    agent.act(json!([{ "do": "upload", "files": ["own.txt"] }]));
    assert_eq!(
        (case.refrain.read("private.yaml"), case.refrain.path("new.yaml").exists()),
        ("mine".into(), false)
    );
    case.closes_having_seen(&["own.txt"]);
    case.sh("mcp --folder ..").exits(2).says("Refrain's own data");
}

#[test]
fn the_servers_rules_hold_for_macros_and_for_a_session_that_was_open() {
    let case = Case::new(PAY_FORM);
    case.ok("-s shared open {base}/");
    let mut agent =
        arrive(&case, ClientOptions::STDIO, "-s shared --writes deny --allow-site {base}");
    case.ok("-s shared open {base}/");
    agent.act(json!([{ "do": "goto", "url": case.site.base() }]));
    agent.fails("E_DENIED", "act", click("text=Pay"));
    agent.fails(
        "E_SITE_DENIED",
        "act",
        json!({ "actions": [{ "do": "goto", "url": case.site.other() }] }),
    );
    case.refrain
        .write("pay.yaml", flow(&case, "allow: [POST /pay]", &["click: button \"Pay\""]))
        .ok("macro add pay.yaml --name pay");
    case.refrain
        .write("sly.yaml", flow(&case, "", &["click: button \"Pay\""]))
        .ok("macro add sly.yaml --name sly");
    case.ok("rules {base} --allow 'POST /pay'");
    for name in ["pay", "sly"] {
        agent.fails("E_DENIED", "macro", json!({ "op": "run", "name": name }));
    }
    agent.fails("E_SITE_DENIED", "macro", run_source(&flow(&case, "sites: ['{other}']", &[])));
    agent.fails(
        "E_INPUT",
        "macro",
        json!({ "op": "save", "name": "pay", "file": "task.yaml", "source": flow(&case, "", &[]) }),
    );
    case.closes_having_seen(&[]);
}
