//! The connection to Temporal. Each call outlasts a restart of the server, and takes effect once.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, SystemTime};

use refrain_language::{Code, Error, Result};
use serde::Serialize;
use serde::de::DeserializeOwned;
use temporalio_client::envconfig::LoadClientConfigProfileOptions;
use temporalio_client::grpc::WorkflowService;
use temporalio_client::tonic::{self, IntoRequest};
use temporalio_client::{Client, ClientOptions, Connection, ConnectionOptions, RetryOptions};
use temporalio_common::envconfig::load_client_config_profile;
use temporalio_common::protos::coresdk::{AsJsonPayloadExt, FromJsonPayloadExt};
use temporalio_common::protos::temporal::api::common::v1::{
    Memo, Payload, Payloads, WorkflowExecution, WorkflowType,
};
use temporalio_common::protos::temporal::api::enums::v1::{
    TaskQueueType, UpdateWorkflowExecutionLifecycleStage, WorkflowIdConflictPolicy,
    WorkflowIdReusePolicy,
};
use temporalio_common::protos::temporal::api::taskqueue::v1::TaskQueue;
use temporalio_common::protos::temporal::api::update::v1 as update;
use temporalio_common::protos::temporal::api::workflow::v1::WorkflowExecutionInfo;
use temporalio_common::protos::temporal::api::workflowservice::v1 as api;

use crate::ledger::{Ledger, Message, check_size};
use crate::random_id;
use crate::workflow::{LEDGER, ROW, SIGNAL, UPDATE, UpdateResult};

const RETRY_AFTER: Duration = Duration::from_millis(500);
const TRIES_BEFORE_WARNING: u32 = 20;
/// A worker's long poll is renewed each minute, but Temporal lists it for five.
const LAST_POLL: Duration = Duration::from_secs(90);

/// One namespace of one Temporal server.
#[derive(Clone)]
pub struct Server {
    pub(crate) client: Client,
    pub(crate) address: String,
    is_away: Arc<AtomicBool>,
}

impl Server {
    /// The namespace, TLS and an API key come from Temporal's own `TEMPORAL_*` variables and file.
    pub async fn connect(address: &str) -> Result<Self> {
        let unusable = |error: &dyn std::error::Error| {
            Error::input(format!("Temporal cannot be reached at {address}: {}", causes(error)))
                .hint("Write its address as HOST:PORT. `temporal server start-dev` starts one at localhost:7233.")
        };
        if address.contains('@') {
            return Err(Error::input("the address of Temporal must not hold a login")
                .hint("Set TEMPORAL_API_KEY."));
        }
        let mut profile =
            load_client_config_profile(LoadClientConfigProfileOptions::default(), None)
                .map_err(|error| unusable(&error))?;
        profile.address = Some(address.into());
        let namespace = profile.namespace.clone().unwrap_or("default".into());
        let mut options = ConnectionOptions::try_from(profile).map_err(|error| unusable(&error))?;
        let machine = gethostname::gethostname().to_string_lossy().into_owned();
        options.identity = format!("{}@{machine}", std::process::id());
        options.connect_timeout = Some(Duration::from_secs(10));
        let connection = Connection::connect(options).await.map_err(|error| unusable(&error))?;
        let client = Client::new(connection, ClientOptions::new(namespace.clone()).build())
            .map_err(|error| unusable(&error))?;
        let request = api::DescribeNamespaceRequest { namespace, ..Default::default() };
        // Check the namespace now, so that a later "not found" can only mean a missing workflow.
        client.clone().describe_namespace(request.into_request()).await.map_err(|status| {
            Error::input(format!("Temporal at {address} says: {}", status.message()))
                .hint("Check TEMPORAL_NAMESPACE and TEMPORAL_API_KEY.")
        })?;
        Ok(Self { client, address: address.into(), is_away: Arc::default() })
    }

    pub(crate) fn namespace(&self) -> String {
        self.client.options().namespace.clone()
    }

    pub(crate) fn identity(&self) -> String {
        self.client.connection().identity().into()
    }

    /// Returns `None` if the workflow does not exist, or is in no state to take the call.
    pub(crate) async fn call<Q: Clone, R, F>(
        &self,
        request: Q,
        send: impl Fn(Client, tonic::Request<Q>) -> F,
    ) -> Result<Option<R>>
    where
        F: Future<Output = Result<tonic::Response<R>, tonic::Status>>,
    {
        use tonic::Code::{
            Aborted, AlreadyExists, Cancelled, DeadlineExceeded, Internal, NotFound,
            ResourceExhausted, Unavailable, Unknown,
        };
        let mut client = self.client.clone();
        *client.connection_mut().retry_options_mut() = RetryOptions::no_retries();
        let mut tries = 0;
        loop {
            tries += 1;
            let status = match send(client.clone(), request.clone().into_request()).await {
                Ok(response) => {
                    self.is_away.store(false, Ordering::Relaxed);
                    return Ok(Some(response.into_inner()));
                }
                Err(status) => status,
            };
            match status.code() {
                NotFound | AlreadyExists => return Ok(None),
                Unavailable if !self.is_away.swap(true, Ordering::Relaxed) => {
                    tracing::warn!(
                        "Temporal at {} does not respond. Waiting for it.",
                        self.address
                    );
                }
                Unavailable | Unknown | Internal | Aborted | Cancelled | DeadlineExceeded
                | ResourceExhausted => {
                    if tries == TRIES_BEFORE_WARNING && status.code() != Unavailable {
                        tracing::warn!(
                            "Temporal keeps failing: {}. Still retrying.",
                            status.message()
                        );
                    }
                }
                _ => return Err(failure(status.message())),
            }
            tokio::time::sleep(RETRY_AFTER.mul_f64(1.0 + rand::random::<f64>())).await;
        }
    }

    /// Returns `None` if a workflow with this id stands in the way.
    pub(crate) async fn start(
        &self,
        (kind, id, queue): (&str, &str, &str),
        input: &impl Serialize,
        ledger: Option<&Ledger>,
    ) -> Result<Option<WorkflowExecution>> {
        let memo = ledger.map(|own| memo_of(LEDGER, own)).transpose()?;
        let reuse = match kind {
            ROW => WorkflowIdReusePolicy::AllowDuplicateFailedOnly,
            _ => WorkflowIdReusePolicy::AllowDuplicate,
        };
        let request = api::StartWorkflowExecutionRequest {
            namespace: self.namespace(),
            workflow_id: id.into(),
            workflow_type: Some(WorkflowType { name: kind.into() }),
            task_queue: Some(TaskQueue { name: queue.into(), ..Default::default() }),
            input: payloads(input)?,
            identity: self.identity(),
            request_id: random_id(),
            workflow_id_reuse_policy: reuse.into(),
            workflow_id_conflict_policy: WorkflowIdConflictPolicy::Fail.into(),
            memo,
            ..Default::default()
        };
        let started = self.call(request, |mut client, own| async move {
            client.start_workflow_execution(own).await
        });
        Ok(started
            .await?
            .map(|own| WorkflowExecution { workflow_id: id.into(), run_id: own.run_id }))
    }

    /// The latest workflow with this id.
    pub(crate) async fn describe(&self, id: &str) -> Result<Option<WorkflowExecutionInfo>> {
        let execution = Some(WorkflowExecution { workflow_id: id.into(), ..Default::default() });
        let request =
            api::DescribeWorkflowExecutionRequest { namespace: self.namespace(), execution };
        let found = self.call(request, |mut client, own| async move {
            client.describe_workflow_execution(own).await
        });
        Ok(found.await?.and_then(|found| found.workflow_execution_info))
    }

    /// Returns once the ledger has taken the message for good, or has refused it.
    pub(crate) async fn request(&self, row: &WorkflowExecution, message: &Message) -> Result<()> {
        // Temporal would reject a large message with an error that looks transient, and be retried
        // for ever.
        check_size(crate::size_of(message))?;
        let input = update::Input { name: UPDATE.into(), args: payloads(message)?, header: None };
        let request = api::UpdateWorkflowExecutionRequest {
            namespace: self.namespace(),
            workflow_execution: Some(row.clone()),
            wait_policy: Some(update::WaitPolicy {
                lifecycle_stage: UpdateWorkflowExecutionLifecycleStage::Completed.into(),
            }),
            request: Some(update::Request {
                meta: Some(update::Meta { update_id: random_id(), identity: self.identity() }),
                input: Some(input),
                ..Default::default()
            }),
            ..Default::default()
        };
        loop {
            let send = |mut client: Client, own| async move {
                client.update_workflow_execution(own).await
            };
            let ended = || Error::new(Code::Interrupted, "the row's workflow has ended");
            let response = self.call(request.clone(), send).await?.ok_or_else(ended)?;
            match response.outcome.and_then(|outcome| outcome.value) {
                Some(update::outcome::Value::Success(result)) => {
                    return read::<UpdateResult>(result.payloads.first())?
                        .refusal
                        .map_or(Ok(()), Err);
                }
                Some(update::outcome::Value::Failure(why)) => return Err(failure(why.message)),
                // The long poll ran out first.
                None => {}
            }
        }
    }

    pub(crate) async fn notify(&self, row: &WorkflowExecution, message: &Message) -> Result<()> {
        let request = api::SignalWorkflowExecutionRequest {
            namespace: self.namespace(),
            workflow_execution: Some(row.clone()),
            signal_name: SIGNAL.into(),
            input: payloads(message)?,
            identity: self.identity(),
            request_id: random_id(),
            ..Default::default()
        };
        let send =
            |mut client: Client, own| async move { client.signal_workflow_execution(own).await };
        self.call(request, send).await.map(drop)
    }

    pub(crate) async fn terminate(&self, row: &WorkflowExecution, reason: &str) -> Result<()> {
        let request = api::TerminateWorkflowExecutionRequest {
            namespace: self.namespace(),
            workflow_execution: Some(row.clone()),
            reason: reason.into(),
            identity: self.identity(),
            ..Default::default()
        };
        self.call(request, |mut client, own| async move {
            client.terminate_workflow_execution(own).await
        })
        .await
        .map(drop)
    }

    pub(crate) async fn has_worker(&self, queue: &str) -> Result<bool> {
        let request = api::DescribeTaskQueueRequest {
            namespace: self.namespace(),
            task_queue: Some(TaskQueue { name: queue.into(), ..Default::default() }),
            task_queue_type: TaskQueueType::Workflow.into(),
            ..Default::default()
        };
        let found = self
            .call(request, |mut client, own| async move { client.describe_task_queue(own).await });
        let pollers = found.await?.unwrap_or_default().pollers.into_iter();
        let mut polls = pollers.filter_map(|own| SystemTime::try_from(own.last_access_time?).ok());
        Ok(polls.any(|at| at.elapsed().unwrap_or_default() < LAST_POLL))
    }
}

/// Temporal is the journal here, so its failure stops the work as the store's does.
pub fn failure(cause: impl std::fmt::Display) -> Error {
    Error::new(Code::Store, format!("Temporal failed: {cause}"))
}

pub fn read<T: DeserializeOwned>(payload: Option<&Payload>) -> Result<T> {
    let unreadable = || {
        failure("it holds a record that cannot be read")
            .hint("Use the same version of Refrain on every machine.")
    };
    T::from_json_payload(payload.ok_or_else(unreadable)?).map_err(|_| unreadable())
}

pub fn memo_in(memo: Option<&Memo>) -> Result<crate::memo::Memo> {
    read(memo.and_then(|memo| memo.fields.get(LEDGER)))
}

pub fn memo_of(key: &str, value: &impl Serialize) -> Result<Memo> {
    Ok(Memo { fields: [(key.into(), payload(value)?)].into() })
}

fn payload(value: &impl Serialize) -> Result<Payload> {
    value.as_json_payload().map_err(failure)
}

pub fn payloads(value: &impl Serialize) -> Result<Option<Payloads>> {
    Ok(Some(Payloads { payloads: vec![payload(value)?] }))
}

/// The outermost error of a connection says only "transport error".
fn causes(error: &dyn std::error::Error) -> String {
    let mut cause = error;
    while let Some(deeper) = cause.source() {
        cause = deeper;
    }
    cause.to_string()
}
