//! Saves a context's login and place, and restores them in a new browser.

mod input;

use std::time::Duration;

use chromiumoxide_cdp::cdp::browser_protocol::browser::BrowserContextId;
use chromiumoxide_cdp::cdp::browser_protocol::network::CookieParam;
use chromiumoxide_cdp::cdp::browser_protocol::storage::{GetCookiesParams, SetCookiesParams};
pub use input::InputState;
use refrain_language::Result;
use serde::{Deserialize, Serialize};
use url::Url;

use crate::context::Shared;
use crate::step::navigate;
use crate::transport::{Fault, Session};
use crate::world::{World, gone};
use crate::{Context, Deadline};

const COOKIE_TIMEOUT: Duration = Duration::from_secs(30);
const PAGE_TIMEOUT: Duration = Duration::from_secs(3);

/// It holds a login, so it must be kept as carefully as a password.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Checkpoint {
    /// The last page that was loaded by GET.
    pub url: Option<Url>,
    /// Whether the tab showed a POST's answer, which cannot be loaded again.
    pub was_posted: bool,
    /// How many tabs were open.
    pub tabs: usize,
    cookies: Vec<CookieParam>,
    /// The origin that `page` belongs to.
    origin: String,
    page: PageState,
}

#[derive(Clone, Default, Serialize, Deserialize)]
struct PageState {
    local: Vec<(String, String)>,
    session: Vec<(String, String)>,
    /// A digest of each field that held unsaved input.
    edited: Vec<(String, u32)>,
    /// The same for every plain field of the main frame, if the page was read. The journal says
    /// which of them matter.
    fields: Option<Vec<(String, u32)>>,
}

impl Checkpoint {
    /// Moves on to the page that a write redirected to.
    pub fn follow(&mut self, url: Url) {
        (self.url, self.was_posted) = (Some(url), false);
        (self.page.edited, self.page.fields) = Default::default();
    }
}

impl Context {
    pub async fn checkpoint(&self) -> Result<Checkpoint> {
        let mut cookies = cookies_of(&self.shared.browser, self.shared.id.clone()).await?;
        // A saved profile also has the logins of sites that are none of this run's business.
        if self.shared.id.is_none() {
            cookies.retain(|cookie| {
                cookie.domain.as_ref().is_some_and(|domain| self.shared.relay.has_reached(domain))
            });
        }
        let origin = Url::parse(&self.url())
            .map(|url| url.origin().ascii_serialization())
            .unwrap_or_default();
        let page = match self.main_world() {
            Ok(world) => tokio::time::timeout(PAGE_TIMEOUT, world.call("pageState", ()))
                .await
                .ok()
                .and_then(Result::ok),
            Err(_) => None,
        };
        let state = self.shared.state.lock();
        let tab = state.current()?;
        Ok(Checkpoint {
            url: tab.last_get.as_ref().and_then(|url| url.parse().ok()),
            was_posted: state.frames.get(&tab.id).is_some_and(|frame| frame.was_posted),
            tabs: state.tabs.len(),
            cookies,
            origin,
            page: page.unwrap_or_default(),
        })
    }

    /// Restores the cookies and the storage, and loads the checkpoint's page if it has one.
    pub async fn restore(&self, checkpoint: &Checkpoint, deadline: &Deadline) -> Result<()> {
        self.shared.set_cookies(checkpoint.cookies.clone()).await?;
        let PageState { local, session, edited, .. } = &checkpoint.page;
        if let Some(blank) = Url::parse(&format!("{}/.refrain", checkpoint.origin))
            .ok()
            .filter(|_| local.len() + session.len() > 0)
        {
            self.shared.state.lock().blank_page = Some(blank.clone());
            navigate::load(&self.shared, blank.as_str(), deadline).await?;
            self.main_world()?.call::<()>("restoreStorage", (local, session)).await?;
        }
        let Some(url) = &checkpoint.url else { return Ok(()) };
        navigate::load(&self.shared, url.as_str(), deadline).await?;
        Ok(self.main_world()?.call("noteLostFields", (edited,)).await?)
    }

    fn main_world(&self) -> Result<World> {
        let state = self.shared.state.lock();
        Ok(state.world(&state.current()?.id).ok_or_else(gone)?)
    }
}

/// Cookies live in the browser's network process. If that dies during a command, no reply comes.
async fn from_network_process<T>(
    reply: impl Future<Output = Result<T, Fault>>,
) -> Result<T, Fault> {
    let silent = || Err(Fault::Broken("its network process gave no reply".into()));
    tokio::time::timeout(COOKIE_TIMEOUT, reply).await.unwrap_or_else(|_| silent())
}

/// A context's cookies, in the form in which they can be set again.
pub(crate) async fn cookies_of(
    browser: &Session,
    browser_context_id: Option<BrowserContextId>,
) -> Result<Vec<CookieParam>, Fault> {
    #[derive(Deserialize)]
    struct Jar {
        cookies: Vec<CookieParam>,
    }
    let mut jar: Jar =
        from_network_process(browser.send_as(GetCookiesParams { browser_context_id })).await?;
    // A session cookie is reported with an expiry of -1, which would delete it.
    for cookie in &mut jar.cookies {
        cookie.expires.take_if(|time| *time.inner() <= 0.0);
    }
    Ok(jar.cookies)
}

impl Shared {
    pub async fn set_cookies(&self, mut cookies: Vec<CookieParam>) -> Result<(), Fault> {
        // An empty list would be left out of the command, which the browser then refuses.
        if cookies.is_empty() {
            return Ok(());
        }
        // Chromium takes a `Secure` cookie from http://localhost, but refuses to set one with that source.
        for cookie in cookies.iter_mut().filter(|cookie| cookie.secure == Some(true)) {
            cookie.source_scheme = None;
        }
        let command = SetCookiesParams { cookies, browser_context_id: self.id.clone() };
        from_network_process(self.browser.send(command)).await.map(drop)
    }
}
