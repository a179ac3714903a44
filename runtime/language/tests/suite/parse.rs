//! Reading a flow, and writing it back.

use proptest::prelude::*;
use refrain_language::format::{limits, lint};
use refrain_language::{Action, Flow, Input, Template};

use crate::{HEAD, arbitrary, parse};

const READABLE: &str = r#"refrain: 1
name: close-ticket
base: https://desk.test
params:
  ticket: { type: number, help: The ticket to close }
secrets: [desk_password]
allow:
  - POST /login
steps:
  - goto: /tickets/${ticket}
  - fill: label "Password:"
    secret: desk_password
  - click: button "Close"
    in: row "${ticket}" in table "Open"
    under: heading "Mine"
    nth: 2
    at: 4,-5
    timeout: 1500ms
    gate: close
    writes:
      - POST /tickets/*/close -> 3xx
      - { write: POST /labels, times: 0..5 }
  - click: 'text "Total: 5"'
  - click: 'text "Total: 5"'
  - read: css ".note"
    as: note
outputs: [note]
fingerprints:
  label "Password:": { tag: input, type: password }
  'text "Total: 5" (2)': { tag: b, words: "Total: 5" }
"#;

#[test]
fn a_flow_is_written_as_a_person_would() {
    let flow = parse(READABLE);
    assert_eq!(flow.to_yaml(), READABLE);
    assert_eq!(lint(READABLE).items, []);
    let has_fingerprint =
        |index: usize| flow.acts()[index].action.target().unwrap().fingerprint.is_some();
    assert_eq!([1, 2, 3, 4].map(has_fingerprint), [true, false, false, true]);
}

#[test]
fn the_flows_in_the_manual_are_clean() {
    let manual =
        std::fs::read_to_string(concat!(env!("CARGO_MANIFEST_DIR"), "/../../docs/flows.md"))
            .unwrap();
    let flows: Vec<_> = manual
        .split("```")
        .filter_map(|block| block.strip_prefix("yaml\n"))
        .filter(|flow| flow.starts_with("refrain"))
        .collect();
    assert!(!flows.is_empty());
    flows.into_iter().for_each(|flow| assert_eq!(lint(flow).items, []));
}

#[test]
fn files_as_people_save_them_read_alike() {
    for saved in [
        format!("\u{feff}{READABLE}"),
        READABLE.replace('\n', "\r\n"),
        format!("---\n{}", READABLE.trim_end()),
    ] {
        assert_eq!(parse(&saved), parse(READABLE));
    }
    let json = "{\n\t\"refrain\":1,\"name\":\"test\",\"base\":\"https:\\/\\/shop.test\",\n\t\"steps\":[{\"goto\":\"/\"},{\"click\":\"button \\\"\\ud83d\\ude00\\\"\",\"nth\":2}]}";
    assert_eq!(
        parse(json),
        parse(&format!("{HEAD}\nsteps:\n- goto: /\n- {{ click: button \"😀\", nth: 2 }}"))
    );
}

#[test]
fn scalars_stay_as_typed() {
    for typed in [
        "007", "0042", "no", "1.10", "null", "~", "2031-02-03", "0x1F", "1e3", "Zürich 東京",
        "a@example.com",
    ] {
        let flow = parse(&format!("{HEAD}steps:\n- {{ fill: label \"A\", value: {typed} }}"));
        let Action::Fill { input, .. } = &flow.acts()[0].action else { panic!("no fill") };
        assert_eq!(*input, Input::Text(Template::literal(typed)));
    }
}

#[test]
fn keys_maps_and_aliases_say_what_one_line_does() {
    let target = |step: &str| {
        parse(&format!("{HEAD}steps:\n- {step}")).acts()[0].action.target().unwrap().to_string()
    };
    let line = "button nth 2 at 1,2 in row \"a\" under heading \"H\" in table";
    assert_eq!(target(&format!("click: {line}")), line);
    assert_eq!(
        target(
            "{ click: button, nth: 2, at: [1, 2], in: { target: row \"a\", under: heading \"H\", in: table } }"
        ),
        line
    );
    assert_eq!(target("{ press: Enter, on: &row row, in: *row }"), "row in row");
}

#[test]
fn the_manifest_follows_from_the_steps() {
    let steps = "params: { sheet: { type: file, default: in.csv } }\ncapabilities: [upload]\nsteps:
- { click: button, writes: [POST /draft] }
- { upload: button, file: [a.txt, '${sheet}', a.txt] }
- { click: button, gate: pay, writes: POST /pay }
- { click: link, gate: look }";
    let manifest = parse(&format!("{HEAD}{steps}")).manifest();
    assert_eq!(manifest.passes.keys().collect::<Vec<_>>(), ["step-1"]);
    assert_eq!(manifest.gates["pay"][0].write.to_string(), "POST /pay");
    assert_eq!(manifest.gates["look"], []);
    assert_eq!(manifest.files, ["in.csv", "a.txt"]);
}

#[test]
fn input_past_a_limit_is_refused() {
    let refusal = |source: String| Flow::parse(&source).unwrap_err().to_error("f").message;
    let steps = |count| format!("{HEAD}steps:\n{}", "- go: back\n".repeat(count));
    assert_eq!(parse(&steps(limits::MAX_STEPS)).steps.len(), limits::MAX_STEPS);
    assert!(refusal(steps(limits::MAX_STEPS + 1)).contains("more than 2000 steps"));
    assert!(refusal("#".repeat(limits::MAX_BYTES + 1)).contains("larger than"));
    assert!(refusal("- ".repeat(100_000)).contains("nested more than"));
    assert!(
        refusal(format!("a: {}{}", "[".repeat(40), "]".repeat(40))).contains("nested more than")
    );
    let doubling: String =
        (1..30).map(|level| format!("k{level}: &k{level} [*k{0}, *k{0}]\n", level - 1)).collect();
    assert!(refusal(format!("k0: &k0 {}\n{doubling}", "x".repeat(1000))).contains("aliases"));
    assert_eq!(
        lint(&format!("{HEAD}steps:\n{}", "- clik: a\n".repeat(500))).items.len(),
        limits::MAX_PROBLEMS
    );
}

proptest! {
    #![proptest_config(arbitrary::seeded(200))]

    #[test]
    fn flows_round_trip(flow in arbitrary::flow()) {
        prop_assert_eq!(parse(&flow.to_yaml()), flow);
    }

    #[test]
    fn damaged_flows_get_a_clean_report(damage in prop::collection::vec((0..READABLE.len(), 0..9usize, arbitrary::text()), 1..4)) {
        let mut source = READABLE.to_owned();
        for (start, length, text) in damage {
            source.replace_range(source.floor_char_boundary(start)..source.floor_char_boundary(start + length), &text);
        }
        let problems = lint(&source);
        prop_assert_eq!(problems.has_errors(), Flow::parse(&source).is_err());
        prop_assert!(!problems.render("f", &source).contains(|character: char| character.is_control() && character != '\n'));
    }
}
