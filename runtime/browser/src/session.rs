//! Sessions: contexts that are driven command by command. Dialogs and file choosers wait for their
//! own command, and events between commands are kept for the next report.

mod capture;
mod console;
mod emulation;
mod loaded_assets;
mod network_log;
mod observer;
mod operations;
mod recording;
mod screencast;
mod snapshot;
mod storage;

use std::collections::{BTreeSet, HashMap, VecDeque};
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};

use console::Console;
use emulation::Emulation;
use futures_util::future::join_all;
use network_log::NetworkLog;
pub(crate) use observer::SessionObserver;
pub(crate) use operations::run_in_session;
pub use recording::Recording;
use screencast::Screencast;
pub use screencast::Viewer;

use crate::context::{Context, Load, ObserverState, State};
use crate::protocol::CdpSession;
use crate::record::{Backlog, Listener};

const ARRIVAL_TIMEOUT: Duration = Duration::from_secs(2);
const TITLE_TIMEOUT: Duration = Duration::from_millis(300);
/// A page in a loop must not fill the memory between two commands.
const MAX_EVENTS: usize = 200;

#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct SessionOptions {
    /// Presents itself as a phone.
    pub is_mobile: bool,
    /// Its interceptor admits only sites that a person has listed, so any page may reach a local one.
    pub lists_sites: bool,
    /// It runs a macro, and is a session only while that is [paused](Context::set_paused).
    pub is_pausable: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum PageEvent {
    Dialog {
        kind: String,
        message: String,
    },
    /// A page has opened the tab with this id.
    Popup(String),
    Downloading {
        name: String,
    },
    /// The file stays at `path` until the browser closes. A cancelled download has no path.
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
struct SessionState {
    /// Every attached session by its id, with the tab that it is part of.
    sessions: HashMap<String, (CdpSession, Option<String>)>,
    /// By tab.
    consoles: HashMap<String, Console>,
    network_logs: HashMap<String, NetworkLog>,
    /// The names of the downloads that are under way, by their ids.
    downloads: HashMap<String, String>,
    /// The origins that were visited, and so may have storage.
    origins: BTreeSet<String>,
    emulation: Emulation,
    backlog: Backlog,
    /// Set while the session is recorded.
    recording: Option<Arc<Listener>>,
    /// The current tab's title and when it was read, if the latest step was a snapshot. It saves a call.
    title: Option<(String, Instant)>,
    /// How many documents have handed out refs.
    ref_documents: u32,
    events: VecDeque<PageEvent>,
    screencast: Screencast,
}

impl ObserverState {
    fn session(&mut self) -> &mut SessionState {
        self.get()
    }
}

impl SessionState {
    pub fn push_event(&mut self, event: PageEvent) {
        let is_error = |known: &PageEvent| matches!(known, PageEvent::ConsoleError(_));
        if self.events.len() == MAX_EVENTS {
            let least = self.events.iter().rposition(is_error);
            self.events.remove(least.unwrap_or_default());
        }
        self.events.push_back(event);
    }

    fn tab_of(&self, session: &CdpSession) -> Option<String> {
        self.sessions.get(session.id()?)?.1.clone()
    }
}

impl Context {
    /// The events since the last call. A new tab or download gets a moment to load first.
    pub async fn happenings(&self) -> Vec<PageEvent> {
        let is_complete = |state: &mut State| {
            let (is_stalled, data) = (state.is_stalled(), state.observer.session());
            let is_loading = |event: &PageEvent| match event {
                PageEvent::Popup(tab) => state.frames.get(tab).is_some_and(|frame| {
                    frame.holds == 0 && (frame.load_began == 0 || frame.load != Load::Idle)
                }),
                PageEvent::Downloading { .. } => !data.downloads.is_empty(),
                _ => false,
            };
            let is_busy = state.expects_opening || data.events.iter().any(is_loading);
            (!is_busy || is_stalled).then_some(())
        };
        let _ = self.shared.wait_at_most(ARRIVAL_TIMEOUT, is_complete).await;
        let mut state = self.shared.state.lock();
        state.expects_opening = false;
        let blocked = self.shared.relay.take_refusals().into_iter().map(PageEvent::Blocked);
        state.observer.session().events.drain(..).chain(blocked).collect()
    }

    /// Makes a pausable context a session, or gives it back to its macro.
    pub fn set_paused(&self, is_paused: bool) {
        self.shared.is_paused.store(is_paused, Ordering::Relaxed);
        self.shared.update(|state| {
            (state.chooser, state.step.dialog, state.expects_opening) = (None, None, false);
            state.observer.session().events.clear();
        });
    }

    /// Waits until the browser has gone.
    pub async fn closed(&self) {
        self.shared.closed.cancelled().await;
    }

    /// The tabs, without their titles.
    pub fn tabs(&self) -> Vec<TabInfo> {
        let state = &mut *self.shared.state.lock();
        let current = state.current_or_crashed().map(|tab| tab.id.clone());
        let consoles = &state.observer.session().consoles;
        let tabs = state.tabs.iter().map(|tab| {
            let (frame, console) = (state.frames.get(&tab.id), consoles.get(&tab.id));
            let url = frame.map(|frame| frame.unreachable.as_ref().unwrap_or(&frame.url));
            TabInfo {
                id: tab.id.clone(),
                url: url.filter(|url| !url.is_empty()).map_or("about:blank".into(), Clone::clone),
                title: String::new(),
                is_current: current.as_ref() == Some(&tab.id),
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
        let known = self.shared.state.lock().observer.session().title.take();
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
