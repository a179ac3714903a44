//! The calls from a macro to the host, and their replies. The journal stores both.

use std::fmt::{self, Display};

use async_trait::async_trait;
use refrain_language::{Code, Error, Params, Result, Step, Value};
use serde::{Deserialize, Serialize};

use crate::Masker;

/// A call with an effect, or whose result the macro cannot work out by itself.
#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Call {
    Step(Box<Step>),
    Output {
        name: String,
        value: Value,
        /// It is the result of a step that a resume could not make, and its value is null.
        #[serde(skip_serializing_if = "std::ops::Not::not")]
        is_lost: bool,
    },
    Log(String),
    Skip(String),
    SetUpDone,
    /// What follows only cleans up after this.
    Failing(Error),
    /// Emitted by the sandbox: the calls up to the matching `Leave` are a callee's.
    Enter(Callee),
    Leave,
    /// Emitted by the host: the macro was stopped here, as a person did the rest.
    DoneByHand,
}

#[derive(Clone, Debug, Serialize)]
pub(crate) struct Callee {
    /// As its caller's manifest lists it.
    pub name: String,
    pub params: Params,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Reply {
    pub result: Result<Value, Error>,
    /// The macro's clock shows this until its next call.
    pub at_ms: u64,
}

/// Handles a macro's calls, with a browser or from a journal.
#[async_trait]
pub(crate) trait CallHandler: Send {
    /// An `Err` ends the run, and the macro never learns of it.
    async fn answer(&mut self, call: Call) -> Result<Reply>;
}

impl Reply {
    /// For a check or a read that a resume could not make. The macro goes on, and gets no value.
    pub fn lost() -> Self {
        let error = Error::new(Code::Resume, "its result was lost with the page");
        Self { result: Err(error), at_ms: crate::now_ms() }
    }

    pub fn is_lost(&self, call: &Call) -> bool {
        call.is_observation() && self.result.as_ref().is_err_and(|error| error.code == Code::Resume)
    }
}

impl Call {
    pub fn digest(&self) -> String {
        crate::sha256(self.comparable().to_string())
    }

    /// What a replay compares. Secrets are masked first, as a digest would confirm a guess at one.
    pub fn stored_digest(&self, masker: &Masker) -> String {
        let json = self.comparable();
        masker.marks_in(&json.to_string()) + &crate::sha256(masker.mask_value(json).to_string())
    }

    /// It leaves out what is unset, so that options added in a later release do not change it.
    fn comparable(&self) -> Value {
        let mut json = serde_json::to_value(self).unwrap_or_default();
        if let Some(options) = json.pointer_mut("/step/options").and_then(Value::as_object_mut) {
            options.retain(|_, value| {
                !value.is_null()
                    && *value != false
                    && value.as_object().is_none_or(|map| !map.is_empty())
            });
        }
        json
    }

    /// Whether making it again would change nothing.
    pub fn is_observation(&self) -> bool {
        !matches!(self, Self::Step(step) if !step.action.is_observation())
    }
}

impl Display for Call {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Step(step) => step.action.fmt(formatter),
            Self::Output { name, is_lost: true, .. } => write!(formatter, "output {name} is lost"),
            Self::Output { name, value, .. } => write!(formatter, "output {name} = {value}"),
            Self::Log(message) => write!(formatter, "log {message}"),
            Self::Skip(reason) => write!(formatter, "skip: {reason}"),
            Self::Failing(error) => write!(formatter, "clean up after {}", error.code),
            Self::Enter(callee) => write!(formatter, "call {}", callee.name),
            Self::SetUpDone => formatter.write_str("the set-up is done"),
            Self::Leave => formatter.write_str("return to the caller"),
            Self::DoneByHand => formatter.write_str("the rest was done by hand"),
        }
    }
}
