//! What a session does with the gate's verdicts: a refusal ends only a command, and a held write
//! waits while other commands go on.

use std::sync::Arc;
use std::time::Instant;

use parking_lot::Mutex;
use refrain_browser::{Paused, Purpose, Verdict};
use refrain_gate::{HoldReason, Mode, Next};
use refrain_language::http::request::MessageCause;
use refrain_language::session::operation::Route;
use refrain_language::{Code, Error, Request, Result, shorten};
use tokio::sync::watch;

use super::ask::Decision;
use super::grouping::PendingDecision;
use super::routes::Routes;
use super::write::TrackedRequest;
use super::{Gate, SentByHand};
use crate::{ElementContext, LiveSettings, Question, SavedRuleEntry, Subject, Writes};

/// A page in a loop must not bury the next command in events.
const MAX_EVENTS: usize = 50;

pub(crate) struct SessionGate {
    pub(super) mode: Mode,
    pub hides_questions: bool,
    /// On the page of a paused run, the position of its call and the number of its step.
    pub paused_at: Option<(u32, u32)>,
    /// Those that wait for a person.
    pub questions: watch::Sender<Vec<Question>>,
    pub routes: Mutex<Routes>,
    state: Mutex<SessionState>,
}

#[derive(Default)]
struct SessionState {
    events: Vec<String>,
    refusal: Option<SessionRefusal>,
    /// When a held write was decided. Reading it clears it.
    answered: Option<Instant>,
    /// Why a held write was not sent. Cleared when it is read, or when another write is held.
    denial: Option<Error>,
    /// The latest input's element context, and a screenshot from just before it. They are taken
    /// early, as a page does not respond while its form submission is held.
    last_target: (Option<ElementContext>, Option<Vec<u8>>),
    /// The writes that were approved during a pause, which the run must not send again.
    sent: Vec<SentByHand>,
    has_script: bool,
    has_secret: bool,
}

/// Why a request did not simply leave.
pub(crate) struct SessionRefusal {
    pub error: Error,
    pub is_navigation: bool,
}

impl SessionGate {
    pub fn new(settings: &LiveSettings) -> Self {
        Self {
            mode: match settings.writes {
                Writes::Allow => Mode::Allow,
                Writes::Ask => Mode::Ask,
                Writes::Deny => Mode::Deny,
            },
            hides_questions: settings.hides_questions,
            paused_at: None,
            questions: watch::Sender::default(),
            routes: Mutex::default(),
            state: Mutex::default(),
        }
    }

    /// `event` is already masked.
    pub fn tell(&self, event: String) {
        let events = &mut self.state.lock().events;
        match events.len() {
            ..MAX_EVENTS => events.push(shorten(&event, 600)),
            MAX_EVENTS => events.push("More: see `refrain report` for this session's run".into()),
            _ => {}
        }
    }

    pub fn take_events(&self) -> Vec<String> {
        std::mem::take(&mut self.state.lock().events)
    }

    /// Takes the first refusal since the last call. A refused navigation takes precedence.
    pub fn take_refusal(&self) -> Option<SessionRefusal> {
        self.state.lock().refusal.take()
    }

    pub fn take_answered(&self) -> Option<Instant> {
        self.state.lock().answered.take()
    }

    fn note_decision(&self, decision: &Decision) {
        let mut state = self.state.lock();
        state.answered.get_or_insert_with(Instant::now);
        if let Decision::Given(Err(denial)) = decision {
            state.denial = Some(denial.clone());
        }
    }

    /// On the page of a paused run, notes a write. What it returns takes the outcome.
    pub(super) fn note_sent(&self, request: &Request) -> Option<SentByHand> {
        self.paused_at?;
        let sent = SentByHand { request: request.clone(), status: Arc::default() };
        self.state.lock().sent.push(sent.clone());
        Some(sent)
    }

    pub fn take_sent(&self) -> Vec<SentByHand> {
        std::mem::take(&mut self.state.lock().sent)
    }

    pub fn take_denial(&self) -> Option<Error> {
        self.state.lock().denial.take()
    }

    pub fn asks(&self) -> bool {
        self.mode == Mode::Ask
    }

    pub fn set_last_target(&self, scene: Option<ElementContext>, screenshot: Option<Vec<u8>>) {
        self.state.lock().last_target = (scene, screenshot);
    }

    pub(super) fn scene(&self) -> Option<ElementContext> {
        self.state.lock().last_target.0.clone()
    }

    pub(super) fn screenshot(&self) -> Option<Vec<u8>> {
        self.state.lock().last_target.1.clone()
    }

    pub fn routes(&self) -> Vec<Route> {
        self.routes.lock().listed()
    }

    /// A script in a page could read a secret, and a route could put one there.
    pub fn admit_script(&self) -> Result<()> {
        let mut state = self.state.lock();
        state.has_script |= !state.has_secret;
        state.has_script.then_some(()).ok_or_else(|| {
            Error::new(Code::Sandbox, "this session has been given a secret, so it runs no script in a page and takes no route")
                .hint("Carry the login over with `state-save`, `open` and `state-load`, or keep it in a profile.")
        })
    }

    pub fn admit_secret(&self) -> Result<()> {
        let mut state = self.state.lock();
        state.has_secret |= !state.has_script;
        state.has_secret.then_some(()).ok_or_else(|| {
            Error::new(
                Code::Sandbox,
                "this session has run `eval` or `route`, which could read a secret",
            )
            .hint("`open` it again, and enter the secret first.")
        })
    }

    pub(super) fn tell_refusal(&self, request: &TrackedRequest, refusal: &refrain_gate::Refusal) {
        use refrain_gate::Refusal::{Denied, ReadOnly, TooManyHeld, UnlistedSite};
        let (paused, name) = (&request.paused, request.name_with_operations());
        let why = match refusal {
            ReadOnly => "this session only reads",
            TooManyHeld => "too many writes are held already",
            UnlistedSite if paused.purpose == Purpose::Navigation => {
                let site = request.site();
                let why = format!("the tab was sent to {site}, which this session may not reach");
                let error = Error::new(Code::SiteDenied, why);
                return self.refuse(paused, error.hint("Name each site in `open --allow-site`."));
            }
            Denied(error) => return self.tell(format!("Refused write: {error}")),
            _ => return,
        };
        self.tell(format!("Refused write: {name}"));
        let error = Error::new(Code::Denied, format!("{name} was not sent, as {why}"));
        let hint = "If it changes nothing, a person can list it under the site's reads: see `refrain rules --help`.";
        self.refuse(paused, if *refusal == ReadOnly { error.hint(hint) } else { error });
    }

    /// Fails the command that made an approved write, or that waits for it.
    pub(super) fn tell_unsent(&self, request: &TrackedRequest, why: &str) {
        let error =
            Error::new(Code::WriteFailed, format!("{} could not be sent: {why}", request.name));
        self.state.lock().denial = Some(error.clone());
        self.refuse(&request.paused, error);
    }

    fn refuse(&self, paused: &Paused, error: Error) {
        let is_navigation = paused.purpose == Purpose::Navigation;
        let refusal = &mut self.state.lock().refusal;
        refusal.take_if(|earlier| is_navigation && !earlier.is_navigation);
        refusal.get_or_insert(SessionRefusal { error, is_navigation });
    }
}

/// Fails the next `wait` if a held WebSocket message is dropped because its socket closed.
struct LostMessageGuard(Arc<SessionGate>, Option<String>);

impl LostMessageGuard {
    fn forget(&mut self) {
        self.1 = None;
    }
}

impl Drop for LostMessageGuard {
    fn drop(&mut self) {
        if let Some(name) = self.1.take() {
            let why = format!("{name} was not sent, as its socket closed while it was held");
            self.0.state.lock().denial = Some(Error::new(Code::WriteFailed, why));
        }
    }
}

/// The error for a command that has come to a held write.
pub(crate) fn held(Question { id, subject, .. }: &Question) -> Error {
    let state = match subject {
        Subject::Patch { .. } => "waits for a person, who sees its diff with `refrain approvals`",
        _ => "is held, and has not been sent",
    };
    Error::new(Code::ApprovalRequired, format!("{} {state}", subject.summary())).hint(format!(
        "A person answers with `refrain approve {id}` or `refrain deny {id}`. Do not repeat the command: `wait` carries on."
    ))
}

impl Gate {
    /// The rule by which a person has said "always" to this write. They can remove it at any time.
    pub(super) fn saved_rule(&self, paused: &Paused) -> Option<SavedRuleEntry> {
        let session = self.rules.session.as_ref();
        session.filter(|own| own.asks() && !paused.request.has_safe_method())?;
        let rules = self.journal.store.saved_rules().map_err(|error| self.stop(error)).ok()?;
        rules.into_iter().find(|entry| entry.rule.covers(&paused.request))
    }

    /// Returns once the question is open. If a saved rule leaves the request held, it is asked about anew.
    pub(super) async fn hold_in_session(
        &self,
        session: &Arc<SessionGate>,
        request: TrackedRequest,
        reason: HoldReason,
    ) -> Verdict {
        let Ok(mut deciding) = self.ask_in_session(session, &request, reason).await else {
            return Verdict::Refuse;
        };
        let (gate, session) = (self.clone(), session.clone());
        let is_pressed = request.paused.request.message_cause() == Some(MessageCause::Press);
        let mut lost = LostMessageGuard(session.clone(), is_pressed.then(|| request.name.clone()));
        Verdict::Later(Box::pin(async move {
            loop {
                let decision = deciding.await;
                lost.forget();
                session.note_decision(&decision);
                match gate.take_decision(&request, decision) {
                    Next::Ask(reason) => {
                        match gate.ask_in_session(&session, &request, reason).await {
                            Ok(again) => deciding = again,
                            Err(_) => return Verdict::Refuse,
                        }
                    }
                    next => return gate.apply_verdict(request, next).await,
                }
            }
        }))
    }

    async fn ask_in_session(
        &self,
        session: &SessionGate,
        request: &TrackedRequest,
        reason: HoldReason,
    ) -> Result<PendingDecision> {
        let (question, deciding) = self.join_question(request, reason).await?;
        if let Some(question) = &question {
            let (id, name) = (&question.id, request.name_with_operations());
            if !session.hides_questions {
                session.tell(format!(
                    "Held write: {name} (`refrain approve {id}` or `refrain deny {id}`)"
                ));
            }
            session.take_denial();
            session.refuse(&request.paused, held(question));
        }
        Ok(deciding)
    }
}
