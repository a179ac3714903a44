//! Waits for the decisions on held writes, and reports what became of the writes.

use std::time::Duration;

use refrain_browser::Modal;
use refrain_language::{Code, Error, Result};

use crate::Live;

/// A page may follow each write with another for ever.
const MAX_ROUNDS: usize = 20;
const RELEASE_POLL: Duration = Duration::from_millis(2);
const MAX_RELEASE_POLLS: usize = 500;

impl Live {
    /// Waits for the approver and then for the page, and again if the page makes more writes.
    pub(super) async fn await_decisions(&mut self) -> Result<()> {
        let (mut heard, mut settled) = (0, Ok(()));
        for _ in 0..MAX_ROUNDS {
            let asked = self.gate.journal.store.questions(self.run())?.len();
            if std::mem::replace(&mut heard, asked) == asked {
                break;
            }
            self.await_release(asked).await?;
            settled = self.settle().await;
        }
        match (self.browsing().take_refusal(), settled) {
            (Some(refusal), _)
                if refusal.is_navigation && refusal.error.code != Code::ApprovalRequired =>
            {
                Err(self.gate.journal.masker.mask_error(refusal.error))
            }
            // As after any step, an open dialog is left for the next step to answer.
            (_, Err(error)) if error.code == Code::Dialog => Ok(()),
            (_, settled) => settled,
        }
    }

    /// Waits until the first `count` writes have been sent or refused. It polls, because another task
    /// does that shortly after their questions close, without a signal.
    async fn await_release(&self, count: usize) -> Result<()> {
        let mut open = self.browsing().questions.subscribe();
        for _ in 0..MAX_RELEASE_POLLS {
            let mut asked = self.gate.journal.store.questions(self.run())?;
            let has_newer = asked.len() > count;
            asked.truncate(count);
            let is_awaited = |id: &str| asked.iter().any(|record| record.question.id == id);
            let _ = open.wait_for(|open| !open.iter().any(|own| is_awaited(&own.id))).await;
            let yeses = asked.iter().filter(|record| record.answer.as_deref() == Some("yes"));
            if asked.iter().all(|record| record.answer.is_some())
                && self.gate.ticketed() >= yeses.count() as u64
                && (has_newer || !self.context.modals().contains(&Modal::HeldNavigation))
            {
                break;
            }
            tokio::time::sleep(RELEASE_POLL).await;
        }
        Ok(())
    }

    /// Fails with the first write since that time which had no yes, or could not be sent.
    pub(super) fn require_approvals(&self, since_ms: u64) -> Result<()> {
        let asked = self.gate.journal.store.questions(self.run())?;
        let mut own = asked.iter().filter(|record| record.asked_ms >= since_ms);
        let Some(record) = own.find(|record| record.answer.as_deref() != Some("yes")) else {
            return self.browsing().take_denial().map_or(Ok(()), Err);
        };
        let write = record.question.subject.summary();
        let unapproved = |why: &str| Error::new(Code::ApprovalRequired, format!("{write} {why}"));
        Err(match (record.answer.as_deref(), &record.answered_by) {
            (Some("no"), Some(by)) => {
                Error::new(Code::Denied, format!("{write} was denied by {by}, so it was not sent"))
            }
            (Some("expired"), _) => unapproved("was not sent, as its question expired")
                .hint("`approval_expiry` in config.toml sets how long one lasts."),
            (Some(_), _) => unapproved("was not sent, as no one approved it")
                .hint("Give `PageOptions` an `approver`, or set its `writes` to `Writes::Allow`."),
            (None, _) => unapproved("is still held, as the page keeps making writes")
                .hint("Do not repeat the call: the approver's yes still sends it."),
        })
    }
}
