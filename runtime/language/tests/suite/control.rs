//! Conditions, loops, variables and calls: reading, writing and updating them.

use refrain_language::format::{Learned, lint, update};
use refrain_language::{Flow, Target, params, value};
use serde_json::json;

use crate::{HEAD, parse};

pub const EVERYTHING: &str = r#"params:
  users: { type: list, default: [ann, bob] }
  size: { type: enum, values: [small, large], default: small }
capabilities: [eval]
gates: { pay: [POST /pay] }
macros: { login: ./login.yaml }
steps:
  - { call: login, with: { size: "${size}" }, as: session }
  - each: ${users}
    as: user
    steps:
      - if: text "exists"      # a comment
        in: row "${user}"
        then: [skip: nothing to do]
        else:
          - click: button "Add"
            optional: true
  - repeat: 9
    index: page
    until: { any: [not link "Next", "${page} >= 3"] }
    steps:
      - each: row
        as: row
        steps:
          - { read: link, in: "${row}", attribute: href, as: address }
          - append: links
            value: { to: "${address}", by: "${session.user name}" }
    between: [click: link "Next"]
  - { click: button "Pay", gate: pay }
  - { eval: (ids) => ids.length, with: "${links}", as: count }
  - expect: ${count} > 0
  - expect: not dialog
  - { set: due, date: "today + ${count} days", format: "%d.%m.%Y" }
  - { set: day, date: today }
  - { append: ids, value: "${due}", match: '^(\d+)\.', optional: true }
cleanup:
  - click: button "Cancel"
outputs: [links]
"#;

#[test]
fn it_reads_back_as_it_is_written() {
    let flow = parse(&format!("{HEAD}{EVERYTHING}"));
    assert_eq!(lint(&flow.to_yaml()).items, []);
    assert_eq!(Flow::parse(&flow.to_yaml()).unwrap(), flow);
    assert_eq!(flow.manifest().gates["pay"][0].write.to_string(), "POST /pay");
}

#[test]
fn update_finds_steps_inside_blocks() {
    let source = format!("{HEAD}{EVERYTHING}");
    let repair = |number, text: &str| (number, Target::new("button", Some(text.to_owned())));
    let learned = Learned {
        repairs: [repair(5, "Add user"), repair(18, "Cancel it")].into(),
        ..Learned::default()
    };
    assert_eq!(
        update(&source, &learned).unwrap(),
        source.replace("\"Add\"", "\"Add user\"").replace("\"Cancel\"", "\"Cancel it\"")
    );
}

#[test]
fn a_new_write_leaves_the_headers_gate_alone() {
    let learned =
        Learned { writes: [(11, vec!["POST /tip".parse().unwrap()])].into(), ..Learned::default() };
    let gates = parse(&update(&format!("{HEAD}{EVERYTHING}"), &learned).unwrap()).manifest().gates;
    assert_eq!(
        gates.iter().map(|(name, writes)| (name.as_str(), writes.len())).collect::<Vec<_>>(),
        [("pay", 1), ("pay-2", 2)]
    );
}

#[test]
fn mistakes_are_named() {
    for (rest, wanted) in [
        ("steps: [{ if: row, click: row }]", "under its `then`"),
        ("steps: [{ repeat: forever, steps: [go: reload] }]", "maximum number of rounds"),
        ("steps: [{ each: row, steps: [go: reload] }]", "needs `as`"),
        ("steps: [{ each: [a], as: x, steps: [click: '${x}'] }]", "not the element of an `each`"),
        ("steps: [{ each: row, as: x, steps: [{ click: '${x}', nth: 2 }] }]", "cannot be narrowed"),
        ("steps: [{ each: row, as: x, steps: [{ read: row, as: x }] }]", "Choose another name"),
        ("params: { a: string }\nsteps: [expect: '${a} = 1']", "does not start with an operator"),
        ("params: { a: string }\nsteps: [expect: '${a} == paid']", "text in quotes"),
        ("params: { a: enum }\nsteps: [log: '${a}']", "needs `values`"),
        ("steps: [{ goto: /, optional: true }]", "needs an element"),
        ("steps: [{ read: title, what: html, as: x }]", "does not fit"),
        ("steps: [setup: done, goto: /, setup: done]", "only once"),
        ("steps: [{ if: row, then: [setup: done] }]", "only once"),
        ("steps: [{ click: row, gate: pay }, setup: done]", "must not be repeated"),
        ("steps: [setup: begin]", "Use done"),
        ("steps: [eval: '1']", "capability `eval`"),
        ("steps: [call: login]", "macros: {"),
        ("steps: [goto: /]\ncleanup: [skip: fine]", "cannot end as skipped"),
        (
            "gates: { pay: [POST /a] }\nsteps: [{ click: row, gate: pay, writes: [POST /b] }]",
            "in the header",
        ),
    ] {
        let error = Flow::parse(&format!("{HEAD}{rest}")).unwrap_err().to_error("flow");
        assert!(format!("{error:?}").contains(wanted), "{rest}: {error:?}");
    }
}

#[test]
fn lists_and_enums_are_checked() {
    let declared = parse(&format!("{HEAD}{EVERYTHING}")).header.params;
    let given = |pairs: &[(&str, &str)]| {
        let pairs: Vec<_> =
            pairs.iter().map(|(name, text)| (name.to_string(), text.to_string())).collect();
        params::resolve(&declared, &pairs)
            .map(|params| json!(params))
            .map_err(|error| error.hint.unwrap())
    };
    assert_eq!(given(&[]), Ok(json!({ "size": "small", "users": ["ann", "bob"] })));
    assert_eq!(
        given(&[("users", "Doe, Jo"), ("users", r#"["a", 7]"#)]).unwrap()["users"],
        json!(["Doe, Jo", "a", 7])
    );
    assert_eq!(given(&[("users", "[]")]).unwrap()["users"], json!([]));
    assert!(given(&[("users", "[a, b]")]).unwrap_err().contains("JSON array"));
    assert_eq!(given(&[("size", "huge")]).unwrap_err(), "Give one of small, large.");
}

#[test]
fn comparisons_keep_text_apart_from_numbers() {
    for (left, operator, right, holds) in [
        (json!("007"), "==", json!("7"), Some(false)),
        (json!("7.0"), "==", json!(7), Some(true)),
        (json!("9007199254740993"), "==", json!(9007199254740992_u64), Some(false)),
        (json!(true), "==", json!("true"), Some(true)),
        (json!(null), "==", json!("null"), Some(false)),
        (json!("10"), ">", json!("9"), Some(true)),
        (json!("1,200"), ">", json!(9), None),
        (json!(["alice.bob"]), "contains", json!("bob"), Some(false)),
        (json!("alice.bob"), "contains", json!("bob"), Some(true)),
    ] {
        assert_eq!(
            value::compare(&left, operator, &right).ok(),
            holds,
            "{left} {operator} {right}"
        );
    }
}
