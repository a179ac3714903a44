//! The one path from a call to the browser: check, gate, journal, act, journal.

mod check;
pub(crate) mod downloads;
mod handlers;
mod host_steps;
mod position;

use std::path::PathBuf;
use std::time::{Duration, Instant};

use async_trait::async_trait;
pub(crate) use position::RunPosition;
use refrain_browser::{Checkpoint, Context, Deadline, Done};
use refrain_language::{
    Action, Code, Error, Handler, Operation, Reading, Result, Step, Target, Ticket, Value,
};

use crate::call::{Call, CallHandler, Reply};
use crate::gate::{Gate, StepGate};
use crate::secrets::{hide_console_paths, hide_sent_values};
use crate::store::Moment;
use crate::{Masker, Progress, now_ms};

const DEFAULT_TIMEOUT: Duration = Duration::from_secs(10);
const OPTIONAL_TIMEOUT: Duration = Duration::from_secs(2);
/// Longer than a step's timeout, as a write without a response is left in doubt.
pub(crate) const RESPONSE_TIMEOUT: Duration = Duration::from_secs(60);
pub(crate) const RESTORE_TIMEOUT: Duration = Duration::from_secs(30);
const SCREENSHOT_INTERVAL: Duration = Duration::from_millis(500);

pub(crate) struct StepRunner<'a> {
    pub gate: &'a Gate,
    pub context: &'a Context,
    /// Where downloads are kept.
    pub downloads: PathBuf,
    pub position: RunPosition,
    /// How many the macro has asked for.
    pub screenshots: u32,
    /// The page at the failure that the macro is cleaning up after.
    pub failed_page: Option<Vec<u8>>,
    /// What the latest operation gave besides its value.
    pub file: Option<Vec<u8>>,
    /// An agent can read the pictures and files that steps make.
    pub is_for_agent: bool,
    last_screenshot: Instant,
    /// The index of the `whenever` target that interrupted the latest step.
    gave_way: Option<usize>,
    /// The handlers whose targets did not go away.
    stuck: Vec<Handler>,
}

#[async_trait]
impl CallHandler for StepRunner<'_> {
    async fn answer(&mut self, call: Call) -> Result<Reply> {
        self.gate.check()?;
        let (journal, progress) = (&self.gate.journal, &self.gate.asker.progress);
        let (position, number) = self.position.count(&call);
        let record = self.begin_call(position, number, &call).await?;
        let result = match &call {
            Call::Step(step) => {
                let number = number.unwrap_or_default();
                let callers: String =
                    self.position.callees().map(|callee| format!("{}: ", callee.name)).collect();
                progress(Progress::Step {
                    number,
                    action: journal.masker.mask(&format!("{callers}{}", step.action)),
                });
                self.gate.tracer.before_step(self.context, number, step).await;
                let result = self.step_with_handlers(position, number, step).await;
                self.gate.tracer.after_step(self.context, number, step, &result).await;
                if let Some(sign_in) = &self.gate.vault.sign_in {
                    self.position.may_be_signed_out |=
                        sign_in.is_signed_out_page(&self.context.url());
                }
                if let (Err(error), Some(_)) = (&result, &self.position.failing) {
                    self.gate.note(&format!("the clean-up failed too: {error}"));
                }
                if result.is_ok() && self.last_screenshot.elapsed() > SCREENSHOT_INTERVAL {
                    self.update_dashboard().await;
                }
                result
            }
            Call::Failing(error) => {
                if self.position.callees().next().is_none() && self.failed_page.is_none() {
                    self.failed_page =
                        self.context.screenshot(&journal.masker.visible_forms()).await;
                }
                progress(Progress::Note(format!("cleaning up after {}", error.code)));
                Ok(Value::Null)
            }
            Call::Log(message) => {
                progress(Progress::Log(self.gate.progress_masker().mask(message)));
                Ok(Value::Null)
            }
            Call::Skip(reason) if let Some(callee) = self.position.callees().next_back() => {
                progress(Progress::Log(
                    journal.masker.mask(&format!("{} skips: {reason}", callee.name)),
                ));
                Ok(Value::Null)
            }
            // It would change what the other macro's steps do.
            Call::Enter(_) | Call::Leave if self.context.holds_input() => Err(Error::new(
                refrain_language::Code::Sandbox,
                "a key or a mouse button is down between one macro and another",
            )
            .hint("Release it before the call, and before a called macro ends.")),
            Call::Output { .. }
            | Call::Skip(_)
            | Call::Enter(_)
            | Call::Leave
            | Call::DoneByHand
            | Call::SetUpDone => Ok(Value::Null),
        };
        let reply = Reply {
            result: result.map_err(|error| self.reply_masker().mask_error(error)),
            at_ms: now_ms(),
        };
        self.end_call(record, &reply).await?;
        match &reply.result {
            Err(error) if !error.code.is_catchable() => Err(error.clone()),
            _ => self.gate.check().map(|()| reply),
        }
    }
}

impl<'a> StepRunner<'a> {
    pub fn new(gate: &'a Gate, context: &'a Context, downloads: PathBuf) -> Self {
        Self {
            gate,
            context,
            downloads,
            position: RunPosition::default(),
            screenshots: 0,
            failed_page: None,
            file: None,
            is_for_agent: gate.rules.session.as_ref().is_some_and(|own| own.hides_questions),
            last_screenshot: Instant::now(),
            gave_way: None,
            stuck: Vec::new(),
        }
    }

    /// Journals a step with the reply that another run had for it, and leaves the browser alone.
    pub async fn journal_reply(&mut self, call: &Call, reply: Reply) -> Result<Reply> {
        let (position, number) = self.position.count(call);
        let reply = Reply { at_ms: now_ms(), ..reply };
        let record = self.begin_call(position, number, call).await?;
        self.end_call(record, &reply).await.map(|()| reply)
    }

    /// Makes a command's step on a paused run's page. It is no call of the macro, so it is
    /// journalled as a remark, and its writes as those of the paused call.
    pub async fn step_by_hand(
        &mut self,
        (position, number): (u32, u32),
        step: &Step,
    ) -> Result<Value> {
        self.gate.check()?;
        if !step.action.is_observation() {
            self.gate.log(format!("by hand: {}", step.action.outline()));
        }
        let result = self.step(position, number, step, Vec::new()).await;
        self.gate.check().and(result.map_err(|error| self.reply_masker().mask_error(error)))
    }

    /// Goes through the journal's task, as even this insert can block on another run's sync.
    async fn begin_call(&self, position: u32, number: Option<u32>, call: &Call) -> Result<i64> {
        let call = call.clone();
        self.gate.journalled(move |journal| journal.begin_call(position, number, &call)).await
    }

    async fn end_call(&self, record: i64, reply: &Reply) -> Result<()> {
        let journal = &self.gate.journal;
        // A session's journal keeps no value.
        let kept = match journal.is_session && reply.result.is_ok() {
            true => Reply { result: Ok(Value::Null), at_ms: reply.at_ms },
            false => journal.masker.conceal_reply(reply),
        };
        self.gate.journalled(move |journal| journal.end_call(record, &kept)).await
    }

    fn reply_masker(&self) -> Masker {
        self.gate.journal.masker.for_guest()
    }

    fn file_masker(&self) -> Masker {
        self.gate.journal.masker.for_reader(self.is_for_agent)
    }

    /// Puts a login in place and loads its page, behind the gate like any step.
    pub async fn restore(&self, checkpoint: &Checkpoint) -> Result<()> {
        let (gate, deadline) = (self.gate, Deadline::after(RESTORE_TIMEOUT));
        let (position, step) =
            (self.position.next_call.saturating_sub(1), self.position.step.unwrap_or_default());
        gate.begin_step(position, step, String::new(), &deadline, RESTORE_TIMEOUT);
        let restored = gate.end_step(self.context.restore(checkpoint, &deadline).await).await;
        gate.forget_responses();
        restored
    }

    /// Saves a screenshot if a dashboard is open. Sessions use a screencast instead.
    pub async fn update_dashboard(&mut self) {
        let journal = &self.gate.journal;
        if !journal.is_session
            && journal.store.is_watched()
            && let Some(jpeg) = self.context.screenshot(&journal.masker.visible_forms()).await
        {
            let _ = journal.store.save_latest_screenshot(&journal.run, &jpeg);
        }
        self.last_screenshot = Instant::now();
    }

    async fn step(
        &mut self,
        position: u32,
        number: u32,
        step: &Step,
        watched: Vec<Target>,
    ) -> Result<Value> {
        let gate = self.gate;
        let is_session = gate.rules.session.is_some();
        let roles = match is_session {
            true => gate.rules.roles_on(&self.context.url()),
            false => gate.rules.roles_in(self.position.callees()),
        };
        let (resolved, writes) = check::check(&gate.rules, &roles, step)?;
        let check_page = || roles.check_page(&self.context.frame_sites());
        let is_leaving = matches!(step.action, Action::Goto { .. } | Action::SwitchTab { .. });
        if !is_leaving {
            check_page()?;
        }
        self.screenshots += u32::from(step.action == Action::Screenshot);
        if let Some(ticket) = &step.options.ticket {
            gate.check_unspent(&roles.own, ticket)?;
            let checkpoint = self.context.checkpoint().await?;
            gate.journal.save_checkpoint(position, Moment::Before, &checkpoint)?;
        }
        let timeout =
            step.options.timeout_ms.map(|milliseconds| Duration::from_millis(milliseconds.into()));
        let default = if step.options.is_optional { OPTIONAL_TIMEOUT } else { DEFAULT_TIMEOUT };
        let deadline = Deadline::after(timeout.unwrap_or(default));
        gate.between_steps().await?;
        let ticketed = gate.ticketed();
        let response_timeout = timeout.filter(|_| !is_session).unwrap_or(RESPONSE_TIMEOUT);
        gate.begin_step(position, number, self.context.url(), &deadline, response_timeout);
        let gave_way = std::sync::OnceLock::new();
        let acting = async {
            let mut hook =
                StepGate::begin(gate, self.context, &roles, &resolved, writes, &deadline)?;
            (hook.is_for_agent, hook.watched) =
                (self.is_for_agent, Some((&watched[..], &gave_way)));
            let mut done = Done::default();
            match self.perform_in_host(&resolved, &roles, &deadline).await? {
                Some(value) => done.value = Some(value),
                None => done = self.context.perform(&resolved, &deadline, &hook).await?,
            }
            // A response may cause another write, so repeat until no new one is released.
            let mut seen = ticketed;
            let mut answered = gate.await_responses(&deadline).await;
            while std::mem::replace(&mut seen, gate.ticketed()) != seen {
                self.context.settle(&deadline).await?;
                answered = gate.await_responses(&deadline).await;
            }
            let is_gated = matches!(step.options.ticket, Some(Ticket::Gate(_)));
            if answered.is_ok() && (is_gated || (step.options.ticket.is_none() && seen > ticketed))
            {
                let _pause = deadline.pause();
                self.context.await_message_effects(hook.acted().unwrap_or_else(Instant::now)).await;
            }
            answered.map(|()| done)
        };
        let result = tokio::select! {
            biased;
            error = gate.stopped() => Err(error),
            result = acting => result,
        };
        self.gave_way = gave_way.into_inner();
        let done = match gate.end_step(result).await {
            Err(error) if self.gave_way.is_some() => return Err(error),
            Err(error) if error.code.is_catchable() => {
                let error = self.explain(error).await;
                return check_page().and(Err(error));
            }
            other => other?,
        };
        // The step is done whether or not the page can still be read.
        if (step.options.ticket.is_some() || gate.ticketed() > ticketed)
            && !is_session
            && let Ok(checkpoint) = self.context.checkpoint().await
        {
            gate.journal.save_checkpoint(position, Moment::After, &checkpoint)?;
        }
        // The page may have moved on while the step waited.
        if !is_leaving {
            check_page()?;
        }
        self.finish_step(number, step, done)
    }

    async fn explain(&self, error: Error) -> Error {
        let error = self.context.explain(error).await;
        let blocked = self.gate.blocked_sites();
        if blocked.is_empty() || matches!(error.code, Code::Ambiguous | Code::Dialog | Code::Value)
        {
            return error;
        }
        let lister = if self.gate.rules.session.is_some() { "session" } else { "macro" };
        error.and(format!(
            "Blocked, as the {lister} does not list them: {}.",
            blocked[..blocked.len().min(5)].join(", ")
        ))
    }

    /// Journals what the step encountered, and returns its masked result.
    fn finish_step(&mut self, number: u32, step: &Step, mut done: Done) -> Result<Value> {
        let (gate, masker, files) = (self.gate, self.reply_masker(), self.file_masker());
        let is_answer = matches!(step.action, Action::Operate(Operation::ResponseBody { .. }));
        self.file =
            done.file.take().map(|bytes| if is_answer { files.mask_bytes(&bytes) } else { bytes });
        if let (Action::Fetch { .. }, Some(answer)) = (&step.action, &mut done.value) {
            // Masked as text first, since a secret may stand there as a number.
            let text = masker.mask(answer["text"].as_str().unwrap_or_default());
            answer["json"] = serde_json::from_str(&text).unwrap_or_default();
        }
        // A callee's step numbers are not those of the run's flow.
        let is_public = |text: &str| {
            gate.journal.masker.mask(text) == text && self.position.callees().next().is_none()
        };
        // Check the limits before journalling: a value that cannot be read back would prevent a resume.
        if let Some(value) = done.value.as_ref().filter(|_| !gate.journal.is_session) {
            crate::sandbox::check_value(value)?;
        }
        if done.is_skipped {
            gate.note(&format!("step {number} is optional, and its target is not there"));
        }
        for text in &done.dialogs {
            gate.note(&format!("answered the dialog “{text}”"));
        }
        let whole_name = done.whole_name.filter(|target| is_public(&target.to_string()));
        gate.learned.lock().repairs.extend(whole_name.map(|target| (number, target)));
        if let (Some(repair), Some(target)) = (done.repair, step.action.target()) {
            gate.note(&format!("repaired step {number}: took {} for {target}", repair.description));
            let target = repair.target.filter(|target| is_public(&target.to_string()));
            gate.learned.lock().repairs.extend(target.map(|target| (number, target)));
        }
        if let Some(fingerprint) =
            done.fingerprint.filter(|print| print.properties().all(|(_, value)| is_public(value)))
        {
            gate.learned.lock().fingerprints.insert(number, fingerprint);
        }
        if let Some(download) = done.download {
            let (content, name) =
                (std::fs::File::open(&download.path), masker.mask(&download.name));
            return Ok(downloads::keep(content, &name, &self.downloads)?.to_string_lossy().into());
        }
        let value = done.value.unwrap_or_default();
        Ok(match step.action {
            Action::Read { what: Reading::Markdown, .. } => {
                masker.mask_value(host_steps::markdown(&value, &masker)?)
            }
            Action::Operate(Operation::SaveState) => files.mask_value(value),
            Action::Operate(Operation::Requests { .. }) if masker.has_guessable() => {
                masker.mask_value(hide_sent_values(value))
            }
            Action::Operate(Operation::Console { .. }) if masker.has_guessable() => {
                masker.mask_value(hide_console_paths(value))
            }
            _ => masker.mask_value(value),
        })
    }
}
