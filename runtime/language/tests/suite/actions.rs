//! The table of actions, and what derives from it.

use proptest::prelude::*;
use refrain_language::format::{lint, parse_step, schema};
use refrain_language::target::{Comparison, Filter};
use refrain_language::{Action, Code, Target, Template};

use crate::{HEAD, arbitrary};

fn action(line: &str) -> Action {
    let statement = parse_step(line).unwrap_or_else(|error| panic!("{line}: {error:?}"));
    statement.as_act().unwrap().action.map(|text| text.as_literal().unwrap().to_owned())
}

#[test]
fn each_action_has_its_function_command_and_traits() {
    for (line, function, command, traits) in [
        ("goto: https://a.test/", "goto", "goto", "loads"),
        ("go: back", "back", "go-back", "loads"),
        ("click: button", "click", "click", "click left submits writes"),
        ("dblclick: button", "double-click", "dblclick", "click left submits writes"),
        ("rightclick: button", "right-click", "click", "click writes"),
        ("hover: button", "hover", "hover", ""),
        ("focus: textbox", "focus", "click", "writes"),
        ("{ fill: textbox, value: a }", "fill", "fill", "input"),
        ("{ fill: textbox, secret: pin }", "fill-secret", "fill", "input"),
        ("{ type: textbox, value: a }", "type-text", "type", "input"),
        ("{ select: combobox, value: a }", "select", "select", "input writes"),
        ("uncheck: checkbox", "uncheck", "uncheck", "input writes"),
        ("press: Tab", "press", "press", "submits"),
        ("{ press: Enter, on: textbox }", "press-on", "press", "submits writes"),
        ("{ drag: row, to: list }", "drag", "drag", "submits writes"),
        ("{ upload: button, file: a.txt }", "upload", "upload", "input"),
        ("{ scroll: list, value: end }", "scroll", "mousewheel", ""),
        ("expect: not dialog", "expect-gone", "expect", "observes"),
        ("read: heading", "read-text", "snapshot", "observes"),
        ("read: page", "read-markdown", "markdown", "observes"),
        ("{ read: row, what: count }", "read-count", "snapshot", "observes probes"),
        ("wait: 1s", "pause", "wait", "observes"),
        ("tab: close", "close-tab", "tab-close", ""),
        ("eval: document.title", "evaluate", "eval", "submits"),
        ("fetch: https://a.test/api", "fetch", "fetch", ""),
    ] {
        let action = action(line);
        let tests = [
            ("observes", action.is_observation()),
            ("probes", action.is_probe()),
            ("click", action.is_click()),
            ("left", action.is_left_click()),
            ("input", action.changes_input()),
            ("submits", action.may_submit()),
            ("writes", action.may_write_at_once()),
            ("loads", action.loads_page()),
        ];
        let held: Vec<_> = tests.iter().filter(|test| test.1).map(|test| test.0).collect();
        let found = (action.call().0, action.command(), &*held.join(" "));
        assert_eq!(found, (function, command, traits), "{line}");
    }
}

#[test]
fn the_reader_handles_every_verb() {
    let schema = schema();
    for step in schema["definitions"]["steps"]["items"]["anyOf"].as_array().unwrap() {
        let verb = step["required"][0].as_str().unwrap();
        let problems = lint(&format!("{HEAD}steps: [{verb}: button]"));
        assert!(problems.items.iter().all(|problem| !problem.message.contains("verb")), "{verb}");
    }
}

#[test]
fn each_simple_action_is_in_the_wit_and_every_sdk() {
    let (schema, mut missing) = (schema(), Vec::new());
    let steps = schema["definitions"]["steps"]["items"]["anyOf"].as_array().unwrap();
    let verbs = steps.iter().map(|step| step["required"][0].as_str().unwrap());
    for action in verbs.filter_map(|verb| Action::<String>::simple(verb, Target::new("row", None)))
    {
        let name = action.call().0;
        let snake = name.replace('-', "_");
        let capitalise = |word: &str| word[..1].to_uppercase() + &word[1..];
        let mut words = name.split('-');
        let camel = words.next().unwrap().to_owned() + &words.map(capitalise).collect::<String>();
        for (file, wanted) in [
            ("wit/browser.wit", format!("{name}:")),
            ("guest-sdk/rust/src/locator.rs", format!("page::{snake}")),
            ("guest-sdk/python/refrain.py", format!("host.{snake}")),
            ("guest-sdk/javascript/library/locator.js", format!("page.{camel}")),
        ] {
            let path = format!("{}/../../{file}", env!("CARGO_MANIFEST_DIR"));
            let source = std::fs::read_to_string(path).unwrap();
            if !source.split([' ', '\n', '(', ')', '[', ']', ',', ';']).any(|word| word == wanted) {
                missing.push(format!("{file} lacks `{wanted}`"));
            }
        }
    }
    assert!(missing.is_empty(), "{}", missing.join("\n"));
}

#[test]
fn a_targets_filters_are_shown_and_checked() {
    let filtered = |filter| {
        let mut row = Target::<String>::new("row", None);
        row.filters.push(filter);
        row
    };
    let has = |target| filtered(Filter::Has { target: Box::new(target), is_wanted: false });
    let mut link: Target = "link 'Ed'".parse().unwrap();
    link.comparison = Some(Comparison::Part);
    has(link.clone()).validate().unwrap();
    assert_eq!(has(link.clone()).to_string(), r#"row without (link containing "Ed")"#);
    for (target, cause) in [
        (has("link nth 2".parse().unwrap()), "a position"),
        (filtered(Filter::State { state: "open".into(), is_wanted: true }), "not a valid state"),
        ((0..20).fold(link, |inner, _| has(inner)), "more than 32"),
    ] {
        assert!(target.validate().unwrap_err().message.contains(cause), "{cause}");
    }
}

#[test]
fn a_single_step_needs_no_header() {
    assert_eq!(action("{ fill: textbox, secret: pin }").secret(), Some("pin"));
    assert_eq!(
        action("{ fill: textbox, value: '007 $${x}' }").to_string(),
        "fill textbox: 007 ${x}"
    );
    assert_eq!(action("goto: /relative"), Action::Goto { url: "/relative".into() });
    assert_eq!(action("{ read: url, as: own }"), Action::ReadUrl);
    assert!(parse_step("{ if: button, then: [click: button] }").unwrap().as_act().is_none());
}

#[test]
fn a_bad_step_gives_its_first_error() {
    for (line, message) in [
        ("", "a step needs a verb"),
        ("clik: button", "`clik` is not a valid verb"),
        ("hover: heading\n- click: button", "a command is one line"),
        ("{ click: button", "this is not valid YAML"),
        ("{ fill: textbox, value: '${name}' }", "the variable `name` is not defined here"),
        ("{ fill: textbox, secret: 'no name' }", "this secret is not declared"),
        ("goto: file:///a", "a step opens only http and https"),
        ("read: response", "`read: response` needs `from`"),
    ] {
        let error = parse_step(line).unwrap_err();
        assert!(
            error.code == Code::Input && error.message.starts_with(message),
            "{line}: {error:?}"
        );
    }
}

proptest! {
    #![proptest_config(arbitrary::seeded(100))]

    #[test]
    fn the_lookups_agree_on_any_action(flow in arbitrary::flow()) {
        for step in flow.acts() {
            let (action, mut copy) = (&step.action, step.action.map(Template::clone));
            prop_assert_eq!(&copy, action);
            prop_assert_eq!(copy.target_mut().map(|target| &*target), action.target());
            if let Some((verb, target)) = action.simple_verb().zip(action.target()) {
                prop_assert_eq!(Action::simple(verb, target.clone()), Some(copy));
            }
        }
    }
}
