//! Records a live context: its commands, and what a person does in its window between them.

use std::sync::Arc;

use chromiumoxide_cdp::cdp::browser_protocol::page::SetInterceptFileChooserDialogParams;
use futures_util::future::join_all;
use refrain_language::{Action, Code, Error, Input, Operation, Result};
use refrain_recorder::draft::Observed;
use serde_json::json;
use tokio::sync::mpsc;
use tokio::task::JoinHandle;
use url::Url;

use super::binding::Mode;
use super::listener::{Heard, Listener, watch_closing};
use super::{Capture, PAGE_TIMEOUT, Progress, Recorder, now, web_address};
use crate::context::Shared;
use crate::locate::Found;
use crate::world::World;
use crate::{Context, Overseer};

/// It goes on until it is finished or its browser has gone.
pub struct Recording {
    context: Arc<Shared>,
    listener: Arc<Listener>,
    task: JoinHandle<Capture>,
}

pub(super) enum Commanded {
    /// A step with no element to name, in this tab.
    Step(String, Box<Action>),
    Retract(String, u64),
    /// What follows is, or no longer is, the work of a command that a flow cannot repeat.
    Unrecorded(bool),
    End,
}

/// How a command gets into a recording.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Way {
    /// It tells its own step, so the page scripts must not take its input for a person's.
    Told,
    /// As if a person had done it, or not at all if it only looks.
    Heard,
    LeftOut,
}

fn way_of(action: &Action) -> Way {
    use Operation::{AnswerDialog, ChooseFiles, Click, CloseTab, OpenTab, SaveState, Settle};
    match action {
        Action::Operate(SaveState) | Action::Evaluate { .. } | Action::Fetch { .. } => Way::LeftOut,
        _ if action.is_observation() => Way::Heard,
        Action::Operate(
            AnswerDialog(_)
            | ChooseFiles { .. }
            | Click { .. }
            | CloseTab { .. }
            | OpenTab
            | Settle,
        ) => Way::Heard,
        Action::Operate(operation) if operation.is_raw_input() => Way::Heard,
        Action::Operate(_) => Way::LeftOut,
        _ if action.target().is_some() || matches!(action, Action::Press { .. }) => Way::Told,
        _ => Way::Heard,
    }
}

impl Context {
    /// Begins at the current page or, from a blank one, at the next.
    pub async fn start_recording(&self) -> Result<Recording> {
        let (context, (sender, mut heard)) = (self.shared.clone(), mpsc::unbounded_channel());
        let tabs = self.tabs();
        let listener =
            Arc::new(Listener::new(sender, tabs.iter().map(|tab| tab.id.clone()).collect()));
        let first = context.state.lock().current()?.id.clone();
        let start = web_address(&self.url());
        let (shared, kept, (ready, is_ready)) =
            (context.clone(), listener.clone(), tokio::sync::oneshot::channel());
        let task = tokio::spawn(async move {
            let mut report = |progress| {
                if let Progress::Notice(text) = progress {
                    kept.notices.lock().push(text);
                }
            };
            let blank = Url::parse("about:blank").expect("it is an address");
            let mut recorder =
                Recorder::new(shared, start.clone().unwrap_or(blank), first, &mut report);
            recorder.adopt_tabs(tabs).await;
            if let Some(start) = &start {
                let at = now() - 1;
                recorder.add_step(recorder.goto(start), at);
                recorder.adopt_backlog(at);
                let state = recorder.context.state.lock();
                kept.archive.adopt(&state, at);
                recorder.notes.began_signed_in = !state.entered.is_empty();
            }
            let _ = ready.send(());
            while let Some((at, event)) = heard.recv().await {
                match event {
                    Heard::Command(Commanded::End) => break,
                    event => recorder.hear(at, event).await,
                }
            }
            recorder.finish(&kept).await
        });
        let _ = is_ready.await;
        *context.recording.lock() = Some(listener.clone());
        context.state.lock().tabs.iter().for_each(|tab| watch_closing(&tab.session));
        tell_pages(&context, "startRecorder", ()).await;
        tell_pages(&context, "muteRecorder", (false,)).await;
        set_commanded(&context, false);
        Ok(Recording { context, listener, task })
    }
}

impl Recording {
    /// Adds a check or a wait that has succeeded.
    pub fn add(&self, action: Action) {
        if let Ok(tab) = self.context.state.lock().current() {
            self.listener.command(Commanded::Step(tab.id.clone(), action.into()));
        }
    }

    /// What could not be recorded, since this was last asked.
    pub fn notices(&self) -> Vec<String> {
        std::mem::take(&mut self.listener.notices.lock())
    }

    /// Like [`capture`](Self::capture), and gives only the steps and their requests.
    pub async fn finish(self) -> Result<(Observed, Vec<String>)> {
        self.capture().await.map(|(capture, notices)| (capture.observed, notices))
    }

    /// Gives what was seen, and the last notices.
    pub async fn capture(self) -> Result<(Capture, Vec<String>)> {
        tell_pages(&self.context, "muteRecorder", (true,)).await;
        set_commanded(&self.context, true);
        self.context.recording.lock().take();
        self.listener.command(Commanded::End);
        let capture =
            self.task.await.map_err(|_| Error::new(Code::Browser, "the recorder crashed"))?;
        Ok((capture, std::mem::take(&mut self.listener.notices.lock())))
    }
}

impl Recorder<'_> {
    pub(super) fn hear_command(&mut self, at: u64, commanded: Commanded) {
        match commanded {
            Commanded::Step(tab, action) => {
                self.enter_tab(&tab, at);
                self.add_step(*action, at);
            }
            Commanded::Retract(world, id) => self.steps.retract(&(world, id)),
            Commanded::Unrecorded(true) => self.panel.mode = Mode::Pause,
            Commanded::Unrecorded(false) | Commanded::End => self.panel.mode = Mode::Record,
        }
    }
}

/// One command's part in a recording.
pub(crate) struct Take {
    listener: Arc<Listener>,
    way: Way,
    /// The world in which its step was told, and the step's id there.
    told: Option<(String, u64)>,
}

impl Take {
    pub async fn begin(context: &Shared, action: &Action) -> Option<Self> {
        let (listener, way) = (context.recording.lock().clone()?, way_of(action));
        if way == Way::LeftOut {
            if !action.is_observation() {
                let name = action.call().0;
                listener
                    .notices
                    .lock()
                    .push(format!("A flow cannot repeat `{name}`, so that is left out."));
            }
            listener.command(Commanded::Unrecorded(true));
        }
        if way != Way::Heard {
            tell_pages(context, "muteRecorder", (true,)).await;
        }
        set_commanded(context, true);
        Some(Self { listener, way, told: None })
    }

    /// Has the page name the element, before it can react.
    pub async fn tell(
        &mut self,
        action: &Action,
        found: &Found,
        end: Option<&Found>,
        overseer: &dyn Overseer,
    ) -> Result<()> {
        if self.way != Way::Told {
            return Ok(());
        }
        self.retract();
        let name = |path: &String| path.rsplit('/').next().unwrap_or_default().to_owned();
        let (verb, values) = match action {
            Action::Fill { input, .. } | Action::Type { input, .. } => {
                let text = match input {
                    Input::Text(text) => text.clone(),
                    Input::Secret(name) => overseer.secret(name).await?,
                };
                (if matches!(action, Action::Fill { .. }) { "fill" } else { "type" }, vec![text])
            }
            Action::Select { choices, .. } => ("select", choices.clone()),
            Action::Upload { files, .. } => ("upload", files.iter().map(name).collect()),
            Action::Press { key, .. } => ("press", vec![key.clone()]),
            Action::Scroll { to, .. } => ("scroll", vec![to.clone()]),
            Action::DoubleClick { .. } => ("dblclick", Vec::new()),
            Action::RightClick { .. } => ("rightclick", Vec::new()),
            other => (other.call().0, Vec::new()),
        };
        let end = end.filter(|end| end.world.unique_id == found.world.unique_id);
        let deed = json!({
            "verb": verb, "values": values, "secret": action.secret(),
            "given": action.target().map(|_| &found.chain), "on": action.target().map(|_| found.handle), "to": end.map(|end| end.handle),
        });
        found.world.call::<()>("startRecorder", ()).await?;
        self.told = Some((
            found.world.unique_id.clone(),
            found.world.call("recordCommand", (deed,)).await?,
        ));
        Ok(())
    }

    pub fn retract(&mut self) {
        self.told
            .take()
            .into_iter()
            .for_each(|(world, id)| self.listener.command(Commanded::Retract(world, id)));
    }

    pub fn end(self, context: &Shared) {
        if self.way == Way::LeftOut {
            self.listener.command(Commanded::Unrecorded(false));
        }
        worlds(context).iter().for_each(|world| world.fire("muteRecorder", (false,)));
        set_commanded(context, false);
    }
}

/// A new page's world is announced just before our scripts run in it, hence the tries.
pub(super) async fn start_in(world: World) {
    for _ in 0..20 {
        if world.call::<()>("startRecorder", ()).await.is_ok() {
            return;
        }
        tokio::time::sleep(PAGE_TIMEOUT / 500).await;
    }
}

fn worlds(context: &Shared) -> Vec<World> {
    context.state.lock().frames.values().filter_map(|frame| frame.world.clone()).collect()
}

async fn tell_pages(context: &Shared, function: &str, arguments: impl serde::Serialize + Copy) {
    let (worlds, is_stalled) = (worlds(context), context.state.lock().is_stalled());
    let calls = join_all(worlds.iter().map(|world| world.call::<()>(function, arguments)));
    let _ =
        tokio::time::timeout(if is_stalled { Default::default() } else { PAGE_TIMEOUT / 5 }, calls)
            .await;
}

/// Between commands, a file chooser in a visible window is the person's.
fn set_commanded(context: &Shared, is_commanded: bool) {
    if context.is_headed {
        context.leave_choosers_to_person(!is_commanded);
        for (session, _) in context.state.lock().live.sessions.values() {
            session.fire(SetInterceptFileChooserDialogParams::new(is_commanded));
        }
    }
}
