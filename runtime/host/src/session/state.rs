//! An open browser, and what its commands remember from one to the next.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use refrain_language::{Error, Result};

use super::command::PageCommand;
use super::handle::{SessionHandle, SessionInfo};
use super::live::{Live, LiveSettings, PolicyCheck};
use super::options::{SessionRules, SessionSettings};
use super::policy::Policies;
use crate::debug::{Decision, PausedStep};
use crate::{Browser, Host, Profiles, TabInfo, Waiting};

/// A browser that takes [`PageCommand`]s. A daemon holds one, and a program can hold its own.
pub struct Session {
    pub(super) live: Live,
    /// `None` on the page of a paused run, which has the browser.
    browser: Option<Browser>,
    pub(super) paused: Option<PausedStep>,
    /// How the paused run is to go on, once a command has said so.
    pub(super) decision: Option<Decision>,
    pub(super) handle: SessionHandle,
    settings: SessionSettings,
    profile: Option<PathBuf>,
    /// It has had no command but `open`.
    pub(super) is_untouched: bool,
    /// The tabs as they were last shown.
    pub(super) shown: Vec<TabInfo>,
    /// The options and the text of the latest `snapshot`, for `--changed`.
    pub(super) baseline: Option<(String, String)>,
}

impl Session {
    pub async fn open(handle: &SessionHandle, settings: &SessionSettings) -> Result<Self> {
        let launch = settings.setup.launch_options(&Profiles::new(&handle.home))?;
        let profile = launch.profile.as_ref().map(|profile| profile.folder().to_owned());
        Self::in_browser(Browser::launch(&launch).await?, handle.clone(), profile, settings).await
    }

    async fn in_browser(
        browser: Browser,
        handle: SessionHandle,
        profile: Option<PathBuf>,
        settings: &SessionSettings,
    ) -> Result<Self> {
        let live = open_live(&browser, &handle, &settings.rules).await?;
        let session = Self { browser: Some(browser), profile, ..Self::on(live, handle, settings) };
        session.policies().map(drop).map(|()| session)
    }

    pub(super) fn on(live: Live, handle: SessionHandle, settings: &SessionSettings) -> Self {
        let (browser, paused, decision, profile, shown, baseline) = Default::default();
        let settings = settings.clone();
        Self {
            live,
            browser,
            paused,
            decision,
            handle,
            settings,
            profile,
            is_untouched: true,
            shown,
            baseline,
        }
    }

    /// Whether a second `open` can reuse its browser. A saved profile has only one context, so that
    /// one must be unused and have the same rules.
    pub(super) fn can_reopen(&self, settings: &SessionSettings) -> bool {
        let is_as_new = self.is_untouched && self.settings.rules == settings.rules;
        self.settings.setup == settings.setup && (self.profile.is_none() || is_as_new)
    }

    /// Whether an agent's command may run in it. A saved profile's browser cannot be given a second
    /// context, and so cannot [`recover`](Self::recover).
    pub(super) fn can_serve(&self, settings: &SessionSettings, command: &PageCommand) -> bool {
        let is_stuck = self.profile.is_some() && self.needs_recovery(command);
        self.settings.setup == settings.setup && self.settings.rules == settings.rules && !is_stuck
    }

    fn needs_recovery(&self, command: &PageCommand) -> bool {
        self.live.is_in_doubt() && command.only_looks() && !command.only_waits()
    }

    /// A write in doubt stops a context for good. When an agent observes, it gets a new context with
    /// the same login.
    pub(super) async fn recover(mut self, command: &PageCommand) -> Result<Self> {
        if let Some(browser) = self.browser.as_ref().filter(|_| self.needs_recovery(command)) {
            let live = open_live(browser, &self.handle, &self.settings.rules).await?;
            // If the page does not load, the agent sees that.
            let _ = live.take_over(&self.live).await;
            std::mem::replace(&mut self.live, live).close(None).await;
        }
        Ok(self)
    }

    /// Starts over in the same browser.
    pub(super) async fn renew(mut self, settings: &SessionSettings) -> Result<Self> {
        let Some(browser) = self.browser.take_if(|_| self.profile.is_none()) else {
            return Ok(self);
        };
        self.live.close(None).await;
        Self::in_browser(browser, self.handle, None, settings).await
    }

    /// Ends the session, and returns the error that it failed with, if any.
    pub async fn close(self, cause: Option<Error>) -> Option<Error> {
        let failure = self.live.close(cause).await;
        if let Some(browser) = self.browser {
            browser.close().await;
        }
        failure
    }

    pub(super) fn policies(&self) -> Result<Policies> {
        let (mut policies, rules) = (Policies::of_home(&self.handle.home)?, &self.settings.rules);
        (policies.own, policies.is_for_agent) = (rules.policy.clone(), rules.is_for_agent);
        Ok(policies)
    }

    pub(super) fn idle_timeout(&self) -> Option<Duration> {
        self.settings.rules.idle_timeout
    }

    pub(super) fn describe(&self, info: &mut SessionInfo) {
        (info.profile, info.run) = (self.profile.clone(), self.live.run().to_owned());
        (info.headed, info.attached) =
            (self.settings.setup.headed, self.settings.setup.cdp.is_some());
    }
}

async fn open_live(
    browser: &Browser,
    handle: &SessionHandle,
    rules: &SessionRules,
) -> Result<Live> {
    let mut settings = LiveSettings::default();
    (settings.name, settings.sites, settings.writes) =
        (handle.name.clone(), rules.sites.clone(), rules.writes);
    (settings.is_mobile, settings.proxies) = (rules.is_mobile, rules.proxies()?);
    settings.hides_questions = rules.is_for_agent;
    let host = Host::open(&handle.home)?;
    host.open_live_with(browser, &settings, Arc::new(Waiting::new(&host)), PolicyCheck::ByCaller)
        .await
}
