//! Hears a recorded context's events and requests, and queues them with their times.

use std::sync::Arc;

use async_trait::async_trait;
use chromiumoxide_cdp::cdp::browser_protocol::dom::BackendNodeId;
use chromiumoxide_cdp::cdp::browser_protocol::page;
use chromiumoxide_cdp::cdp::js_protocol::runtime::AddBindingParams;
use refrain_language::Value;
use refrain_recorder::draft::Millis;
use serde::Deserialize;
use tokio::sync::mpsc;

use super::archive::Archive;
use super::binding::{Message, Source};
use super::live::{Commanded, start_in};
use super::steps::DialogEvent;
use super::tabs::TabEvent;
use super::traffic::WireEvent;
use super::{SCRIPTS, now};
use crate::context::{Shared, Tap};
use crate::state::State;
use crate::transport::{Event, Session};
use crate::{Outcome, Paused, Release, Verdict, Warden, Watcher, world};

const BINDING: &str = "refrainReport";

pub(super) enum Heard {
    Page(Source, Message),
    Tab(String, TabEvent),
    Wire(WireEvent),
    Dialog(DialogEvent),
    Command(Commanded),
}

#[derive(Clone)]
struct Queue(mpsc::UnboundedSender<(Millis, Heard)>);

impl Queue {
    fn push(&self, heard: Heard) {
        // The recording may have ended.
        let _ = self.0.send((now(), heard));
    }
}

pub(crate) struct Listener {
    queue: Queue,
    open_tabs: parking_lot::Mutex<Vec<String>>,
    pub(super) archive: Archive,
    /// In a live context, what has yet to be said about the recording.
    pub(super) notices: parking_lot::Mutex<Vec<String>>,
}

impl Listener {
    pub(super) fn new(
        sender: mpsc::UnboundedSender<(Millis, Heard)>,
        open_tabs: Vec<String>,
    ) -> Self {
        let (archive, notices) = Default::default();
        Self { queue: Queue(sender), open_tabs: open_tabs.into(), archive, notices }
    }

    pub(super) fn command(&self, commanded: Commanded) {
        self.queue.push(Heard::Command(commanded));
    }

    /// Hears of a request. Unless it is for an asset, it gives what listens for the answer.
    pub fn note(&self, paused: Paused) -> Option<Box<dyn Watcher>> {
        let watcher = StatusWatcher { id: paused.id.clone(), queue: self.queue.clone() };
        let is_watched = !paused.is_asset || !paused.request.has_safe_method();
        self.queue.push(Heard::Wire(WireEvent::Request(Box::new(paused))));
        is_watched.then(|| Box::new(watcher) as _)
    }

    fn compare_tabs(&self, state: &State) {
        let mut known = self.open_tabs.lock();
        for closed in known.extract_if(.., |id| state.tabs.iter().all(|tab| tab.id != *id)) {
            self.queue.push(Heard::Tab(closed, TabEvent::Closed));
        }
        for tab in &state.tabs {
            if !known.contains(&tab.id) {
                known.push(tab.id.clone());
                self.queue.push(Heard::Tab(tab.id.clone(), TabEvent::Opened));
            }
        }
    }
}

impl Tap for Listener {
    fn script(&self) -> &'static str {
        SCRIPTS
    }

    fn message(&self, message: Paused) {
        self.note(message);
    }

    fn set_up(&self, session: &Session) {
        add_binding(session);
        watch_closing(session);
    }

    fn event(&self, context: &Arc<Shared>, event: &Event<'_>) {
        self.archive.hear(event);
        let state = context.state.lock();
        self.compare_tabs(&state);
        if let Some(heard) = read(&state, event) {
            self.queue.push(heard);
        }
        if context.live.is_some() && event.method == "Runtime.executionContextCreated" {
            let created: Value = event.read().unwrap_or_default();
            let frame = created["context"]["auxData"]["frameId"].as_str().unwrap_or_default();
            if let Some(world) =
                state.world(frame).filter(|_| created["context"]["name"] == world::NAME)
            {
                tokio::spawn(start_in(world));
            }
        }
    }
}

/// Lets the page scripts report, and the browser tell of a file chooser that is the person's.
pub(crate) fn add_binding(session: &Session) {
    session.fire(AddBindingParams {
        execution_context_name: Some(world::NAME.into()),
        ..AddBindingParams::new(BINDING)
    });
    session.fire(page::EnableParams { enable_file_chooser_opened_event: Some(true) });
}

pub(crate) fn watch_closing(session: &Session) {
    session.fire(page::AddScriptToEvaluateOnNewDocumentParams {
        run_immediately: Some(true),
        ..page::AddScriptToEvaluateOnNewDocumentParams::new(include_str!(
            "../page/record_closing.js"
        ))
    });
}

/// The fields of all the events that a recording uses.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Fields {
    frame_id: String,
    url: String,
    name: String,
    payload: String,
    execution_context_id: i64,
    backend_node_id: Option<BackendNodeId>,
    navigation_type: String,
    disposition: String,
    suggested_filename: String,
    #[serde(rename = "type")]
    kind: String,
    message: String,
    result: bool,
    user_input: String,
    frame: Nested,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Nested {
    id: String,
}

fn read(state: &State, event: &Event<'_>) -> Option<Heard> {
    let (domain, name) = event.method.split_once('.')?;
    if !matches!(domain, "Page" | "Browser")
        && name != "webSocketCreated"
        && name != "bindingCalled"
    {
        return None;
    }
    let fields: Fields = event.read()?;
    let of_tab = |frame: &str, event| {
        state.tabs.iter().any(|tab| tab.id == frame).then(|| Heard::Tab(frame.to_owned(), event))
    };
    match name {
        "bindingCalled" if fields.name == BINDING => {
            let is_caller = |world: &world::World| {
                world.id == fields.execution_context_id && world.session.id() == event.session.id()
            };
            let (frame, _) = state
                .frames
                .iter()
                .find(|(_, frame)| frame.world.as_ref().is_some_and(is_caller))?;
            Some(Heard::Page(
                Source::of(state, frame)?,
                serde_json::from_str(&fields.payload).ok()?,
            ))
        }
        "fileChooserOpened" => Some(Heard::Page(
            Source::of(state, &fields.frame_id)?,
            Message::Chooser { field: fields.backend_node_id },
        )),
        "frameRequestedNavigation" if fields.disposition == "currentTab" => {
            of_tab(&fields.frame_id, TabEvent::Requested(fields.url))
        }
        "frameStartedNavigating" => of_tab(
            &fields.frame_id,
            TabEvent::Started { url: fields.url, kind: fields.navigation_type },
        ),
        "frameNavigated" | "navigatedWithinDocument" => {
            let is_new_page = name == "frameNavigated";
            let id = if is_new_page { fields.frame.id } else { fields.frame_id };
            of_tab(&id, TabEvent::Arrived { url: state.frames.get(&id)?.url.clone(), is_new_page })
        }
        "downloadWillBegin" if domain == "Browser" => {
            Some(Heard::Tab(fields.frame_id, TabEvent::Download(fields.suggested_filename)))
        }
        "javascriptDialogOpening" => {
            Some(Heard::Dialog(DialogEvent::Opened { kind: fields.kind, message: fields.message }))
        }
        "javascriptDialogClosed" => Some(Heard::Dialog(DialogEvent::Closed {
            is_accepted: fields.result,
            answer: fields.user_input,
        })),
        "webSocketCreated" => Some(Heard::Wire(WireEvent::Socket(fields.url.parse().ok()?))),
        _ => None,
    }
}

#[async_trait]
impl Warden for Listener {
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
            self.queue
                .push(Heard::Wire(WireEvent::Answer { id: self.id, status: response.status }));
        }
    }
}
