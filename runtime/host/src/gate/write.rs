//! Describes a request for the journal and for a person, and reports its way out and back.

use async_trait::async_trait;
use refrain_browser::{Outcome, Paused, Purpose, Watcher};
use refrain_flow::operation::Route;
use refrain_flow::{Result, SitePattern, shorten};
use refrain_gate::{Authority, Event, Next};

use super::{Gate, body};
use crate::store::{Intent, WriteKind};
use crate::{Progress, Subject, sha256};

/// A request that the machine has been told of. Dropping it tells the machine that it is over.
pub(super) struct Tracked {
    gate: Gate,
    pub paused: Paused,
    /// The route that has changed its headers.
    pub route: Option<Route>,
    /// For a message, with secrets masked.
    pub name: String,
    method: String,
    url: String,
}

impl Tracked {
    pub fn new(gate: &Gate, paused: Paused, route: Option<Route>) -> Self {
        let (request, masker) = (&paused.request, &gate.journal.masker);
        let method = match request.method_override() {
            Some(other) => format!("{} (as {})", request.method, shorten(&masker.mask(other), 20)),
            None => request.method.clone(),
        };
        let (method, url) = (masker.mask(&method), masker.mask(request.url.as_str()));
        let name = format!("{method} {}", shorten(&url, 300));
        Self { gate: gate.clone(), paused, route, name, method, url }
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
        Intent {
            position,
            step,
            kind,
            line: None,
            method: self.method.clone(),
            url: self.url.clone(),
            body: match kind {
                // A resume may have to ask about it.
                WriteKind::Ticket => body::abridge(&self.masked_body(), &self.paused.request),
                _ => shorten(&self.masked_body(), body::SHORT),
            },
            digest: self.digest(),
            is_navigation: self.paused.purpose == Purpose::Navigation,
        }
    }

    /// The question whether it may leave. If that cannot show all of `whole`, a file has it.
    pub fn subject(&self, whole: String, reason: String) -> Result<Subject> {
        let body = body::abridge(&whole, &self.paused.request);
        let file = (body != whole).then(|| self.gate.journal.save_body(&whole));
        Ok(Subject::Write {
            method: self.method.clone(),
            url: self.url.clone(),
            body,
            whole_body: file.transpose()?,
            reason,
            headers: self.paused.request.own_headers(),
            scene: None,
            always: Vec::new(),
        })
    }
}

impl Drop for Tracked {
    fn drop(&mut self) {
        self.gate.apply(Event::Abandoned(&self.paused.id));
    }
}

/// A request that has been released.
pub(super) struct InFlight {
    request: Tracked,
    authority: Authority,
    /// Made at once, as it belongs to the step that is running now.
    intent: Intent,
}

impl InFlight {
    pub fn new(request: Tracked, authority: Authority) -> Self {
        let intent = match authority {
            Authority::Query => request.intent(WriteKind::Query),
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
impl Watcher for InFlight {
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
        let Tracked { gate, paused, name, .. } = &self.request;
        let outcome = match outcome {
            Outcome::Answered(response) => {
                let (status, location) = (response.status, response.header("location"));
                if self.authority.is_once() {
                    (gate.asker.progress)(Progress::Sent { write: name.clone(), status });
                }
                refrain_gate::Outcome::Response { status, location: location.map(Into::into) }
            }
            Outcome::NotSent(why) => refrain_gate::Outcome::NotSent(why.clone()),
            Outcome::Unknown(why) => refrain_gate::Outcome::Unknown(why.clone()),
        };
        gate.apply(Event::Settled(&paused.id, outcome));
    }
}
