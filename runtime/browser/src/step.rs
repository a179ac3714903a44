//! Performs one step: tries until its element is ready, lets the overseer have the last word,
//! sends the input, and waits for the effects.

mod download;
mod evaluate;
mod fetch;
mod fields;
mod guard;
mod keyboard;
mod live;
mod look;
pub(crate) mod navigate;
mod overseer;
mod pointer;
mod secret;
mod seek;
mod tabs;

use std::time::Duration;

pub use download::Download;
pub(crate) use fields::is_kept;
pub use overseer::{Aim, Clearance, Element, Overseer, Repair};
pub(crate) use pointer::Point;
use pointer::Press;
use refrain_language::{Action, Code, Error, Fingerprint, Operation, Reading, Result, Step, Value};
use seek::Seeker;

use crate::context::Shared;
use crate::locate::Found;
use crate::record::Take;
use crate::settle::{settle, too_slow};
use crate::state::StepEvents;
use crate::transport::{Fault, Session};
use crate::world::{World, gone};
use crate::{Context, Deadline};

/// An attempt that is under way when the deadline passes gets this long to finish.
const GRACE: Duration = Duration::from_secs(3);

/// What came of a step.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Done {
    /// What it read.
    pub value: Option<Value>,
    pub download: Option<Download>,
    /// The picture, PDF or binary answer that an operation gave.
    pub file: Option<Vec<u8>>,
    /// The element's fingerprint, if the overseer wants it.
    pub fingerprint: Option<Fingerprint>,
    pub repair: Option<Repair>,
    /// The text of the dialogs that it answered.
    pub dialogs: Vec<String>,
    /// It was optional, and its target never appeared.
    pub is_skipped: bool,
}

/// Why an attempt did not end its step.
pub(crate) enum Setback {
    /// No input has landed, and waiting may help.
    NotYet(Error),
    /// No input has landed, and the page should be read again at once.
    LookAgain,
    Final(Error),
}

impl From<Error> for Setback {
    fn from(error: Error) -> Self {
        Self::Final(error)
    }
}

impl From<Fault> for Setback {
    fn from(fault: Fault) -> Self {
        match fault {
            Fault::Refused(_) => {
                Self::NotYet(Error::new(Code::Stale, "the page kept changing under the step"))
            }
            other => Self::Final(other.into()),
        }
    }
}

/// One step in progress.
pub(crate) struct Performance<'a> {
    context: &'a Shared,
    step: &'a Step,
    deadline: &'a Deadline,
    overseer: &'a dyn Overseer,
    seeker: Seeker,
    /// Where a drag ends.
    destination: Option<Found>,
    /// How many presses have been swallowed.
    misses: u32,
    /// Set just before input is sent. After that, nothing is tried again unless it is known to have missed.
    acted_in: Option<World>,
    /// The overseer has said go to the attempt that is under way.
    is_cleared: bool,
    /// More keys are to come.
    is_partway: bool,
    /// Set from when a secret may reach the page until all of it is known to be there.
    entry: Option<secret::Entry>,
    take: Option<Take>,
    /// Set once the page has reacted to the latest input.
    rest: Option<Rest>,
    done: Done,
}

struct Rest {
    /// The context's count of requests and navigations. Any more, and the rest is over.
    activity: u64,
    /// What the step's field then held.
    value: Option<String>,
}

impl Context {
    pub async fn perform(
        &self,
        step: &Step,
        deadline: &Deadline,
        overseer: &dyn Overseer,
    ) -> Result<Done> {
        let context = &*self.shared;
        live::check_modals(&context.state.lock(), &step.action)?;
        context.update(|state| {
            state.live.title = None;
            let is_waiting = matches!(step.action, Action::Operate(Operation::Settle));
            state.backlog.has_had_input |= !step.action.is_observation() && !is_waiting;
            state.step = StepEvents {
                began: state.activity,
                dialog: step.options.dialog.clone(),
                ..StepEvents::default()
            }
        });
        let mut performance = Performance {
            context,
            step,
            deadline,
            overseer,
            seeker: Seeker::default(),
            destination: None,
            misses: 0,
            acted_in: None,
            is_cleared: false,
            is_partway: false,
            entry: None,
            rest: None,
            take: Take::begin(context, &step.action).await,
            done: Done::default(),
        };
        let mut result = performance.run_until_stalled().await;
        if let Some(entry) = performance.entry.take() {
            result = entry.end(result);
        }
        if let Some(mut take) = performance.take.take() {
            let has_landed =
                performance.acted_in.is_some() && !matches!(step.action, Action::Fill { .. });
            if result.is_err() && !has_landed {
                take.retract();
            }
            take.end(context);
        }
        if context.live.is_some() {
            context.update(|state| state.step.dialog = None);
        }
        let dialogs = context.state.lock().step.dialogs.clone();
        if let Some((text, _)) = dialogs.iter().find(|(_, is_unexpected)| *is_unexpected)
            && !result.as_ref().is_err_and(|error| error.code == Code::SecretEntry)
        {
            return Err(Error::new(
                Code::Dialog,
                format!(
                    "the page asked “{text}”, and the step gives no answer, so it was dismissed"
                ),
            )
            .hint("Add `dialog: accept` or `dialog: dismiss` to the step."));
        }
        result.map(|()| Done {
            dialogs: dialogs.into_iter().map(|(text, _)| text).collect(),
            ..performance.done
        })
    }
}

impl Performance<'_> {
    /// A dialog or a held navigation ends a live context's step, as the page then answers no call.
    async fn run_until_stalled(&mut self) -> Result<()> {
        let (context, action) = (self.context, &self.step.action);
        let (stalls, held) = context.update(|state| (state.live.stalls, state.held.len()));
        let may_await_write = matches!(
            action,
            Action::Fetch { .. }
                | Action::Evaluate { .. }
                | Action::Operate(Operation::Evaluate { .. })
        );
        let stalling = context.wait(|state| {
            let is_stalled = state.live.stalls > stalls && state.is_stalled();
            (is_stalled || (may_await_write && state.held.len() > held)).then_some(())
        });
        tokio::select! {
            result = self.run() => return result,
            Ok(()) = stalling => {}
        }
        context.state.lock().worlds_of_tab().iter().for_each(|world| world.fire("disarm", ()));
        let needs_element = action.subject().is_some() || matches!(action, Action::Press { .. });
        let has_acted = self.acted_in.is_some() || (self.is_cleared && !needs_element);
        if has_acted && !self.is_partway && !action.is_observation() {
            return Ok(());
        }
        let error =
            Error::new(Code::Dialog, "the page stopped to ask something before the step was done");
        Err(live::check_modals(&context.state.lock(), &Action::Reload)
            .err()
            .map_or(error.clone(), |modal| Error { message: error.message, ..modal }))
    }

    async fn run(&mut self) -> Result<()> {
        let deadline = self.deadline;
        loop {
            let attempt = tokio::select! {
                attempt = self.attempt() => attempt,
                () = deadline.reaches(deadline.limit() + GRACE) => return Err(too_slow(deadline)),
            };
            self.is_cleared &= attempt.is_ok();
            match attempt {
                Ok(()) => break,
                Err(Setback::Final(error)) => return Err(error),
                Err(Setback::NotYet(error)) if self.acted_in.is_some() => return Err(error),
                Err(Setback::NotYet(error)) if deadline.has_passed() && self.may_miss(&error) => {
                    self.done.is_skipped = !self.step.action.is_probe();
                    return Ok(());
                }
                Err(Setback::NotYet(error)) if deadline.has_passed() => {
                    return Err(self.seeker.explain(self.context, error).await);
                }
                Err(Setback::NotYet(_)) => self.page_changes().await?,
                Err(Setback::LookAgain) => {}
            }
        }
        if !self.step.action.is_observation() && !self.context.state.lock().is_stalled() {
            self.settle().await?;
        }
        self.follow_new_tab().await?;
        self.collect_download().await
    }

    async fn attempt(&mut self) -> Result<(), Setback> {
        self.prepare().await?;
        match &self.step.action {
            Action::Goto { url } => self.goto(url).await,
            Action::Back => self.travel(-1).await,
            Action::Forward => self.travel(1).await,
            Action::Reload => self.reload().await,
            Action::SwitchTab { position } => self.switch_tab(*position).await,
            Action::CloseTab => self.close_tab().await,
            Action::Click { target } => self.click(target, Press::SINGLE).await,
            Action::DoubleClick { target } => self.click(target, Press::DOUBLE).await,
            Action::RightClick { target } => self.click(target, Press::RIGHT).await,
            Action::Hover { target } => self.hover(target).await,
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
            Action::ReadTitle => self.read_title().await,
            Action::Resize { width, height } => self.resize(*width, *height).await,
            Action::Evaluate { script, argument } => self.evaluate(script, argument).await,
            Action::Fetch { method, url, with } => self.fetch(method, url, with).await,
            Action::Operate(operation) => Box::pin(self.operate(operation)).await,
            other => Err(Error::input(format!("this browser layer cannot {other}")).into()),
        }
    }

    /// Whether all that is wrong is that the target is not there, which this step allows.
    fn may_miss(&self, error: &Error) -> bool {
        let Step { action, options } = self.step;
        (options.is_optional || action.is_probe())
            && matches!(error.code, Code::NotFound | Code::Expect)
            && self.seeker.missing.as_ref().is_some_and(|missing| Some(missing) == action.target())
    }

    fn tab(&self) -> Result<Session, Error> {
        Ok(self.context.state.lock().current()?.session.clone())
    }

    /// The address of the current tab, if it shows a site.
    fn page_address(&self) -> Option<url::Url> {
        let state = self.context.state.lock();
        let url = &state.frames.get(&state.current().ok()?.id)?.url;
        url.parse().ok().filter(|_| url.starts_with("http"))
    }

    /// Marks the point after which effects are the step's own.
    fn begin_input(&mut self, found: &Found) {
        self.rest = None;
        if self.acted_in.replace(found.world.clone()).is_none() {
            self.context.update(|state| state.step.began = state.activity);
        }
    }

    /// Like [`begin_input`](Self::begin_input), with the clearance, for a step that has no element.
    async fn begin_on_tab(&mut self) -> Result<World, Setback> {
        let tab = self.context.state.lock().current()?.id.clone();
        let world = self.context.state.lock().world(&tab).ok_or_else(gone)?;
        self.clear(None).await?;
        self.acted_in = Some(world.clone());
        self.context.update(|state| state.step.began = state.activity);
        Ok(world)
    }

    async fn settle(&mut self) -> Result<()> {
        let activity = || self.context.state.lock().activity;
        if self.rest.as_ref().is_none_or(|rest| rest.activity != activity()) {
            settle(self.context, self.acted_in.as_ref(), self.deadline).await?;
            self.rest = Some(Rest { activity: activity(), value: None });
        }
        Ok(())
    }

    /// Waits for the page to change. Styles and other frames change unannounced, hence the cap.
    async fn page_changes(&self) -> Result<()> {
        let cap = Duration::from_millis(100);
        let main = self.context.wait_at_most(cap, |state| state.main_world()).await?;
        if let Some(world) = main {
            let _ = tokio::time::timeout(
                cap * 2,
                world.call::<()>("changes", (cap.as_millis() as u64,)),
            )
            .await;
        }
        Ok(())
    }
}

/// A field that the page has removed took its value with it, which is no failure.
fn unless_gone<T>(reply: Result<T, Fault>) -> Result<Option<T>, Error> {
    match reply {
        Ok(value) => Ok(Some(value)),
        Err(Fault::Refused(_)) => Ok(None),
        Err(fault) => Err(fault.into()),
    }
}

/// Input may close the tab that would have acknowledged it.
fn acknowledged<T>(reply: Result<T, Fault>) -> Result<(), Error> {
    unless_gone(reply).map(drop)
}
