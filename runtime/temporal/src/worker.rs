//! A process that takes rows from Temporal, and what it agrees to run.

use std::sync::Arc;
use std::time::Duration;

use refrain_host::{Host, JobWorker, Macro, RowOutcome, RunOptions};
use refrain_language::{Code, Error, Result};
use temporalio_common::worker::WorkerDeploymentOptions;
use temporalio_sdk::runtime::RuntimeOptions;
use temporalio_sdk::runtime::worker_tuner::{FixedSizeSlotSupplier, TunerHolder};
use temporalio_sdk::{Runtime, WorkerOptions};
use url::Url;

use crate::Server;
use crate::attempt::{Attempts, HEARTBEAT};
use crate::blob::PieceWorkflow;
use crate::job_spec::JobSpec;
use crate::server::failure;
use crate::workflow::RowWorkflow;

/// Once the worker is told to end, its rows have this long before they are interrupted.
const DRAIN: Duration = Duration::from_secs(25);
/// How long a row's next event waits for the worker that handled its last.
const STICKY: Duration = Duration::from_secs(2);
const WORKFLOW_SLOTS: usize = 16;

#[derive(Clone)]
#[non_exhaustive]
pub struct Worker {
    pub server: Server,
    pub host: Arc<Host>,
    /// This machine's browser, proxies and secrets. Their `cancel` ends the worker.
    pub options: RunOptions,
    pub queue: String,
    /// How many rows it runs at once.
    pub jobs: usize,
    /// It runs any macro, with any base and `allow`. Otherwise a macro needs a grant in this host's store.
    pub trusts_all: bool,
    /// The bases that a submitter may use instead of a macro's own.
    pub bases: Vec<Url>,
    /// Hears how each attempt ended.
    pub tell: Arc<dyn Fn(&RowOutcome) + Send + Sync>,
}

impl Worker {
    pub fn new(server: Server, queue: &str, host: Arc<Host>, options: RunOptions) -> Self {
        let (queue, tell) = (queue.into(), Arc::new(|_: &RowOutcome| ()));
        Self { server, host, options, queue, jobs: 1, trusts_all: false, bases: Vec::new(), tell }
    }

    /// Calls `ready` with its name, and runs until it is cancelled.
    pub async fn run(self, ready: impl FnOnce(&str)) -> Result<()> {
        if self.jobs > 1 && self.options.launch.profile.is_some() {
            return Err(Error::input(
                "a saved profile has one browser with one login, so its rows run one at a time",
            )
            .hint("Pass --jobs 1."));
        }
        let job_worker = JobWorker::open(self.host.clone(), &self.options).await?;
        let job_worker =
            Arc::new(if self.trusts_all { job_worker.trusting_all() } else { job_worker });
        let settings =
            RuntimeOptions::builder().heartbeat_interval(None).build().map_err(failure)?;
        let runtime = Runtime::from_current_tokio(settings).map_err(failure)?;
        let options = || {
            let slots = FixedSizeSlotSupplier::new;
            let tuner = TunerHolder::builder()
                .workflow_task_slot_supplier(slots(WORKFLOW_SLOTS))
                .activity_task_slot_supplier(slots(self.jobs))
                .local_activity_task_slot_supplier(slots(1))
                .nexus_task_slot_supplier(slots(1));
            let build = concat!("refrain-", env!("CARGO_PKG_VERSION"));
            WorkerOptions::new(self.queue.clone())
                .deployment_options(WorkerDeploymentOptions::from_build_id(build.into()))
                .tuner(tuner.build())
                .sticky_queue_schedule_to_start_timeout(STICKY)
                .max_heartbeat_throttle_interval(HEARTBEAT)
                .graceful_shutdown_period(DRAIN)
        };
        // Use two Temporal workers, so that ledgers are still served while the activities drain.
        let attempts = Attempts {
            worker: self.clone(),
            job_worker: job_worker.clone(),
            macros: Default::default(),
        };
        let for_ledgers = options().register_workflow::<RowWorkflow>().map_err(failure)?;
        let for_ledgers = for_ledgers.register_workflow::<PieceWorkflow>().map_err(failure)?;
        let begin = |own| {
            temporalio_sdk::Worker::new(&runtime, self.server.client.clone(), own).map_err(failure)
        };
        let mut rows = begin(options().register_activities(attempts).build())?;
        let mut ledgers = begin(for_ledgers.build())?;
        let (end_rows, end_ledgers) = (rows.shutdown_handle(), ledgers.shutdown_handle());
        ready(&self.server.identity());
        let running = async {
            tokio::try_join!(async { rows.run().await.inspect(|()| end_ledgers()) }, ledgers.run())
        };
        let ending = async {
            self.options.cancel.cancelled().await;
            end_rows();
            // Temporal may be away, and then no report can be made.
            tokio::time::sleep(DRAIN * 2).await;
        };
        let ended = tokio::select! {
            ended = running => ended.map(drop).map_err(failure),
            () = ending => Err(failure("the worker could not shut down cleanly")),
        };
        job_worker.close().await;
        ended
    }

    /// Whoever can reach Temporal can submit, so the worker's owner says what gets its secrets.
    pub(crate) fn admit(&self, code: &Macro, spec: &JobSpec) -> Result<()> {
        let (manifest, base) = (code.manifest(), spec.base.as_ref());
        if self.trusts_all {
            return Ok(());
        }
        if !spec.allow.is_empty() {
            return Err(Error::new(
                Code::GrantRequired,
                "no one has granted what --allow permits",
            )
            .hint(
                "Put its patterns in the macro's `allow`, and add that on the worker's machine.",
            ));
        }
        if !self.host.store.ungranted(code)?.is_empty() {
            let why = format!(
                "no one has granted the macro “{}” (sha256:{})",
                manifest.name,
                code.digest()
            );
            return Err(Error::new(Code::GrantRequired, why)
                .hint("On that machine, run `refrain macro add` with it, or start the worker with --trust."));
        }
        match base.filter(|base| manifest.base.as_ref() != Some(base) && !self.bases.contains(base))
        {
            Some(base) => Err(Error::new(
                Code::GrantRequired,
                format!("no one has allowed {base} as a macro's base"),
            )
            .hint(format!("Start the worker with `--base {base}`."))),
            None => Ok(()),
        }
    }
}
