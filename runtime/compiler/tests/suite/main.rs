//! The components that flows compile to. No test here needs a browser.

mod arbitrary;
#[cfg(feature = "scripts")]
mod scripts;

use proptest::prelude::*;
use refrain_compiler::{attach_manifest, compile, read_manifest};
use refrain_language::manifest::SECTION;
use refrain_language::{Code, Flow, Manifest};
use wasmparser::{Operator, Parser, Payload, Validator};

fn flow(rest: &str) -> Flow {
    Flow::parse(&format!("refrain: 1\nname: test\nbase: https://shop.test\n{rest}")).unwrap()
}

/// The imports that the flow's own module calls, in the order of its code.
fn calls(component: &[u8]) -> String {
    let (mut imports, mut calls) = (Vec::new(), Vec::new());
    for payload in Parser::new(0).parse_all(component) {
        match payload.unwrap() {
            Payload::ImportSection(section) => {
                imports.extend(section.into_imports().map(|import| import.unwrap().name))
            }
            Payload::CodeSectionEntry(body) => {
                for operator in body.get_operators_reader().unwrap() {
                    if let Operator::Call { function_index } = operator.unwrap() {
                        calls.extend(imports.get(function_index as usize).copied());
                    }
                }
            }
            Payload::End(_) => break,
            _ => {}
        }
    }
    calls
        .join(" ")
        .replace("[method]", "")
        .replace("[constructor]", "+")
        .replace("[resource-drop]", "-")
}

fn holds(component: &[u8], text: &str) -> bool {
    component.windows(text.len()).any(|window| window == text.as_bytes())
}

#[test]
fn a_step_builds_calls_drops_and_emits() {
    let steps = "params: { who: string }\noutputs: [id]\nsteps:
- { read: 'css \"#${who}\"', in: row, as: id }
- { go: reload, gate: again, writes: ['POST /${who}/${id}'] }";
    let expected = [
        "param [static]value.from-nothing",
        "at-step css +target +target target.within +options options.number read-text -value output -options -target -target",
        "at-step +options options.number options.gate value.require options.bind reload -value -options",
    ];
    assert_eq!(calls(&compile(&flow(steps)).unwrap()), expected.join(" "));
}

#[test]
fn only_what_is_used_is_imported() {
    let component = compile(&flow("steps: [goto: /]")).unwrap();
    assert!(holds(&component, "refrain:browser/page@0.1.0"));
    for unused in [
        "double-click",
        "browser/files",
        "browser/templates",
        "options.gate",
        env!("CARGO_MANIFEST_DIR"),
    ] {
        assert!(!holds(&component, unused), "{unused}");
    }
}

#[test]
fn a_target_with_a_variable_loses_its_fingerprint() {
    let mut flow = flow(
        "params: { who: string }\nsteps: [click: row]\nfingerprints: { row: { id: remembered } }",
    );
    assert!(holds(&compile(&flow).unwrap(), "remembered"));
    flow.acts_mut()[0].action.target_mut().unwrap().text = Some("${who}".parse().unwrap());
    assert!(!holds(&compile(&flow).unwrap(), "remembered"));
}

#[test]
fn a_built_flow_with_an_undefined_variable_is_refused() {
    let mut flow = flow("params: { who: string }\nsteps: [goto: '/${who}']");
    flow.header.params.clear();
    assert_eq!(
        compile(&flow).unwrap_err().message,
        "step 1: the variable `who` is not defined here"
    );
}

#[test]
fn a_hundred_steps_with_fingerprints_stay_small() {
    let target = |index| format!("button \"Save order {index}\" in row \"Customer {index}\"");
    let steps: String = (0..100).map(|index| format!("- click: {}\n", target(index))).collect();
    let fingerprint = |index| {
        format!(
            "  {}: {{ tag: button, role: button, words: Save order {index}, id: save-{index}, name: order-{index}, type: submit }}\n",
            target(index)
        )
    };
    let size = compile(&flow(&format!(
        "steps:\n{steps}fingerprints:\n{}",
        (0..100).map(fingerprint).collect::<String>()
    )))
    .unwrap()
    .len();
    assert!(size < 32_000, "{size}");
}

#[test]
fn only_a_component_with_one_manifest_is_a_macro() {
    let section = format!(r#"(@custom "{SECTION}" "{{\"refrain\":1,\"name\":\"a\"}}")"#);
    let wasm = |text: String| wat::parse_str(text).unwrap();
    let whole = compile(&flow("steps: [goto: /]")).unwrap();
    for (bytes, why) in [
        (b"refrain: 1".to_vec(), "not WebAssembly"),
        (wasm(format!("(module {section})")), "core WebAssembly module"),
        (whole[..6].to_vec(), "truncated"),
        (whole[..whole.len() - 1].to_vec(), "truncated"),
        (wasm(format!("(component (core module {section}) (component {section}))")), "no manifest"),
        (wasm(format!("(component {section} {section})")), "more than one"),
    ] {
        let error = read_manifest(&bytes).unwrap_err();
        assert!(error.code == Code::NotAMacro && error.message.contains(why), "{error}");
    }
    let manifest = Manifest::new("b");
    assert_eq!(
        read_manifest(&attach_manifest(wasm("(component)".into()), &manifest).unwrap()).unwrap(),
        manifest
    );
    assert!(attach_manifest(whole, &manifest).unwrap_err().message.contains("already"));
}

proptest! {
    #![proptest_config(arbitrary::seeded(40))]

    #[test]
    fn any_flow_compiles_to_the_same_valid_macro(flow in arbitrary::flow()) {
        let component = compile(&flow).unwrap();
        Validator::new().validate_all(&component).unwrap();
        prop_assert_eq!(read_manifest(&component), Ok(flow.manifest()));
        prop_assert!(compile(&Flow::parse(&flow.to_yaml()).unwrap()).unwrap() == component);
    }
}
