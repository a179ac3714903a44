//! The activity: one attempt at one row, on this machine.

use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};
use std::time::Duration;

use async_trait::async_trait;
use refrain_host::{
    Answer, Approver, Host, JobWorker, Macro, Progress, Question, RemoteIntentLog, RemoteOutcome,
    RowOutcome, RowStatus, Subject,
};
use refrain_language::{Code, Error, Result, Value};
use serde::{Deserialize, Serialize};
use temporalio_common::protos::temporal::api::common::v1::WorkflowExecution;
use temporalio_macros::activities;
use temporalio_sdk::activities::{ActivityContext, ActivityError};
use tokio::sync::Mutex;
use tokio_util::sync::CancellationToken;

use crate::blob::BlobRef;
use crate::history::LedgerReader;
use crate::job_spec::JobSpec;
use crate::ledger::{Ledger, Message, Reply, remote_outcome, stopped, superseded};
use crate::{Server, Worker, size_of};

pub const HEARTBEAT: Duration = Duration::from_secs(2);
/// Temporal refuses a payload of 2 MB.
const MAX_OUTPUT_BYTES: usize = 1 << 20;
const MAX_MACROS: usize = 8;

#[derive(Serialize, Deserialize)]
pub struct Task {
    pub attempt: u32,
    #[serde(rename = "order")]
    pub spec: JobSpec,
}

#[derive(Serialize, Deserialize)]
pub struct JobEnd {
    pub name: String,
    pub outcome: RowOutcome,
}

pub struct Attempts {
    pub worker: Worker,
    pub job_worker: Arc<JobWorker>,
    /// The latest that were fetched.
    pub macros: Mutex<Vec<Macro>>,
}

/// A run's connection to its row's ledger.
struct LedgerClient {
    server: Server,
    row: WorkflowExecution,
    attempt: u32,
    /// How often the run has begun or been resumed, as after a crash of the browser.
    tries: AtomicU32,
    is_in_batch: bool,
    /// For a scheduled job, the host that tells of its questions.
    notifier: Option<Arc<Host>>,
    reader: Mutex<LedgerReader>,
}

#[activities]
impl Attempts {
    #[activity(name = "refrain-attempt")]
    pub async fn attempt(
        self: Arc<Self>,
        ctx: ActivityContext,
        task: Task,
    ) -> Result<(), ActivityError> {
        let (server, info, cancel) = (&self.worker.server, ctx.info(), CancellationToken::new());
        let row = WorkflowExecution {
            workflow_id: info.workflow_id.clone().unwrap_or_default(),
            run_id: info.workflow_run_id.clone().unwrap_or_default(),
        };
        let client = Arc::new(LedgerClient {
            server: server.clone(),
            reader: LedgerReader::new(row.clone()).into(),
            row: row.clone(),
            attempt: task.attempt,
            tries: AtomicU32::new(0),
            is_in_batch: task.spec.row.is_some(),
            notifier: task.spec.schedule.is_some().then(|| self.worker.host.clone()),
        });
        // A task of its own, so that a busy run does not seem lost.
        let _beating = cancel.clone().drop_guard();
        tokio::spawn(send_heartbeats(ctx, cancel.clone()));
        let mut delivery = (self.run(&task.spec, client, &cancel).await)
            .unwrap_or_else(|error| remote_outcome(RowOutcome::failed(None, error), false));
        if !task.spec.is_check || delivery.outcome.error.is_some() {
            (self.worker.tell)(&delivery.outcome);
        }
        fit(&mut delivery, &server.identity());
        // Sent as a signal, as Temporal rejects an activity's result once it considers the worker lost.
        let report = Message::Report {
            attempt: task.attempt,
            worker: server.identity(),
            delivery: delivery.into(),
        };
        Ok(server.notify(&row, &report).await?)
    }

    #[activity(name = "refrain-notify")]
    pub async fn notify(
        self: Arc<Self>,
        _: ActivityContext,
        end: JobEnd,
    ) -> Result<(), ActivityError> {
        let RowOutcome { status, run, error, skipped, .. } = end.outcome;
        let stopped = || Error::new(Code::Interrupted, "it was stopped before its end");
        let error = error.or((status == RowStatus::NotRun).then(stopped));
        let summary = skipped.map(|reason| format!("Skipped: {reason}")).unwrap_or_default();
        self.worker
            .host
            .config
            .notify_end(&end.name, run.as_deref(), &summary, error.as_ref())
            .await;
        Ok(())
    }
}

impl Attempts {
    async fn run(
        &self,
        spec: &JobSpec,
        client: Arc<LedgerClient>,
        cancel: &CancellationToken,
    ) -> Result<RemoteOutcome> {
        let folder = tempfile::tempdir()
            .map_err(|error| Error::new(Code::Store, format!("no folder can be made: {error}")))?;
        let preparing = async {
            let code = self.fetch(&spec.code).await?;
            self.worker.admit(&code, spec)?;
            let options = self.worker.options.clone();
            let options =
                spec.unpack(&client.server, code.manifest(), folder.path(), options).await?;
            Ok::<_, Error>((code, options))
        };
        let Some(prepared) = cancel.run_until_cancelled(preparing).await else {
            return Ok(RemoteOutcome::default());
        };
        let (code, mut options) = prepared?;
        if spec.is_check {
            self.job_worker.check(&code, &spec.batch, &options).await?;
            let mut passed = RemoteOutcome::default();
            passed.outcome.status = RowStatus::Done;
            return Ok(passed);
        }
        // Each start of a scheduled job reads its secrets anew, and signs in for itself.
        let batch = if spec.schedule.is_some() { &client.row.run_id.clone() } else { &spec.batch };
        (options.approver, options.cancel) = (client.clone(), cancel.clone());
        let (counting, progress) = (client.clone(), options.progress.clone());
        options.progress = Arc::new(move |news| {
            counting
                .tries
                .fetch_add(matches!(news, Progress::Began { .. }).into(), Ordering::Relaxed);
            progress(news);
        });
        Ok(self.job_worker.run(&code, batch, spec.row.unwrap_or_default(), options, client).await)
    }

    async fn fetch(&self, blob: &BlobRef) -> Result<Macro> {
        let mut macros = self.macros.lock().await;
        if let Some(code) = macros.iter().find(|code| code.digest() == blob.digest) {
            return Ok(code.clone());
        }
        let code = Macro::from_component(blob.fetch(&self.worker.server).await?)?;
        macros.insert(0, code.clone());
        macros.truncate(MAX_MACROS);
        Ok(code)
    }
}

/// Interrupts the run when Temporal has given up on it, or the worker must end.
async fn send_heartbeats(ctx: ActivityContext, cancel: CancellationToken) {
    let beating = async {
        while tokio::time::timeout(HEARTBEAT, ctx.cancelled()).await.is_err() {
            let _ = ctx.record_heartbeat(()).await;
        }
    };
    cancel.run_until_cancelled(beating).await;
    cancel.cancel();
}

/// Leaves out what is too large for a history, or of use only on this machine.
fn fit(delivery: &mut RemoteOutcome, worker: &str) {
    delivery.preview.iter_mut().for_each(|question| question.screenshot = None);
    let RowOutcome { outputs, run, sent, error, .. } = &mut delivery.outcome;
    // It may quote a secret's command line.
    if let Some(error) = error.as_mut().filter(|error| error.code == Code::Secret) {
        error.hint = Some("That worker's own output says how to fix it.".into());
    }
    let left = format!(
        "(too large for Temporal: see `refrain report {}` with the worker {worker})",
        run.as_deref().unwrap_or_default()
    );
    if size_of(outputs) > MAX_OUTPUT_BYTES {
        let share = MAX_OUTPUT_BYTES / outputs.len();
        let large = outputs.values_mut().filter(|value| size_of(value) > share);
        large.for_each(|value| *value = Value::from(left.as_str()));
    }
    if size_of(sent) > MAX_OUTPUT_BYTES / 4 {
        sent.truncate(50);
        sent.iter_mut().for_each(|write| write.url = refrain_language::shorten(&write.url, 1000));
    }
}

impl LedgerClient {
    /// Asks on this machine too. Only the ledger decides, so this returns nothing but a failure.
    async fn relay(&self, question: &Question) -> Error {
        let Some(host) = &self.notifier else { return std::future::pending().await };
        let (server, row, id) = (self.server.clone(), self.row.clone(), question.id.clone());
        let deliver = |answer| async move {
            server.request(&row, &Message::Answer(Reply::new(&id, answer))).await
        };
        let Err(error) =
            host.relay_question(question, question.screenshot.clone(), true, deliver).await;
        error
    }
}

#[async_trait]
impl RemoteIntentLog for LedgerClient {
    async fn intend(&self, run: &str, write: &str) -> Result<()> {
        let (attempt, worker) = (self.attempt, self.server.identity());
        let message = Message::Intend { attempt, worker, run: run.into(), write: write.into() };
        self.server.request(&self.row, &message).await
    }
}

#[async_trait]
impl Approver for LedgerClient {
    async fn ask(&self, question: &Question) -> Result<Answer> {
        // A write in doubt is resolved with `refrain settle` instead.
        if matches!(question.subject, Subject::Outcome { .. }) {
            return Ok(Answer::Absent);
        }
        let mut sent = Box::new(question.clone());
        (sent.screenshot, sent.batch) = (None, sent.batch.take().filter(|_| self.is_in_batch));
        let (attempt, worker) = (self.attempt, self.server.identity());
        let tries = self.tries.load(Ordering::Relaxed);
        self.server
            .request(&self.row, &Message::Ask { attempt, tries, worker, question: sent })
            .await?;
        let reply =
            |ledger: &Ledger| ledger.reply.clone().filter(|own| own.question == question.id);
        let mut reader = self.reader.lock().await;
        tokio::select! {
            read = reader.until(&self.server, |own| own.is_stopped || reply(own).is_some()) => read?,
            error = self.relay(question) => return Err(error),
        }
        match reply(&reader.ledger) {
            Some(reply) => Ok(reply.answer()),
            None if reader.ledger.is_stopped => Err(stopped()),
            None => Err(superseded()),
        }
    }
}
