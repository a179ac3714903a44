//! Follows tabs and their navigation, and keeps the list of tabs that a replay will have.
//!
//! A page's own navigation is not a step. The person's use of the browser's controls is.

use std::collections::HashMap;

use refrain_language::Action;
use refrain_recorder::draft::Millis;
use url::Url;

use super::{PAGE_TIMEOUT, Recorder, web_address};
use crate::protocol::History;

pub(crate) enum TabEvent {
    Opened,
    Closed,
    /// The page asked to navigate.
    Requested(String),
    Started {
        url: String,
        kind: String,
    },
    Arrived {
        url: String,
        is_new_page: bool,
    },
    Download(String),
}

pub(crate) struct Tabs {
    open: HashMap<String, TrackedTab>,
    /// A replay's tabs, in the order in which they open.
    slots: Vec<Slot>,
    /// The slots that a replay has been in, the present one last.
    visited: Vec<u32>,
    slots_made: u32,
}

struct Slot {
    id: u32,
    /// The tab whose page a replay has here, unless the person has moved on unrecorded.
    shows: Option<String>,
    /// How many steps there were when it opened.
    opened_after: usize,
    /// The person has closed it. That becomes a step only if another step follows, as all tabs close in the end.
    is_closed: bool,
}

#[derive(Default)]
struct TrackedTab {
    /// A tab that the person opened has no slot until it is used, and then shares the current one.
    slot: Option<u32>,
    url: Option<Url>,
    /// When it last loaded a page or changed its address.
    arrived: Millis,
    /// Its first navigation is part of the step that opened it.
    is_fresh: bool,
    history_index: i64,
    /// The entries before this one are from before the recording, so a replay cannot go back to them.
    first_index: i64,
    requested: Option<String>,
    is_travelling: bool,
    started: Option<(String, String, Millis)>,
    closes_itself: bool,
}

impl Tabs {
    pub fn new(first: String) -> Self {
        let slot = Slot { id: 0, shows: Some(first.clone()), opened_after: 0, is_closed: false };
        let tab = TrackedTab { slot: Some(0), is_fresh: true, ..TrackedTab::default() };
        let open = HashMap::from([(first, tab)]);
        Self { open, slots: vec![slot], visited: vec![0], slots_made: 1 }
    }

    pub fn are_all_closed(&self) -> bool {
        self.open.is_empty()
    }

    pub fn note_closing(&mut self, tab: &str) {
        self.open.get_mut(tab).into_iter().for_each(|tab| tab.closes_itself = true);
    }

    pub fn note_travelling(&mut self, tab: &str) {
        self.open.get_mut(tab).into_iter().for_each(|tab| tab.is_travelling = true);
    }

    /// Whether a tab was opened when there were this many steps.
    pub fn has_opened_since(&self, steps: usize) -> bool {
        self.slots.iter().any(|slot| slot.opened_after >= steps)
    }

    /// A replay will not reach the pages that were loaded since, so the next step there gets a `goto`.
    pub fn lose_pages_since(&mut self, time: Millis) {
        let is_lost = |id: &mut String| self.open.get(id).is_some_and(|tab| tab.arrived >= time);
        self.slots.iter_mut().for_each(|slot| drop(slot.shows.take_if(is_lost)));
    }

    fn slot(&mut self, id: Option<u32>) -> Option<&mut Slot> {
        self.slots.iter_mut().find(|slot| Some(slot.id) == id)
    }

    fn current(&self) -> Option<u32> {
        self.visited.last().copied().or(self.slots.first().map(|slot| slot.id))
    }

    fn remove_slot(&mut self, id: u32) {
        self.slots.retain(|slot| slot.id != id);
        self.visited.retain(|visited| *visited != id);
    }
}

impl Recorder<'_> {
    /// Takes in the tabs that were open before the recording began.
    pub async fn adopt_tabs(&mut self, ids_and_urls: Vec<(String, String)>) {
        for (id, url) in ids_and_urls {
            let history = self.history(&id, |_| false).await;
            let index = history.map_or(0, |history| history.current_index);
            let tab = self.tabs.open.entry(id).or_default();
            tab.url = web_address(&url);
            (tab.is_fresh, tab.history_index, tab.first_index) = (false, index, index);
        }
    }

    pub(super) async fn on_tab(&mut self, at: Millis, id: String, event: TabEvent) {
        match (event, self.tabs.open.get_mut(&id)) {
            (TabEvent::Opened, None) => self.note_new_tab(id).await,
            (TabEvent::Closed, tab) => {
                if tab.is_some_and(|tab| !tab.closes_itself) {
                    self.note_closed_window(&id, at);
                }
                self.note_closed_tab(&id);
            }
            (TabEvent::Requested(url), Some(tab)) => tab.requested = Some(url),
            (TabEvent::Started { url, kind }, Some(tab)) => {
                tab.started = Some((url, kind, at));
                self.requests.leaving.remove(&id);
            }
            (TabEvent::Arrived { url, is_new_page }, Some(_)) => {
                self.requests.leaving.remove(&id);
                self.note_arrival(at, &id, &url, is_new_page).await
            }
            (TabEvent::Download(name), tab) => {
                if let Some(tab) = tab {
                    // A tab that opens only to download is closed by the browser.
                    tab.closes_itself |= tab.is_fresh;
                    self.note_navigation(&id, None);
                }
                let is_paused = self.panel.is_paused();
                let step = self.steps.acting().filter(|_| !is_paused);
                if step.and_then(|step| step.download.replace(name)).is_some() {
                    self.warn("A step keeps one download, so a replay will save only the first.");
                }
            }
            _ => {}
        }
    }

    async fn note_new_tab(&mut self, id: String) {
        // A tab that has already closed cannot have been opened by the person.
        let has_opener = self.context.browser.has_opener(&id).await.unwrap_or(true);
        let mut tab = TrackedTab { is_fresh: has_opener, ..TrackedTab::default() };
        if has_opener && !self.panel.is_paused() {
            tab.slot = Some(self.tabs.slots_made);
            self.tabs.slots.push(Slot {
                id: self.tabs.slots_made,
                shows: Some(id.clone()),
                opened_after: self.steps.len(),
                is_closed: false,
            });
            self.tabs.slots_made += 1;
        } else if !self.panel.is_paused() {
            self.warn("A replay opens no tab by itself, so what you do in this one is recorded in the tab before it.");
        }
        self.tabs.open.insert(id, tab);
    }

    fn note_closed_tab(&mut self, id: &str) {
        let Some(TrackedTab { slot: Some(slot), closes_itself, .. }) = self.tabs.open.remove(id)
        else {
            return;
        };
        if self.tabs.open.values().any(|other| other.slot == Some(slot)) {
            return;
        }
        match self.tabs.slot(Some(slot)) {
            Some(_) if closes_itself => self.tabs.remove_slot(slot),
            Some(slot) => slot.is_closed = true,
            None => {}
        }
    }

    async fn note_arrival(&mut self, at: Millis, id: &str, url: &str, is_new_page: bool) {
        let url = web_address(url);
        if let Some(url) = url.clone().filter(|_| is_new_page) {
            self.observed.pages.push((at, url));
        }
        let left = self.tabs.open.get(id).and_then(|tab| tab.url.clone());
        let history = self
            .history(id, |entry| is_new_page && url != left && web_address(entry) == left)
            .await;
        let Some(tab) = self.tabs.open.get(id) else { return };
        let is_awaited = |(_, kind, _): &(String, String, Millis)| {
            is_new_page || kind.to_lowercase().contains("samedocument")
        };
        if tab.started.as_ref().is_some_and(is_awaited) {
            self.note_navigation(id, history.as_ref());
        }
        let Some(tab) = self.tabs.open.get_mut(id) else { return };
        tab.is_fresh &= url.is_none();
        tab.arrived = if is_new_page || url != tab.url { at } else { tab.arrived };
        tab.history_index = history.map_or(tab.history_index, |history| history.current_index);
        let (has_moved, slot) = (std::mem::replace(&mut tab.url, url) != tab.url, tab.slot);
        if let Some(slot) = self.tabs.slot(slot).filter(|_| has_moved && self.panel.is_paused()) {
            slot.shows = None;
        }
    }

    /// `is_stale` is given the address of the current entry.
    async fn history(&mut self, id: &str, is_stale: impl Fn(&str) -> bool) -> Option<History> {
        let session =
            self.context.state.lock().tabs.iter().find(|tab| tab.id == id)?.session.clone();
        let asking = async {
            // While a new page takes over, the browser refuses or still names the old one.
            let mut history: Option<History> = None;
            for _ in 0..20 {
                history = session.history().await.ok();
                let entry = history.as_ref().and_then(|history| history.entry(0));
                if entry.is_some_and(|entry| !is_stale(&entry.url)) {
                    break;
                }
                tokio::time::sleep(PAGE_TIMEOUT / 200).await;
            }
            history
        };
        tokio::time::timeout(PAGE_TIMEOUT, asking).await.ok()?
    }

    /// Makes a step of the navigation that has just ended, if it was the person's own.
    fn note_navigation(&mut self, id: &str, history: Option<&History>) {
        let Some(tab) = self.tabs.open.get_mut(id) else { return };
        let Some((url, kind, at)) = tab.started.take() else { return };
        let is_requested = tab.requested.take().is_some_and(|requested| requested == url);
        if std::mem::take(&mut tab.is_travelling)
            || is_requested
            || tab.is_fresh
            || self.panel.is_paused()
        {
            return;
        }
        let Some(address) = web_address(&url) else {
            return;
        };
        let entry = history.and_then(|history| history.entry(0));
        if entry.is_some_and(|entry| entry.transition_type == "typed") {
            self.context.relay.note_opened(address.as_str());
        }
        let distance = history.map_or(0, |history| history.current_index - tab.history_index);
        let is_before_start = tab.history_index + distance < tab.first_index;
        let (slot, is_history) =
            (tab.slot, kind.starts_with("history") || kind.starts_with("restore"));
        // Another site's frame can send its tab elsewhere, and that is not announced as a request.
        if !is_history
            && !kind.starts_with("reload")
            && entry.is_some_and(|entry| {
                entry.url == url && matches!(entry.transition_type.as_str(), "link" | "form_submit")
            })
        {
            return;
        }
        let is_in_step = self.tabs.slot(slot).is_some_and(|slot| slot.shows.as_deref() == Some(id));
        if self.observed.start.scheme() == "about" {
            self.observed.start = address.clone();
        }
        let actions = match distance {
            ..=-1 if is_history && is_in_step && !is_before_start => {
                vec![Action::Back; distance.unsigned_abs() as usize]
            }
            1.. if is_history && is_in_step => vec![Action::Forward; distance as usize],
            _ if kind.starts_with("reload") && is_in_step => vec![Action::Reload],
            _ => vec![self.goto(&address)],
        };
        self.switch_to(id, at);
        actions.into_iter().for_each(|action| self.add_step(action, at));
    }

    /// Adds the steps that bring a replay to this tab's page.
    pub(super) fn enter_tab(&mut self, id: &str, at: Millis) {
        if !self.switch_to(id, at)
            && let Some(url) = self.tabs.open.get(id).and_then(|tab| tab.url.clone())
        {
            self.note_site(&url);
            self.add_step(self.goto(&url), at);
        }
    }

    /// Returns whether a replay already has the tab's page in that slot.
    fn switch_to(&mut self, id: &str, at: Millis) -> bool {
        let current = self.tabs.current();
        let Some(wanted) = self.tabs.open.get_mut(id).and_then(|tab| {
            tab.slot = tab.slot.or(current);
            tab.slot
        }) else {
            return true;
        };
        let closed = self.tabs.slots.iter().filter(|slot| slot.is_closed && slot.id != wanted);
        for slot in closed.map(|slot| slot.id).collect::<Vec<_>>() {
            self.visit(slot, at);
            self.add_step(Action::CloseTab, at);
            self.tabs.remove_slot(slot);
        }
        self.visit(wanted, at);
        self.tabs.slot(Some(wanted)).is_none_or(|slot| {
            slot.is_closed = false;
            slot.shows.replace(id.to_owned()).as_deref() == Some(id)
        })
    }

    fn visit(&mut self, wanted: u32, at: Millis) {
        let Some(index) = self.tabs.slots.iter().position(|slot| slot.id == wanted) else { return };
        if self.tabs.current() != Some(wanted) {
            // `opens: tab` leads to the first tab that its step opens.
            let first_new =
                self.tabs.slots.iter().position(|slot| slot.opened_after == self.steps.len());
            match self.steps.acting() {
                Some(opener) if first_new == Some(index) && !opener.opens_tab => {
                    opener.opens_tab = true
                }
                _ => self.add_step(Action::SwitchTab { position: index as u32 + 1 }, at),
            }
        }
        self.tabs.visited.retain(|visited| *visited != wanted);
        self.tabs.visited.push(wanted);
    }
}
