//! The JSON Schema agrees with the reader.

use std::path::Path;

use proptest::prelude::*;
use refrain_language::Value;
use refrain_language::format::schema;

use crate::{HEAD, arbitrary, control};

const CHECKOUT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../..");

fn fits(source: &str) -> Result<(), String> {
    let (mut compiler, mut schemas) = (boon::Compiler::new(), boon::Schemas::new());
    compiler.add_resource("urn:flow", schema()).unwrap();
    let index = compiler.compile("urn:flow", &mut schemas).unwrap();
    let flow: Value = serde_saphyr::from_str(source).unwrap();
    schemas.validate(&flow, index).map_err(|error| format!("{error:#}"))
}

#[test]
fn the_published_schema_is_the_readers() {
    let published = std::fs::read(Path::new(CHECKOUT).join("docs/flow.schema.json")).unwrap();
    assert!(
        serde_json::from_slice::<Value>(&published).unwrap() == schema(),
        "run `refrain schema > docs/flow.schema.json`"
    );
}

#[test]
fn real_flows_fit() {
    fits(&format!("{HEAD}{}", control::EVERYTHING)).unwrap();
    for folder in ["recordings", "recordings/unedited"] {
        let entries = std::fs::read_dir(Path::new(CHECKOUT).join(folder)).unwrap();
        let paths = entries.map(|entry| entry.unwrap().path());
        for path in paths.filter(|path| path.extension().is_some_and(|own| own == "yaml")) {
            fits(&std::fs::read_to_string(path).unwrap()).unwrap();
        }
    }
}

#[test]
fn slips_do_not() {
    for steps in [
        "[clik: button]",
        "[{ click: button, gates: pay }]",
        "[{ if: row, then: [{ go: away }] }]",
        "[]",
    ] {
        assert!(fits(&format!("{HEAD}steps: {steps}")).is_err(), "{steps}");
    }
}

proptest! {
    #![proptest_config(arbitrary::seeded(20))]

    #[test]
    fn any_flow_fits(flow in arbitrary::flow()) {
        prop_assert_eq!(fits(&flow.to_yaml()), Ok(()));
    }
}
