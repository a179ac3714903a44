//! Which runs have tried a job under a key, and whether one has done it.
//!
//! Each key has a file that is only added to, and that outlives its runs. A run's id is one line, and
//! the same with [`DONE`] another. Whoever tries the job holds a lock on the file.

use std::fs::{File, TryLockError};
use std::io::Write;
use std::os::unix::fs::OpenOptionsExt;

use refrain_language::Result;

use super::{RunStatus, Store, create_folder};

const DONE: &str = " done";

pub(crate) enum Claim {
    /// By this run.
    Done(String),
    /// Another process is at it.
    Busy,
    Ours(KeyLock),
}

pub(crate) struct KeyLock {
    pub tag: String,
    /// The last run with this key that may have written.
    pub has_written: Option<String>,
    _file: File,
}

impl Store {
    /// `None` while another run has the key.
    pub(crate) fn lock_key(&self, tag: &str) -> Result<Option<KeyLock>> {
        let file = self.once_file(tag)?;
        match file.try_lock() {
            Ok(()) => Ok(Some(KeyLock { tag: tag.into(), has_written: None, _file: file })),
            Err(TryLockError::WouldBlock) => Ok(None),
            Err(TryLockError::Error(error)) => Err(self.failure(error)),
        }
    }

    pub(crate) fn claim_once(&self, tag: &str) -> Result<Claim> {
        let Some(mut lock) = self.lock_key(tag)? else { return Ok(Claim::Busy) };
        if let Some(run) = self.done_once_by(tag)? {
            return Ok(Claim::Done(run));
        }
        for run in self.once_lines(tag)? {
            let is_pruned = !self.exists("SELECT 1 FROM runs WHERE id = ?", &run)?;
            // It may have been killed before it could note that.
            if !is_pruned && matches!(self.run(&run)?.status, RunStatus::Done | RunStatus::Skipped)
            {
                return self.note_done_once(tag, &run).map(|()| Claim::Done(run));
            }
            if is_pruned || self.writes(&run)?.iter().any(|own| own.is_once() && own.has_left()) {
                lock.has_written = Some(run);
            }
        }
        Ok(Claim::Ours(lock))
    }

    pub(crate) fn done_once_by(&self, tag: &str) -> Result<Option<String>> {
        Ok(self.once_lines(tag)?.iter().find_map(|line| line.strip_suffix(DONE).map(Into::into)))
    }

    pub(crate) fn note_tried_once(&self, tag: &str, run: &str) -> Result<()> {
        let mut file = self.once_file(tag)?;
        let added = file.write_all(format!("{run}\n").as_bytes()).and_then(|()| file.sync_all());
        added.map_err(|error| self.failure(error))
    }

    pub(crate) fn note_done_once(&self, tag: &str, run: &str) -> Result<()> {
        self.note_tried_once(tag, &format!("{run}{DONE}"))
    }

    fn once_lines(&self, tag: &str) -> Result<Vec<String>> {
        let text = std::io::read_to_string(self.once_file(tag)?);
        Ok(text.map_err(|error| self.failure(error))?.lines().map(Into::into).collect())
    }

    fn once_file(&self, tag: &str) -> Result<File> {
        let folder = self.home.join("once");
        create_folder(&folder)?;
        let mut options = File::options();
        let options = options.read(true).append(true).create(true).mode(0o600);
        options.open(folder.join(tag)).map_err(|error| self.failure(error))
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;
    use crate::fixtures::TestRun;
    use crate::store::WriteKind;

    fn claim(store: &Store) -> &'static str {
        match store.claim_once("key").unwrap() {
            Claim::Done(_) => "done",
            Claim::Busy => "busy",
            Claim::Ours(KeyLock { has_written: Some(_), .. }) => "written",
            Claim::Ours(_) => "free",
        }
    }

    #[test]
    fn a_key_follows_its_run_and_outlives_it() {
        for (writes, status, before_prune, after_prune) in [
            (false, RunStatus::Failed, "free", "written"),
            (true, RunStatus::Failed, "written", "written"),
            (true, RunStatus::Done, "done", "done"),
        ] {
            let mut test = TestRun::begin();
            let (store, run) = (test.journal.store.clone(), test.journal.run.clone());
            let held = store.claim_once("key").unwrap();
            assert_eq!(claim(&store), "busy");
            store.note_tried_once("key", &run).unwrap();
            drop(held);
            writes.then(|| test.write(0, WriteKind::Ticket, Some(200)));
            store.end_run(&run, status, None, None).unwrap();
            test.lock = None;
            assert_eq!(claim(&store), before_prune);
            assert_eq!(store.prune(Duration::ZERO, true), Ok((1, 0)));
            assert_eq!(claim(&store), after_prune);
        }
    }
}
