//! Which rows of batches are finished.

use std::fs::File;

use refrain_flow::{Error, Result, Value};
use serde::Deserialize;

use super::{Store, create_folder, from_json};
use crate::{RowOutcome, RowStatus};

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Ending {
    Output { name: String, value: Value },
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
                .hint("Let it end. One batch runs several rows at once with --jobs.")
        })
    }

    /// From now on, a run of this job that ends well finishes its row.
    pub(crate) fn begin_row(&self, job: &str) -> Result<()> {
        self.execute("INSERT OR IGNORE INTO batch_rows (job) VALUES (?)", [job]).map(drop)
    }

    pub(crate) fn finished_row(&self, job: &str) -> Result<Option<RowOutcome>> {
        let sql = "SELECT run, ending FROM batch_rows WHERE job = ? AND run IS NOT NULL";
        let outcomes = self.query(sql, [job], |row| {
            let mut outcome = RowOutcome::new(RowStatus::Done, row.get("run")?);
            for ending in from_json::<Vec<Ending>>(row, "ending")? {
                match ending {
                    Ending::Output { name, value } => drop(outcome.outputs.insert(name, value)),
                    Ending::Skip(reason) => {
                        (outcome.status, outcome.skipped) = (RowStatus::Skipped, Some(reason));
                    }
                }
            }
            Ok(RowOutcome { is_earlier: true, ..outcome })
        });
        Ok(outcomes?.pop())
    }

    /// A run of this job that some process is working on.
    pub(crate) fn run_under_way(&self, job: &str) -> Result<Option<String>> {
        let sql = "SELECT id FROM runs WHERE job = ? AND status = 'running'";
        let runs: Vec<String> = self.query(sql, [job], |row| row.get(0))?;
        Ok(runs.into_iter().find(|run| self.is_alive(run)))
    }
}
