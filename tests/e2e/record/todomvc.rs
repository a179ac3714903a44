//! One task, recorded on two frameworks' TodoMVC.

use refrain_tests::{Browser, real};

use super::person::{FLOW, Person, has_lines};

fn records_and_replays(framework: &str) {
    let (person, todos) = (Person::at(""), real::todomvc());
    person.forward_to(todos.base());
    let recording = person.record_from(&format!("/examples/{framework}/"), &[]);
    for todo in ["Buy milk", "Walk the dog", "Call Ines"] {
        person.fill("#new-todo", todo).hover("#new-todo");
        person.press("Return").sees(todo);
    }
    person.click(".toggle").desktop.double_click(person.hover("Walk the dog"));
    // AngularJS moves the focus there on a timer.
    person.sees(".edit:focus");
    person.press("ctrl+a").desktop.type_text("Walk the cat");
    person.hover(".edit");
    person.press("Return").hover("Call Ines");
    person.click(".destroy").click("Active").hover("Walk the cat");
    let flow = person.finish(recording);
    has_lines(
        &flow,
        &[
            "check: checkbox",
            r#"dblclick: text "${new_todo_2}""#,
            r#"hover: listitem "${new_todo_3}""#,
            "click: button",
        ],
    );

    let (steps, fingerprints) = flow.split_once("fingerprints:").unwrap();
    let reading = "  - read: css \"#todo-list\"\n    as: left\noutputs: [left]\n";
    person.refrain.write(FLOW, format!("{steps}{reading}fingerprints:{fingerprints}"));
    person.refrain.env("REFRAIN_BROWSER", Browser::Shell.path());
    let outcome =
        person.refrain.run(&[FLOW, "-p", "new_todo=Tea", "-p", "new_todo_3=Tea cups"]).succeeds();
    assert_eq!(outcome.output("left"), "Walk the cat");
}

#[test]
fn react() {
    records_and_replays("react");
}

#[test]
fn angularjs() {
    records_and_replays("angularjs");
}
