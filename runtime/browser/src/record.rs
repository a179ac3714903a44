//! Watches a person work in a visible window. It only listens: nothing is held back or changed.

mod archive;
mod backlog;
mod binding;
mod listener;
mod live;
mod steps;
mod tabs;
mod targets;
mod traffic;

use std::sync::Arc;
use std::time::{Duration, SystemTime};

pub use archive::SavedExchange;
pub(crate) use backlog::Backlog;
use chromiumoxide_cdp::cdp::browser_protocol::page::NavigateParams;
use listener::Heard;
pub(crate) use listener::{Listener, add_binding, watch_closing};
pub use live::Recording;
pub(crate) use live::Take;
use refrain_language::{Action, Result};
use refrain_recorder::draft::{Millis, Observed, PageNotes};
pub(crate) use targets::targets_for;
use tokio::sync::mpsc;
use url::Url;

use crate::context::Shared;
use crate::settle::unreachable;
use crate::{Browser, ContextOptions, Proxies};

/// The scripts that name an element. They do nothing until they are called.
macro_rules! naming_scripts {
    () => {
        concat!(
            include_str!("page/record_report.js"),
            include_str!("page/record_target.js"),
            include_str!("page/record_rows.js")
        )
    };
}
pub(crate) use naming_scripts;

/// The scripts that listen to a person, which begin as soon as they run.
macro_rules! listening_scripts {
    () => {
        concat!(
            include_str!("page/record_hover.js"),
            include_str!("page/record_pointer.js"),
            include_str!("page/record_scroll.js"),
            include_str!("page/record_typing.js"),
            include_str!("page/record_keys.js"),
            include_str!("page/record_panel.js"),
            include_str!("page/record_remarks.js"),
            include_str!("page/record.js"),
        )
    };
}
pub(crate) use listening_scripts;

const SCRIPTS: &str = concat!(naming_scripts!(), listening_scripts!());
/// A step is shown once it has stood this long, as a click may yet turn out to be a drag.
const SHOW_AFTER: Duration = Duration::from_millis(500);
/// A page that shows a dialog, or is on its way out, answers no call.
const PAGE_TIMEOUT: Duration = Duration::from_secs(5);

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

struct Recorder<'a> {
    context: Arc<Shared>,
    observed: Observed,
    notes: PageNotes,
    /// What a page has last put on the clipboard.
    copied: Option<String>,
    steps: steps::Steps,
    tabs: tabs::Tabs,
    names: targets::Names,
    traffic: traffic::Traffic,
    panel: binding::Panel,
    report: &'a mut (dyn FnMut(Progress) + Send),
}

impl Browser {
    /// Like [`capture`](Self::capture), and gives only the steps and their requests.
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
        let (sender, mut heard) = mpsc::unbounded_channel();
        let listener = Arc::new(Listener::new(sender, Vec::new()));
        let options = ContextOptions {
            proxies,
            allows_downloads: true,
            tap: Some(listener.clone()),
            ..ContextOptions::new(listener.clone())
        };
        let context = self.open(options).await?;
        let first_tab = context
            .shared
            .state
            .lock()
            .current()
            .map(|tab| (tab.id.clone(), tab.session.clone()))?;
        let mut recorder =
            Recorder::new(context.shared.clone(), start.clone(), first_tab.0, report);
        recorder.add_step(recorder.goto(start), now());

        context.shared.relay.note_opened(start.as_str());
        let loading = first_tab.1.send(NavigateParams::new(start.as_str()));
        let (mut loading, mut stop, mut is_loading) =
            (std::pin::pin!(loading), std::pin::pin!(stop), true);
        while !recorder.tabs.are_all_closed() {
            tokio::select! {
                biased;
                () = &mut stop => break,
                reply = &mut loading, if is_loading => {
                    is_loading = false;
                    // A download is aborted as a page, and a page that wants a name and password asks the person.
                    let is_failure = |why: &String| !why.contains("ABORTED") && !why.contains("AUTH");
                    if let Some(why) = reply.ok().and_then(|reply| reply.error_text).filter(is_failure) {
                        return Err(unreachable(&context.shared, start.as_str(), &why));
                    }
                }
                Some((at, event)) = heard.recv() => recorder.hear(at, event).await,
                () = context.shared.closed.cancelled() => break,
                () = tokio::time::sleep(SHOW_AFTER / 4) => {}
            }
            recorder.show_steps(false);
            for refusal in context.shared.relay.take_refusals() {
                (recorder.report)(Progress::Notice(refusal));
            }
        }
        // What had already happened still counts.
        heard.close();
        while let Ok((at, event)) = heard.try_recv() {
            recorder.hear(at, event).await;
        }
        Ok(recorder.finish(&listener).await)
    }
}

impl<'a> Recorder<'a> {
    fn new(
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
            steps: steps::Steps::default(),
            tabs: tabs::Tabs::new(first_tab),
            names: targets::Names::default(),
            traffic: traffic::Traffic::default(),
            panel: binding::Panel::default(),
            report,
        }
    }

    async fn hear(&mut self, at: Millis, heard: Heard) {
        match heard {
            Heard::Page(source, message) => self.hear_page(at, &source, message).await,
            Heard::Tab(tab, event) => self.hear_tab(at, tab, event).await,
            Heard::Wire(event) => self.hear_wire(at, event),
            Heard::Dialog(event) => self.hear_dialog(at, event),
            Heard::Command(commanded) => self.hear_command(at, commanded),
        }
    }

    fn goto(&self, url: &Url) -> Action {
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
fn now() -> Millis {
    SystemTime::UNIX_EPOCH.elapsed().map_or(0, |since| since.as_millis() as Millis)
}

/// A replay can open only these, and none of the browser's own pages.
fn web_address(text: &str) -> Option<Url> {
    Url::parse(text).ok().filter(|url| url.scheme().starts_with("http"))
}
