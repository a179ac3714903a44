//! The workflow of one row: it starts attempts, and keeps the ledger where all can read it.

use std::time::Duration;

use refrain_host::RemoteOutcome;
use refrain_language::Error;
use serde::{Deserialize, Serialize};
use temporalio_common::RetryPolicy;
use temporalio_macros::{workflow, workflow_methods};
use temporalio_sdk::workflows::select;
use temporalio_sdk::{
    ActivityOptions, ApplicationFailure, MemoValue, SyncWorkflowContext, WorkflowContext,
    WorkflowContextView, WorkflowResult,
};

use crate::attempt::{Attempts, JobEnd, Task};
use crate::job_spec::JobSpec;
use crate::ledger::{Ledger, Message, Next};
use crate::memo::Memo;

/// The names in the attributes below.
pub const ROW: &str = "refrain-row";
pub const UPDATE: &str = "request";
pub const SIGNAL: &str = "notice";
/// The key of the memo. A memo can be read while no worker runs, and a query cannot.
pub const LEDGER: &str = "ledger";

/// A worker that is silent for this long is lost.
const HEARTBEAT_TIMEOUT: Duration = Duration::from_secs(15);
/// Temporal wants a limit. A run has its own, and a question its expiry.
const LONGEST_ATTEMPT: Duration = Duration::from_secs(30 * 86_400);
const LONGEST_NOTIFICATION: Duration = Duration::from_secs(60);

/// What an update returns. The SDK would send a bare `None` as no JSON at all.
#[derive(Serialize, Deserialize)]
pub struct UpdateResult {
    pub refusal: Option<Error>,
}

#[workflow]
#[derive(Clone, Serialize, Deserialize)]
pub struct RowWorkflow {
    #[serde(rename = "order")]
    pub spec: JobSpec,
    pub ledger: Ledger,
}

#[workflow_methods]
impl RowWorkflow {
    #[init]
    fn new(_: &WorkflowContextView, start: RowWorkflow) -> Self {
        start
    }

    #[run(name = "refrain-row")]
    pub async fn run(ctx: &mut WorkflowContext<Self>) -> WorkflowResult<RemoteOutcome> {
        loop {
            ctx.wait_condition(|own| own.ledger.next() != Next::Wait).await?;
            let (next, ending) = ctx.state(|own| (own.ledger.next(), own.ledger.ending.clone()));
            let ending = ending.unwrap_or_default();
            match next {
                Next::Complete => return Ok(ending),
                Next::Fail => {
                    let why =
                        ending.outcome.error.map_or("it was not run".into(), |own| own.message);
                    return Err(ApplicationFailure::non_retryable(why).into());
                }
                Next::Attempt | Next::Wait => attempt(ctx).await?,
            }
        }
    }

    /// For a message whose sender must know that it is kept.
    #[update(name = "request")]
    fn request(&mut self, ctx: &mut SyncWorkflowContext<Self>, message: Message) -> UpdateResult {
        let kept = self.ledger.apply(message);
        // Refuse if the memo fails, or a reader would think that the row has not written.
        let published = ctx.upsert_memo(memo(&self.ledger));
        UpdateResult { refusal: kept.err().or(published.err().map(crate::server::failure)) }
    }

    /// For one that must arrive even if no worker is left to take it.
    #[signal(name = "notice")]
    fn notice(&mut self, ctx: &mut SyncWorkflowContext<Self>, message: Message) {
        if self.ledger.apply(message).is_ok() {
            let _ = ctx.upsert_memo(memo(&self.ledger));
        }
    }
}

async fn attempt(ctx: &WorkflowContext<RowWorkflow>) -> WorkflowResult<()> {
    let task = ctx.state_mut(|own| Task { attempt: own.ledger.begin(), spec: own.spec.clone() });
    // Only the ledger knows whether another attempt is safe.
    let options = ActivityOptions::with_start_to_close_timeout(LONGEST_ATTEMPT)
        .heartbeat_timeout(HEARTBEAT_TIMEOUT)
        .retry_policy(RetryPolicy::builder().maximum_attempts(1).build())
        .build();
    select! {
        reported = ctx.wait_condition(|own| !own.ledger.is_running) => reported?,
        _ = ctx.execute_activity(Attempts::attempt, task, options) => {
            ctx.state_mut(|own| own.ledger.lose());
            ctx.upsert_memo(ctx.state(|own| memo(&own.ledger)))?;
        }
    }
    // A scheduled job has no submitter to tell of its end, and its own worker may be lost.
    let end = ctx.state(|own| {
        let mut outcome = own.ledger.ending.clone()?.outcome;
        outcome.outputs.clear();
        Some(JobEnd { name: own.spec.schedule.clone()?, outcome })
    });
    if let Some(end) = end {
        let options = ActivityOptions::with_start_to_close_timeout(LONGEST_NOTIFICATION)
            .retry_policy(RetryPolicy::builder().maximum_attempts(3).build())
            .build();
        let _ = ctx.execute_activity(Attempts::notify, end, options).await;
    }
    Ok(())
}

fn memo(ledger: &Ledger) -> [(&'static str, Option<MemoValue>); 1] {
    [(LEDGER, Some(MemoValue::new(Memo::of(ledger))))]
}
