//! The tool `wait`: for a person's decision, or for a run. It can read decisions, but never makes one.

use std::sync::Arc;
use std::time::Duration;

use refrain_host::session::PageCommand;
use refrain_host::{Answer, Subject};
use refrain_language::{Code, Error, Result};
use schemars::JsonSchema;
use serde::Deserialize;
use tokio::time::Instant;

use super::Agent;
use super::handler::ToolCall;
use super::jobs::Job;
use super::reply::ToolReply;
use super::view::{PENDING, is_unknown};

/// Clients commonly give a call up after a minute.
pub const USUAL_LIMIT: Duration = Duration::from_secs(45);
const MAX_SECONDS: u64 = 600;
const POLL: Duration = Duration::from_millis(50);

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Arguments {
    seconds: Option<u64>,
}

impl Agent {
    pub(super) async fn wait(
        &self,
        Arguments { seconds }: Arguments,
        call: &ToolCall,
    ) -> Result<ToolReply> {
        if seconds.is_some_and(|seconds| seconds > MAX_SECONDS) {
            return Err(Error::input(format!("`seconds` is at most {MAX_SECONDS}")));
        }
        let (end, mut step) =
            (Instant::now() + seconds.map_or(USUAL_LIMIT, Duration::from_secs), 0);
        loop {
            let held = self.view.lock().await.held.clone();
            let mut jobs = self.jobs.all().clone();
            // A paused run waits for the agent, and not the agent for it.
            jobs.retain(|job| !(job.is_paused() && job.state.borrow().has_told_pause));
            for job in &jobs {
                if let Some(mut output) = self.news(job, call).await {
                    if jobs.len() > 1 {
                        output.quote_all([format!("this is of {}", job.name)]);
                    }
                    return Ok(output);
                }
            }
            let open = self.host.store.open_questions()?;
            let is_asked = held.iter().any(|own| open.iter().any(|other| other.id == own.id));
            if !is_asked && (!held.is_empty() || jobs.is_empty()) {
                return self.report_held(call).await;
            }
            if let Some(job) = jobs.first() {
                tell_step(job, &mut step, call).await;
            }
            if !pause(end, call).await {
                let is_asked =
                    is_asked || jobs.iter().any(|job| job.state.borrow().question.is_some());
                return Ok(self.unfinished(is_asked));
            }
        }
    }

    /// Waits on one job, until it ends or has a new question.
    pub(super) async fn follow(
        &self,
        job: &Arc<Job>,
        limit: Duration,
        call: &ToolCall,
    ) -> ToolReply {
        let (end, mut step) = (Instant::now() + limit, 0);
        loop {
            if let Some(output) = self.news(job, call).await {
                return output;
            }
            tell_step(job, &mut step, call).await;
            if !pause(end, call).await {
                return self.unfinished(job.state.borrow().question.is_some());
            }
        }
    }

    /// Takes a job's outcome or new question. A cancelled call takes nothing, as its reply is never sent.
    async fn news(&self, job: &Arc<Job>, call: &ToolCall) -> Option<ToolReply> {
        if let Some(pause) = self.describe_pause(job).await {
            job.state.send_modify(|state| state.has_told_pause = !call.context.ct.is_cancelled());
            return Some(pause);
        }
        let mut news = None;
        job.state.send_if_modified(|state| {
            if call.context.ct.is_cancelled() {
                return false;
            }
            news = state.outcome.clone();
            if let Some(question) = state.question.as_ref().filter(|_| !state.is_told) {
                self.elicit(question, call);
                let mut output = self.unfinished(true);
                match &question.subject {
                    Subject::Grant { .. } => output.say("for: its grant"),
                    Subject::Outcome { .. } => output.say("for: whether its write took effect"),
                    Subject::Patch { .. } => output.say("for: the patch"),
                    _ => output.say(format!("for: step {}", question.step)),
                }
                (news, state.is_told) = (Some(output), true);
            }
            false
        });
        if news.is_some() && job.state.borrow().outcome.is_some() {
            self.jobs.all().retain(|other| !Arc::ptr_eq(other, job));
        }
        news
    }

    fn unfinished(&self, is_asked: bool) -> ToolReply {
        ToolReply::of(match (is_asked, self.serves_own_tools) {
            (true, true) => PENDING,
            (true, false) => "pending: a person is asked. Call again to wait.",
            (false, true) => "running. Call wait.",
            (false, false) => "running. Call again to wait.",
        })
    }

    /// Tells what became of the browser's held writes, or of the command that was asked about.
    async fn report_held(&self, call: &ToolCall) -> Result<ToolReply> {
        let (mut view, mut output) = (self.view.lock().await, ToolReply::default());
        let (held, expectation) = (std::mem::take(&mut view.held), view.expectation.take());
        if !self.has_page() {
            self.move_to(None)?;
            return match held.is_empty() {
                true => Ok(ToolReply::of("there is nothing to wait for")),
                false => {
                    self.state.update(|state| state.must_observe = true)?;
                    Err(Error::new(
                        Code::Browser,
                        "the browser session ended while its write was held",
                    ))
                }
            };
        }
        if let Some(asked) =
            held.iter().find(|asked| matches!(asked.subject, Subject::Command { .. }))
        {
            return match self.host.store.answer_to(&asked.id)? {
                Some(Answer::Yes(_)) => {
                    Ok(ToolReply::of("approved, and not yet done. Give the same action again."))
                }
                _ if self.has_guessable_secret => {
                    Err(Error::new(Code::Denied, "the action was not approved"))
                }
                _ => Err(Error::new(
                    Code::Denied,
                    format!("{} was not approved", asked.subject.summary()),
                )),
            };
        }
        if held.len() > 1 {
            let answers = held.iter().map(|asked| self.host.store.answer_to(&asked.id));
            let answers = answers.collect::<Result<Vec<_>>>()?.into_iter();
            let approved = answers.filter(|answer| matches!(answer, Some(Answer::Yes(_)))).count();
            output.say(format!("approved: {approved} of the {} held writes", held.len()));
        }
        let settled = self
            .command(PageCommand::wait(), Some(Duration::ZERO), &mut view, &mut output, call)
            .await;
        let result = match (settled, expectation) {
            (Ok(_), Some(expectation)) => {
                self.command(expectation, None, &mut view, &mut output, call).await
            }
            (settled, expectation) => {
                view.expectation = expectation.filter(|_| !view.held.is_empty());
                settled
            }
        };
        if result.as_ref().is_err_and(|error| is_unknown(error.code)) {
            self.state.update(|state| state.must_observe = true)?;
        }
        self.conclude(result.map(drop), "", &mut view, output, call).await
    }
}

/// Gives whether to go on waiting.
async fn pause(end: Instant, call: &ToolCall) -> bool {
    let slept = call.context.ct.run_until_cancelled(tokio::time::sleep(POLL));
    Instant::now() < end && slept.await.is_some()
}

async fn tell_step(job: &Job, told: &mut u32, call: &ToolCall) {
    let step = job.state.borrow().step;
    if std::mem::replace(told, step) != step {
        call.progress(&format!("step {step}"), None).await;
    }
}
