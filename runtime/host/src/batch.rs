//! One macro over many rows. Each row is an ordinary run, with a context, a gate and a journal of its own.

mod approvals;
mod dispatcher;
mod entries;
mod identity;
mod outcome;
mod pool;
mod row;
mod rows;
mod setup;
mod worker;

use std::collections::{BTreeSet, HashMap};
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

pub use approvals::BatchRows;
pub(crate) use dispatcher::already_dispatched;
pub use dispatcher::{Dispatcher, RemoteJob, RemoteOutcome};
use entries::RowEntry;
use futures_util::StreamExt;
pub use outcome::{RowOutcome, RowStatus};
use parking_lot::Mutex;
use refrain_browser::KeptContext;
use refrain_language::format::Learned;
use refrain_language::{Code, Error, Result};
pub(crate) use rows::RowNote;
pub use rows::{PackedRow, Row};
pub use worker::JobWorker;

use crate::history::RowLabel;
use crate::run::prepare;
use crate::sandbox::Loaded;
use crate::secrets::Vault;
use crate::{Host, Macro, Masker, Question, RunOptions, new_id, sha256};

#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct BatchSettings {
    /// How many rows run at once.
    pub jobs: usize,
    /// The least time between two rows on one site.
    pub interval: Duration,
    /// It stops after this many rows in a row have failed. 0 never does.
    pub max_failures: u32,
    /// A gate's question shows the rows that are left, and its answer is for all of them.
    pub asks_once: bool,
    /// Rows that were finished in another round are done again.
    pub round: Option<String>,
    /// The folder that the rows' files are relative to.
    pub files_from: PathBuf,
    /// The columns by which a row is known, in place of its parameters.
    /// [`sheet::read_for`](crate::sheet::read_for) reads them.
    pub key: Vec<String>,
    /// An invalid row is reported as such, and does not stop the others.
    pub skips_invalid: bool,
    /// The numbers of the only rows to run. By default, all are.
    pub rows: BTreeSet<u32>,
    /// Those of `rows` that are finished, or were corrected after a write, are done anew.
    pub again: bool,
    /// By the rows' numbers.
    pub(crate) notes: HashMap<u32, RowNote>,
}

impl Default for BatchSettings {
    fn default() -> Self {
        Self {
            jobs: 1,
            interval: Duration::ZERO,
            max_failures: 5,
            asks_once: false,
            round: None,
            files_from: PathBuf::new(),
            key: Vec::new(),
            skips_invalid: false,
            rows: BTreeSet::new(),
            again: false,
            notes: HashMap::new(),
        }
    }
}

impl BatchSettings {
    fn includes(&self, row: u32) -> bool {
        self.rows.is_empty() || self.rows.contains(&row)
    }

    pub(crate) fn may_be_invalid(&self, row: u32) -> bool {
        self.skips_invalid || !self.includes(row)
    }
}

/// How a batch ended. The rows' outcomes were reported while it ran.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct BatchEnd {
    /// Why it began no more rows.
    pub stop: Option<Error>,
    /// What a dry run would have asked.
    pub preview: Option<Question>,
    /// What the first row that ended well has learned for the flow.
    pub learned: Option<Learned>,
    /// The runs of this macro's earlier batches that stopped after a write, and whose rows are not among these.
    pub strays: Vec<String>,
}

/// A batch whose rows have all been checked.
pub struct Batch<'a> {
    host: &'a Host,
    code: &'a Macro,
    options: RunOptions,
    shared: Arc<BatchState>,
    /// The contexts that rows have left for later ones. `None` if they are not to be reused.
    kept: Mutex<Option<Vec<KeptContext>>>,
    _lock: Option<std::fs::File>,
}

/// The state that all the rows' runs share.
pub(crate) struct BatchState {
    /// What its runs are listed under. A worker's rows have none.
    id: Option<String>,
    pub digest: String,
    pub loaded: Loaded,
    pub vault: Vault,
    pub pool: Arc<pool::Pool>,
    settings: BatchSettings,
    entries: Vec<RowEntry>,
    approvals: approvals::BatchApprovals,
    setups: Arc<setup::SetUps>,
    progress: Mutex<BatchProgress>,
}

#[derive(Default)]
struct BatchProgress {
    /// By entry, whether it has no more questions to come.
    is_settled: Vec<bool>,
    failures: u32,
    end: BatchEnd,
}

/// What a run needs from its batch, for one attempt at one row.
pub(crate) struct RowContext {
    pub batch: Arc<BatchState>,
    index: usize,
    questions: Mutex<approvals::RowQuestions>,
    sharing: Mutex<setup::Sharing>,
    /// The context that its run may take over, and afterwards the one that its run has left.
    pub kept: Mutex<Option<KeptContext>>,
}

impl Host {
    /// Checks every row and fetches the secrets. No browser starts.
    pub async fn prepare_batch<'a>(
        &'a self,
        code: &'a Macro,
        rows: Vec<Row>,
        options: &RunOptions,
        settings: BatchSettings,
    ) -> Result<Batch<'a>> {
        let rows = rows.into_iter().map(PackedRow::from).collect();
        self.prepare_packed_batch(code, rows, options, settings).await
    }

    /// As [`prepare_batch`](Self::prepare_batch), for the rows of [`sheet::read_packed`](crate::sheet::read_packed).
    pub async fn prepare_packed_batch<'a>(
        &'a self,
        code: &'a Macro,
        rows: Vec<PackedRow>,
        options: &RunOptions,
        settings: BatchSettings,
    ) -> Result<Batch<'a>> {
        let manifest = code.manifest();
        if settings.jobs > 1 && options.launch.profile.is_some() {
            return Err(Error::input("a saved profile has one browser with one login, so its rows run one at a time")
                .hint("Leave out --jobs, or sign in within the flow and mark the end of that with `setup: done`."));
        }
        if options.trace.is_some() {
            return Err(Error::input("a batch cannot use a single trace")
                .hint("Trace one row with `refrain run`."));
        }
        let checked = entries::check(manifest, rows, options, &settings)?;
        prepare::check_grants(&self.store, code)?;
        prepare::check_options(manifest, options)?;
        let loaded = self.sandbox.load(code)?;
        let vault = match options.courier {
            Some(_) => Vault::default(),
            None => self.open_vault(manifest, options.base.as_ref(), options).await?,
        };
        let base = serde_json::json!(options.base.as_ref().or(manifest.base.as_ref()));
        let scope = sha256(serde_json::json!([manifest.name, base]).to_string());
        let lock = self
            .store
            .lock_batch(&sha256(serde_json::json!([scope, settings.round]).to_string()))?;
        let mut entries = checked.identify(&self.store, &vault.masker, &scope, &base)?;
        let strays = entries::find_strays(&self.store, &scope, &mut entries)?;
        let valid = entries.iter().filter(|entry| entry.fault.is_none());
        self.store.begin_rows(&scope, valid.map(|entry| &entry.keys))?;
        let end = BatchEnd { strays, ..BatchEnd::default() };
        let shared = BatchState {
            id: Some(new_id()),
            digest: code.digest().into(),
            loaded,
            vault,
            pool: pool::Pool::new(settings.interval).into(),
            progress: Mutex::new(BatchProgress {
                is_settled: vec![false; entries.len()],
                end,
                failures: 0,
            }),
            setups: setup::SetUps::new(options.launch.profile.is_none()).into(),
            approvals: approvals::BatchApprovals::new(manifest, &options.params),
            settings,
            entries,
        };
        Ok(Batch {
            host: self,
            code,
            options: options.clone(),
            shared: Arc::new(shared),
            kept: Mutex::new(Some(Vec::new())),
            _lock: Some(lock),
        })
    }
}

impl Batch<'_> {
    /// Hides the macro's secrets, for whatever is written of the rows.
    pub fn masker(&self) -> &Masker {
        &self.shared.vault.masker
    }

    /// Runs the unfinished rows. `report` gets each row's index and outcome, starting with the rows
    /// that earlier batches settled. If it fails, no more rows begin.
    pub async fn run(
        &self,
        report: &(dyn Fn(usize, RowOutcome) -> Result<()> + Sync),
    ) -> Result<BatchEnd> {
        // A caller keeps every outcome, and a map that has grown has room for three times as much.
        let report = |index, outcome: RowOutcome| {
            report(index, RowOutcome { outputs: outcome.outputs.into_iter().collect(), ..outcome })
        };
        let shared = &self.shared;
        let mut left = Vec::new();
        for (index, entry) in shared.entries.iter().enumerate() {
            let is_included = shared.settings.includes(entry.row.number);
            match self.plan(entry)? {
                row::RowPlan::Settled(outcome) if is_included || entry.fault.is_none() => {
                    report(index, *outcome)?;
                }
                _ if is_included => {
                    left.push(index);
                    continue;
                }
                _ => {}
            }
            shared.progress.lock().is_settled[index] = true;
        }
        left.truncate(if self.options.dry_run { 1 } else { usize::MAX });
        if self.options.courier.is_some() {
            shared.setups.open();
        }
        let each = async |index: usize| {
            // The first row runs alone until it is known whether its sign-in can be shared.
            shared.setups.admit().await;
            if self.options.cancel.is_cancelled() || shared.progress.lock().end.stop.is_some() {
                return shared.setups.open();
            }
            let outcome = self.run_row(index).await;
            self.count(index, &outcome);
            shared.setups.open();
            if let Err(error) = report(index, outcome) {
                shared.progress.lock().end.stop.get_or_insert(error);
            }
        };
        futures_util::stream::iter(left)
            .for_each_concurrent(shared.settings.jobs.max(1), each)
            .await;
        self.kept.lock().iter_mut().for_each(Vec::clear);
        shared.pool.browser.close().await;
        self.host.store.sweep_checkpoints();
        let mut end = std::mem::take(&mut shared.progress.lock().end);
        if self.options.cancel.is_cancelled() {
            end.stop = Some(Error::new(Code::Interrupted, "the batch was interrupted"));
        }
        Ok(end)
    }

    /// Counts an outcome, and stops the batch on an error that every later row would hit too.
    fn count(&self, index: usize, outcome: &RowOutcome) {
        let (mut progress, settings) = (self.shared.progress.lock(), &self.shared.settings);
        progress.is_settled[index] = true;
        let Some(error) = &outcome.error else { return progress.failures = 0 };
        // A denial says nothing about the health of the site or the flow.
        progress.failures += u32::from(error.code != Code::Denied);
        let stop = match error.code {
            Code::ApprovalRequired | Code::Store | Code::NoBrowser => error.clone(),
            Code::Denied if self.shared.approvals.is_refused() => error.clone(),
            code if settings.max_failures > 0 && progress.failures >= settings.max_failures => {
                Error::new(code, format!("{} rows in a row have failed", progress.failures))
                    .hint("Fix the cause and give the command again, or raise --max-failures.")
            }
            _ => return,
        };
        progress.end.stop.get_or_insert(stop);
    }
}

impl RowContext {
    pub fn job(&self) -> &str {
        &self.batch.entries[self.index].keys.job
    }

    pub fn label(&self) -> Option<RowLabel> {
        let id = self.batch.id.clone()?;
        Some(RowLabel { id, row: self.number(), rows: self.batch.entries.len() })
    }

    /// Whether its batch runs one row at a time. A worker's rows are not one batch.
    pub fn is_alone(&self) -> bool {
        self.batch.id.is_some() && self.batch.settings.jobs <= 1
    }

    fn number(&self) -> u32 {
        self.batch.entries[self.index].row.number
    }
}
