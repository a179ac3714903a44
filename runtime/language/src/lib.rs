//! What a macro can say: actions, targets, the manifest and the flow format. [`http`] has requests
//! and the rules that match them, and [`session`] has the data of browser sessions.
//!
//! Nothing here does I/O.

pub mod action;
pub mod date;
pub mod error;
pub mod extract;
pub mod fingerprint;
pub mod format;
pub mod handler;
pub mod http;
pub mod key;
pub mod manifest;
pub mod params;
mod presentation;
pub mod session;
pub mod statement;
pub mod target;
pub mod template;
mod text;
pub mod value;

pub use action::{Action, Dialog, Input, Operand, OptionKey, Reading, Step, StepOptions, Ticket};
pub use error::{Code, Error, Result};
pub use fingerprint::Fingerprint;
pub use format::{Flow, FlowStep};
pub use handler::Handler;
pub use http::pattern::{Match, WritePattern};
pub use http::request::{Body, Request};
pub use http::site::SitePattern;
pub use http::site_rules::SiteRules;
pub use manifest::{Capability, ExpectedWrite, Manifest, SecretRequest, SecretUse};
pub use params::{Param, ParamType, Params};
pub use presentation::Presentation;
pub use session::operation::Operation;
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
