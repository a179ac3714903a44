//! Held writes, elicitation and "always".

use refrain_tests::mcp::{Agent, ClientOptions};
use refrain_tests::{Case, Fault, Reply};
use serde_json::json;

use super::{PAY_FORM, answer, arrive, click, flow, has, run_source};

#[test]
fn the_person_answers_through_their_client() {
    for client in [ClientOptions::STDIO, ClientOptions::HTTP] {
        let case = Case::new(PAY_FORM);
        let mut agent = arrive(&case, ClientOptions { elicits: true, ..client }, "");
        for refusal in [
            json!({ "action": "decline" }),
            json!({ "action": "accept", "content": { "answer": "Deny" } }),
        ] {
            agent.pending("act", click("text=Pay"));
            has(
                agent.next("elicitation")["message"].as_str().unwrap(),
                &["/pay", "amount=5", "button \"Pay\""],
            );
            agent.send(json!({ "answer": refusal }));
            agent.fails("E_DENIED", "wait", json!({}));
        }
        // Dismissing the form, or sending it empty, answers nothing.
        for silence in [json!({ "action": "cancel" }), json!({ "action": "accept", "content": {} })]
        {
            agent.pending("act", click("text=Pay"));
            agent.next("elicitation");
            agent.send(json!({ "answer": silence }));
            agent.pending("wait", json!({ "seconds": 1 }));
            answer(&case, "deny");
            agent.fails("E_DENIED", "wait", json!({}));
        }
        agent.pending(
            "macro",
            run_source(&flow(
                &case,
                "",
                &["{ click: button \"Pay\", gate: pay, writes: [POST /pay] }"],
            )),
        );
        has(
            agent.next("elicitation")["message"].as_str().unwrap(),
            &["Asks before", "pay: POST /pay"],
        );
        agent.send(json!({ "answer": { "action": "accept", "content": { "answer": "Grant" } } }));
        agent.pending("wait", json!({ "seconds": 160 }));
        agent.next("elicitation");
        agent.send(json!({ "answer": { "action": "accept", "content": { "answer": "Approve" } } }));
        has(&agent.wait(), &["done\n", "sent: POST"]);
        agent.pending("act", click("text=Pay"));
        agent.next("elicitation");
        answer(&case, "deny");
        agent.next("withdrawn");
        case.closes_having_seen(&["POST /pay"]);
    }
}

#[test]
fn always_covers_one_operation_until_it_is_taken_back() {
    let form = |label: &str, site: &str, fields: &str| {
        format!(
            "<button onclick=\"fetch('{site}/items/' + Date.now(), {{ method: 'POST', mode: 'no-cors', body: new URLSearchParams('{fields}') }})\">{label}</button>"
        )
    };
    let page = [
        form("Star", "", "action=star"),
        form("Delete", "", "action=delete"),
        form("Confirm", "", "action=star&sure=1"),
        form("Elsewhere", "{other}", "action=star"),
    ];
    let case = Case::new(&page.concat());
    let mut agent = arrive(&case, ClientOptions { elicits: true, ..ClientOptions::STDIO }, "");
    agent.pending("act", click("text=Star"));
    let always = format!("Always: POST {}/items/* action=star", case.site.base());
    let reads =
        "This only reads: POST /items/:id action=star will pass from now on, with any values";
    assert_eq!(
        agent.next("elicitation")["requestedSchema"]["properties"]["answer"]["enum"],
        json!(["Deny", "Approve", always, reads])
    );
    agent.send(json!({ "answer": { "action": "accept", "content": { "answer": always } } }));
    agent.wait();
    has(&agent.ok("act", click("text=Star")), &["ok", "Sent POST /items/"]);
    for other in ["Delete", "Confirm", "Elsewhere"] {
        agent.pending("act", click(&format!("text={other}")));
        answer(&case, "deny");
        agent.fails("E_DENIED", "wait", json!({}));
    }
    let rules = case.sh("always --json").json();
    case.ok(&format!("always --remove {}", rules["always"][0]["id"].as_str().unwrap()));
    agent.pending("act", click("text=Star"));
    case.sh(&format!("approve {} --always=2", case.refrain.only_question()))
        .exits(2)
        .says("no such rule");
    answer(&case, "approve --always");
    agent.wait();
    agent.ok("act", click("text=Star"));
    case.ok("close-all");
    let writes = case.site.requests().into_iter().filter(|request| request.method == "POST");
    assert_eq!(writes.map(|request| request.text()).collect::<Vec<_>>(), ["action=star"; 4]);
}

#[test]
fn only_reads_is_an_answer_in_the_clients_form() {
    let case = Case::new(r#"<button onclick="send('/x7')">Runs</button>"#);
    let mut agent = arrive(&case, ClientOptions { elicits: true, ..ClientOptions::STDIO }, "");
    agent.pending("act", click("text=Runs"));
    let form = agent.next("elicitation");
    let reads = form["requestedSchema"]["properties"]["answer"]["enum"].as_array().unwrap().last();
    agent.send(json!({ "answer": { "action": "accept", "content": { "answer": reads } } }));
    agent.wait();
    agent.ok("act", click("text=Runs"));
    has(&case.ok("rules"), &["reads  POST /x7"]);
    case.ok("close-all");
    case.saw(&["POST /x7"; 2]);
}

#[test]
fn no_rule_is_offered_that_holds_a_password() {
    let case = Case::new(
        "<form method=post action=/in><input name=user value=ada><input type=password name=word aria-label=Word><button>Go</button></form>",
    );
    case.refrain.secret("word", "plum-41-Tuba");
    let mut agent = arrive(&case, ClientOptions::STDIO, "--secret word={base}");
    agent.pending("act", json!({ "actions": [{ "do": "fill", "target": "label=Word", "secret": "word", "submit": true }] }));
    let question = &case.refrain.approvals()[0];
    let patterns: Vec<_> =
        question["always"].as_array().unwrap().iter().map(|rule| &rule["pattern"]).collect();
    let widest = format!("POST {}/in", case.site.base());
    assert_eq!(patterns, [&widest, &format!("{widest} user=ada")]);
}

#[test]
fn a_command_that_the_policy_asks_about_is_given_again() {
    let case = Case::new("<button onclick=\"note('go')\">Go</button>");
    case.refrain.write("policy.toml", "ask = ['click']");
    let mut agent = arrive(&case, ClientOptions::STDIO, "--policy policy.toml");
    agent.pending("act", click("button"));
    answer(&case, "approve");
    has(&agent.wait(), &["Give the same action again"]);
    agent.ok("act", click("button"));
    case.closes_having_seen(&["go"]);
}

#[test]
fn an_approved_writes_outcome_is_told_whatever_the_agent_does_next() {
    let case = Case::new(PAY_FORM);
    case.site.reply("POST /lost", Reply::fault(Fault::HangUp));
    let mut agent = arrive(&case, ClientOptions::STDIO, "");
    let goto = json!({ "do": "goto", "url": case.site.base() });
    let close = json!({ "actions": [{ "do": "close" }] });
    let send = |agent: &mut Agent<'_>, path: &str| {
        case.site.forget();
        agent.pending("act", json!({ "actions": [goto, { "do": "fetch", "url": path, "body": "x", "header": ["X-Op: purge"] }] }));
        has(&case.ok("approvals"), &["x-op: purge"]);
        answer(&case, "approve");
        case.site.wait_for(&format!("POST {path}"));
    };
    send(&mut agent, "/pay");
    has(&agent.ok("act", close.clone()), &["Sent POST /pay"]);
    for (tool, arguments) in [("observe", json!({ "what": "changes" })), ("act", close)] {
        send(&mut agent, "/lost");
        agent.fails("E_IN_DOUBT", tool, arguments);
        agent.fails("E_OBSERVE_FIRST", "act", json!({ "actions": [{ "do": "close" }, goto] }));
        agent.observe("changes", None);
    }
}

#[test]
fn twin_writes_are_flagged_and_counted() {
    let case = Case::new(PAY_FORM);
    let mut agent = arrive(&case, ClientOptions::STDIO, "");
    agent.pending("act", click("text=Like"));
    agent.pending("act", click("text=Like"));
    let questions = case.refrain.approvals();
    has(questions[1]["reason"].as_str().unwrap(), &["held already"]);
    case.ok(&format!("deny {}", questions[0]["id"].as_str().unwrap()));
    answer(&case, "approve");
    has(&agent.fails("E_DENIED", "wait", json!({})), &["\napproved: 1 of the 2"]);
    case.closes_having_seen(&["POST /like"]);
}
