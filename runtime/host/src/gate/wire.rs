//! The gate on the wire: each request takes the first rule that fits it.

use async_trait::async_trait;
use refrain_browser::{Outcome, Paused, Purpose, Release, Verdict, Warden};
use refrain_flow::fields::FieldValue;
use refrain_flow::{Capability, Code, Error, Match, Request, SitePattern, pattern, shorten};

use super::flight::Flight;
use super::{Continuation, Gate, Unsettled};
use crate::store::{Intent, WriteKind};
use crate::{Answer, Subject, sha256};

/// A page in a loop must not fill the journal with what never left.
const MAX_LOGGED: usize = 1000;
const MAX_BODY_SHOWN: usize = 16 << 10;

#[async_trait]
impl Warden for Gate {
    async fn admits(&self, host: &str, port: u16, is_websocket: bool) -> bool {
        if let Some(browsing) = &self.rules.browsing {
            return self.admits_browsing(browsing, host, port, is_websocket);
        }
        let is_listed = self.rules.lists_address(host, port);
        let is_granted = !is_websocket || self.rules.roles().can(Capability::Websocket);
        if is_websocket && !(is_listed && is_granted) {
            self.note_blocked(format!("a WebSocket to {host}:{port}"));
        }
        is_listed && is_granted && !self.har.is_playback()
    }

    async fn judge(&self, paused: Paused) -> Verdict {
        let request = &paused.request;
        if self.is_closed() {
            return Verdict::Refuse;
        }
        if let Some(browsing) = &self.rules.browsing {
            return self.judge_browsing(browsing, paused);
        }
        if !self.rules.lists(&request.url) && !self.accept_site(&paused).await {
            return if request.has_safe_method() {
                Verdict::Refuse
            } else {
                self.turn_away(&paused, WriteKind::Refused)
            };
        }
        if self.rules.is_query(request) {
            return self.release(&paused, None);
        }
        if let Some(flight) = self.use_ticket(&paused) {
            return self.release(&paused, Some(flight));
        }
        let gate = self.rules.gate_for(request);
        if request.has_safe_method() && gate.is_none() && !self.is_finished(&paused) {
            return self.release(&paused, None);
        }
        if paused.purpose == Purpose::Beacon || self.rules.drops(request) {
            return self.turn_away(&paused, WriteKind::Dropped);
        }
        // A hop to another origin stays owed until its own verdict keeps the step from ending.
        let _unsettled = self.update(|state| {
            state
                .step
                .continuations
                .remove(paused.redirected_from.as_ref()?)
                .map(|_| self.unsettled(state))
        });
        let reason = match gate {
            _ if self.is_finished(&paused) => {
                "the same write was made before the run was resumed".to_owned()
            }
            Some(gate) => format!(
                "it belongs to the gate “{gate}”, and this step has no approval left for it"
            ),
            None if !self.rules.allows(request) => match self.rules.roles().callers.is_empty() {
                true => "the macro does not declare it".to_owned(),
                false => "a callee sends only what both it and its caller declare".to_owned(),
            },
            None if self.state.borrow().step.is_unvouched => {
                "the step's target was repaired".to_owned()
            }
            None => {
                return self.release(
                    &paused,
                    Some(Flight::repeatable(self, self.intent(&paused, WriteKind::Allowed))),
                );
            }
        };
        self.hold(&paused, reason).await
    }
}

impl Gate {
    fn is_closed(&self) -> bool {
        let state = self.state.borrow();
        state.is_shut || state.stop.is_some()
    }

    /// An unlisted site is refused. A tab that goes there ends the run, unless a person adds it to the flow.
    async fn accept_site(&self, paused: &Paused) -> bool {
        let origin = paused.request.url.origin().ascii_serialization();
        if paused.purpose != Purpose::Navigation {
            self.note_blocked(origin);
            return false;
        }
        if let Some(site) =
            SitePattern::of(&paused.request.url).filter(|_| self.rules.is_learning())
        {
            let _unsettled = self.update(|state| self.unsettled(state));
            if let Ok(Some(Answer::Yes(_))) =
                self.put(Subject::Site { site: origin.clone() }, None, None).await
            {
                self.rules.add_site(site.clone());
                self.learned.lock().sites.push(site);
                return true;
            }
        }
        let error = Error::new(
            Code::SiteDenied,
            format!("the tab was sent to {origin}, which the macro does not list"),
        );
        self.stop(
            error.hint(format!("If it belongs to the task, add `{origin}` to the flow's `sites`.")),
        );
        false
    }

    pub(super) fn note_blocked(&self, what: String) {
        if !self
            .update(|state| state.blocked.len() < MAX_LOGGED && state.blocked.insert(what.clone()))
        {
            return;
        }
        if let Some(browsing) = &self.rules.browsing {
            browsing.tell(format!("Blocked {}", self.journal.masker.mask(&what)));
        }
        if let Err(error) = self.journal.note(&format!("blocked {what}")) {
            self.stop(error);
        }
    }

    /// Whether a resumed run has made this very write before.
    fn is_finished(&self, paused: &Paused) -> bool {
        let finished = self.rules.finished.read();
        !finished.is_empty() && finished.contains(&self.digest(&paused.request))
    }

    pub(super) fn use_ticket(&self, paused: &Paused) -> Option<Flight> {
        let request = &paused.request;
        if self.is_finished(paused) {
            return None;
        }
        let (line, pattern, earlier, unsettled) = self.update(|state| {
            let step = &mut state.step;
            let hop = paused.redirected_from.as_deref().unwrap_or_default();
            let continued = step.continuations.get(hop).cloned();
            let (line, pattern, earlier) = match continued.filter(|continuation| {
                continuation.is_same_origin && continuation.to.origin() == request.url.origin()
            }) {
                Some(continuation) => {
                    (continuation.line, continuation.pattern, Some(continuation.record))
                }
                None => {
                    let leaves = step
                        .ceilings
                        .iter()
                        .map(|ceiling| ceiling.leave_for(request))
                        .collect::<Option<Vec<_>>>()?;
                    let own = self.rules.roles().own;
                    let scope = pattern::Scope { variables: &step.variables, ..own.scope() };
                    let fitting = step.ticket.iter_mut().enumerate().filter(|(_, line)| {
                        line.used < line.expected.max
                            && line.expected.write.matches(request, scope) == Match::Yes
                    });
                    // A write that is still owed comes before an optional one.
                    let (index, line) =
                        fitting.min_by_key(|(_, line)| line.used >= line.expected.min)?;
                    line.used += 1;
                    step.ceilings
                        .iter_mut()
                        .zip(&leaves)
                        .for_each(|(ceiling, leave)| ceiling.spend(leave));
                    (Some(index), Some(line.expected.write.clone()), None)
                }
            };
            step.continuations.remove(hop);
            Some((line, pattern, earlier, self.unsettled(state)))
        })?;
        Some(self.ticketed_flight(paused, line, pattern, unsettled).continuing(earlier))
    }

    pub(super) fn ticketed_flight(
        &self,
        paused: &Paused,
        line: Option<usize>,
        pattern: Option<refrain_flow::WritePattern>,
        unsettled: Unsettled,
    ) -> Flight {
        self.update(|state| state.ticketed += 1);
        Flight::once(
            self,
            Intent { line, ..self.intent(paused, WriteKind::Ticket) },
            paused,
            pattern,
            unsettled,
        )
    }

    async fn hold(&self, paused: &Paused, reason: String) -> Verdict {
        let unsettled = self.update(|state| self.unsettled(state));
        let Intent { method, url, body, step, .. } = self.intent(paused, WriteKind::Refused);
        let (headers, name) = (paused.request.own_headers(), format!("{method} {url}"));
        let subject =
            Subject::Write { method, url, body, reason, headers, scene: None, always: Vec::new() };
        if self.require_yes(subject, None).await.is_err() || self.tell_witness(&name).await.is_err()
        {
            return self.turn_away(paused, WriteKind::Refused);
        }
        // A write that is declared somewhere has nothing to teach the flow.
        let is_new =
            self.rules.gate_for(&paused.request).is_none() && !self.rules.allows(&paused.request);
        if let Some(base) = self.rules.base().filter(|_| self.rules.is_learning() && is_new) {
            let learned = pattern::generalize(&paused.request, base, None, None);
            if self.journal.masker.mask(&learned.to_string()) == learned.to_string() {
                self.learned.lock().writes.entry(step).or_default().push(learned);
            }
        }
        self.release(paused, Some(self.ticketed_flight(paused, None, None, unsettled)))
    }

    pub(super) fn turn_away(&self, paused: &Paused, kind: WriteKind) -> Verdict {
        let is_logged = self.update(|state| {
            if let Some(Continuation { to, .. }) = paused.redirected_from.as_ref().and_then(|id| state.step.continuations.remove(id)) {
                let error = Error::new(Code::WriteFailed, format!("the write was redirected to {to}, where it may not go"));
                state.step.failure.get_or_insert(error.hint("If it belongs there, add that site to `sites`, and the write to the step's `writes`."));
            }
            state.logged += 1;
            state.logged <= MAX_LOGGED
        });
        if is_logged && let Err(error) = self.journal.intend(&self.intent(paused, kind)) {
            self.stop(error);
        }
        Verdict::Refuse
    }

    pub(super) fn release(&self, paused: &Paused, flight: Option<Flight>) -> Verdict {
        if self.har.is_playback() {
            return self.play_back(paused, flight);
        }
        let mut release = Release::default();
        release.headers.extend(self.vault.authorization(&paused.request.url, self.rules.base()));
        release.once = flight
            .as_ref()
            .filter(|flight| flight.is_once())
            .map(|_| self.state.borrow().step.patience);
        release.watchers.extend(flight.map(|flight| Box::new(flight) as _));
        release.watchers.extend(self.har.watcher(&paused.request));
        release.watchers.extend(self.response_keeper(&paused.request));
        Verdict::Send(release)
    }

    fn play_back(&self, paused: &Paused, flight: Option<Flight>) -> Verdict {
        use refrain_browser::Watcher;
        let request = &paused.request;
        let Some(response) = self.har.answer(request) else {
            let missing =
                format!("the saved responses have none for {} {}", request.method, request.url);
            if paused.purpose == Purpose::Navigation || flight.is_some() {
                self.stop(
                    Error::new(Code::Navigation, missing)
                        .hint("Save them again with --save-har, using the same parameters."),
                );
            }
            return Verdict::Refuse;
        };
        if let Some(mut flight) = flight.map(Box::new) {
            if !flight.leaving() {
                return Verdict::Refuse;
            }
            flight.settled(&Outcome::Answered(response.clone()));
        }
        if let Some(keeper) = self.response_keeper(request) {
            keeper.settled(&Outcome::Answered(response.clone()));
        }
        Verdict::Answer(response)
    }

    pub(super) fn intent(&self, paused: &Paused, kind: WriteKind) -> Intent {
        let (request, masker) = (&paused.request, &self.journal.masker);
        let (position, step) = {
            let state = self.state.borrow();
            (state.step.position, state.step.number)
        };
        let method = request.method_override().map_or(request.method.clone(), |other| {
            format!("{} (as {})", request.method, shorten(other, 20))
        });
        Intent {
            position,
            step,
            kind,
            line: None,
            method: masker.mask(&method),
            url: masker.mask(request.url.as_str()),
            // Masked before it is cut, so that no half of a secret is left.
            body: shorten(&masker.mask(&readable_body(request)), MAX_BODY_SHOWN),
            digest: self.digest(request),
            is_navigation: paused.purpose == Purpose::Navigation,
        }
    }

    fn digest(&self, request: &Request) -> String {
        sha256(self.journal.masker.mask(&format!(
            "{} {} {}",
            request.method,
            request.url,
            readable_body(request)
        )))
    }
}

pub(super) fn shows_as_lines(request: &Request) -> bool {
    request.header("content-type").is_some_and(|kind| kind.contains("form"))
        && request.fields().is_some()
}

/// A form as one field to a line, and anything else as it is.
fn readable_body(request: &Request) -> String {
    let body = request.body();
    let Some(fields) = request.fields().filter(|_| shows_as_lines(request)) else {
        let missing =
            if body.is_partial { "\n(and content that the browser does not show)" } else { "" };
        return format!("{}{missing}", String::from_utf8_lossy(&body.bytes));
    };
    let line = |field: &refrain_flow::fields::Field| match &field.value {
        FieldValue::File(name) => format!("{}=(the file {name})", field.name),
        // A line break in a value must not pass for another field.
        FieldValue::Text(text) | FieldValue::Json(text) => {
            format!("{}={text}", field.name).replace('\n', "\\n")
        }
    };
    fields.0.iter().map(line).collect::<Vec<_>>().join("\n")
}
