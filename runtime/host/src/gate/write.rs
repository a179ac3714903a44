//! Describes a request for the journal and for a person, and reports its sending and outcome.

use async_trait::async_trait;
use refrain_browser::{Outcome, Paused, Purpose, Watcher};
use refrain_gate::{Authority, Event, Next};
use refrain_language::session::operation::Route;
use refrain_language::{Request, SitePattern, shorten};

use super::{Gate, body};
use crate::store::{Intent, WriteKind};
use crate::{Masker, Progress, sha256};

const MAX_NAME: usize = 300;
/// A page may poll with a query for as long as it is open.
const MAX_QUERY: usize = 1000;

/// A request that the machine has been told of. Dropping it tells the machine that it is over.
pub(super) struct TrackedRequest {
    gate: Gate,
    pub paused: Paused,
    /// The route that has changed its headers.
    pub route: Option<Route>,
    /// For a message that the macro or an agent may get, and so masked as for them.
    pub name: String,
}

impl TrackedRequest {
    pub fn new(gate: &Gate, paused: Paused, route: Option<Route>) -> Self {
        let masker = &gate.journal.masker;
        let (method, url) = method_and_url(&paused.request, &masker.for_guest());
        let name = format!("{method} {}", shorten(&masker.mask_request_text(&url), MAX_NAME));
        Self { gate: gate.clone(), paused, route, name }
    }

    /// Its name, followed by its operations' names if it has any and they may be shown.
    pub fn name_with_operations(&self) -> String {
        let operations =
            self.paused.request.calls().iter().map(|call| self.gate.operation_of(call));
        let named: Vec<_> =
            operations.filter_map(|own| Some(own.splitn(3, ' ').nth(2)?.to_owned())).collect();
        match named.is_empty() || self.gate.journal.masker.has_guessable() {
            true => self.name.clone(),
            false => format!("{} {}", self.name, named.join(", ")),
        }
    }

    pub fn site(&self) -> String {
        let url = &self.paused.request.url;
        SitePattern::of(url).map_or(format!("{}:", url.scheme()), |site| site.to_string())
    }

    /// Masked before anything is cut from it, so that no half of a secret is left.
    pub fn masked_body(&self) -> String {
        self.gate.journal.masker.mask(&body::readable(&self.paused.request))
    }

    /// Stored journals hold these, so how it is made must not change.
    pub fn digest(&self) -> String {
        let request = &self.paused.request;
        let text = format!("{} {} {}", request.method, request.url, body::readable(request));
        sha256(self.gate.journal.masker.mask(&text))
    }

    pub fn intent(&self, kind: WriteKind) -> Intent {
        let (position, step) = {
            let step = &self.gate.state.borrow().step;
            (step.position, step.number)
        };
        let (method, url) = method_and_url(&self.paused.request, &self.gate.journal.masker);
        Intent {
            position,
            step,
            kind,
            line: None,
            method,
            url,
            body: match kind {
                // A resume may have to ask about it.
                WriteKind::Ticket => body::abridge(&self.masked_body(), &self.paused.request),
                WriteKind::Query => shorten(&self.masked_body(), MAX_QUERY),
                _ => shorten(&self.masked_body(), body::SHORT),
            },
            digest: self.digest(),
            is_navigation: self.paused.purpose == Purpose::Navigation,
        }
    }

    /// The same write took effect before the run was resumed.
    pub fn is_repeat(&self) -> bool {
        let finished = self.gate.rules.finished.get().filter(|digests| !digests.is_empty());
        finished.is_some_and(|digests| digests.contains(&self.digest()))
    }
}

pub(super) fn method_and_url(request: &Request, masker: &Masker) -> (String, String) {
    let other = request.method_override().map(|other| shorten(&masker.mask(other), 20));
    let other = other.map(|other| format!(" (as {other})")).unwrap_or_default();
    (masker.mask(&request.method) + &other, masker.mask(request.url.as_str()))
}

impl Drop for TrackedRequest {
    fn drop(&mut self) {
        self.gate.apply(Event::Abandoned(&self.paused.id));
    }
}

/// A request that has been released.
pub(super) struct InFlightWrite {
    request: TrackedRequest,
    authority: Authority,
    /// Made at once, as it belongs to the step that is running now.
    intent: Intent,
}

impl InFlightWrite {
    pub fn new(request: TrackedRequest, authority: Authority) -> Self {
        let intent = match authority {
            Authority::Query | Authority::ReadingName => request.intent(WriteKind::Query),
            Authority::Allowed => request.intent(WriteKind::Allowed),
            Authority::Ticket(line) => {
                Intent { line: Some(line), ..request.intent(WriteKind::Ticket) }
            }
            Authority::Person | Authority::SavedRule => request.intent(WriteKind::Ticket),
        };
        Self { request, authority, intent }
    }
}

#[async_trait]
impl Watcher for InFlightWrite {
    async fn before_leaving(&mut self) -> bool {
        let (gate, id) = (&self.request.gate, &self.request.paused.id);
        if gate.apply(Event::ReadyToLeave(id)) != Next::SyncIntent {
            return false;
        }
        let intent = self.intent.clone();
        let record = gate.journalled(move |journal| journal.intend(&intent)).await;
        gate.apply(Event::IntentSynced(id, record)) == Next::Proceed
    }

    fn settled(self: Box<Self>, outcome: &Outcome) {
        let TrackedRequest { gate, paused, name, .. } = &self.request;
        let outcome = match outcome {
            Outcome::Answered(response) => {
                let (status, location) = (response.status, response.header("location"));
                if self.authority.is_once() {
                    let Intent { method, url, .. } = &self.intent;
                    let write = match gate.journal.is_session {
                        true => name.clone(),
                        false => format!("{method} {}", shorten(url, MAX_NAME)),
                    };
                    (gate.asker.progress)(Progress::Sent { write, status });
                }
                refrain_gate::Outcome::Response { status, location: location.map(Into::into) }
            }
            // A polling page always has a read in flight when it navigates, which must not fail the
            // step.
            Outcome::NotSent(why)
                if paused.request.is_message() && self.intent.kind == WriteKind::Query =>
            {
                refrain_gate::Outcome::Unknown(why.clone())
            }
            Outcome::NotSent(why) => {
                let must_tell = self.authority.is_once() || paused.request.is_message();
                if let Some(session) = gate.rules.session.as_ref().filter(|_| must_tell) {
                    session.tell_unsent(&self.request, why);
                }
                refrain_gate::Outcome::NotSent(why.clone())
            }
            Outcome::Unknown(why) => refrain_gate::Outcome::Unknown(why.clone()),
        };
        gate.apply(Event::Settled(&paused.id, outcome));
    }
}
