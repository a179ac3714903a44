//! The gate of a live session. It has no manifest's lists, and what it refuses ends only a command.

use std::sync::Arc;

use parking_lot::Mutex;
use refrain_browser::{Paused, Purpose, Verdict};
use refrain_flow::fields::is_password_name;
use refrain_flow::operation::Route;
use refrain_flow::pattern::Standing;
use refrain_flow::{Code, Error, Result, SitePattern, shorten};
use tokio::sync::watch;

use super::Gate;
use super::flight::Flight;
use super::routes::{Routed, Routes};
use super::wire::shows_as_lines;
use crate::secrets::{Layout, MASK};
use crate::store::{Intent, WriteKind};
use crate::{LiveSettings, Question, Scene, Subject, Writes};

/// A page in a loop must not bury the person in questions, or the next command in events.
const MAX_QUESTIONS: usize = 20;
const MAX_EVENTS: usize = 50;

pub(crate) struct Browsing {
    /// With none, it may reach any.
    sites: Vec<SitePattern>,
    writes: Writes,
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
            sites: settings.sites.clone(),
            writes: settings.writes,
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
        self.writes == Writes::Ask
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

    fn lists(&self, test: impl Fn(&SitePattern) -> bool) -> bool {
        self.sites.is_empty() || self.sites.iter().any(test)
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
    /// The gate cannot see a WebSocket's messages, so one opens only where any write may pass.
    pub(super) fn admits_browsing(
        &self,
        browsing: &Browsing,
        host: &str,
        port: u16,
        is_websocket: bool,
    ) -> bool {
        let is_admitted = browsing.lists(|site| site.matches_address(host, port))
            && (!is_websocket || browsing.writes == Writes::Allow)
            && self.check().is_ok();
        if is_websocket && !is_admitted {
            self.note_blocked(format!("a WebSocket to {host}:{port}"));
        }
        is_admitted
    }

    /// Whoever makes the request could have a part of it taken for a password, so the person is told.
    fn subject_of(&self, paused: &Paused, intent: Intent, scene: Option<Scene>) -> Subject {
        let (Intent { method, url, body, .. }, masker) = (intent, &self.journal.masker);
        let layout = if shows_as_lines(&paused.request) { Layout::Lines } else { Layout::Sent };
        let (body, is_unexplained) = masker.mask_fields(&body, layout);
        let mut reason = "this session asks about every write".to_owned();
        if is_unexplained || url.contains(MASK) {
            reason += ". Take care: what is masked in it may be something other than a password";
        }
        let is_public = |text: &str| masker.mask(text) == text && !masker.was_typed(text);
        let may_show = |name: &str, value: &str| !is_password_name(name) && is_public(value);
        let mut always = Standing::offers(&paused.request, may_show);
        always.retain(|rule| {
            is_public(&rule.pattern.to_string()) && rule.names.iter().all(|name| is_public(name))
        });
        let is_same = |asked: &Question| matches!(&asked.subject, Subject::Write { url: other, body: its, .. } if *other == url && *its == body);
        if self.rules.browsing.iter().any(|own| own.questions.borrow().iter().any(is_same)) {
            reason += ". Take care: the same write is held already, and each yes sends one";
        }
        Subject::Write {
            method,
            url,
            body,
            reason,
            headers: paused.request.own_headers(),
            scene,
            always,
        }
    }

    /// Whether a person has said "always" to writes like this one. They can take that back at any time.
    fn is_standing(&self, paused: &Paused) -> bool {
        let rules = self.journal.store.standing().map_err(|error| self.stop(error));
        let Some(entry) = rules.iter().flatten().find(|entry| entry.rule.covers(&paused.request))
        else {
            return false;
        };
        let noted =
            self.journal.note(&format!("{} always allows {}", entry.given_by, entry.rule.pattern));
        noted.map_err(|error| self.stop(error)).is_ok()
    }

    fn approved_flight(&self, paused: &Paused) -> Option<Flight> {
        Some(self.ticketed_flight(paused, None, None, self.update(|state| self.unsettled(state))))
    }

    pub(super) fn judge_browsing(&self, browsing: &Arc<Browsing>, mut paused: Paused) -> Verdict {
        let url = &paused.request.url;
        if !(matches!(url.scheme(), "http" | "https") && browsing.lists(|site| site.matches(url))) {
            let site =
                SitePattern::of(url).map_or(format!("{}:", url.scheme()), |site| site.to_string());
            if paused.purpose == Purpose::Navigation {
                let error = Error::new(
                    Code::SiteDenied,
                    format!("the tab was sent to {site}, which this session may not reach"),
                );
                browsing.refuse(&paused, error.hint("Name each site in `open --allow-site`."));
            }
            self.note_blocked(site);
            let is_write = !paused.request.has_safe_method();
            return if is_write {
                self.turn_away(&paused, WriteKind::Refused)
            } else {
                Verdict::Refuse
            };
        }
        // A route's headers are judged with the request, as one could turn it into a write.
        let route = match browsing.routes.lock().apply(&mut paused.request) {
            Routed::Answered(response) => return Verdict::Answer(response),
            Routed::Passed(route) => route,
        };
        let release = move |gate: &Self, paused: &Paused, flight| {
            let mut verdict = gate.release(paused, flight);
            if let (Verdict::Send(release), Some(route)) = (&mut verdict, route) {
                (release.headers, release.removed_headers) =
                    (route.added_headers, route.removed_headers);
            }
            verdict
        };
        if paused.request.has_safe_method() || self.rules.is_query(&paused.request) {
            return release(self, &paused, None);
        }
        if let Some(hop) = self.use_ticket(&paused) {
            return release(self, &paused, Some(hop));
        }
        self.update(|state| state.step.continuations.remove(paused.redirected_from.as_ref()?));
        let intent = self.intent(&paused, WriteKind::Allowed);
        let name = format!("{} {}", intent.method, shorten(&intent.url, 300));
        let why = match browsing.writes {
            Writes::Allow => return release(self, &paused, Some(Flight::repeatable(self, intent))),
            _ if paused.purpose == Purpose::Beacon => {
                return self.turn_away(&paused, WriteKind::Dropped);
            }
            Writes::Deny => "this session only reads",
            Writes::Ask if self.is_standing(&paused) => {
                return release(self, &paused, self.approved_flight(&paused));
            }
            Writes::Ask if browsing.questions.borrow().len() >= MAX_QUESTIONS => {
                "too many writes are held already"
            }
            Writes::Ask => {
                let (scene, screenshot) = browsing.state.lock().aimed_at.clone();
                let subject = self.subject_of(&paused, intent, scene);
                let Ok((question, answer)) = self.ask_meanwhile(subject, screenshot) else {
                    return Verdict::Refuse;
                };
                let id = &question.id;
                if !browsing.hides_questions {
                    browsing.tell(format!(
                        "Held write: {name} (`refrain approve {id}` or `refrain deny {id}`)"
                    ));
                }
                browsing.take_denial();
                browsing.refuse(&paused, held(&question));
                let (gate, browsing) = (self.clone(), browsing.clone());
                return Verdict::Later(Box::pin(async move {
                    let answer = answer.await;
                    browsing.state.lock().is_answered = true;
                    if let Err(error) = answer {
                        browsing.tell(format!("Refused write: {error}"));
                        browsing.state.lock().denial = Some(error);
                        return gate.turn_away(&paused, WriteKind::Refused);
                    }
                    release(&gate, &paused, gate.approved_flight(&paused))
                }));
            }
        };
        browsing.tell(format!("Refused write: {name}"));
        browsing
            .refuse(&paused, Error::new(Code::Denied, format!("{name} was not sent, as {why}")));
        self.turn_away(&paused, WriteKind::Refused)
    }
}
