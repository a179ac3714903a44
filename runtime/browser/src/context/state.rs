//! What a context's events have told us: its tabs, frames, requests, dialogs and downloads.

use std::collections::{HashMap, HashSet};

use refrain_gate::Reuse;
use refrain_language::key::Key;
use refrain_language::{Code, Dialog, Error, Result};
use tokio::sync::oneshot;
use tokio::time::Instant;
use url::Url;

use super::sockets::Sockets;
use super::{ObserverState, OpenDialog, World};
use crate::protocol::{CdpSession, DragData, Point};

#[derive(Default)]
pub(crate) struct State {
    /// In the order in which they opened.
    pub tabs: Vec<Tab>,
    /// The tabs that have been current, the present one last.
    pub visited: Vec<String>,
    /// By id. A tab's main frame has the tab's id.
    pub frames: HashMap<String, Frame>,
    /// Unfinished requests that a step would wait for, by network id.
    pub requests: HashMap<String, InFlight>,
    /// Requests that have been sent and have no response yet, by network id.
    pub released: HashMap<String, (Url, Instant)>,
    /// Who to tell if the page gives up on a request, by network id.
    pub on_failure: HashMap<String, oneshot::Sender<()>>,
    /// Who waits for the cookies that a response sets, by network id.
    pub on_cookies: HashMap<String, oneshot::Sender<Option<String>>>,
    /// Addresses, without their queries, that a step has waited for in vain.
    pub long_polls: HashSet<String>,
    /// Whether each origin's latest response came over HTTP/1.
    pub speaks_http1: HashMap<url::Origin, bool>,
    /// Counts requests and navigations.
    pub activity: u64,
    pub step: StepEvents,
    pub secrets: Vec<EnteredSecret>,
    pub is_copying_denied: bool,
    /// A URL to serve as an empty page, so that its origin's storage can be set before the site runs.
    pub blank_page: Option<Url>,
    /// The requests that wait for a person, by network id. No step waits for them.
    pub held: HashSet<String>,
    /// The dialogs that wait for a command to answer them.
    pub dialogs: Vec<OpenDialog>,
    /// The file field whose chooser waits for a command: its CDP session and its backend id.
    pub chooser: Option<(CdpSession, i64)>,
    /// Counts the dialogs that were left open, and the held navigations.
    pub stalls: u64,
    pub input: HeldInput,
    /// A page has asked for a tab or a download that has not begun yet.
    pub expects_opening: bool,
    pub sockets: Sockets,
    pub reuse: Reuse,
    pub observer: ObserverState,
    frames_seen: u64,
}

pub(crate) struct Tab {
    pub id: String,
    pub session: CdpSession,
    pub has_crashed: bool,
    /// The latest page that was loaded by GET, and so can be loaded again.
    pub last_get: Option<String>,
}

#[derive(Default)]
pub(crate) struct Frame {
    pub parent: Option<String>,
    pub order: u64,
    pub url: String,
    /// The latest non-blank address, or else the opener's. That site controls a blank page's content.
    pub site: Option<String>,
    pub world: Option<World>,
    pub load: Load,
    /// The value of [`State::activity`] when it last began to load.
    pub load_began: u64,
    /// The latest request for its page.
    pub document: Document,
    /// The address that it failed to load, if it shows an error page.
    pub unreachable: Option<String>,
    pub was_posted: bool,
    /// The world in which its element is known to the parent's scripts.
    pub registered_in: Option<String>,
    /// The world that was last told of secrets, and how many it knows.
    pub known_secrets: Option<(String, usize)>,
    /// How many elements it had when it was last searched for closed shadow roots, and when.
    pub scanned: Option<(usize, Instant)>,
    /// How many requests for its page wait for a person.
    pub holds: u32,
    /// The world that has handed out refs, and the number in their prefix.
    pub refs: Option<(String, u32)>,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum Load {
    #[default]
    Idle,
    /// The page asked to navigate, which may yet come to nothing.
    Requested(Instant),
    /// Waiting for the server.
    Started,
    /// The new page is there, and is fetching what it needs.
    Committed(Instant),
}

#[derive(Default)]
pub(crate) struct Document {
    pub request: String,
    pub is_get: bool,
    /// Its address, until a response comes.
    pub unanswered: Option<String>,
    /// The value of [`State::activity`] when it failed.
    pub failed_at: u64,
    pub status: Option<u16>,
    pub error: Option<String>,
}

pub(crate) struct InFlight {
    /// The value of [`State::activity`] when it began.
    pub began: u64,
    pub address: String,
    pub frame: Option<String>,
    pub session: Option<String>,
    /// When it began or, after its response, when it last brought data.
    pub last_data: Instant,
    pub has_response: bool,
}

/// What the current step expects, and what has happened during it.
#[derive(Default)]
pub(crate) struct StepEvents {
    /// The value of [`State::activity`] when its input was sent.
    pub began: u64,
    pub dialog: Option<Dialog>,
    /// The text of each dialog, and whether it wanted an answer that the step does not give.
    pub dialogs: Vec<(String, bool)>,
    pub new_tabs: Vec<String>,
    pub downloads: Vec<DownloadState>,
    pub file_chooser: Option<(CdpSession, i64)>,
    pub drag: Option<DragData>,
}

/// Where the pointer is, and what earlier steps have left pressed.
#[derive(Clone, Default)]
pub(crate) struct HeldInput {
    pub at: Point,
    /// The mask of the mouse's buttons.
    pub buttons: i64,
    pub keys: Vec<Key>,
    pub drag: Option<DragData>,
}

pub(crate) struct DownloadState {
    pub guid: String,
    pub name: String,
    /// `Some(false)` if it was cancelled.
    pub is_complete: Option<bool>,
}

impl State {
    pub fn add_tab(&mut self, id: String, session: CdpSession) {
        if self.tabs.is_empty() {
            self.visited.push(id.clone());
        }
        self.frame(&id);
        self.step.new_tabs.push(id.clone());
        self.tabs.push(Tab { id, session, has_crashed: false, last_get: None });
    }

    /// The tab in which steps act. When it closes, the one before it takes over.
    pub fn current(&self) -> Result<&Tab> {
        match self.current_or_crashed() {
            Some(tab) if tab.has_crashed => Err(Error::new(Code::Browser, "the tab crashed")),
            Some(tab) => Ok(tab),
            None => Err(Error::new(Code::Browser, "the tab was closed")),
        }
    }

    pub fn current_or_crashed(&self) -> Option<&Tab> {
        self.visited.iter().rev().find_map(|id| self.tabs.iter().find(|tab| tab.id == *id))
    }

    /// The ids of the current tab's frames, its main frame's first.
    pub fn frames_of_tab(&self) -> Vec<String> {
        self.current().map(|tab| self.subtree(&tab.id)).unwrap_or_default()
    }

    pub fn main_frame(&self) -> Option<&Frame> {
        self.frames.get(&self.current().ok()?.id)
    }

    pub fn all_worlds(&self) -> Vec<World> {
        self.frames.values().filter_map(|frame| frame.world.clone()).collect()
    }

    pub fn main_world(&self) -> Option<World> {
        self.world(&self.current().ok()?.id)
    }

    /// The worlds of the current tab, its main frame's first.
    pub fn worlds_of_tab(&self) -> Vec<World> {
        self.frames_of_tab().iter().filter_map(|frame| self.world(frame)).collect()
    }

    pub fn switch_to(&mut self, tab: String) {
        self.visited.retain(|id| *id != tab);
        self.visited.push(tab);
    }

    /// A frame that swaps process is announced in either order, so any event may be its first.
    pub fn frame(&mut self, id: &str) -> &mut Frame {
        self.frames_seen += 1;
        let order = self.frames_seen;
        self.frames.entry(id.to_owned()).or_insert_with(|| Frame { order, ..Frame::default() })
    }

    /// The address of the site that a frame's content comes from.
    pub fn site_of(&self, frame: &str) -> Option<String> {
        std::iter::successors(self.frames.get(frame), |frame| {
            self.frames.get(frame.parent.as_ref()?)
        })
        .find_map(|frame| frame.site.clone())
    }

    pub fn world(&self, frame: &str) -> Option<World> {
        self.frames.get(frame)?.world.clone()
    }

    pub fn children(&self, parent: &str) -> Vec<String> {
        let is_child = |frame: &Frame| frame.parent.as_deref() == Some(parent);
        let mut children: Vec<_> =
            self.frames.iter().filter(|(_, frame)| is_child(frame)).collect();
        children.sort_by_key(|(_, frame)| frame.order);
        children.into_iter().map(|(id, _)| id.clone()).collect()
    }

    /// A frame and all those inside it.
    pub fn subtree(&self, root: &str) -> Vec<String> {
        let mut frames = vec![root.to_owned()];
        let mut next = 0;
        while let Some(frame) = frames.get(next) {
            frames.extend(self.children(frame));
            next += 1;
        }
        frames
    }

    /// Forgets what a frame's page held, as that page has gone.
    pub fn empty_frame(&mut self, id: &str) {
        let gone = self.subtree(id);
        self.requests
            .retain(|_, request| request.frame.as_ref().is_none_or(|frame| !gone.contains(frame)));
        for child in &gone[1..] {
            self.frames.remove(child);
        }
    }

    pub fn remove_frame(&mut self, id: &str) {
        self.empty_frame(id);
        self.frames.remove(id);
    }

    pub fn begin_load(&mut self, id: &str, load: Load) {
        self.activity += 1;
        let began = self.activity;
        let frame = self.frame(id);
        (frame.load, frame.load_began) = (load, began);
    }
}

/// A secret that was entered on an origin. That origin's later pages are told of it.
pub(crate) struct EnteredSecret {
    pub origin: String,
    /// `None` for one that can be guessed, which must not be looked for by content.
    pub secret: Option<String>,
    /// Keys by which the page scripts recognise its field.
    pub places: Vec<String>,
}
