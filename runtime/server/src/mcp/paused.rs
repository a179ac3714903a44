//! A failed run that stays open. While it is paused, `act` and `observe` use its page.

use std::sync::Arc;
use std::time::Duration;

use refrain_host::session::command::{ContinueArguments, PageCommand, ToolCommand};
use refrain_host::session::{HandOver, Reply, Request, RequestKind};
use refrain_host::{DebugOptions, Waiting, files};
use refrain_language::{Error, Result};

use super::handler::ToolCall;
use super::jobs::Job;
use super::macros::Runnable;
use super::reply::{ToolReply, for_agent};
use super::{Agent, wait};

const HINT: &str = "The run is paused, and `act` and `observe` use its page. `macro` op: continue \
    with `target` gives the step another element. Or do the steps yourself, and continue with \
    recorded: true. The action `close` ends the run.";

impl Agent {
    /// The agent gets a browser in which the macro has signed in, so that must be within its own reach.
    pub(super) fn prepare_hand_over(
        &self,
        runnable: &Runnable,
    ) -> Result<(Arc<HandOver>, DebugOptions)> {
        self.check_may_record()?;
        self.check_reach(&runnable.code, false)?;
        let settings = self.client.scope.settings.clone();
        let hand_over = Arc::new(HandOver::new(self.client.handle.clone(), settings));
        let approver = Arc::new(Waiting::new(&self.host));
        let mut debug = DebugOptions::handing_over(hand_over.clone(), approver);
        debug.flow = runnable.flow.clone();
        Ok((hand_over, debug))
    }

    pub(super) fn paused_job(&self) -> Option<(Arc<Job>, Arc<HandOver>)> {
        self.jobs.all().iter().find_map(|job| {
            Some((job.clone(), job.hand_over.clone().filter(|own| own.is_paused())?))
        })
    }

    pub(super) fn has_page(&self) -> bool {
        self.paused_job().is_some() || self.client.is_open()
    }

    /// Gives a command to the paused run if there is one, and otherwise to the agent's own browser.
    pub(super) async fn execute(
        &self,
        command: PageCommand,
        timeout: Option<Duration>,
        call: &ToolCall,
    ) -> Result<Reply> {
        let Some((_, hand_over)) = self.paused_job() else {
            return self.client.execute(command, timeout, &call.context.ct).await;
        };
        let reply = hand_over.execute(&command, &self.request(timeout)).await;
        reply.ok_or_else(|| Error::input("the paused run has ended").hint("Call wait."))
    }

    fn request(&self, timeout: Option<Duration>) -> Request {
        let mut request =
            Request::new(RequestKind::Page(PageCommand::wait()), self.folder.path().into());
        (request.timeout, request.agent) = (timeout, Some(self.client.scope.clone().into()));
        request
    }

    /// The step, its cause, a digest of the page and a screenshot.
    pub(super) async fn describe_pause(&self, job: &Job) -> Option<ToolReply> {
        let reply = job.hand_over.as_ref()?.describe(&self.request(None)).await?;
        *self.view.lock().await = Default::default();
        let mut output = ToolReply::default();
        output.quote(reply.result.unwrap_or_default());
        output.quote_all(reply.modals);
        let picture = reply.fields["screenshot"].as_str();
        output.jpeg = picture.and_then(|file| files::read(&self.folder.existing(file).ok()?).ok());
        let step = reply.fields["step"].as_u64().map(|step| format!(" at step {step}"));
        let run = reply.fields["run"].as_str().unwrap_or_default();
        output.fail(
            for_agent(reply.error?).hint(HINT),
            &format!("{} of run {run}", step.unwrap_or_default()),
        );
        Some(output)
    }

    pub(super) async fn carry_on(
        &self,
        arguments: ContinueArguments,
        call: &ToolCall,
    ) -> Result<ToolReply> {
        let (job, _) = self.paused_job().ok_or_else(|| {
            Error::input("no run is paused").hint("Run a macro with keep_open: true.")
        })?;
        let ways = [arguments.target.is_some(), arguments.recorded, arguments.skip];
        if ways.into_iter().filter(|way| *way).count() > 1
            || (arguments.replace.is_some() && !arguments.recorded)
        {
            return Err(Error::input(
                "give at most one of `target`, `recorded` and `skip`, and `replace` only with `recorded`",
            ));
        }
        self.state.require_observed()?;
        let (mut view, mut output) = (self.view.lock().await, ToolReply::default());
        let command = PageCommand::Tools(ToolCommand::Continue(arguments));
        if let Err(error) = self.command(command, None, &mut view, &mut output, call).await {
            return self.conclude(Err(error), "", &mut view, output, call).await;
        }
        *view = Default::default();
        drop(view);
        job.state.send_modify(|state| state.has_told_pause = false);
        Ok(self.follow(&job, wait::USUAL_LIMIT, call).await)
    }
}
