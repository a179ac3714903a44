//! Takes each paused request to its verdict, and carries that out.

use async_trait::async_trait;
use refrain_browser::{Interceptor, Paused, Purpose, Release, Verdict, Watcher};
use refrain_gate::{Authority, Event, HoldReason, Machine, Mode, Next, Refusal};
use refrain_language::http::pattern::Signature;
use refrain_language::http::request::MessageCause;
use refrain_language::session::operation::Route;
use refrain_language::{Capability, Code, Error, Request, Result, SitePattern, WritePattern};
use url::Url;

use super::Gate;
use super::ask::Decision;
use super::routes::Routed;
use super::write::{InFlightWrite, TrackedRequest};
use crate::store::WriteKind;
use crate::{Answer, Macro, Subject};

/// Caps the refused requests that a looping page can add to the journal.
pub(super) const MAX_LOGGED: usize = 1000;

#[async_trait]
impl Interceptor for Gate {
    async fn admits(&self, host: &str, port: u16, is_websocket: bool) -> bool {
        let is_admitted = self.machine(|machine| machine.admits(host, port, is_websocket));
        if is_websocket && !is_admitted {
            self.note_blocked(format!("a WebSocket to {host}:{port}"));
        }
        let is_for_approvals = self.asker.public_url.as_ref().is_some_and(|own| {
            own.host_str() == Some(host.trim_end_matches('.'))
                && own.port_or_known_default() == Some(port)
        });
        is_admitted && !is_for_approvals && !self.har.is_playback()
    }

    async fn judge(&self, mut paused: Paused) -> Verdict {
        // A route's headers are judged with the request, as one could turn it into a write.
        let route = match self.apply_routes(&mut paused) {
            Routed::Answered(response) => return Verdict::Answer(response),
            Routed::Passed(route) => route,
        };
        // An injected script could send any message, so treat each one as caused by input.
        if paused.request.message_cause() == Some(MessageCause::Page)
            && self.machine(Machine::is_page_scripted)
        {
            let Request { url, .. } = &paused.request;
            paused.request =
                Request::message(url, paused.request.body().bytes.clone(), MessageCause::Press);
        }
        let request = TrackedRequest::new(self, paused, route);
        let mut next = self.report(&request, false);
        loop {
            next = match next {
                Next::JudgeAgain => self.report(&request, false),
                Next::AskAboutSite => {
                    let decision = self.ask_about_site(&request.paused).await;
                    self.apply(Event::RequestDecided(&request.paused.id, decision))
                }
                Next::Ask(reason) => match &self.rules.session {
                    Some(session) => return self.hold_in_session(session, request, reason).await,
                    None => {
                        let decision = self.hold(&request, reason).await;
                        self.take_decision(&request, decision)
                    }
                },
                next => return self.apply_verdict(request, next).await,
            };
        }
    }

    /// Holding delays each message, so it is done only where a rule could stop one.
    fn holds_messages(&self) -> bool {
        fn names_messages(code: &Macro) -> bool {
            code.manifest.names_messages() || code.callees.values().any(names_messages)
        }
        let store = &self.journal.store;
        let stops_messages = |site: &Url| {
            self.machine(|machine| machine.rules().lists(site))
                && store.site_rules(site).map_or(true, |rules| {
                    rules.gates.iter().chain(&rules.drop).any(WritePattern::is_for_messages)
                })
        };
        self.rules.code.manifest.can(Capability::Websocket)
            && (self.rules.session.as_ref().is_some_and(|own| own.mode != Mode::Allow)
                || names_messages(&self.rules.code)
                || store.sites_with_rules().map_or(true, |sites| sites.iter().any(stops_messages)))
    }

    fn message_escaped(&self) {
        let why =
            "a WebSocket message was sent without passing the gate, and may have taken effect";
        self.stop(Error::new(Code::Sandbox, why).hint("Look on the site to see whether it did."));
        self.shut();
    }
}

impl Gate {
    fn apply_routes(&self, paused: &mut Paused) -> Routed {
        let is_open =
            |machine: &Machine| !machine.is_closed() && machine.rules().lists(&paused.request.url);
        let session = self.rules.session.as_ref();
        match session.filter(|_| !paused.request.is_message() && self.machine(is_open)) {
            Some(session) => session.routes.lock().apply(&mut paused.request),
            None => Routed::Passed(None),
        }
    }

    /// Anything but a verdict that lets the request out refuses it.
    pub(super) async fn apply_verdict(&self, request: TrackedRequest, next: Next) -> Verdict {
        let authority = match next {
            Next::Pass => None,
            Next::Release(authority) => Some(authority),
            Next::Refuse(refusal) => return self.refuse(&request, refusal),
            _ => return Verdict::Refuse,
        };
        let step = {
            let step = &self.state.borrow().step;
            (step.position, step.is_gated)
        };
        let for_test =
            self.rules.test.as_ref().and_then(|test| test.watch(&request.paused, authority, step));
        if self.har.is_playback() {
            return self.play_back(request, authority, for_test).await;
        }
        let (mut release, own) = (Release::default(), &request.paused.request);
        release.headers.extend(self.vault.authorization(&own.url, self.rules.base()));
        if let Some(Route { added_headers, removed_headers, .. }) = request.route.clone() {
            (release.headers, release.removed_headers) = (added_headers, removed_headers);
        }
        let is_once = authority.is_some_and(Authority::is_once);
        let by_hand = self.rules.session.as_ref().filter(|_| is_once);
        // Until the pause ends, it is not known which step the write is for.
        if by_hand.is_some_and(|session| session.paused_at.is_some())
            && let Err(error) = self.journal.set_written_ahead(true)
        {
            self.stop(error);
            return Verdict::Refuse;
        }
        // It comes first, so that it has its status once the gate counts the write as settled.
        let by_hand = by_hand.and_then(|session| session.note_sent(own));
        release.watchers.extend(by_hand.map(|sent| Box::new(sent) as _));
        release.once = is_once.then(|| self.state.borrow().step.response_timeout);
        let listeners = if own.is_message() {
            [None, None]
        } else {
            [self.har.watcher(own), self.response_watcher(own)]
        };
        let write =
            authority.map(|authority| Box::new(InFlightWrite::new(request, authority)) as _);
        release.watchers.extend(write.into_iter().chain(listeners.into_iter().flatten()));
        release.watchers.extend(for_test);
        Verdict::Send(release)
    }

    /// Serves a saved response. The write is still gated and journalled like a real one.
    async fn play_back(
        &self,
        request: TrackedRequest,
        authority: Option<Authority>,
        for_test: Option<Box<dyn Watcher>>,
    ) -> Verdict {
        use refrain_browser::Outcome;
        let own = &request.paused.request;
        let Some(response) = self.har.answer(&request.paused, authority) else {
            let is_write = authority.is_some_and(|authority| authority != Authority::Query);
            if request.paused.purpose == Purpose::Navigation || is_write {
                let why = format!("the saved responses have none for {} {}", own.method, own.url);
                self.stop(Error::new(Code::Navigation, why).hint(self.har.hint()));
            }
            return Verdict::Refuse;
        };
        let (watcher, outcome) = (self.response_watcher(own), Outcome::Answered(response.clone()));
        if let Some(authority) = authority {
            let mut write = Box::new(InFlightWrite::new(request, authority));
            if !write.before_leaving().await {
                return Verdict::Refuse;
            }
            write.settled(&outcome);
        }
        watcher.into_iter().chain(for_test).for_each(|watcher| watcher.settled(&outcome));
        Verdict::Answer(response)
    }

    fn refuse(&self, request: &TrackedRequest, refusal: Refusal) -> Verdict {
        let paused = &request.paused;
        if let Some(session) = &self.rules.session {
            session.tell_refusal(request, &refusal);
        }
        let kind = match refusal {
            Refusal::Stopped => None,
            Refusal::Dropped => Some(WriteKind::Dropped),
            Refusal::UnlistedSite => {
                // A macro's tab that goes there has ended the run, with an error that names the site.
                if paused.purpose != Purpose::Navigation || self.rules.session.is_some() {
                    self.note_blocked(request.site());
                }
                (!paused.request.has_safe_method()).then_some(WriteKind::Refused)
            }
            Refusal::Meanwhile => {
                if !Signature::of(&paused.request, &|_| false).is_housekeeping() {
                    self.note(&format!(
                        "{} came in the background while you were asked, and was not sent",
                        request.name
                    ));
                }
                Some(WriteKind::Refused)
            }
            _ => Some(WriteKind::Refused),
        };
        if let Some(kind) = kind.filter(|_| self.state.borrow().logged < MAX_LOGGED) {
            self.update(|state| state.logged += 1);
            let intent = request.intent(kind);
            self.enqueue(move |gate| gate.journal.intend(&intent).map(drop));
        }
        Verdict::Refuse
    }

    fn note_blocked(&self, what: String) {
        if !self
            .update(|state| state.blocked.len() < MAX_LOGGED && state.blocked.insert(what.clone()))
        {
            return;
        }
        if let Some(session) = &self.rules.session {
            session.tell(format!("Blocked {}", self.progress_masker().mask(&what)));
        }
        self.log(format!("blocked {what}"));
    }

    /// Only the top-level flow is updated, never a callee's.
    pub(super) fn is_learning(&self) -> bool {
        self.rules.is_learning && self.machine(|machine| machine.rules().roles.callers.is_empty())
    }

    /// A person is asked only if the flow can learn the site.
    async fn ask_about_site(&self, paused: &Paused) -> Result<()> {
        let url = &paused.request.url;
        if let Some(site) = SitePattern::of(url).filter(|_| self.is_learning())
            && let subject = (Subject::Site { site: url.origin().ascii_serialization() })
            && let Some(Answer::Yes(_)) = self.ask(subject, None, None).await?
        {
            self.learned.lock().sites.push(site);
            return Ok(());
        }
        Err(Error::new(Code::SiteDenied, "no one has added the site"))
    }

    async fn hold(&self, request: &TrackedRequest, reason: HoldReason) -> Decision {
        let step = self.state.borrow().step.number;
        let decision = match self.join_question(request, reason).await {
            Ok((_, deciding)) => deciding.await,
            Err(error) => Decision::Given(Err(error)),
        };
        match decision {
            Decision::Given(Ok(())) => Decision::Given(self.follow_yes(request, step).await),
            other => other,
        }
    }

    async fn follow_yes(&self, request: &TrackedRequest, step: u32) -> Result<()> {
        self.log_intent_remotely(&request.name).await?;
        // Only an undeclared write is added to the flow.
        let own = &request.paused.request;
        let is_new = |machine: &Machine| {
            machine.rules().gate_for(own).is_none() && !machine.rules().allows(own)
        };
        if let Some(base) = self.rules.base().filter(|_| self.is_learning() && self.machine(is_new))
        {
            let is_private = |text: &str| self.journal.masker.mask(text) != text;
            let learned = own.calls().iter().filter_map(|call| {
                Signature::of(call, &is_private).relative_to(base).widened().pattern()
            });
            let learned = learned.filter(|pattern| !is_private(&pattern.to_string()));
            self.learned.lock().writes.entry(step).or_default().extend(learned);
        }
        Ok(())
    }
}
