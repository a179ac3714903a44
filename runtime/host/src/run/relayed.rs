//! Copies of other machines' questions. An answer to a copy counts once that machine has taken it.

use std::convert::Infallible;
use std::path::PathBuf;
use std::time::UNIX_EPOCH;

use refrain_language::{Error, Manifest, Result, shorten};

use crate::approval::POLL_INTERVAL;
use crate::store::RunLock;
use crate::{
    Answer, Approver, Host, Question, RunOptions, RunStatus, Store, Subject, Waiting, new_id,
};

impl Host {
    /// Lists a copy in this store, and has `deliver` pass its answer on. Only the other machine
    /// decides, so this returns nothing but a failure. Dropping the future withdraws the copy, which
    /// names no file but `screenshot`, and offers no rule.
    #[doc(hidden)]
    pub async fn relay_question<Delivery: Future<Output = Result<()>> + Send + 'static>(
        &self,
        question: &Question,
        screenshot: Option<PathBuf>,
        notifies: bool,
        deliver: impl FnOnce(Answer) -> Delivery,
    ) -> Result<Infallible> {
        let expires = humantime::parse_rfc3339(&question.expires_at)
            .map_err(|error| Error::input(format!("a question's expiry is invalid: {error}")))?;
        let expires_ms = expires.duration_since(UNIX_EPOCH).map_or(0, |own| own.as_millis() as u64);
        let name = Manifest::new(format!("question of {}", shorten(&question.macro_name, 40)));
        let (gate, _lock) = self.begin_without_macro(&name, &RunOptions::default(), None)?;
        let (store, id) = (self.store.clone(), gate.journal.run.clone());
        let mut copy = question.clone();
        (copy.id, copy.run, copy.screenshot) = (new_id(), id.clone(), screenshot);
        copy.is_copy = true;
        let run = RelayRun { store, id, delivery: None, _lock };
        if let Subject::Write { whole_body, always, site_rules, others, .. } = &mut copy.subject {
            (*whole_body, *always, *site_rules) = Default::default();
            others.iter_mut().for_each(|other| other.whole_body = None);
        }
        self.store.add_question(&copy, expires_ms)?;
        let waiting = Waiting::new(self);
        let waiting = if notifies { waiting } else { waiting.without_notifications() };
        let delivery = deliver(waiting.ask(&copy).await?);
        // The answer may withdraw its own question before it is acknowledged.
        tokio::spawn(async move { run.end(delivery.await) });
        std::future::pending().await
    }

    /// As [`Store::answer`], but for a copy it also waits to hear that the answer stands.
    pub async fn answer_question(&self, id: &str, answer: &Answer) -> Result<Question> {
        let question = self.store.answer(id, answer)?;
        if !question.is_copy {
            return Ok(question);
        }
        loop {
            let run = self.store.run(&question.run)?;
            let cause = match run.status {
                RunStatus::Running => {
                    tokio::time::sleep(POLL_INTERVAL).await;
                    continue;
                }
                RunStatus::Done => return Ok(question),
                RunStatus::Skipped => "the question had been closed elsewhere".into(),
                _ => run.error.map_or("its relay has stopped".into(), |error| error.message),
            };
            return Err(Error::input(format!("Temporal has not confirmed your answer: {cause}"))
                .hint(
                    "`refrain approvals --temporal ADDRESS` shows if the question is still open.",
                ));
        }
    }
}

/// The run that holds a copy. Its end tells other processes what became of the answer.
struct RelayRun {
    store: Store,
    id: String,
    delivery: Option<Result<()>>,
    _lock: RunLock,
}

impl RelayRun {
    fn end(mut self, delivery: Result<()>) {
        self.delivery = Some(delivery);
    }
}

impl Drop for RelayRun {
    fn drop(&mut self) {
        let (status, error) = match &self.delivery {
            None => (RunStatus::Skipped, None),
            Some(Ok(())) => (RunStatus::Done, None),
            Some(Err(error)) => (RunStatus::Failed, Some(error)),
        };
        // If this fails, the run shows as interrupted, which confirms nothing.
        let _ = self.store.end_run(&self.id, status, error, None);
    }
}
