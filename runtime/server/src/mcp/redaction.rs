//! Keeps from an agent the text that was masked for the store, if it was lent a guessable secret.
//! Such text would show which of the agent's guesses is right.

use std::sync::LazyLock;

use refrain_language::{Code, Error, Result};
use regex::Regex;

use super::Agent;

static ADDRESS: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\w+://\S*").expect("it is a pattern"));

impl Agent {
    /// The gate names a request as the journal does.
    pub(super) fn without_requests(&self, text: &str) -> String {
        match self.has_guessable_secret {
            true => ADDRESS.replace_all(text, "(address hidden)").into_owned(),
            false => text.to_owned(),
        }
    }

    pub(super) fn error_without_requests(&self, error: Error) -> Error {
        Error { message: self.without_requests(&error.message), ..error }
    }

    pub(super) fn check_may_record(&self) -> Result<()> {
        if !self.has_guessable_secret {
            return Ok(());
        }
        let why = "a lent secret is easy to guess, and a recording would confirm a guess";
        Err(Error::new(Code::Sandbox, why)
            .hint("Write the flow as `source`, or ask the person for a stronger secret."))
    }
}
