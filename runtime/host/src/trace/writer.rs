//! The thread that masks and writes a trace, so that neither a step nor the browser's events wait for it.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, mpsc};
use std::thread::JoinHandle;

use refrain_language::{Error, Result};

use super::archive::{Archive, unwritable};
use super::events::Events;
use crate::Masker;

type Job = Box<dyn FnOnce(&mut Events) -> io::Result<()> + Send>;

pub(super) struct Writer {
    path: PathBuf,
    jobs: mpsc::Sender<Job>,
    thread: JoinHandle<io::Result<Events>>,
}

impl Writer {
    pub fn start(path: &Path, title: String, masker: Arc<Masker>) -> Result<Self> {
        let start = || {
            let mut events = Events::begin(Archive::beside(path)?, &title, masker)?;
            let (jobs, queue) = mpsc::channel::<Job>();
            let thread = std::thread::Builder::new().name("trace".into()).spawn(move || {
                queue.into_iter().try_for_each(|job| job(&mut events)).map(|()| events)
            })?;
            Ok(Self { path: path.to_owned(), jobs, thread })
        };
        start().map_err(|error| unwritable(path, &error))
    }

    pub fn queue(&self, job: impl FnOnce(&mut Events) -> io::Result<()> + Send + 'static) {
        // If an earlier job has failed, `finish` says so.
        let _ = self.jobs.send(Box::new(job));
    }

    pub async fn finish(self, path: Option<&Path>, error: Option<Error>) -> Result<PathBuf> {
        let Self { path: first, jobs, thread } = self;
        let path = path.map_or(first, Path::to_owned);
        drop(jobs);
        let target = path.clone();
        let saving = tokio::task::spawn_blocking(move || {
            let events = thread.join().map_err(|_| io::Error::other("its writer crashed"))??;
            events.finish(&target, error)
        });
        let saved = saving.await.unwrap_or_else(|error| Err(io::Error::other(error)));
        saved.map_err(|error| unwritable(&path, &error)).map(|()| path)
    }
}
