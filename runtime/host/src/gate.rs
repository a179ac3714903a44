//! Feeds a run's [`Machine`], which decides, and performs its effects.
//!
//! `page` reports a step's events. `interceptor` and `reporting` report a paused request, and
//! `write` its sending and outcome. `journal_queue` writes to the journal. `grouping` collects held
//! requests into one question, `subject` describes them, and `ask` gets the decision.

mod ask;
mod body;
mod by_hand;
mod grouping;
mod interceptor;
mod journal_queue;
mod page;
mod remote_intent_log;
mod reporting;
mod response_log;
mod responses;
mod routes;
mod rules;
mod session;
mod subject;
mod write;

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::{Duration, Instant};

pub(crate) use ask::Asker;
pub(crate) use by_hand::SentByHand;
pub(crate) use page::StepGate;
use refrain_browser::{Deadline, Pause};
use refrain_gate::{Event, Machine, Next};
pub(crate) use refrain_gate::{Role, Roles};
use refrain_language::format::Learned;
use refrain_language::{Code, Error, Result, Ticket};
pub use remote_intent_log::RemoteIntentLog;
pub(crate) use rules::RunRules;
pub(crate) use session::{SessionGate, held};
use tokio::sync::watch;

use crate::har::Har;
use crate::secrets::Vault;
use crate::store::Journal;
use crate::trace::Tracer;
use crate::{Masker, Progress, Question};

/// How long the browser may take to follow a 307 or 308 once the step is over.
const REDIRECT_TIMEOUT: Duration = Duration::from_secs(3);

#[derive(Clone)]
pub(crate) struct Gate(Arc<GateInner>);

pub(crate) struct GateInner {
    pub rules: RunRules,
    pub journal: Journal,
    pub vault: Vault,
    pub asker: Asker,
    pub har: Har,
    pub tracer: Tracer,
    pub learned: parking_lot::Mutex<Learned>,
    responses: responses::Responses,
    response_log: watch::Sender<response_log::ResponseLog>,
    grouping: grouping::QuestionGroups,
    queue: journal_queue::Queue,
    state: watch::Sender<GateState>,
}

/// Only the machine makes decisions. The other fields serve its effects.
struct GateState {
    machine: Machine,
    step: StepInfo,
    /// The question at which a dry run stopped.
    preview: Option<Question>,
    /// The unlisted sites that pages asked for.
    blocked: BTreeSet<String>,
    /// How many refused requests have been journalled.
    logged: usize,
    /// The operations already reported as reads on the strength of their names.
    guessed: BTreeSet<String>,
    /// When a step last began or ended, or a held request was decided.
    last_activity: Instant,
    /// See [`Question::clicked`].
    clicked: Vec<String>,
    /// The longest word of each recently entered text. A word survives any encoding of a request.
    entered: Vec<String>,
}

#[derive(Default)]
struct StepInfo {
    position: u32,
    number: u32,
    page: String,
    deadline: Option<Deadline>,
    /// Pauses the deadline while a write is unsettled.
    pause: Option<Pause>,
    /// How long a write may wait for its response.
    response_timeout: Duration,
    has_acted: bool,
    is_gated: bool,
}

impl std::ops::Deref for Gate {
    type Target = GateInner;

    fn deref(&self) -> &GateInner {
        &self.0
    }
}

impl Gate {
    pub fn new(rules: RunRules, journal: Journal, vault: Vault, asker: Asker, har: Har) -> Self {
        let doubt_hint = match journal.is_session {
            true => "It was not sent again, and the session has stopped. Look on the site, then `open` it again.".into(),
            false => crate::run::doubt_hint(&journal.run),
        };
        let state = GateState {
            machine: Machine::new(rules.for_machine(), &doubt_hint),
            step: StepInfo::default(),
            preview: None,
            blocked: BTreeSet::new(),
            logged: 0,
            guessed: BTreeSet::new(),
            last_activity: Instant::now(),
            clicked: Vec::new(),
            entered: Vec::new(),
        };
        Self(Arc::new(GateInner {
            tracer: Tracer::new(&journal, asker.row_context.is_some()),
            rules,
            journal,
            vault,
            asker,
            har,
            learned: parking_lot::Mutex::default(),
            responses: watch::Sender::default(),
            response_log: watch::Sender::default(),
            grouping: grouping::QuestionGroups::default(),
            queue: journal_queue::Queue::spawn(),
            state: watch::Sender::new(state),
        }))
    }

    /// Applies an event, queues its entries for the journal, and returns what the caller must do.
    fn apply(&self, event: Event<'_>) -> Next {
        self.update(|GateState { machine, step, last_activity, .. }| {
            if matches!(event, Event::StepBegan(_) | Event::StepEnding | Event::RequestDecided(..))
            {
                *last_activity = Instant::now();
            }
            let effects = machine.apply(event);
            // Under the lock, so that whoever sees the new state can wait for these entries.
            effects.entries.into_iter().for_each(|entry| self.enter(entry, step.position));
            if machine.is_settled() {
                step.pause = None;
            } else if step.pause.is_none() {
                step.pause = step.deadline.as_ref().map(Deadline::pause);
            }
            effects.next
        })
    }

    fn apply_to_step(&self, event: Event<'_>) -> Result<Next> {
        match self.apply(event) {
            Next::Fail(error) => Err(error),
            next => Ok(next),
        }
    }

    fn update<T>(&self, change: impl FnOnce(&mut GateState) -> T) -> T {
        let mut result = None;
        self.state.send_modify(|state| result = Some(change(state)));
        result.expect("send_modify calls its closure")
    }

    fn machine<T>(&self, read: impl FnOnce(&Machine) -> T) -> T {
        read(&self.state.borrow().machine)
    }

    async fn wait(&self, is_reached: impl Fn(&Machine) -> bool) {
        // The sender lives as long as we do.
        let _ = self.state.subscribe().wait_for(|state| is_reached(&state.machine)).await;
    }

    /// Ends the run, and returns its final error, which may be an earlier one.
    pub fn stop(&self, error: Error) -> Error {
        self.apply_to_step(Event::Stop(error.clone())).err().unwrap_or(error)
    }

    /// Lets nothing more out.
    pub fn shut(&self) {
        self.apply(Event::Shut);
    }

    pub fn check(&self) -> Result<()> {
        self.machine(Machine::check)
    }

    pub fn check_unspent(&self, role: &Role, ticket: &Ticket) -> Result<()> {
        self.machine(|machine| machine.check_unspent(role, ticket))
    }

    pub async fn stopped(&self) -> Error {
        self.wait(|machine| machine.check().is_err()).await;
        self.check().err().unwrap_or_else(|| Error::new(Code::Interrupted, "the run was stopped"))
    }

    /// Waits until no write is held or on its way, and their outcomes are in the journal.
    pub async fn settled(&self) {
        self.wait(Machine::is_settled).await;
        self.flush().await;
    }

    pub async fn nothing_held(&self) {
        self.wait(|machine| !machine.has_held() || machine.is_closed()).await;
    }

    /// Waits for the writes that came while no step was running, and fails if one of them did.
    pub async fn between_steps(&self) -> Result<()> {
        match self.end_step(Ok(())).await {
            Err(error) if self.rules.session.is_none() => Err(self.stop(error)),
            _ => self.check(),
        }
    }

    /// Reports a call that a resumed run replays from its journal. `actor` is `None` for a read.
    pub fn note_replayed(&self, actor: Option<Roles>, spent: Vec<String>) {
        self.apply(Event::Replayed { actor, spent });
    }

    pub fn preview(&self) -> Option<Question> {
        self.state.borrow().preview.clone()
    }

    pub fn blocked_sites(&self) -> Vec<String> {
        self.state.borrow().blocked.iter().cloned().collect()
    }

    /// Notes the page that a question is about.
    pub fn note_page(&self, page: String) {
        self.update(|state| state.step.page = page);
    }

    /// Whether the latest step sent its input.
    pub fn has_acted(&self) -> bool {
        self.state.borrow().step.has_acted
    }

    pub fn ticketed(&self) -> u64 {
        self.machine(Machine::ticketed)
    }

    /// Says which step the next intents and questions belong to.
    pub fn begin_step(
        &self,
        position: u32,
        number: u32,
        page: String,
        deadline: &Deadline,
        response_timeout: Duration,
    ) {
        let deadline = Some(deadline.clone());
        let step = StepInfo {
            position,
            number,
            page,
            deadline,
            pause: None,
            is_gated: false,
            response_timeout,
            has_acted: false,
        };
        self.update(|state| state.step = step);
    }

    /// Waits until all of the step's required writes have been sent and have a response.
    pub async fn await_responses(&self, deadline: &Deadline) -> Result<()> {
        tokio::select! {
            () = self.wait(Machine::has_all_responses) => {}
            () = deadline.passed() => {}
        }
        self.machine(Machine::missing_write).map_or(Ok(()), |write| {
            Err(Error::new(Code::WriteMissing, format!("the page never sent {write}"))
                .hint("If the write is optional, declare `{ write: …, times: 0..1 }`."))
        })
    }

    /// Withdraws the step's ticket, waits for in-flight writes, and returns the step's final result.
    pub async fn end_step<T>(&self, result: Result<T>) -> Result<T> {
        self.apply(Event::StepEnding);
        if result.as_ref().is_err_and(|error| !error.code.is_catchable()) {
            return result;
        }
        let own = result.as_ref().map(drop).map_err(Error::clone);
        let ended = loop {
            self.wait(Machine::is_settled).await;
            let following = self.wait(|machine| !machine.awaits_redirect() || machine.is_closed());
            let _ = tokio::time::timeout(REDIRECT_TIMEOUT, following).await;
            match self.apply_to_step(Event::StepEnded(own.clone())) {
                Ok(Next::LookAgain) => {}
                ended => break ended,
            }
        };
        self.flush().await;
        self.check().and(ended).and(result)
    }

    /// Journals a remark, and shows it.
    pub fn note(&self, text: &str) {
        (self.asker.progress)(Progress::Note(self.progress_masker().mask(text)));
        self.log(text.to_owned());
    }

    /// A session's progress may be read by an agent, so it is masked as for one.
    pub fn progress_masker(&self) -> Masker {
        self.journal.masker.for_reader(self.journal.is_session)
    }
}
