//! Shares one sign-in among rows, and applies the rate limit.
//!
//! A row that runs the macro's set-up steps saves their replies, cookies and storage. A later row
//! that makes identical calls gets those replies, and starts already signed in.

use std::collections::HashSet;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU32, Ordering};

use async_trait::async_trait;
use parking_lot::Mutex;
use refrain_browser::Checkpoint;
use refrain_language::{Action, Code, Error, Result};
use tokio::sync::watch;

use super::RowContext;
use crate::call::{Call, CallHandler, Reply};
use crate::sandbox::Loaded;
use crate::step_runner::{RunPosition, StepRunner};
use crate::store::WriteRecord;

/// Rows may sign in as several users.
const MAX_KEPT: usize = 16;
/// A macro that runs more steps than this before `setup: done` is not just signing in.
const MAX_STEPS: usize = 200;
/// Sharing stops after this many set-ups failed every row: the login is not in cookies or storage.
const MAX_USELESS: u32 = 2;

pub(super) struct SetUps {
    /// The newest last.
    kept: Mutex<Vec<Arc<SetUp>>>,
    useless: AtomicU32,
    has_leader: AtomicBool,
    is_open: watch::Sender<bool>,
}

struct SetUp {
    run: String,
    /// Each step's digest, with its reply.
    steps: Vec<(String, Reply)>,
    checkpoint: Checkpoint,
    has_served: AtomicBool,
}

pub(super) struct Sharing {
    may_follow: bool,
    followed: Option<Arc<SetUp>>,
}

impl Sharing {
    pub fn new(may_follow: bool) -> Self {
        Self { may_follow, followed: None }
    }

    pub fn has_followed(&self) -> bool {
        self.followed.is_some()
    }
}

impl SetUps {
    pub fn new(is_wanted: bool) -> Self {
        let (kept, has_leader, is_open) = Default::default();
        let useless = AtomicU32::new(if is_wanted { 0 } else { MAX_USELESS });
        Self { kept, useless, has_leader, is_open }
    }

    pub async fn admit(&self) {
        if self.has_leader.swap(true, Ordering::Relaxed) {
            let _ = self.is_open.subscribe().wait_for(|is_open| *is_open).await;
        }
    }

    pub fn open(&self) {
        self.is_open.send_replace(true);
    }

    pub fn note_result(&self, row_context: &RowContext, has_succeeded: bool) {
        let sharing = row_context.sharing.lock();
        if let Some(setup) = sharing.followed.as_ref().filter(|_| has_succeeded) {
            setup.has_served.store(true, Ordering::Relaxed);
        }
    }

    /// Drops the set-up that a failed row used, as its login may have expired.
    pub fn discard(&self, row_context: &RowContext) {
        let Some(setup) = row_context.sharing.lock().followed.clone() else { return };
        self.kept.lock().retain(|other| !Arc::ptr_eq(other, &setup));
        // Count it only once, however many rows failed with it.
        if !setup.has_served.swap(true, Ordering::Relaxed) {
            self.useless.fetch_add(1, Ordering::Relaxed);
        }
    }

    fn is_wanted(&self) -> bool {
        self.useless.load(Ordering::Relaxed) < MAX_USELESS
    }

    fn keep(&self, setup: SetUp) {
        let mut kept = self.kept.lock();
        kept.retain(|other| {
            !other.steps.iter().map(|step| &step.0).eq(setup.steps.iter().map(|step| &step.0))
        });
        let excess = (kept.len() + 1).saturating_sub(MAX_KEPT);
        kept.drain(..excess);
        kept.push(Arc::new(setup));
    }
}

enum Phase {
    /// The row runs its own steps, and records them in case they can be shared.
    Leading(Vec<(String, Reply)>),
    /// The saved set-ups that match the row's steps so far, and the number of those steps.
    Following(Vec<Arc<SetUp>>, usize),
    /// The login is put in place before the next step.
    Restoring(Arc<SetUp>),
    Own,
}

struct RowCallHandler<'a, 'b> {
    row_context: &'a RowContext,
    runner: &'a mut StepRunner<'b>,
    phase: Phase,
    /// The origins for which it has already waited for the rate limit.
    sites: HashSet<String>,
}

impl RowContext {
    pub async fn execute(&self, loaded: &Loaded, runner: &mut StepRunner<'_>) -> Result<()> {
        let (gate, setups) = (runner.gate, &self.batch.setups);
        let may_follow = self.sharing.lock().may_follow && setups.is_wanted();
        let kept = Some(setups.kept.lock().clone()).filter(|kept| may_follow && !kept.is_empty());
        let phase = kept.map_or(Phase::Leading(Vec::new()), |kept| Phase::Following(kept, 0));
        let mut handler =
            RowCallHandler { row_context: self, runner, phase, sites: HashSet::new() };
        match loaded.run(&gate.rules.inputs, &mut handler).await {
            // Nothing has reached the browser, so the macro can simply start over.
            Err(error) if error.code == Code::Diverged => {
                gate.journal.supersede_calls(0)?;
                (handler.runner.position, handler.phase) =
                    (RunPosition::default(), Phase::Leading(Vec::new()));
                self.sharing.lock().followed = None;
                loaded.run(&gate.rules.inputs, &mut handler).await
            }
            ended => ended,
        }
    }

    /// Applies the rate limit to a resumed run, which bypasses [`RowCallHandler`].
    pub async fn take_turn(&self, base: Option<&url::Url>) {
        let origin = base.map(|base| base.origin().ascii_serialization());
        self.batch.pool.take_turn(&origin.unwrap_or_default()).await;
    }
}

#[async_trait]
impl CallHandler for RowCallHandler<'_, '_> {
    async fn answer(&mut self, call: Call) -> Result<Reply> {
        let diverged = || Error::new(Code::Diverged, "the row's set-up is not the shared one");
        match (std::mem::replace(&mut self.phase, Phase::Own), &call) {
            (Phase::Following(mut fitting, count), Call::Step(_)) => {
                let digest = call.digest();
                fitting.retain(|setup| setup.steps.get(count).is_some_and(|step| step.0 == digest));
                let reply = fitting.last().ok_or_else(diverged)?.steps[count].1.clone();
                fitting.retain(|setup| setup.steps[count].1.result == reply.result);
                self.phase = Phase::Following(fitting, count + 1);
                return self.runner.journal_reply(&call, reply).await;
            }
            (Phase::Following(fitting, count), Call::SetUpDone) => {
                let setup = fitting
                    .into_iter()
                    .rfind(|setup| setup.steps.len() == count)
                    .ok_or_else(diverged)?;
                self.runner.gate.journal.note(&format!(
                    "the steps so far were made by the run {}, whose login this one shares",
                    setup.run
                ))?;
                self.row_context.sharing.lock().followed = Some(setup.clone());
                self.phase = Phase::Restoring(setup);
            }
            (Phase::Following(..), Call::Skip(_) | Call::Failing(_)) => return Err(diverged()),
            (Phase::Restoring(setup), Call::Step(step)) => {
                let mut checkpoint = setup.checkpoint.clone();
                if matches!(step.action, Action::Goto { .. }) {
                    checkpoint.url = None;
                } else if checkpoint.was_posted {
                    return Err(diverged());
                }
                self.restore(&checkpoint).await?;
            }
            (Phase::Leading(mut steps), Call::Step(_)) if steps.len() < MAX_STEPS => {
                let digest = call.digest();
                let reply = self.in_turn(call).await?;
                steps.push((digest, reply.clone()));
                self.phase = Phase::Leading(steps);
                return Ok(reply);
            }
            (Phase::Leading(_), Call::Step(_)) => {}
            (Phase::Leading(steps), Call::SetUpDone) => self.share(steps).await,
            (phase, _) => self.phase = phase,
        }
        self.in_turn(call).await
    }
}

impl RowCallHandler<'_, '_> {
    /// Saves the set-up for later rows, unless it made a write that must not be repeated.
    async fn share(&self, steps: Vec<(String, Reply)>) {
        let (gate, setups) = (self.runner.gate, &self.row_context.batch.setups);
        let has_no_write = |all: Vec<WriteRecord>| !all.iter().any(WriteRecord::is_once);
        if gate.between_steps().await.is_ok()
            && gate.journal.store.writes(&gate.journal.run).is_ok_and(has_no_write)
            && let Ok(checkpoint @ Checkpoint { tabs: 1, .. }) =
                self.runner.context.checkpoint().await
        {
            let run = gate.journal.run.clone();
            setups.keep(SetUp { run, steps, checkpoint, has_served: false.into() });
        }
        setups.open();
    }

    async fn restore(&mut self, checkpoint: &Checkpoint) -> Result<()> {
        self.take_turn(checkpoint.url.clone()).await;
        self.runner.restore(checkpoint).await
    }

    async fn in_turn(&mut self, call: Call) -> Result<Reply> {
        if let Call::Step(step) = &call {
            self.take_turn(match &step.action {
                Action::Goto { url } | Action::Fetch { url, .. } => {
                    url::Url::options().base_url(self.runner.gate.rules.base()).parse(url).ok()
                }
                _ => self.runner.context.url().parse().ok(),
            })
            .await;
        }
        self.runner.answer(call).await
    }

    async fn take_turn(&mut self, address: Option<url::Url>) {
        let origin = address.map(|url| url.origin()).filter(url::Origin::is_tuple);
        if let Some(origin) = origin.map(|origin| origin.ascii_serialization())
            && self.sites.insert(origin.clone())
        {
            self.row_context.batch.pool.take_turn(&origin).await;
        }
    }
}
