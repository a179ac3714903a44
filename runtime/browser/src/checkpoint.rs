//! Saves a context's login and current page, and restores them in a new browser.

mod input;

use std::time::Duration;

pub use input::InputState;
use refrain_language::Result;
use serde::{Deserialize, Serialize};
use url::Url;

use crate::context::{Context, World, gone};
use crate::deadline::Deadline;
use crate::protocol::CookieParam;
use crate::step::load_page;

const PAGE_TIMEOUT: Duration = Duration::from_secs(3);

/// It holds a login, so it must be kept as carefully as a password.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Checkpoint {
    /// The last page that was loaded by GET.
    pub url: Option<Url>,
    /// Whether the tab showed a POST's response, which cannot be loaded again.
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
    /// Only the cookies that are sent to a site or to the other hosts, and that site's storage.
    #[must_use]
    pub fn login_for(mut self, site: &Url, other_hosts: &[String]) -> Self {
        let hosts = || site.host_str().into_iter().chain(other_hosts.iter().map(String::as_str));
        let is_sent = |domain: &str| match domain.strip_prefix('.') {
            Some(parent) => hosts().any(|host| host == parent || host.ends_with(domain)),
            None => hosts().any(|host| host == domain),
        };
        self.cookies.retain(|cookie| cookie.domain.as_deref().is_some_and(is_sent));
        let mut login = Self { cookies: self.cookies, ..Self::default() };
        if self.origin == site.origin().ascii_serialization() {
            (login.origin, login.page.local, login.page.session) =
                (self.origin, self.page.local, self.page.session);
        }
        login
    }

    /// Puts a login's cookies and storage in the place of its own of the same names.
    pub fn take_login(&mut self, login: Self) {
        // Of two with one name, the later is restored last.
        self.cookies.extend(login.cookies);
        if self.origin == login.origin {
            self.page.local.extend(login.page.local);
            self.page.session.extend(login.page.session);
        }
    }

    /// Whether the page could be read when it was taken.
    pub fn has_storage(&self) -> bool {
        self.page.fields.is_some()
    }

    /// Moves on to the page that a write redirected to.
    pub fn follow(&mut self, url: Url) {
        (self.url, self.was_posted) = (Some(url), false);
        (self.page.edited, self.page.fields) = Default::default();
    }
}

impl Context {
    pub async fn checkpoint(&self) -> Result<Checkpoint> {
        let mut cookies = self.shared.browser.cookies(self.shared.id.as_deref()).await?;
        // A saved profile also has cookies of sites that this run never reached. Leave those out.
        if self.shared.id.is_none() {
            cookies.retain(|cookie| {
                cookie.domain.as_ref().is_some_and(|domain| self.shared.relay.has_reached(domain))
            });
        }
        let origin = Url::parse(&self.url())
            .map(|url| url.origin().ascii_serialization())
            .unwrap_or_default();
        // A page that is busy or leaving cannot be read. Its `fields` are then `None`.
        let reading = async { self.main_world().ok()?.call("pageState", ()).await.ok() };
        let page = tokio::time::timeout(PAGE_TIMEOUT, reading).await.ok().flatten();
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
        self.shared
            .browser
            .set_cookies(self.shared.id.as_deref(), checkpoint.cookies.clone())
            .await?;
        let PageState { local, session, edited, .. } = &checkpoint.page;
        let blank = Url::parse(&format!("{}/.refrain", checkpoint.origin)).ok();
        if let Some(blank) = blank.filter(|_| local.len() + session.len() > 0) {
            self.shared.state.lock().blank_page = Some(blank.clone());
            load_page(&self.shared, blank.as_str(), deadline).await?;
            self.main_world()?.call::<()>("restoreStorage", (local, session)).await?;
        }
        let Some(url) = &checkpoint.url else { return Ok(()) };
        load_page(&self.shared, url.as_str(), deadline).await?;
        Ok(self.main_world()?.call("noteLostFields", (edited,)).await?)
    }

    fn main_world(&self) -> Result<World> {
        let state = self.shared.state.lock();
        Ok(state.world(&state.current()?.id).ok_or_else(gone)?)
    }
}
