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
pub mod handler;
pub mod import;
pub mod key;
pub mod manifest;
pub mod operation;
pub mod params;
pub mod pattern;
mod presentation;
pub mod request;
pub mod selector;
pub mod site;
pub mod site_rules;
pub mod snapshot;
pub mod statement;
pub mod storage;
pub mod target;
pub mod template;
mod text;
pub mod value;
mod vocabulary;

pub use action::{Action, Dialog, Input, Operand, OptionKey, Reading, Step, StepOptions, Ticket};
pub use error::{Code, Error, Result};
pub use fingerprint::Fingerprint;
pub use format::{Flow, FlowStep};
pub use handler::Handler;
pub use manifest::{Capability, ExpectedWrite, Manifest, SecretRequest, SecretUse};
pub use operation::Operation;
pub use params::{Param, ParamType, Params};
pub use pattern::{Match, WritePattern};
pub use presentation::Presentation;
pub use request::{Body, Request};
pub use site::SitePattern;
pub use site_rules::SiteRules;
pub use statement::{Condition, Expression, Statement};
pub use target::{Pick, Target};
pub use template::{Escape, Template};
pub use text::{closest, did_you_mean, printable, printable_json, shorten};

/// Structured data: parameters, readings and outputs.
pub type Value = serde_json::Value;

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
