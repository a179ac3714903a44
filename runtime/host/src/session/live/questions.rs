//! A session's open questions: held writes, and commands that a policy asks about.

use std::time::Duration;

use refrain_language::{Action, Code, Error, Operation, Result, Step, StepOptions};
use tokio_util::task::AbortOnDropHandle;

use super::Live;
use crate::call::Call;
use crate::gate::held;
use crate::{ElementContext, Question, Subject, now_ms};

/// A command that waits for a person's yes.
pub(super) struct PendingCommand {
    /// A digest of the command and its page.
    key: String,
    question: Question,
    answer: AbortOnDropHandle<Result<()>>,
}

impl Live {
    /// The questions that wait for a person, oldest first.
    pub fn questions(&self) -> Vec<Question> {
        self.browsing().questions.borrow().clone()
    }

    /// Lets a command through once, if a person has said yes to this very one, nothing has acted
    /// since, and the page still shows the same. Otherwise it asks. `identity` is all of the command,
    /// `shown` what may be shown and stored of it, and `scene` what is around its element.
    pub async fn require_yes(
        &mut self,
        identity: &str,
        shown: String,
        scene: Option<ElementContext>,
    ) -> Result<()> {
        let subject = Subject::Command { command: shown, scene };
        let tab =
            self.context.tabs().into_iter().find(|tab| tab.is_current).map(|tab| (tab.id, tab.url));
        let key = crate::sha256(serde_json::json!([identity, subject, tab]).to_string());
        let asked = match self.asked.take().filter(|asked| asked.key == key) {
            Some(asked) => asked,
            None => {
                self.gate.note_page(self.context.url());
                let (question, answer) = self.gate.ask_meanwhile(subject, None)?;
                let answer = tokio::spawn(async { answer.await.or_denied() });
                PendingCommand { key, question, answer: AbortOnDropHandle::new(answer) }
            }
        };
        let (id, store) = (&asked.question.id, &self.gate.journal.store);
        if crate::timestamp(now_ms()) > asked.question.expires_at {
            return Err(Error::new(
                Code::ApprovalRequired,
                format!("the question {id} has expired"),
            )
            .hint("Repeat the command to ask again."));
        }
        if store.answer_to(id)?.is_some() {
            let lost = Error::new(Code::ApprovalRequired, "the answer was lost");
            return asked.answer.await.unwrap_or(Err(lost));
        }
        let error =
            Error::new(Code::ApprovalRequired, "the policy asks a person about this command")
                .hint(format!("After `refrain approve {id}`, give the same command again."));
        self.asked = Some(asked);
        Err(error)
    }

    /// Applies the decisions that have been made on held writes since the last command.
    pub async fn catch_up(&mut self) -> Result<()> {
        let mut questions = self.browsing().questions.subscribe();
        for Question { id, .. } in self.questions() {
            if self.gate.journal.store.answer_to(&id)?.is_some() {
                let _ = questions.wait_for(|open| open.iter().all(|other| other.id != id)).await;
            }
        }
        if let Some(answered) = self.browsing().take_answered() {
            // If the page does not settle, the command that follows still runs on it as it is.
            let _ = self.settle().await;
            self.context.await_message_effects(answered).await;
        }
        self.gate.check()
    }

    /// Waits for a decision on every held write, and then for the page. It fails if one was not sent.
    pub async fn come_to_rest(&mut self, limit: Duration) -> Result<()> {
        let is_write = |question: &Question| matches!(question.subject, Subject::Write { .. });
        let _ = tokio::time::timeout(limit, self.gate.nothing_held()).await;
        let settled = self.settle().await;
        if let Some(answered) = self.browsing().take_answered() {
            self.context.await_message_effects(answered).await;
        }
        self.gate.questions_posed().await;
        let still_held = self.questions().into_iter().find(is_write).as_ref().map(held);
        self.gate.check()?;
        self.browsing().take_denial().or(still_held).map_or(settled, Err)
    }

    pub(super) async fn settle(&mut self) -> Result<()> {
        let settling =
            Step { action: Action::Operate(Operation::Settle), options: StepOptions::default() };
        self.dispatch(Call::Step(Box::new(settling))).await.map(drop)
    }
}
