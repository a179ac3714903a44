//! Our custom sections in a component: its manifest, its source, the macros that it calls and its signature.

use refrain_language::manifest::SECTION;
use refrain_language::{Code, Error, Manifest, Result};
use wasm_encoder::{ComponentSection, CustomSection};
use wasmparser::{BinaryReader, Parser};

use crate::Script;

const MAKE_ONE: &str = "Make a macro with `refrain compile SOURCE -o MACRO`.";
/// The magic number, the version and the layer.
const PREAMBLE: usize = 8;

pub(crate) const SCRIPT: &str = "refrain-script";
/// Deflated, as the text is a third of a macro's size.
const FLOW: &str = "refrain-flow";
/// It comes last, and covers all that stands before it.
const SIGNATURE: &str = "refrain-signature";
/// The name by which the macro calls it follows.
const CALLEE: &str = "refrain-macro:";

/// A macro, taken apart.
#[non_exhaustive]
pub struct Parts<'a> {
    pub manifest: Manifest,
    pub script: Option<Script>,
    /// The flow that it claims to be compiled from, for [`inflate_flow`].
    pub flow: Option<&'a [u8]>,
    pub callees: Vec<(&'a str, &'a [u8])>,
    /// The component without the sections of ours at its end, which is all that is compiled.
    pub code: &'a [u8],
}

/// Takes a macro apart, without running or validating its code.
pub fn unpack(component: &[u8]) -> Result<Parts<'_>> {
    let Sections { ours, code_length, .. } = sections(component)?;
    let named = |wanted: &str| {
        ours.iter().filter(|(name, _)| *name == wanted).map(|(_, data)| *data).collect::<Vec<_>>()
    };
    let again = |message: &str| not_a_macro(message, "Compile it again from its source.");
    let manifest = match named(SECTION)[..] {
        [json] => Manifest::from_json(json)?,
        [] => {
            return Err(not_a_macro(
                "this component has no manifest",
                "`refrain compile` finishes one that a toolchain made.",
            ));
        }
        _ => return Err(again("this component has more than one manifest")),
    };
    let script = named(SCRIPT)
        .pop()
        .map(serde_json::from_slice)
        .transpose()
        .map_err(|_| again("this component's script is damaged"))?;
    let callees =
        ours.iter().filter_map(|(name, data)| Some((name.strip_prefix(CALLEE)?, *data))).collect();
    let flow = named(FLOW).pop();
    Ok(Parts { manifest, script, flow, callees, code: &component[..code_length] })
}

pub(crate) fn attach_flow(component: &mut Vec<u8>, text: &str) {
    attach(component, FLOW, &miniz_oxide::deflate::compress_to_vec(text.as_bytes(), 6));
}

/// `None` if it is damaged, or larger than a flow may be.
pub fn inflate_flow(deflated: &[u8]) -> Option<String> {
    let limit = refrain_language::format::limits::MAX_BYTES;
    String::from_utf8(miniz_oxide::inflate::decompress_to_vec_with_limit(deflated, limit).ok()?)
        .ok()
}

/// The bytes that a signature covers, and the signature if there is one.
pub fn split_signature(component: &[u8]) -> Result<(&[u8], Option<&[u8]>)> {
    let Sections { ours, code_length, last_start } = sections(component)?;
    match ours.iter().position(|(name, _)| *name == SIGNATURE) {
        None => Ok((component, None)),
        Some(index) if index + 1 == ours.len() && code_length <= last_start => {
            Ok((&component[..last_start], Some(ours[index].1)))
        }
        Some(_) => {
            Err(Error::new(Code::Signature, "something was added to the macro after it was signed")
                .hint("Do not run it. Get it again from its author."))
        }
    }
}

pub fn attach_signature(component: &mut Vec<u8>, signature: &[u8]) {
    attach(component, SIGNATURE, signature);
}

pub fn read_manifest(component: &[u8]) -> Result<Manifest> {
    unpack(component).map(|parts| parts.manifest)
}

/// Whether this is a component that is finished as a macro.
pub fn has_manifest(wasm: &[u8]) -> bool {
    sections(wasm).is_ok_and(|sections| sections.ours.iter().any(|(name, _)| *name == SECTION))
}

/// Adds a manifest to a component that has none.
pub fn attach_manifest(mut component: Vec<u8>, manifest: &Manifest) -> Result<Vec<u8>> {
    if has_manifest(&component) {
        return Err(not_a_macro(
            "this component has a manifest already",
            "Start from the one that its toolchain made.",
        ));
    }
    sections(&component)?;
    attach(&mut component, SECTION, &manifest.to_json()?);
    Ok(component)
}

/// Packs a macro into one that calls it by `name`.
pub fn attach_callee(component: &mut Vec<u8>, name: &str, callee: &[u8]) {
    attach(component, &format!("{CALLEE}{name}"), callee);
}

pub(crate) fn attach(component: &mut Vec<u8>, name: &str, data: &[u8]) {
    CustomSection { name: name.into(), data: data.into() }.append_to_component(component);
}

struct Sections<'a> {
    ours: Vec<(&'a str, &'a [u8])>,
    code_length: usize,
    /// Where the last section begins.
    last_start: usize,
}

/// Looks only at the top level, as an inner module or component does not speak for the whole.
fn sections(component: &[u8]) -> Result<Sections<'_>> {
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

fn custom_sections(mut reader: BinaryReader<'_>) -> wasmparser::Result<Sections<'_>> {
    let mut found = Sections { ours: Vec::new(), code_length: PREAMBLE, last_start: PREAMBLE };
    while !reader.eof() {
        found.last_start = reader.original_position();
        let (id, mut section) = (reader.read_u8()?, reader.read_reader()?);
        let name = if id == 0 { section.read_unlimited_string()? } else { "" };
        if name.starts_with("refrain-") {
            found.ours.push((name, section.read_bytes(section.bytes_remaining())?));
        } else {
            found.code_length = reader.original_position();
        }
    }
    Ok(found)
}

pub(crate) fn not_a_macro(message: &str, hint: &str) -> Error {
    Error::new(Code::NotAMacro, message).hint(hint)
}
