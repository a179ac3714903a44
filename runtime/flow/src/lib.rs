//! What a macro can say: actions, targets, write patterns, the manifest, the flow format and its importers.
//!
//! Nothing here does I/O.

pub mod action;
pub mod address;
pub mod draft;
pub mod error;
pub mod fetch;
pub mod fields;
pub mod fingerprint;
pub mod format;
pub mod graphql;
pub mod import;
pub mod key;
pub mod manifest;
pub mod operation;
pub mod params;
pub mod pattern;
pub mod request;
pub mod selector;
pub mod site;
pub mod snapshot;
pub mod statement;
pub mod storage;
pub mod target;
pub mod template;
pub mod value;

pub use action::{Action, Dialog, Input, Operand, Reading, Step, StepOptions, Ticket};
pub use error::{Code, Error, Result};
pub use fingerprint::Fingerprint;
pub use format::{Flow, FlowStep};
pub use manifest::{Capability, ExpectedWrite, Manifest, SecretRequest, SecretUse};
pub use operation::Operation;
pub use params::{Param, ParamType, Params};
pub use pattern::{Match, WritePattern};
pub use request::{Body, Request};
pub use site::SitePattern;
pub use statement::{Condition, Expression, Statement};
pub use target::{Pick, Target};
pub use template::{Escape, Template};

/// Structured data: parameters, readings and outputs.
pub type Value = serde_json::Value;

/// The candidate that `word` is most likely a slip for.
pub fn closest<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    // Edit distance is quadratic, and nothing this long is a slip.
    if word.len() > 100 {
        return None;
    }
    let word = word.to_lowercase();
    candidates
        .into_iter()
        .map(|candidate| (strsim::damerau_levenshtein(&word, &candidate.to_lowercase()), candidate))
        .filter(|(distance, _)| *distance <= word.len().div_ceil(3))
        .min_by_key(|(distance, _)| *distance)
        .map(|(_, candidate)| candidate)
}

/// Makes text safe for one line of a terminal: controls and direction overrides become escapes.
pub fn printable(text: &str) -> String {
    let mut line = String::with_capacity(text.len());
    for character in text.chars() {
        if is_obeyed(character) {
            line.extend(character.escape_default());
        } else {
            line.push(character);
        }
    }
    line
}

/// JSON that is safe for a terminal. It would otherwise leave some controls unescaped.
pub fn printable_json(value: &Value) -> String {
    let mut json = String::new();
    for character in value.to_string().chars() {
        match is_obeyed(character) {
            true => json += &format!("\\u{:04x}", u32::from(character)),
            false => json.push(character),
        }
    }
    json
}

fn is_obeyed(character: char) -> bool {
    character.is_control() || matches!(character, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// Cuts text to `limit` characters, marking the cut.
pub fn shorten(text: &str, limit: usize) -> String {
    match text.char_indices().nth(limit) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.to_owned(),
    }
}

/// Implements serde for a type through its `Display` and `FromStr`.
macro_rules! serde_as_text {
    ($type:ty) => {
        impl serde::Serialize for $type {
            fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                serializer.collect_str(self)
            }
        }

        impl<'de> serde::Deserialize<'de> for $type {
            fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                String::deserialize(deserializer)?.parse().map_err(serde::de::Error::custom)
            }
        }
    };
}
pub(crate) use serde_as_text;
