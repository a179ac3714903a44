//! A write's lifecycle: held, released, syncing its intent, sent, and settled.

use refrain_language::{Code, Error, Result, SitePattern, WritePattern};
use url::Url;

use crate::step::Redirect;
use crate::{Authority, Entry, Machine, Next, Outcome, Paused, Record, Refusal};

#[derive(Clone, Debug)]
pub(crate) struct Write {
    name: String,
    url: Url,
    state: WriteState,
}

#[derive(Clone, Debug)]
pub(crate) enum WriteState {
    /// A navigation to an unlisted site. `None` if no site pattern can describe it.
    HeldForSite(Option<SitePattern>),
    /// It has a permit if the step's ticket matched, but a site rule still requires approval.
    Held(Option<Permit>),
    /// It is authorized, and waits in its site's queue.
    Released(Permit),
    Syncing(Permit),
    Sent(Permit, Record),
}

#[derive(Clone, Debug)]
pub(crate) struct Permit {
    pub authority: Authority,
    /// Says which responses mean success. Without one, any below 400 does.
    pub pattern: Option<WritePattern>,
    /// The intent of the request that was redirected to this one.
    pub redirected: Option<Record>,
}

impl Permit {
    pub fn by(authority: Authority) -> Self {
        Self { authority, pattern: None, redirected: None }
    }
}

impl Write {
    pub fn is_held(&self) -> bool {
        matches!(self.state, WriteState::Held(_) | WriteState::HeldForSite(_))
    }

    pub fn is_once(&self) -> bool {
        match &self.state {
            WriteState::Held(_) | WriteState::HeldForSite(_) => false,
            WriteState::Released(permit)
            | WriteState::Syncing(permit)
            | WriteState::Sent(permit, _) => permit.authority.is_once(),
        }
    }
}

/// The error for a write whose outcome is not known.
pub fn in_doubt(write: &str, cause: &str) -> Error {
    Error::new(Code::InDoubt, format!("it is not known whether {write} took effect: {cause}"))
}

const STOPPED: Next = Next::Refuse(Refusal::Stopped);

impl Machine {
    pub(crate) fn track(&mut self, paused: &Paused<'_>, state: WriteState) {
        let write = Write { name: paused.name.into(), url: paused.request.url.clone(), state };
        self.writes.insert(paused.id.into(), write);
    }

    pub(crate) fn release(&mut self, permit: &Permit) -> Next {
        self.ticketed += u64::from(permit.authority.is_once());
        self.step.has_written |= permit.authority.is_once();
        Next::Release(permit.authority)
    }

    /// Removes and returns a request, but only if its state `fits`.
    pub(crate) fn take(&mut self, id: &str, fits: impl Fn(&WriteState) -> bool) -> Option<Write> {
        fits(&self.writes.get(id)?.state).then(|| self.writes.remove(id))?
    }

    pub(crate) fn decide_request(&mut self, id: &str, decision: Result<()>) -> Next {
        let is_held =
            |state: &WriteState| matches!(state, WriteState::Held(_) | WriteState::HeldForSite(_));
        let Some(write) = self.take(id, is_held) else { return STOPPED };
        match (&write.state, decision.and(self.check())) {
            (WriteState::HeldForSite(Some(site)), Ok(())) => {
                self.rules.added_sites.push(site.clone());
                Next::JudgeAgain
            }
            (WriteState::HeldForSite(_), _) => {
                let site = write.url.origin().ascii_serialization();
                let why = format!("the tab was sent to {site}, which the macro does not list");
                self.stop(Error::new(Code::SiteDenied, why).hint(format!(
                    "If it belongs to the task, add `{site}` to the flow's `sites`."
                )));
                Next::Refuse(Refusal::UnlistedSite)
            }
            (_, Ok(())) => {
                let own =
                    if let WriteState::Held(permit) = &write.state { permit.clone() } else { None };
                let permit = own.unwrap_or(Permit::by(Authority::Person));
                let next = self.release(&permit);
                self.writes
                    .insert(id.into(), Write { state: WriteState::Released(permit), ..write });
                next
            }
            (_, Err(error)) => {
                // A macro must not carry on as if its write had been made.
                if !self.rules.is_session() {
                    self.stop(error.clone());
                }
                Next::Refuse(Refusal::Denied(error))
            }
        }
    }

    pub(crate) fn require_intent(&mut self, id: &str) -> Next {
        match self.take(id, |state| matches!(state, WriteState::Released(_))) {
            Some(Write { state: WriteState::Released(permit), name, url }) if !self.is_shut => {
                self.writes
                    .insert(id.into(), Write { state: WriteState::Syncing(permit), name, url });
                Next::SyncIntent
            }
            _ => STOPPED,
        }
    }

    pub(crate) fn send(&mut self, id: &str, record: Result<Record>) -> Next {
        let write = self.take(id, |state| matches!(state, WriteState::Syncing(_)));
        let Ok(record) = record.map_err(|error| self.stop(error)) else { return STOPPED };
        let Some(Write { state: WriteState::Syncing(permit), name, url }) =
            write.filter(|_| !self.is_shut)
        else {
            let outcome = Outcome::NotSent("the run had stopped".into());
            self.entries.push(Entry::Outcome { record, outcome, took_effect: Some(false) });
            return STOPPED;
        };
        // This intent replaces that of the redirected request.
        self.entries.extend(permit.redirected.map(|earlier| Entry::TookEffect(earlier, false)));
        self.writes.insert(id.into(), Write { state: WriteState::Sent(permit, record), name, url });
        Next::Proceed
    }

    pub(crate) fn abandon(&mut self, id: &str) -> Next {
        self.settle(id, Outcome::Unknown("the browser closed before the response came".into()))
    }

    pub(crate) fn settle(&mut self, id: &str, outcome: Outcome) -> Next {
        let Some(write) = self.writes.remove(id) else { return Next::Proceed };
        let is_once = write.is_once();
        let Write { state: WriteState::Sent(permit, record), name, url } = write else {
            // Fail the step here: the ticket is already used, so the write would not be reported
            // missing.
            if is_once {
                self.fail_step(format!("{} was cancelled before it was sent", write.name));
            }
            return Next::Proceed;
        };
        let took_effect = match (&outcome, is_once) {
            (Outcome::Response { status: 307 | 308, location: Some(location) }, true)
                if let Ok(to) = url.join(location) =>
            {
                // The write's outcome is that of the next request.
                let permit = Permit { redirected: Some(record), ..permit };
                let permit = (to.origin() == url.origin()).then_some(permit);
                self.step.redirects.insert(id.into(), Redirect { to, permit });
                None
            }
            (Outcome::Response { status, .. }, true) => {
                let fault = fault_of(*status, permit.pattern.as_ref());
                fault.iter().for_each(|fault| self.fail_step(format!("{name} {fault}")));
                fault.is_none().then_some(true)
            }
            (Outcome::Response { .. }, false) => None,
            (Outcome::NotSent(why), _) => {
                self.fail_step(format!("{name} could not be sent: {why}"));
                Some(false)
            }
            (Outcome::Unknown(why), true) => {
                self.stop(in_doubt(&name, why).hint(&*self.doubt_hint));
                None
            }
            (Outcome::Unknown(why), false) => {
                if permit.authority == Authority::Allowed && !self.is_shut {
                    let note = format!("the allowed write {name} got no response: {why}");
                    self.entries.push(Entry::Note(note));
                }
                None
            }
        };
        self.entries.push(Entry::Outcome { record, outcome, took_effect });
        Next::Proceed
    }

    /// A session's write belongs to no step, as the person may answer at any time.
    pub(crate) fn fail_step(&mut self, why: String) {
        if self.rules.is_session() {
            self.entries.push(Entry::Note(why));
        } else {
            self.step.failure.get_or_insert(Error::new(Code::WriteFailed, why));
        }
    }
}

/// Why this status does not mean success.
fn fault_of(status: u16, pattern: Option<&WritePattern>) -> Option<String> {
    if pattern.map_or(status < 400, |pattern| pattern.accepts(status)) {
        return None;
    }
    let source = pattern.map(ToString::to_string).unwrap_or_default();
    Some(match source.rsplit_once("->") {
        Some((_, good)) => {
            format!("got a response with status {status}, where {} means success", good.trim())
        }
        None => format!("got a response with status {status}"),
    })
}
