//! Checks and reads that were meant for a write's answer, when that answer is lost.

use refrain_tests::{Case, Fault, Outcome, Reply};
use serde_json::json;

use super::{PAY, SHIP, SHOP, resume};

const PAY_FORM: &str = "<form method=post action=/pay><button>Pay</button></form>";
const EXPECT: &str = r#"expect: text "Paid", timeout: 1s"#;
const READ: &str = "read: status, as: receipt";

/// The server reads the payment and hangs up.
fn shop(html: &str) -> Case {
    let case = Case::new(html).with("outputs: [receipt]");
    case.site.reply("/pay", Reply::fault(Fault::HangUp));
    case.site.page("/order", &format!("{SHOP}<input aria-label=Receipt>"));
    case
}

fn in_doubt(case: &Case, steps: &[&str]) -> String {
    case.run_with(steps, &["--yes"]).fails(4, "E_IN_DOUBT").run_id()
}

#[track_caller]
fn has_lost_its_receipt(outcome: Outcome) {
    let json = outcome.succeeds().json();
    assert_eq!(json["outputs"], json!({ "receipt": null }));
    assert_eq!(json["lost_outputs"], json!(["receipt"]));
}

#[test]
fn run_ends_with_its_output_marked() {
    let case = shop(PAY_FORM);
    let run = in_doubt(&case, &[PAY, "wait: 10ms", EXPECT, READ]);
    has_lost_its_receipt(resume(&case, &run, &["--happened"]));
    case.refrain.call(&["replay", &run]).succeeds().says("receipt (lost)");
    case.refrain.call(&["report", &run, "-o", "report.html"]).succeeds();
    assert!(case.refrain.read("report.html").contains(">lost<"));
    case.saw(&["POST /pay"]);
}

#[test]
fn later_write_that_does_not_need_the_value_is_made() {
    let case = shop(PAY_FORM);
    let run = in_doubt(
        &case,
        &[
            PAY,
            EXPECT,
            READ,
            "goto: /order",
            SHIP,
            "goto: /order",
            &SHIP.replace("gate: ship", "gate: more"),
        ],
    );
    resume(&case, &run, &["--happened", "--approve", "ship"]).fails(3, "E_APPROVAL_REQUIRED");
    has_lost_its_receipt(resume(&case, &run, &["--yes"]));
    case.saw(&["POST /pay", "POST /ship", "POST /ship"]);
}

#[test]
fn text_of_the_reloaded_page_is_not_taken_for_the_answer() {
    let case = shop(&format!("{SHOP}<p role=status>Ready</p>"));
    let run = in_doubt(&case, &[PAY, EXPECT, READ]);
    has_lost_its_receipt(resume(&case, &run, &["--happened"]));
    case.saw(&["POST /pay"]);
}

#[test]
fn lost_value_is_neither_entered_nor_tested() {
    let fill = "fill: label \"Receipt\"\nvalue: ${receipt}";
    let branch = "if: ${receipt}\nthen: [{ log: paid }]";
    for step in [fill, branch] {
        let case = shop(PAY_FORM);
        let run = in_doubt(&case, &[PAY, READ, "goto: /order", step, SHIP]);
        resume(&case, &run, &["--happened", "--yes"]).fails(1, "E_RESUME").says("--done");
        has_lost_its_receipt(resume(&case, &run, &["--done", "--yes"]));
        case.saw(&["POST /pay"]);
    }
}

#[test]
fn failed_check_stands_until_a_person_has_looked() {
    let case = shop(PAY_FORM);
    case.site.page("/pay", "Declined");
    let run = case.run_with(&[PAY, EXPECT, READ], &["--yes"]).fails(1, "E_EXPECT").run_id();
    resume(&case, &run, &["--yes"]).fails(1, "E_RESUME").says("--happened");
    has_lost_its_receipt(resume(&case, &run, &["--happened"]));
    case.saw(&["POST /pay"]);
}

#[test]
fn script_does_not_act_on_what_is_lost() {
    let gates = json!({ "pay": ["POST /pay"], "ship": ["POST /ship"] });
    for test in ["textContent()", "waitFor().then(() => true, () => false)"] {
        let case = shop(PAY_FORM);
        let body = format!(
            "await page.getByText('Pay').click({{ gate: 'pay' }});
            if (await page.getByRole('status').{test}) {{
                await page.goto('/order'); await page.getByText('Ship').click({{ gate: 'ship' }});
            }}"
        );
        let manifest = json!({ "gates": gates, "outputs": ["receipt"] });
        let run = case.run_script(manifest, &body, &["--yes"]).fails(4, "E_IN_DOUBT").run_id();
        resume(&case, &run, &["--happened", "--yes"]).fails(1, "E_RESUME").says("lost");
        has_lost_its_receipt(resume(&case, &run, &["--done"]));
        case.saw(&["POST /pay"]);
    }
}

#[test]
fn page_whose_check_was_passed_over_is_not_acted_on() {
    let case = shop(PAY_FORM);
    case.site.reply("/pay", Reply::redirect(303, "/order"));
    let run = case.run_with(&[PAY, EXPECT, READ, SHIP], &["--yes"]).fails(1, "E_EXPECT").run_id();
    resume(&case, &run, &["--happened", "--yes"]).fails(1, "E_RESUME").says("lost check");
    case.saw(&["POST /pay"]);
}
