//! An open browser in its daemon: the policy's word on a command, and what is said after one.

use std::path::PathBuf;
use std::time::Duration;

use refrain_flow::snapshot::{self, Node};
use refrain_flow::{Action, Code, Error, Operation, Result, Step, StepOptions, Target, Value};
use refrain_host::{
    Browser, Host, Live, LiveSettings, Modal, Policy, Profiles, Rule, Subject, TabInfo,
};

use super::commands::{PageCommand, policy_names};
use super::folder::Folder;
use super::opening::Opening;
use super::place::{Info, Place};
use super::policy;
use super::reply::{Reply, Snapshot};
use super::wire::Request;

const ACTION_TIMEOUT: Duration = Duration::from_secs(5);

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

/// One command's use of its session.
pub struct Turn<'a> {
    pub session: &'a mut Session,
    pub request: &'a Request,
    pub reply: Reply,
    /// The command is one after which the page is described, and its snapshot saved.
    pub shows_page: bool,
    /// A yes to the write at which it stopped would not finish it.
    pub is_cut_short: bool,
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
        let (mut settings, rules) = (LiveSettings::default(), &opening.rules);
        (settings.name, settings.sites, settings.writes) =
            (name.clone(), rules.sites.clone(), rules.writes);
        (settings.is_mobile, settings.proxies) = (rules.is_mobile, rules.proxies()?);
        let live = Host::open(&home)?.open_live(&browser, &settings).await?;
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
        Ok(move |command: &str| own.rule_for(command).max(home.rule_for(command)))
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
            turn.session.live.catch_up().await?;
            policy::permit(command, &mut turn).await?;
            command.perform(&mut turn).await
        };
        let result = result.await;
        turn.finish(result).await
    }
}

impl<'a> Turn<'a> {
    fn new(session: &'a mut Session, request: &'a Request) -> Self {
        session.live.folder = Folder(&request.here).own();
        Self { session, request, reply: Reply::default(), shows_page: false, is_cut_short: false }
    }

    pub fn folder(&self) -> Folder<'a> {
        Folder(&self.request.here)
    }

    pub async fn act(&mut self, action: Action) -> Result<Value> {
        self.act_within(action, ACTION_TIMEOUT).await
    }

    /// `--timeout` replaces `usual`.
    pub async fn act_within(&mut self, action: Action, usual: Duration) -> Result<Value> {
        let mut options = StepOptions::default();
        options.timeout_ms = Some(self.request.timeout.unwrap_or(usual).as_millis() as u32);
        self.session.live.act(Step { action, options }).await
    }

    pub async fn operate(&mut self, operation: Operation) -> Result<Value> {
        self.act(Action::Operate(operation)).await
    }

    /// Like [`operate`](Self::operate), for an operation that gives this type.
    pub async fn ask<T: serde::de::DeserializeOwned>(&mut self, operation: Operation) -> Result<T> {
        serde_json::from_value(self.operate(operation).await?).map_err(|_| {
            Error::new(Code::Browser, "the page's answer cannot be read")
                .hint("A secret may be a word that is part of it.")
        })
    }

    pub async fn outline(&mut self, target: Option<Target>, has_boxes: bool) -> Result<Vec<Node>> {
        self.ask(Operation::Snapshot { target, has_boxes }).await
    }

    pub fn say(&mut self, result: impl Into<String>) -> Result<()> {
        self.reply.result = Some(result.into());
        Ok(())
    }

    /// Says a result or, if a file is named, saves it there.
    pub fn say_or_save(&mut self, title: &str, text: String, file: Option<&PathBuf>) -> Result<()> {
        match file {
            Some(file) => self.save(title, Some(file), "", text.as_bytes()),
            None => self.say(text),
        }
    }

    pub fn save(
        &mut self,
        title: &str,
        named: Option<&PathBuf>,
        like: &str,
        bytes: &[u8],
    ) -> Result<()> {
        let path = self.folder().save(named.map(PathBuf::as_path), like, bytes)?;
        self.reply.fields.insert("file".into(), path.clone().into());
        self.say(format!("- [{title}]({path})"))
    }

    async fn finish(mut self, result: Result<()>) -> Reply {
        self.shows_page &= self.request.wants_snapshot && result.is_ok();
        self.reply.error = result.err();
        let is_stalled =
            self.session.live.modals().iter().any(|modal| *modal != Modal::FileChooser);
        let may_look =
            || self.session.rules().is_ok_and(|rule_for| rule_for("snapshot") == Rule::Allow);
        if self.shows_page && !is_stalled && may_look() {
            self.save_snapshot().await;
        }
        self.reply.events.extend(self.session.live.events(&self.request.here).await);
        self.show_tabs().await;
        self.show_modals();
        self.spill();
        self.reply
    }

    /// The command has been carried out, so a failure here is only a remark.
    async fn save_snapshot(&mut self) {
        match self.outline(None, false).await.map(|nodes| snapshot::to_yaml(&nodes)) {
            Ok(yaml) => {
                let saved = self.folder().save(None, "page.yml", yaml.as_bytes());
                self.reply.snapshot =
                    Some(saved.map_or(Snapshot::Text(yaml, "yaml".into()), Snapshot::File));
            }
            Err(error) => self.reply.events.push(format!("No snapshot: {error}")),
        }
    }

    async fn show_tabs(&mut self) {
        let tabs = self.session.live.tabs(false).await;
        let has_changed = std::mem::replace(&mut self.session.shown, tabs) != self.session.shown;
        if !(has_changed || self.reply.snapshot.is_some() || self.shows_page) {
            return;
        }
        let tabs = self.session.live.tabs(true).await;
        if tabs.len() > 1 && (self.shows_page || self.reply.result.is_none()) {
            self.reply.tabs = tab_lines(&tabs);
        }
        let Some(tab) = tabs.iter().find(|tab| tab.is_current) else { return };
        let lines = [
            Some(format!("Page URL: {}", refrain_flow::shorten(&tab.url, 2000))),
            (!tab.title.is_empty())
                .then(|| format!("Page Title: {}", refrain_flow::shorten(&tab.title, 500))),
            tab.has_crashed.then(|| "Page status: crashed".to_owned()),
            tab.status
                .filter(|status| status / 100 != 2)
                .map(|status| format!("HTTP status: {status}")),
            (tab.errors + tab.warnings > 0)
                .then(|| format!("Console: {} errors, {} warnings", tab.errors, tab.warnings)),
        ];
        self.reply.page = lines.into_iter().flatten().collect();
    }

    fn show_modals(&mut self) {
        let questions = self.session.live.questions();
        for modal in self.session.live.modals() {
            match modal {
                Modal::Dialog { kind, message } => self.reply.modals.push(format!(
                    "[\"{kind}\" dialog with message \"{}\"]: can be handled by dialog-accept or dialog-dismiss",
                    refrain_flow::shorten(&message, 2000)
                )),
                Modal::FileChooser => self.reply.modals.push("[File chooser]: can be handled by upload".into()),
                _ => {
                    let writes = questions.iter().filter(|question| matches!(question.subject, Subject::Write { .. }));
                    self.reply.modals.extend(writes.map(|question| {
                        format!("[Held write {}]: can be handled by a person, with approve {id} or deny {id}", question.subject.summary(), id = question.id)
                    }));
                }
            }
        }
        if let Some(error) =
            self.reply.error.as_ref().filter(|error| error.code == Code::ApprovalRequired)
        {
            let is_named = |id: &str| error.hint.as_ref().is_some_and(|hint| hint.contains(id));
            let named = questions.iter().find(|question| is_named(&question.id));
            let held = || {
                questions.iter().find(|question| matches!(question.subject, Subject::Write { .. }))
            };
            self.reply.question = named.filter(|_| !self.is_cut_short).cloned();
            self.reply.fields.extend(
                named
                    .or_else(held)
                    .map(|question| ("question".to_owned(), serde_json::json!(question))),
            );
        }
    }

    /// Moves what is past the cap to a file, and keeps its start.
    fn spill(&mut self) {
        let (folder, Some(cap)) = (self.folder(), self.request.max_output) else { return };
        let snapshot = match &mut self.reply.snapshot {
            Some(Snapshot::Text(text, _)) => Some((text, "page.yml")),
            Some(Snapshot::Tree(tree)) if tree.len() > cap => {
                self.reply.snapshot = folder
                    .save(None, "page.json", tree.as_bytes())
                    .ok()
                    .map(Snapshot::File)
                    .or(self.reply.snapshot.take());
                None
            }
            _ => None,
        };
        let result = self.reply.result.as_mut().map(|text| (text, "result.txt"));
        for (text, like) in snapshot.into_iter().chain(result).filter(|(text, _)| text.len() > cap)
        {
            let Ok(path) = folder.save(None, like, text.as_bytes()) else { continue };
            let (size, start) = (text.len(), &text[..text.floor_char_boundary(cap)]);
            let kept = start.rfind('\n').unwrap_or(start.len());
            text.truncate(kept);
            *text += &format!("\n# {kept} of {size} bytes are shown. All of it is in {path}");
            self.reply.fields.remove("response");
            self.reply.fields.insert("file".into(), path.into());
        }
    }
}

pub fn tab_lines(tabs: &[TabInfo]) -> Vec<String> {
    let line = |(index, tab): (usize, &TabInfo)| {
        let (current, crashed) = (
            if tab.is_current { " (current)" } else { "" },
            if tab.has_crashed { " [crashed]" } else { "" },
        );
        let [title, url] = [&tab.title, &tab.url].map(|text| refrain_flow::shorten(text, 500));
        format!("{index}:{current} [{title}]({url}){crashed}")
    };
    tabs.iter().enumerate().map(line).collect()
}
