//! What a macro asks to be allowed. It is a request: a person grants it.

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use url::Url;

use crate::http::site::parse_base;
use crate::template::is_name;
use crate::{
    Code, Error, Handler, Param, Presentation, Result, SitePattern, Ticket, WritePattern, shorten,
};

/// The custom section of a component that holds the manifest, as JSON.
pub const SECTION: &str = "refrain-manifest";
/// The version of the flow format and of the manifest.
pub const FORMAT: u32 = 1;
pub const MAX_BYTES: usize = 1 << 20;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Manifest {
    /// Always [`FORMAT`].
    pub refrain: u32,
    pub name: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub description: Option<String>,
    /// Numbers with dots between them, as in `1.4.0`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub version: Option<String>,
    /// Its own word. Only a signature says who made it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub author: Option<String>,
    pub base: Option<Url>,
    /// The host first signs in to `base`, with the person's own flow.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub signed_in: bool,
    pub sites: Vec<SitePattern>,
    pub params: IndexMap<String, Param>,
    pub outputs: Vec<String>,
    pub secrets: Vec<SecretRequest>,
    /// The requests that change nothing, though their method may.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub reads: Vec<WritePattern>,
    pub allow: Vec<WritePattern>,
    pub drop: Vec<WritePattern>,
    /// The writes that each gate allows once it is approved.
    pub gates: IndexMap<String, Vec<ExpectedWrite>>,
    /// The writes that a step may send without asking.
    pub passes: IndexMap<String, Vec<ExpectedWrite>>,
    pub capabilities: Vec<Capability>,
    /// Files that it may upload, besides those given as parameters.
    pub files: Vec<String>,
    /// GraphQL endpoints whose paths do not end in `graphql`.
    pub graphql: Vec<String>,
    /// The requests whose responses it may read.
    pub responses: Vec<WritePattern>,
    /// The macros that it may call, by its own names for them. In source each is a path or a name
    /// in the library, and once compiled the `sha256:` of the one that is packed into it.
    pub macros: IndexMap<String, String>,
    /// A callee's is ignored, as it runs in its caller's browser.
    #[serde(skip_serializing_if = "Presentation::is_empty")]
    pub browser: Presentation,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub whenever: Vec<Handler>,
}

/// A write that a step makes from `min` to `max` times.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ExpectedWrite {
    pub write: WritePattern,
    pub min: u32,
    pub max: u32,
}

impl ExpectedWrite {
    pub fn once(write: WritePattern) -> Self {
        Self { write, min: 1, max: 1 }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct SecretRequest {
    pub name: String,
    /// Where it may be entered. Empty is the site of `base`.
    pub sites: Vec<SitePattern>,
    /// What it may be entered into, besides password and one-time-code fields.
    pub into: Vec<SecretUse>,
    /// The secret is a TOTP seed, and the current code is entered in its place.
    pub totp: bool,
    /// The secret is this user's HTTP Basic password.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub basic: Option<String>,
}

impl SecretRequest {
    pub fn named(name: impl Into<String>) -> Self {
        Self { name: name.into(), ..Self::default() }
    }
}

/// Missing numbers are zero, so that `1.2` is `1.2.0`.
pub(crate) fn parse_version(text: &str) -> Result<[u32; 4]> {
    let (mut numbers, mut parts) = ([0; 4], text.split('.'));
    let is_valid = numbers.iter_mut().zip(parts.by_ref()).all(|(number, part)| {
        part.len() <= 10 && !part.starts_with('+') && part.parse().map(|own| *number = own).is_ok()
    });
    (is_valid && parts.next().is_none()).then_some(numbers).ok_or_else(|| {
        Error::input(format!("`{}` is not a version", shorten(text, 40)))
            .hint("Write up to four numbers with dots between them, as in `1.4.0`.")
    })
}

/// The environment variable that holds a secret.
pub fn secret_variable(name: &str) -> String {
    format!("REFRAIN_SECRET_{}", name.to_ascii_uppercase().replace('-', "_"))
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum SecretUse {
    /// A password or one-time-code field, which is always allowed.
    Password,
    /// Any other text field.
    Field,
}

/// What is off unless a manifest lists it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Capability {
    Websocket,
    Upload,
    Download,
    Eval,
    Fetch,
}

impl Capability {
    pub const ALL: &[Self] =
        &[Self::Websocket, Self::Upload, Self::Download, Self::Eval, Self::Fetch];

    pub fn as_str(self) -> &'static str {
        match self {
            Self::Websocket => "websocket",
            Self::Upload => "upload",
            Self::Download => "download",
            Self::Eval => "eval",
            Self::Fetch => "fetch",
        }
    }
}

impl Manifest {
    pub fn new(name: impl Into<String>) -> Self {
        Self { refrain: FORMAT, name: name.into(), ..Self::default() }
    }

    /// Reads a manifest's section. An unknown key is an error, as it may be a limit we would miss.
    pub fn from_json(json: &[u8]) -> Result<Self> {
        let malformed = |why: String| {
            Error::new(Code::NotAMacro, format!("the macro's manifest cannot be used: {why}"))
                .hint("Compile it again from its source. If a newer Refrain made it, upgrade.")
        };
        if json.len() > MAX_BYTES {
            return Err(malformed(format!("it is larger than {MAX_BYTES} bytes")));
        }
        let manifest: Self = serde_json::from_slice(json)
            .map_err(|error| malformed(shorten(&error.to_string(), 300)))?;
        manifest.validate().map_err(|error| malformed(error.message))?;
        Ok(manifest)
    }

    /// The content of the manifest's section, if [`from_json`](Self::from_json) would read it back.
    pub fn to_json(&self) -> Result<Vec<u8>> {
        let unusable = |why: String| Error::input(format!("the manifest cannot be used: {why}"));
        self.validate().map_err(|error| Error { hint: error.hint, ..unusable(error.message) })?;
        let json = serde_json::to_vec(self).map_err(|error| unusable(error.to_string()))?;
        if json.len() > MAX_BYTES {
            return Err(unusable(format!("it is larger than {MAX_BYTES} bytes"))
                .hint("List fewer writes and parameters."));
        }
        Ok(json)
    }

    pub fn validate(&self) -> Result<()> {
        if self.refrain != FORMAT {
            return Err(Error::input(format!(
                "its format is {}, and this version reads {FORMAT}",
                self.refrain
            )));
        }
        if self.name.trim().is_empty() || self.name.len() > 200 {
            return Err(Error::input("its name must have 1 to 200 bytes"));
        }
        self.base.as_ref().map(|base| parse_base(base.as_str())).transpose()?;
        self.version.as_deref().map(parse_version).transpose()?;
        self.browser.validate()?;
        Handler::validate_all(&self.whenever)?;
        let secrets = self.secrets.iter().map(|secret| &secret.name);
        let names = self.params.keys().chain(&self.outputs).chain(self.macros.keys());
        if let Some(name) = names.chain(secrets).find(|name| !is_name(name)) {
            return Err(Error::input(format!("`{}` is not a valid name", shorten(name, 40))));
        }
        if self.can(Capability::Eval) && !self.secrets.is_empty() {
            return Err(Error::input("`eval` and `secrets` exclude each other, as a script in the page could read a secret")
                .hint("Remove one of them."));
        }
        if self.can(Capability::Eval) && self.signed_in {
            return Err(Error::input("`eval` and `signed_in` exclude each other, as a script in the page could read the login")
                .hint("Remove one of them."));
        }
        let mut variables = std::collections::HashSet::new();
        if let Some(secret) =
            self.secrets.iter().find(|secret| !variables.insert(secret_variable(&secret.name)))
        {
            return Err(Error::input(format!("the secret `{}` is listed twice", secret.name)));
        }
        match self
            .gates
            .values()
            .chain(self.passes.values())
            .flatten()
            .find(|expected| expected.min > expected.max)
        {
            Some(expected) => Err(Error::input(format!(
                "`{}` is expected more often than it may be sent",
                expected.write
            ))),
            None => Ok(()),
        }
    }

    /// One with no version is older than any that has one.
    pub fn is_older_than(&self, other: &Self) -> bool {
        let numbers = |own: &Self| own.version.as_deref().and_then(|text| parse_version(text).ok());
        numbers(self) < numbers(other)
    }

    pub fn can(&self, capability: Capability) -> bool {
        self.capabilities.contains(&capability)
    }

    /// Whether it has a rule for WebSocket messages. If not, its capability lets all of them out.
    pub fn names_messages(&self) -> bool {
        let ticketed = self.gates.values().chain(self.passes.values()).flatten();
        let standing = self.reads.iter().chain(&self.allow).chain(&self.drop);
        standing.chain(ticketed.map(|expected| &expected.write)).any(WritePattern::is_for_messages)
    }

    pub fn secret(&self, name: &str) -> Option<&SecretRequest> {
        self.secrets.iter().find(|secret| secret.name == name)
    }

    /// The writes of a gate or a pass, if it is listed.
    pub fn writes(&self, ticket: &Ticket) -> Option<&[ExpectedWrite]> {
        match ticket {
            Ticket::Gate(name) => self.gates.get(name),
            Ticket::Pass(name) => self.passes.get(name),
        }
        .map(Vec::as_slice)
    }
}
