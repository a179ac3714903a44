//! Compiles Refrain flows and scripts to WebAssembly components, and finishes those of other
//! toolchains.
//!
//! For a flow, `generate` turns steps into code, with `body` for instructions, `data` for constants
//! and `imports` for the WIT. `link` joins these and `helpers.wat` into a component.
//!
//! The default feature `scripts` compiles JavaScript and TypeScript. A compiled script runs without it.

mod body;
mod data;
mod foreign;
mod generate;
mod imports;
mod link;
mod script;
mod section;

pub use foreign::{build_wasm, interfaces};
use refrain_language::{Code, Error, Flow, Manifest, Result};
#[cfg(feature = "scripts")]
pub use script::build::{ScriptProblem, build_script};
pub use script::{Script, is_script};
pub use section::{
    Parts, attach_callee, attach_manifest, attach_signature, has_manifest, inflate_flow,
    read_manifest, split_signature, unpack,
};

/// The contract between Refrain and a macro.
pub const WIT: &str = include_str!("../wit/browser.wit");

/// A component that still lacks its manifest, and the macros that this lists.
#[non_exhaustive]
pub struct Built {
    pub component: Vec<u8>,
    pub manifest: Manifest,
}

/// The bytes depend on nothing but the flow and the version of Refrain.
pub fn build_flow(flow: &Flow) -> Result<Built> {
    let world = imports::World::parse()?;
    let program = generate::program(flow, &world)?;
    let mut component = link::component(&program, &world)?;
    // The source that it carries has no comment and no path, which are nobody else's business.
    let mut source = flow.clone();
    source.header.macros.iter_mut().for_each(|(name, place)| place.clone_from(name));
    section::attach_flow(&mut component, &source.to_yaml());
    Ok(Built { component, manifest: flow.manifest() })
}

/// Compiles a flow that calls no other macro to a component of the world `macro`, with its manifest.
pub fn compile(flow: &Flow) -> Result<Vec<u8>> {
    let Built { component, manifest } = build_flow(flow)?;
    attach_manifest(component, &manifest)
}

/// Always fails, as this build lacks the `scripts` feature.
#[cfg(not(feature = "scripts"))]
pub fn build_script(entry: &str, _: impl FnMut(&str) -> Result<Option<String>>) -> Result<Built> {
    Err(Error::input(format!("{entry}: this build cannot compile JavaScript or TypeScript")).hint(
        "Turn on the `scripts` feature of refrain-host or refrain-compiler, or use a compiled macro.",
    ))
}

/// A failure that no fault of the flow explains.
fn internal(cause: impl std::fmt::Display) -> Error {
    Error::new(Code::Flow, format!("the source could not be compiled: {cause:#}"))
        .hint("This is a fault in Refrain. Please report it, with the source.")
}
