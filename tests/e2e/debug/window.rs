//! A person mends a flow with real input to the window.

use std::time::Duration;

use refrain_tests::{Browser, Case, Reply, Running, wait_for};

use super::Change;
use crate::record::person::{FLOW, Person, has_lines};

const PAUSED: &[&str] = &["Stop", "Skip", "Record", "Pick", "Step", "Run"];
const PICKING: &[&str] = &["Cancel"];
const PICKED: &[&str] = &["Keep", "Cancel"];
const RECORDING: &[&str] = &["Undo", "Done", "Cancel"];
const RECORDED: &[&str] = &["Keep", "Fewer", "More", "Cancel"];

/// The page can see only how wide the bar is, which tells what buttons it has.
#[track_caller]
fn find_bar(person: &Person, tools: &[&str]) -> (i32, i32) {
    wait_for(&format!("a bar with {tools:?}"), || {
        let (left, top, width, ..) = person.sees("bar");
        ((width - 92 - 52 * tools.len() as i32).abs() < 20).then_some((left, top))
    })
}

#[track_caller]
fn press(person: &Person, tools: &[&str], tool: &str) {
    find_bar(person, tools);
    // A new bar ignores what may be the second click of a double click.
    std::thread::sleep(Duration::from_millis(500));
    let (left, top) = find_bar(person, tools);
    let index = tools.iter().position(|own| *own == tool).unwrap() as i32;
    person.desktop.click((left + 114 + 52 * index, top));
}

fn debug<'a>(person: &'a Person, options: &[&str]) -> Running<'a> {
    person.refrain.spawn(&[&["run", FLOW, "--json"], options].concat())
}

fn mends(change: Change, mend: fn(&Person, &mut Running<'_>)) {
    let person = Person::at("");
    let django = change.apply(&person.refrain, &person.site);
    let mut run = debug(&person, &["--debug", "--yes"]);
    run.wait_for_text("paused by E_");
    mend(&person, &mut run);
    let outcome = run.wait().succeeds();
    change.assert_done_once(&django, &person.site);
    let flow = person.refrain.read(FLOW);
    has_lines(&flow, change.mended());
    assert!(flow.contains(" # the office\n") && outcome.stderr.contains("+  - click: "));
    if change == Change::AddedConfirmation {
        django.set_users(&["user-05", "user-06", "user-07"]);
        person.replay(&["--approve", "delete-selected"]).succeeds();
        change.assert_done_once(&django, &person.site);
    }
}

#[test]
fn renamed_button_is_picked() {
    mends(Change::RenamedButton, |person, _| {
        press(person, PAUSED, "Pick");
        find_bar(person, PICKING);
        person.click("Create it");
        press(person, PICKED, "Keep");
    });
}

#[test]
fn added_confirmation_is_recorded_after_its_step() {
    mends(Change::AddedConfirmation, |person, run| {
        press(person, PAUSED, "Record");
        find_bar(person, RECORDING);
        person.click("Really delete");
        assert_eq!(run.approve()["kind"], "write");
        person.sees("Add user");
        press(person, RECORDING, "Done");
        press(person, RECORDED, "Keep");
    });
}

#[test]
fn moved_menu_is_recorded_in_place_of_its_step() {
    mends(Change::MovedMenu, |person, _| {
        press(person, PAUSED, "Record");
        find_bar(person, RECORDING);
        person.click("More").click("Remove user").sees("Yes, I’m sure");
        press(person, RECORDING, "Done");
        press(person, RECORDED, "Keep");
    });
}

#[test]
fn steps_on_from_a_chosen_step_and_keeps_an_edit_made_meanwhile() {
    let person = Person::at(
        r#"<script>window.findsBar = true</script>
        <button onclick="note('a')">A</button> <button onclick="note('b')">B</button> <a href=/end>Next</a>"#,
    );
    person.site.reply("/end", Reply::page("<script>note('end')</script>"));
    let steps = ["goto: /", r#"click: button "A""#, r#"click: button "B""#, r#"click: button "C""#];
    let flow = format!(
        "refrain: 1\nname: t\nbase: {}\nsteps:\n  - {}\n",
        person.site.base(),
        steps.join("\n  - ")
    );
    person.refrain.write(FLOW, &flow);
    let mut run = debug(&person, &["--pause-at", "2"]);
    run.wait_for_text("paused before step 2");
    for next in [3, 4] {
        press(&person, PAUSED, "Step");
        run.wait_for_text(&format!("paused before step {next}"));
    }
    person.site.wait_for("b");
    assert_eq!(person.site.seen(), ["a", "b"]);
    let edited = format!("{flow}# edited\n");
    person.refrain.write(FLOW, &edited);
    press(&person, PAUSED, "Pick");
    find_bar(&person, PICKING);
    person.click("Next");
    press(&person, PICKED, "Keep");
    run.wait_for_text("task.yaml was edited during the run");
    press(&person, PAUSED, "Run");
    run.wait().succeeds();
    person.site.saw(&["a", "b", "end"]);
    assert_eq!(person.refrain.read(FLOW), edited);
    let patched = person.refrain.read("task.patched-1.yaml");
    let (steps, _) = patched.split_once("fingerprints:").unwrap();
    assert_eq!(steps, flow.replace("button \"C\"", "link \"Next\""));
}

#[test]
fn what_cannot_pause_is_refused_before_a_browser_starts() {
    let case = Case::on(Browser::Full, "");
    case.refrain.unset("DISPLAY").unset("WAYLAND_DISPLAY");
    case.run_with(&[], &["--debug"]).exits(2).says("there is no display");
    case.run_with(&[], &["--pause-at", "2"]).exits(2).says("no action as step 2");
    case.run_with(&[], &["--debug", "--dry-run"]).exits(2);
    assert!(case.site.requests().is_empty());
}
