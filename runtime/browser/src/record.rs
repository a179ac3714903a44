//! Watches a person work in a visible window. It only listens: nothing is held back or changed.

mod archive;
mod backlog;
mod binding;
mod listener;
mod network;
mod panel;
mod steps;
mod tabs;
mod targets;

use std::sync::Arc;
use std::time::{Duration, SystemTime};

use refrain_language::{Action, Result};
use refrain_recorder::draft::{Millis, Observed, PageNotes};
use tokio::sync::{mpsc, oneshot};
use url::Url;

pub use archive::SavedExchange;
pub(crate) use backlog::Backlog;
pub(crate) use listener::{
    CommandEvent, Listener, MAX_REPORTED_BODY, Observation, add_binding, watch_closing,
};
use network::RequestTracker;
use panel::Panel;
pub use panel::{Bar, Mode, Tool};
use steps::Steps;
use tabs::Tabs;
use targets::Names;
pub(crate) use targets::targets_for;

use crate::browser::Browser;
use crate::checkpoint::Checkpoint;
use crate::context::{Config, Driver, Shared, load_error, page_scripts};
use crate::deadline::Deadline;
use crate::relay::Proxies;

/// The scripts that name an element. They do nothing until they are called.
pub(crate) const NAMING_SCRIPTS: &str =
    page_scripts! { "recorder/report.js" "recorder/target.js" "recorder/rows.js" };
/// The scripts that listen to a person, which begin as soon as they run.
pub(crate) const LISTENING_SCRIPTS: &str = page_scripts! {
    "recorder/hover.js" "recorder/pointer.js" "recorder/drag.js" "recorder/scroll.js"
    "recorder/caret.js" "recorder/typing.js" "recorder/keys.js" "recorder/tools.js"
    "recorder/toolbar.js" "recorder/effects.js" "recorder/start.js"
};
/// A step is shown only after this delay, as a click may still turn into a drag.
const SHOW_AFTER: Duration = Duration::from_millis(500);
/// A page that shows a dialog or is unloading never replies to a call.
pub(crate) const PAGE_TIMEOUT: Duration = Duration::from_secs(5);
const RESTORE_TIMEOUT: Duration = Duration::from_secs(30);

/// What to tell the person while they work. It holds no secret, but may hold any text of a page.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Progress {
    /// A step, or the new form of one that has been shown. Steps count from 1.
    Step {
        number: usize,
        text: String,
    },
    Notice(String),
}

/// All that a recording saw. It holds secrets.
#[non_exhaustive]
pub struct Capture {
    pub observed: Observed,
    pub notes: PageNotes,
    pub exchanges: Vec<SavedExchange>,
}

pub(crate) struct Recorder<'a> {
    context: Arc<Shared>,
    observed: Observed,
    pub notes: PageNotes,
    /// What a page has last put on the clipboard.
    copied: Option<String>,
    steps: Steps,
    tabs: Tabs,
    names: Names,
    requests: RequestTracker,
    panel: Panel,
    /// Takes the next press on the bar of a paused run.
    presses: Option<oneshot::Sender<Tool>>,
    report: &'a mut (dyn FnMut(Progress) + Send),
}

impl Browser {
    /// Like [`capture`](Self::capture), and returns only the steps and their requests.
    pub async fn record(
        &self,
        start: &Url,
        proxies: Proxies,
        stop: impl Future<Output = ()>,
        report: &mut (dyn FnMut(Progress) + Send),
    ) -> Result<Observed> {
        Ok(self.capture(start, proxies, stop, report).await?.observed)
    }

    /// Opens `start`, and records until the last tab closes or `stop` is done.
    pub async fn capture(
        &self,
        start: &Url,
        proxies: Proxies,
        stop: impl Future<Output = ()>,
        report: &mut (dyn FnMut(Progress) + Send),
    ) -> Result<Capture> {
        self.capture_from(None, start, proxies, stop, report).await
    }

    /// Like [`capture`](Self::capture), in a browser that is first given this login.
    pub async fn capture_from(
        &self,
        login: Option<&Checkpoint>,
        start: &Url,
        proxies: Proxies,
        stop: impl Future<Output = ()>,
        report: &mut (dyn FnMut(Progress) + Send),
    ) -> Result<Capture> {
        let (sender, mut inbox) = mpsc::unbounded_channel();
        let listener = Arc::new(Listener::new(sender, Vec::new()));
        let config = Config {
            interceptor: listener.clone(),
            observer: Some(listener.clone()),
            driver: Driver::Person,
            presentation: Default::default(),
            clock_shift_ms: None,
            is_mobile: false,
            allows_downloads: true,
            reaches_any_site: true,
        };
        let context = self.open_context(config, proxies).await?;
        if let Some(login) = login {
            context.restore(login, &Deadline::after(RESTORE_TIMEOUT)).await?;
            // What it took to put the login in place is no part of the task.
            while inbox.try_recv().is_ok() {}
        }
        let (id, tab) = (context.shared.tab_id()?, context.shared.tab()?);
        let mut recorder = Recorder::new(context.shared.clone(), start.clone(), id, report);
        recorder.notes.began_signed_in = login.is_some();
        recorder.add_step(recorder.goto(start), now());

        context.shared.relay.note_opened(start.as_str());
        let loading = tab.navigate(start.as_str());
        let (mut loading, mut stop, mut is_loading) =
            (std::pin::pin!(loading), std::pin::pin!(stop), true);
        while !recorder.tabs.are_all_closed() {
            tokio::select! {
                biased;
                () = &mut stop => break,
                reply = &mut loading, if is_loading => {
                    is_loading = false;
                    // Neither a download (ABORTED) nor an HTTP login prompt (AUTH) is a failure.
                    let is_failure = |why: &String| !why.contains("ABORTED") && !why.contains("AUTH");
                    if let Some(why) = reply.ok().and_then(|reply| reply.error_text).filter(is_failure) {
                        return Err(load_error(&context.shared, start.as_str(), &why));
                    }
                }
                Some((at, event)) = inbox.recv() => recorder.apply(at, event).await,
                () = context.shared.closed.cancelled() => break,
                () = tokio::time::sleep(SHOW_AFTER / 4) => {}
            }
            recorder.show_steps(false);
            for refusal in context.shared.relay.take_refusals() {
                (recorder.report)(Progress::Notice(refusal));
            }
        }
        // Process the events that were queued before the stop.
        inbox.close();
        while let Ok((at, event)) = inbox.try_recv() {
            recorder.apply(at, event).await;
        }
        Ok(recorder.finish(&listener).await)
    }
}

impl<'a> Recorder<'a> {
    pub fn new(
        context: Arc<Shared>,
        start: Url,
        first_tab: String,
        report: &'a mut (dyn FnMut(Progress) + Send),
    ) -> Self {
        Self {
            context,
            observed: Observed::new(start),
            notes: PageNotes::default(),
            copied: None,
            steps: Steps::default(),
            tabs: Tabs::new(first_tab),
            names: Names::default(),
            requests: RequestTracker::default(),
            panel: Panel::default(),
            presses: None,
            report,
        }
    }

    pub async fn apply(&mut self, at: Millis, observation: Observation) {
        match observation {
            Observation::Page(source, message) => self.on_page(at, &source, message).await,
            Observation::Tab(tab, event) => self.on_tab(at, tab, event).await,
            Observation::Network(event) => self.on_network(at, event),
            Observation::Dialog(event) => self.on_dialog(at, event),
            Observation::Command(command) => self.on_command(at, command),
        }
    }

    fn on_command(&mut self, at: u64, command: CommandEvent) {
        match command {
            CommandEvent::Step(tab, action) => {
                self.enter_tab(&tab, at);
                self.add_step(*action, at);
            }
            CommandEvent::Retract(world, id) => self.steps.retract(&(world, id)),
            CommandEvent::LostInput => self.warn_of_lost_input("What was dropped is not recorded."),
            CommandEvent::Bar(bar, presses) => {
                (self.panel.bar, self.panel.is_debugger, self.presses) = (bar, true, Some(presses));
                self.update_panels("", false);
            }
            CommandEvent::Unrecorded(true) => self.panel.bar.mode = Mode::Pause,
            CommandEvent::Unrecorded(false) | CommandEvent::End => {
                self.panel.bar.mode = Mode::Record
            }
        }
    }

    pub fn goto(&self, url: &Url) -> Action {
        let mut url = url.clone();
        // An address can hold a password, which a flow must not.
        let _ = (url.set_username(""), url.set_password(None));
        let is_relative =
            url.origin() == self.observed.start.origin() && !url.path().starts_with("//");
        Action::Goto {
            url: if is_relative { url[url::Position::BeforePath..].to_owned() } else { url.into() },
        }
    }
}

/// Pages read the same clock, so their steps and our requests can be put in order.
pub(crate) fn now() -> Millis {
    SystemTime::UNIX_EPOCH.elapsed().map_or(0, |since| since.as_millis() as Millis)
}

/// Only http(s) addresses, as a replay cannot open the browser's own pages.
pub(crate) fn web_address(text: &str) -> Option<Url> {
    Url::parse(text).ok().filter(|url| url.scheme().starts_with("http"))
}
