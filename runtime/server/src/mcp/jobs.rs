//! An agent's runs. Each goes on between calls, so that a question never keeps a call open.

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use async_trait::async_trait;
use refrain_host::describe::lost_outputs;
use refrain_host::session::{HandOver, OutputFolder};
use refrain_host::{
    Answer, Approver, CancellationToken, Finished, Profiles, Progress, Question, RunOptions,
    Subject, Waiting, WarmBrowser, Writes,
};
use refrain_language::template::text_of;
use refrain_language::{Code, Error, Manifest, ParamType, Result, Value, shorten};
use rmcp::model::JsonObject;
use serde_json::json;
use tokio::sync::watch;

use super::handler::ToolCall;
use super::macros::{ORIGIN, Runnable};
use super::reply::{ToolReply, for_agent};
use super::{Agent, limits, tools, wait};

const MAX_JOBS: usize = 4;
const MAX_RUNS_KEPT: usize = 200;
/// How long the browser waits for another run.
const BROWSER_IDLE_TIME: Duration = Duration::from_secs(300);

/// The jobs whose outcome the agent has not yet been given.
#[derive(Default)]
pub struct Jobs {
    open: Mutex<Vec<Arc<Job>>>,
    browser: Arc<WarmBrowser>,
    /// One job at a time has that browser, as its contexts share a clipboard. The others start their own.
    browser_turn: tokio::sync::Mutex<()>,
    /// How many jobs have ended.
    ended: AtomicU64,
}

pub struct Job {
    pub name: String,
    /// The same call again joins the job, and does not begin another.
    key: String,
    pub cancel: CancellationToken,
    pub state: watch::Sender<State>,
    /// Set if it is to stay open at a failure.
    pub hand_over: Option<Arc<HandOver>>,
}

impl Job {
    pub fn is_paused(&self) -> bool {
        self.hand_over.as_ref().is_some_and(|own| own.is_paused())
    }
}

#[derive(Default)]
pub struct State {
    pub step: u32,
    pub question: Option<Question>,
    /// The agent knows of that question.
    pub is_told: bool,
    pub has_told_pause: bool,
    pub outcome: Option<ToolReply>,
}

enum Work {
    Run(Box<Runnable>, Option<Arc<HandOver>>),
    Resume(String),
}

impl Jobs {
    pub fn all(&self) -> MutexGuard<'_, Vec<Arc<Job>>> {
        self.open.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Cancels each and waits for it, so that no write is left without its outcome.
    pub async fn stop_all(&self) {
        let jobs = self.all().clone();
        jobs.iter().for_each(|job| job.cancel.cancel());
        for job in jobs {
            let mut state = job.state.subscribe();
            let ending = async { state.wait_for(|state| state.outcome.is_some()).await.is_ok() };
            let _ = tokio::time::timeout(Duration::from_secs(10), ending).await;
        }
        self.browser.close().await;
    }

    /// Call it as a job ends. It closes the browser later, unless another job has ended by then.
    async fn close_idle_browser(&self) {
        let own = self.ended.fetch_add(1, Ordering::Relaxed) + 1;
        tokio::time::sleep(BROWSER_IDLE_TIME).await;
        if self.ended.load(Ordering::Relaxed) == own {
            self.browser.close().await;
        }
    }
}

impl Agent {
    pub(super) async fn run(
        self: &Arc<Self>,
        runnable: Runnable,
        params: &JsonObject,
        keeps_open: bool,
        call: &ToolCall,
    ) -> Result<ToolReply> {
        self.check_reach(&runnable.code, runnable.is_persons)?;
        let (manifest, mut options) = (runnable.code.manifest(), RunOptions::default());
        options.params = params
            .iter()
            .map(|(name, value)| self.param(manifest, name, value))
            .collect::<Result<_>>()?;
        let resolved = refrain_language::params::resolve(&manifest.params, &options.params)
            .map_err(for_agent)?;
        options.files_from.clone_from(&runnable.files_from);
        let key = json!([runnable.code.digest(), resolved]).to_string();
        let hand_over;
        (hand_over, options.debug) =
            keeps_open.then(|| self.prepare_hand_over(&runnable)).transpose()?.unzip();
        self.begin(runnable.name.clone(), key, Work::Run(runnable.into(), hand_over), options, call)
            .await
    }

    /// Whether a write in doubt took effect is the person's to say, like any other question.
    pub(super) async fn resume(self: &Arc<Self>, run: &str, call: &ToolCall) -> Result<ToolReply> {
        if !self.state.get().runs.iter().any(|own| own == run) {
            return Err(Error::input(format!("this agent began no run `{}`", shorten(run, 40)))
                .hint("The person resumes any other."));
        }
        let (code, library) = (self.host.store.macro_of(run)?, self.host.store.library()?);
        let is_persons =
            library.iter().any(|entry| entry.digest == code.digest() && entry.origin != ORIGIN);
        self.check_reach(&code, is_persons)?;
        self.begin(run.into(), run.into(), Work::Resume(run.into()), RunOptions::default(), call)
            .await
    }

    fn param(&self, manifest: &Manifest, name: &str, value: &Value) -> Result<(String, String)> {
        let text = match (
            manifest.params.get(name).map(|param| (param.kind, tools::type_of(param))),
            value,
        ) {
            (Some((ParamType::File, _)), Value::String(file)) => {
                self.folder.existing(file)?.to_string_lossy().into()
            }
            (Some((_, "array")), Value::Array(_)) => value.to_string(),
            (Some((_, "string")), Value::String(_))
            | (Some((_, "number")), Value::Number(_))
            | (Some((_, "boolean")), Value::Bool(_))
            | (None, _) => text_of(value),
            (Some((_, wanted)), _) => {
                return Err(Error::new(
                    Code::Param,
                    format!("the parameter `{name}` must be a JSON {wanted}"),
                ));
            }
        };
        Ok((name.to_owned(), text))
    }

    async fn begin(
        self: &Arc<Self>,
        name: String,
        key: String,
        work: Work,
        options: RunOptions,
        call: &ToolCall,
    ) -> Result<ToolReply> {
        let (job, is_new) = {
            let mut jobs = self.jobs.all();
            let hand_over = if let Work::Run(_, own) = &work { own.clone() } else { None };
            match jobs.iter().find(|job| job.key == key) {
                Some(job) => (job.clone(), false),
                None if hand_over.is_some() && jobs.iter().any(|job| job.hand_over.is_some()) => {
                    return Err(Error::new(Code::Limit, "another run is kept open")
                        .hint("Continue or close that one, and wait for its end."));
                }
                None if jobs.len() >= MAX_JOBS => {
                    return Err(Error::new(
                        Code::Limit,
                        format!("{MAX_JOBS} runs have not been waited for"),
                    )
                    .hint("Wait for one of them first."));
                }
                None => {
                    if self.serves_own_tools {
                        self.state.require_observed()?;
                    }
                    let job = Arc::new(Job {
                        name,
                        key,
                        cancel: options.cancel.clone(),
                        state: Default::default(),
                        hand_over,
                    });
                    jobs.push(job.clone());
                    (job, true)
                }
            }
        };
        if is_new {
            let (agent, job) = (self.clone(), job.clone());
            tokio::spawn(async move {
                let ended = agent.work(&job, work, options).await;
                if let Some(hand_over) = &job.hand_over {
                    hand_over.stop().await;
                }
                let outcome = ended.map_or_else(
                    |error| for_agent(error).into(),
                    |finished| report(&agent, finished),
                );
                job.state.send_modify(|state| state.outcome = Some(outcome));
                drop(job);
                agent.jobs.close_idle_browser().await;
            });
        }
        let output = self.follow(&job, wait::USUAL_LIMIT, call).await;
        // Cancelling the call that began it ends a run. Cancelling a later one only ends the waiting.
        if is_new && call.context.ct.is_cancelled() {
            job.cancel.cancel();
        }
        Ok(output)
    }

    async fn work(
        self: &Arc<Self>,
        job: &Arc<Job>,
        work: Work,
        mut options: RunOptions,
    ) -> Result<Finished> {
        let settings = &self.client.scope.settings;
        let waiting = Waiting::new(&self.host).with_outcomes();
        let only_reads = settings.rules.writes == Writes::Deny;
        options.approver = Arc::new(JobApprover { job: job.clone(), waiting, only_reads });
        (options.secrets, options.proxies) =
            (limits::secret_sources(&self.host), settings.rules.proxies()?);
        (options.is_for_agent, options.ignores_site_allow) = (true, only_reads);
        options.downloads = Some(OutputFolder(self.folder.path()).own());
        let (agent, told) = (self.clone(), job.clone());
        options.progress = Arc::new(move |progress| match progress {
            Progress::Step { number, .. } => told.state.send_modify(|state| state.step = number),
            Progress::Began { run } => {
                // If this fails, the only loss is that the agent cannot resume the run itself.
                let _ = agent.state.update(|state| {
                    state.runs.insert(0, run);
                    state.runs.truncate(MAX_RUNS_KEPT);
                });
            }
            _ => {}
        });
        if let Work::Run(runnable, _) = &work {
            self.host.request_grants(&runnable.code, &options).await?;
        }
        let profiles = Profiles::new(self.host.home());
        options.launch = match settings.setup.launch_options(&profiles) {
            // A profile has one holder, which may be the agent's own browser.
            Err(error) if error.code == Code::ProfileBusy && self.client.is_open() => {
                let _view = self.view.lock().await;
                self.client.close().await?;
                settings.setup.launch_options(&profiles)?
            }
            launch => launch?,
        };
        // Under `--cdp` it would keep pausing the requests of the person's own tabs.
        let turn = self.jobs.browser_turn.try_lock().ok().filter(|_| options.launch.cdp.is_none());
        options.warm_browser = turn.is_some().then(|| self.jobs.browser.clone());
        match work {
            Work::Run(runnable, _) => self.host.run(&runnable.code, &options).await,
            Work::Resume(run) => self.host.resume(&run, &options).await,
        }
    }
}

/// Lists a run's question for the person, and lets its job know.
struct JobApprover {
    job: Arc<Job>,
    waiting: Waiting,
    only_reads: bool,
}

#[async_trait]
impl Approver for JobApprover {
    async fn ask(&self, question: &Question) -> Result<Answer> {
        struct ClearQuestion<'a>(&'a Job);
        impl Drop for ClearQuestion<'_> {
            fn drop(&mut self) {
                self.0.state.send_modify(|state| state.question = None);
            }
        }
        if self.only_reads
            && !matches!(question.subject, Subject::Grant { .. } | Subject::Patch { .. })
        {
            return Ok(Answer::No("--writes deny".into()));
        }
        let _asked = ClearQuestion(&self.job);
        let telling = async {
            self.job.state.send_modify(|state| {
                (state.question, state.is_told) = (Some(question.clone()), false)
            });
            std::future::pending().await
        };
        // In this order, so that the question is in the store before the agent hears of it.
        tokio::select! {
            biased;
            answer = self.waiting.ask(question) => answer,
            never = telling => never,
        }
    }
}

fn report(agent: &Agent, finished: Finished) -> ToolReply {
    let mut output = ToolReply::default();
    let sent = finished.sent.iter().filter(|write| write.may_have_changed).map(|write| {
        let status = write.status.map_or("unknown".into(), |status| status.to_string());
        agent.without_requests(&format!(
            "sent: {} {} -> {status}",
            write.method,
            shorten(&write.url, 200)
        ))
    });
    let Some(error) = finished.error else {
        output.say(if finished.skipped.is_some() { "skipped" } else { "done" });
        output.quote_all(finished.skipped);
        output.quote_all(
            (!finished.outputs.is_empty()).then(|| Value::from(finished.outputs).to_string()),
        );
        if !finished.lost_outputs.is_empty() {
            output.quote_all([lost_outputs(&finished.lost_outputs)]);
        }
        output.quote_all(sent);
        return output;
    };
    let step = finished.step.map(|step| format!(" at step {step}")).unwrap_or_default();
    let (code, resumable) = (error.code, finished.needs_resume && error.code != Code::Denied);
    let error =
        match agent.error_without_requests(for_agent(error)) {
            error if finished.is_sent_unknown => error
                .hint("A write may have been sent. Do not repeat the task, and tell the person."),
            error if resumable => error
                .hint("A write has been sent. `macro` op: resume carries on, and repeats none."),
            error if code.is_catchable() => error.hint(
                "The page is not what the macro expects. Explore it with `act`, and fix the macro.",
            ),
            error => error,
        };
    output.fail(error, &format!("{step} of run {}", finished.run));
    output.quote_all(sent);
    output
}
