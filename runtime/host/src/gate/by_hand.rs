//! The writes that are made by hand while a run is paused, and what they did.

use std::sync::{Arc, OnceLock};

use refrain_browser::{Outcome, Watcher};
use refrain_language::http::pattern::Scope;
use refrain_language::{ExpectedWrite, Match, Request, WritePattern};

#[derive(Clone)]
pub(crate) struct SentByHand {
    pub request: Request,
    /// That of its response, once one has come.
    pub status: Arc<OnceLock<u16>>,
}

impl SentByHand {
    pub fn may_match(&self, pattern: &WritePattern, scope: Scope<'_>) -> bool {
        pattern.matches(&self.request, scope) != Match::No
    }

    /// Whether it is surely this write, and has succeeded.
    pub fn fulfils(&self, pattern: &WritePattern, scope: Scope<'_>) -> bool {
        pattern.matches(&self.request, scope) == Match::Yes && self.has_succeeded(pattern)
    }

    fn has_succeeded(&self, pattern: &WritePattern) -> bool {
        self.status.get().is_some_and(|status| pattern.accepts(*status))
    }

    /// Removes those that one round of a step accounts for: its own, and its failed tries.
    pub fn remove_expected(sent: &mut Vec<Self>, writes: &[ExpectedWrite], scope: Scope<'_>) {
        for ExpectedWrite { write, max, .. } in writes {
            let mut left = *max;
            sent.retain(|own| {
                let is_own = left > 0 && own.may_match(write, scope);
                left -= u32::from(is_own && own.has_succeeded(write));
                !is_own
            });
        }
    }
}

impl Watcher for SentByHand {
    fn settled(self: Box<Self>, outcome: &Outcome) {
        if let Outcome::Answered(response) = outcome {
            self.status.get_or_init(|| response.status);
        }
    }
}
