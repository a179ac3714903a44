//! The command itself: its output file, its endings, and the review on a terminal.

use refrain_tests::Refrain;
use refrain_tests::real::free_port;

use super::person::{FLOW, Person, has_lines};

const ORDER: &str = r#"<label>Item <input id=item></label> <label>Note <input id=remark></label>
    <button onclick="send('/hold').then(() => note('drafted'))">Draft</button>
    <button onclick="send('/order').then(() => note(item.value + ' ' + remark.value))">Order</button>"#;

#[test]
fn bad_input_is_refused_before_a_browser_starts() {
    let refrain = Refrain::default();
    refrain.write(FLOW, "mine");
    let record = |arguments: &[&str]| refrain.call(&[&["record"], arguments].concat()).exits(2);
    record(&["http://127.0.0.1:1", "-o", FLOW]).says("--force");
    record(&["http://127.0.0.1:1", "-o", "missing/task.yaml"]).says("folder does not exist");
    record(&["http://127.0.0.1:1", "-o", "."]).says("is a folder");
    record(&["example", "-o", "new.yaml"]).says("not an http or https address");
    record(&["http://127.0.0.1:1", "-o", "new.yaml", "-p", "bob"]).says("NAME=VALUE");
    record(&["http://127.0.0.1:1", "-o", FLOW, "--force"]).says("no display");
    assert_eq!(refrain.read(FLOW), "mine");
    assert!(!refrain.path("new.yaml").exists());
}

#[test]
fn site_that_is_down_saves_nothing() {
    let person = Person::at("");
    let address = format!("http://127.0.0.1:{}/", free_port());
    person.refrain.call(&["record", &address, "-o", FLOW]).exits(1).says("could not be loaded");
    assert!(!person.refrain.path(FLOW).exists());
}

#[test]
fn interrupt_saves_what_was_recorded() {
    let person = Person::at(ORDER);
    person.refrain.write(FLOW, "old");
    let mut recording = person.record_from("/", &["--force", "-p", "product=lamp"]);
    person.fill("#item", "lamp").click("Order").causes("lamp ");
    recording.wait_for_text(r#"3  click button "Order""#);
    recording.interrupt().succeeds().says("Saved 3 steps");
    person.refrain.wait_for_browser_to_end();
    person.replay(&["--yes", "-p", "product=desk"]).succeeds();
    person.site.saw(&["POST /order", "desk "]);
}

#[test]
fn review_on_a_terminal_changes_the_proposals_and_survives_being_left() {
    let person = Person::at(ORDER);
    let terminal = person.refrain.in_terminal(&["record", person.site.base(), "-o", FLOW]);
    person.desktop.focus_window(" - Chromium");
    person.fill("#item", "lamp").fill("#remark", "urgent").click("Draft").causes("drafted");
    person.click("Order").causes("lamp urgent");
    person.press_until("ctrl+w", || terminal.screen().contains("POST /hold -> 2xx"));
    has_lines(&person.refrain.read(FLOW), &["gate: draft", "gate: order"]);
    for (question, keys) in [
        ("ask  POST /order", &["Down", "Enter"][..]),
        ("stop for approval", &["Down", "Enter"]),
        ("pass POST /hold", &["Enter"]),
        ("become parameters", &["Down", "Space", "Enter"]),
    ] {
        terminal.wait_for(question);
        keys.iter().for_each(|key| terminal.press(key));
    }
    terminal.wait_for("Name for “lamp”");
    terminal.press("C-c");
    terminal.wait().succeeds().says("left early");

    let flow = person.refrain.read(FLOW);
    has_lines(&flow, &["value: ${item}", "value: urgent", "POST /hold -> 2xx", "gate: order"]);
    person.replay(&["-p", "item=desk"]).fails(3, "E_APPROVAL_REQUIRED");
    person.site.saw(&["POST /hold", "drafted"]);
}

#[test]
fn what_the_page_sends_as_its_window_closes_belongs_to_no_step() {
    let leaving = "<script>onbeforeunload = onpagehide = () => void fetch('/bye', { method: 'POST', keepalive: true })</script>";
    let person = Person::at(&format!("{ORDER}{leaving}"));
    let mut recording = person.record();
    person.fill("#item", "lamp").click("Order").causes("lamp ");
    recording.wait_for_text(r#"click button "Order""#);
    person.press_until("ctrl+w", || recording.has_ended());
    recording.wait().succeeds();
    person.replay(&["--yes"]).succeeds();
    person.site.saw(&["POST /order", "lamp "]);
}
