//! Observes a recorded context's events and requests, and queues them with their times.

use std::sync::Arc;

use async_trait::async_trait;
use refrain_language::Action;
use refrain_recorder::draft::Millis;
use tokio::sync::{mpsc, oneshot};

use super::archive::Archive;
use super::binding::{PageMessage, Source};
use super::network::NetworkEvent;
use super::steps::DialogChange;
use super::tabs::TabEvent;
use super::{Bar, LISTENING_SCRIPTS, NAMING_SCRIPTS, Tool, now};
use crate::context::{Observer, Shared, State, WORLD_NAME, World};
use crate::interceptor::{Interceptor, Outcome, Paused, Release, Verdict, Watcher};
use crate::protocol::{
    BindingCalled, CdpSession, DialogEvent, DownloadEvent, Event, FrameEvent, FrameNavigated,
    SocketEvent, TargetInfo,
};

const BINDING: &str = "refrainReport";
/// The largest response that a recording keeps for its rehearsal.
const MAX_RESPONSE: i64 = 32 << 20;
/// The browser leaves a larger request body out of its event.
pub(crate) const MAX_REPORTED_BODY: i64 = 64 << 10;

pub(crate) enum Observation {
    Page(Box<Source>, PageMessage),
    Tab(String, TabEvent),
    Network(NetworkEvent),
    Dialog(DialogChange),
    Command(CommandEvent),
}

/// What a session tells its recording.
pub(crate) enum CommandEvent {
    /// A step with no element to name, in this tab.
    Step(String, Box<Action>),
    Retract(String, u64),
    /// Starts or ends a command that a flow cannot repeat, whose effects are not recorded.
    Unrecorded(bool),
    /// Such a command gave the page files or data.
    LostInput,
    /// Shows the bar of a paused run, and reports the next press on it.
    Bar(Bar, oneshot::Sender<Tool>),
    End,
}

#[derive(Clone)]
struct Queue(mpsc::UnboundedSender<(Millis, Observation)>);

impl Queue {
    fn push(&self, observation: Observation) {
        // The recording may have ended.
        let _ = self.0.send((now(), observation));
    }
}

pub(crate) struct Listener {
    queue: Queue,
    open_tabs: parking_lot::Mutex<Vec<String>>,
    pub archive: Archive,
    /// In a session, the notices that have not been shown yet.
    pub notices: parking_lot::Mutex<Vec<String>>,
}

impl Listener {
    pub fn new(
        sender: mpsc::UnboundedSender<(Millis, Observation)>,
        open_tabs: Vec<String>,
    ) -> Self {
        let (archive, notices) = Default::default();
        Self { queue: Queue(sender), open_tabs: open_tabs.into(), archive, notices }
    }

    pub fn command(&self, command: CommandEvent) {
        self.queue.push(Observation::Command(command));
    }

    /// Queues a request. Unless it is for an asset, it returns a watcher for the response's status.
    pub fn note(&self, paused: Paused) -> Option<Box<dyn Watcher>> {
        let watcher = StatusWatcher { id: paused.id.clone(), queue: self.queue.clone() };
        let is_watched = !paused.is_asset || !paused.request.has_safe_method();
        self.queue.push(Observation::Network(NetworkEvent::Request(Box::new(paused))));
        is_watched.then(|| Box::new(watcher) as _)
    }

    fn compare_tabs(&self, state: &State) {
        let mut known = self.open_tabs.lock();
        for closed in known.extract_if(.., |id| state.tabs.iter().all(|tab| tab.id != *id)) {
            self.queue.push(Observation::Tab(closed, TabEvent::Closed));
        }
        for tab in &state.tabs {
            if !known.contains(&tab.id) {
                known.push(tab.id.clone());
                self.queue.push(Observation::Tab(tab.id.clone(), TabEvent::Opened));
            }
        }
    }
}

impl Observer for Listener {
    fn script(&self) -> String {
        [NAMING_SCRIPTS, LISTENING_SCRIPTS].concat()
    }

    fn attached(&self, _: &Shared, _: &CdpSession, session: &CdpSession, target: &TargetInfo) {
        if target.has_document() {
            add_binding(session);
            watch_closing(session);
        }
        session.enable_network(MAX_RESPONSE, MAX_REPORTED_BODY);
    }

    fn message(&self, _: &Shared, message: &Paused) {
        self.note(message.clone());
    }

    fn event(&self, context: &Arc<Shared>, event: &Event<'_>) {
        self.archive.apply(event);
        let state = context.state.lock();
        self.compare_tabs(&state);
        if let Some(observation) = read(&state, event) {
            self.queue.push(observation);
        }
    }
}

/// Lets the page scripts report to us, and has the browser report the file choosers that a person opens.
pub(crate) fn add_binding(session: &CdpSession) {
    session.add_binding(BINDING, Some(WORLD_NAME));
    session.report_file_choosers();
}

pub(crate) fn watch_closing(session: &CdpSession) {
    session.add_script(include_str!("../page/main_world/close_and_copy.js"), None);
}

fn read(state: &State, event: &Event<'_>) -> Option<Observation> {
    let of_tab = |frame: &str, event| {
        let is_tab = state.tabs.iter().any(|tab| tab.id == frame);
        is_tab.then(|| Observation::Tab(frame.to_owned(), event))
    };
    let arrived = |id: &str, is_new_page| {
        of_tab(id, TabEvent::Arrived { url: state.frames.get(id)?.url.clone(), is_new_page })
    };
    match event.method {
        "Runtime.bindingCalled" => {
            let call = event.read().filter(|call: &BindingCalled| call.name == BINDING)?;
            let is_caller = |world: &World| {
                world.id == call.execution_context_id && world.session.id() == event.session.id()
            };
            let mut frames = state.frames.iter();
            let (frame, _) =
                frames.find(|(_, frame)| frame.world.as_ref().is_some_and(is_caller))?;
            let (source, message) =
                (Source::of(state, frame)?, serde_json::from_str(&call.payload));
            // The error could quote typed text, so it is not logged.
            let warn = |_: &_| tracing::warn!("a page's report to the recorder cannot be read");
            Some(Observation::Page(source.into(), message.inspect_err(warn).ok()?))
        }
        "Page.fileChooserOpened" => {
            let FrameEvent { frame_id, backend_node_id: field, .. } = event.read()?;
            Some(Observation::Page(
                Source::of(state, &frame_id)?.into(),
                PageMessage::Chooser { field },
            ))
        }
        "Page.frameRequestedNavigation" => {
            let FrameEvent { frame_id, url, disposition, .. } = event.read()?;
            of_tab(&frame_id, TabEvent::Requested(url)).filter(|_| disposition == "currentTab")
        }
        "Page.frameStartedNavigating" => {
            let FrameEvent { frame_id, url, navigation_type: kind, .. } = event.read()?;
            of_tab(&frame_id, TabEvent::Started { url, kind })
        }
        "Page.frameNavigated" => arrived(&event.read::<FrameNavigated>()?.frame.id, true),
        "Page.navigatedWithinDocument" => arrived(&event.read::<FrameEvent>()?.frame_id, false),
        "Browser.downloadWillBegin" => {
            let DownloadEvent { frame_id, suggested_filename: name, .. } = event.read()?;
            Some(Observation::Tab(frame_id.unwrap_or_default(), TabEvent::Download(name?)))
        }
        "Page.javascriptDialogOpening" => {
            let DialogEvent { kind, message, .. } = event.read()?;
            Some(Observation::Dialog(DialogChange::Opened { kind, message }))
        }
        "Page.javascriptDialogClosed" => {
            let DialogEvent { result: is_accepted, user_input: answer, .. } = event.read()?;
            Some(Observation::Dialog(DialogChange::Closed { is_accepted, answer }))
        }
        "Network.webSocketCreated" => {
            Some(Observation::Network(NetworkEvent::Socket(event.read::<SocketEvent>()?.url?)))
        }
        _ => None,
    }
}

#[async_trait]
impl Interceptor for Listener {
    async fn admits(&self, _: &str, _: u16, _: bool) -> bool {
        true
    }

    async fn judge(&self, paused: Paused) -> Verdict {
        Verdict::Send(Release {
            watchers: self.note(paused).into_iter().collect(),
            ..Release::default()
        })
    }
}

struct StatusWatcher {
    id: String,
    queue: Queue,
}

impl Watcher for StatusWatcher {
    fn settled(self: Box<Self>, outcome: &Outcome) {
        if let Outcome::Answered(response) = outcome {
            self.queue.push(Observation::Network(NetworkEvent::Answer {
                id: self.id,
                status: response.status,
            }));
        }
    }
}
