//! Offered, exposed, exported and resumed macros.

use refrain_tests::mcp::ClientOptions;
use refrain_tests::{Case, Fault, Reply, wait_until};
use serde_json::json;

use super::{PAY_FORM, answer, arrive, flow, has, lacks, run_source};

const PAY: &str = "{ click: button \"Pay\", gate: pay, writes: [POST /pay] }";

fn with_library() -> Case {
    let case = Case::new(PAY_FORM);
    let header = "description: 'Pay: it \"all\".'\noutputs: [paid]\nparams: { amount: { type: number, help: In euros }, how: { type: enum, values: [card, cash], default: card } }";
    let steps = [
        "{ fill: label \"Amount\", value: '${amount}' }",
        "{ read: label \"Amount\", what: value, as: paid }",
        PAY,
    ];
    case.refrain
        .write("pay.yaml", flow(&case, header, &steps))
        .ok("macro add pay.yaml --name Pay_now");
    case
}

#[test]
fn a_sites_macros_are_offered_on_arrival() {
    let case = with_library();
    case.refrain.run(&["Pay_now", "-p", "amount=1", "--yes"]).succeeds();
    case.refrain.run(&["Pay_now", "-p", "amount=2"]).exits(3);
    let mut agent = arrive(&case, ClientOptions::STDIO, "");
    has(
        &agent.transcript,
        &["macro for this site: Pay_now(amount: number, how?: enum), 1 of 2 runs ok"],
    );
    for url in [case.site.base(), case.site.other()] {
        lacks(&agent.act(json!([{ "do": "goto", "url": url }])), &["Pay_now"]);
    }
    has(&agent.ok("macro", json!({ "op": "list" })), &["Pay_now(", "In euros"]);
}

#[test]
fn runs_share_a_browser_and_no_cookie_and_outlast_its_crash() {
    let case =
        Case::new("<script>note(document.cookie || 'none'); document.cookie = 'seen=1'</script>");
    case.write_flow(&[]).ok("macro add flow.yaml --name visit");
    let mut agent = case.refrain.agent(ClientOptions::STDIO, "--expose visit");
    let mut run = || {
        has(&agent.ok("visit", json!({})), &["done"]);
        case.refrain.pids("--remote-debugging-pipe")
    };
    let first = run();
    assert!(!first.is_empty() && run() == first);
    case.refrain.kill(first.clone());
    wait_until("the browser to end", || {
        case.refrain.processes().iter().all(|line| !line.contains("--type="))
    });
    assert_ne!(run(), first);
    drop(agent);
    case.refrain.wait_for_browser_to_end();
    case.saw(&["none"; 3]);
}

#[test]
fn recorded_reads_become_outputs_and_the_goal_the_description() {
    let page = |total: &str| {
        format!(
            "<h2>Total</h2><p id=sum>{total}</p><label>Note <input value=due-{total}></label><table><tr><th>Item<tr><td>Tea {total}</table>"
        )
    };
    let case = Case::new(&page("12"));
    let mut agent = arrive(&case, ClientOptions::STDIO, "");
    agent.ok("macro", json!({ "op": "record" }));
    let actions = json!([
    { "do": "read", "target": "text=12", "name": "order_id" },
    { "do": "read", "target": "label=Note", "what": "value" },
    { "do": "read", "target": "css=table", "what": "table", "name": "items" },
    ]);
    let goal = "Look up: the \"total\"\nof an order";
    has(&agent.ok("act", json!({ "actions": actions, "goal": goal })), &["> due-12", "Tea 12"]);
    agent.observe("markdown", None);
    let stopped = agent.ok("macro", json!({ "op": "stop", "file": "total.yaml" }));
    has(&stopped, &["outputs: order_id, note, items\n", "it replays"]);
    agent.ok("macro", json!({ "op": "save", "file": "total.yaml" }));
    has(&agent.ok("macro", json!({ "op": "list" })), &["Look up: the \"total\" of an order"]);

    case.site.page("/", &page("34"));
    let run = json!({ "op": "run", "name": "total" });
    agent.pending("macro", run.clone());
    answer(&case, "approve");
    has(&agent.wait(), &[r#"{"order_id":"34","note":"due-34","items":[{"Item":"Tea 34"}]}"#]);

    case.site.page("/", "<h2>Total</h2><p id=sum>56</p>");
    has(&agent.fails("E_NOT_FOUND", "macro", run), &["at step 3", "/files/total.yaml:"]);
}

#[test]
fn an_exposed_macro_is_a_typed_tool_and_calling_it_again_waits() {
    let case = with_library();
    assert_eq!(
        case.refrain.agent(ClientOptions::STDIO, "--expose Pay_now").tools()["tools"]
            .as_array()
            .unwrap()
            .len(),
        5
    );
    let mut agent = case.refrain.agent(ClientOptions::HTTP, "--expose Pay_now --only");
    let listed = agent.tools();
    let [tool] = &listed["tools"].as_array().unwrap()[..] else { panic!("{listed}") };
    let properties = json!({
        "amount": { "type": "number", "description": "In euros" },
        "how": { "type": "string", "enum": ["card", "cash"], "default": "card" },
    });
    assert_eq!(
        (&tool["inputSchema"]["properties"], &tool["inputSchema"]["required"]),
        (&properties, &json!(["amount"]))
    );
    has(&agent.call("act", json!({})).0, &["no tool"]);
    for bad in [
        json!({}),
        json!({ "amount": "7" }),
        json!({ "amount": 7, "how": "gold" }),
        json!({ "amount": 7, "yes": true }),
    ] {
        agent.fails("E_PARAM", "Pay_now", bad);
    }
    agent.pending("Pay_now", json!({ "amount": 7 }));
    answer(&case, "approve");
    wait_until("the run to end", || case.refrain.runs()[0]["status"] == "done");
    assert_eq!(
        agent.ok("Pay_now", json!({ "amount": 7 })),
        case.site.fill_in("done\n[untrusted]\n> {\"paid\":\"7\"}\n> sent: POST {base}/pay -> 200")
    );
    case.saw(&["POST /pay"]);
    case.sh("mcp --expose nothing").exits(2).says("no macro");
}

#[test]
fn a_macro_is_exported_with_a_skill_whose_commands_work() {
    let (case, other) = (with_library(), refrain_tests::Refrain::default());
    case.ok("macro export Pay_now");
    case.sh("macro export Pay_now").exits(2).says("--force");
    let skill = case.refrain.read("pay-now/SKILL.md");
    assert!(
        skill.starts_with("---\nname: pay-now\ndescription: \"Pay: it \\\"all\\\". Use it"),
        "{skill}"
    );
    other.write("Pay_now.wasm", std::fs::read(case.refrain.path("pay-now/Pay_now.wasm")).unwrap());
    let commands: Vec<_> =
        skill.lines().filter_map(|line| line.strip_prefix("    refrain ")).collect();
    other.ok(commands[0]);
    let line = commands[1].replace("VALUE", "3");
    let mut running = other.spawn(&line.split(' ').collect::<Vec<_>>());
    assert_eq!(running.deny()["kind"], "grant");
    running.wait().fails(3, "E_DENIED");
    case.refrain
        .agent(ClientOptions::STDIO, "--folder files")
        .ok("macro", json!({ "op": "export", "name": "Pay_now" }));
    assert_eq!(case.refrain.read("files/pay-now/SKILL.md"), skill);
    assert!(case.ok("skill").starts_with("---\nname: refrain\ndescription: "));
}

#[test]
fn lint_points_at_the_line() {
    let case = Case::new("");
    let mut agent = case.refrain.agent(ClientOptions::STDIO, "");
    let lint = |file: &str, source: &str| json!({ "op": "lint", "file": file, "source": source });
    has(
        &agent.fails("E_FLOW", "macro", lint("a.yaml", &flow(&case, "", &["clik: button"]))),
        &["> 7:5 error", "click"],
    );
    let script = "export const manifest = { name: 'a', base: 'https://example.com' };\nexport default async () => {};";
    assert_eq!(agent.ok("macro", lint("a.ts", script)), "ok");
    assert!(agent.call("macro", lint("a.ts", "export default (")).1);
    agent.fails("E_INPUT", "macro", lint("a.sh", "echo"));
}

#[test]
fn only_the_person_says_whether_a_write_in_doubt_happened() {
    let case = Case::new(PAY_FORM);
    case.site.reply("POST /pay", Reply::fault(Fault::HangUp));
    let (mut agent, run) = (
        case.refrain.agent(ClientOptions::STDIO, "-s own"),
        run_source(&flow(&case, "", &[PAY, "goto: /"])),
    );
    agent.pending("macro", run.clone());
    answer(&case, "approve");
    agent.pending("wait", json!({ "seconds": 160 }));
    answer(&case, "approve");
    let failure = agent.fails("E_IN_DOUBT", "wait", json!({ "seconds": 160 }));
    let id = failure.lines().next().unwrap().rsplit(' ').next().unwrap();
    agent.fails("E_NEEDS_RESUME", "macro", run);
    drop(agent);
    let resume = json!({ "op": "resume", "run": id });
    case.refrain
        .agent(ClientOptions::STDIO, "-s own --writes deny")
        .fails("E_DENIED", "macro", resume);
    let mut agent = case.refrain.agent(ClientOptions::STDIO, "-s own");
    has(&agent.pending("macro", json!({ "op": "resume", "run": id })), &["took effect"]);
    answer(&case, "approve");
    has(&agent.wait(), &["done\n", "sent: POST"]);
    case.saw(&["POST /pay"]);
    case.refrain.agent(ClientOptions::STDIO, "-s another").fails(
        "E_INPUT",
        "macro",
        json!({ "op": "resume", "run": id }),
    );
}

#[test]
fn an_agent_is_told_which_outputs_a_resume_lost() {
    let case = Case::new(PAY_FORM);
    case.site.reply("POST /pay", Reply::fault(Fault::HangUp));
    let mut agent = case.refrain.agent(ClientOptions::STDIO, "");
    let source = flow(&case, "outputs: [receipt]", &[PAY, "{ read: status, as: receipt }"]);
    agent.pending("macro", run_source(&source));
    answer(&case, "approve");
    agent.pending("wait", json!({ "seconds": 160 }));
    answer(&case, "approve");
    let failure = agent.fails("E_IN_DOUBT", "wait", json!({ "seconds": 160 }));
    let id = failure.lines().next().unwrap().rsplit(' ').next().unwrap();
    agent.pending("macro", json!({ "op": "resume", "run": id }));
    answer(&case, "approve");
    has(&agent.wait(), &["done", "lost when the run stopped: receipt"]);
    case.saw(&["POST /pay"]);
}

#[test]
fn cancelling_the_call_that_began_a_run_ends_it() {
    let case = Case::new(PAY_FORM);
    let steps = ["{ expect: text \"never\", timeout: 10m }", "click: button \"Pay\""];
    case.refrain
        .write("slow.yaml", flow(&case, "allow: [POST /pay]", &steps))
        .ok("macro add slow.yaml");
    let mut agent = case.refrain.agent(ClientOptions::STDIO, "");
    agent.send(json!({ "name": "macro", "arguments": { "op": "run", "name": "task" } }));
    while agent.next("progress")["message"] != "step 2" {}
    agent.send(json!({ "cancel": true }));
    agent.next("result");
    agent.fails("E_INTERRUPTED", "wait", json!({}));
    case.saw(&[]);
}

#[test]
fn every_call_that_joins_a_run_gets_its_outcome() {
    let case = with_library();
    let mut agent = case.refrain.agent(ClientOptions::STDIO, "--expose Pay_now --only");
    agent.pending("Pay_now", json!({ "amount": 7 }));
    for _ in 0..2 {
        agent.send(json!({ "name": "Pay_now", "arguments": { "amount": 7 } }));
        agent.next("progress");
    }
    answer(&case, "approve");
    for _ in 0..2 {
        has(agent.next("result")["content"][0]["text"].as_str().unwrap(), &["done"]);
    }
    case.saw(&["POST /pay"]);
}
