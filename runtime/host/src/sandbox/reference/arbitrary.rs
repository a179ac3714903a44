//! Random flows with branches, loops, variables and endings, as JSON.

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use serde_json::{Value, json};

/// Where a step stands, which decides what it may say.
#[derive(Clone, Copy)]
struct Place {
    depth: u32,
    /// The depth of the nearest loop over elements around it, which names that loop's variable.
    element: Option<u32>,
    is_cleanup: bool,
}

pub fn flow() -> impl Strategy<Value = String> {
    let top = Place { depth: 0, element: None, is_cleanup: false };
    (block(top, 6), proptest::option::of(block(Place { is_cleanup: true, depth: 1, ..top }, 3))).prop_map(|(steps, cleanup)| {
        let start = json!([
            { "set": "a", "value": "1" }, { "set": "b", "value": "${a.none}" },
            { "read": "table", "what": "table", "as": "rows" }, { "append": "list", "value": "first" },
        ]);
        let mut flow = json!({
            "refrain": 1, "name": "random", "outputs": ["a", "b", "list"],
            "params": { "names": { "type": "list", "default": ["x", "2"] }, "count": { "type": "number", "default": 2 } },
            "steps": start.as_array().unwrap().iter().chain(&steps).collect::<Vec<_>>(),
        });
        cleanup.into_iter().for_each(|cleanup| flow["cleanup"] = cleanup.into());
        flow.to_string()
    })
}

fn block(place: Place, most: usize) -> BoxedStrategy<Vec<Value>> {
    vec(step(place), 1..=most).boxed()
}

fn text() -> impl Strategy<Value = &'static str> {
    select(vec![
        "2",
        "plain",
        "${a}",
        "${a}",
        "${b}",
        "${count}",
        "${names.1}",
        "${rows.0.id}",
        "${a} of ${count}",
    ])
}

fn target(place: Place) -> BoxedStrategy<String> {
    let plain = text().prop_map(|text| format!("button \"{text}\""));
    match place.element {
        Some(depth) => prop_oneof![
            Just(format!("${{row{depth}}}")),
            plain.prop_map(move |own| format!("{own} in ${{row{depth}}}"))
        ]
        .boxed(),
        None => plain.boxed(),
    }
}

fn value() -> impl Strategy<Value = Value> {
    prop_oneof![
        3 => text().prop_map(Value::from),
        1 => select(vec!["${rows}", "${names}"]).prop_map(Value::from),
        1 => vec(text(), 0..3).prop_map(Value::from),
        1 => (text(), text()).prop_map(|(id, more)| json!({ "id": id, "more": [more] })),
    ]
}

fn condition(place: Place) -> BoxedStrategy<Value> {
    let comparison = (
        select(vec!["a", "a", "b", "count", "names"]),
        select(refrain_language::value::OPERATORS),
        select(vec!["2", "\"1\"", "${count}"]),
    );
    let line = prop_oneof![
        2 => target(place),
        2 => comparison.prop_map(|(left, operator, right)| format!("${{{left}}} {operator} {right}")),
        1 => select(vec!["${a}", "${b}", "${rows}", "${rows.1.id}", "url \"/done\""]).prop_map(str::to_owned),
    ];
    let leaf =
        (select(vec!["", "not "]), line).prop_map(|(not, line)| json!(format!("{not}{line}")));
    leaf.prop_recursive(2, 4, 2, |inner| {
        (vec(inner, 1..3), 0..3).prop_map(|(parts, kind)| {
            [json!(parts), json!({ "any": parts }), json!({ "not": parts })][kind as usize].clone()
        })
    })
    .boxed()
}

fn step(place: Place) -> BoxedStrategy<Value> {
    let variable = || select(vec!["a", "b"]);
    let ending = if place.is_cleanup { "fail" } else { "skip" };
    let plain = prop_oneof![
        6 => target(place).prop_map(|target| json!({ "click": target })),
        4 => (target(place), variable()).prop_map(|(target, name)| json!({ "read": target, "as": name })),
        4 => (variable(), value()).prop_map(|(name, value)| json!({ "set": name, "value": value })),
        4 => (select(vec!["value", "value", "all"]), value()).prop_map(|(key, value)| json!({ "append": "list", key: value })),
        2 => text().prop_map(|text| json!({ "log": text })),
        1 => condition(place).prop_map(|condition| json!({ "expect": [condition] })),
        1 => (select(vec![ending, "fail"]), text()).prop_map(|(verb, text)| json!({ verb: text })),
    ];
    if place.depth == 3 {
        return plain.boxed();
    }
    let (depth, inner) = (place.depth, Place { depth: place.depth + 1, ..place });
    let (body, test) = (block(inner, 3), condition(place));
    let lists = select(vec![
        json!("${names}"),
        json!("${rows}"),
        json!("${list}"),
        json!("${b}"),
        json!(["p", "${a}"]),
    ]);
    let repeat = (1..4u32, 0..4, test.clone(), body.clone(), body.clone()).prop_map(|(times, kind, test, steps, between)| match kind {
        0 => json!({ "repeat": times, "steps": steps, "index": "a" }),
        1 => json!({ "repeat": times, "steps": steps, "between": between }),
        2 => json!({ "repeat": times, "steps": steps, "while": test }),
        _ => json!({ "repeat": times, "steps": steps, "until": test, "between": between, "index": "b" }),
    });
    let elements = (target(place), block(Place { element: Some(depth), ..inner }, 3))
        .prop_map(move |(within, steps)| json!({ "each": format!("row in {within}"), "as": format!("row{depth}"), "steps": steps }));
    prop_oneof![
        6 => plain,
        1 => (test.clone(), body.clone()).prop_map(|(test, then)| json!({ "if": test, "then": then })),
        1 => (test, body.clone(), body.clone()).prop_map(|(test, then, otherwise)| json!({ "if": test, "then": then, "else": otherwise })),
        1 => (lists, body).prop_map(|(list, steps)| json!({ "each": list, "as": "a", "index": "b", "steps": steps })),
        1 => elements,
        1 => repeat,
    ]
    .boxed()
}
