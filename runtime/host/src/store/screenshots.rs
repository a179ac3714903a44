//! The latest screenshot of each run, which is updated only while a dashboard is open.

use std::fs::File;
use std::path::PathBuf;

use refrain_language::Result;

use super::{Store, create_folder, write_private};

/// While one is held, runs take a picture after their steps.
pub struct Watching {
    _lock: File,
}

impl Store {
    pub fn watch(&self) -> Result<Watching> {
        let folder = self.home.join("watched");
        create_folder(&folder)?;
        let lock = File::open(folder).and_then(|folder| folder.lock_shared().map(|()| folder));
        lock.map(|lock| Watching { _lock: lock }).map_err(|error| self.failure(error))
    }

    pub(crate) fn is_watched(&self) -> bool {
        File::open(self.home.join("watched")).is_ok_and(|folder| folder.try_lock().is_err())
    }

    pub(crate) fn save_latest_screenshot(&self, run: &str, jpeg: &[u8]) -> Result<()> {
        write_private(&self.run_folder(run).join("latest.jpg"), jpeg)
    }

    /// The newest JPEG of a stored run, with when it was taken.
    pub fn latest_picture(&self, run: &crate::RunSummary) -> Option<(u64, PathBuf)> {
        let files = std::fs::read_dir(self.run_folder(&run.id)).ok()?.flatten();
        let pictures = files.filter(|file| file.path().extension().is_some_and(|end| end == "jpg"));
        let dated = pictures.filter_map(|file| {
            let taken =
                file.metadata().ok()?.modified().ok()?.duration_since(std::time::UNIX_EPOCH);
            Some((taken.ok()?.as_millis() as u64, file.path()))
        });
        dated.max()
    }
}
