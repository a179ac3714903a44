//! The header's `whenever`: steps that are taken each time that something shows.

use refrain_tests::Case;

const CLOSES_OFFER: &str =
    "whenever:\n- shows: text \"Half price\"\n  steps: [click: button \"No thanks\"]";
const OFFER: &str = "<dialog>Half price today <button onclick=\"note('closed'); one('dialog').close()\">No thanks</button></dialog>";

#[test]
fn offer_that_comes_while_a_gated_step_waits_is_closed_and_the_write_is_made_once() {
    let page = format!(
        "<button disabled onclick=send('/pay')>Pay</button>{OFFER}
        <script>setTimeout(() => (one('dialog').showModal(), (one('button').disabled = false)), 900)</script>"
    );
    let case = Case::new(&page).with(CLOSES_OFFER);
    case.run_with(&["click: button \"Pay\", gate: pay, writes: [POST /pay]"], &["--yes"])
        .succeeds();
    case.saw(&["closed", "POST /pay"]);
}

#[test]
fn handler_is_held_by_the_gate_like_any_step() {
    let page = "<p>Half price <button onclick=send('/buy')>No thanks</button><button>Next</button>";
    let case = Case::new(page).with(CLOSES_OFFER);
    case.run(&["click: button \"Next\""]).fails(3, "E_APPROVAL_REQUIRED");
    case.saw(&[]);
}

#[test]
fn handler_does_not_get_the_ticket_of_the_step_that_waits() {
    let page = "<p>Half price <button onclick=send('/pay')>No thanks</button><button>Pay</button>";
    let case = Case::new(page).with(CLOSES_OFFER);
    case.run(&["click: button \"Pay\", writes: [POST /pay]"]).exits(3);
    case.saw(&[]);
}

#[test]
fn handler_whose_target_stays_is_not_repeated() {
    let page = "<p>Half price <button onclick=note('closed')>No thanks</button><button onclick=note('next')>Next</button>";
    let case = Case::new(page).with(CLOSES_OFFER);
    case.run(&["click: button \"Next\"", "click: button \"Next\""]).succeeds().says("left alone");
    case.saw(&["closed", "next", "next"]);
}

#[test]
fn handler_with_a_gate_a_variable_or_a_move_is_refused() {
    for step in ["{ click: button, gate: go }", "{ click: 'link \"${x}\"' }", "goto: /"] {
        let case = Case::new("").with(&format!(
            "params: {{ x: string }}\nwhenever:\n- shows: dialog\n  steps: [{step}]"
        ));
        case.run(&[]).exits(2).says("only plain steps");
    }
}
