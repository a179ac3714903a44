//! One run's part of a browser: its own cookies, tabs, relay and warden.

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use chromiumoxide_cdp::cdp::browser_protocol::browser::{
    BrowserContextId, SetDownloadBehaviorBehavior, SetDownloadBehaviorParams,
};
use chromiumoxide_cdp::cdp::browser_protocol::target::{
    CreateBrowserContextParams, CreateTargetParams, DisposeBrowserContextParams,
};
use parking_lot::Mutex;
use refrain_language::{Code, Error, Presentation, Result};
use tokio::sync::Notify;
use tokio_util::sync::CancellationToken;

use crate::record::Listener;
use crate::relay::{Doors, LOOPBACK, LocalNetwork, RELAY_HOST, Relay};
use crate::router::Router;
use crate::state::State;
use crate::transport::{Event, Fault, Session};
use crate::{Browser, LiveOptions, Paused, Proxies, Warden};

const OPEN_TIMEOUT: Duration = Duration::from_secs(60);

#[non_exhaustive]
pub struct ContextOptions {
    pub warden: Arc<dyn Warden>,
    pub proxies: Proxies,
    pub allows_downloads: bool,
    /// Makes it a context that is driven command by command.
    pub live: Option<LiveOptions>,
    pub presentation: Presentation,
    pub(crate) tap: Option<Arc<dyn Tap>>,
}

impl ContextOptions {
    pub fn new(warden: Arc<dyn Warden>) -> Self {
        let (proxies, presentation) = Default::default();
        Self { warden, proxies, allows_downloads: false, live: None, presentation, tap: None }
    }
}

/// Listens in on a context in which a person works. Dialogs and file choosers are then theirs.
pub(crate) trait Tap: Send + Sync {
    /// Runs after the page scripts, in their scope.
    fn script(&self) -> &'static str;
    /// Sets up a tab or frame that is still paused.
    fn set_up(&self, session: &Session);
    /// Sees each event after the state has.
    fn event(&self, context: &Arc<Shared>, event: &Event<'_>);
    /// Sees each WebSocket message that a page sends.
    fn message(&self, message: Paused);
}

/// Dropping it closes its relay first, and then its tabs.
pub struct Context {
    pub(crate) shared: Arc<Shared>,
    router: Arc<Router>,
}

pub(crate) struct Shared {
    /// `None` is the browser's own, which has the saved profile.
    pub id: Option<BrowserContextId>,
    pub browser: Session,
    pub warden: Arc<dyn Warden>,
    pub relay: Arc<Relay>,
    /// Where WebSocket messages are held, what proves to the page script that a release is ours.
    pub message_token: Option<String>,
    pub tap: Option<Arc<dyn Tap>>,
    pub live: Option<LiveOptions>,
    pub presentation: Presentation,
    /// Listens in on a live context while that is recorded.
    pub recording: Mutex<Option<Arc<Listener>>>,
    /// Whether its windows may be on a person's screen.
    pub is_headed: bool,
    leaves_choosers: AtomicBool,
    pub downloads: PathBuf,
    /// Fires once the relay is known to carry its traffic. Until then no request is judged.
    pub ready: CancellationToken,
    pub closed: CancellationToken,
    pub state: Mutex<State>,
    changed: Notify,
}

impl Context {
    pub(crate) async fn open(browser: &Browser, options: ContextOptions) -> Result<Self> {
        let closed = browser.router.closed.child_token();
        let has_profile = browser.options.profile.is_some();
        let (doors, id) = if has_profile {
            let taken = || Error::new(Code::Browser, "a saved profile's browser has one context");
            (browser.doors.lock().take().ok_or_else(taken)?, None)
        } else {
            let doors =
                Doors::open(if browser.options.cdp.is_some() { LOOPBACK } else { RELAY_HOST })
                    .await?;
            let create = CreateBrowserContextParams {
                proxy_server: Some(doors.proxy.clone()),
                proxy_bypass_list: Some("<-loopback>".into()),
                dispose_on_detach: Some(true),
                ..Default::default()
            };
            (doors, Some(browser.session.send(create).await?.browser_context_id))
        };
        let is_wary = has_profile || options.tap.is_some() || options.live.is_some();
        let reaches_any_site =
            options.tap.is_some() || options.live.is_some_and(|live| !live.lists_sites);
        let name = id.as_ref().map_or("profile", |id| id.inner());
        let shared = Arc::new(Shared {
            downloads: browser.process.folder.join(format!("downloads-{name}")),
            id: id.clone(),
            browser: browser.session.clone(),
            relay: Relay::open(
                doors,
                options.warden.clone(),
                options.proxies,
                is_wary,
                reaches_any_site.then(LocalNetwork::default),
                closed.clone(),
            ),
            message_token: options
                .warden
                .holds_messages()
                .then(|| format!("{:032x}", rand::random::<u128>())),
            warden: options.warden,
            tap: options.tap,
            live: options.live,
            presentation: options.presentation,
            recording: Mutex::default(),
            is_headed: browser.options.headed || browser.options.cdp.is_some(),
            leaves_choosers: AtomicBool::new(false),
            ready: CancellationToken::new(),
            closed,
            state: Mutex::default(),
            changed: Notify::new(),
        });
        match &id {
            Some(id) => browser.router.claim(id.inner(), &shared),
            None => *browser.router.sole.lock() = Some(shared.clone()),
        }
        let context = Self { shared: shared.clone(), router: browser.router.clone() };

        crate::permissions::deny_prompts(&shared);
        drop(crate::permissions::allow_copying(&shared, true));
        let downloads = browser.session.send(SetDownloadBehaviorParams {
            behavior: if options.allows_downloads {
                SetDownloadBehaviorBehavior::AllowAndName
            } else {
                SetDownloadBehaviorBehavior::Deny
            },
            browser_context_id: id,
            download_path: Some(shared.downloads.to_string_lossy().into_owned()),
            events_enabled: Some(true),
        });
        let (_, tab) = tokio::try_join!(async { Ok(downloads.await?) }, shared.open_tab())?;
        let session = shared.state.lock().current()?.session.clone();
        crate::presentation::check_timezone(&shared.presentation, &session).await?;
        shared.relay.proof.obtain(&session, &tab).await?;
        if let Some(profile) = &browser.options.profile {
            shared.set_cookies(profile.session_cookies()).await?;
            // Any other browser keeps them itself from here on.
            if !browser.process.is_shell() {
                let _ = profile.keep_session_cookies(Vec::new());
            }
        }
        shared.ready.cancel();
        Ok(context)
    }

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
    state
        .current()
        .ok()
        .and_then(|tab| state.frames.get(&tab.id))
        .map(|frame| frame.url.clone())
        .unwrap_or_default()
}

impl Drop for Context {
    fn drop(&mut self) {
        self.shared.closed.cancel();
        self.router.forget(&self.shared);
        if let Some(id) = &self.shared.id {
            self.shared.browser.fire(DisposeBrowserContextParams::new(id.clone()));
        }
    }
}

impl Shared {
    /// Opens a blank tab, makes it the current one, and gives its id.
    pub async fn open_tab(&self) -> Result<String> {
        // Only a window that a person is to work in may take their keyboard.
        let stays_behind = (self.is_headed && self.tap.is_none()).then_some(true);
        let create = CreateTargetParams {
            browser_context_id: self.id.clone(),
            new_window: stays_behind,
            background: stays_behind,
            ..CreateTargetParams::new("about:blank")
        };
        let tab: String = self.browser.send(create).await?.target_id.into();
        self.wait_at_most(OPEN_TIMEOUT, |state| state.world(&tab))
            .await?
            .ok_or_else(|| Error::new(Code::Browser, "the browser did not open a tab"))?;
        self.update(|state| state.switch_to(tab.clone()));
        Ok(tab)
    }

    /// Shows a WebSocket message to a recording, if there is one.
    pub fn tell_recorder(&self, message: Paused) {
        self.live.and_then(|_| self.state.lock().backlog.note(&message));
        let live = self.recording.lock().clone().map(|listener| listener as Arc<dyn Tap>);
        self.tap.iter().chain(&live).for_each(|tap| tap.message(message.clone()));
    }

    pub fn intercepts_choosers(&self) -> bool {
        !self.leaves_choosers.load(Ordering::Relaxed)
    }

    pub fn leave_choosers_to_person(&self, leaves: bool) {
        self.leaves_choosers.store(leaves, Ordering::Relaxed);
    }

    pub fn update<T>(&self, change: impl FnOnce(&mut State) -> T) -> T {
        let result = change(&mut self.state.lock());
        self.changed.notify_waiters();
        result
    }

    /// Waits until the state gives something.
    pub async fn wait<T>(
        &self,
        mut check: impl FnMut(&mut State) -> Option<T>,
    ) -> Result<T, Fault> {
        loop {
            let changed = self.changed.notified();
            if let Some(found) = check(&mut self.state.lock()) {
                return Ok(found);
            }
            self.closed.run_until_cancelled(changed).await.ok_or(Fault::Closed)?;
        }
    }

    /// Like [`wait`](Self::wait), giving up after `limit`.
    pub async fn wait_at_most<T>(
        &self,
        limit: Duration,
        check: impl FnMut(&mut State) -> Option<T>,
    ) -> Result<Option<T>, Fault> {
        tokio::time::timeout(limit, self.wait(check)).await.ok().transpose()
    }
}
