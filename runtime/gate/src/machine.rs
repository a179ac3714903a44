//! One run's gate: its state, and the one function that changes it.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use refrain_language::{Code, Error, Result, Ticket};

use crate::queries::Queries;
use crate::step::Step;
use crate::write::{Write, WriteState};
use crate::{Effects, Entry, Event, Next, Role, Rules};

#[derive(Clone, Debug)]
pub struct Machine {
    pub(crate) rules: Rules,
    pub(crate) queries: Queries,
    pub(crate) step: Step,
    /// The held and in-flight requests, by id. Plain reads are not tracked.
    pub(crate) writes: BTreeMap<String, Write>,
    /// The keys of the tickets whose step failed after a write had left.
    pub(crate) spent: BTreeSet<String>,
    /// The latest input went to a repaired target that no person has seen.
    pub(crate) is_repair_unseen: bool,
    pub(crate) ticketed: u64,
    /// Why the run must end. From then on, every new request is refused.
    pub(crate) stop: Option<Error>,
    /// Nothing more may leave, not even a write that was already released.
    pub(crate) is_shut: bool,
    /// What the current event has for the journal so far.
    pub(crate) entries: Vec<Entry>,
    /// What a person can do about a write in doubt.
    pub(crate) doubt_hint: Arc<str>,
}

impl Machine {
    pub fn new(rules: Rules, doubt_hint: &str) -> Self {
        Self {
            rules,
            queries: Queries::default(),
            step: Step::default(),
            writes: BTreeMap::new(),
            spent: BTreeSet::new(),
            is_repair_unseen: false,
            ticketed: 0,
            stop: None,
            is_shut: false,
            entries: Vec::new(),
            doubt_hint: doubt_hint.into(),
        }
    }

    /// An event that is invalid in the current state never releases a request.
    pub fn apply(&mut self, event: Event<'_>) -> Effects {
        let for_step = |result: Result<Next>| result.unwrap_or_else(Next::Fail);
        let next = match event {
            Event::StepBegan(plan) => for_step(self.begin_step(&plan)),
            Event::AboutToAct { shown, is_repaired, is_preapproved } => {
                for_step(self.check_before_input(shown, is_repaired, is_preapproved))
            }
            Event::StepDecided(decision) => for_step(self.decide_step(decision)),
            Event::Acting => for_step(self.act()),
            Event::InputSynced(record) => for_step(self.act_with_intent(record)),
            Event::StepEnding => self.withdraw_ticket(),
            Event::StepEnded(result) => for_step(self.end_step(result)),
            Event::RequestPaused(paused) => self.judge(&paused),
            Event::RequestReconsidered(paused) => {
                self.take(paused.id, |state| matches!(state, WriteState::Held(_)));
                self.judge(&paused)
            }
            Event::RequestDecided(id, decision) => self.decide_request(id, decision),
            Event::ReadyToLeave(id) => self.require_intent(id),
            Event::IntentSynced(id, record) => self.send(id, record),
            Event::Settled(id, outcome) => self.settle(id, outcome),
            Event::Abandoned(id) => self.abandon(id),
            Event::Replayed { actor, spent } => {
                actor.into_iter().for_each(|roles| self.rules.roles = roles);
                self.spent.extend(spent);
                Next::Proceed
            }
            Event::Stop(error) => Next::Fail(self.stop(error)),
            Event::Shut => {
                self.is_shut = true;
                Next::Proceed
            }
        };
        Effects { next, entries: std::mem::take(&mut self.entries) }
    }

    pub fn rules(&self) -> &Rules {
        &self.rules
    }

    /// Fails once the run must end.
    pub fn check(&self) -> Result<()> {
        self.stop.clone().map_or(Ok(()), Err)
    }

    /// Whether the relay may connect. After a stop, only an in-flight write still may.
    pub fn admits(&self, host: &str, port: u16, is_websocket: bool) -> bool {
        let is_needed = self.stop.is_none() || (!is_websocket && !self.is_settled());
        is_needed && self.rules.admits(host, port, is_websocket)
    }

    pub fn is_closed(&self) -> bool {
        self.is_shut || self.stop.is_some()
    }

    /// Whether the step has no write to wait for. A session's steps do not wait for held writes.
    pub fn is_settled(&self) -> bool {
        let waits_for_held = !self.rules.is_session();
        !self.writes.values().any(|write| write.is_once() || (waits_for_held && write.is_held()))
    }

    /// Whether a macro or an agent has put code into a page, which could send anything as the page.
    pub fn is_page_scripted(&self) -> bool {
        self.queries.is_page_scripted
    }

    pub fn has_held(&self) -> bool {
        self.writes.values().any(Write::is_held)
    }

    /// How many writes have been released to leave at most once.
    pub fn ticketed(&self) -> u64 {
        self.ticketed
    }

    pub fn check_unspent(&self, role: &Role, ticket: &Ticket) -> Result<()> {
        match self.spent.contains(&role.key_of(ticket)) {
            true => Err(Error::new(
                Code::Sandbox,
                "the macro retried a step that had failed after its write was sent",
            )),
            false => Ok(()),
        }
    }

    /// Returns the run's final error: the first one, unless a later one reports a write in doubt.
    pub(crate) fn stop(&mut self, error: Error) -> Error {
        self.is_shut |= matches!(error.code, Code::Store | Code::Interrupted | Code::InDoubt);
        self.stop.take_if(|earlier| error.code == Code::InDoubt && earlier.code != Code::InDoubt);
        self.stop.get_or_insert(error).clone()
    }
}
