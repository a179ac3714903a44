//! The tool `wait`: for a person's answer, or for a run. It only ever reads what they have answered.

use std::sync::Arc;
use std::time::Duration;

use refrain_host::{Answer, Subject};
use refrain_language::{Code, Error, Result};
use schemars::JsonSchema;
use serde::Deserialize;
use tokio::time::Instant;

use super::Agent;
use super::jobs::Job;
use super::said::Said;
use super::server::Call;
use super::view::{PENDING, is_unknown};
use crate::browse::PageCommand;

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
    pub(super) async fn wait(&self, Arguments { seconds }: Arguments, call: &Call) -> Result<Said> {
        if seconds.is_some_and(|seconds| seconds > MAX_SECONDS) {
            return Err(Error::input(format!("`seconds` is at most {MAX_SECONDS}")));
        }
        let (end, mut step) =
            (Instant::now() + seconds.map_or(USUAL_LIMIT, Duration::from_secs), 0);
        loop {
            let held = self.view.lock().await.held.clone();
            let jobs = self.jobs.all().clone();
            for job in &jobs {
                if let Some(mut said) = self.news(job, call) {
                    if jobs.len() > 1 {
                        said.quote_all([format!("this is of {}", job.name)]);
                    }
                    return Ok(said);
                }
            }
            let open = self.host.store.open_questions()?;
            let is_asked = held.iter().any(|own| open.iter().any(|other| other.id == own.id));
            if !is_asked && (!held.is_empty() || jobs.is_empty()) {
                return self.carry_on(call).await;
            }
            if let Some(job) = jobs.first() {
                tell_step(job, &mut step, call).await;
            }
            if !pause(end, call).await {
                let is_asked =
                    is_asked || jobs.iter().any(|job| job.state.borrow().question.is_some());
                return Ok(self.still(is_asked));
            }
        }
    }

    /// Waits on one job, until it ends or has a new question.
    pub(super) async fn follow(&self, job: &Arc<Job>, limit: Duration, call: &Call) -> Said {
        let (end, mut step) = (Instant::now() + limit, 0);
        loop {
            if let Some(said) = self.news(job, call) {
                return said;
            }
            tell_step(job, &mut step, call).await;
            if !pause(end, call).await {
                return self.still(job.state.borrow().question.is_some());
            }
        }
    }

    /// A cancelled call's reply is never sent, so it must not take an outcome with it.
    fn news(&self, job: &Arc<Job>, call: &Call) -> Option<Said> {
        let mut news = None;
        job.state.send_if_modified(|state| {
            if call.context.ct.is_cancelled() {
                return false;
            }
            news = state.outcome.clone();
            if let Some(question) = state.question.as_ref().filter(|_| !state.is_told) {
                self.elicit(question, call);
                let mut said = self.still(true);
                match &question.subject {
                    Subject::Grant { .. } => said.say("for: its grant"),
                    Subject::Outcome { .. } => said.say("for: whether its write took effect"),
                    _ => said.say(format!("for: step {}", question.step)),
                }
                (news, state.is_told) = (Some(said), true);
            }
            false
        });
        if news.is_some() && job.state.borrow().outcome.is_some() {
            self.jobs.all().retain(|other| !Arc::ptr_eq(other, job));
        }
        news
    }

    fn still(&self, is_asked: bool) -> Said {
        Said::of(match (is_asked, self.serves_own_tools) {
            (true, true) => PENDING,
            (true, false) => "pending: a person is asked. Call again to wait.",
            (false, true) => "running. Call wait.",
            (false, false) => "running. Call again to wait.",
        })
    }

    /// Tells what became of the browser's held writes, or of the command that was asked about.
    async fn carry_on(&self, call: &Call) -> Result<Said> {
        let (mut view, mut said) = (self.view.lock().await, Said::default());
        let (held, expectation) = (std::mem::take(&mut view.held), view.expectation.take());
        if !self.driver.is_open() {
            self.move_to(None)?;
            return match held.is_empty() {
                true => Ok(Said::of("there is nothing to wait for")),
                false => {
                    self.memo.update(|memo| memo.must_observe = true)?;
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
                    Ok(Said::of("approved, and not yet done. Give the same action again."))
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
            said.say(format!("approved: {approved} of the {} held writes", held.len()));
        }
        let settled = self
            .command(PageCommand::wait(), Some(Duration::ZERO), &mut view, &mut said, call)
            .await;
        let result = match (settled, expectation) {
            (Ok(_), Some(expectation)) => {
                self.command(expectation, None, &mut view, &mut said, call).await
            }
            (settled, expectation) => {
                view.expectation = expectation.filter(|_| !view.held.is_empty());
                settled
            }
        };
        if result.as_ref().is_err_and(|error| is_unknown(error.code)) {
            self.memo.update(|memo| memo.must_observe = true)?;
        }
        self.conclude(result.map(drop), "", &mut view, said, call).await
    }
}

/// Gives whether to go on waiting.
async fn pause(end: Instant, call: &Call) -> bool {
    let slept = call.context.ct.run_until_cancelled(tokio::time::sleep(POLL));
    Instant::now() < end && slept.await.is_some()
}

async fn tell_step(job: &Job, told: &mut u32, call: &Call) {
    let step = job.state.borrow().step;
    if std::mem::replace(told, step) != step {
        call.progress(&format!("step {step}"), None).await;
    }
}
