//! Gives the page of a failed run to browser commands, until `continue` gives it back.

mod daemon;

use std::time::Duration;

use async_trait::async_trait;
pub use daemon::HandOverDaemon;
use refrain_language::Error;
use refrain_language::session::snapshot;
use tokio::sync::{Mutex, oneshot, watch};

use super::command::{PageCommand, ReadingCommand, ScreenshotArguments};
use super::context::CommandContext;
use super::handle::SessionHandle;
use super::options::SessionSettings;
use super::policy::Rule;
use super::protocol::Request;
use super::reply::Reply;
use super::state::Session;
use crate::debug::{Debugger, Decision, Pause};

/// About how many bytes of the page come with a failure.
const DIGEST: usize = 1500;
const DEFAULT_IDLE: Duration = Duration::from_secs(3600);

/// The run's page, and the way back to the run.
type Paused = (Session, oneshot::Sender<(Pause, Decision)>);

/// Takes commands while its run is paused. Give it to the run with
/// [`DebugOptions::handing_over`](crate::DebugOptions::handing_over).
pub struct HandOver {
    handle: SessionHandle,
    settings: SessionSettings,
    paused: Mutex<Option<Paused>>,
    /// Whether the run is paused. Each command sends it again.
    is_paused: watch::Sender<bool>,
}

impl HandOver {
    /// Of the settings, only the policy, the rule for writes and the idle timeout apply.
    pub fn new(handle: SessionHandle, settings: SessionSettings) -> Self {
        Self { handle, settings, paused: Mutex::default(), is_paused: watch::Sender::new(false) }
    }

    pub(crate) fn settings(&self) -> &SessionSettings {
        &self.settings
    }

    pub fn is_paused(&self) -> bool {
        *self.is_paused.borrow()
    }

    /// `None` unless the run is paused. After a `continue` that succeeds, it no longer is.
    pub async fn execute(&self, command: &PageCommand, request: &Request) -> Option<Reply> {
        let mut paused = self.paused.lock().await;
        let (session, _) = paused.as_mut()?;
        self.is_paused.send_replace(true);
        let reply = Box::pin(session.execute(command, request)).await;
        let is_over = session.live.gate().check().is_err();
        if let Some(decision) = session.decision.take().or(is_over.then_some(Decision::Stop)) {
            self.resume(paused.take(), decision);
        }
        Some(reply)
    }

    /// The paused step and its cause, with a digest of the page and a screenshot.
    pub async fn describe(&self, request: &Request) -> Option<Reply> {
        let mut paused = self.paused.lock().await;
        let (session, _) = paused.as_mut()?;
        let step = session.paused.as_ref()?;
        let (mut lines, cause, number) = (vec![step.title()], step.cause.clone(), step.number);
        let policies = session.policies();
        let allows = |name| policies.as_ref().is_ok_and(|all| all.rule_for(name) == Rule::Allow);
        let mut cx = CommandContext::new(session, request);
        if allows("snapshot")
            && let Ok(nodes) = cx.outline(None, false).await
        {
            lines.extend(snapshot::digest(&[], &nodes, DIGEST));
        }
        let picture = ScreenshotArguments { format: Some("jpeg".into()), ..Default::default() };
        if allows("screenshot") {
            // The cause matters more than why there is no picture.
            let _ = ReadingCommand::Screenshot(picture).execute(&mut cx).await;
        }
        cx.shows_page = true;
        let mut reply = cx.finish(Ok(())).await;
        lines.extend(reply.result.take().filter(|_| request.agent.is_none()));
        let screenshot = reply.fields.remove("file").unwrap_or_default();
        let fields = [
            ("run", session.live.run().into()),
            ("step", number.into()),
            ("screenshot", screenshot),
        ];
        reply.fields.extend(fields.map(|(key, value)| (key.to_owned(), value)));
        (reply.error, reply.result) = (cause, Some(lines.join("\n")));
        Some(reply)
    }

    /// Ends the pause, so that the run cleans up and fails.
    pub async fn stop(&self) {
        self.resume(self.paused.lock().await.take(), Decision::Stop);
    }

    fn resume(&self, paused: Option<Paused>, decision: Decision) {
        self.is_paused.send_replace(false);
        if let Some((Session { live, paused: Some(step), .. }, run)) = paused {
            // The run may have been interrupted.
            let _ = run.send((Pause { live, step }, decision));
        }
    }
}

#[async_trait]
impl Debugger for HandOver {
    async fn decide(&self, Pause { mut live, step }: Pause) -> Option<(Pause, Decision)> {
        if step.can_patch() {
            live.restart_recording().await.ok()?;
        }
        let mut session = Session::on(live, self.handle.clone(), &self.settings);
        session.paused = Some(step);
        let (run, mut decided) = oneshot::channel();
        *self.paused.lock().await = Some((session, run));
        self.is_paused.send_replace(true);
        let idle = self.settings.rules.idle_timeout.unwrap_or(DEFAULT_IDLE);
        let mut commands = self.is_paused.subscribe();
        loop {
            tokio::select! {
                biased;
                decided = &mut decided => return decided.ok(),
                _ = commands.changed() => {}
                () = tokio::time::sleep(idle) => self.stop().await,
            }
        }
    }
}

pub(super) fn no_paused_run() -> Error {
    Error::input("this session has no paused run")
        .hint("`refrain run FLOW --keep-open` leaves a run paused at its failure.")
}
