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
    /// The last run with this key, if it may have written.
    pub has_written: Option<String>,
    _file: File,
}

impl Store {
    pub(crate) fn claim_once(&self, tag: &str) -> Result<Claim> {
        let file = self.once_file(tag)?;
        match file.try_lock() {
            Ok(()) => {}
            Err(TryLockError::WouldBlock) => return Ok(Claim::Busy),
            Err(TryLockError::Error(error)) => return Err(self.failure(error)),
        }
        if let Some(run) = self.done_once_by(tag)? {
            return Ok(Claim::Done(run));
        }
        let mut has_written = self.once_lines(tag)?.pop();
        // Of a run that has been pruned, nothing is known.
        if let Some(last) = has_written.clone()
            && self.exists("SELECT 1 FROM runs WHERE id = ?", &last)?
        {
            match self.run(&last)?.status {
                // A resume does not hold the key.
                RunStatus::Running => return Ok(Claim::Busy),
                RunStatus::Done | RunStatus::Skipped => {
                    return self.note_done_once(tag, &last).map(|()| Claim::Done(last));
                }
                _ if self.writes(&last)?.iter().any(|own| own.is_once() && own.has_left()) => {}
                _ => has_written = None,
            }
        }
        Ok(Claim::Ours(KeyLock { tag: tag.into(), has_written, _file: file }))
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
            assert_eq!(claim(&store), "busy");
            writes.then(|| test.write(0, WriteKind::Ticket, Some(200)));
            store.end_run(&run, status, None, None).unwrap();
            test.lock = None;
            assert_eq!(claim(&store), before_prune);
            assert_eq!(store.prune(Duration::ZERO, true), Ok((1, 0)));
            assert_eq!(claim(&store), after_prune);
        }
    }
}
