//! Executes one step: retries until its element is ready, asks the input hook for permission,
//! sends the input, and waits for the effects.

mod download;
mod evaluate;
mod fetch;
mod fields;
mod find;
mod guard;
mod input_hook;
mod keyboard;
mod modal;
mod navigate;
mod pointer;
mod raw_input;
mod read;
mod secret;
mod tabs;

use std::time::Duration;

use async_trait::async_trait;

pub use download::Download;
pub(crate) use fields::is_kept;
use find::SearchProgress;
pub use input_hook::{Clearance, InputHook, Repair, ResolvedTarget};
use modal::check_modals;
pub(crate) use navigate::load_page;
use refrain_language::{Action, Code, Error, Fingerprint, Operation, Reading, Result, Step, Value};
use secret::SecretEntry;

use crate::context::{Shared, StepEvents, World, gone, settle, timeout_error};
use crate::deadline::Deadline;
use crate::locate::{Attempt, Found, RetryReason};
use crate::protocol::{CdpError, CdpResult, Press};

/// An attempt that is under way when the deadline passes gets this long to finish.
const GRACE: Duration = Duration::from_secs(3);

/// What came of a step.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Done {
    /// What it read.
    pub value: Option<Value>,
    pub download: Option<Download>,
    /// The picture, PDF or binary response that an operation returned.
    pub file: Option<Vec<u8>>,
    /// The element's fingerprint, if the hook wants it.
    pub fingerprint: Option<Fingerprint>,
    pub repair: Option<Repair>,
    /// The whole name of what a partial one found, if the hook wants fingerprints.
    pub whole_name: Option<refrain_language::Target>,
    /// The text of the dialogs that it answered.
    pub dialogs: Vec<String>,
    /// It was optional, and its target never appeared.
    pub is_skipped: bool,
}

/// Lets a higher layer add operations to a step, and follow its input.
#[async_trait]
pub(crate) trait Extension: Send + Sync {
    /// Makes one attempt at an operation.
    async fn operate(&self, execution: &mut Execution<'_>, operation: &Operation) -> Attempt;

    async fn before_goto(&self, execution: &mut Execution<'_>) -> Attempt;

    /// Called once the input hook has allowed input to `found`.
    async fn before_input(&self, execution: &Execution<'_>, found: &Found) -> Result<()>;

    /// Whether `before_input` calls into the page, which rules out arming the guard early.
    fn inspects_input(&self) -> bool;
}

/// One step in progress.
pub(crate) struct Execution<'a> {
    pub context: &'a Shared,
    pub step: &'a Step,
    pub deadline: &'a Deadline,
    pub hook: &'a dyn InputHook,
    search: SearchProgress,
    /// Where a drag ends.
    pub destination: Option<Found>,
    /// How many presses the input guard has blocked.
    misses: u32,
    /// Set just before input is sent. After that, nothing is tried again unless it is known to have missed.
    pub acted_in: Option<World>,
    /// The input hook has allowed the current attempt.
    is_allowed: bool,
    /// It is in the middle of typing a text.
    pub is_partway: bool,
    /// Set from when a secret may reach the page until all of it is known to be there.
    entry: Option<SecretEntry>,
    pub extension: Option<&'a dyn Extension>,
    /// Set once the page has reacted to the latest input.
    settled: Option<Settled>,
    pub done: Done,
}

struct Settled {
    /// The context's count of requests and navigations. If that has risen, the page must settle again.
    activity: u64,
    /// What the step's field then held.
    value: Option<String>,
}

/// Starts collecting a step's events, unless a modal blocks the step.
pub(crate) fn begin_step(context: &Shared, step: &Step) -> Result<()> {
    check_modals(&context.state.lock(), &step.action)?;
    context.update(|state| {
        let dialog = step.options.dialog.clone();
        state.step = StepEvents { began: state.activity, dialog, ..StepEvents::default() };
    });
    Ok(())
}

impl<'a> Execution<'a> {
    pub fn new(
        context: &'a Shared,
        step: &'a Step,
        deadline: &'a Deadline,
        hook: &'a dyn InputHook,
    ) -> Self {
        Self {
            context,
            step,
            deadline,
            hook,
            search: SearchProgress::default(),
            destination: None,
            misses: 0,
            acted_in: None,
            is_allowed: false,
            is_partway: false,
            entry: None,
            settled: None,
            extension: None,
            done: Done::default(),
        }
    }

    pub async fn run(&mut self) -> Result<()> {
        let result = self.run_until_stalled().await;
        match self.entry.take() {
            Some(entry) => entry.end(result),
            None => result,
        }
    }

    /// Turns the result of [`run`](Self::run) into the step's. An unexpected dialog fails the step.
    pub fn finish(self, result: Result<()>) -> Result<Done> {
        let dialogs = self.context.state.lock().step.dialogs.clone();
        if let Some((text, _)) = dialogs.iter().find(|(_, is_unexpected)| *is_unexpected)
            && !result.as_ref().is_err_and(|error| error.code == Code::SecretEntry)
        {
            let why = format!(
                "the page asked “{text}”, and the step gives no answer, so it was dismissed"
            );
            return Err(Error::new(Code::Dialog, why)
                .hint("Add `dialog: accept` or `dialog: dismiss` to the step."));
        }
        let dialogs = dialogs.into_iter().map(|(text, _)| text).collect();
        result.map(|()| Done { dialogs, ..self.done })
    }

    /// A dialog or a held navigation ends the step early, as the page then replies to no call.
    async fn run_until_stalled(&mut self) -> Result<()> {
        let (context, action) = (self.context, &self.step.action);
        let (stalls, held) = context.update(|state| (state.stalls, state.held.len()));
        let may_await_write = matches!(
            action,
            Action::Fetch { .. }
                | Action::Evaluate { .. }
                | Action::Operate(Operation::Evaluate { .. })
        );
        let stalling = context.wait(|state| {
            let is_stalled = state.stalls > stalls && state.is_stalled();
            (is_stalled || (may_await_write && state.held.len() > held)).then_some(())
        });
        tokio::select! {
            result = self.attempt_and_settle() => return result,
            Ok(()) = stalling => {}
        }
        context.state.lock().worlds_of_tab().iter().for_each(|world| world.fire("disarm", ()));
        let needs_element = action.subject().is_some() || matches!(action, Action::Press { .. });
        let has_acted = self.acted_in.is_some() || (self.is_allowed && !needs_element);
        if has_acted && !self.is_partway && !action.is_observation() {
            return Ok(());
        }
        let error =
            Error::new(Code::Dialog, "the page stopped to ask something before the step was done");
        Err(check_modals(&context.state.lock(), &Action::Reload)
            .err()
            .map_or(error.clone(), |modal| Error { message: error.message, ..modal }))
    }

    async fn attempt_and_settle(&mut self) -> Result<()> {
        let deadline = self.deadline;
        loop {
            let attempt = tokio::select! {
                attempt = self.attempt() => attempt,
                () = deadline.reaches(deadline.limit() + GRACE) => return Err(timeout_error(deadline)),
            };
            self.is_allowed &= attempt.is_ok();
            match attempt {
                Ok(()) => break,
                Err(RetryReason::Final(error)) => return Err(error),
                Err(RetryReason::NotYet(error)) if self.acted_in.is_some() => return Err(error),
                Err(RetryReason::NotYet(error))
                    if deadline.has_passed() && self.may_miss(&error) =>
                {
                    self.done.is_skipped = !self.step.action.is_probe();
                    return Ok(());
                }
                Err(RetryReason::NotYet(error)) if deadline.has_passed() => {
                    return Err(self.search.explain(self.context, error).await);
                }
                Err(RetryReason::NotYet(_)) => self.page_changes().await?,
                Err(RetryReason::LookAgain) => {}
            }
        }
        if !self.step.action.is_observation() && !self.context.state.lock().is_stalled() {
            self.settle().await?;
        }
        self.follow_new_tab().await?;
        self.collect_download().await
    }

    #[deny(clippy::wildcard_enum_match_arm)]
    async fn attempt(&mut self) -> Attempt {
        self.prepare().await?;
        let action = &self.step.action;
        let unsupported =
            || Err(Error::input(format!("this browser layer cannot {action}")).into());
        match action {
            Action::Goto { url } => self.goto(url).await,
            Action::Back => self.go_in_history(-1).await,
            Action::Forward => self.go_in_history(1).await,
            Action::Reload => self.reload().await,
            Action::SwitchTab { position } => self.switch_tab(*position).await,
            Action::CloseTab => self.close_tab().await,
            Action::Click { target } => self.click(target, Press::SINGLE).await,
            Action::DoubleClick { target } => self.click(target, Press::DOUBLE).await,
            Action::RightClick { target } => self.click(target, Press::RIGHT).await,
            Action::ClickWith { target, options } => {
                self.click_holding(target, options.button, options.count, &options.modifiers).await
            }
            Action::Raw { input } => self.send_raw(input).await,
            Action::Hover { target } => self.hover(target).await,
            Action::Focus { target } => self.move_focus(target).await,
            Action::Drag { target, to } => self.drag(target, to).await,
            Action::Scroll { target, to } => self.scroll(target, to).await,
            Action::Check { target } => self.set_checked(target, true).await,
            Action::Uncheck { target } => self.set_checked(target, false).await,
            Action::Fill { target, input } => self.fill(target, input).await,
            Action::Type { target, input } => self.type_into(target, input).await,
            Action::Select { target, choices } => self.select(target, choices).await,
            Action::Upload { target, files } => self.upload(target, files).await,
            Action::Press { target, key } => self.press(target.as_ref(), key).await,
            Action::Expect { target } => self.expect(target).await,
            Action::ExpectGone { target } => self.expect_gone(target).await,
            Action::IsVisible { target } => self.is_visible(target).await,
            Action::FindAll { target } => self.find_all(target).await,
            Action::Read { target, what: Reading::Count } => self.count(target).await,
            Action::Read { target, what } => self.read(target, *what).await,
            Action::ReadAttribute { target, name } => self.read_attribute(target, name).await,
            Action::ReadState { target } => self.read_state(target).await,
            Action::ReadBox { target } => self.read_box(target).await,
            Action::ExpectLoad { state } => self.expect_load(*state).await,
            Action::ReadTitle => self.read_title().await,
            Action::Resize { width, height } => self.resize(*width, *height).await,
            Action::Evaluate { script, argument } => self.evaluate(script, argument).await,
            Action::Fetch { method, url, with } => self.fetch(method, url, with).await,
            Action::Operate(operation) => match self.extension {
                Some(extension) => extension.operate(self, operation).await,
                None => Err(Error::input(format!("only a live session can {}", operation.name())))?,
            },
            // The host performs these itself.
            Action::Pause { .. }
            | Action::ExpectUrl { .. }
            | Action::IsAt { .. }
            | Action::ReadUrl
            | Action::ReadUrlParts
            | Action::ReadResponse { .. }
            | Action::MarkResponses
            | Action::ReadNextResponse { .. }
            | Action::Screenshot => unsupported(),
            // `Action` is non-exhaustive. The lint above fails if a variant can reach this arm.
            _ => unsupported(),
        }
    }

    /// Whether the only problem is a missing target, and this step allows that.
    fn may_miss(&self, error: &Error) -> bool {
        let Step { action, options } = self.step;
        (options.is_optional || action.is_probe())
            && matches!(error.code, Code::NotFound | Code::Expect)
            && self.search.missing.as_ref().is_some_and(|missing| Some(missing) == action.target())
    }

    /// The address of the current tab, if it shows a site.
    pub fn page_address(&self) -> Option<url::Url> {
        let state = self.context.state.lock();
        let url = &state.main_frame()?.url;
        url.parse().ok().filter(|_| url.starts_with("http"))
    }

    /// Marks the point after which effects are the step's own, and a `NotYet` is no longer retried.
    pub fn begin_input(&mut self, found: &Found) {
        self.settled = None;
        if self.acted_in.replace(found.world.clone()).is_none() {
            self.context.update(|state| state.step.began = state.activity);
        }
    }

    /// Like [`begin_input`](Self::begin_input) for a step without an element. It asks the input hook first.
    pub async fn begin_on_tab(&mut self) -> Attempt<World> {
        let tab = self.context.tab_id()?;
        let world = self.context.state.lock().world(&tab).ok_or_else(gone)?;
        self.ask_hook(None).await?;
        self.acted_in = Some(world.clone());
        self.context.update(|state| state.step.began = state.activity);
        Ok(world)
    }

    async fn settle(&mut self) -> Result<()> {
        let activity = || self.context.state.lock().activity;
        if self.settled.as_ref().is_none_or(|settled| settled.activity != activity()) {
            settle(self.context, self.acted_in.as_ref(), self.deadline).await?;
            self.settled = Some(Settled { activity: activity(), value: None });
        }
        Ok(())
    }

    /// Waits for the page to change. Styles and other frames change unannounced, hence the cap.
    async fn page_changes(&self) -> Result<()> {
        let cap = Duration::from_millis(100);
        let main = self.context.wait_at_most(cap, |state| state.main_world()).await?;
        if let Some(world) = main {
            let changes = world.call::<()>("changes", (cap.as_millis() as u64,));
            let _ = tokio::time::timeout(cap * 2, changes).await;
        }
        Ok(())
    }
}

/// Turns the error for a removed element or page into `None`.
fn unless_gone<T>(reply: CdpResult<T>) -> Result<Option<T>, Error> {
    match reply {
        Ok(value) => Ok(Some(value)),
        Err(CdpError::Refused(_)) => Ok(None),
        Err(error) => Err(error.into()),
    }
}

/// Ignores a refusal, as input may close the tab that would have acknowledged it.
pub(crate) fn acknowledged<T>(reply: CdpResult<T>) -> Result<(), Error> {
    unless_gone(reply).map(drop)
}
