//! Flows made from Chrome Recorder and Selenium IDE files.

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;
use refrain_language::Flow;
use refrain_recorder::import::{Imported, import};
use serde_json::{Value, json};

fn parse(source: &str) -> Flow {
    Flow::parse(source)
        .unwrap_or_else(|problems| panic!("{}\n{source}", problems.render("flow.yaml", source)))
}

/// Text chosen to trouble YAML.
fn awkward_text() -> BoxedStrategy<String> {
    #[rustfmt::skip]
    let pieces = vec![
        "a", "Save", "007", "no", "null", "~", " ", ": ", ":", " #", "#", "\"", "'", "\\", "$", "${", "{", "}", "[", "]",
        ",", "*", "&", "!", "-", "- ", "?", "|", ">", "%", "@", "\n", "\r", "\t", "\0", "\u{85}", "\u{a0}", "\u{2028}",
        "\u{feff}", "é", "東", "😀", " (2)", "---", " in ", "/", ".", "=",
    ];
    vec(select(pieces), 0..5).prop_map(|pieces| pieces.concat()).boxed()
}

fn recording(steps: &[Value]) -> String {
    let start = json!({ "type": "navigate", "url": "https://shop.test/start" });
    json!({ "title": "Shop", "steps": ([&[start], steps].concat()) }).to_string()
}

fn project(tests: &[(&str, &[[&str; 3]])]) -> String {
    let command = |[command, target, value]: &[&str; 3]| json!({ "command": command, "target": target, "value": value });
    let test = |(name, commands): &(&str, &[[&str; 3]])| json!({ "name": name, "commands": commands.iter().map(command).collect::<Value>() });
    json!({ "version": "2.0", "name": "Shop", "url": "https://shop.test", "tests": tests.iter().map(test).collect::<Value>() }).to_string()
}

/// The flow, once it has been read back, with each run of whitespace as one space.
fn flat(imported: &Imported) -> String {
    parse(&imported.flow.to_yaml()).to_yaml().split_whitespace().collect::<Vec<_>>().join(" ")
}

#[track_caller]
fn has(imported: &Imported, parts: &[&str]) {
    let flow = flat(imported);
    parts.iter().for_each(|part| assert!(flow.contains(part), "{part}\n{flow}"));
}

fn lost(imported: &Imported) -> Vec<&str> {
    imported
        .notes
        .iter()
        .filter(|note| note.is_unsupported)
        .map(|note| note.step.as_str())
        .collect()
}

#[test]
fn all_of_recorders_step_types() {
    let on = |kind: &str, more: Value| {
        let mut step = json!({ "type": kind, "selectors": [["#it"]] });
        step.as_object_mut().unwrap().extend(more.as_object().cloned().unwrap_or_default());
        step
    };
    let key = |kind: &str, key: &str| json!({ "type": kind, "key": key });
    let imported = import(
        &recording(&[
            json!({ "type": "setViewport", "width": 900, "height": 700 }),
            on("click", json!({ "button": "secondary", "frame": [1, 0] })),
            on("doubleClick", json!({ "timeout": 500 })),
            on("hover", json!({})),
            on("click", json!({})),
            on("change", json!({ "value": "A" })),
            key("keyUp", "a"),
            on("change", json!({ "value": "A ${b}" })),
            key("keyDown", "Control"),
            key("keyDown", "s"),
            key("keyUp", "Control"),
            key("keyDown", "Enter"),
            json!({ "type": "scroll", "y": 300 }),
            on("waitForElement", json!({ "visible": false })),
            on("waitForElement", json!({ "operator": "==", "count": 2 })),
            json!({ "type": "waitForExpression", "expression": "window.ready" }),
            json!({ "type": "emulateNetworkConditions", "latency": 400 }),
            json!({ "type": "customStep", "name": "snapshot" }),
            on("click", json!({})),
            json!({ "type": "close", "target": "https://pay.test/popup" }),
            on("click", json!({ "target": "main" })),
        ]),
        None,
    )
    .unwrap();
    has(
        &imported,
        &[
            "base: https://shop.test sites: [https://pay.test] capabilities: [eval] steps: - goto: /start - viewport: 900x700",
            r##"- rightclick: css "#it" in: iframe nth 1 in iframe nth 2 - dblclick: css "#it" timeout: 500ms"##,
            r##"- hover: css "#it" - fill: css "#it" value: A $${b} by: value - press: Control+s - press: Enter - scroll: css "body" value: 300"##,
            r##"- expect: not css "#it" - repeat: 21 until: ${count} == 2"##,
            "- eval: window.ready as: result",
            "- log: \"step 18 (emulateNetworkConditions) was not imported",
            "- fail: \"step 19 (customStep) was not imported",
            "opens: tab - tab: close - tab: 1 - click:",
        ],
    );
    assert_eq!(lost(&imported), ["step 19 (customStep)"]);
}

#[test]
fn the_most_meaningful_selector_is_taken() {
    for (selectors, wanted) in [
        (json!([["div > p:nth-child(2)"], ["aria/Save[role=\"button\"]"]]), r#"button "Save""#),
        (json!([["#save"], ["aria/Close", "aria/[role=\"graphics-symbol\"]"]]), r#"name "Close""#),
        (json!(["#ember1234", "[data-testid='save']"]), r#"testid "save""#),
        (json!([["xpath///div[2]/a"], ["#ember1234"], ["a.save"]]), r#"css "a.save""#),
        (json!([["#host", "#inner"]]), r##"css "#inner" in css "#host""##),
    ] {
        let flow = import(&recording(&[json!({ "type": "click", "selectors": selectors })]), None)
            .unwrap()
            .flow;
        assert_eq!(flow.acts()[1].action.target().unwrap().to_string(), wanted);
    }
}

#[test]
fn a_password_is_nowhere_in_the_flow_or_its_notes() {
    const PASSWORD: &str = "quartz-Heron-58";
    let change = |selector: &str, value: &str| json!({ "type": "change", "selectors": [selector], "value": value });
    let recorded = recording(&[
        change("aria/Password", "quartz-H"),
        change("aria/Password", PASSWORD),
        change("#again", PASSWORD),
        json!({ "type": "navigate", "url": format!("https://shop.test/?p={PASSWORD}") }),
        json!({ "type": "waitForExpression", "expression": "true" }),
    ]);
    let commands = [
        ["store", PASSWORD, "pw"],
        ["type", "id=user_pwd", "${pw}"],
        ["sendKeys", "name=passwd", "quartz-Heron-58${KEY_ENTER}"],
        ["echo", PASSWORD, ""],
    ];
    for (file, losses) in [(recorded, 2), (project(&[("login", &commands)]), 1)] {
        let imported = import(&file, None).unwrap();
        assert_eq!(
            (flat(&imported).matches("secret: password").count(), lost(&imported).len()),
            (2, losses)
        );
        assert!(!format!("{imported:?}").contains("quartz"), "{imported:?}");
    }
}

#[test]
fn seleniums_control_flow_and_variables() {
    let main = [
        ["run", "open", ""],
        ["executeScript", r#"return ["a", "b"]"#, "names"],
        ["forEach", "names", "name"],
        ["if", "${name} === 'a'", ""],
        ["click", "linkText=${name}", ""],
        ["elseIf", "${name}.length > 1", ""],
        ["echo", "${greeting}", ""],
        ["else", "", ""],
        ["//click", "id=old", ""],
        ["", "", ""],
        ["end", "", ""],
        ["end", "", ""],
        ["do", "", ""],
        ["storeText", "id=left", "left"],
        ["repeatIf", "${left} > 0", ""],
        ["times", "2", ""],
        ["mouseDownAt", "id=slider", "1,1"],
        ["end", "", ""],
        ["click", "id=remove", ""],
        ["assertConfirmation", "Sure?", ""],
        ["webdriverChooseCancelOnVisibleConfirmation", "", ""],
        ["selectFrame", "index=1", ""],
        ["select", "name=size", "label=Large"],
        ["assertValue", "id=n", "3"],
    ];
    let file = project(&[("main", &main), ("open", &[["open", "/orders?for=${user}", ""]])]);
    let imported = import(&file, None).unwrap();
    has(
        &imported,
        &[
            "params: user: { type: string } greeting: { type: string }",
            "steps: - goto: /orders?for=${user} - set: names value: [a, b] - each: ${names} as: name",
            r#"- if: ${name} == "a" then: - click: link "${name}" else: - eval: async (vars) => { return Boolean(vars["name"].length > 1) }"#,
            "- repeat: 1000 until: not ${left} > 0",
            r##"- click: css "#remove" dialog: dismiss"##,
            r#"in: iframe nth 2 value: Large by: label"#,
            r#"what: value by: value as: actual - expect: ${actual} == "3""#,
        ],
    );
    assert_eq!(lost(&imported), ["command 17 (mouseDownAt) of “main”"]);
    assert_eq!(import(&file, Some("open")).unwrap().flow.steps.len(), 1);
}

#[test]
fn a_file_that_cannot_be_imported_says_why() {
    for (file, wanted) in [
        ("{".to_owned(), "not JSON"),
        ("{}".to_owned(), "neither"),
        (project(&[]), "no steps"),
        (project(&[("a", &[["run", "b", ""]]), ("b", &[["run", "b", ""]])]), "nest more than"),
        (project(&[("a", &[["if", "true", ""]])]), "command 1 (if) of “a” is never closed"),
        (project(&[("a", &[["end", "", ""]])]), "closes no block"),
    ] {
        let error = import(&file, None).unwrap_err();
        assert!(error.message.contains(wanted), "{error}");
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 200, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn any_recorded_step_is_carried_over_or_named(
        steps in vec((select(vec!["click", "change", "hover", "keyDown", "navigate", "waitForElement", "other"]), select(vec!["", "aria/", "xpath/", "text/"]), awkward_text()), 1..6),
    ) {
        let step = |(number, (kind, prefix, text)): (usize, &(&str, &str, String))| {
            json!({ "type": kind, "selectors": [format!("{prefix}{number}{text}")], "value": text, "key": text, "url": format!("https://a.test/{text}") })
        };
        let imported = import(&recording(&steps.iter().enumerate().map(step).collect::<Vec<_>>()), None).unwrap();
        prop_assert_eq!(parse(&imported.flow.to_yaml()).steps.len(), steps.len() + 1);
    }

    #[test]
    fn any_selenium_command_is_carried_over_or_named(
        commands in vec((select(vec!["open", "click", "type", "store", "echo", "select", "assertText", "executeScript", "other"]), select(vec!["", "id=", "css=", "link="]), awkward_text(), awkward_text()), 1..6),
    ) {
        let targets: Vec<_> = commands.iter().map(|(_, prefix, target, _)| format!("{prefix}{target}")).collect();
        let listed: Vec<_> = commands.iter().zip(&targets).map(|((verb, _, _, value), target)| [*verb, target, value]).collect();
        prop_assert!(parse(&import(&project(&[("a", &listed)]), None).unwrap().flow.to_yaml()).steps.len() >= commands.len());
    }
}
