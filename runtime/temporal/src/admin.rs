//! The admin client: lists and answers rows' questions, and settles rows in doubt, from any machine.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use refrain_host::{Answer, Host, Question};
use refrain_language::{Error, Result, shorten};
use temporalio_client::Client;
use temporalio_client::grpc::WorkflowService;
use temporalio_common::protos::temporal::api::common::v1::WorkflowExecution;
use temporalio_common::protos::temporal::api::workflowservice::v1::ListWorkflowExecutionsRequest;
use tokio_util::sync::{CancellationToken, DropGuard};

use crate::Server;
use crate::history::LedgerReader;
use crate::ledger::{Ledger, Message, Reply};
use crate::server::{failure, memo_in};
use crate::workflow::ROW;

/// Temporal's lists lag behind its histories.
const LIST_LAG: Duration = Duration::from_secs(3);
const TIMEOUT: Duration = Duration::from_secs(40);
const RELAY_INTERVAL: Duration = Duration::from_secs(1);

impl Server {
    /// The questions that rows are waiting on, in every queue.
    pub async fn questions(&self) -> Result<Vec<Question>> {
        let rows = with_timeout(self.open_rows()).await?;
        let ledgers = rows.into_iter().rev().map(|(_, ledger)| ledger);
        Ok(ledgers.filter_map(|ledger| ledger.open_questions().next()).collect())
    }

    /// Lists the rows' questions in a host's store, for its dashboard, and passes the answers on.
    /// It never returns.
    pub async fn relay_questions(&self, host: Arc<Host>) {
        let mut relays = HashMap::new();
        loop {
            let listed =
                async { Ok::<_, Error>((self.questions().await?, host.store.open_questions()?)) };
            match listed.await {
                Ok((remote, local)) => {
                    relays.retain(|id, _| remote.iter().any(|own| own.id == *id));
                    // A submitter or a worker with this store may have listed it already.
                    for question in remote.into_iter().filter(|own| !has_copy(&local, own)) {
                        let relay = relays.entry(question.id.clone());
                        relay.or_insert_with(|| self.spawn_relay(host.clone(), question));
                    }
                }
                Err(error) => tracing::warn!("Temporal's questions cannot be listed: {error}"),
            }
            tokio::time::sleep(RELAY_INTERVAL).await;
        }
    }

    fn spawn_relay(&self, host: Arc<Host>, question: Question) -> DropGuard {
        let (server, withdrawn) = (self.clone(), CancellationToken::new());
        let asking = withdrawn.clone();
        tokio::spawn(async move {
            let id = question.id.clone();
            let deliver = |answer| async move { server.answer(&id, answer).await.map(drop) };
            let relaying = host.relay_question(&question, None, false, deliver);
            if let Some(Err(error)) = asking.run_until_cancelled(relaying).await {
                tracing::warn!("a question of Temporal's cannot be listed: {error}");
            }
        });
        withdrawn.drop_guard()
    }

    pub async fn answer(&self, id: &str, answer: Answer) -> Result<Question> {
        let missing =
            Error::input(format!("no row is waiting on a question `{}`", shorten(id, 40)))
                .hint("`refrain approvals --temporal ADDRESS` lists those that are.");
        let pick = |ledger: Ledger| ledger.open_questions().find(|question| question.id == id);
        with_timeout(async {
            let (row, question) = self.find(pick).await?.ok_or(missing)?;
            self.request(&row, &Message::Answer(Reply::new(id, answer))).await.map(|()| question)
        })
        .await
    }

    /// Says of a row that stopped after a write that it is done, or that nothing of it happened.
    pub async fn settle(&self, run: &str, is_done: bool, by: String) -> Result<()> {
        let missing = Error::input(format!(
            "no row with the run `{}` is waiting to be settled",
            shorten(run, 40)
        ))
        .hint("The command that submitted the rows lists those that are.");
        let pick = |ledger: Ledger| (ledger.unsettled_run() == Some(run)).then_some(());
        with_timeout(async {
            let (row, ()) = self.find(pick).await?.ok_or(missing)?;
            self.request(&row, &Message::Settle { is_done, by }).await
        })
        .await
    }

    async fn find<T>(
        &self,
        pick: impl Fn(Ledger) -> Option<T>,
    ) -> Result<Option<(WorkflowExecution, T)>> {
        let began = std::time::Instant::now();
        loop {
            let mut rows = self.open_rows().await?.into_iter();
            let found = rows.find_map(|(row, ledger)| Some((row, pick(ledger)?)));
            if found.is_some() || began.elapsed() > LIST_LAG {
                return Ok(found);
            }
            tokio::time::sleep(LIST_LAG / 10).await;
        }
    }

    async fn whole_ledger(&self, row: &WorkflowExecution) -> Result<Ledger> {
        let length = self.describe(&row.workflow_id).await?.map_or(0, |own| own.history_length);
        let mut reader = LedgerReader::new(row.clone());
        reader.catch_up(self, length).await.map(|()| reader.ledger)
    }

    /// The newest first.
    pub(crate) async fn open_rows(&self) -> Result<Vec<(WorkflowExecution, Ledger)>> {
        let mut rows = Vec::new();
        let mut request = ListWorkflowExecutionsRequest {
            namespace: self.namespace(),
            query: format!("WorkflowType = '{ROW}' AND ExecutionStatus = 'Running'"),
            page_size: 100,
            next_page_token: Vec::new(),
        };
        loop {
            let send =
                |mut client: Client, own| async move { client.list_workflow_executions(own).await };
            let page = self.call(request.clone(), send).await?.unwrap_or_default();
            for found in page.executions {
                // One that cannot be read must not hide the others' questions.
                let (Some(row), Ok(memo)) = (found.execution, memo_in(found.memo.as_ref())) else {
                    continue;
                };
                let ledger = match memo.left_out {
                    Some(_) => self.whole_ledger(&row).await.ok(),
                    None => Some(memo.ledger),
                };
                rows.extend(ledger.map(|ledger| (row, ledger)));
            }
            if page.next_page_token.is_empty() {
                return Ok(rows);
            }
            request.next_page_token = page.next_page_token;
        }
    }
}

fn has_copy(local: &[Question], remote: &Question) -> bool {
    let facts = |own: &Question| {
        (own.expires_at.clone(), own.subject.summary(), own.params.clone(), own.batch.clone())
    };
    local.iter().any(|own| facts(own) == facts(remote))
}

async fn with_timeout<T>(work: impl Future<Output = Result<T>>) -> Result<T> {
    let late = || {
        failure(format!("there was no reply in {} s", TIMEOUT.as_secs()))
            .hint("A running worker is needed to store a decision. Start one, and try again.")
    };
    tokio::time::timeout(TIMEOUT, work).await.map_err(|_| late())?
}
