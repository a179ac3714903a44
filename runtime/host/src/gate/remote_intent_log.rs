//! A second record of each intent, for a run whose own journal may be lost with its machine.

use async_trait::async_trait;
use refrain_language::{Result, shorten};

use super::Gate;

#[async_trait]
pub trait RemoteIntentLog: Send + Sync {
    /// Durably records that the run is about to send a write which must not be repeated. An error
    /// stops the run before the write. Secrets are masked in `write`.
    async fn intend(&self, run: &str, write: &str) -> Result<()>;
}

impl Gate {
    /// Comes before every ticket, whether a step's or that of a held write.
    pub(super) async fn log_intent_remotely(&self, write: &str) -> Result<()> {
        let Some(intent_log) = &self.asker.intent_log else { return Ok(()) };
        let write = shorten(&self.journal.masker.mask(write), 400);
        tokio::select! {
            biased;
            error = self.stopped() => Err(error),
            kept = intent_log.intend(&self.journal.run, &write) => kept.map_err(|error| self.stop(error)),
        }
    }
}
