//! The run's task that writes the gate's entries to the journal. They go in the order in which
//! they were decided, and on a blocking thread, as a sync can take long.

use refrain_gate::{Entry, Outcome};
use refrain_language::{Code, Error, Result};
use tokio::sync::{mpsc, oneshot};

use super::Gate;
use crate::Progress;
use crate::WriteOutcome;
use crate::store::Journal;

type Job = Box<dyn FnOnce(&Gate) -> Result<()> + Send>;

/// Each job holds the gate, and the task does not, so the task ends when the gate is dropped.
pub(super) struct Queue(mpsc::UnboundedSender<(Gate, Job)>);

impl Queue {
    pub fn spawn() -> Self {
        let (sender, mut jobs) = mpsc::unbounded_channel::<(Gate, Job)>();
        tokio::spawn(async move {
            while let Some((gate, job)) = jobs.recv().await {
                let own = gate.clone();
                let done = tokio::task::spawn_blocking(move || job(&own)).await;
                if let Err(error) = done.unwrap_or_else(|_| Err(lost())) {
                    gate.stop(error);
                }
            }
        });
        Self(sender)
    }
}

fn lost() -> Error {
    Error::new(Code::Store, "an entry could not be written to the journal")
}

impl Gate {
    /// A job that fails stops the run before the next one begins.
    pub(super) fn enqueue(&self, job: impl FnOnce(&Gate) -> Result<()> + Send + 'static) {
        // Without the task no intent is synced, so no write leaves.
        let _ = self.queue.0.send((self.clone(), Box::new(job)));
    }

    /// Waits for all earlier entries, and then for this one.
    pub async fn journalled<T: Send + 'static>(
        &self,
        write: impl FnOnce(&Journal) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let (sender, result) = oneshot::channel();
        self.enqueue(move |gate| {
            let _ = sender.send(write(&gate.journal).map_err(|error| gate.stop(error)));
            Ok(())
        });
        result.await.unwrap_or_else(|_| Err(self.stop(lost())))
    }

    /// Waits for all entries so far. If one has failed, the run has stopped.
    pub async fn flush(&self) {
        let _ = self.journalled(|_| Ok(())).await;
    }

    pub fn log(&self, text: String) {
        self.enqueue(move |gate| gate.journal.note(&text));
    }

    /// `position` is that of the current call.
    pub(super) fn enter(&self, entry: Entry, position: u32) {
        self.enqueue(move |gate| match entry {
            Entry::Outcome { record, outcome, took_effect } => {
                let (outcome, status, detail) = match outcome {
                    Outcome::Response { status, location } => {
                        (WriteOutcome::Answered, Some(status), location)
                    }
                    Outcome::NotSent(why) => (WriteOutcome::NotSent, None, Some(why)),
                    Outcome::Unknown(why) => (WriteOutcome::Unknown, None, Some(why)),
                };
                gate.journal.settle(record, outcome, status, detail.as_deref(), took_effect)
            }
            Entry::TookEffect(record, took_effect) => {
                gate.journal.set_took_effect(record, took_effect)
            }
            Entry::Spent(keys) => gate.journal.note_spent(position, &keys),
            Entry::Note(text) => {
                (gate.asker.progress)(Progress::Note(gate.progress_masker().mask(&text)));
                gate.journal.note(&text)
            }
        });
    }
}
