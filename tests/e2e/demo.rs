//! What a new user meets first: the demo, and the manual.

use refrain_tests::{Browser, Refrain, checkout};

#[test]
fn demo_stops_at_the_order() {
    let refrain = Refrain::on(Browser::Shell);
    let outcome =
        refrain.call(&["demo", "--json"]).fails(3, "E_APPROVAL_REQUIRED").says("Place order");
    assert!(outcome.stderr.contains("Orders that the shop received: 0"), "{}", outcome.stderr);
}

#[test]
fn demo_takes_the_options_of_run() {
    let refrain = Refrain::on(Browser::Shell);
    let outcome = refrain
        .call(&["demo", "--json", "--approve", "order", "-p", "tea=Assam", "-p", "packs=3"])
        .succeeds();
    assert_eq!(outcome.output("receipt"), "Order 1: 3 × Assam, €19.20 in all, to 1 Example Street");
    assert!(outcome.stderr.contains("Orders that the shop received: 1"), "{}", outcome.stderr);
}

#[test]
fn demo_asks_at_a_terminal() {
    let refrain = Refrain::on(Browser::Shell);
    let terminal = refrain.in_terminal(&["demo"]);
    assert!(terminal.wait_for("Approve?").contains("2 × Sencha"));
    terminal.type_line("y");
    terminal.wait_for("Orders that the shop received: 1");
    terminal.wait().succeeds();
}

#[test]
fn manual_lists_every_error_code_with_its_status() {
    let manual = std::fs::read_to_string(checkout().join("docs/cli.md")).unwrap();
    for code in refrain_language::Code::ALL {
        assert!(manual.contains(&format!("| {} | `{code}` |", code.exit_status())), "{code}");
    }
}
