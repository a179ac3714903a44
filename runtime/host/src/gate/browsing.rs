//! What a live session does with the gate's verdicts: a refusal ends only a command, and a held
//! write waits while other commands go on.

use std::sync::Arc;

use parking_lot::Mutex;
use refrain_browser::{Paused, Purpose, Verdict};
use refrain_flow::fields::is_password_name;
use refrain_flow::operation::Route;
use refrain_flow::pattern::Standing;
use refrain_flow::{Code, Error, Result, shorten};
use refrain_gate::{Event, HoldReason, Mode};
use tokio::sync::watch;

use super::Gate;
use super::body::shows_as_lines;
use super::routes::Routes;
use super::write::Tracked;
use crate::secrets::{Layout, MASK};
use crate::{LiveSettings, Question, Scene, StandingEntry, Subject, Writes};

/// A page in a loop must not bury the next command in events.
const MAX_EVENTS: usize = 50;

pub(crate) struct Browsing {
    pub(super) mode: Mode,
    pub hides_questions: bool,
    /// Those that wait for a person.
    pub questions: watch::Sender<Vec<Question>>,
    pub routes: Mutex<Routes>,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    events: Vec<String>,
    refusal: Option<Refusal>,
    /// A held write has had its answer.
    is_answered: bool,
    /// Why a held write was not sent in the end, until that is asked or another is held.
    denial: Option<Error>,
    /// What the latest input went to, and a picture from just before. A page whose form is held
    /// answers no call, so these cannot be had later.
    aimed_at: (Option<Scene>, Option<Vec<u8>>),
    has_script: bool,
    has_secret: bool,
}

/// Why a request did not simply leave.
pub(crate) struct Refusal {
    pub error: Error,
    pub is_navigation: bool,
}

impl Browsing {
    pub fn new(settings: &LiveSettings) -> Self {
        Self {
            mode: match settings.writes {
                Writes::Allow => Mode::Allow,
                Writes::Ask => Mode::Ask,
                Writes::Deny => Mode::Deny,
            },
            hides_questions: settings.hides_questions,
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

    /// The first since this was last asked, unless a later one was of a navigation.
    pub fn take_refusal(&self) -> Option<Refusal> {
        self.state.lock().refusal.take()
    }

    pub fn take_answered(&self) -> bool {
        std::mem::take(&mut self.state.lock().is_answered)
    }

    pub fn take_denial(&self) -> Option<Error> {
        self.state.lock().denial.take()
    }

    pub fn asks(&self) -> bool {
        self.mode == Mode::Ask
    }

    pub fn aim_at(&self, scene: Option<Scene>, screenshot: Option<Vec<u8>>) {
        self.state.lock().aimed_at = (scene, screenshot);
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
            .hint("`open` it anew, and enter the secret first.")
        })
    }

    pub(super) fn tell_refusal(&self, request: &Tracked, refusal: &refrain_gate::Refusal) {
        use refrain_gate::Refusal::{Denied, ReadOnly, TooManyHeld, UnlistedSite};
        let (paused, name) = (&request.paused, &request.name);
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
        self.refuse(paused, Error::new(Code::Denied, format!("{name} was not sent, as {why}")));
    }

    /// Fails the command that made an approved write, or that waits for it.
    pub(super) fn tell_unsent(&self, request: &Tracked, why: &str) {
        let error =
            Error::new(Code::WriteFailed, format!("{} could not be sent: {why}", request.name));
        self.state.lock().denial = Some(error.clone());
        self.refuse(&request.paused, error);
    }

    fn refuse(&self, paused: &Paused, error: Error) {
        let is_navigation = paused.purpose == Purpose::Navigation;
        let refusal = &mut self.state.lock().refusal;
        refusal.take_if(|earlier| is_navigation && !earlier.is_navigation);
        refusal.get_or_insert(Refusal { error, is_navigation });
    }
}

/// The error for a command that has come to a held write.
pub(crate) fn held(Question { id, subject, .. }: &Question) -> Error {
    Error::new(Code::ApprovalRequired, format!("{} is held, and has not been sent", subject.summary())).hint(format!(
        "A person answers with `refrain approve {id}` or `refrain deny {id}`. Do not repeat the command: `wait` carries on."
    ))
}

impl Gate {
    /// The rule by which a person has said "always" to this write. They can remove it at any time.
    pub(super) fn saved_rule(&self, paused: &Paused) -> Option<StandingEntry> {
        self.rules
            .browsing
            .as_ref()
            .filter(|own| own.asks() && !paused.request.has_safe_method())?;
        let rules = self.journal.store.standing().map_err(|error| self.stop(error)).ok()?;
        rules.into_iter().find(|entry| entry.rule.covers(&paused.request))
    }

    pub(super) fn hold_in_session(
        &self,
        browsing: &Arc<Browsing>,
        request: Tracked,
        reason: &HoldReason,
    ) -> Verdict {
        let (scene, screenshot) = browsing.state.lock().aimed_at.clone();
        let subject = self.subject_of(browsing, &request, reason, scene);
        let subject = subject.map_err(|error| self.stop(error));
        let Ok((question, answer)) = subject.and_then(|own| self.ask_meanwhile(own, screenshot))
        else {
            return Verdict::Refuse;
        };
        let (id, name) = (&question.id, &request.name);
        if !browsing.hides_questions {
            browsing.tell(format!(
                "Held write: {name} (`refrain approve {id}` or `refrain deny {id}`)"
            ));
        }
        browsing.take_denial();
        browsing.refuse(&request.paused, held(&question));
        let (gate, browsing) = (self.clone(), browsing.clone());
        Verdict::Later(Box::pin(async move {
            let decision = answer.await;
            {
                let mut state = browsing.state.lock();
                state.is_answered = true;
                state.denial = decision.clone().err().or(state.denial.take());
            }
            let next = gate.apply(Event::RequestDecided(&request.paused.id, decision));
            gate.carry_out(request, next).await
        }))
    }

    /// Whoever makes the request could have a part of it taken for a password, so the person is told.
    fn subject_of(
        &self,
        browsing: &Browsing,
        request: &Tracked,
        reason: &HoldReason,
        last_input: Option<Scene>,
    ) -> Result<Subject> {
        let (own, masker) = (&request.paused.request, &self.journal.masker);
        let layout = if shows_as_lines(own) { Layout::Lines } else { Layout::Sent };
        let (whole, is_unexplained) = masker.mask_fields(&request.masked_body(), layout);
        let mut subject = request.subject(whole, reason.to_string())?;
        let Subject::Write { url, body, reason, scene, always, .. } = &mut subject else {
            return Ok(subject);
        };
        if is_unexplained || url.contains(MASK) {
            *reason += ". Take care: what is masked in it may be something other than a password";
        }
        let is_same = |asked: &Question| matches!(&asked.subject, Subject::Write { url: its_url, body: its_body, .. } if *its_url == *url && *its_body == *body);
        if browsing.questions.borrow().iter().any(is_same) {
            *reason += ". Take care: the same write is held already, and each yes sends one";
        }
        let is_public = |text: &str| masker.mask(text) == text && !masker.was_typed(text);
        let may_show = |name: &str, value: &str| !is_password_name(name) && is_public(value);
        (*scene, *always) = (last_input, Standing::offers(own, may_show));
        always.retain(|rule| {
            is_public(&rule.pattern.to_string()) && rule.names.iter().all(|name| is_public(name))
        });
        Ok(subject)
    }
}
