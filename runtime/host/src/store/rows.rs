//! Which rows of batches are finished.

use std::fs::File;

use refrain_language::{Error, Result, Value};
use rusqlite::TransactionBehavior;
use serde::Deserialize;

use super::{Store, create_folder, from_json};
use crate::digest::Digest;
use crate::{RowOutcome, RowStatus, RunSummary};

/// What a row is known by. `schema-3.sql` says what each is.
#[derive(Default)]
pub(crate) struct RowKeys {
    pub job: String,
    /// If it has been done again, its job before that, which its spellings lead to.
    pub first_job: Option<String>,
    pub written: Digest,
    /// The row's two `batch_kinds`: the job id that `run` would give it, and a digest of its text.
    pub run_job: Digest,
    pub text: Digest,
    pub rest: Digest,
    /// A digest of its key, which is one more spelling, and one of the key's columns. That is a
    /// kind, which keeps rows with other keys from its job.
    pub key: Option<Box<(Digest, Digest)>>,
    /// Its job was begun with other parameters.
    pub is_changed: bool,
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Ending {
    Output {
        name: String,
        value: Value,
        #[serde(default)]
        is_lost: bool,
    },
    Skip(String),
}

impl Store {
    /// Keeps a second process from the same rows, for as long as it is held.
    pub(crate) fn lock_batch(&self, key: &str) -> Result<File> {
        let folder = self.home.join("batches").join(key);
        create_folder(&folder)?;
        let lock = File::open(folder).map_err(|error| self.failure(error))?;
        lock.try_lock().map(|()| lock).map_err(|_| {
            Error::input("another batch of this macro is running, and may have the same rows")
                .hint("Wait for it to end. One batch runs several rows at once with --jobs.")
        })
    }

    /// The job that a row which was written like this has had.
    pub(crate) fn job_as_written(&self, written: Digest) -> Result<Option<String>> {
        let sql = "SELECT job FROM batch_spellings WHERE written = ?";
        self.query_one(sql, [written.to_string()], |row| row.get(0))
    }

    pub(crate) fn has_row(&self, job: &str) -> Result<bool> {
        self.exists("SELECT 1 FROM batch_rows WHERE job = ?", job)
    }

    pub(crate) fn has_kind(&self, job: &str, kind: Digest) -> Result<bool> {
        let sql = "SELECT 1 FROM batch_kinds WHERE kind = ? AND job = ?";
        Ok(self.query_one(sql, [&kind.to_string(), job], |_| Ok(()))?.is_some())
    }

    /// Whether a job is finished, is being worked on, or may have written.
    pub(crate) fn is_begun(&self, job: &str) -> Result<bool> {
        let sql =
            "SELECT 1 FROM batch_rows WHERE job = ?1 AND (run IS NOT NULL OR pruned IS NOT NULL)
            UNION ALL SELECT 1 FROM handovers WHERE job = ?1 LIMIT 1";
        Ok(self.exists(sql, job)?
            || (!self.runs_of(job)?.is_empty()
                && (self.run_under_way(job)?.is_some() || !self.runs_to_resume(job)?.is_empty())))
    }

    /// From now on, a run of one of these jobs that ends well finishes its row.
    pub(crate) fn begin_rows<'a>(
        &self,
        scope: &str,
        keys: impl Iterator<Item = &'a RowKeys>,
    ) -> Result<()> {
        let mut database = self.database.lock();
        let insert = || -> rusqlite::Result<()> {
            let transaction = database.transaction_with_behavior(TransactionBehavior::Immediate)?;
            for RowKeys { job, first_job, written, run_job, text, rest, key, is_changed } in keys {
                let first_job = first_job.as_ref().unwrap_or(job);
                let [written, run_job, text, rest] =
                    &[written, run_job, text, rest].map(Digest::to_string);
                let sql = "INSERT INTO batch_rows (job, scope, rest) VALUES (?, ?, ?)
                    ON CONFLICT (job) DO UPDATE SET rest = excluded.rest WHERE run IS NULL";
                transaction.prepare_cached(sql)?.execute([job, scope, rest])?;
                let sql = "INSERT OR REPLACE INTO batch_spellings VALUES (?, ?)";
                let mut spelling = transaction.prepare_cached(sql)?;
                let sql = "INSERT OR IGNORE INTO batch_kinds VALUES (?, ?)";
                let mut kind = transaction.prepare_cached(sql)?;
                spelling.execute([written, first_job])?;
                if !is_changed {
                    kind.execute([run_job, job])?;
                    kind.execute([text, job])?;
                }
                if let Some((key, columns)) = key.as_deref() {
                    spelling.execute([&key.to_string(), first_job])?;
                    kind.execute([&columns.to_string(), first_job])?;
                }
            }
            transaction.commit()
        };
        insert().map_err(|error| super::sql_failure(&self.home, error))
    }

    /// For a dry run that came to its end with nothing done.
    pub(crate) fn reopen_row(&self, run: &str) -> Result<()> {
        let sql = "UPDATE batch_rows SET run = NULL WHERE job = (SELECT job FROM runs WHERE id = ?1) AND run = ?1";
        self.execute(sql, [run]).map(drop)
    }

    pub(super) fn note_pruned(&self, run: &str) -> Result<()> {
        let sql =
            "UPDATE batch_rows SET pruned = ?1 WHERE job = (SELECT job FROM runs WHERE id = ?1)";
        self.execute(sql, [run]).map(drop)
    }

    pub(crate) fn pruned_run(&self, job: &str) -> Result<Option<String>> {
        let sql = "SELECT pruned FROM batch_rows WHERE job = ?";
        Ok(self.query_one(sql, [job], |row| row.get(0))?.flatten())
    }

    /// The jobs of a macro's rows that have been begun and not finished, once with each of their kinds.
    pub(crate) fn begun_rows(&self, scope: &str) -> Result<Vec<(String, String)>> {
        let sql = "SELECT job, kind FROM batch_rows JOIN batch_kinds USING (job) WHERE scope = ? AND run IS NULL
            AND EXISTS (SELECT 1 FROM runs WHERE runs.job = batch_rows.job)";
        self.query(sql, [scope], |row| row.try_into())
    }

    /// The runs of the other rows, in any round, that have this job's parameters and stopped after a write.
    pub(crate) fn equal_rows_to_resume(&self, job: &str) -> Result<Vec<RunSummary>> {
        let sql = "SELECT job FROM batch_kinds JOIN batch_rows USING (job) WHERE kind = ?1 AND job != ?1 AND run IS NULL";
        let equal_rows: Vec<String> = self.query(sql, [job], |row| row.get(0))?;
        Ok(equal_rows
            .iter()
            .map(|job| self.runs_to_resume(job))
            .collect::<Result<Vec<_>>>()?
            .concat())
    }

    pub(crate) fn finished_row(&self, keys: &RowKeys) -> Result<Option<RowOutcome>> {
        let sql = "SELECT run, ending, rest FROM batch_rows WHERE job = ? AND run IS NOT NULL";
        self.query_one(sql, [&keys.job], |row| {
            let mut outcome = RowOutcome::new(RowStatus::Done, row.get("run")?);
            for ending in from_json::<Vec<Ending>>(row, "ending")? {
                match ending {
                    Ending::Output { name, value, is_lost } => {
                        outcome.lost_outputs.retain(|lost| *lost != name);
                        outcome.lost_outputs.extend(is_lost.then(|| name.clone()));
                        outcome.outputs.insert(name, value);
                    }
                    Ending::Skip(reason) => {
                        (outcome.status, outcome.skipped) = (RowStatus::Skipped, Some(reason));
                    }
                }
            }
            Ok(RowOutcome {
                is_earlier: true,
                is_changed: keys.is_changed,
                was_different: row.get::<_, String>("rest")? != keys.rest.to_string(),
                ..outcome
            })
        })
    }

    pub(crate) fn runs_of(&self, job: &str) -> Result<Vec<String>> {
        self.query("SELECT id FROM runs WHERE job = ?", [job], |row| row.get(0))
    }

    /// A run of this job that some process is working on.
    pub(crate) fn run_under_way(&self, job: &str) -> Result<Option<String>> {
        let sql = "SELECT id FROM runs WHERE job = ? AND status = 'running'";
        let runs: Vec<String> = self.query(sql, [job], |row| row.get(0))?;
        for run in runs {
            if self.is_alive(&run)? {
                return Ok(Some(run));
            }
        }
        Ok(None)
    }
}
