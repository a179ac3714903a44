//! Command-line targets, snapshots and state files.

use proptest::prelude::*;
use refrain_language::Target;
use refrain_language::session::selector::{parse, to_locator};
use refrain_language::session::snapshot::{self, Node};
use refrain_language::session::storage::StorageState;
use serde_json::{Value, json};

use crate::arbitrary::seeded;

#[test]
fn each_form_of_target_is_read() {
    for (written, meant) in [
        ("e3", r#"ref "e3""#),
        ("@f2e3", r#"ref "f2e3""#),
        ("aria-ref=e3", r#"ref "e3""#),
        ("fe3", r#"css "fe3""#),
        ("button", r#"css "button""#),
        ("textbox", "textbox"),
        ("label", r#"css "label""#),
        ("main button", r#"css "main button""#),
        ("button[a=\">>\"]", r#"css "button[a=\">>\"]""#),
        ("li a:has-text('Go'):visible >> visible=true", r#"text "Go" in css "li a""#),
        ("data-test=go", r#"css "[data-test=\"go\"]""#),
        ("button nth 2", "button nth 2"),
        ("text=it's", r#"text "it's""#),
        ("text='a >> b'", r#"text "a >> b""#),
        ("form >> role=button[name='Go'] >> nth=0", r#"button "Go" nth 1 in css "form""#),
        ("(//a)[2]", r#"xpath "(//a)[2]""#),
        (
            "page.getByRole('listitem').filter({ hasText: 'a' }).getByLabel(\"b\").first()",
            r#"label "b" nth 1 in listitem "a""#,
        ),
    ] {
        assert_eq!(parse(written).unwrap().to_string(), meant, "{written}");
    }
}

#[test]
fn what_would_pick_another_element_is_refused() {
    for written in [
        "",
        "a >> ",
        "text=/go/i",
        "a >> nth=-1",
        "tr:has-text('a') button",
        "role=buton",
        "role=button[pressed]",
        "button \"open",
        "getByText(/go/)",
        "getByText('a').last()",
        "getByRole('button', { pressed: true })",
        "getByText('a'",
        &"a >> ".repeat(20),
    ] {
        assert!(parse(written).is_err(), "{written}");
    }
    assert!("ref \"e3\"".parse::<Target>().is_err(), "a flow has no refs");
}

fn node(depth: usize, role: &str, name: Option<&str>, text: Option<&str>) -> Node {
    serde_json::from_value(json!({ "depth": depth, "role": role, "name": name, "text": text }))
        .unwrap()
}

#[test]
fn changes_and_matches_stand_under_what_holds_them() {
    let before = "- main:\n  - list:\n    - text: a\n  - list:\n    - text: b\n- text: end";
    assert_eq!(
        snapshot::changes(before, &before.replace(": b", ": c")),
        "  - main:\n    - list:\n-     - text: b\n+     - text: c"
    );
    let long = format!("- main:\n{}  - text: wanted", "  - separator\n".repeat(9));
    let stretch = format!("- main:\n{}  - text: wanted", "  - separator\n".repeat(3));
    assert_eq!(snapshot::search(&long, |line| line.contains("wanted")), (1, vec![stretch]));
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn no_target_or_state_makes_a_parser_panic(text in r#"(getByRole\(|locator\(|role=|nth=|text=|>>|[(){}\[\]'",:.\\ é]|name|button|cookies){0,12}"#) {
        prop_assert!(parse(&text).is_ok_and(|target| !target.kind.is_empty()) || parse(&text).is_err_and(|error| !error.message.is_empty()));
        prop_assert!(StorageState::parse(&text).is_err());
    }

    #[test]
    fn a_locator_reads_back_as_its_target(
        kind in "button|label|placeholder|text|testid|row", container in "listitem|row|dialog",
        texts in [r#"[a-z'"\\(){},: é]{1,12}"#, r#"[a-z'"\\(){},: é]{1,12}"#], nth in proptest::option::of(1..9u32),
    ) {
        let [own, outer] = texts;
        let mut target = Target::new(kind, Some(own));
        (target.nth, target.within) = (nth, Some(Box::new(Target::new(container, Some(outer)))));
        prop_assert_eq!(parse(&to_locator(&target).unwrap()).unwrap(), target);
    }

    #[test]
    fn a_snapshot_is_yaml_that_gives_back_its_texts(text in r#"[a-c0-9 :#'"\\{}\[\]*&!|>%@`,.~\x1b\u{202e}é-]{1,8}|yes|null|1e3"#) {
        let nodes = [node(0, "button", Some(&text), None), node(1, "text", None, Some(&text))];
        let yaml = snapshot::to_yaml(&nodes);
        prop_assert!(yaml.lines().count() == 2 && !yaml.contains(['\x1b', '\u{202e}']), "{}", yaml);
        let read: Value = serde_saphyr::from_str(&yaml).unwrap();
        let (key, children) = read[0].as_object().unwrap().iter().next().unwrap();
        prop_assert_eq!(serde_json::from_str::<String>(&key["button ".len()..]).unwrap(), text.clone());
        prop_assert_eq!(children, &json!([{ "text": text }]));
    }
}
