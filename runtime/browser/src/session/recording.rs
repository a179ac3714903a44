//! Records a session: its commands, and what a person does in its window between them.

use std::sync::Arc;
use std::sync::atomic::Ordering;

use futures_util::future::join_all;
use parking_lot::Mutex;
use refrain_language::{Action, Code, Error, Input, Operation, Reading, Result, Step};
use refrain_recorder::draft::{Millis, Observed};
use serde_json::json;
use tokio::sync::mpsc;
use tokio::task::JoinHandle;
use url::Url;

use crate::context::{Context, Shared, State, WORLD_NAME};
use crate::locate::Found;
use crate::protocol::{Event, WorldCreated};
use crate::record::{
    Bar, Capture, CommandEvent, Listener, Observation, PAGE_TIMEOUT, Progress, Recorder, Tool, now,
    watch_closing, web_address,
};
use crate::step::Execution;

/// A recording of a session. It runs until it is finished or the browser has gone.
pub struct Recording {
    context: Arc<Shared>,
    listener: Arc<Listener>,
    task: JoinHandle<Capture>,
    began_on_page: bool,
}

/// How a command gets into a recording.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Coverage {
    /// The command reports its own step, so the page scripts must ignore its input.
    Explicit,
    /// It is recorded as if a person had done it, or not at all if it only reads.
    Observed,
    LeftOut,
}

fn coverage_of(Step { action, options }: &Step) -> Coverage {
    use Operation::{AnswerDialog, ChooseFiles, Click, CloseTab, OpenTab, SaveState, Settle};
    match action {
        Action::Operate(SaveState) | Action::Evaluate { .. } | Action::Fetch { .. } => {
            Coverage::LeftOut
        }
        Action::Read { .. } if options.output.is_some() => Coverage::Explicit,
        _ if action.is_observation() => Coverage::Observed,
        Action::Operate(AnswerDialog(_) | ChooseFiles { .. } | Click { .. }) => Coverage::Observed,
        Action::Operate(CloseTab { .. } | OpenTab | Settle) => Coverage::Observed,
        Action::ClickWith { .. } => Coverage::Observed,
        Action::Scroll { to, .. } if to == "view" => Coverage::Observed,
        Action::Operate(operation) if operation.is_raw_input() => Coverage::Observed,
        Action::Operate(_) => Coverage::LeftOut,
        _ if action.target().is_some() || matches!(action, Action::Press { .. }) => {
            Coverage::Explicit
        }
        _ => Coverage::Observed,
    }
}

impl Context {
    /// Begins at the current page or, from a blank one, at the next.
    pub async fn start_recording(&self) -> Result<Recording> {
        let (context, (sender, mut inbox)) = (self.shared.clone(), mpsc::unbounded_channel());
        let tabs: Vec<_> = self.tabs().into_iter().map(|tab| (tab.id, tab.url)).collect();
        let listener =
            Arc::new(Listener::new(sender, tabs.iter().map(|(id, _)| id.clone()).collect()));
        let first = context.tab_id()?;
        let start = web_address(&self.url());
        let began_on_page = start.is_some();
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
                Recorder::new(shared.clone(), start.clone().unwrap_or(blank), first, &mut report);
            recorder.adopt_tabs(tabs).await;
            if let Some(start) = &start {
                let at = now() - 1;
                recorder.add_step(recorder.goto(start), at);
                adopt_page(&mut recorder, &kept, &mut shared.state.lock(), at);
            }
            let _ = ready.send(());
            while let Some((at, event)) = inbox.recv().await {
                match event {
                    Observation::Command(CommandEvent::End) => break,
                    event => recorder.apply(at, event).await,
                }
                if recorder.has_bar() {
                    recorder.show_count(began_on_page.into());
                }
            }
            recorder.finish(&kept).await
        });
        let _ = is_ready.await;
        context.state.lock().observer.session().recording = Some(listener.clone());
        context.state.lock().tabs.iter().for_each(|tab| watch_closing(&tab.session));
        call_all_frames(&context, "startRecorder", ()).await;
        call_all_frames(&context, "muteRecorder", (false,)).await;
        set_commanded(&context, false);
        Ok(Recording { context, listener, task, began_on_page })
    }
}

/// Adds what the current page loaded before the recording began, as if it had happened at `at`.
fn adopt_page(recorder: &mut Recorder<'_>, listener: &Listener, state: &mut State, at: Millis) {
    let (tab, data) = (state.current().map(|tab| tab.id.clone()), state.observer.session());
    recorder.adopt_backlog(at, &data.backlog, &state.sockets.addresses());
    let log = tab.ok().and_then(|tab| data.network_logs.get(&tab));
    for logged in log.iter().flat_map(|log| &log.requests) {
        let body = (!logged.is_redirected).then_some((&logged.session, logged.id.as_str()));
        listener.archive.adopt(at, logged.exchange.clone(), body);
    }
    recorder.notes.began_signed_in = !state.secrets.is_empty();
}

/// The listener of the recording that is running, if there is one. It locks the state.
pub(super) fn listener_of(context: &Shared) -> Option<Arc<Listener>> {
    context.state.lock().observer.session().recording.clone()
}

impl Recording {
    /// Adds a check or a wait that has succeeded.
    pub fn add(&self, action: Action) {
        if let Ok(tab) = self.context.state.lock().current() {
            self.listener.command(CommandEvent::Step(tab.id.clone(), action.into()));
        }
    }

    /// Whether its first step is a `goto` to the page that was open already.
    pub fn began_on_page(&self) -> bool {
        self.began_on_page
    }

    /// Shows the bar of a paused run. The future gives the next press on it.
    pub fn show_bar(&self, bar: Bar) -> impl Future<Output = Option<Tool>> + use<> {
        let (presses, pressed) = tokio::sync::oneshot::channel();
        self.listener.command(CommandEvent::Bar(bar, presses));
        async { pressed.await.ok() }
    }

    /// What could not be recorded, since this was last asked.
    pub fn notices(&self) -> Vec<String> {
        std::mem::take(&mut self.listener.notices.lock())
    }

    /// Like [`capture`](Self::capture), and returns only the steps and their requests.
    pub async fn finish(self) -> Result<(Observed, Vec<String>)> {
        self.capture().await.map(|(capture, notices)| (capture.observed, notices))
    }

    /// Returns what was seen, and the last notices.
    pub async fn capture(self) -> Result<(Capture, Vec<String>)> {
        call_all_frames(&self.context, "muteRecorder", (true,)).await;
        set_commanded(&self.context, true);
        self.context.state.lock().observer.session().recording = None;
        self.listener.command(CommandEvent::End);
        let capture =
            self.task.await.map_err(|_| Error::new(Code::Browser, "the recorder crashed"))?;
        Ok((capture, std::mem::take(&mut self.listener.notices.lock())))
    }
}

/// Records one command.
pub(crate) struct CommandRecorder {
    listener: Arc<Listener>,
    coverage: Coverage,
    /// The world that reported its step, and the step's id there.
    reported: Mutex<Option<(String, u64)>>,
}

impl CommandRecorder {
    pub async fn begin(context: &Shared, step: &Step) -> Option<Self> {
        let (listener, coverage, action) = (listener_of(context)?, coverage_of(step), &step.action);
        if coverage == Coverage::LeftOut {
            if matches!(action, Action::Operate(Operation::Drop { .. })) {
                listener.command(CommandEvent::LostInput);
            } else if !action.is_observation() {
                let notice =
                    format!("A flow cannot repeat `{}`, so that is left out.", action.call().0);
                listener.notices.lock().push(notice);
            }
            listener.command(CommandEvent::Unrecorded(true));
        }
        if coverage != Coverage::Observed {
            call_all_frames(context, "muteRecorder", (true,)).await;
        }
        set_commanded(context, true);
        Some(Self { listener, coverage, reported: Mutex::default() })
    }

    /// Has the page scripts name the element, before the input changes the page.
    pub async fn report(&self, execution: &Execution<'_>, found: &Found) -> Result<()> {
        let (action, end) = (&execution.step.action, execution.destination.as_ref());
        if self.coverage != Coverage::Explicit {
            return Ok(());
        }
        self.retract();
        let name = |path: &String| path.rsplit('/').next().unwrap_or_default().to_owned();
        let (verb, values) = match action {
            Action::Fill { input, .. } | Action::Type { input, .. } => {
                let text = match input {
                    Input::Text(text) => text.clone(),
                    Input::Secret(name) => execution.hook.secret(name).await?,
                };
                (if matches!(action, Action::Fill { .. }) { "fill" } else { "type" }, vec![text])
            }
            Action::Select { choices, .. } => ("select", choices.clone()),
            Action::Upload { files, .. } => ("upload", files.iter().map(name).collect()),
            Action::Press { key, .. } => ("press", vec![key.clone()]),
            Action::Scroll { to, .. } => ("scroll", vec![to.clone()]),
            Action::Read { what, .. } => {
                let verb = if *what == Reading::Text { "read" } else { what.as_str() };
                (verb, execution.step.options.output.iter().cloned().collect())
            }
            other => (other.simple_verb().unwrap_or(other.call().0), Vec::new()),
        };
        let end = end.filter(|end| end.world.unique_id == found.world.unique_id);
        let command = json!({
            "verb": verb, "values": values, "secret": action.secret(),
            "given": action.target().map(|_| &found.chain), "on": action.target().map(|_| found.handle), "to": end.map(|end| end.handle),
        });
        found.world.call::<()>("startRecorder", ()).await?;
        let id = found.world.call("recordCommand", (command,)).await?;
        *self.reported.lock() = Some((found.world.unique_id.clone(), id));
        Ok(())
    }

    pub fn retract(&self) {
        if let Some((world, id)) = self.reported.lock().take() {
            self.listener.command(CommandEvent::Retract(world, id));
        }
    }

    pub fn end(&self, context: &Shared) {
        if self.coverage == Coverage::LeftOut {
            self.listener.command(CommandEvent::Unrecorded(false));
        }
        let worlds = context.state.lock().all_worlds();
        worlds.iter().for_each(|world| world.fire("muteRecorder", (false,)));
        set_commanded(context, false);
    }
}

/// Starts the recorder's scripts in a new page. Its world is announced just before they exist, so this retries.
pub(super) fn start_in_new_world(context: &Shared, event: &Event<'_>) -> Option<()> {
    (event.method == "Runtime.executionContextCreated").then_some(())?;
    let created = event.read::<WorldCreated>()?.context;
    let frame = created.aux_data.frame_id.filter(|_| created.name == WORLD_NAME)?;
    let world = context.state.lock().world(&frame)?;
    tokio::spawn(async move {
        for _ in 0..20 {
            if world.call::<()>("startRecorder", ()).await.is_ok() {
                return;
            }
            tokio::time::sleep(PAGE_TIMEOUT / 500).await;
        }
    });
    Some(())
}

async fn call_all_frames(
    context: &Shared,
    function: &str,
    arguments: impl serde::Serialize + Copy,
) {
    let worlds = context.state.lock().all_worlds();
    let is_stalled = context.state.lock().is_stalled();
    let calls = join_all(worlds.iter().map(|world| world.call::<()>(function, arguments)));
    let _ =
        tokio::time::timeout(if is_stalled { Default::default() } else { PAGE_TIMEOUT / 5 }, calls)
            .await;
}

/// Between commands, file choosers in a visible window are left to the person.
fn set_commanded(context: &Shared, is_commanded: bool) {
    if context.is_headed {
        context.intercepts_choosers.store(is_commanded, Ordering::Relaxed);
        for (session, _) in context.state.lock().observer.session().sessions.values() {
            session.intercept_file_choosers(is_commanded);
        }
    }
}
