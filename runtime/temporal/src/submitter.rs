//! Submits rows to Temporal, and follows each to its end.

use std::time::Duration;

use async_trait::async_trait;
use refrain_host::{Dispatcher, RemoteJob, RemoteOutcome, RowOutcome, RowStatus};
use refrain_language::{Code, Error, Result};
use temporalio_common::protos::temporal::api::enums::v1::WorkflowExecutionStatus as Status;
use tokio::time::timeout;
use tokio_util::sync::{CancellationToken, DropGuard};

use crate::blob::BlobUploader;
use crate::forwarding::forward_questions;
use crate::history::LedgerReader;
use crate::job_spec::JobSpec;
use crate::ledger::{Ledger, Message, Next, remote_outcome};
use crate::server::memo_in;
use crate::workflow::{ROW, RowWorkflow};
use crate::{Server, random_id};

/// After Ctrl-C: how long a worker has to take the stop, and a row that has written has to end.
const STOP_TAKEN: Duration = Duration::from_secs(3);
const LAST_REPORT: Duration = Duration::from_secs(15);
const WORKER_CHECK: Duration = Duration::from_secs(3);

/// Set it as the `courier` of a run's or a batch's options.
pub struct Submitter {
    server: Server,
    queue: String,
    batch: String,
    uploader: BlobUploader,
    _watching: DropGuard,
}

/// A row's workflow.
struct RowHandle {
    reader: LedgerReader,
    /// This command began it.
    is_ours: bool,
    /// It had its ending when this command found it.
    was_over: bool,
}

impl Submitter {
    pub fn new(server: Server, queue: &str) -> Self {
        let watching = CancellationToken::new();
        tokio::spawn(
            watching.clone().run_until_cancelled_owned(watch_workers(server.clone(), queue.into())),
        );
        let (queue, batch, uploader) = (queue.into(), random_id(), BlobUploader::default());
        Self { server, queue, batch, uploader, _watching: watching.drop_guard() }
    }

    /// Finds the row's workflow, or starts one.
    async fn find_or_start(&self, row: &RemoteJob<'_>) -> Result<RowHandle> {
        let (server, id) = (&self.server, format!("{ROW}-{}", row.key));
        let place = format!("Temporal at {} (namespace {})", server.address, server.namespace());
        loop {
            let ledger = match server.describe(&id).await? {
                Some(found) if matches!(found.status(), Status::Running | Status::Completed) => {
                    row.note(&place, true)?;
                    let was_over = memo_in(found.memo.as_ref())?.ledger.ending.is_some();
                    if row.options.dry_run && !was_over {
                        return Err(Error::input(
                            "another command is running it, and a dry run leaves it alone",
                        )
                        .hint("Leave out --dry-run, to follow it to its end."));
                    }
                    let mut reader = LedgerReader::new(found.execution.unwrap_or_default());
                    // Its history may hold questions and endings that have since been replaced.
                    reader.catch_up(server, found.history_length).await?;
                    return Ok(RowHandle { reader, is_ours: false, was_over });
                }
                found if let Some(last) = row.lost_at(&place, found.is_some())? => {
                    let why = format!(
                        "it was handed to {last}, and {place} has no record of what became of it"
                    );
                    Ledger::in_doubt(row.key.chars().take(10).collect(), why)
                }
                Some(found) => memo_in(found.memo.as_ref())?.ledger.reopened(),
                None => Ledger::default(),
            };
            let mut spec =
                JobSpec::pack(row.code, row.options, (server, &self.queue, &self.uploader)).await?;
            (spec.batch, spec.row) = (self.batch.clone(), row.row);
            row.note(&place, false)?;
            let start = RowWorkflow { spec, ledger };
            if let Some(started) =
                server.start((ROW, &id, &self.queue), &start, Some(&start.ledger)).await?
            {
                row.note(&place, true)?;
                return Ok(RowHandle {
                    reader: LedgerReader::new(started),
                    is_ours: true,
                    was_over: false,
                });
            }
        }
    }

    /// Stops the row, so that no worker runs it after its submitter has gone.
    async fn stop(&self, reader: &mut LedgerReader) -> Result<()> {
        let (server, workflow) = (&self.server, reader.row.clone());
        server.notify(&workflow, &Message::Stop).await?;
        let taken = timeout(STOP_TAKEN, reader.until(server, |own| own.is_stopped)).await;
        if taken.is_err() && !reader.ledger.may_have_written() {
            server.terminate(&workflow, "its submitter was interrupted").await?;
        }
        reader.until(server, |own| own.unsettled_run().is_some()).await
    }

    /// A worker's hints are about its own store, which is not this machine's.
    fn explain(&self, ledger: &Ledger, mut ending: RemoteOutcome) -> RemoteOutcome {
        let (address, worker) = (&self.server.address, &ledger.worker);
        if let Some(run) = ledger.unsettled_run() {
            let stopped = || Error::new(Code::NeedsResume, "it stopped after a write");
            let error = ending.outcome.error.take().unwrap_or_else(stopped);
            let journal = if worker.is_empty() {
                String::new()
            } else {
                format!(" Its journal is with the worker {worker}.")
            };
            let hint = format!(
                "It will not run again. Look on the site, then run `refrain settle {run} --temporal {address}` with --done or --not-happened.{journal}"
            );
            ending.outcome.status = RowOutcome::failed(None, error.clone()).status;
            ending.outcome.error = Some(error.hint(hint));
        } else if let Some(error) = &mut ending.outcome.error
            && matches!(
                error.code,
                Code::Secret | Code::GrantRequired | Code::NoBrowser | Code::Store
            )
        {
            error.message = format!("on the worker {worker}, {}", error.message);
        }
        ending
    }
}

#[async_trait]
impl Dispatcher for Submitter {
    async fn carry(&self, row: &RemoteJob<'_>) -> Result<RemoteOutcome> {
        let cancel = &row.options.cancel;
        let unknown = || {
            Error::new(Code::InDoubt, "the command was interrupted while the row was with Temporal")
                .hint("Give the same command again, to learn how it ended.")
        };
        loop {
            let starting = tokio::select! {
                handle = self.find_or_start(row) => handle,
                () = async { cancel.cancelled().await; tokio::time::sleep(LAST_REPORT).await } => Err(unknown()),
            };
            let mut handle = starting?;
            match cancel
                .run_until_cancelled(forward_questions(
                    &self.server,
                    row,
                    &mut handle.reader,
                    handle.is_ours,
                ))
                .await
            {
                Some(followed) => followed?,
                None => timeout(LAST_REPORT, self.stop(&mut handle.reader))
                    .await
                    .map_err(|_| unknown())??,
            }
            let LedgerReader { ledger, is_closed, .. } = &handle.reader;
            let Some(mut ending) =
                ledger.ending.clone().filter(|_| !*is_closed || ledger.next() != Next::Wait)
            else {
                // Someone has ended the workflow by force. `find_or_start` opens it again, in doubt.
                if ledger.may_have_written() {
                    continue;
                }
                let error = Error::new(
                    Code::Interrupted,
                    "its workflow was ended in Temporal, before any write",
                );
                let outcome = if cancel.is_cancelled() {
                    RowOutcome::default()
                } else {
                    RowOutcome::failed(None, error)
                };
                return Ok(remote_outcome(outcome, false));
            };
            let is_undone = ending.is_rehearsal
                || (ending.outcome.status == RowStatus::NotRun && !ending.has_written);
            if is_undone && !cancel.is_cancelled() {
                if !handle.is_ours {
                    continue;
                }
                if !ending.is_rehearsal {
                    let error = Error::new(
                        Code::Interrupted,
                        "it was stopped from elsewhere, before any write",
                    );
                    ending.outcome = RowOutcome::failed(ending.outcome.run, error);
                }
            }
            ending.outcome.is_earlier = handle.was_over;
            return Ok(self.explain(ledger, ending));
        }
    }
}

/// Warns when the queue has no worker, as its rows would wait silently.
async fn watch_workers(server: Server, queue: String) {
    let mut had_one = true;
    loop {
        tokio::time::sleep(WORKER_CHECK).await;
        let has_one = server.has_worker(&queue).await.unwrap_or(had_one);
        if had_one && !has_one {
            tracing::warn!(
                "No worker is polling the queue “{queue}”. Start one with `refrain worker --temporal {} --queue {queue}`.",
                server.address
            );
        }
        had_one = has_one;
    }
}
