//! The one path from a call to the browser: check, gate, journal, act, journal.

mod check;
mod downloads;

use std::path::PathBuf;
use std::time::Duration;

use async_trait::async_trait;
use refrain_browser::{Context, Deadline, Done};
use refrain_flow::{Code, Error, Result, Step, Ticket, Value};

use crate::call::{Answerer, Call, Reply};
use crate::gate::{Gate, StepGate};
use crate::store::Moment;
use crate::{Progress, now_ms};

const DEFAULT_TIMEOUT: Duration = Duration::from_secs(10);
/// A payment's answer is worth a longer wait than an element is.
const DEFAULT_PATIENCE: Duration = Duration::from_secs(60);

pub(crate) struct Pilot<'a> {
    pub gate: &'a Gate,
    pub context: &'a Context,
    /// Where downloads are kept.
    pub downloads: PathBuf,
    pub tally: Tally,
    /// The gates and passes whose step failed after a write had left.
    pub spent: Vec<Ticket>,
}

/// How far a macro has come.
#[derive(Default)]
pub(crate) struct Tally {
    /// How many calls it has made.
    pub position: u32,
    /// The number of its latest step.
    pub step: Option<u32>,
    pub outputs: serde_json::Map<String, Value>,
}

impl Tally {
    /// Takes in a call, and gives its position and, for a step, its number.
    pub fn count(&mut self, call: &Call) -> (u32, Option<u32>) {
        self.position += 1;
        match call {
            Call::Step(step) => {
                self.step =
                    Some(step.options.number.unwrap_or(self.step.unwrap_or(0).saturating_add(1)))
            }
            Call::Output { name, value } => drop(self.outputs.insert(name.clone(), value.clone())),
            Call::Log(_) => {}
        }
        (self.position - 1, self.step.filter(|_| matches!(call, Call::Step(_))))
    }
}

#[async_trait]
impl Answerer for Pilot<'_> {
    async fn answer(&mut self, call: Call) -> Result<Reply> {
        self.gate.check()?;
        let (journal, progress) = (&self.gate.journal, &self.gate.asker.progress);
        let (position, number) = self.tally.count(&call);
        let record = journal.begin_call(position, number, &call)?;
        let result = match &call {
            Call::Step(step) => {
                let number = number.unwrap_or_default();
                progress(Progress::Step {
                    number,
                    action: journal.masker.mask(&step.action.to_string()),
                });
                self.step(position, number, step).await
            }
            Call::Log(message) => {
                progress(Progress::Log(journal.masker.mask(message)));
                Ok(Value::Null)
            }
            Call::Output { .. } => Ok(Value::Null),
        };
        let reply = Reply {
            result: result.map_err(|error| journal.masker.mask_error(error)),
            at_ms: now_ms(),
        };
        journal.end_call(record, &reply)?;
        match &reply.result {
            Err(error) if !error.code.is_catchable() => Err(error.clone()),
            _ => self.gate.check().map(|()| reply),
        }
    }
}

impl Pilot<'_> {
    async fn step(&mut self, position: u32, number: u32, step: &Step) -> Result<Value> {
        let gate = self.gate;
        let (resolved, writes) = check::check(&gate.rules, step)?;
        if let Some(ticket) = &step.options.ticket {
            if self.spent.contains(ticket) {
                return Err(Error::new(
                    Code::Sandbox,
                    "the macro tried again a step that had failed after its write had left",
                ));
            }
            gate.journal.save_checkpoint(
                position,
                Moment::Before,
                &self.context.checkpoint().await?,
            )?;
        }
        let timeout =
            step.options.timeout_ms.map(|milliseconds| Duration::from_millis(milliseconds.into()));
        let deadline = Deadline::after(timeout.unwrap_or(DEFAULT_TIMEOUT));
        gate.between_steps().await?;
        let ticketed = gate.ticketed();
        gate.begin_step(
            position,
            number,
            self.context.url(),
            &deadline,
            timeout.unwrap_or(DEFAULT_PATIENCE),
        );
        let acting = async {
            let done = self
                .context
                .perform(
                    &resolved,
                    &deadline,
                    &StepGate::new(gate, self.context, &resolved, writes, &deadline),
                )
                .await?;
            // The page reacts to each answer, and may react with another write.
            let mut seen = ticketed;
            let mut answered = gate.writes_answered(&deadline).await;
            while std::mem::replace(&mut seen, gate.ticketed()) != seen {
                self.context.settle(&deadline).await?;
                answered = gate.writes_answered(&deadline).await;
            }
            answered.map(|()| done)
        };
        let result = tokio::select! {
            biased;
            error = gate.stopped() => Err(error),
            result = acting => result,
        };
        let has_acted = gate.has_unseen_input();
        let done = match gate.end_step(result).await {
            Err(error) if error.code.is_catchable() => {
                self.spent.extend(
                    step.options.ticket.clone().filter(|_| has_acted || gate.ticketed() > ticketed),
                );
                return Err(self.explain(error).await);
            }
            other => other?,
        };
        // The step is done whether or not the page can still be read.
        if (step.options.ticket.is_some() || gate.ticketed() > ticketed)
            && let Ok(checkpoint) = self.context.checkpoint().await
        {
            gate.journal.save_checkpoint(position, Moment::After, &checkpoint)?;
        }
        self.take_in(number, step, done)
    }

    async fn explain(&self, error: Error) -> Error {
        let error = self.context.explain(error).await;
        let blocked = self.gate.blocked_sites();
        if blocked.is_empty() || matches!(error.code, Code::Ambiguous | Code::Dialog | Code::Value)
        {
            return error;
        }
        error.and(format!(
            "Blocked, as the macro does not list them: {}.",
            blocked[..blocked.len().min(5)].join(", ")
        ))
    }

    /// Reports and remembers what a step came across, and gives what the macro gets back.
    fn take_in(&self, number: u32, step: &Step, done: Done) -> Result<Value> {
        let (gate, masker) = (self.gate, &self.gate.journal.masker);
        let is_public = |text: &str| masker.mask(text) == text;
        for text in &done.dialogs {
            gate.note(&format!("answered the dialog “{text}”"));
        }
        if let (Some(repair), Some(target)) = (done.repair, step.action.target()) {
            gate.note(&format!("repaired step {number}: took {} for {target}", repair.description));
            gate.learned.lock().repairs.extend(
                repair
                    .target
                    .filter(|target| is_public(&target.to_string()))
                    .map(|target| (number, target)),
            );
        }
        if let Some(fingerprint) =
            done.fingerprint.filter(|print| print.properties().all(|(_, value)| is_public(value)))
        {
            gate.learned.lock().fingerprints.insert(number, fingerprint);
        }
        match done.download {
            Some(download) => {
                Ok(downloads::keep(&download.path, &masker.mask(&download.name), &self.downloads)?
                    .to_string_lossy()
                    .into())
            }
            None => Ok(masker.mask_value(done.value.unwrap_or_default())),
        }
    }
}
