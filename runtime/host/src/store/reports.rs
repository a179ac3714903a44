//! What only a run's report needs from the store.

use refrain_language::Result;

use super::{Store, from_json, write_private};
use crate::Question;
use crate::trace::FailureDetails;

const FAILURE_FILE: &str = "failure.json";

impl Store {
    pub(crate) fn save_failure(&self, run: &str, details: &FailureDetails) -> Result<()> {
        let json = serde_json::to_vec(details).map_err(|error| self.failure(error))?;
        write_private(&self.run_folder(run).join(FAILURE_FILE), &json)
    }

    /// Empty for a run that was killed, or made by an older version.
    pub(crate) fn failure_details(&self, run: &str) -> FailureDetails {
        let json = std::fs::read(self.run_folder(run).join(FAILURE_FILE)).unwrap_or_default();
        serde_json::from_slice(&json).unwrap_or_default()
    }

    /// A question of any run, unless that has been pruned.
    pub(crate) fn question(&self, id: &str) -> Result<Option<Question>> {
        let sql = "SELECT question FROM questions WHERE id = ?";
        self.query_one(sql, [id], |row| from_json(row, "question"))
    }

    /// A time in this machine's zone, with that zone's offset. SQLite asks the C library for both.
    pub(crate) fn local_time(&self, milliseconds: u64) -> Result<String> {
        let sql = "SELECT datetime(?1, 'unixepoch', 'localtime'), unixepoch(?1, 'unixepoch', 'localtime') - ?1";
        let times = self.query(sql, [milliseconds / 1000], |row| {
            let (time, minutes): (String, i64) = (row.get(0)?, row.get::<_, i64>(1)? / 60);
            let (sign, minutes) = (if minutes < 0 { '-' } else { '+' }, minutes.abs());
            Ok(format!("{time} local time (UTC{sign}{:02}:{:02})", minutes / 60, minutes % 60))
        })?;
        Ok(times.concat())
    }
}
