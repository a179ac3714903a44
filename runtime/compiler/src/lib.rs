//! Compiles Refrain flows to WebAssembly components.
//!
//! `generate` turns steps into code, with `body` for instructions, `data` for constants and
//! `imports` for the WIT. `link` joins these and `helpers.wat` into a component.

mod body;
mod data;
mod generate;
mod imports;
mod link;
mod section;

use refrain_flow::{Code, Error, Flow, Result};
pub use section::{attach_manifest, read_manifest};

/// The contract between Refrain and a macro.
pub const WIT: &str = include_str!("../wit/browser.wit");

/// Compiles a flow to a component of the world `macro`, with its manifest.
///
/// The bytes depend on nothing but the flow and the version of Refrain.
pub fn compile(flow: &Flow) -> Result<Vec<u8>> {
    let world = imports::World::parse()?;
    let program = generate::program(flow, &world)?;
    attach_manifest(link::component(&program, &world)?, &flow.manifest())
}

/// A failure that no fault of the flow explains.
fn internal(cause: impl std::fmt::Display) -> Error {
    Error::new(Code::Flow, format!("the flow could not be compiled: {cause:#}"))
        .hint("This is a fault in Refrain. Please report it, with the flow.")
}
