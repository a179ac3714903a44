//! One run's part of a browser: its own cookies, tabs, relay and interceptor.

mod attach;
mod events;
mod initiator;
mod modal;
mod observer;
mod permissions;
mod presentation;
mod requests;
mod router;
mod settle;
mod sockets;
mod state;
mod takeover;
mod world;

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

pub use modal::Modal;
pub(crate) use modal::OpenDialog;
pub(crate) use observer::{Observer, ObserverState};
use parking_lot::Mutex;
pub(crate) use permissions::{allow_copying, deny_prompts};
pub(crate) use presentation::check_timezone;
use refrain_language::{Code, Error, Presentation, Result};
pub(crate) use router::Router;
pub(crate) use settle::{Pending, load_error, settle, timeout_error};
pub(crate) use sockets::INPUT_BINDING;
pub(crate) use state::{EnteredSecret, Frame, HeldInput, Load, State, StepEvents};
pub use takeover::KeptContext;
use tokio::sync::Notify;
use tokio_util::sync::CancellationToken;
#[cfg(test)]
pub(crate) use world::world_script;
pub(crate) use world::{WORLD_NAME, World, gone, page_scripts};

use crate::interceptor::{Interceptor, Paused};
use crate::protocol::{CdpError, CdpResult, CdpSession};
use crate::relay::{Relay, RelayPorts};

const OPEN_TIMEOUT: Duration = Duration::from_secs(60);

#[derive(Clone)]
pub(crate) struct Config {
    pub interceptor: Arc<dyn Interceptor>,
    pub observer: Option<Arc<dyn Observer>>,
    pub driver: Driver,
    pub presentation: Presentation,
    pub clock_shift_ms: Option<i64>,
    pub is_mobile: bool,
    pub allows_downloads: bool,
    /// The interceptor has no list of sites, so the relay must protect the local network.
    pub reaches_any_site: bool,
}

/// Who acts in a context. That decides who answers its dialogs, file choosers and prompts.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Driver {
    /// Steps follow one another, and a dialog that no step expects is answered at once.
    Program,
    /// Steps come one at a time, and a dialog that no step expects stays open for the next.
    Commands,
    /// A person at the window answers everything.
    Person,
    /// A program, and commands while it is paused. [`Shared::driver`] says which it is now.
    Pausable,
}

/// Dropping it closes its relay first, and then its tabs.
pub struct Context {
    pub(crate) shared: Arc<Shared>,
    pub(crate) router: Arc<Router>,
    /// Set if another run could take it over, and would then need them.
    pub(crate) ports: Option<Arc<RelayPorts>>,
    pub(crate) is_taken_over: bool,
}

pub(crate) struct Shared {
    /// `None` for the browser's default context, which has the saved profile.
    pub id: Option<String>,
    pub browser: CdpSession,
    pub config: Config,
    pub relay: Arc<Relay>,
    /// Set if WebSocket messages are held. It proves to the page script that a release comes from us.
    pub message_token: Option<String>,
    /// Whether its windows may be on a person's screen.
    pub is_headed: bool,
    /// Off while file choosers are left to a person.
    pub intercepts_choosers: AtomicBool,
    /// See [`Driver::Pausable`].
    pub is_paused: AtomicBool,
    pub downloads: PathBuf,
    /// Fires once the relay is known to carry its traffic. Until then no request is judged.
    pub ready: CancellationToken,
    pub closed: CancellationToken,
    pub state: Mutex<State>,
    pub changed: Notify,
}

impl Context {
    /// The address of the current tab.
    pub fn url(&self) -> String {
        url_of(&self.shared.state.lock())
    }

    /// Waits until the address of the current tab is no longer `known`.
    pub async fn url_changes(&self, known: &str) -> Result<()> {
        Ok(self.shared.wait(|state| (url_of(state) != known).then_some(())).await?)
    }

    /// The addresses that the content of the current tab, and of every frame in it, comes from.
    pub fn frame_sites(&self) -> Vec<String> {
        let state = self.shared.state.lock();
        state.frames_of_tab().iter().filter_map(|frame| state.site_of(frame)).collect()
    }
}

fn url_of(state: &State) -> String {
    state.main_frame().map(|frame| frame.url.clone()).unwrap_or_default()
}

impl Drop for Context {
    fn drop(&mut self) {
        self.shared.closed.cancel();
        self.router.forget(&self.shared);
        if let Some(id) = self.shared.id.as_ref().filter(|_| !self.is_taken_over) {
            self.shared.browser.dispose_context(id);
        }
    }
}

impl Shared {
    /// Opens a blank tab, makes it the current one, and returns its id.
    pub async fn open_tab(&self) -> Result<String> {
        // Take the keyboard focus only if a person is to work in the window.
        let is_behind =
            self.is_headed && matches!(self.config.driver, Driver::Program | Driver::Commands);
        let tab = self.browser.create_tab(self.id.as_deref(), is_behind).await?;
        self.wait_at_most(OPEN_TIMEOUT, |state| state.world(&tab))
            .await?
            .ok_or_else(|| Error::new(Code::Browser, "the browser did not open a tab"))?;
        self.update(|state| state.switch_to(tab.clone()));
        Ok(tab)
    }

    pub fn driver(&self) -> Driver {
        match self.config.driver {
            Driver::Pausable if self.is_paused.load(Ordering::Relaxed) => Driver::Commands,
            Driver::Pausable => Driver::Program,
            other => other,
        }
    }

    /// The CDP session of the current tab.
    pub fn tab(&self) -> Result<CdpSession> {
        Ok(self.state.lock().current()?.session.clone())
    }

    pub fn tab_id(&self) -> Result<String> {
        Ok(self.state.lock().current()?.id.clone())
    }

    /// Whether commands drive it in a window that a person may also use.
    pub fn is_shared_with_person(&self) -> bool {
        self.is_headed && self.driver() == Driver::Commands
    }

    fn report_message(&self, message: &Paused) {
        self.config.observer.iter().for_each(|observer| observer.message(self, message));
    }

    /// Changes the state, and wakes all who wait on it.
    pub fn update<T>(&self, change: impl FnOnce(&mut State) -> T) -> T {
        let result = change(&mut self.state.lock());
        self.changed.notify_waiters();
        result
    }

    /// Waits until `check` returns a value. It is run again after each update.
    pub async fn wait<T>(&self, mut check: impl FnMut(&mut State) -> Option<T>) -> CdpResult<T> {
        loop {
            let changed = self.changed.notified();
            if let Some(found) = check(&mut self.state.lock()) {
                return Ok(found);
            }
            self.closed.run_until_cancelled(changed).await.ok_or(CdpError::Closed)?;
        }
    }

    /// Like [`wait`](Self::wait), giving up after `limit`.
    pub async fn wait_at_most<T>(
        &self,
        limit: Duration,
        check: impl FnMut(&mut State) -> Option<T>,
    ) -> CdpResult<Option<T>> {
        tokio::time::timeout(limit, self.wait(check)).await.ok().transpose()
    }
}
