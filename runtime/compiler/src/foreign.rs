//! Finishes what another toolchain has built: a core module or a component, and its manifest.

use refrain_language::{Manifest, Result, format, shorten};
use wasmparser::{Parser, Payload};
use wit_component::ComponentEncoder;

use crate::Built;
use crate::section::not_a_macro;

/// The custom section, at any depth, in which a guest's own code declares its manifest. It is
/// written as a flow's header is.
const HEADER: &str = "refrain-header";

/// `manifest` takes the place of one that the code declares.
pub fn build_wasm(wasm: &[u8], manifest: Option<Manifest>) -> Result<Built> {
    let unusable = |why: String| {
        not_a_macro(
            &format!("this WebAssembly cannot become a macro: {}", shorten(&why, 400)),
            "Build it for the world `macro`, as a project from `refrain new` does.",
        )
    };
    let mut declared = None;
    for payload in Parser::new(0).parse_all(wasm) {
        if let Payload::CustomSection(section) =
            payload.map_err(|error| unusable(error.to_string()))?
            && section.name() == HEADER
        {
            declared = Some(String::from_utf8_lossy(section.data()));
        }
    }
    let manifest = match (manifest, declared) {
        (Some(manifest), _) => manifest,
        (None, Some(text)) => {
            format::parse_header(&text).map_err(|problems| problems.to_error("its manifest"))?
        }
        (None, None) => {
            return Err(not_a_macro(
                "this WebAssembly declares no manifest",
                "Give one with `refrain compile --manifest FILE`.",
            ));
        }
    };
    let component = match Parser::is_core_wasm(wasm) {
        true => ComponentEncoder::default()
            .validate(true)
            .module(wasm)
            .and_then(|mut encoder| encoder.encode())
            .map_err(|error| unusable(format!("{error:#}")))?,
        false => wasm.to_vec(),
    };
    Ok(Built { component, manifest })
}

/// The names of a component's imports and of its exports, whichever toolchain made it.
pub fn interfaces(component: &[u8]) -> Result<(Vec<String>, Vec<String>)> {
    let decoded = wit_component::decode(component);
    let Ok(wit_component::DecodedWasm::Component(resolve, world)) = decoded else {
        return Err(not_a_macro(
            "this is not a valid component",
            "Compile it again from its source.",
        ));
    };
    let world = &resolve.worlds[world];
    let [imports, exports] = [&world.imports, &world.exports]
        .map(|items| items.keys().map(|key| resolve.name_world_key(key)).collect());
    Ok((imports, exports))
}
