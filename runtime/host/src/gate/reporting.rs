//! Tells the machine of a request, with the facts that only the host has: saved rules, and the time.

use std::time::Duration;

use refrain_browser::{Paused, Purpose};
use refrain_gate::{Authority, Event, Next};
use refrain_language::Request;
use refrain_language::http::pattern::{Meaning, Signature};

use super::Gate;
use super::ask::Decision;
use super::interceptor::MAX_LOGGED;
use super::write::TrackedRequest;

/// A request that comes this long after the last action is not attributed to it.
const IDLE_AFTER: Duration = Duration::from_secs(2);

impl Gate {
    /// Gives `consume` all that the machine judges a request by. Rules that cannot be read stop the run.
    pub(super) fn describe<T>(
        &self,
        paused: &Paused,
        name: &str,
        is_repeat: bool,
        consume: impl FnOnce(refrain_gate::Paused<'_>) -> T,
    ) -> T {
        let site =
            self.journal.store.site_rules(&paused.request.url).map_err(|error| self.stop(error));
        let mut site = site.unwrap_or_default();
        site.allow.retain(|_| !self.rules.ignores_site_allow);
        consume(refrain_gate::Paused {
            id: &paused.id,
            request: &paused.request,
            purpose: match paused.purpose {
                Purpose::Navigation => refrain_gate::Purpose::Navigation,
                Purpose::Beacon => refrain_gate::Purpose::Beacon,
                _ => refrain_gate::Purpose::Other,
            },
            redirected_from: paused.redirected_from.as_deref(),
            name,
            is_repeat,
            has_saved_rule: self.saved_rule(paused).is_some(),
            site: &site,
            is_background: self.is_background(paused),
        })
    }

    /// Whether the request can be refused without asking. One that an earlier step may have caused
    /// cannot.
    fn is_background(&self, paused: &Paused) -> bool {
        let (request, state) = (&paused.request, self.state.borrow());
        let is_idle = state.last_activity.elapsed() > IDLE_AFTER;
        if request.has_safe_method()
            || paused.purpose == Purpose::Navigation
            || (state.step.has_acted && !is_idle)
        {
            return false;
        }
        let signature = Signature::of(request, &|_| false);
        let has_entered_text = || {
            let sent = format!("{} {}", request.url, super::body::readable(request));
            state.entered.iter().any(|text| sent.contains(text))
        };
        // A session's question may stay open for long, and a second one harms nothing there.
        let is_idle_run = is_idle && self.rules.session.is_none();
        signature.is_housekeeping()
            || (is_idle_run && signature.meaning() != Meaning::Writes && !has_entered_text())
    }

    /// Reports a request. `is_held` means that it is being judged again after a new rule.
    pub(super) fn report(&self, request: &TrackedRequest, is_held: bool) -> Next {
        let paused = &request.paused;
        let next = self.describe(paused, &request.name, request.is_repeat(), |own| {
            self.apply(match is_held {
                true => {
                    Event::RequestReconsidered(refrain_gate::Paused { is_background: false, ..own })
                }
                false => Event::RequestPaused(own),
            })
        });
        match next {
            Next::Release(Authority::SavedRule) if let Some(entry) = self.saved_rule(paused) => {
                self.log(format!("{} always allows {}", entry.given_by, entry.rule.pattern));
            }
            Next::Release(Authority::ReadingName) => self.report_guess(&paused.request),
            _ => {}
        }
        next
    }

    /// Each operation is reported once.
    fn report_guess(&self, request: &Request) {
        for operation in request.calls().iter().map(|call| self.operation_of(call)) {
            if self.update(|state| {
                state.guessed.len() < MAX_LOGGED && state.guessed.insert(operation.clone())
            }) {
                let shown =
                    if self.journal.masker.has_guessable() { "a request" } else { &operation };
                if let Some(session) = &self.rules.session {
                    session.tell(format!("Read, by its name: {shown}"));
                }
                self.log(format!("allowed {operation} for its reading name"));
            }
        }
    }

    pub(super) fn take_decision(&self, request: &TrackedRequest, decision: Decision) -> Next {
        match decision {
            Decision::Given(result) => {
                self.apply(Event::RequestDecided(&request.paused.id, result))
            }
            Decision::Reconsider => self.report(request, true),
        }
    }
}
