//! A browser for a program to drive: a session that waits for its approver and fetches its secrets.

mod calls;
mod command;
mod decisions;

use std::sync::Arc;

use refrain_browser::{Browser, LaunchOptions, Proxies};
use refrain_language::{Result, SitePattern, Step, Value};

use super::{Live, LiveSettings, PolicyCheck, Writes};
use crate::session::policy::Policies;
use crate::{Approver, Environment, Host, Nobody, SecretSource, missing_secret, now_ms};

/// A browser and its current tab, from [`Host::open_page`].
///
/// Each call waits for its element, passes the gate, is journalled, and returns once its effects
/// have ended. A write that the approver does not say yes to stays unsent and fails its call, after
/// which the page can still be used. Secrets are masked in all that it gives.
///
/// The home folder's `policy.toml` applies to each call, and the approver gets what it asks about.
///
/// A `target` is written as in a flow (`button "Save" in row "bob"`), or is a CSS selector or a ref
/// from a [`snapshot`](Self::snapshot). Put data into one with [`quote`](crate::quote).
///
/// Dropping it ends the browser, and leaves its run as interrupted. [`close`](Self::close) does not.
pub struct Page {
    live: Live,
    browser: Browser,
    secrets: Arc<dyn SecretSource>,
}

/// How a [`Page`] opens. The default reaches any site, sends no write, and takes secrets from the
/// environment.
#[derive(Clone)]
#[non_exhaustive]
pub struct PageOptions {
    /// The only sites that it may reach. With none, it may reach any.
    pub sites: Vec<SitePattern>,
    /// By default, each write is put to the approver.
    pub writes: Writes,
    pub approver: Arc<dyn Approver>,
    /// Asked each time that a step enters a secret.
    pub secrets: Arc<dyn SecretSource>,
    pub launch: LaunchOptions,
    pub proxies: Proxies,
}

impl Default for PageOptions {
    fn default() -> Self {
        Self {
            sites: Vec::new(),
            writes: Writes::Ask,
            approver: Arc::new(Nobody),
            secrets: Arc::new(Environment),
            launch: LaunchOptions::default(),
            proxies: Proxies::default(),
        }
    }
}

impl Host {
    /// Starts a browser with one blank tab.
    pub async fn open_page(&self, options: &PageOptions) -> Result<Page> {
        let settings = LiveSettings {
            name: "of a program".into(),
            sites: options.sites.clone(),
            writes: options.writes,
            proxies: options.proxies.clone(),
            hides_questions: true,
            ..LiveSettings::default()
        };
        Policies::of_home(&self.home)?;
        let browser = Browser::launch(&options.launch).await?;
        let live = self
            .open_live_with(&browser, &settings, options.approver.clone(), PolicyCheck::AskAndWait)
            .await?;
        Ok(Page { live, browser, secrets: options.secrets.clone() })
    }
}

impl Page {
    /// Performs any step, and gives what it read. Every other call comes down to this one.
    pub async fn act(&mut self, step: Step) -> Result<Value> {
        self.live.permit_step(&step).await?;
        if let Some(name) = step.action.secret() {
            let value = self.secrets.get(name).await?.ok_or_else(|| missing_secret(name))?;
            self.live.lend_secret(name, value, false)?;
        }
        if !self.live.questions().is_empty() {
            // The page made these by itself, so this step does not fail if they are denied.
            let _ = self.live.await_decisions().await;
        }
        let began_ms = now_ms();
        let (result, held) = self.live.attempt(step).await;
        if held.is_none() {
            return result;
        }
        let settled = self.live.await_decisions().await;
        self.live.gate.check()?;
        self.live.require_approvals(began_ms)?;
        settled.and(result)
    }

    /// The id of its run, for [`Host::report`] and `refrain report`.
    pub fn run(&self) -> &str {
        self.live.run()
    }

    /// The session under it, for its tabs, requests, events and recordings.
    pub fn live(&mut self) -> &mut Live {
        &mut self.live
    }

    /// Ends the run and the browser. It fails if a write is in doubt.
    pub async fn close(self) -> Result<()> {
        let failure = self.live.close(None).await;
        self.browser.close().await;
        failure.map_or(Ok(()), Err)
    }
}
