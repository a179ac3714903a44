//! The manifest's custom section in a component.

use refrain_flow::manifest::SECTION;
use refrain_flow::{Code, Error, Manifest, Result};
use wasm_encoder::{ComponentSection, CustomSection};
use wasmparser::{BinaryReader, Parser};

const MAKE_ONE: &str = "Make a macro with `refrain compile FLOW -o MACRO`.";
/// The magic number, the version and the layer.
const PREAMBLE: usize = 8;

/// Reads a macro's manifest, without running or validating its code.
pub fn read_manifest(component: &[u8]) -> Result<Manifest> {
    match manifest_sections(component)?[..] {
        [json] => Manifest::from_json(json),
        [] => Err(not_a_macro("this component has no manifest", MAKE_ONE)),
        _ => Err(not_a_macro(
            "this component has more than one manifest",
            "Compile it again from its source.",
        )),
    }
}

/// Adds a manifest to a component that has none.
pub fn attach_manifest(mut component: Vec<u8>, manifest: &Manifest) -> Result<Vec<u8>> {
    if !manifest_sections(&component)?.is_empty() {
        return Err(not_a_macro(
            "this component has a manifest already",
            "Start from the one that its toolchain made.",
        ));
    }
    CustomSection { name: SECTION.into(), data: manifest.to_json()?.into() }
        .append_to_component(&mut component);
    Ok(component)
}

/// Looks only at the top level, as an inner module or component does not speak for the whole.
fn manifest_sections(component: &[u8]) -> Result<Vec<&[u8]>> {
    let truncated =
        || not_a_macro("this component is truncated or damaged", "Copy or compile it again.");
    if !component.starts_with(b"\0asm") {
        return Err(not_a_macro("this file is not WebAssembly", MAKE_ONE));
    }
    let sections = component.get(PREAMBLE..).ok_or_else(truncated)?;
    if Parser::is_core_wasm(component) {
        return Err(not_a_macro("this is a core WebAssembly module, not a component", MAKE_ONE));
    }
    if !Parser::is_component(component) {
        return Err(not_a_macro(
            "this is an unknown version of WebAssembly",
            "If a newer Refrain made it, upgrade.",
        ));
    }
    custom_sections(BinaryReader::new(sections, PREAMBLE)).map_err(|_| truncated())
}

fn custom_sections(mut reader: BinaryReader<'_>) -> wasmparser::Result<Vec<&[u8]>> {
    let mut found = Vec::new();
    while !reader.eof() {
        let (id, mut section) = (reader.read_u8()?, reader.read_reader()?);
        if id == 0 && section.read_unlimited_string()? == SECTION {
            found.push(section.read_bytes(section.bytes_remaining())?);
        }
    }
    Ok(found)
}

fn not_a_macro(message: &str, hint: &str) -> Error {
    Error::new(Code::NotAMacro, message).hint(hint)
}
