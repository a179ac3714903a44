//! Hides stored text from an agent that was lent a guessable secret. That text is masked, and the
//! mask would show the agent which of its guesses is right.

use std::sync::LazyLock;

use refrain_language::{Code, Error, Result};
use regex::Regex;

use super::Agent;

static ADDRESS: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\w+://\S*").expect("it is a pattern"));

impl Agent {
    /// The gate's messages quote requests as they were masked for the journal.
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
