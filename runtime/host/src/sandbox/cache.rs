//! Keeps native code for each macro, as compiling a large one takes seconds.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::Path;

use wasmtime::Engine;
use wasmtime::component::Component;

use crate::sha256;
use crate::store::write_private;

const CHECKSUM_LENGTH: usize = 64;
/// More than this takes long enough to be taken for a hang.
const SLOW_BYTES: usize = 4 << 20;

pub(super) fn compile(engine: &Engine, folder: &Path, code: &[u8]) -> wasmtime::Result<Component> {
    let mut settings = DefaultHasher::new();
    engine.precompile_compatibility_hash().hash(&mut settings);
    let path = folder.join(sha256(code)).join(format!("{:x}", settings.finish()));
    if let Some(component) = read(engine, &path) {
        return Ok(component);
    }
    if code.len() > SLOW_BYTES {
        tracing::warn!("compiling the macro to native code, which is done only once");
    }
    let component = Component::from_binary(engine, code)?;
    let native = component.serialize()?;
    // Without its cache a macro is only slower.
    let _ = write_private(&path, &[sha256(&native).as_bytes(), &native].concat());
    Ok(component)
}

#[expect(unsafe_code, reason = "wasmtime cannot check native code")]
fn read(engine: &Engine, path: &Path) -> Option<Component> {
    let bytes = std::fs::read(path).ok()?;
    let (checksum, native) = bytes.split_at_checked(CHECKSUM_LENGTH)?;
    // SAFETY: we wrote these bytes, into a folder that only this user can write, and they are whole.
    (checksum == sha256(native).as_bytes())
        .then(|| unsafe { Component::deserialize(engine, native) }.ok())?
}
