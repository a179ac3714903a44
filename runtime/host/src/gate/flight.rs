//! Follows one write: its intent is journalled, then it leaves, then its outcome is journalled.

use refrain_browser::{Outcome, Paused, Response, Watcher};
use refrain_flow::{Code, Error, WritePattern, shorten};
use url::Url;

use super::{Continuation, Gate, Unsettled};
use crate::store::Intent;
use crate::{Progress, WriteOutcome};

pub(super) struct Flight {
    gate: Gate,
    intent: Intent,
    /// Its row in the journal, once it has been cleared to leave.
    record: Option<i64>,
    once: Option<Once>,
}

/// What a write that must not be repeated needs besides.
struct Once {
    request_id: String,
    url: Url,
    /// `None` for a held write that a person approved.
    pattern: Option<WritePattern>,
    /// The record of the hop before it, for which this one stands once it leaves.
    earlier: Option<i64>,
    _unsettled: Unsettled,
}

impl Flight {
    pub fn repeatable(gate: &Gate, intent: Intent) -> Self {
        Self { gate: gate.clone(), intent, record: None, once: None }
    }

    pub fn once(
        gate: &Gate,
        intent: Intent,
        paused: &Paused,
        pattern: Option<WritePattern>,
        unsettled: Unsettled,
    ) -> Self {
        let once = Once {
            request_id: paused.id.clone(),
            url: paused.request.url.clone(),
            pattern,
            earlier: None,
            _unsettled: unsettled,
        };
        Self { once: Some(once), ..Self::repeatable(gate, intent) }
    }

    pub fn continuing(mut self, earlier: Option<i64>) -> Self {
        self.once.iter_mut().for_each(|once| once.earlier = earlier);
        self
    }

    pub fn is_once(&self) -> bool {
        self.once.is_some()
    }

    fn name(&self) -> String {
        format!("{} {}", self.intent.method, shorten(&self.intent.url, 300))
    }

    fn fail_step(&self, why: String) {
        let error = Error::new(Code::WriteFailed, format!("{} {why}", self.name()));
        // A live session's write belongs to no step, as the person may answer at any time.
        if self.gate.rules.browsing.is_some() {
            return self.gate.note(&error.message);
        }
        self.gate.update(|state| state.step.failure = state.step.failure.take().or(Some(error)));
    }

    /// Says whether the write took effect, where its answer shows that.
    fn judge_answer(&self, once: &Once, record: i64, response: &Response) -> Option<bool> {
        let status = response.status;
        let location =
            response.header("location").and_then(|location| once.url.join(location).ok());
        // The write's fate is that of the next hop, which the step now owes.
        if let Some(to) = location.filter(|_| matches!(status, 307 | 308)) {
            let is_same_origin = to.origin() == once.url.origin();
            let continuation = Continuation {
                line: self.intent.line,
                pattern: once.pattern.clone(),
                to,
                is_same_origin,
                record,
            };
            self.gate.update(|state| {
                state.step.continuations.insert(once.request_id.clone(), continuation)
            });
            return None;
        }
        if once.pattern.as_ref().map_or(status < 400, |pattern| pattern.accepts(status)) {
            return Some(true);
        }
        let expected = once
            .pattern
            .as_ref()
            .and_then(|pattern| Some(pattern.to_string().rsplit_once("->")?.1.trim().to_owned()));
        self.fail_step(format!(
            "was answered with {status}{}",
            expected
                .map(|expected| format!(", where {expected} means success"))
                .unwrap_or_default()
        ));
        None
    }
}

impl Watcher for Flight {
    fn leaving(&mut self) -> bool {
        if self.gate.state.borrow().is_shut {
            return false;
        }
        self.record =
            self.gate.journal.intend(&self.intent).map_err(|error| self.gate.stop(error)).ok();
        if let (Some(_), Some(earlier)) =
            (self.record, self.once.as_ref().and_then(|once| once.earlier))
        {
            // If this fails, a resume only asks about one write more.
            let _ = self.gate.journal.rule_on(earlier, false);
        }
        self.record.is_some()
    }

    fn settled(self: Box<Self>, outcome: &Outcome) {
        let Some(record) = self.record else { return };
        let journal = &self.gate.journal;
        let journalled = match (outcome, &self.once) {
            (Outcome::Answered(response), once) => {
                let took_effect =
                    once.as_ref().and_then(|once| self.judge_answer(once, record, response));
                if once.is_some() {
                    (self.gate.asker.progress)(Progress::Sent {
                        write: self.name(),
                        status: response.status,
                    });
                }
                journal.settle(
                    record,
                    WriteOutcome::Answered,
                    Some(response.status),
                    response.header("location"),
                    took_effect,
                )
            }
            (Outcome::NotSent(why), _) => {
                self.fail_step(format!("could not be sent: {why}"));
                journal.settle(record, WriteOutcome::NotSent, None, Some(why), Some(false))
            }
            (Outcome::Unknown(why), once) => {
                if once.is_some() {
                    let doubt = crate::run::in_doubt(&journal.run, &self.name(), why);
                    self.gate.stop(match journal.is_live {
                        true => doubt.hint("It was not sent again, and the session has stopped. Look on the site, then `open` it anew."),
                        false => doubt,
                    });
                } else if !self.gate.state.borrow().is_shut {
                    self.gate
                        .note(&format!("the allowed write {} got no answer: {why}", self.name()));
                }
                journal.settle(record, WriteOutcome::Unknown, None, Some(why), None)
            }
        };
        if let Err(error) = journalled {
            self.gate.stop(error);
        }
    }
}
