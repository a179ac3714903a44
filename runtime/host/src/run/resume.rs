//! Carries a run on after its last finished write, repeating none.

mod devices;
mod input;
mod plan;
mod resumed;

use std::collections::HashMap;

pub(super) use plan::ResumePlan;
use refrain_browser::Deadline;
use refrain_language::{Code, Error, Result};

use super::{Finished, in_doubt, prepare, replay};
use crate::batch::already_dispatched;
use crate::gate::{Gate, RunRules};
use crate::har::Har;
use crate::step_runner::RESTORE_TIMEOUT;
use crate::store::{WORKER_JOB, WriteKind, WriteRecord};
use crate::{Answer, Host, RunOptions, RunStatus, Subject};

pub(crate) fn not_enough(why: &str) -> Error {
    Error::new(Code::Resume, format!("the checkpoint is not enough to carry on: {why}"))
        .hint("No write was repeated. `refrain report` shows what was sent; finish by hand and say so with `resume --done`, or start over with `run --again`.")
}

impl Host {
    /// Resumes a run with its own macro, base and parameters. `options` gives the rest.
    pub async fn resume(&self, run: &str, options: &RunOptions) -> Result<Finished> {
        self.store.run(run)?.require_macro()?;
        let lock = self.store.lock_run(run)?;
        let summary = self.store.run(run)?;
        let refusal = match summary.status {
            RunStatus::Done | RunStatus::Skipped => Some("is done"),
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
        // Another worker may have done its row since.
        if summary.job.starts_with(WORKER_JOB) && options.intent_log.is_none() {
            return Err(Error::input(format!("the run {run} was a worker's, and only Temporal knows what has become of its row"))
                .hint("Give the command that submitted it again. If the row stopped after a write, finish it by hand and `refrain settle` it."));
        }
        if let Some(record) = self.store.dispatch_of(&summary.job)? {
            return Err(already_dispatched(&record.place));
        }
        if let Some(newer) = self.store.successor_of(run)? {
            return Err(Error::new(
                Code::NeedsResume,
                format!(
                    "the run {} of this macro with these parameters is newer, and has not finished",
                    newer.id
                ),
            )
            .hint(format!("Wait for it to end, or carry on with `refrain resume {}`.", newer.id)));
        }
        if !options.done && self.store.is_written_ahead(run)? {
            return Err(not_enough("a step would repeat a write that was made by hand"));
        }
        // Our lock would make the questions of a killed process look as if it still waited.
        self.store.close_questions(run)?;
        let (code, inputs) = self.store.inputs_of(&summary)?;
        prepare::check_options(code.manifest(), options)?;
        let base = inputs["base"].as_str().and_then(|base| base.parse().ok());
        let (loaded, vault) = self.load(&code, base.as_ref(), options).await?;
        let inputs = replay::reveal(&vault, inputs)?;
        let _key = inputs.once.as_ref().map(|tag| self.retake_key(tag)).transpose()?;
        let har = Har::open(options, &vault.masker)?;
        if har.is_playback() || options.dry_run {
            return Err(Error::input(
                "a run that has sent writes cannot be resumed as a rehearsal",
            ));
        }
        let rules = RunRules::new(&code, &inputs, options);
        let gate = self.gate_for(run.to_owned(), rules, vault, har, options);

        let mut writes = self.store.writes(run)?;
        writes.retain(WriteRecord::is_once);
        let happened = options.happened.or(options.done.then_some(true));
        let ruled = options
            .cancel
            .run_until_cancelled(resolve_doubts(&gate, &mut writes, happened))
            .await
            .ok_or_else(|| Error::new(Code::Interrupted, "the resume was interrupted"))??;
        writes.retain(|write| write.took_effect == Some(true));
        gate.rules.forbid_repeats(writes.iter().map(|write| write.digest.clone()));
        let calls = self.current_calls(run, &gate.vault)?;
        let plan = ResumePlan::new(&gate.journal, calls, writes, &ruled, options)?;
        // Reopening clears the error, which the report should still tell of.
        let cause = summary.error.map_or("its process was killed".to_owned(), |error| {
            format!("{}: {error}", error.code)
        });
        gate.journal.note(&format!("the run was resumed after {cause}"))?;
        self.store.reopen_run(run)?;
        Ok(self.drive(&loaded, &gate, options, Some(plan), lock).await)
    }
}

/// Asks whether each write without a successful response took effect. Returns their positions.
async fn resolve_doubts(
    gate: &Gate,
    writes: &mut [WriteRecord],
    happened: Option<bool>,
) -> Result<Vec<u32>> {
    let mut ruled = Vec::new();
    let finished = writes.iter().filter(|write| write.took_effect == Some(true));
    let last_finished = finished.map(|write| write.position).max();
    // Skip a redirected write that the run got past, as its follow-up request has the outcome.
    let last_of_call: HashMap<_, _> =
        writes.iter().map(|write| (write.position, write.id)).collect();
    let is_past_hop = |write: &WriteRecord| {
        matches!(write.status, Some(307 | 308))
            && Some(write.position) < last_finished
            && last_of_call[&write.position] != write.id
    };
    for write in
        writes.iter_mut().filter(|write| write.took_effect.is_none() && !is_past_hop(write))
    {
        let known = match (write.kind, write.status) {
            (WriteKind::Input, _) => {
                "the step's input was sent, and the step did not finish".to_owned()
            }
            (_, Some(status)) => {
                format!("it got a response with status {status}, which does not mean success")
            }
            _ => write.detail.clone().unwrap_or("the run stopped before its response came".into()),
        };

        let subject = Subject::Outcome {
            method: write.method.clone(),
            url: write.url.clone(),
            body: write.body.clone(),
            known: known.clone(),
        };
        let flag = happened.map(|happened| match happened {
            true => Answer::Yes("--happened".into()),
            false => Answer::No("--not-happened".into()),
        });
        let deadline = Deadline::after(RESTORE_TIMEOUT);
        gate.begin_step(write.position, write.step, String::new(), &deadline, RESTORE_TIMEOUT);
        let took_effect = match gate.ask(subject, None, flag).await? {
            Some(Answer::Yes(_)) => true,
            Some(Answer::No(_)) => false,
            _ => return Err(in_doubt(&gate.journal.run, &write.name(), &known)),
        };
        gate.journal.set_took_effect(write.id, took_effect)?;
        write.took_effect = Some(took_effect);
        ruled.push(write.position);
    }
    Ok(ruled)
}
