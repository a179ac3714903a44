//! A macro: a component with its manifest, and what that manifest asks for in plain words.

use refrain_flow::{
    Capability, Code, Error, ExpectedWrite, Flow, Manifest, ParamType, Result, SecretUse,
};

use crate::sha256;

#[derive(Clone, Debug)]
pub struct Macro {
    bytes: Vec<u8>,
    digest: String,
    manifest: Manifest,
    /// Compiled from the person's own source, and so in need of no grant.
    pub(crate) is_own: bool,
}

impl Macro {
    pub const MAX_BYTES: u64 = 128 << 20;

    /// Someone's component, which needs a grant before it runs. Nothing in it is executed here.
    pub fn from_component(bytes: Vec<u8>) -> Result<Self> {
        if bytes.len() as u64 > Self::MAX_BYTES {
            return Err(Error::new(
                Code::NotAMacro,
                format!("a macro may have at most {} MB", Self::MAX_BYTES >> 20),
            ));
        }
        Ok(Self {
            manifest: refrain_compiler::read_manifest(&bytes)?,
            digest: sha256(&bytes),
            bytes,
            is_own: false,
        })
    }

    /// Compiles a flow that the person has named as their own.
    pub fn from_own_flow(flow: &Flow) -> Result<Self> {
        Ok(Self { is_own: true, ..Self::from_component(refrain_compiler::compile(flow)?)? })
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

    /// Everything that a grant would allow, as headings with their entries.
    pub fn requests(&self) -> Vec<(&'static str, Vec<String>)> {
        let manifest = &self.manifest;
        let base = manifest.base.as_ref().map_or("the site given as --base".to_owned(), |base| {
            base.origin().ascii_serialization()
        });
        let write = |expected: &ExpectedWrite| match expected.max {
            1 => expected.write.to_string(),
            max => format!("{} (up to {max} times)", expected.write),
        };
        let secrets = manifest.secrets.iter().map(|secret| {
            let sites = if secret.sites.is_empty() {
                base.clone()
            } else {
                secret.sites.iter().map(ToString::to_string).collect::<Vec<_>>().join(", ")
            };
            let fields = if secret.into.contains(&SecretUse::Field) {
                "any field"
            } else {
                "password fields"
            };
            let basic = secret
                .basic
                .as_ref()
                .map(|user| format!(", and as the HTTP Basic password of {user}"))
                .unwrap_or_default();
            format!("{}, into {fields} of {sites}{basic}", secret.name)
        });
        let gates = manifest.gates.iter().map(|(name, writes)| match &writes[..] {
            [] => format!("{name}: a step with no declared write"),
            _ => format!("{name}: {}", writes.iter().map(write).collect::<Vec<_>>().join(", ")),
        });
        let unasked = manifest
            .allow
            .iter()
            .map(ToString::to_string)
            .chain(manifest.passes.values().flatten().map(write));
        let defaults = manifest
            .params
            .values()
            .filter(|param| param.kind == ParamType::File)
            .filter_map(|param| param.default.as_ref());
        let files: std::collections::BTreeSet<_> =
            manifest.files.iter().chain(defaults).cloned().collect();
        let capabilities = manifest.capabilities.iter().map(|capability| match capability {
            Capability::Websocket => {
                "open WebSockets, whose messages the gate cannot see".to_owned()
            }
            other => format!("{} files", other.as_str()),
        });
        let all = [
            (
                "Reaches",
                std::iter::once(base.clone())
                    .chain(manifest.sites.iter().map(ToString::to_string))
                    .collect::<Vec<_>>(),
            ),
            ("Enters secrets", secrets.collect()),
            (
                "Sends without asking",
                unasked
                    .chain(manifest.graphql.iter().map(|path| format!("GraphQL queries to {path}")))
                    .collect(),
            ),
            ("Asks before", gates.collect()),
            ("Discards", manifest.drop.iter().map(ToString::to_string).collect()),
            ("May", capabilities.collect()),
            ("Reads your files", files.into_iter().collect()),
        ];
        all.into_iter().filter(|(_, entries)| !entries.is_empty()).collect()
    }
}
