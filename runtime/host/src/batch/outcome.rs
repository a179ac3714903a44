//! How a row ended.

use refrain_language::{Code, Error, Value};
use serde::{Deserialize, Serialize};

use crate::Sent;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum RowStatus {
    Done,
    Skipped,
    Failed,
    InDoubt,
    #[default]
    NotRun,
    /// Its cells cannot be sent, and it was passed over.
    Invalid,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[non_exhaustive]
pub struct RowOutcome {
    pub status: RowStatus,
    pub run: Option<String>,
    pub outputs: serde_json::Map<String, Value>,
    /// The outputs that are null because a resume lost them.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub lost_outputs: Vec<String>,
    pub skipped: Option<String>,
    pub error: Option<Error>,
    /// The step at which it failed.
    pub step: Option<u32>,
    /// The writes of an unfinished row that have left, and will not be sent again.
    pub sent: Vec<Sent>,
    /// Its journal could not be read, so an empty `sent` does not mean that nothing left.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_sent_unknown: bool,
    /// It is as an earlier batch left it, and was not run now.
    pub is_earlier: bool,
    /// It matches a finished row by its parameters, but its other cells differ.
    pub was_different: bool,
    /// It matches a finished row by its key, but its parameters differ, and were not sent.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_changed: bool,
}

impl RowStatus {
    /// As a results file spells it, such as `in doubt`.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Done => "done",
            Self::Skipped => "skipped",
            Self::Failed => "failed",
            Self::InDoubt => "in doubt",
            Self::NotRun => "not run",
            Self::Invalid => "invalid",
        }
    }
}

impl RowOutcome {
    pub(crate) fn new(status: RowStatus, run: Option<String>) -> Self {
        Self { status, run, ..Self::default() }
    }

    /// In doubt or failed, as the error says.
    pub fn failed(run: Option<String>, error: Error) -> Self {
        let status =
            if error.code == Code::InDoubt { RowStatus::InDoubt } else { RowStatus::Failed };
        Self { error: Some(error), ..Self::new(status, run) }
    }

    /// What a person should know besides the status. It is empty for a plain success.
    pub fn message(&self) -> String {
        let Some(error) = &self.error else {
            let changed = if self.is_changed {
                Some("It was finished before with other values, and these were not sent.")
            } else {
                self.was_different
                    .then_some("It was finished before, when its other cells were different.")
            };
            let remark = self.skipped.clone().into_iter().chain(changed.map(String::from));
            let lost = (!self.lost_outputs.is_empty())
                .then(|| crate::describe::lost_outputs(&self.lost_outputs));
            return remark.chain(lost).collect::<Vec<_>>().join(" ");
        };
        let sent = self.sent.iter().filter(|write| write.took_effect == Some(true));
        let error = sent.fold(error.clone(), |error, write| {
            error.and(format!("{} {} had taken effect.", write.method, write.url))
        });
        let error = error.hint.iter().fold(error.clone(), Error::and);
        format!("{}: {error}", error.code)
    }
}
