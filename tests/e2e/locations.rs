//! A failure names its step, its file and its line.

use refrain_tests::{Case, Outcome};
use serde_json::json;

const PAY_FORM: &str = "<form method=post action=/pay><button>Pay</button></form>";

#[track_caller]
fn is_at(outcome: &Outcome, step: u32, file: &str, line: u32) {
    let json = outcome.json();
    assert_eq!(json!([json["step"], json["file"], json["line"]]), json!([step, file, line]));
}

#[test]
fn a_step_that_needs_no_page_is_blamed_itself() {
    let case = Case::new(PAY_FORM);
    let flow = "refrain: 1
name: nested
base: {base}
params: { how: string }
steps:
  - goto: /
  # A comment takes a line, and no number.
  - each: [a]
    as: item
    steps:
      - if: ${how} == \"fail\"
        then:
          - fail: not today
  - if: ${how} == \"unset\"
    then:
      - goto: /${item.missing}
  - repeat: 2
    until: text \"Never\"
    steps:
      - expect: button \"Pay\"
cleanup:
  - go: reload
";
    case.refrain.write("flow.yaml", case.site.fill_in(flow));
    let failed = case.refrain.run(&["flow.yaml", "-p", "how=fail"]).fails(1, "E_MACRO");
    is_at(&failed.says("not today (at flow.yaml:13)"), 4, "flow.yaml", 13);
    is_at(&case.refrain.run(&["flow.yaml", "-p", "how=unset"]).exits(1), 6, "flow.yaml", 16);

    case.refrain.write("rows.csv", "how\nrounds\n");
    let batch = case.refrain.call(&["batch", "flow.yaml", "rows.csv"]).exits(1);
    batch.says("does not hold yet (at flow.yaml:17)");

    // The library has the component alone, and knows the lines until the file is edited.
    case.refrain.call(&["macro", "add", "flow.yaml", "--name", "kept"]).succeeds();
    case.refrain.run(&["kept", "-p", "how=fail"]).exits(1).says("/flow.yaml:13)");
    case.refrain.write("flow.yaml", case.site.fill_in(&format!("# Moved.\n{flow}")));
    let json = case.refrain.run(&["kept", "-p", "how=fail"]).exits(1).json();
    assert_eq!(json!([json["step"], json["line"]]), json!([4, null]));
}

#[test]
fn a_called_flow_and_its_caller_are_both_named() {
    let case = Case::new(PAY_FORM)
        .with("macros: { inner: ./inner.yaml }")
        .with("params: { stop: boolean }")
        .with("gates: { pay: [POST /pay] }");
    let inner = "refrain: 1
name: inner
params: { stop: boolean }
steps:
  - if: ${stop}
    then: [fail: stopped]
  - { click: button \"Pay\", gate: pay, writes: [POST /pay] }
";
    case.refrain.write("inner.yaml", inner);
    let steps = ["call: inner, with: { stop: '${stop}' }"];
    let failed = case.run_with(&steps, &["-p", "stop=true"]).fails(1, "E_MACRO");
    is_at(&failed.says("(at inner.yaml:6, called from flow.yaml:9)"), 2, "inner.yaml", 6);
    let held = case.run_with(&steps, &["-p", "stop=false"]).fails(3, "E_APPROVAL_REQUIRED");
    is_at(&held.says("(at inner.yaml:7, called from flow.yaml:9)"), 3, "inner.yaml", 7);
    case.saw(&[]);
}

#[test]
fn a_script_that_is_stopped_inside_a_call_is_located() {
    let case = Case::new(PAY_FORM);
    let script = "export const manifest = { name: 'pay', base: '{base}' };
export default async function ({ page }) {
  await page.goto('/');
  await page.getByRole('button', { name: 'Pay' }).click();
}";
    case.refrain.write("pay.js", case.site.fill_in(script));
    let held = case.refrain.run(&["pay.js"]).fails(3, "E_APPROVAL_REQUIRED");
    is_at(&held.says("(at pay.js:4)"), 2, "pay.js", 4);
}
