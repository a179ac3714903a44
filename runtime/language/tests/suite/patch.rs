//! Putting new steps into a flow's text, whatever its layout.

use proptest::prelude::*;
use refrain_language::format::Patch;
use refrain_language::{FlowStep, Statement};

use crate::{HEAD, arbitrary, parse};

fn steps(yaml: &str) -> Vec<FlowStep> {
    parse(&format!("{HEAD}steps:\n{yaml}")).acts().into_iter().cloned().collect()
}

fn assert_patches(patch: &Patch, before: &str, after: &str) {
    let savers: [fn(&str) -> String; 3] = [
        str::to_owned,
        |text| format!("\u{feff}{}", text.replace('\n', "\r\n")),
        |text| text.trim_end().to_owned(),
    ];
    for save in savers {
        let [before, after] = [before, after].map(|text| save(&format!("{HEAD}{text}")));
        assert_eq!(patch.apply(&before).unwrap(), after);
    }
}

#[test]
fn every_comment_stays() {
    let new = steps("- click: button \"Pay now\"\n  gate: pay\n- click: button \"Yes\"\n");
    assert_patches(
        &Patch::new(2, 2, new),
        "steps:\n  - goto: /  # home\n  # the form\n  - click: 'button \"Pay #1\"'  # blue\n    # asked for by finance\n    gate: pay # once\n\n  # then\n  - { press: Enter }\n  # the end\n  - go: back\n",
        "steps:\n  - goto: /  # home\n  # the form\n  # asked for by finance\n  # then\n  - click: button \"Pay now\"  # blue\n    gate: pay # once\n  - click: button \"Yes\"\n  # the end\n  - go: back\n",
    );
}

#[test]
fn steps_go_into_any_list() {
    let new = steps("- go: reload\n");
    for (number, removed, before, after) in [
        (1, 0, "steps:\n- goto: /\n", "steps:\n- go: reload\n- goto: /\n"),
        (2, 1, "steps: [goto: /, go: back]\n", "steps: [goto: /, { go: reload }]\n"),
        (1, 0, "steps: [{goto: /}]\n", "steps: [{ go: reload }, {goto: /}]\n"),
        (
            3,
            1,
            "steps:\n  - goto: /\n  - repeat: 2\n    steps:\n      -\n        go: back\n  - goto: /a\n",
            "steps:\n  - goto: /\n  - repeat: 2\n    steps:\n      - go: reload\n  - goto: /a\n",
        ),
    ] {
        assert_patches(&Patch::new(number, removed, new.clone()), before, after);
    }
}

#[test]
fn fingerprints_stay_with_their_steps() {
    let mut patch =
        Patch::new(1, 0, steps("- click: link \"A\"\nfingerprints:\n  link \"A\": { id: new }\n"));
    patch.reads = vec!["POST /find".parse().unwrap()];
    assert_patches(
        &patch,
        "steps:\n  - click: link \"A\"\nfingerprints:\n  link \"A\": { id: old }\n",
        "reads: [POST /find]\nsteps:\n  - click: link \"A\"\n  - click: link \"A\"\nfingerprints:\n  link \"A\": { id: new }\n  link \"A\" (2): { id: old }\n",
    );
    let before = format!(
        "{HEAD}steps:\n  - click: link \"A\"\nfingerprints:\n  link \"A\": {{ id: old }}\n"
    );
    assert!(!Patch::new(1, 1, steps("- go: back\n")).apply(&before).unwrap().contains("old"));
}

#[test]
fn only_actions_of_one_list_are_replaced() {
    let text = format!("{HEAD}steps:\n  - repeat: 2\n    steps: [go: back]\n  - goto: /\n");
    let flow = parse(&text);
    assert_eq!([0, 1, 2, 3, 4].map(|number| flow.actions_from(number).len()), [0, 0, 1, 1, 0]);
    assert_eq!([1, 2, 3].map(|number| flow.is_in_loop(number)), [false, true, false]);
    for (number, removed) in [(1, 1), (2, 2), (4, 0)] {
        Patch::new(number, removed, steps("- go: reload\n")).apply(&text).unwrap_err();
    }
}

proptest! {
    #![proptest_config(arbitrary::seeded(150))]

    #[test]
    fn a_step_can_go_before_any_action(flow in arbitrary::flow(), choice: prop::sample::Index) {
        let acts = flow.numbered_acts();
        prop_assume!(!acts.is_empty());
        let (number, new) = (choice.get(&acts).0, steps("- wait: 1s\n"));
        let patched = parse(&Patch::new(number, 0, new.clone()).apply(&flow.to_yaml()).unwrap());
        let mut acts: Vec<_> = patched.statements().into_iter().map(Statement::as_act).collect();
        prop_assert_eq!(acts.remove(number as usize - 1), new.first());
        let before = parse(&flow.to_yaml());
        prop_assert_eq!(acts.into_iter().flatten().collect::<Vec<_>>(), before.acts());
    }
}
