//! A macro: a component with its manifest, its script if it has one, and the macros that it calls.

mod callees;
pub(crate) mod changes;
mod listing;
mod requests;
mod signature;
mod source_file;

use std::sync::Arc;

pub use changes::Changes;
use indexmap::IndexMap;
pub use listing::Listing;
use refrain_compiler::{Built, Script};
use refrain_language::{Code, Error, Flow, Manifest, Result};
pub use requests::{Requests, requests};
pub use signature::signer_named;
pub(crate) use source_file::SourceFile;

use crate::sha256;

#[derive(Clone, Debug)]
pub struct Macro {
    bytes: Arc<[u8]>,
    digest: String,
    pub(crate) manifest: Arc<Manifest>,
    /// How many of the bytes are code.
    code_length: usize,
    pub(crate) script: Option<Arc<Script>>,
    /// The flow that it carries, deflated.
    flow: Option<Arc<[u8]>>,
    signer: Option<String>,
    pub(crate) callees: IndexMap<String, Macro>,
    /// Compiled from the person's own source, and so in need of no grant.
    pub(crate) is_own: bool,
    pub(crate) source: Option<Arc<SourceFile>>,
}

impl Macro {
    pub const MAX_BYTES: u64 = 128 << 20;
    /// How many callers a macro may have above it.
    pub const MAX_DEPTH: usize = 4;

    /// Someone's component, which needs a grant before it runs. Nothing in it is executed here.
    /// One with a signature that does not fit is refused.
    pub fn from_component(bytes: Vec<u8>) -> Result<Self> {
        if bytes.len() as u64 > Self::MAX_BYTES {
            return Err(Error::new(
                Code::NotAMacro,
                format!("a macro may have at most {} MB", Self::MAX_BYTES >> 20),
            ));
        }
        Self::unpack(&bytes, 0)
    }

    fn unpack(bytes: &[u8], depth: usize) -> Result<Self> {
        let signer = signature::verify(bytes)?;
        let parts = refrain_compiler::unpack(bytes)?;
        Ok(Self {
            signer,
            flow: parts.flow.map(Arc::from),
            callees: callees::unpack(&parts, depth)?,
            code_length: parts.code.len(),
            manifest: Arc::new(parts.manifest),
            script: parts.script.map(Arc::new),
            digest: sha256(bytes),
            bytes: bytes.into(),
            is_own: false,
            source: None,
        })
    }

    /// Finishes a component. `find` gives each macro that its manifest lists, from what is written there.
    pub fn from_built(built: Built, mut find: impl FnMut(&str) -> Result<Self>) -> Result<Self> {
        let Built { mut component, mut manifest, .. } = built;
        let mut callees = IndexMap::new();
        for (name, place) in &mut manifest.macros {
            let callee = find(place)?;
            refrain_compiler::attach_callee(&mut component, name, callee.bytes());
            *place = format!("sha256:{}", callee.digest);
            callees.insert(name.clone(), callee);
        }
        // Keep the callees as found, since unpacking them again would lose `is_own`.
        Ok(Self {
            callees,
            ..Self::from_component(refrain_compiler::attach_manifest(component, &manifest)?)?
        })
    }

    /// A component with nothing in it, to carry a manifest.
    pub(crate) fn without_code(manifest: &Manifest) -> Result<Self> {
        Self::from_component(refrain_compiler::attach_manifest(
            b"\0asm\x0d\0\x01\0".into(),
            manifest,
        )?)
    }

    /// Marks the macro as compiled from the person's own source. This does not extend to its callees.
    #[must_use]
    pub fn own(self) -> Self {
        Self { is_own: true, ..self }
    }

    /// Compiles a flow of the person's own that calls no other macro.
    pub fn from_own_flow(flow: &Flow) -> Result<Self> {
        Self::from_component(refrain_compiler::compile(flow)?).map(Self::own)
    }

    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// The SHA-256 of the component, in hexadecimal.
    pub fn digest(&self) -> &str {
        &self.digest
    }

    pub fn manifest(&self) -> &Manifest {
        &self.manifest
    }

    /// The macro that this one calls by `name`.
    pub fn callee(&self, name: &str) -> Option<&Self> {
        self.callees.get(name)
    }

    /// What is compiled to native code. Every script has the same.
    pub(crate) fn code(&self) -> &[u8] {
        &self.bytes[..self.code_length]
    }
}
