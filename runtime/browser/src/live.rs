//! A context that is driven command by command. Dialogs and file choosers wait for their own
//! command, and what happens in between is kept.

mod cast;
pub(crate) mod console;
pub(crate) mod emulation;
mod events;
pub(crate) mod traffic;

use std::collections::{BTreeSet, HashMap, VecDeque};
use std::path::PathBuf;
use std::time::{Duration, Instant};

pub use cast::Viewer;
use chromiumoxide_cdp::cdp::browser_protocol::input::DragData;
pub(crate) use events::apply;
use futures_util::future::join_all;
use refrain_language::key::Key;

use crate::Context;
use crate::state::{Load, State};
use crate::transport::Session;

const ARRIVAL_TIMEOUT: Duration = Duration::from_secs(2);
const TITLE_TIMEOUT: Duration = Duration::from_millis(300);
/// A page in a loop must not fill the memory between two commands.
const MAX_HAPPENINGS: usize = 200;

/// They follow the scripts that every context has. The recorder's own wait until it is started.
pub(crate) const SCRIPTS: &str = concat!(
    include_str!("page/snapshot_role.js"),
    include_str!("page/snapshot_name.js"),
    include_str!("page/snapshot_refs.js"),
    include_str!("page/snapshot_outline.js"),
    include_str!("page/snapshot.js"),
    include_str!("page/marks.js"),
    crate::record::naming_scripts!(),
    "function loadRecorder() {",
    crate::record::listening_scripts!(),
    include_str!("page/record_command.js"),
    "}",
    include_str!("page/live.js"),
);

#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct LiveOptions {
    /// Presents itself as a phone.
    pub is_mobile: bool,
    /// Its warden admits only sites that a person has listed, so any page may reach a local one.
    pub lists_sites: bool,
}

/// What must be dealt with before the page takes more input.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Modal {
    Dialog {
        kind: String,
        message: String,
    },
    FileChooser,
    /// The tab's navigation waits for the warden.
    HeldNavigation,
}

#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Happening {
    Dialog {
        kind: String,
        message: String,
    },
    /// A page has opened the tab with this id.
    Popup(String),
    Downloading {
        name: String,
    },
    /// `path` is where it lies until the browser closes. A cancelled one has none.
    Downloaded {
        name: String,
        path: Option<PathBuf>,
    },
    ConsoleError(String),
    /// Why a page was kept from a local address.
    Blocked(String),
    Crashed,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct TabInfo {
    pub id: String,
    pub url: String,
    /// Empty unless it was asked for.
    pub title: String,
    pub is_current: bool,
    pub has_crashed: bool,
    pub status: Option<u16>,
    pub errors: usize,
    pub warnings: usize,
}

#[derive(Default)]
pub(crate) struct Live {
    pub dialogs: Vec<OpenDialog>,
    /// The session and the node of the field whose chooser is open.
    pub chooser: Option<(Session, i64)>,
    /// Counts the dialogs and the held navigations.
    pub stalls: u64,
    /// Every attached session by its id, with the tab that it is part of.
    pub sessions: HashMap<String, (Session, Option<String>)>,
    /// By tab.
    pub consoles: HashMap<String, console::Console>,
    pub traffic: HashMap<String, traffic::Traffic>,
    /// The names of the downloads that are under way, by their ids.
    pub downloads: HashMap<String, String>,
    /// Those that may have storage.
    pub origins: BTreeSet<String>,
    pub emulation: emulation::Emulation,
    pub hand: Hand,
    /// A page has asked for a tab or a download that has not begun yet.
    pub is_expecting: bool,
    /// The current tab's and when it was read, if the latest step was a snapshot, which does that at no cost.
    pub title: Option<(String, Instant)>,
    /// How many documents have handed out refs.
    pub documents: u32,
    happenings: VecDeque<Happening>,
    cast: cast::Cast,
}

pub(crate) struct OpenDialog {
    pub session: Session,
    pub kind: String,
    pub message: String,
    pub default_answer: Option<String>,
}

/// What earlier commands have left pressed.
#[derive(Clone, Default)]
pub(crate) struct Hand {
    pub at: (f64, f64),
    /// The mask of the mouse's buttons.
    pub buttons: i64,
    pub keys: Vec<Key>,
    pub drag: Option<DragData>,
}

impl Live {
    pub fn tell(&mut self, happening: Happening) {
        let is_error = |known: &Happening| matches!(known, Happening::ConsoleError(_));
        if self.happenings.len() == MAX_HAPPENINGS {
            let least = self.happenings.iter().rposition(is_error);
            self.happenings.remove(least.unwrap_or_default());
        }
        self.happenings.push_back(happening);
    }

    fn tab_of(&self, session: &Session) -> Option<String> {
        self.sessions.get(session.id()?)?.1.clone()
    }
}

impl State {
    pub fn modals(&self) -> Vec<Modal> {
        let dialogs = self.live.dialogs.iter().map(|dialog| Modal::Dialog {
            kind: dialog.kind.clone(),
            message: dialog.message.clone(),
        });
        let frame = self.current().ok().and_then(|tab| self.frames.get(&tab.id));
        let held = frame.filter(|frame| frame.holds > 0).map(|_| Modal::HeldNavigation);
        dialogs.chain(held).chain(self.live.chooser.as_ref().map(|_| Modal::FileChooser)).collect()
    }

    /// Whether the page would answer no call.
    pub fn is_stalled(&self) -> bool {
        self.modals().iter().any(|modal| *modal != Modal::FileChooser)
    }
}

impl Context {
    pub fn modals(&self) -> Vec<Modal> {
        self.shared.state.lock().modals()
    }

    /// What has happened since this was last asked. A new tab or download gets a moment to load.
    pub async fn happenings(&self) -> Vec<Happening> {
        let is_complete = |state: &mut State| {
            let is_loading = |happening: &Happening| match happening {
                Happening::Popup(tab) => state.frames.get(tab).is_some_and(|frame| {
                    frame.holds == 0 && (frame.load_began == 0 || frame.load != Load::Idle)
                }),
                Happening::Downloading { .. } => !state.live.downloads.is_empty(),
                _ => false,
            };
            let is_busy = state.live.is_expecting || state.live.happenings.iter().any(is_loading);
            (!is_busy || state.is_stalled()).then_some(())
        };
        let _ = self.shared.wait_at_most(ARRIVAL_TIMEOUT, is_complete).await;
        let live = &mut self.shared.state.lock().live;
        live.is_expecting = false;
        let blocked = self.shared.relay.take_refusals().into_iter().map(Happening::Blocked);
        live.happenings.drain(..).chain(blocked).collect()
    }

    /// Waits until the browser has gone.
    pub async fn closed(&self) {
        self.shared.closed.cancelled().await;
    }

    /// The tabs, without their titles.
    pub fn tabs(&self) -> Vec<TabInfo> {
        let state = self.shared.state.lock();
        let current = state.current_or_crashed().map(|tab| &tab.id);
        let tabs = state.tabs.iter().map(|tab| {
            let (frame, console) = (state.frames.get(&tab.id), state.live.consoles.get(&tab.id));
            let url = frame.map(|frame| frame.unreachable.as_ref().unwrap_or(&frame.url));
            TabInfo {
                id: tab.id.clone(),
                url: url.filter(|url| !url.is_empty()).map_or("about:blank".into(), Clone::clone),
                title: String::new(),
                is_current: current == Some(&tab.id),
                has_crashed: tab.has_crashed,
                status: frame.and_then(|frame| frame.document.status),
                errors: console.map_or(0, |console| console.errors),
                warnings: console.map_or(0, |console| console.warnings),
            }
        });
        tabs.collect()
    }

    /// A page that does not answer at once gets no title.
    pub async fn add_titles(&self, tabs: &mut [TabInfo]) {
        let known = self.shared.state.lock().live.title.take();
        let known =
            known.filter(|(_, read)| read.elapsed() < TITLE_TIMEOUT / 10).map(|(title, _)| title);
        let add_title = async |tab: &mut TabInfo| {
            if let Some(title) = known.as_ref().filter(|_| tab.is_current) {
                tab.title.clone_from(title);
                return None;
            }
            let world =
                self.shared.update(|state| state.world(&tab.id).filter(|_| !state.is_stalled()))?;
            let title = tokio::time::timeout(TITLE_TIMEOUT, world.call("title", ())).await;
            tab.title = title.ok()?.ok()?;
            Some(())
        };
        join_all(tabs.iter_mut().map(add_title)).await;
    }
}
