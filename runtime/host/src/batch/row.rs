//! Plans one row from the journal, and runs it.

use std::sync::Arc;

use refrain_browser::KeptContext;
use refrain_language::{Code, Error, Result};

use super::entries::{RowEntry, params_of};
use super::setup::Sharing;
use super::{Batch, RowContext, RowOutcome, RowStatus, already_dispatched};
use crate::run::in_doubt;
use crate::store::WriteRecord;
use crate::{Dispatcher, Finished, RunOptions, RunSummary};

pub(super) enum RowPlan {
    Run,
    /// A run of it stopped after a write that is known to have taken effect.
    Resume(String),
    Settled(Box<RowOutcome>),
}

impl Batch<'_> {
    pub(super) fn plan(&self, entry: &RowEntry) -> Result<RowPlan> {
        let (store, job) = (&self.host.store, &entry.keys.job);
        if let Some(error) = &entry.fault {
            let outcome = RowOutcome {
                error: Some((**error).clone()),
                ..RowOutcome::new(RowStatus::Invalid, None)
            };
            return Ok(RowPlan::Settled(outcome.into()));
        }
        if let Some(outcome) = store.finished_row(&entry.keys)? {
            return Ok(RowPlan::Settled(outcome.into()));
        }
        if let Some(run) = store.run_under_way(job)? {
            let error = Error::input(format!("another process is running it, as the run {run}"));
            return Ok(RowPlan::Settled(RowOutcome::failed(Some(run), error).into()));
        }
        let Some(RunSummary { id, error, writes: sent, .. }) =
            store.runs_to_resume(job)?.into_iter().next()
        else {
            let record = store.dispatch_of(job)?.filter(|_| self.options.courier.is_none());
            let outcome = match (store.pruned_run(job)?, &entry.blocker, record) {
                (None, None, None) => return Ok(RowPlan::Run),
                (Some(run), _, _) => {
                    let error = Error::new(
                        Code::InDoubt,
                        "one of its writes had been sent, and its run has been pruned",
                    );
                    RowOutcome::failed(Some(run), error.hint("Look on the site, and take the row out of the sheet. If it did not happen, do it with `refrain run`."))
                }
                (_, Some(blocked), _) => (**blocked).clone(),
                (_, _, Some(record)) => RowOutcome::failed(None, already_dispatched(&record.place)),
            };
            return Ok(RowPlan::Settled(RowOutcome { is_earlier: true, ..outcome }.into()));
        };
        let writes = store.writes(&id)?;
        let is_open = |write: &&WriteRecord| {
            write.is_once() && write.took_effect.is_none() && write.has_left()
        };
        let mut error = match writes.iter().find(is_open) {
            None if !entry.keys.is_changed => return Ok(RowPlan::Resume(id)),
            // A resume would go on with the values that the run began with.
            None => Error::new(Code::NeedsResume, "it stopped after a write")
                .hint(format!("`refrain resume {id}` finishes it with its earlier values.")),
            Some(write) => {
                let cause = write.detail.as_deref().filter(|_| write.status.is_none());
                let doubt = in_doubt(&id, &write.name(), cause.unwrap_or("its run was cut off"));
                // An error response is reported as a failure, though the write may still have taken effect.
                let refused =
                    error.filter(|error| error.code == Code::WriteFailed && !write.is_in_doubt());
                refused.map_or(doubt.clone(), |error| Error { hint: doubt.hint, ..error })
            }
        };
        if entry.keys.is_changed {
            let row = entry.row.number;
            error = error.and(format!("Its values have changed since. `--row {row} --again` starts over with the new ones, and sends its writes again."));
        }
        Ok(RowPlan::Settled(
            RowOutcome { sent, is_earlier: true, ..RowOutcome::failed(Some(id), error) }.into(),
        ))
    }

    /// A row is tried once more if its browser crashed, or if the sign-in that it shared may have
    /// been at fault. The journal decides what that second try may do.
    pub(super) async fn run_row(&self, index: usize) -> RowOutcome {
        let kept = self.kept.lock().as_mut().and_then(Vec::pop);
        let has_reused = kept.is_some();
        let (outcome, row_context) = self.attempt(index, true, kept).await;
        // The reuse may be at fault, and the later rows must not fail by it too.
        if has_reused && outcome.error.is_some() {
            self.kept.lock().take();
        }
        if self.options.courier.is_some() {
            return outcome;
        }
        let sign_in = self.shared.vault.sign_in.as_ref();
        let may_be_setup = (row_context.sharing.lock().has_followed() || sign_in.is_some())
            && outcome
                .error
                .as_ref()
                .is_some_and(|own| own.code.is_catchable() || own.code == Code::SignIn);
        if let Some(sign_in) = sign_in.filter(|_| outcome.error.is_some()) {
            sign_in.doubt().await;
        }
        // Even a write that is safe to repeat, such as filling a basket, may not be safe to double.
        let has_written = |run: &String| {
            self.host.store.run(run).map_or(true, |run| !run.writes.is_empty() || run.needs_resume)
        };
        let blames_setup = may_be_setup
            && !row_context.questions.lock().has_asked_person
            && !outcome.run.as_ref().is_some_and(has_written);
        let has_crashed = outcome.error.as_ref().is_some_and(|error| error.code == Code::Browser);
        if !(blames_setup || has_crashed) || self.options.cancel.is_cancelled() {
            self.shared.setups.note_result(&row_context, outcome.error.is_none());
            if may_be_setup {
                self.shared.setups.discard(&row_context);
            }
            return outcome;
        }
        let (again, _) = self.attempt(index, !blames_setup, None).await;
        if blames_setup && again.error.is_none() {
            self.shared.setups.discard(&row_context);
        }
        RowOutcome { is_earlier: false, ..again }
    }

    /// Passes a row's context on only if the row has ended well, under a sign-in that rows share.
    fn keep_context(&self, row_context: &RowContext, outcome: &RowOutcome) {
        let left = row_context.kept.lock().take();
        let has_shared =
            row_context.sharing.lock().has_followed() || self.shared.vault.sign_in.is_some();
        if let Some(kept) = self.kept.lock().as_mut() {
            kept.extend(left.filter(|_| has_shared && outcome.error.is_none()));
        }
    }

    async fn attempt(
        &self,
        index: usize,
        may_follow: bool,
        kept: Option<KeptContext>,
    ) -> (RowOutcome, Arc<RowContext>) {
        let row_context = Arc::new(RowContext {
            batch: self.shared.clone(),
            index,
            questions: Default::default(),
            sharing: Sharing::new(may_follow).into(),
            kept: kept.into(),
        });
        let mut options = self.options.clone();
        let entry = &self.shared.entries[index];
        options.params = params_of(
            &entry.row.unpack(),
            self.code.manifest(),
            &self.options,
            &self.shared.settings,
        );
        options.learn &= self.shared.progress.lock().end.learned.is_none();
        options.row_context = Some(row_context.clone());
        let running = async {
            let plan = self.plan(entry)?;
            row_context.questions.lock().is_resumed = matches!(plan, RowPlan::Resume(_));
            Ok(match plan {
                RowPlan::Settled(outcome) => *outcome,
                RowPlan::Run if let Some(dispatcher) = &options.courier => {
                    self.send(&**dispatcher, &options, row_context.job()).await?
                }
                RowPlan::Resume(run) if options.courier.is_some() => {
                    let error =
                        Error::new(Code::NeedsResume, "it stopped on this machine, after a write")
                            .hint(format!("Finish it here, with `refrain resume {run}`."));
                    RowOutcome::failed(Some(run), error)
                }
                RowPlan::Run => self.outcome_of(self.host.run(self.code, &options).await?),
                RowPlan::Resume(run) if options.dry_run => {
                    RowOutcome::new(RowStatus::NotRun, Some(run))
                }
                RowPlan::Resume(run) => match self.host.resume(&run, &options).await {
                    Ok(finished) => self.outcome_of(finished),
                    Err(error) => RowOutcome {
                        sent: self.host.store.run(&run)?.writes,
                        ..RowOutcome::failed(Some(run), error)
                    },
                },
            })
        };
        let failed = |error: Error| RowOutcome {
            is_sent_unknown: error.code == Code::Store,
            ..RowOutcome::failed(None, error)
        };
        let outcome = running.await.unwrap_or_else(failed);
        self.keep_context(&row_context, &outcome);
        (outcome, row_context)
    }

    async fn send(
        &self,
        dispatcher: &dyn Dispatcher,
        options: &RunOptions,
        job: &str,
    ) -> Result<RowOutcome> {
        if options.cancel.run_until_cancelled(self.shared.pool.take_turn("")).await.is_none() {
            return Ok(RowOutcome::default());
        }
        let delivery = self.host.dispatch(dispatcher, self.code, options, job).await?;
        let end = &mut self.shared.progress.lock().end;
        end.preview = end.preview.take().or(delivery.preview);
        Ok(delivery.outcome)
    }

    fn outcome_of(&self, finished: Finished) -> RowOutcome {
        let Finished { run, error, outputs, lost_outputs, skipped, preview, .. } = finished;
        let Finished { sent, is_sent_unknown, needs_resume, learned, step, .. } = finished;
        let end = &mut self.shared.progress.lock().end;
        if preview.is_some() {
            end.preview = preview;
            return RowOutcome::new(RowStatus::NotRun, Some(run));
        }
        match error {
            Some(error) if error.code == Code::Interrupted && !needs_resume => {
                RowOutcome::new(RowStatus::NotRun, Some(run))
            }
            Some(error) => RowOutcome {
                sent: if needs_resume { sent } else { Vec::new() },
                is_sent_unknown,
                step,
                ..RowOutcome::failed(Some(run), error)
            },
            None => {
                end.learned.get_or_insert(learned);
                let status = if skipped.is_some() { RowStatus::Skipped } else { RowStatus::Done };
                RowOutcome { outputs, lost_outputs, skipped, ..RowOutcome::new(status, Some(run)) }
            }
        }
    }
}
