//! Carries a run on after its last finished write, repeating none.

use std::collections::VecDeque;
use std::time::Duration;

use async_trait::async_trait;
use refrain_browser::{Checkpoint, Deadline};
use refrain_flow::{Action, Code, Error, Result, Step, Value};

use super::{Finished, in_doubt, prepare, replay};
use crate::call::{Answerer, Call, Reply};
use crate::gate::{Asker, Gate, Rules};
use crate::har::Har;
use crate::pilot::Pilot;
use crate::sandbox::Loaded;
use crate::secrets::Vault;
use crate::store::{CallRecord, Journal, Moment, WriteKind, WriteRecord};
use crate::{Answer, Host, RunOptions, RunStatus, Subject, WriteOutcome, now_ms};

const RESTORE_TIMEOUT: Duration = Duration::from_secs(30);

pub(crate) fn not_enough(why: &str) -> Error {
    Error::new(Code::Resume, format!("the checkpoint is not enough to carry on: {why}"))
        .hint("No write was repeated. `refrain report` shows what was sent; finish by hand, or start over with `run --again`.")
}

impl Host {
    /// Resumes a run with its own macro, base and parameters. `options` gives the rest.
    pub async fn resume(&self, run: &str, options: &RunOptions) -> Result<Finished> {
        self.store.run(run)?;
        let lock = self.store.lock_run(run)?;
        let summary = self.store.run(run)?;
        let refusal = match summary.status {
            RunStatus::Done => Some("is done"),
            RunStatus::DryRun => Some("was a dry run"),
            _ if summary.is_simulated => Some("ran against saved responses"),
            _ if summary.is_superseded => Some("has been run again since"),
            _ => None,
        };
        if let Some(refusal) = refusal {
            return Err(Error::input(format!(
                "the run {run} {refusal}, so there is nothing to resume"
            )));
        }
        let (code, inputs) = self.store.inputs_of(&summary)?;
        prepare::check_options(code.manifest(), options)?;
        let loaded = self.sandbox.load(&code)?;
        let vault = Vault::open(code.manifest(), &*options.secrets, &self.store).await?;
        let inputs = replay::reveal(&vault, inputs)?;
        let har = Har::open(options, &vault.masker)?;
        if har.is_playback() || options.dry_run {
            return Err(Error::input(
                "a run that has sent writes cannot be resumed as a rehearsal",
            ));
        }
        let journal = Journal {
            store: self.store.clone(),
            run: run.to_owned(),
            masker: vault.masker.clone(),
        };
        let gate = Gate::new(
            Rules::new(code.manifest(), &inputs, options),
            journal,
            vault,
            Asker::new(options, self.config.approval_expiry),
            har,
        );

        let mut writes = self.store.writes(run)?;
        writes.retain(WriteRecord::is_once);
        options
            .cancel
            .run_until_cancelled(settle_doubts(&gate, &mut writes, options.happened))
            .await
            .ok_or_else(|| Error::new(Code::Interrupted, "the resume was interrupted"))??;
        writes.retain(|write| write.took_effect == Some(true));
        gate.rules.forbid_repeats(writes.iter().map(|write| write.digest.clone()));
        let plan = Plan::new(&gate.journal, self.live_calls(run)?, writes)?;
        self.store.reopen_run(run)?;
        Ok(self.drive(&loaded, &gate, options, Some(plan), lock).await)
    }
}

/// Has a person say whether each write took effect whose answer is missing, or did not mean success.
async fn settle_doubts(
    gate: &Gate,
    writes: &mut [WriteRecord],
    happened: Option<bool>,
) -> Result<()> {
    let last_finished = writes
        .iter()
        .filter(|write| write.took_effect == Some(true))
        .map(|write| write.position)
        .max();
    for write in writes
        .iter_mut()
        .filter(|write| write.took_effect.is_none() && Some(write.position) >= last_finished)
    {
        let known = match (write.kind, write.status) {
            (WriteKind::Input, _) => {
                "the step's input was sent, and the step did not finish".to_owned()
            }
            (_, Some(status)) => {
                format!("it was answered with {status}, which does not mean success")
            }
            _ => write.detail.clone().unwrap_or("the run stopped before its answer came".into()),
        };
        let name = format!("{} {}", write.method, write.url);
        let subject = Subject::Outcome {
            method: write.method.clone(),
            url: write.url.clone(),
            body: write.body.clone(),
            known: known.clone(),
        };
        let flag = happened.map(|happened| {
            if happened {
                Answer::Yes("--happened".into())
            } else {
                Answer::No("--not-happened".into())
            }
        });
        gate.begin_step(
            write.position,
            write.step,
            String::new(),
            &Deadline::after(RESTORE_TIMEOUT),
            RESTORE_TIMEOUT,
        );
        let took_effect = match gate.put(subject, None, flag).await? {
            Some(Answer::Yes(_)) => true,
            Some(Answer::No(_)) => false,
            _ => return Err(in_doubt(&gate.journal.run, &name, &known)),
        };
        gate.journal.rule_on(write.id, took_effect)?;
        write.took_effect = Some(took_effect);
    }
    Ok(())
}

/// Which calls are answered from the journal, and where the browser then takes over.
pub(super) struct Plan {
    calls: VecDeque<CallRecord>,
    /// The finished writes of the last call that had any.
    last_writes: Vec<WriteRecord>,
    checkpoint: Option<Checkpoint>,
}

impl Plan {
    fn new(
        journal: &Journal,
        mut calls: Vec<CallRecord>,
        mut writes: Vec<WriteRecord>,
    ) -> Result<Self> {
        let Some(last) = writes.iter().map(|write| write.position).max() else {
            journal.supersede_calls(0)?;
            return Ok(Self { calls: VecDeque::new(), last_writes: Vec::new(), checkpoint: None });
        };
        writes.retain(|write| write.position == last);
        // What was seen right after the write may have been a message that shows only once.
        let is_seen = |call: &CallRecord| {
            call.is_observation && call.reply.as_ref().is_some_and(|reply| reply.result.is_ok())
        };
        let kept = calls.iter().take_while(|call| call.position <= last || is_seen(call)).count();
        calls.truncate(kept);
        let checkpoint = journal
            .checkpoint(last, Moment::After)
            .or_else(|| Some(after_writes(journal.checkpoint(last, Moment::Before)?, &writes)));
        journal.supersede_calls(kept as u32)?;
        Ok(Self { calls: calls.into(), last_writes: writes, checkpoint })
    }

    pub async fn carry_out(self, loaded: &Loaded, pilot: &mut Pilot<'_>) -> Result<()> {
        let rules = &pilot.gate.rules;
        let is_restored = self.last_writes.is_empty();
        loaded
            .run(
                &rules.manifest,
                &rules.inputs,
                &mut Resumed { plan: self, pilot, is_restored, is_proven: is_restored },
            )
            .await
    }
}

/// The best that is known of the page after a step that was cut short.
fn after_writes(mut checkpoint: Checkpoint, writes: &[WriteRecord]) -> Checkpoint {
    for write in writes.iter().filter(|write| write.is_navigation) {
        let is_redirect =
            write.outcome == WriteOutcome::Answered && matches!(write.status, Some(301..=303));
        match write
            .detail
            .as_ref()
            .filter(|_| is_redirect)
            .and_then(|location| url::Url::parse(&write.url).ok()?.join(location).ok())
        {
            Some(url) => checkpoint.follow(url),
            None => checkpoint.was_posted = true,
        }
    }
    checkpoint
}

struct Resumed<'a, 'b> {
    plan: Plan,
    pilot: &'a mut Pilot<'b>,
    is_restored: bool,
    /// A step has since loaded a page or made its writes, so a failure is no longer the checkpoint's.
    is_proven: bool,
}

#[async_trait]
impl Answerer for Resumed<'_, '_> {
    async fn answer(&mut self, call: Call) -> Result<Reply> {
        if let Some(record) = self.plan.calls.pop_front() {
            replay::compare(&record, &call)?;
            self.pilot.tally.count(&call);
            return self.journalled_reply(record, &call);
        }
        let Call::Step(step) = &call else { return self.pilot.answer(call).await };
        let is_goto = matches!(step.action, Action::Goto { .. });
        let proves = is_goto || step.options.ticket.is_some();
        if !std::mem::replace(&mut self.is_restored, true) {
            self.restore(is_goto).await?;
        }
        self.is_proven |= is_goto;
        let reply = self.pilot.answer(call).await?;
        match &reply.result {
            Err(error)
                if !self.is_proven
                    && matches!(
                        error.code,
                        Code::NotFound | Code::Expect | Code::NotActionable | Code::Stale
                    ) =>
            {
                Err(not_enough(&format!("on the restored page, {error}")))
            }
            _ => {
                self.is_proven |= proves;
                Ok(reply)
            }
        }
    }
}

impl Resumed<'_, '_> {
    fn journalled_reply(&self, record: CallRecord, call: &Call) -> Result<Reply> {
        let is_last_write =
            self.plan.last_writes.first().is_some_and(|write| write.position == record.position);
        match (record.reply, call) {
            (Some(reply), _) if reply.result.is_ok() || !is_last_write => Ok(reply),
            (_, Call::Step(step)) if is_last_write => {
                self.check_finished(step)?;
                let reply = Reply { result: Ok(Value::Null), at_ms: now_ms() };
                self.pilot.gate.journal.replace_reply(record.position, &reply).map(|()| reply)
            }
            _ => Err(not_enough("the journal lacks the result of an earlier call")),
        }
    }

    /// A step that was cut short counts as done only if all that it was for has happened.
    fn check_finished(&self, step: &Step) -> Result<()> {
        let expected = step
            .options
            .ticket
            .as_ref()
            .and_then(|ticket| self.pilot.gate.rules.manifest.writes(ticket))
            .unwrap_or_default();
        let count = |line: usize| {
            self.plan.last_writes.iter().filter(|write| write.line == Some(line)).count()
        };
        if let Some((_, missing)) = expected
            .iter()
            .enumerate()
            .find(|(line, expected)| count(*line) < expected.min as usize)
        {
            return Err(not_enough(&format!(
                "`{}` made some of its writes but not {}, and cannot be repeated in part",
                step.action, missing.write
            )));
        }
        // A write that a person approved can come from the background, while its step is still waiting.
        if step.options.ticket.is_none() || step.options.downloads || step.options.opens_tab {
            return Err(not_enough(&format!(
                "`{}` made a write, and stopped before it had finished",
                step.action
            )));
        }
        Ok(())
    }

    async fn restore(&mut self, is_leaving: bool) -> Result<()> {
        let (gate, tally) = (self.pilot.gate, &self.pilot.tally);
        let mut checkpoint =
            self.plan.checkpoint.take().ok_or_else(|| not_enough("there is none"))?;
        if is_leaving {
            // Only the login is needed, and the old page might itself have been a write.
            checkpoint.url = None;
        } else if checkpoint.was_posted || checkpoint.url.is_none() {
            return Err(not_enough(
                "the next step needs the page that answered a write, which cannot be loaded again",
            ));
        }
        let page = checkpoint.url.as_ref().map(|url| format!(", on {url}")).unwrap_or_default();
        gate.note(&format!("resuming after step {}{page}", tally.step.unwrap_or_default()));
        let deadline = Deadline::after(RESTORE_TIMEOUT);
        gate.begin_step(
            tally.position.saturating_sub(1),
            tally.step.unwrap_or_default(),
            String::new(),
            &deadline,
            RESTORE_TIMEOUT,
        );
        let restored = self.pilot.context.restore(&checkpoint, &deadline).await;
        gate.end_step(restored).await
    }
}
