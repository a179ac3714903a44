//! Forwards a row's questions to its submitter, and the decisions back.

use async_trait::async_trait;
use refrain_host::{Answer, Approver, Question, RemoteJob};
use refrain_language::{Code, Error, Result};
use temporalio_common::protos::temporal::api::common::v1::WorkflowExecution;
use tokio::sync::SetOnce;

use crate::Server;
use crate::history::LedgerReader;
use crate::ledger::{Ledger, Message, Reply};

/// Lists a question with its table of rows, for a person on any machine.
struct TableApprover<'a> {
    server: &'a Server,
    row: WorkflowExecution,
    question: String,
    answer: SetOnce<Answer>,
}

/// Returns when the row has ended, or waits to be settled. `is_ours` if this command began it.
pub async fn forward_questions(
    server: &Server,
    row: &RemoteJob<'_>,
    reader: &mut LedgerReader,
    is_ours: bool,
) -> Result<()> {
    let mut forwarded = 0;
    loop {
        reader.until(server, |own| own.question.is_some() || own.unsettled_run().is_some()).await?;
        let open = reader.ledger.question.clone().filter(|_| !reader.is_closed);
        let Some(question) = open else { return Ok(()) };
        let id = question.id.clone();
        let table = TableApprover {
            server,
            row: reader.row.clone(),
            question: id.clone(),
            answer: SetOnce::new(),
        };
        let is_in_order =
            is_ours && !reader.ledger.has_asked_anew && reader.ledger.questions == forwarded + 1;
        let is_gone = |own: &Ledger| own.question.as_ref().is_none_or(|open| open.id != id);
        let mut asking = std::pin::pin!(row.ask(question, is_in_order, &table));
        tokio::select! {
            biased;
            answer = &mut asking => {
                let answer = answer?;
                // Someone may be waiting on it at the command that began it.
                if !is_ours && matches!(answer, Answer::Absent) {
                    let address = &server.address;
                    return Err(Error::new(Code::ApprovalRequired, "an earlier command submitted it, and its question is still open")
                        .hint(format!("Pass --wait, or run `refrain approve {id} --temporal {address}`, or `deny`.")));
                }
                // The ledger keeps whichever answer comes first.
                server.notify(&table.row, &Message::Answer(Reply::new(&id, answer))).await?;
                reader.until(server, is_gone).await?;
            }
            gone = reader.until(server, is_gone) => {
                gone?;
                let reply = reader.ledger.reply.clone().filter(|own| own.question == id && own.is_for_table);
                if let Some(reply) = reply {
                    let _ = table.answer.set(reply.answer());
                    asking.await?;
                }
            }
        }
        forwarded += 1;
    }
}

#[async_trait]
impl Approver for TableApprover<'_> {
    async fn ask(&self, table: &Question) -> Result<Answer> {
        let offer = Message::Offer { question: self.question.clone(), table: table.clone().into() };
        // Any other refusal means that the question has closed, which the ledger's reader will see.
        if let Err(error) = self.server.request(&self.row, &offer).await
            && matches!(error.code, Code::Limit | Code::Store)
        {
            tracing::warn!("The table of rows can be answered only at this terminal: {error}.");
        }
        Ok(self.answer.wait().await.clone())
    }
}
