//! Makes a run's journal that of its patched macro, so that a replay and a resume follow the patch.

use refrain_language::Result;
use rusqlite::params;

use super::{Journal, Json, Moment, Store, write_private};
use crate::Macro;
use crate::call::{Call, Reply};

/// A call that has had its reply, as the macro saw both.
#[derive(Clone)]
pub(crate) struct PastCall {
    pub call: Call,
    /// For a step, its number.
    pub number: Option<u32>,
    /// No callee made it.
    pub is_own: bool,
    pub reply: Reply,
}

/// A file in a run's folder.
const WRITTEN_AHEAD: &str = "written-ahead";

impl Store {
    /// Whether a write was made by hand that a later step of the run would make again.
    pub(crate) fn is_written_ahead(&self, run: &str) -> Result<bool> {
        self.run_folder(run).join(WRITTEN_AHEAD).try_exists().map_err(|error| self.failure(error))
    }
}

impl Journal {
    pub fn set_written_ahead(&self, is_ahead: bool) -> Result<()> {
        let path = self.store.run_folder(&self.run).join(WRITTEN_AHEAD);
        match (self.store.is_written_ahead(&self.run)?, is_ahead) {
            (false, true) => write_private(&path, b""),
            (true, false) => std::fs::remove_file(path).map_err(|error| self.store.failure(error)),
            _ => Ok(()),
        }
    }

    /// Replaces the macro and the calls from `first` on, all at once. `moved` gives the new position
    /// of each old call, which its writes follow.
    pub fn replace_macro(
        &self,
        code: &Macro,
        calls: &[PastCall],
        first: usize,
        moved: &[u32],
    ) -> Result<()> {
        let (store, run) = (&self.store, &self.run);
        store.keep_macro(code)?;
        store.keep_source_files(code);
        let writes = store.writes(run)?;
        let new_position = |old: u32| moved.get(old as usize).copied().unwrap_or(old);
        // A resume needs only the last write's checkpoints.
        let last = writes.iter().filter(|write| write.is_once()).map(|write| write.position).max();
        if let Some(last) = last.filter(|last| new_position(*last) != *last) {
            let (before, after) =
                (self.checkpoint(last, Moment::Before)?, self.checkpoint(last, Moment::After)?);
            for (moment, checkpoint) in [(Moment::Before, before), (Moment::After, after)] {
                checkpoint
                    .map(|own| self.save_checkpoint(new_position(last), moment, &own))
                    .transpose()?;
            }
        }
        let rows = calls[first..].iter().map(|past| self.call_row(&past.call));
        let rows = rows.collect::<Result<Vec<_>>>()?;
        let replace = || {
            let mut database = store.database.lock();
            let all = database.transaction()?;
            all.execute("UPDATE runs SET digest = ? WHERE id = ?", params![code.digest(), run])?;
            let sql = "UPDATE calls SET is_superseded = 1 WHERE run = ? AND position >= ?";
            all.execute(sql, params![run, first])?;
            for ((position, past), (json, summary, digest)) in
                calls.iter().enumerate().skip(first).zip(rows)
            {
                let (reply, is_observation) =
                    (self.masker.conceal_reply(&past.reply), past.call.is_observation());
                all.execute(
                    "INSERT INTO calls (run, position, step, summary, call, digest, is_observation, began_ms, reply) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
                    params![run, position, past.number, summary, Json(&json), digest, is_observation, reply.at_ms, Json(&reply)],
                )?;
            }
            for write in &writes {
                let position = new_position(write.position);
                let step = calls.get(position as usize).and_then(|past| past.number);
                let sql = "UPDATE writes SET position = ?, step = ? WHERE id = ?";
                all.execute(sql, params![position, step.unwrap_or(write.step), write.id])?;
            }
            all.commit()
        };
        replace().map_err(|error| store.failure(error))
    }
}
