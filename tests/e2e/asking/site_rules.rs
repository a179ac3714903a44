//! The person's rules for a site, and the answers that add to them.

use refrain_tests::{Case, Refrain, Site, wait_until};

use super::{calls, rpc_case};
use crate::browse::{has, lacks};

const BUTTONS: &str = r#"<button onclick="rpc('x7')">Runs</button><button onclick="rpc('run.search')">Find</button>
    <button onclick="rpc('run.delete')">Delete</button><button onclick="rpc('x7'); rpc('run.delete')">Both</button>"#;

fn oldest_question(case: &Case) -> String {
    refrain_tests::id_of(&case.refrain.approvals()[0]["id"])
}

#[test]
fn command_lists_and_edits_a_file_that_keeps_its_comments() {
    let (refrain, site) = (Refrain::default(), "https://shop.test");
    let added = refrain
        .call(&["rules", site, "--read", "POST /a", "--gate", "GET /b", "--json"])
        .succeeds();
    let file = added.json()["sites"][0]["file"].as_str().unwrap().to_owned();
    let text = std::fs::read_to_string(&file).unwrap();
    std::fs::write(&file, format!("\u{feff}# mine\r\n{}", text.replace('\n', "\r\n"))).unwrap();
    refrain.call(&["rules", site, "--drop", "POST /a", "--remove", "GET /b"]).succeeds();
    let listed = refrain.call(&["rules"]).succeeds().says("drop   POST /a").stdout;
    lacks(&listed, &["reads", "GET /b"]);
    for (option, pattern, why) in [
        ("--remove", "GET /b", "no rule"),
        ("--read", "POST /${x}", "variable"),
        ("--read", "POST https://other.test/", "names a site"),
    ] {
        refrain.call(&["rules", site, "--allow", "POST /c", option, pattern]).exits(2).says(why);
    }
    let text = std::fs::read_to_string(&file).unwrap();
    assert!(text.contains("# mine") && !text.contains("/c"), "{text}");
}

#[test]
fn rules_that_cannot_be_read_stop_the_run() {
    let case = rpc_case("<script>rpc('x7')</script>").with("allow: [POST /rpc method=x7]");
    let listed = case.sh("rules {base} --gate 'POST /rpc' --json").json();
    std::fs::write(listed["sites"][0]["file"].as_str().unwrap(), "gate = ['POST /rpc']").unwrap();
    case.run(&[]).exits(2).says("unknown field `gate`");
    assert!(case.site.requests().is_empty());
}

#[test]
fn sites_gate_wins_over_all_that_a_macro_declares() {
    for (header, step) in [
        ("reads: [POST /rpc method=x7]", r#"click: button "Runs""#),
        ("allow: [POST /rpc method=x7]", r#"click: button "Runs""#),
        ("", r#"click: button "Runs", writes: [POST /rpc]"#),
    ] {
        let case = rpc_case(BUTTONS).with(header);
        case.ok("rules {base} --gate 'POST /rpc method=x7'");
        case.run_with(&[step], &["--yes"])
            .fails(3, "E_APPROVAL_REQUIRED")
            .says("your rules for the site");
        assert!(calls(&case).is_empty());
        let mut run = case.spawn(&[step], &["--wait"]);
        run.approve();
        run.wait().succeeds();
        assert_eq!(calls(&case), ["x7"]);
    }
}

#[test]
fn sites_gate_holds_what_a_macro_calls_a_query() {
    let case = Case::new("").with("graphql: [/purge]\ncapabilities: [fetch]");
    case.ok("rules {base} --gate 'POST /purge'");
    case.run(&["fetch: /purge\nmethod: POST\nwith: { body: '{\"query\":\"{a}\"}' }"])
        .fails(3, "E_APPROVAL_REQUIRED");
    case.saw(&[]);
}

#[test]
fn sites_gate_holds_a_get_in_a_session_that_allows() {
    let case = Case::new("<a href='/note?text=gone'>Bin</a>").open("");
    case.ok("rules {base} --gate 'GET /note'");
    case.sh("click text=Bin").exits(3);
    case.closes_having_seen(&[]);
}

#[test]
fn only_reads_settles_what_waits_and_approves_nothing_else() {
    let case = rpc_case(BUTTONS).open("--writes ask");
    for button in ["Both", "Runs"] {
        case.sh(&format!("click text={button}")).exits(3);
    }
    has(
        &case.ok("approvals"),
        &["This only reads: POST /rpc method=x7 will pass", "for all of them"],
    );
    case.ok(&format!("approve {} --reads", oldest_question(&case)));
    wait_until(
        "one question to be left",
        || matches!(&case.refrain.approvals()[..], [only] if only["operations"][0] == "POST /rpc method=run.delete"),
    );
    case.sh(&format!("approve {} --reads", oldest_question(&case))).exits(2).says("no such rule");
    case.ok("open {base}/ --writes deny\nclick text=Runs");
    case.sh("click text=Delete --json").fails(3, "E_DENIED").says("refrain rules");
    case.ok("close");
    assert_eq!(calls(&case), ["x7", "x7", "x7"]);
}

#[test]
fn only_reads_is_an_answer_at_a_runs_terminal() {
    let case = rpc_case(BUTTONS);
    case.write_flow(&[r#"click: button "Runs""#; 2]);
    let terminal = case.refrain.in_terminal(&["run", "flow.yaml"]);
    terminal.wait_for("Or type r.");
    terminal.wait_for("Approve?");
    terminal.type_line("r");
    terminal.wait().succeeds();
    assert_eq!(calls(&case), ["x7", "x7"]);
}

#[test]
fn reading_names_cover_the_pages_own_calls_on_that_site_alone() {
    let case = rpc_case(BUTTONS).open("--writes ask");
    case.sh("click text=Find").exits(3);
    case.ok(&format!("approve {} --reading-names", oldest_question(&case)));
    has(&case.ok("wait"), &["Read, by its name: POST /rpc method=run.search"]);
    case.ok("open {base}/ --writes deny\nclick text=Find");
    for line in
        ["click text=Runs", "click text=Delete", r#"fetch /rpc --body '{"method":"run.list"}'"#]
    {
        case.sh(&format!("{line} --json")).fails(3, "E_DENIED");
    }
    let other = Site::start();
    other.page("/", &format!("{}{BUTTONS}", super::RPC));
    case.ok(&format!("goto {}", other.base()));
    case.sh("click text=Find --json").fails(3, "E_DENIED");
    case.ok("close");
    case.run(&[r#"click: button "Find""#]).fails(3, "E_APPROVAL_REQUIRED");
    assert_eq!(calls(&case), ["run.search", "run.search"]);
}

#[test]
fn always_settles_the_same_write_in_another_question() {
    let case = rpc_case(BUTTONS).open("--writes ask");
    (0..2).for_each(|_| drop(case.sh("click text=Delete").exits(3)));
    has(
        &case.ok(&format!("approve {} --always", oldest_question(&case))),
        &["other values will pass too"],
    );
    case.ok("wait\nclose");
    assert_eq!(calls(&case), ["run.delete", "run.delete"]);
}
