//! The jobs that were dispatched to other machines, and have no known outcome yet.

use refrain_language::{Result, Value};
use rusqlite::params;
use serde_json::json;

use super::{Json, Store};
use crate::RowOutcome;

/// `schema-3.sql` says what each is.
pub(crate) struct DispatchRecord {
    pub key: String,
    pub place: String,
    pub has_arrived: bool,
}

impl Store {
    pub(crate) fn dispatch_of(&self, job: &str) -> Result<Option<DispatchRecord>> {
        let sql = "SELECT key, place, has_arrived FROM handovers WHERE job = ?";
        self.query_one(sql, [job], |row| {
            Ok(DispatchRecord { key: row.get(0)?, place: row.get(1)?, has_arrived: row.get(2)? })
        })
    }

    pub(crate) fn save_dispatch(&self, job: &str, record: &DispatchRecord) -> Result<()> {
        let DispatchRecord { key, place, has_arrived } = record;
        let sql = "INSERT OR REPLACE INTO handovers VALUES (?, ?, ?, ?)";
        self.execute(sql, params![job, key, place, has_arrived]).map(drop)
    }

    pub(crate) fn remove_dispatch(&self, job: &str) -> Result<()> {
        self.execute("DELETE FROM handovers WHERE job = ?", [job]).map(drop)
    }

    /// Returns `(job, kind, place)` for each kind of each dispatched job.
    pub(crate) fn dispatched_jobs(&self) -> Result<Vec<(String, String, String)>> {
        let sql = "SELECT job, job, place FROM handovers
            UNION SELECT job, kind, place FROM batch_kinds JOIN handovers USING (job)";
        self.query(sql, [], |row| row.try_into())
    }

    /// Finishes a row as the trigger does for a run on this machine.
    pub(crate) fn finish_row(&self, job: &str, outcome: &RowOutcome) -> Result<()> {
        let output = |(name, value)| {
            let is_lost = outcome.lost_outputs.contains(name);
            json!({ "output": { "name": name, "value": value, "is_lost": is_lost } })
        };
        let skip = outcome.skipped.iter().map(|reason| json!({ "skip": reason }));
        let ending: Vec<Value> = outcome.outputs.iter().map(output).chain(skip).collect();
        let sql = "UPDATE batch_rows SET run = ?, ending = ? WHERE job = ? AND run IS NULL";
        let run = outcome.run.as_deref().unwrap_or_default();
        self.execute(sql, params![run, Json(&ending), job]).map(drop)
    }
}
