//! The gate: nothing irreversible leaves a run unapproved, and an approved write leaves once.
//!
//! `page` asks before a step's input, `wire` judges each request, and `flight` follows a write to
//! its answer. `browsing` judges a live session's requests. They share the state in this file.

mod ask;
mod browsing;
mod ceiling;
mod flight;
mod page;
mod responses;
mod routes;
mod rules;
mod wire;
mod witness;

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;
use std::time::Duration;

pub(crate) use ask::Asker;
pub(crate) use browsing::{Browsing, held};
pub(crate) use page::StepGate;
use refrain_browser::{Deadline, Pause};
use refrain_flow::format::Learned;
use refrain_flow::{Code, Error, ExpectedWrite, Params, Result, WritePattern};
pub(crate) use rules::{Role, Roles, Rules};
use tokio::sync::watch;
pub use witness::Witness;

use crate::har::Har;
use crate::secrets::Vault;
use crate::store::Journal;
use crate::{Progress, Question};

#[derive(Clone)]
pub(crate) struct Gate(Arc<Shared>);

pub(crate) struct Shared {
    pub rules: Rules,
    pub journal: Journal,
    pub vault: Vault,
    pub asker: Asker,
    pub har: Har,
    pub learned: parking_lot::Mutex<Learned>,
    responses: responses::Responses,
    state: watch::Sender<State>,
}

#[derive(Default)]
struct State {
    /// Why the run must end. From then on, no request gets a new verdict but refusal.
    stop: Option<Error>,
    /// The run is over, or cannot be trusted to journal: even a write with a ticket stays in.
    is_shut: bool,
    /// The question at which a dry run stopped.
    preview: Option<Question>,
    step: StepState,
    /// Held writes, and ticketed ones that have no outcome yet.
    unsettled: usize,
    /// How many writes have been given a ticket.
    ticketed: u64,
    /// The unlisted sites that pages asked for.
    blocked: BTreeSet<String>,
    /// How many requests that were turned away have been journalled.
    logged: usize,
}

/// What lasts only as long as one step.
#[derive(Default)]
struct StepState {
    position: u32,
    number: u32,
    page: String,
    deadline: Option<Deadline>,
    /// How long a write may wait for its answer.
    patience: Duration,
    /// What the step may still send. It is empty until the step is cleared to act.
    ticket: Vec<Line>,
    /// In a callee, one for each macro above it.
    ceilings: Vec<ceiling::Ceiling>,
    variables: Params,
    /// The writes that a 307 or 308 is about to continue, by request id.
    continuations: HashMap<String, Continuation>,
    /// The latest input went to a repaired target that no person has seen, so `allow` covers nothing.
    is_unvouched: bool,
    /// An answer that fails the step.
    failure: Option<Error>,
    /// The journal's record of input whose effect cannot be seen.
    input: Option<i64>,
}

struct Line {
    expected: ExpectedWrite,
    used: u32,
}

#[derive(Clone)]
struct Continuation {
    line: Option<usize>,
    pattern: Option<WritePattern>,
    to: url::Url,
    /// The ticket goes on only within one origin. Elsewhere the write is judged anew.
    is_same_origin: bool,
    /// The journal's record of the write that was redirected.
    record: i64,
}

/// Keeps the step from ending, and its deadline from running.
struct Unsettled {
    gate: Gate,
    _pause: Option<Pause>,
}

impl std::ops::Deref for Gate {
    type Target = Shared;

    fn deref(&self) -> &Shared {
        &self.0
    }
}

impl Gate {
    pub fn new(rules: Rules, journal: Journal, vault: Vault, asker: Asker, har: Har) -> Self {
        Self(Arc::new(Shared {
            rules,
            journal,
            vault,
            asker,
            har,
            learned: parking_lot::Mutex::default(),
            responses: watch::Sender::default(),
            state: watch::Sender::default(),
        }))
    }

    fn update<T>(&self, change: impl FnOnce(&mut State) -> T) -> T {
        let mut result = None;
        self.state.send_modify(|state| result = Some(change(state)));
        result.expect("send_modify calls its closure")
    }

    async fn wait(&self, is_reached: impl FnMut(&State) -> bool) {
        // The sender lives as long as we do.
        let _ = self.state.subscribe().wait_for(is_reached).await;
    }

    /// Ends the run. The first cause stands, unless a write is in doubt, which matters more.
    pub fn stop(&self, error: Error) -> Error {
        self.update(|state| {
            state.is_shut |= matches!(error.code, Code::Store | Code::Interrupted | Code::InDoubt);
            state
                .stop
                .take_if(|earlier| error.code == Code::InDoubt && earlier.code != Code::InDoubt);
            state.stop.get_or_insert(error).clone()
        })
    }

    pub fn check(&self) -> Result<()> {
        self.state.borrow().stop.clone().map_or(Ok(()), Err)
    }

    pub async fn stopped(&self) -> Error {
        self.wait(|state| state.stop.is_some()).await;
        self.check().err().unwrap_or_else(|| Error::new(Code::Interrupted, "the run was stopped"))
    }

    /// Waits until no write is held or on its way.
    pub async fn settled(&self) {
        self.wait(|state| state.unsettled == 0).await;
    }

    /// Waits for the writes that came while no step was running, and fails if one of them did.
    pub async fn between_steps(&self) -> Result<()> {
        match self.end_step(Ok(())).await {
            Err(error) if self.rules.browsing.is_none() => Err(self.stop(error)),
            _ => self.check(),
        }
    }

    /// Lets nothing more out.
    pub fn shut(&self) {
        self.update(|state| state.is_shut = true);
    }

    pub fn preview(&self) -> Option<Question> {
        self.state.borrow().preview.clone()
    }

    pub fn blocked_sites(&self) -> Vec<String> {
        self.state.borrow().blocked.iter().cloned().collect()
    }

    /// Whether the step has been cleared to send input whose effect cannot be seen.
    pub fn has_unseen_input(&self) -> bool {
        self.state.borrow().step.input.is_some()
    }

    /// Notes the page that a question outside any step is about.
    pub fn note_page(&self, page: String) {
        self.update(|state| state.step.page = page);
    }

    pub fn ticketed(&self) -> u64 {
        self.state.borrow().ticketed
    }

    pub fn begin_step(
        &self,
        position: u32,
        number: u32,
        page: String,
        deadline: &Deadline,
        patience: Duration,
    ) {
        self.update(|state| {
            state.step = StepState {
                position,
                number,
                page,
                deadline: Some(deadline.clone()),
                patience,
                is_unvouched: state.step.is_unvouched,
                ..StepState::default()
            }
        });
    }

    /// Waits until the step's writes have all been made and answered as they should be.
    pub async fn writes_answered(&self, deadline: &Deadline) -> Result<()> {
        let missing = |step: &StepState| {
            let line = step
                .ticket
                .iter()
                .find(|line| line.used < line.expected.min)
                .map(|line| line.expected.write.display_with(&step.variables));
            line.or_else(|| {
                step.continuations
                    .values()
                    .next()
                    .map(|continuation| format!("the redirected write to {}", continuation.to))
            })
        };
        tokio::select! {
            () = self.wait(|state| state.unsettled == 0 && (state.step.failure.is_some() || missing(&state.step).is_none())) => {}
            () = deadline.passed() => {}
        }
        missing(&self.state.borrow().step).map_or(Ok(()), |write| {
            Err(Error::new(Code::WriteMissing, format!("the page never sent {write}"))
                .hint("If the write is optional, declare `{ write: …, times: 0..1 }`."))
        })
    }

    /// Withdraws the step's ticket, waits for what has left, and gives the step's true result.
    pub async fn end_step<T>(&self, result: Result<T>) -> Result<T> {
        self.update(|state| (state.step.ticket, state.step.continuations) = Default::default());
        if result.as_ref().is_err_and(|error| !error.code.is_catchable()) {
            return result;
        }
        self.settled().await;
        self.check()?;
        let (failure, input) =
            self.update(|state| (state.step.failure.take(), state.step.input.take()));
        let done = failure.map_or(result, Err)?;
        input.map(|input| self.journal.rule_on(input, true)).transpose()?;
        Ok(done)
    }

    /// Journals a remark, and shows it.
    pub fn note(&self, text: &str) {
        (self.asker.progress)(Progress::Note(self.journal.masker.mask(text)));
        if let Err(error) = self.journal.note(text) {
            self.stop(error);
        }
    }

    fn unsettled(&self, state: &mut State) -> Unsettled {
        state.unsettled += 1;
        Unsettled { gate: self.clone(), _pause: state.step.deadline.as_ref().map(Deadline::pause) }
    }
}

impl Drop for Unsettled {
    fn drop(&mut self) {
        self.gate.update(|state| state.unsettled -= 1);
    }
}
