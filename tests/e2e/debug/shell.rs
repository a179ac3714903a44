//! `run --keep-open`, and the commands that follow it.

use refrain_tests::{Case, Outcome, Reply, id_of, wait_until};

const ROWS: &str = r#"<ul>
    <li><b>ann</b> <button onclick="fetch('/pay/ann', { method: 'POST' })">Pay</button>
    <li><b>bob</b> <button onclick="fetch('/pay/bob', { method: 'POST' })">Send</button>
    <li><b>cyd</b> <button onclick="fetch('/pay/cyd', { method: 'POST' })">Send</button></ul>
    <button onclick="note('tidied')">Tidy</button>"#;

fn rows() -> Case {
    let case = Case::new(ROWS);
    case.site.reply("/pay/*", Reply::status(204));
    case
}

#[track_caller]
fn pauses(case: &Case, steps: &[&str]) -> Outcome {
    case.run_with(steps, &["--yes", "--keep-open"]).fails(1, "E_NOT_FOUND")
}

/// Gives a command that stops at a question, answers that, and follows the run.
#[track_caller]
fn answered(case: &Case, command: &str, answer: &str) -> Outcome {
    case.sh(command).exits(3);
    case.ok(&format!("{answer} {}", case.refrain.only_question()));
    case.sh("wait")
}

#[test]
fn a_step_in_a_loop_is_patched_and_no_round_is_repeated() {
    let case = rows();
    let paused = pauses(
        &case,
        &[
            "each: [ann, bob, cyd]\nas: who\nsteps: [{ click: 'button \"Pay\" in listitem \"${who}\"', timeout: 1s, gate: pay, writes: ['POST /pay/${who}'] }]",
        ],
    );
    let fields = paused.json();
    assert_eq!((&fields["step"], &fields["session"]), (&3.into(), &"default".into()));
    assert!(case.refrain.path(fields["screenshot"].as_str().unwrap()).is_file());
    assert!(fields["result"].as_str().unwrap().contains("Send"));
    case.refrain.run(&["flow.yaml", "--keep-open"]).exits(2).says("is open already");
    let patch = "continue --target 'button \"Send\" in listitem \"bob\"'";
    answered(&case, patch, "approve").succeeds().says("is done");
    case.saw(&["POST /pay/ann", "POST /pay/bob", "POST /pay/cyd"]);
    assert!(case.refrain.read("flow.yaml").contains(r#"button "Send""#));
    case.refrain.call(&["replay", &paused.run_id()]).succeeds();
}

#[test]
fn a_write_made_by_hand_is_asked_about_and_never_sent_again() {
    let case = rows().with("cleanup: [click: button \"Tidy\"]");
    let pay = "click: button \"Pay bob\", timeout: 1s, gate: pay, writes: [POST /pay/bob]";
    pauses(&case, &[pay, "click: button \"Gone\", timeout: 1s"]);
    let before = case.refrain.read("flow.yaml");
    case.sh("continue --skip").exits(1).says("has not been sent");
    case.sh("click 'button \"Send\" in listitem \"bob\"'").exits(3);
    case.sh("continue").exits(3).says("is held");
    assert!(case.site.seen().is_empty());
    case.ok(&format!("approve {}\nwait", case.refrain.only_question()));
    case.sh("continue").says("would repeat POST");
    answered(&case, "continue --recorded", "deny").says("the patch was denied");
    assert_eq!(case.refrain.read("flow.yaml"), before);
    case.sh("continue --skip").exits(1).says("Step 3: click button \"Gone\"");
    case.ok("close");
    case.saw(&["POST /pay/bob", "tidied"]);
    let run = &case.refrain.runs()[0];
    assert_eq!(
        (&run["error"]["code"], &run["needs_resume"]),
        (&"E_NOT_FOUND".into(), &true.into())
    );
}

#[test]
fn a_killed_run_resumes_with_its_patch_and_after_its_writes() {
    let case = rows();
    let pay = "click: button \"Pay bob\", timeout: 1s, gate: pay, writes: [POST /pay/bob]";
    pauses(&case, &[pay, "click: button \"Later\", timeout: 1s"]);
    case.ok("hover 'button \"Tidy\"'");
    answered(&case, "click 'button \"Send\" in listitem \"bob\"'", "approve").succeeds();
    answered(&case, "continue --recorded", "approve")
        .says("Step 4: click button \"Later\" (at flow.yaml:");
    case.ok("kill-all");
    wait_until("the run to be dead", || case.refrain.runs()[0]["status"] != "running");
    case.site.page("/", &format!("{ROWS}<button onclick=\"note('later')\">Later</button>"));
    case.refrain.call(&["resume", &id_of(&case.refrain.runs()[0]["id"]), "--yes"]).succeeds();
    case.saw(&["POST /pay/bob", "later"]);
}

#[test]
fn a_script_that_has_failed_can_only_be_looked_at() {
    let case = rows();
    let script = "export const manifest = { name: 's', base: '{base}' };
        export default async ({ page }) => { await page.goto('/'); throw new Error('no luck'); };";
    case.refrain.write("s.js", case.site.fill_in(script));
    case.refrain.run(&["s.js", "--keep-open=mine"]).exits(1).says("no luck");
    assert!(case.ok("-s mine snapshot").contains("cyd"));
    case.sh("-s mine continue").says("the macro has ended");
    case.ok("-s mine close");
    case.write_flow(&[]).refrain.run(&["flow.yaml", "--keep-open=mine"]).succeeds();
    case.sh("-s mine snapshot").exits(1).says("is not open");
}

const PAY_BOB: &str = "click 'button \"Send\" in listitem \"bob\"'";
const PAY_CYD: &str = "click 'button \"Send\" in listitem \"cyd\"'";
const PATCH: &str = "continue --target 'button \"Send\" in listitem \"bob\"'";

fn pauses_at_bob(case: &Case, write: &str) {
    let step = r#"click: 'button "Pay" in listitem "${who}"', timeout: 1s, gate: pay"#;
    let steps = format!("steps: [{{ {step}, writes: ['{write}'] }}]");
    pauses(case, &[&format!("each: [ann, bob, cyd]\nas: who\n{steps}")]);
}

#[test]
fn a_later_rounds_write_by_hand_is_repeated_by_neither_a_patch_nor_a_resume() {
    let case = rows();
    pauses_at_bob(&case, "POST /pay/${who}");
    answered(&case, PAY_BOB, "approve").succeeds();
    answered(&case, PAY_CYD, "approve").succeeds();
    answered(&case, PATCH, "approve").exits(1).says("would repeat POST");
    case.ok("close");
    let run = id_of(&case.refrain.runs()[0]["id"]);
    case.refrain.call(&["resume", &run, "--yes"]).says("E_RESUME").says("made by hand");
    case.saw(&["POST /pay/ann", "POST /pay/bob", "POST /pay/cyd"]);
}

#[test]
fn a_write_by_hand_is_not_the_steps_if_it_failed_or_may_be_another_records() {
    for (write, by_hand, why) in [
        ("POST /pay/${who} -> 204", PAY_BOB, "did not succeed"),
        ("POST /pay/*", PAY_CYD, "is for its record"),
    ] {
        let case = rows();
        case.site.reply("/pay/bob", Reply::status(200));
        pauses_at_bob(&case, write);
        answered(&case, by_hand, "approve").succeeds();
        case.sh("continue --skip").exits(1).says(why);
        case.sh(PATCH).exits(1).says(why);
    }
}

#[test]
fn a_step_whose_element_was_only_revealed_stays_after_the_recorded_ones() {
    let item = "<button onclick=note(1)>Export</button>";
    let case = Case::new(&format!(
        "<button onclick=\"menu.innerHTML = '{item}'\">More</button><p id=menu>"
    ));
    pauses(&case, &["click: button \"Export\", timeout: 500ms"]);
    case.ok("click text=More");
    answered(&case, "continue --recorded", "approve").succeeds().says("is done");
    case.saw(&["1"]);
    let flow = case.refrain.read("flow.yaml");
    assert!(flow.find("button \"More\"").unwrap() < flow.find("button \"Export\"").unwrap());
}

#[test]
fn a_run_that_is_killed_after_a_write_by_hand_is_not_resumed() {
    let case = rows();
    let pay = "click: button \"Send\" in listitem \"bob\", gate: pay, writes: [POST /pay/bob]";
    let run = pauses(&case, &["click: button \"Gone\", timeout: 500ms, gate: first", pay]).run_id();
    answered(&case, PAY_BOB, "approve").succeeds();
    case.ok("kill-all");
    wait_until("the run to be dead", || case.refrain.runs()[0]["status"] != "running");
    case.refrain.call(&["resume", &run, "--yes"]).says("E_RESUME").says("made by hand");
    case.saw(&["POST /pay/bob"]);
}
