//! Input that was entered before the last write, and that a later write would submit.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use refrain_tests::{Case, Outcome, Reply};

use super::{PAY, SHIP, resume};

const CHOOSE: &str = r#"select: label "Kind", value: Support, writes: [POST /refresh]"#;
const REFRESH: &str = r#"click: button "Refresh", writes: [POST /refresh]"#;
/// The list is drawn anew, with the choice as its default.
const KIND: &str = r#"<select name=kind aria-label=Kind onchange="selectedOptions[0].defaultSelected = true;
    send('/refresh').then(() => outerHTML = outerHTML)"><option>Bug<option>Support</select>"#;

fn form(fields: &str) -> String {
    format!(
        r#"<button onclick="send('/pay', Math.random())">Pay</button><form method=post action=/ship>{fields}
        <button type=button onclick="send('/refresh')">Refresh</button><button>Ship</button></form>"#
    )
}

/// Runs until the gate `ship`, and resumes.
fn resumed(case: &Case, steps: &[&str]) -> Outcome {
    let gates: &[&str] = if steps.contains(&PAY) { &["--approve", "pay"] } else { &[] };
    let run = case.run_with(&[steps, &[SHIP]].concat(), gates).exits(3).run_id();
    resume(case, &run, &["--yes"])
}

fn shipped(case: &Case) -> Vec<String> {
    case.site.wait_until_idle();
    let requests = case.site.requests().into_iter();
    requests.filter(|request| request.path == "/ship").map(|request| request.text()).collect()
}

#[track_caller]
fn is_lost(fields: &str, steps: &[&str], name: &str) {
    let case = Case::new(&form(fields));
    resumed(&case, steps).fails(1, "E_RESUME").says(name);
    assert_eq!(shipped(&case), [""; 0]);
}

#[test]
fn choice_that_became_the_default() {
    is_lost(KIND, &[CHOOSE], "Kind");
}

#[test]
fn choice_from_before_a_gate_of_another_form() {
    is_lost(KIND, &[CHOOSE, PAY], "Kind");
}

#[test]
fn field_that_a_reload_hides() {
    let fields = r#"<button type=button onclick="outerHTML = '<input name=note aria-label=Note>'">More</button>"#;
    is_lost(
        fields,
        &[r#"click: button "More""#, r#"fill: label "Note", value: Hi"#, REFRESH],
        "Note",
    );
}

#[test]
fn editor_in_a_frame() {
    let fields =
        r#"<iframe srcdoc="<p contenteditable aria-label=Note role=textbox>-</p>"></iframe>"#;
    for write in [REFRESH, PAY] {
        is_lost(fields, &[r#"fill: textbox "Note", value: Hi"#, write], "Note");
    }
}

#[test]
fn choice_in_a_widget() {
    let option = r#"<p role=option onclick="window.kind = 'support'">Support</p>"#;
    is_lost(option, &[r#"click: option "Support""#, REFRESH], "Support");
    let plain = r#"<input type=hidden id=kind name=kind value=bug><p onclick="kind.value = 'support'">Support</p>"#;
    is_lost(plain, &[r#"click: text "Support""#, REFRESH], "kind");
}

#[test]
fn loss_outlasts_a_second_resume() {
    let case = Case::new(&form("<input name=note aria-label=Note>"));
    let again = PAY.replace("gate: pay", "gate: again");
    let steps = [r#"fill: label "Note", value: Hi"#, PAY, &again, SHIP];
    let run = case.run_with(&steps, &["--approve", "pay"]).exits(3).run_id();
    for _ in 0..2 {
        resume(&case, &run, &["--yes"]).fails(1, "E_RESUME").says("Note");
    }
    case.saw(&["POST /pay"]);
}

#[test]
fn choice_that_the_site_has_kept_is_submitted() {
    let (case, is_saved) = (Case::new(""), Arc::new(AtomicBool::new(false)));
    let saving = is_saved.clone();
    case.site.route("/refresh", move |_| {
        saving.store(true, Ordering::SeqCst);
        Reply::status(200)
    });
    case.site.route("/", move |_| {
        let option =
            if is_saved.load(Ordering::SeqCst) { "<option selected>S" } else { "<option>S" };
        Reply::page(&form(&KIND.replace("<option>S", option)))
    });
    resumed(&case, &[CHOOSE]).succeeds();
    assert_eq!(shipped(&case), ["kind=Support"]);
}

#[test]
fn input_that_is_entered_again_is_not_lost() {
    let case = Case::new(&form("<input name=note aria-label=Note>"));
    let steps = [r#"fill: label "Note", value: a"#, REFRESH, r#"fill: label "Note", value: b"#];
    resumed(&case, &steps).succeeds();
    assert_eq!(shipped(&case), ["note=b"]);
}

#[test]
fn input_that_the_site_cleared_is_not_lost() {
    let fields = "<input name=note aria-label=Note><script>one('button').addEventListener('click', () => one('input').value = '')</script>";
    let case = Case::new(&form(fields));
    resumed(&case, &[r#"fill: label "Note", value: a"#, PAY]).succeeds();
    assert_eq!(shipped(&case), ["note="]);
}

#[test]
fn field_of_a_form_that_a_button_outside_it_submits() {
    let page = r#"<form><input name=amount aria-label=Amount value=1><button type=button onclick="send('/pay')">Pay</button></form>
        <button onclick="send('/ship', new FormData(one('form')))">Ship</button>"#;
    let case = Case::new(page);
    resumed(&case, &[r#"fill: label "Amount", value: "250""#, PAY])
        .fails(1, "E_RESUME")
        .says("Amount");
    case.saw(&["POST /pay"]);
}

#[test]
fn hidden_field_that_a_click_set_before_a_gate() {
    let plain = r#"<input type=hidden id=kind name=kind value=bug><p onclick="kind.value = 'support'">Support</p>"#;
    is_lost(plain, &[r#"click: text "Support""#, PAY], "kind");
}

#[test]
fn lost_field_is_submitted_in_no_other_way() {
    let fields = r#"<input name=amount aria-label=Amount value=1>
        <button type=button onclick="send('/ship', new FormData(form))">Save</button>"#;
    let enter = r#"press: Enter, on: label "Amount", gate: ship, writes: [POST /ship]"#;
    let held = r#"click: button "Refresh", gate: hold, writes: [POST /refresh]"#;
    let save = r#"click: button "Save""#;
    // Another gate stops the first run, and leaves the field's own write for the resume.
    for (header, rest) in [("", &[enter][..]), ("allow: [POST /ship]", &[held, save])] {
        let case = Case::new(&form(fields)).with(header);
        let steps = [&[r#"fill: label "Amount", value: "250""#, PAY], rest].concat();
        let run = case.run_with(&steps, &["--approve", "pay"]).exits(3).run_id();
        resume(&case, &run, &["--yes"]).fails(1, "E_RESUME").says("Amount");
        case.saw(&["POST /pay"]);
    }
}

#[test]
fn hidden_field_that_another_forms_button_submits() {
    let page = r##"<form id=order><input type=hidden id=plan name=plan value=gold><p onclick="plan.value = 'basic'">Basic</p></form>
        <button onclick="send('/pay')">Pay</button>
        <form action=# onsubmit="send('/ship', new FormData(order)); return false"><button>Confirm</button></form>"##;
    let case = Case::new(page);
    let steps = [
        r#"click: text "Basic""#,
        PAY,
        r#"click: button "Confirm", gate: ship, writes: [POST /ship]"#,
    ];
    let run = case.run_with(&steps, &["--approve", "pay"]).exits(3).run_id();
    resume(&case, &run, &["--yes"]).fails(1, "E_RESUME").says("plan");
    case.saw(&["POST /pay"]);
}

#[test]
fn hidden_field_that_a_click_added() {
    let adding = r#"<p onclick="insertAdjacentHTML('afterend', '<input type=hidden name=express value=1>')">Faster</p>"#;
    is_lost(adding, &[r#"click: text "Faster""#, PAY], "express");
}
