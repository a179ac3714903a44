//! An open browser in its daemon.

mod aftermath;
mod turn;

use std::path::{Path, PathBuf};
use std::time::Duration;

pub use aftermath::tab_lines;
use refrain_host::{Browser, Host, Live, LiveSettings, Policy, Profiles, Rule, TabInfo};
use refrain_language::{Error, Result};
pub use turn::Turn;

use super::commands::{PageCommand, policy_names};
use super::opening::{Opening, Rules};
use super::place::{Info, Place};
use super::reply::Reply;
use super::wire::{Lent, Request};
use super::{agent, policy};

pub struct Session {
    pub live: Live,
    browser: Browser,
    name: String,
    home: PathBuf,
    opening: Opening,
    profile: Option<PathBuf>,
    /// It has had no command but `open`.
    is_untouched: bool,
    /// The tabs as they were last shown.
    shown: Vec<TabInfo>,
    /// The latest snapshot that was asked for, after the options that it was taken with.
    pub baseline: Option<(String, String)>,
}

impl Session {
    pub async fn open(place: &Place, opening: &Opening) -> Result<Self> {
        let launch = opening.setup.launch_options(&Profiles::new(&place.home))?;
        let profile = launch.profile.as_ref().map(|profile| profile.folder().to_owned());
        Self::in_browser(
            Browser::launch(&launch).await?,
            place.name.clone(),
            place.home.clone(),
            profile,
            opening,
        )
        .await
    }

    async fn in_browser(
        browser: Browser,
        name: String,
        home: PathBuf,
        profile: Option<PathBuf>,
        opening: &Opening,
    ) -> Result<Self> {
        let live = open_live(&browser, &name, &home, &opening.rules).await?;
        let opening = opening.clone();
        let session = Self {
            live,
            browser,
            name,
            home,
            opening,
            profile,
            is_untouched: true,
            shown: Vec::new(),
            baseline: None,
        };
        session.rules().map(drop).map(|()| session)
    }

    /// A saved profile has one context, so its browser serves a second `open` only if it is as good as new.
    pub fn suits(&self, opening: &Opening) -> bool {
        let is_as_new = self.is_untouched && self.opening.rules == opening.rules;
        self.opening.setup == opening.setup && (self.profile.is_none() || is_as_new)
    }

    /// Whether an agent's command may run in it. A saved profile's browser cannot be given a second
    /// context, and so cannot [`recover`](Self::recover).
    pub fn serves(&self, opening: &Opening, command: &PageCommand) -> bool {
        let is_stuck = self.profile.is_some() && self.needs_recovery(command);
        self.opening.setup == opening.setup && self.opening.rules == opening.rules && !is_stuck
    }

    fn needs_recovery(&self, command: &PageCommand) -> bool {
        self.live.is_in_doubt() && command.only_looks() && !command.only_waits()
    }

    /// A write in doubt stops a context for good. An agent that looks gets a new one with the same login.
    pub async fn recover(mut self, command: &PageCommand) -> Result<Self> {
        if self.needs_recovery(command) {
            let live =
                open_live(&self.browser, &self.name, &self.home, &self.opening.rules).await?;
            // If the page does not load, the agent sees that.
            let _ = live.take_over(&self.live).await;
            std::mem::replace(&mut self.live, live).close(None).await;
        }
        Ok(self)
    }

    /// Starts over in the same browser.
    pub async fn renew(self, opening: &Opening) -> Result<Self> {
        if self.profile.is_some() {
            return Ok(self);
        }
        self.live.close(None).await;
        Self::in_browser(self.browser, self.name, self.home, None, opening).await
    }

    /// Gives what it failed with, if anything.
    pub async fn close(self, cause: Option<Error>) -> Option<Error> {
        let failure = self.live.close(cause).await;
        self.browser.close().await;
        failure
    }

    /// The stricter of the session's policy and the home folder's, which is read anew each time.
    pub fn rules(&self) -> Result<impl Fn(&str) -> Rule + Sync + use<>> {
        let (own, home) =
            (self.opening.rules.policy.clone(), Policy::of_home(&self.home, policy_names)?);
        let is_for_agent = self.opening.rules.is_for_agent;
        Ok(move |command: &str| match is_for_agent && !agent::may_use(command) {
            true => Rule::Deny,
            false => own.rule_for(command).max(home.rule_for(command)),
        })
    }

    pub fn idle_timeout(&self) -> Option<Duration> {
        self.opening.rules.idle_timeout
    }

    pub fn describe(&self, info: &mut Info) {
        (info.profile, info.run) = (self.profile.clone(), self.live.run().to_owned());
        (info.headed, info.attached) =
            (self.opening.setup.headed, self.opening.setup.cdp.is_some());
    }

    /// The rest of an `open`.
    pub async fn begin(&mut self, url: Option<&str>, request: &Request) -> Reply {
        let mut turn = Turn::new(self, request);
        turn.shows_page = true;
        let going = async {
            let Some(url) = url else { return Ok(()) };
            policy::permit_first_page(url, &turn.session.home)?;
            turn.goto(url).await
        };
        let result = going.await;
        turn.finish(result).await
    }

    pub async fn carry_out(&mut self, command: &PageCommand, request: &Request) -> Reply {
        self.is_untouched = false;
        let mut turn = Turn::new(self, request);
        let result = async {
            for Lent { name, value, sites } in request.agent.iter().flat_map(|visit| &visit.secrets)
            {
                turn.session.live.lend_secret_to(name, value.as_str().into(), sites)?;
            }
            turn.session.live.catch_up().await?;
            policy::permit(command, &mut turn).await?;
            command.perform(&mut turn).await
        };
        let result = result.await;
        turn.finish(result).await
    }
}

async fn open_live(browser: &Browser, name: &str, home: &Path, rules: &Rules) -> Result<Live> {
    let mut settings = LiveSettings::default();
    (settings.name, settings.sites, settings.writes) =
        (name.into(), rules.sites.clone(), rules.writes);
    (settings.is_mobile, settings.proxies) = (rules.is_mobile, rules.proxies()?);
    settings.hides_questions = rules.is_for_agent;
    Host::open(home)?.open_live(browser, &settings).await
}
