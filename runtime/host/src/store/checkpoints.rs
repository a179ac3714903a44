//! Checkpoints hold logins, so they lie outside the journal and go when their run can no longer resume.

use std::io::ErrorKind;
use std::path::PathBuf;

use refrain_browser::Checkpoint;
use refrain_language::Result;

use super::{Journal, Store, write_private};

/// Whether a checkpoint was taken before or after its step.
#[derive(Clone, Copy)]
pub(crate) enum Moment {
    Before,
    After,
}

impl Journal {
    pub fn save_checkpoint(
        &self,
        position: u32,
        moment: Moment,
        checkpoint: &Checkpoint,
    ) -> Result<()> {
        if matches!(moment, Moment::Before) {
            // Remove an earlier attempt's `After`, which would be mistaken for this attempt's.
            match std::fs::remove_file(self.checkpoint_path(position, Moment::After)) {
                Err(error) if error.kind() != ErrorKind::NotFound => {
                    return Err(self.store.failure(error));
                }
                _ => {}
            }
        }
        let json = serde_json::to_value(checkpoint).map_err(|error| self.store.failure(error))?;
        let json = self.masker.conceal(json);
        write_private(&self.checkpoint_path(position, moment), json.to_string().as_bytes())
    }

    /// One that cannot be read is an error, as an older one would otherwise be taken in its place.
    pub fn checkpoint(&self, position: u32, moment: Moment) -> Result<Option<Checkpoint>> {
        let bytes = match std::fs::read(self.checkpoint_path(position, moment)) {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
            read => read.map_err(|error| self.store.failure(error))?,
        };
        // The parser's own message could quote a secret.
        serde_json::from_slice(&bytes)
            .and_then(|json| serde_json::from_value(self.masker.reveal(json)))
            .map_err(|_| crate::run::not_enough("its file is damaged"))
    }

    fn checkpoint_path(&self, position: u32, moment: Moment) -> PathBuf {
        let side = if matches!(moment, Moment::Before) { "before" } else { "after" };
        self.store.checkpoint_folder(&self.run).join(format!("{position}-{side}.json"))
    }
}

impl Store {
    /// Removes the checkpoints of runs that were killed or replaced, and have no use for them.
    pub(crate) fn sweep_checkpoints(&self) {
        for folder in
            std::fs::read_dir(self.home.join("checkpoints")).into_iter().flatten().flatten()
        {
            let run = folder.file_name().to_string_lossy().into_owned();
            // While this is held, no resume of that run begins.
            let Ok(lock) = std::fs::File::open(self.run_folder(&run)) else { continue };
            if lock.try_lock_shared().is_ok()
                && self.run(&run).is_ok_and(|run| !run.needs_resume)
                && let Err(error) = self.remove_checkpoints(&run)
            {
                tracing::warn!("{error}");
            }
        }
    }

    pub(super) fn remove_checkpoints(&self, run: &str) -> Result<()> {
        match std::fs::remove_dir_all(self.checkpoint_folder(run)) {
            Err(error) if error.kind() != ErrorKind::NotFound => Err(self.failure(error)),
            _ => Ok(()),
        }
    }

    fn checkpoint_folder(&self, run: &str) -> PathBuf {
        self.home.join("checkpoints").join(run)
    }
}
