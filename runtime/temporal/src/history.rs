//! Reads a workflow's history as it grows.

use refrain_language::Result;
use temporalio_client::Client;
use temporalio_client::grpc::WorkflowService;
use temporalio_common::protos::temporal::api::common::v1::{Payloads, WorkflowExecution};
use temporalio_common::protos::temporal::api::history::v1::HistoryEvent;
use temporalio_common::protos::temporal::api::history::v1::history_event::Attributes;
use temporalio_common::protos::temporal::api::workflowservice::v1::GetWorkflowExecutionHistoryRequest;

use crate::Server;
use crate::ledger::Ledger;
use crate::memo::{Memo, Parts};
use crate::server::{failure, memo_in, read};

/// One row's ledger, as far as it has been read.
pub struct LedgerReader {
    pub row: WorkflowExecution,
    pub ledger: Ledger,
    pub is_closed: bool,
    /// The latest, until the parts that it leaves out have been read.
    memo: Option<Memo>,
    parts: Parts,
    last_event: i64,
    token: Vec<u8>,
}

impl LedgerReader {
    pub fn new(row: WorkflowExecution) -> Self {
        let (ledger, is_closed, memo, parts, last_event, token) = Default::default();
        Self { row, ledger, is_closed, memo, parts, last_event, token }
    }

    /// Returns once `holds` is true or the workflow has closed. It is cancel-safe.
    pub async fn until(&mut self, server: &Server, holds: impl Fn(&Ledger) -> bool) -> Result<()> {
        while !self.is_closed && !holds(&self.ledger) {
            self.read_more(server).await?;
        }
        Ok(())
    }

    /// Reads at least so many events.
    pub async fn catch_up(&mut self, server: &Server, length: i64) -> Result<()> {
        while !self.is_closed && self.last_event < length {
            self.read_more(server).await?;
        }
        Ok(())
    }

    async fn read_more(&mut self, server: &Server) -> Result<()> {
        let (events, token) = server.history(&self.row, self.token.clone(), true).await?;
        for event in events {
            self.last_event = event.event_id;
            event.attributes.map(|own| self.take(own)).transpose()?;
        }
        (self.is_closed, self.token) = (token.is_empty(), token);
        Ok(())
    }

    fn take(&mut self, event: Attributes) -> Result<()> {
        match event {
            Attributes::WorkflowExecutionStartedEventAttributes(started) => {
                self.memo = Some(memo_in(started.memo.as_ref())?);
            }
            Attributes::WorkflowPropertiesModifiedEventAttributes(modified) => {
                self.memo = Some(memo_in(modified.upserted_memo.as_ref())?);
            }
            Attributes::WorkflowExecutionUpdateAcceptedEventAttributes(accepted) => {
                self.take_message(accepted.accepted_request.and_then(|own| own.input?.args));
            }
            Attributes::WorkflowExecutionSignaledEventAttributes(signal) => {
                self.take_message(signal.input);
            }
            Attributes::WorkflowExecutionCompletedEventAttributes(completed) => {
                self.ledger.ending = read(completed.result.unwrap_or_default().payloads.first())?;
            }
            _ => {}
        }
        if let Some(ledger) = self.memo.as_ref().and_then(|memo| memo.restored(&self.parts)) {
            (self.ledger, self.memo) = (ledger, None);
        }
        Ok(())
    }

    /// The workflow ignores one that cannot be read, too.
    fn take_message(&mut self, arguments: Option<Payloads>) {
        if let Ok(message) = read(arguments.unwrap_or_default().payloads.first()) {
            self.parts.take(message);
        }
    }
}

impl Server {
    /// One page of events, and the token for the next. When `waits`, only a closed history has none.
    pub(crate) async fn history(
        &self,
        workflow: &WorkflowExecution,
        token: Vec<u8>,
        waits: bool,
    ) -> Result<(Vec<HistoryEvent>, Vec<u8>)> {
        let request = GetWorkflowExecutionHistoryRequest {
            namespace: self.namespace(),
            execution: Some(workflow.clone()),
            next_page_token: token,
            wait_new_event: waits,
            skip_archival: true,
            ..Default::default()
        };
        let send = |mut client: Client, own| async move {
            client.get_workflow_execution_history(own).await
        };
        let lost = || failure(format!("it has no record of {}", workflow.workflow_id));
        let page = self.call(request, send).await?.ok_or_else(lost)?;
        Ok((page.history.unwrap_or_default().events, page.next_page_token))
    }
}
