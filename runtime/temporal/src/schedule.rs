//! Jobs on Temporal Schedules. Each start is a row's workflow that has no submitter.

use std::time::{Duration, Instant};

use refrain_host::schedule::{LastRun, ListedJob, Plan, local_time};
use refrain_host::{Macro, RunOptions, check_name, timestamp};
use refrain_language::{Code, Error, Result, shorten};
use temporalio_client::Client;
use temporalio_client::grpc::WorkflowService;
use temporalio_common::protos::temporal::api::common::v1::WorkflowType;
use temporalio_common::protos::temporal::api::enums::v1::{
    ScheduleOverlapPolicy, WorkflowExecutionStatus,
};
use temporalio_common::protos::temporal::api::schedule::v1::schedule_action::Action;
use temporalio_common::protos::temporal::api::schedule::v1::{
    Schedule, ScheduleAction, ScheduleActionResult, SchedulePolicies, ScheduleSpec,
};
use temporalio_common::protos::temporal::api::taskqueue::v1::TaskQueue;
use temporalio_common::protos::temporal::api::workflow::v1::NewWorkflowExecutionInfo;
use temporalio_common::protos::temporal::api::workflowservice::v1 as api;

use crate::blob::BlobUploader;
use crate::history::LedgerReader;
use crate::job_spec::JobSpec;
use crate::ledger::Ledger;
use crate::server::{failure, memo_in, memo_of, payloads, read};
use crate::workflow::{LEDGER, ROW, RowWorkflow};
use crate::{Server, random_id};

const PREFIX: &str = "refrain-job-";
/// The key of a schedule's memo.
const PLAN: &str = "plan";
const MAX_COMMAND: usize = 2000;
/// Temporal knows of a worker that has just started only once it polls.
const WORKER_LAG: Duration = Duration::from_secs(5);
/// A worker may first have to end a row, and then has a minute for the secrets.
const CHECK_TIMEOUT: Duration = Duration::from_secs(120);

impl Server {
    /// Has a worker of the queue check the job, and then schedules it with a copy of its macro and files.
    pub async fn add_job(
        &self,
        (name, plan): (&str, &Plan),
        queue: &str,
        (code, options): (&Macro, &RunOptions),
    ) -> Result<()> {
        check_name(name, "scheduled job")?;
        let (cron, timezone_name) = plan.in_local_zone()?;
        let taken = || {
            Error::input(format!("there is a scheduled job `{name}` already")).hint(format!(
                "Choose another name, or run `refrain schedule remove {name} --temporal {}`.",
                self.address
            ))
        };
        if self.describe_job(name).await?.is_some() {
            return Err(taken());
        }
        self.refuse_open_start(name).await?;
        self.check_job(queue, code, options).await?;
        let mut spec =
            JobSpec::pack(code, options, (self, queue, &BlobUploader::keeping())).await?;
        spec.schedule = Some(name.into());
        let start = RowWorkflow { spec, ledger: Ledger::default() };
        let action = Action::StartWorkflow(NewWorkflowExecutionInfo {
            workflow_id: format!("{PREFIX}{name}"),
            workflow_type: Some(WorkflowType { name: ROW.into() }),
            task_queue: Some(TaskQueue { name: queue.into(), ..Default::default() }),
            input: payloads(&start)?,
            memo: Some(memo_of(LEDGER, &start.ledger)?),
            ..Default::default()
        });
        // A start that stopped after a write stays open, so none follows until it is settled.
        let overlap_policy = ScheduleOverlapPolicy::Skip.into();
        let command = vec![shorten(&plan.command.join(" "), MAX_COMMAND)];
        let request = api::CreateScheduleRequest {
            namespace: self.namespace(),
            schedule_id: format!("{PREFIX}{name}"),
            schedule: Some(Schedule {
                spec: Some(ScheduleSpec {
                    cron_string: vec![cron],
                    timezone_name,
                    ..Default::default()
                }),
                action: Some(ScheduleAction { action: Some(action) }),
                policies: Some(SchedulePolicies { overlap_policy, ..Default::default() }),
                state: None,
            }),
            identity: self.identity(),
            request_id: random_id(),
            memo: Some(memo_of(PLAN, &Plan { command, ..plan.clone() })?),
            ..Default::default()
        };
        let send = |mut client: Client, own| async move {
            WorkflowService::create_schedule(&mut client, own).await
        };
        let created = self.call(request, send).await.and_then(|own| own.ok_or_else(taken));
        if created.is_err() {
            self.release(&start.spec).await?;
        }
        created.map(drop)
    }

    /// A start that is under way carries on.
    pub async fn remove_job(&self, name: &str) -> Result<()> {
        let found = self.describe_job(name).await?.ok_or_else(|| {
            Error::input(format!("there is no scheduled job `{}`", shorten(name, 64)))
                .hint(format!("`refrain schedule list --temporal {}` lists them.", self.address))
        })?;
        let request = api::DeleteScheduleRequest {
            namespace: self.namespace(),
            schedule_id: format!("{PREFIX}{name}"),
            identity: self.identity(),
        };
        let send = |mut client: Client, own| async move { client.delete_schedule(own).await };
        self.call(request, send).await?;
        let action = found.schedule.and_then(|own| own.action?.action);
        let input = action.and_then(|Action::StartWorkflow(start)| start.input);
        self.release(&read::<RowWorkflow>(input.unwrap_or_default().payloads.first())?.spec).await
    }

    pub async fn jobs(&self) -> Result<Vec<ListedJob>> {
        let mut jobs = Vec::new();
        let mut request =
            api::ListSchedulesRequest { namespace: self.namespace(), ..Default::default() };
        loop {
            let send = |mut client: Client, own| async move {
                WorkflowService::list_schedules(&mut client, own).await
            };
            let page = self.call(request.clone(), send).await?.unwrap_or_default();
            for name in page.schedules.iter().filter_map(|own| own.schedule_id.strip_prefix(PREFIX))
            {
                jobs.extend(self.job(name).await?);
            }
            if page.next_page_token.is_empty() {
                jobs.sort_by(|one, other| one.name.cmp(&other.name));
                return Ok(jobs);
            }
            request.next_page_token = page.next_page_token;
        }
    }

    async fn job(&self, name: &str) -> Result<Option<ListedJob>> {
        let Some(found) = self.describe_job(name).await? else { return Ok(None) };
        let info = found.info.unwrap_or_default();
        let is_paused = found.schedule.and_then(|own| own.state).is_some_and(|own| own.paused);
        let next = info.future_action_times.first().filter(|_| !is_paused);
        let last = match info.recent_actions.last() {
            Some(start) => Some(self.last_run(start).await?),
            None => None,
        };
        Ok(Some(ListedJob {
            name: name.into(),
            plan: read(found.memo.unwrap_or_default().fields.get(PLAN))?,
            scheduler: "temporal".into(),
            next: next.and_then(|time| local_time(time.seconds)),
            last,
            log: None,
        }))
    }

    async fn last_run(&self, start: &ScheduleActionResult) -> Result<LastRun> {
        let id = start.start_workflow_result.as_ref().map_or("", |own| &own.workflow_id);
        // Once its history has expired, only the schedule knows how it ended.
        let (status, ledger) = match self.describe(id).await? {
            Some(found) => (found.status(), memo_in(found.memo.as_ref())?.ledger),
            None => (start.start_workflow_status(), Ledger::default()),
        };
        let outcome = ledger.ending.clone().unwrap_or_default().outcome;
        let is_fine =
            matches!(status, WorkflowExecutionStatus::Running | WorkflowExecutionStatus::Completed);
        let ended = || Error::new(Code::Interrupted, format!("its workflow ended as {status:?}"));
        let mut error = outcome.error.or((!is_fine).then(ended));
        if let Some(run) = ledger.unsettled_run().filter(|_| is_fine) {
            let (address, stopped) =
                (&self.address, Error::new(Code::NeedsResume, "it stopped after a write"));
            error = Some(error.unwrap_or(stopped).and(format!(
                "No start follows until `refrain settle {run} --temporal {address}`."
            )));
        }
        Ok(LastRun {
            started: timestamp(start.actual_time.map_or(0, |time| time.seconds as u64 * 1000)),
            has_ended: ledger.ending.is_some() || status != WorkflowExecutionStatus::Running,
            run: outcome.run,
            error,
        })
    }

    /// A new schedule would not wait for a start of a removed one, as that one did.
    async fn refuse_open_start(&self, name: &str) -> Result<()> {
        // Temporal adds the time of a start to its id.
        let is_own = |id: &str| {
            let time = id.strip_prefix(&format!("{PREFIX}{name}-"));
            time.is_some_and(|time| humantime::parse_rfc3339(time).is_ok())
        };
        let mut rows = self.open_rows().await?.into_iter();
        let Some((_, ledger)) = rows.find(|(row, _)| is_own(&row.workflow_id)) else {
            return Ok(());
        };
        let hint = match ledger.unsettled_run() {
            Some(run) => format!("First run `refrain settle {run} --temporal {}`.", self.address),
            None => "Wait for its end.".into(),
        };
        Err(Error::input(format!("an earlier start of the job `{name}` is still open")).hint(hint))
    }

    async fn check_job(&self, queue: &str, code: &Macro, options: &RunOptions) -> Result<()> {
        let no_worker = || {
            Error::input(format!("no worker of the queue “{queue}” is free to check the job")).hint(
                format!(
                    "Start one with `refrain worker --temporal {} --queue {queue}`.",
                    self.address
                ),
            )
        };
        let began = Instant::now();
        while !self.has_worker(queue).await? {
            if began.elapsed() > WORKER_LAG {
                return Err(no_worker());
            }
            tokio::time::sleep(WORKER_LAG / 20).await;
        }
        let mut spec =
            JobSpec::pack(code, options, (self, queue, &BlobUploader::default())).await?;
        (spec.batch, spec.is_check) = (random_id(), true);
        let id = format!("{ROW}-check-{}", spec.batch);
        let start = RowWorkflow { spec, ledger: Ledger::default() };
        let started = self.start((ROW, &id, queue), &start, Some(&start.ledger)).await?;
        let mut reader =
            LedgerReader::new(started.ok_or_else(|| failure("the check did not start"))?);
        let ending = reader.until(self, |own| own.ending.is_some());
        let in_time = tokio::time::timeout(CHECK_TIMEOUT, ending).await;
        in_time.unwrap_or(Ok(()))?;
        match reader.ledger.ending {
            Some(ending) if ending.is_finished() => Ok(()),
            ending => {
                self.terminate(&reader.row, "the check is over").await?;
                let error = ending.and_then(|own| own.outcome.error).ok_or_else(no_worker)?;
                let message = format!("on the worker {}, {}", reader.ledger.worker, error.message);
                Err(Error { message, ..error })
            }
        }
    }

    async fn describe_job(&self, name: &str) -> Result<Option<api::DescribeScheduleResponse>> {
        let request = api::DescribeScheduleRequest {
            namespace: self.namespace(),
            schedule_id: format!("{PREFIX}{name}"),
        };
        self.call(
            request,
            |mut client: Client, own| async move { client.describe_schedule(own).await },
        )
        .await
    }

    async fn release(&self, spec: &JobSpec) -> Result<()> {
        for blob in spec.blobs() {
            blob.release(self).await?;
        }
        Ok(())
    }
}
