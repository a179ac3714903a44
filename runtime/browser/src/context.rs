//! One run's part of a browser: its own cookies, tabs, relay and warden.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use chromiumoxide_cdp::cdp::browser_protocol::browser::{
    BrowserContextId, SetDownloadBehaviorBehavior, SetDownloadBehaviorParams,
};
use chromiumoxide_cdp::cdp::browser_protocol::target::{
    CreateBrowserContextParams, CreateTargetParams, DisposeBrowserContextParams,
};
use parking_lot::Mutex;
use refrain_flow::{Code, Error, Result};
use tokio::sync::Notify;
use tokio_util::sync::CancellationToken;

use crate::browser::Router;
use crate::relay::Relay;
use crate::state::State;
use crate::transport::{Event, Fault, Session};
use crate::{Browser, Proxies, Warden};

const OPEN_TIMEOUT: Duration = Duration::from_secs(60);

#[non_exhaustive]
pub struct ContextOptions {
    pub warden: Arc<dyn Warden>,
    pub proxies: Proxies,
    pub allows_downloads: bool,
    pub(crate) tap: Option<Arc<dyn Tap>>,
}

impl ContextOptions {
    pub fn new(warden: Arc<dyn Warden>) -> Self {
        Self { warden, proxies: Proxies::default(), allows_downloads: false, tap: None }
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
}

/// Dropping it closes its relay first, and then its tabs.
pub struct Context {
    pub(crate) shared: Arc<Shared>,
    router: Arc<Router>,
}

pub(crate) struct Shared {
    pub id: BrowserContextId,
    pub browser: Session,
    pub warden: Arc<dyn Warden>,
    pub relay: Arc<Relay>,
    pub tap: Option<Arc<dyn Tap>>,
    pub downloads: PathBuf,
    pub closed: CancellationToken,
    pub state: Mutex<State>,
    changed: Notify,
}

impl Context {
    pub(crate) async fn open(browser: &Browser, options: ContextOptions) -> Result<Self> {
        let closed = browser.router.closed.child_token();
        let (relay, proxy) =
            Relay::open(options.warden.clone(), options.proxies, closed.clone()).await?;
        let create = CreateBrowserContextParams {
            proxy_server: Some(proxy),
            proxy_bypass_list: Some("<-loopback>".into()),
            ..Default::default()
        };
        let id = browser.session.send(create).await?.browser_context_id;
        let shared = Arc::new(Shared {
            downloads: browser.process.folder.join(format!("downloads-{}", id.inner())),
            id: id.clone(),
            browser: browser.session.clone(),
            warden: options.warden,
            relay,
            tap: options.tap,
            closed,
            state: Mutex::default(),
            changed: Notify::new(),
        });
        browser.router.claim(id.inner(), &shared);
        let context = Self { shared: shared.clone(), router: browser.router.clone() };

        let downloads = browser.session.send(SetDownloadBehaviorParams {
            behavior: if options.allows_downloads {
                SetDownloadBehaviorBehavior::AllowAndName
            } else {
                SetDownloadBehaviorBehavior::Deny
            },
            browser_context_id: Some(id.clone()),
            download_path: Some(shared.downloads.to_string_lossy().into_owned()),
            events_enabled: Some(true),
        });
        let tab = browser.session.send(CreateTargetParams {
            browser_context_id: Some(id),
            ..CreateTargetParams::new("about:blank")
        });
        tokio::try_join!(downloads, tab)?;
        let is_ready =
            shared.wait(|state| state.current().ok().and_then(|tab| state.world(&tab.id)));
        tokio::time::timeout(OPEN_TIMEOUT, is_ready)
            .await
            .map_err(|_| Error::new(Code::Browser, "the browser did not open a tab"))??;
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
        let frames = state.current().map(|tab| state.subtree(&tab.id)).unwrap_or_default();
        frames.iter().filter_map(|frame| state.site_of(frame)).collect()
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
        self.shared.browser.fire(DisposeBrowserContextParams::new(self.shared.id.clone()));
    }
}

impl Shared {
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
