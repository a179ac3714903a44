//! Runs rows that come from other machines, each as a batch of one, in one warm browser.

use std::sync::Arc;
use std::time::Duration;

use indexmap::IndexMap;
use refrain_language::{Code, Error, Result};

use super::approvals::BatchApprovals;
use super::entries::RowEntry;
use super::pool::Pool;
use super::setup::SetUps;
use super::{Batch, BatchProgress, BatchSettings, BatchState, RemoteOutcome, Row, RowOutcome};
use crate::run::prepare;
use crate::sandbox::Loaded;
use crate::secrets::Vault;
use crate::store::{RowKeys, WORKER_JOB, WriteRecord};
use crate::{Host, Macro, RemoteIntentLog, RunOptions, new_id};

/// The batches whose code, secrets and sign-ins are kept ready.
const MAX_PREPARED: usize = 8;
/// A secret's command may wait for input that never comes, and would block the other rows.
const SECRETS_TIMEOUT: Duration = Duration::from_secs(60);

/// Runs the jobs that a [`Dispatcher`](crate::Dispatcher) sends.
pub struct JobWorker {
    host: Arc<Host>,
    pool: Arc<Pool>,
    trusts_all: bool,
    /// Least recently used first.
    cache: tokio::sync::Mutex<IndexMap<String, PreparedMacro>>,
}

#[derive(Clone)]
struct PreparedMacro {
    loaded: Loaded,
    vault: Vault,
    setups: Arc<SetUps>,
}

impl JobWorker {
    /// Fails if no browser can be started with these options.
    pub async fn open(host: Arc<Host>, options: &RunOptions) -> Result<Self> {
        let pool = Arc::new(Pool::new(Duration::ZERO));
        if options.launch.profile.is_none() {
            pool.browser.get(&options.launch).await?;
        }
        Ok(Self { host, pool, trusts_all: false, cache: Default::default() })
    }

    /// Lets it run macros that have no grant in the host's store, with all that they ask for.
    #[must_use]
    pub fn trusting_all(self) -> Self {
        Self { trusts_all: true, ..self }
    }

    /// Rows that name the same `batch`, macro and base may share a sign-in.
    pub async fn run(
        &self,
        code: &Macro,
        batch: &str,
        number: u32,
        mut options: RunOptions,
        intent_log: Arc<dyn RemoteIntentLog>,
    ) -> RemoteOutcome {
        (options.intent_log, options.is_trusted) = (Some(intent_log), self.trusts_all);
        let prepared =
            match options.cancel.run_until_cancelled(self.prepared(code, batch, &options)).await {
                None => return RemoteOutcome::default(),
                Some(Ok(prepared)) => prepared,
                Some(Err(error)) => {
                    return RemoteOutcome {
                        outcome: RowOutcome::failed(None, error),
                        ..Default::default()
                    };
                }
            };
        // Use a new job id: only the dispatcher knows whether this row was tried before.
        let keys =
            RowKeys { job: format!("{WORKER_JOB}{}{}", new_id(), new_id()), ..RowKeys::default() };
        let job = keys.job.clone();
        let row = Row { number, params: std::mem::take(&mut options.params), rest: String::new() };
        let shared = Arc::new(BatchState {
            id: None,
            digest: code.digest().into(),
            loaded: prepared.loaded,
            vault: prepared.vault,
            pool: self.pool.clone(),
            settings: BatchSettings::default(),
            entries: vec![RowEntry::new(row, keys)],
            approvals: BatchApprovals::new(code.manifest(), &[]),
            setups: prepared.setups.clone(),
            progress: BatchProgress { is_settled: vec![false], ..BatchProgress::default() }.into(),
        });
        let (cancel, is_dry_run) = (options.cancel.clone(), options.dry_run);
        if cancel.run_until_cancelled(prepared.setups.admit()).await.is_none() {
            prepared.setups.open();
            return RemoteOutcome::default();
        }
        let batch =
            Batch { host: &self.host, code, options, shared, kept: None.into(), _lock: None };
        let outcome = batch.run_row(0).await;
        prepared.setups.open();
        // A journal that cannot be read may hold a write that took effect.
        let (has_written, is_partly_done) = self.writes_of(&job).map_or((true, true), |writes| {
            (!writes.is_empty(), writes.iter().any(|write| write.took_effect == Some(true)))
        });
        let preview = batch.shared.progress.lock().end.preview.take();
        let is_rehearsal = is_dry_run && !has_written;
        RemoteOutcome { outcome, has_written, is_partly_done, is_rehearsal, preview }
    }

    /// Makes the checks that come before a run: of its parameters, grants and secrets.
    pub async fn check(&self, code: &Macro, batch: &str, options: &RunOptions) -> Result<()> {
        prepare::inputs(code.manifest(), options)?;
        self.prepared(code, batch, options).await.map(drop)
    }

    pub async fn close(&self) {
        self.pool.browser.close().await;
        self.host.store.sweep_checkpoints();
    }

    /// The job's writes that were sent and must not be repeated.
    fn writes_of(&self, job: &str) -> Result<Vec<WriteRecord>> {
        let store = &self.host.store;
        let writes: Result<Vec<_>> =
            store.runs_of(job)?.iter().map(|run| store.writes(run)).collect();
        let writes = writes?.into_iter().flatten();
        Ok(writes.filter(|write| write.is_once() && write.has_left()).collect())
    }

    async fn prepared(
        &self,
        code: &Macro,
        batch: &str,
        options: &RunOptions,
    ) -> Result<PreparedMacro> {
        // Before its secrets are fetched.
        if !self.trusts_all {
            prepare::check_grants(&self.host.store, code)?;
        }
        prepare::check_options(code.manifest(), options)?;
        let key = serde_json::json!([batch, code.digest(), options.base]).to_string();
        let mut cache = self.cache.lock().await;
        let prepared = match cache.shift_remove(&key) {
            Some(prepared) => prepared,
            None => {
                // Compiling can take long enough for the rows that are under way to seem lost.
                let (host, own) = (self.host.clone(), code.clone());
                let loaded = tokio::task::spawn_blocking(move || host.sandbox.load(&own)).await;
                self.host.store.sweep_checkpoints();
                let opening = self.host.open_vault(code.manifest(), options.base.as_ref(), options);
                let late = |_| {
                    let seconds = SECRETS_TIMEOUT.as_secs();
                    Error::new(Code::Secret, format!("the secrets were not available within {seconds} s"))
                        .hint("Unlock the keychain, and check that no secret's command is waiting for input.")
                };
                PreparedMacro {
                    loaded: loaded
                        .map_err(|error| Error::new(Code::Macro, error.to_string()))??,
                    vault: tokio::time::timeout(SECRETS_TIMEOUT, opening).await.map_err(late)??,
                    setups: Arc::new(SetUps::new(options.launch.profile.is_none())),
                }
            }
        };
        if cache.len() == MAX_PREPARED {
            cache.shift_remove_index(0);
        }
        cache.insert(key, prepared.clone());
        Ok(prepared)
    }
}
