//! Dispatches a row, or a single run, to another machine.
//!
//! Each job is recorded before it is sent, so that no local command repeats what a worker may have
//! done.

use std::path::PathBuf;

use async_trait::async_trait;
use refrain_language::{Code, Error, ParamType, Result};
use serde::{Deserialize, Serialize};

use super::RowContext;
use crate::run::{job_of, prepare};
use crate::store::DispatchRecord;
use crate::{
    Answer, Approver, Finished, Host, Macro, Question, RowOutcome, RowStatus, RunOptions, Store,
    new_id,
};

/// Limits a question's table of rows, which is sent to other machines too.
const MAX_TABLE_BYTES: usize = 128 << 10;

#[async_trait]
pub trait Dispatcher: Send + Sync {
    /// Runs the job remotely, or looks up how it ended. The key stays the same until the job has
    /// finished or is known to have written nothing. After an error, its outcome is unknown.
    async fn carry(&self, row: &RemoteJob<'_>) -> Result<RemoteOutcome>;
}

/// A row or a single run, as a [`Dispatcher`] receives it.
#[non_exhaustive]
pub struct RemoteJob<'a> {
    pub code: &'a Macro,
    pub options: &'a RunOptions,
    /// Identifies the job. A batch's row has the same key on every machine.
    pub key: String,
    /// Its number in its batch.
    pub row: Option<u32>,
    store: &'a Store,
    job: &'a str,
}

/// How a row ended on another machine.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[non_exhaustive]
pub struct RemoteOutcome {
    pub outcome: RowOutcome,
    /// A write that must not be repeated has left, or may have.
    pub has_written: bool,
    /// One of those is known to have taken effect.
    pub is_partly_done: bool,
    /// It was a dry run that wrote nothing, so the row is still to be done.
    pub is_rehearsal: bool,
    /// What a dry run would have asked.
    pub preview: Option<Question>,
}

impl RemoteOutcome {
    pub fn is_finished(&self) -> bool {
        matches!(self.outcome.status, RowStatus::Done | RowStatus::Skipped) && !self.is_rehearsal
    }
}

impl RemoteJob<'_> {
    /// To be called before the row is sent to `place`, and again once it has arrived.
    pub fn note(&self, place: &str, has_arrived: bool) -> Result<()> {
        if !has_arrived && self.record()?.is_some() {
            return Ok(());
        }
        let record = DispatchRecord { key: self.key.clone(), place: place.into(), has_arrived };
        self.store.save_dispatch(self.job, &record)
    }

    /// Returns where the row was last sent, if `place` cannot tell how that attempt ended.
    pub fn lost_at(&self, place: &str, has_record: bool) -> Result<Option<String>> {
        let is_lost = |own: &DispatchRecord| own.place != place || (own.has_arrived && !has_record);
        Ok(self.record()?.filter(is_lost).map(|own| own.place))
    }

    fn record(&self) -> Result<Option<DispatchRecord>> {
        Ok(self.store.dispatch_of(self.job)?.filter(|own| own.key == self.key))
    }

    /// The file of each `file` parameter, be it given or a default.
    pub fn files(&self) -> Result<Vec<(String, PathBuf)>> {
        self.options.files_for(self.code)
    }

    /// Asks the local approver. A question with a table of rows gets a new id, and also goes to
    /// `elsewhere`. A table's approval applies only if `is_in_order`: this command started the row,
    /// and has handled all of its questions so far.
    pub async fn ask(
        &self,
        mut question: Question,
        is_in_order: bool,
        elsewhere: &dyn Approver,
    ) -> Result<Answer> {
        let Some(row_context) = &self.options.row_context else {
            return self.options.approver.ask(&question).await;
        };
        row_context.questions.lock().is_resumed |= !is_in_order;
        let mut turn = row_context.turn(&question.subject, question.step).await;
        turn.cut_to(MAX_TABLE_BYTES);
        if let Some(answer) = turn.answer.clone() {
            return Ok(answer);
        }
        let is_table = question.batch.insert(turn.rows()).rows.len() > 1;
        if is_table {
            question.id = new_id();
        }
        let answer = tokio::select! {
            biased;
            answer = self.options.approver.ask(&question) => answer?,
            answer = elsewhere.ask(&question), if is_table => answer?,
        };
        turn.remember(&question, Some(&answer));
        Ok(answer)
    }
}

impl RunOptions {
    /// Checks the parameters, and gives the file of each `file` parameter.
    #[doc(hidden)]
    pub fn files_for(&self, code: &Macro) -> Result<Vec<(String, PathBuf)>> {
        let manifest = code.manifest();
        let params = prepare::inputs(manifest, self)?.params.into_iter();
        let files = params.filter(|(name, _)| manifest.params[name].kind == ParamType::File);
        Ok(files.map(|(name, path)| (name, path.as_str().unwrap_or_default().into())).collect())
    }
}

impl Host {
    pub(super) async fn dispatch(
        &self,
        dispatcher: &dyn Dispatcher,
        code: &Macro,
        options: &RunOptions,
        job: &str,
    ) -> Result<RemoteOutcome> {
        let row = options.row_context.as_deref().map(RowContext::number);
        // A single run is done anew each time, once the last one is known to have ended.
        let earlier = self.store.dispatch_of(job)?;
        let has_file = code.manifest().params.values().any(|own| own.kind == ParamType::File);
        let key = match (earlier.as_ref().filter(|_| !options.again), &options.row_context) {
            (Some(record), _) => record.key.clone(),
            // Its job names the file's path, which differs from machine to machine.
            (None, Some(row_context)) if has_file => {
                let keys = &row_context.batch.entries[row_context.index].keys;
                match (&keys.key, &keys.first_job) {
                    (None, None) => keys.written.to_string(),
                    _ => job.into(),
                }
            }
            (None, Some(_)) => job.into(),
            (None, None) => new_id() + &new_id(),
        };
        let remote_job = RemoteJob { code, options, key, row, store: &self.store, job };
        let delivery = dispatcher.carry(&remote_job).await?;
        if delivery.is_finished() {
            self.store.finish_row(job, &delivery.outcome)?;
            self.store.remove_dispatch(job)?;
        } else if !delivery.has_written {
            match earlier.filter(|_| options.again) {
                // The new attempt wrote nothing, so restore the record of the earlier one.
                Some(record) => self.store.save_dispatch(job, &record)?,
                None => self.store.remove_dispatch(job)?,
            }
        }
        Ok(delivery)
    }

    pub(crate) async fn run_remotely(
        &self,
        dispatcher: &dyn Dispatcher,
        code: &Macro,
        options: &RunOptions,
    ) -> Result<Finished> {
        let inputs = prepare::inputs(code.manifest(), options)?;
        prepare::check_grants(&self.store, code)?;
        prepare::check_options(code.manifest(), options)?;
        let job = job_of(code.manifest(), &inputs.to_json()?).to_string();
        prepare::check_earlier(&self.store, &job, options)?;
        let _lock = self.store.lock_batch(&job).map_err(|error| match error.code {
            Code::Input => Error::input("another process is waiting for this same run")
                .hint("Wait for it to end."),
            _ => error,
        })?;
        let RemoteOutcome { outcome, preview, .. } =
            self.dispatch(dispatcher, code, options, &job).await?;
        let is_interrupted = outcome.status == RowStatus::NotRun && preview.is_none();
        let interrupted = || Error::new(Code::Interrupted, "the run was interrupted");
        let error = outcome.error.or(is_interrupted.then(interrupted));
        let run = match (outcome.run, &error) {
            (None, Some(error)) => return Err(error.clone()),
            (run, _) => run.unwrap_or_default(),
        };
        Ok(Finished {
            run,
            error,
            outputs: outcome.outputs,
            lost_outputs: outcome.lost_outputs,
            skipped: outcome.skipped,
            step: outcome.step,
            sent: outcome.sent,
            is_sent_unknown: outcome.is_sent_unknown,
            preview,
            ..Finished::default()
        })
    }
}

pub(crate) fn already_dispatched(place: &str) -> Error {
    let why = format!("a job with these parameters was handed to {place}, and may have written");
    Error::new(Code::NeedsResume, why)
        .hint("Give the command that sent it there again, to learn how it ended.")
}
