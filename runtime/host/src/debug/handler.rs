//! Answers a macro's calls like any run, and pauses where a step fails or where it was told to.

use std::collections::{BTreeSet, VecDeque};
use std::sync::Arc;

use async_trait::async_trait;
use refrain_browser::Context;
use refrain_compiler::build_flow;
use refrain_language::http::pattern::Scope;
use refrain_language::{Code, Error, Params, Result, Step, Value};

use super::catch_up::catch_up;
use super::pause::{Proposal, name_of, repeated, would_repeat};
use super::{DebugOptions, Decision, FlowFile, Pause, PausedStep, Switch};
use crate::call::{Call, CallHandler, Reply};
use crate::gate::SentByHand;
use crate::sandbox::Loaded;
use crate::step_runner::{RunPosition, StepRunner};
use crate::store::{Moment, PastCall};
use crate::{Host, LiveSettings, Macro, Subject, now_ms};

struct DebugRun<'a, 'b> {
    host: &'a Host,
    runner: &'a mut StepRunner<'b>,
    context: &'a Arc<Context>,
    switch: &'a Switch,
    options: &'a DebugOptions,
    code: Macro,
    flow: Option<FlowFile>,
    history: Vec<PastCall>,
    /// The replies that a patched macro gets first, up to where the run has paused.
    replies: VecDeque<Reply>,
    /// The patched macro, once the old one has been told to end.
    next: Option<Loaded>,
    pause_at: BTreeSet<u32>,
    is_stepping: bool,
    is_stopped: bool,
    /// The writes that were sent by hand, which no later step may send again.
    sent: Vec<SentByHand>,
}

pub(crate) async fn execute(
    host: &Host,
    loaded: &Loaded,
    runner: &mut StepRunner<'_>,
    (context, switch): (&Arc<Context>, &Switch),
    options: &DebugOptions,
) -> Result<()> {
    let (rules, mut loaded) = (&runner.gate.rules, loaded.clone());
    let mut run = DebugRun {
        host,
        runner,
        context,
        switch,
        options,
        code: rules.code.clone(),
        flow: options.flow.clone(),
        history: Vec::new(),
        replies: VecDeque::new(),
        next: None,
        pause_at: options.pause_at.iter().copied().collect(),
        is_stepping: false,
        is_stopped: false,
        sent: Vec::new(),
    };
    loop {
        match (loaded.run(&rules.inputs, &mut run).await, run.next.take()) {
            (_, Some(mut patched)) => {
                patched.trail = loaded.trail;
                loaded = patched;
            }
            (Err(error), None) if error.code.is_catchable() && !run.is_stopped => {
                let paused = run.paused_step(None, Some(error.clone()));
                return run.pause(paused).await.and(Err(error));
            }
            (ended, None) => return ended,
        }
    }
}

#[async_trait]
impl CallHandler for DebugRun<'_, '_> {
    async fn answer(&mut self, call: Call) -> Result<Reply> {
        if let Some(reply) = self.replies.pop_front() {
            self.runner.position.count(&call);
            return Ok(reply);
        }
        let is_own = self.runner.position.callees().next().is_none();
        let reply = match &call {
            // Only a flow numbers its steps. A script may catch a failure, and so is not paused by one.
            Call::Step(step) if is_own && step.options.number.is_some() && !self.is_ending() => {
                self.step(step).await?
            }
            Call::Step(step) if let Some(error) = self.repeat_by(step) => return Err(error),
            _ => self.runner.answer(call.clone()).await?,
        };
        let number = self.runner.position.step.filter(|_| matches!(call, Call::Step(_)));
        self.history.push(PastCall { call, number, is_own, reply: reply.clone() });
        Ok(reply)
    }
}

impl DebugRun<'_, '_> {
    fn is_ending(&self) -> bool {
        self.is_stopped || self.runner.position.failing.is_some()
    }

    fn repeat_by(&self, step: &Step) -> Option<Error> {
        let gate = self.runner.gate;
        let role = gate.rules.roles_in(self.runner.position.callees()).own;
        let request = repeated(step, &role, &self.sent)?;
        Some(would_repeat(&gate.journal.masker.mask(&name_of(request))))
    }

    /// A resume knows nothing of `sent`, so it is refused while a later step could repeat one of them.
    fn keep_sent(&mut self, sent: Vec<SentByHand>) -> Result<()> {
        let (gate, variables) = (self.runner.gate, &Params::new());
        let scope = Scope { base: gate.rules.base(), variables };
        self.sent = sent;
        let is_ahead = |sent| may_send(&self.code, sent, scope);
        gate.journal.set_written_ahead(self.sent.iter().any(is_ahead))
    }

    async fn step(&mut self, step: &Step) -> Result<Reply> {
        let (call, number) = (Call::Step(step.clone().into()), step.options.number.unwrap_or(0));
        let mut is_due = self.is_stepping || self.pause_at.contains(&number);
        loop {
            let (mut cause, mut failed) = (self.repeat_by(step), None);
            if !std::mem::take(&mut is_due) && cause.is_none() {
                let reply = self.runner.answer(call.clone()).await?;
                let Err(error) = &reply.result else { return Ok(reply) };
                (cause, failed) = (Some(error.clone()), Some(reply));
            }
            let mut paused = self.paused_step(Some(step), cause);
            paused.has_acted = failed.is_some() && self.runner.gate.has_acted();
            let (paused, decision) = self.await_decision(paused).await?;
            if let Decision::Stop = decision {
                self.is_stopped = true;
                let stopped = format!("the run was stopped before step {number}");
                return failed
                    .ok_or(paused.cause.unwrap_or(Error::new(Code::Interrupted, stopped)));
            }
            if self.next.is_some() {
                return Err(Error::new(Code::Interrupted, "the macro has been patched"));
            }
            self.runner.gate.journal.supersede_calls(paused.position)?;
            self.runner.position.next_call = paused.position;
            if let Decision::Skip = decision {
                return self.skip(step, &paused).await;
            }
            self.is_stepping = matches!(decision, Decision::Step);
        }
    }

    /// A patch that is refused, or that a person denies, leaves the run paused.
    async fn await_decision(&mut self, mut paused: PausedStep) -> Result<(PausedStep, Decision)> {
        loop {
            let decision;
            (paused, decision) = self.pause(paused).await?;
            self.keep_sent(paused.sent.clone())?;
            let Decision::Patch(proposal) = &decision else { return Ok((paused, decision)) };
            match self.patch(proposal, &paused).await {
                Ok(()) => return Ok((paused, decision)),
                Err(error) if error.code == Code::Store => return Err(error),
                Err(error) => {
                    self.runner.gate.check()?;
                    paused.cause = Some(error);
                }
            }
        }
    }

    fn paused_step(&self, step: Option<&Step>, cause: Option<Error>) -> PausedStep {
        let (gate, position) = (self.runner.gate, &self.runner.position);
        let masker = gate.journal.masker.for_reader(self.runner.is_for_agent);
        PausedStep {
            number: step.map_or(position.step_of(cause.as_ref()), |step| step.options.number),
            cause: cause.map(|cause| masker.mask_error(cause)),
            place: step.and_then(|step| self.code.place_of(step.options.number?)),
            recorded: None,
            step: step.cloned(),
            position: self.history.len() as u32,
            role: gate.rules.roles_in([]).own,
            journal: gate.journal.clone(),
            flow: self.flow.clone(),
            has_acted: false,
            sent: self.sent.clone(),
            may_widen: self.options.is_for_person,
        }
    }

    async fn pause(&mut self, step: PausedStep) -> Result<(PausedStep, Decision)> {
        let (gate, options) = (self.runner.gate, self.options);
        gate.between_steps().await?;
        gate.note(&match &step.cause {
            Some(cause) => format!("paused by {}: {cause}", cause.code),
            None => format!("paused before step {}", step.number.unwrap_or_default()),
        });
        if let Some(failure) = step.cause.clone().filter(|cause| cause.code.is_catchable()) {
            *self.switch.failure.lock() = Some(failure);
        }
        let mut settings = LiveSettings::default();
        (settings.writes, settings.hides_questions) = (options.writes, options.hides_questions);
        let at = (step.position, step.number.unwrap_or_default());
        let approver = options.approver.clone();
        let live = self.host.open_paused(gate, self.context, at, &settings, approver)?;
        let _lent = self.switch.lend(live.gate().clone());
        self.context.set_paused(true);
        let closed = || Error::new(Code::Browser, "the browser crashed or was closed");
        let (Pause { mut live, mut step }, decision) =
            options.debugger.decide(Pause { live, step }).await.ok_or_else(closed)?;
        let ended = live.give_back().await;
        self.context.set_paused(false);
        let late = live.take_sent();
        if let (Some(sent), false) = (late.first(), matches!(decision, Decision::Stop)) {
            // The decision was checked without it.
            let write = gate.journal.masker.mask(&name_of(&sent.request));
            return Err(Error::new(Code::Resume, format!("{write} was sent as the run went on")));
        }
        step.sent.extend(late);
        ended?;
        self.switch
            .failure
            .lock()
            .take_if(|_| matches!(decision, Decision::Run | Decision::Step | Decision::Skip));
        Ok((step, decision))
    }

    async fn skip(&mut self, step: &Step, paused: &PausedStep) -> Result<Reply> {
        let gate = self.runner.gate;
        gate.note(&format!("skipped step {}, as it was done by hand", paused.number.unwrap_or(0)));
        self.keep_sent(paused.sent_for_later_steps()?)?;
        self.save_page(paused).await?;
        let reply = Reply { result: Ok(Value::Null), at_ms: now_ms() };
        self.runner.journal_reply(&Call::Step(step.clone().into()), reply).await
    }

    /// Lets a later resume go on after the writes that were made by hand.
    async fn save_page(&self, paused: &PausedStep) -> Result<()> {
        if !paused.writes()?.is_empty()
            && let Ok(checkpoint) = self.context.checkpoint().await
        {
            paused.journal.save_checkpoint(paused.position, Moment::After, &checkpoint)?;
        }
        Ok(())
    }

    async fn patch(&mut self, proposal: &Proposal, paused: &PausedStep) -> Result<()> {
        let (gate, Proposal { diff, text, splice, unexplained }) = (self.runner.gate, proposal);
        let mut file =
            self.flow.clone().ok_or_else(|| Error::input("there is no flow to patch"))?;
        let flow = FlowFile { text: text.clone(), ..file.clone() }.flow()?;
        let mut code = Macro::from_built(build_flow(&flow)?, |place| {
            let name = flow.header.macros.iter().find(|(_, own)| *own == place);
            let callee = name.and_then(|(name, _)| self.code.callee(name));
            callee.cloned().ok_or_else(|| Error::input("a patch cannot call another macro"))
        })?;
        code.is_own = self.code.is_own;
        let loaded = self.host.sandbox.load(&code)?;
        let caught_up = catch_up(&loaded, &gate.rules.inputs, &self.history, splice).await?;
        if !self.options.is_for_person {
            gate.approve_patch(Subject::Patch { file: file.name(), diff: diff.clone() }).await?;
        }
        let saved = file.save(text.clone())?;
        diff.lines().filter(|_| self.options.is_for_person).for_each(|line| gate.note(line));
        gate.note(&saved);
        let code = code.patched_from(&self.code, &file.path, text);
        // The person has seen the change, and it asks for nothing new.
        if !code.is_own && !self.options.is_for_person {
            self.host.store.grant(&code)?;
        }
        if splice.is_done {
            self.save_page(paused).await?;
        }
        let pairs = self.history.iter().zip(&caught_up.calls);
        let same = pairs.take_while(|(old, new)| old.call.digest() == new.call.digest()).count();
        gate.flush().await;
        gate.journal.replace_macro(&code, &caught_up.calls, same, &caught_up.positions)?;
        gate.rules.patch(code.manifest.clone());
        let later =
            self.pause_at.iter().filter(|own| **own >= splice.old.end && **own != splice.old.start);
        let later = later.map(|own| own - splice.old.end + splice.new.end);
        self.pause_at = self.pause_at.range(..splice.old.start).copied().chain(later).collect();
        self.replies = caught_up.calls.iter().map(|past| past.reply.clone()).collect();
        self.runner.position = RunPosition::default();
        self.runner.position.patched = Some(code.clone());
        (self.code, self.flow, self.next) = (code, Some(file), Some(loaded));
        self.history = caught_up.calls;
        *self.switch.failure.lock() = None;
        self.keep_sent(unexplained.clone())
    }
}

fn may_send(code: &Macro, sent: &SentByHand, scope: Scope<'_>) -> bool {
    let mut writes = code.manifest.gates.values().chain(code.manifest.passes.values()).flatten();
    writes.any(|expected| sent.may_match(&expected.write, scope))
        || code.callees.values().any(|callee| may_send(callee, sent, scope))
}
