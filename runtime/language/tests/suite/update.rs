//! Writing what a run learned into a flow's text, whatever its layout.

use proptest::prelude::*;
use refrain_language::format::{Learned, update};
use refrain_language::{Fingerprint, Target};

use crate::{HEAD, arbitrary, parse};

fn tagged(tag: &str) -> Fingerprint {
    let mut fingerprint = Fingerprint::default();
    fingerprint.tag = tag.into();
    fingerprint
}

/// Something of each kind, all for step 2.
fn lesson() -> Learned {
    Learned {
        fingerprints: [(2, tagged("button"))].into(),
        repairs: [(2, "button \"Pay now\" in form".parse().unwrap())].into(),
        sites: vec!["https://cdn.test".parse().unwrap()],
        writes: [(2, vec!["POST /pay -> 3xx".parse().unwrap()])].into(),
    }
}

fn assert_updates(before: &str, after: &str) {
    let savers: [fn(&str) -> String; 3] = [
        str::to_owned,
        |text| format!("\u{feff}{}", text.replace('\n', "\r\n")),
        |text| text.trim_end().to_owned(),
    ];
    for save in savers {
        assert_eq!(update(&save(before), &lesson()).unwrap(), save(after));
        assert_eq!(update(&save(after), &lesson()).unwrap(), save(after));
        assert_eq!(update(&save(before), &Learned::default()).unwrap(), save(before));
    }
}

#[test]
fn block_style_keeps_its_comments() {
    assert_updates(
        &format!("# top\n{HEAD}\n# why\nsteps:\n- goto: /\n- click: button \"Pay\"   # here\n  in: row \"é\" # there\n"),
        &format!(
            "# top\n{HEAD}sites: [https://cdn.test]\n\n# why\nsteps:\n- goto: /\n- click: button \"Pay now\"   # here\n  in: row \"é\" # there
  gate: pay-now\n  writes:\n    - POST /pay -> 3xx\nfingerprints:\n  button \"Pay now\" in row \"é\": {{ tag: button }}\n"
        ),
    );
}

#[test]
fn flow_style_stays_in_its_line() {
    assert_updates(
        &format!("{HEAD}sites:\n- https://a.test # a\nsteps:\n- goto: /\n- {{ click: link \"Pay\" nth 2, writes: [PUT /a] }} # b
fingerprints:\n  row: {{ tag: tr }}\n  link \"Pay\" nth 2: {{ tag: a }} # c\n"),
        &format!("{HEAD}sites:\n- https://a.test # a\n- https://cdn.test\nsteps:\n- goto: /
- {{ click: button \"Pay now\" nth 2, gate: pay-now, writes: [PUT /a, POST /pay -> 3xx] }} # b
fingerprints:\n  button \"Pay now\" nth 2: {{ tag: button }} # c\n"),
    );
}

#[test]
fn json_stays_json() {
    let before = r#"{
  "refrain": 1,
  "name": "a",
  "steps": [
    {"goto": "/"},
    {
      "click": "button \"Pay\""
    }
  ]
}
"#;
    let after = r#"{
  "refrain": 1,
  "name": "a",
  "sites": ["https://cdn.test"],
  "steps": [
    {"goto": "/"},
    {
      "click": "button \"Pay now\"",
      "gate": "pay-now",
      "writes": ["POST /pay -> 3xx"]
    }
  ],
  "fingerprints": {
    "button \"Pay now\"": { "tag": "button" }
  }
}
"#;
    assert_updates(before, after);
    let compact = serde_json::from_str::<serde_json::Value>(before).unwrap().to_string();
    let json = |text: &str| serde_json::from_str::<serde_json::Value>(text).unwrap();
    assert_eq!(json(&update(&compact, &lesson()).unwrap()), json(after));
}

#[test]
fn other_layouts_are_edited_too() {
    for rest in [
        "sites:\nsteps:\n- goto: /\n- click: >-\n    button\n    \"Pay\"\n  writes:\nfingerprints:\n",
        "sites: https://a.test\nsteps:\n- goto: /\n-\n  click: { target: button }\n  writes: PUT /a\nfingerprints: {}\n...\n",
        "sites: [\n  https://a.test, # a\n]\nsteps:\n- goto: /\n- press: Enter\n  on: button\n  writes:\n  - write: PUT /a\n    times: 2\n",
        "steps:\n- goto: /\n- fill: textbox\n  value: |\n    a\n    # b\n\n# end\n",
        "fingerprints: { a: {}, button: {}, b: {}, c: {} }\nsteps: [goto: /, { click: button }]",
        "fingerprints:\n  button:\n    tag: a\n    id: b\nsteps: [goto: /, { click: button }]",
    ] {
        let updated = update(&format!("{HEAD}{rest}"), &lesson())
            .unwrap_or_else(|error| panic!("{error}\n{rest}"));
        assert_eq!(parse(&updated).acts()[1].gate.as_deref(), Some("pay-now"));
        assert_eq!(updated.matches('#').count(), rest.matches('#').count());
    }
}

#[test]
fn text_from_a_variable_is_never_repaired() {
    let source =
        format!("{HEAD}params: {{ a: string }}\nsteps:\n- goto: /\n- click: link \"${{a}}\"\n");
    assert_eq!(
        update(&source, &Learned { sites: vec![], writes: [].into(), ..lesson() }).unwrap(),
        source
    );
}

#[test]
fn fingerprint_in_a_container_named_by_a_variable_keeps_nothing_of_one_run() {
    let mut print = tagged("input");
    let properties =
        [("words", "Pick"), ("name", "user=7"), ("href", "/7"), ("near", "bo"), ("place", "bo")];
    for (property, value) in properties {
        print.set(property, value.into()).unwrap();
    }
    let learned = Learned { fingerprints: [(1, print.clone())].into(), ..Learned::default() };
    let stored = |target: &str| {
        let source = format!("{HEAD}params: {{ a: string }}\nsteps:\n- click: {target}\n");
        let flow = parse(&update(&source, &learned).unwrap());
        flow.acts()[0].action.target().unwrap().fingerprint.clone()
    };
    let mut lasting = tagged("input");
    lasting.words = "Pick".into();
    assert_eq!(stored(r#"checkbox "Pick" in row "${a}""#), Some(lasting.clone()));
    assert_eq!(stored(r#"checkbox "Pick" in form under heading "${a}""#), Some(lasting));
    assert_eq!(stored(r#"css "input" in row "${a}""#), None);
    assert_eq!(stored(r#"checkbox "Pick" in row "bo""#), Some(print));
}

#[test]
fn gates_get_names_of_their_own() {
    let gates = |steps: &str| {
        let updated = update(
            &format!("{HEAD}steps:\n{steps}"),
            &Learned { writes: lesson().writes, ..Learned::default() },
        );
        parse(&updated.unwrap())
            .acts()
            .iter()
            .map(|step| step.gate.clone().unwrap_or_default())
            .collect::<Vec<_>>()
    };
    assert_eq!(gates("- { click: link, gate: pay }\n- click: link \"Pay\""), ["pay", "pay-2"]);
    assert_eq!(gates("- { click: link, gate: a }\n- { click: link, gate: a }"), ["a", "a-2"]);
    assert_eq!(gates("- click: link \"東京\"\n- expect: row"), ["click", ""]);
}

#[test]
fn what_cannot_be_written_is_an_error() {
    let shared = format!("{HEAD}steps:\n- goto: /\n- &pay {{ click: button }}\n- *pay\n");
    assert!(update(&shared, &lesson()).unwrap_err().message.contains("left as it is"));
    assert!(
        update(&format!("{HEAD}steps: [goto: /]"), &lesson())
            .unwrap_err()
            .message
            .contains("no step 2")
    );
}

proptest! {
    #![proptest_config(arbitrary::seeded(80))]

    #[test]
    fn any_written_flow_takes_any_lesson_once(flow in arbitrary::flow(), text in arbitrary::text(), fingerprint in arbitrary::fingerprint()) {
        let last = flow.steps.len() as u32;
        let learned = Learned {
            fingerprints: [(1, fingerprint.clone()), (last, fingerprint.clone())].into(),
            repairs: [(1, Target::new("link", Some(text))), (last, Target::new("row", None))].into(),
            ..lesson()
        };
        let updated = update(&flow.to_yaml(), &learned).unwrap();
        prop_assert_eq!(parse(&updated).acts()[0].action.target().unwrap().fingerprint.clone(), Some(fingerprint));
        prop_assert_eq!(update(&updated, &learned).unwrap(), updated);
    }
}
