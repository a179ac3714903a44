//! Reports what a context's pages log, request and show, for traces and for reports on failures.
//!
//! Secret fields are left out of pictures and DOM snapshots here. All text is the caller's to mask.

mod console;
mod dom;
mod picture;
mod requests;

use std::collections::{HashMap, HashSet};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

pub(crate) use console::read_console_message;
pub use dom::{DomSnapshot, FrameSnapshot};
use parking_lot::Mutex;
pub use picture::PagePicture;
use refrain_language::session::operation::ConsoleMessage;
pub use requests::MonitoredRequest;
use tokio_util::task::TaskTracker;

use crate::context::{Load, Observer, Shared, State, World, page_scripts};
use crate::interceptor::{Paused, Watcher};
use crate::protocol::{CdpSession, Event, EventIds, TargetInfo};

/// A page that hangs must not hold up its run.
const PAGE_TIMEOUT: Duration = Duration::from_secs(3);
const MAX_RESPONSE_BODY: i64 = 8 << 20;
const MAX_REQUEST_BODY: i64 = 64 << 10;

/// It may hold secrets, so it cannot be printed.
pub enum Monitored {
    Console {
        at_ms: f64,
        tab: String,
        message: ConsoleMessage,
    },
    Request(Box<MonitoredRequest>),
    /// A request's or a response's headers as they were on the wire, cookies included.
    Headers(Vec<(String, String)>),
    /// The DOM just before a step's input, with its element marked.
    Input(DomSnapshot),
}

/// Follows one context. It reports only the console and the requests that fail, unless it is tracing.
#[derive(Clone)]
pub struct Monitor(Arc<Inner>);

struct Inner {
    report: Box<dyn Fn(Monitored) + Send + Sync>,
    is_tracing: AtomicBool,
    wants_input: AtomicBool,
    /// The tab of each CDP session.
    tabs: Mutex<HashMap<String, String>>,
    /// By network id.
    unfinished: Mutex<HashMap<String, MonitoredRequest>>,
    /// The addresses and versions of the assets whose bodies have been reported.
    reported_assets: Mutex<HashSet<(String, String)>>,
    /// Reads of bodies and snapshots.
    reads: TaskTracker,
}

impl Monitor {
    /// `report` is called while events are applied, and must not block.
    pub fn new(report: impl Fn(Monitored) + Send + Sync + 'static) -> Self {
        Self(Arc::new(Inner {
            report: Box::new(report),
            is_tracing: false.into(),
            wants_input: false.into(),
            tabs: Mutex::default(),
            unfinished: Mutex::default(),
            reported_assets: Mutex::default(),
            reads: TaskTracker::new(),
        }))
    }

    /// Except in a session, bodies are kept only for the tabs that open after this.
    pub fn set_tracing(&self, is_on: bool) {
        self.0.reported_assets.lock().clear();
        self.0.is_tracing.store(is_on, Ordering::Relaxed);
    }

    pub fn is_tracing(&self) -> bool {
        self.0.is_tracing.load(Ordering::Relaxed)
    }

    /// Whether the next input is to be reported as [`Monitored::Input`].
    pub fn expect_input(&self, is_wanted: bool) {
        self.0.wants_input.store(is_wanted, Ordering::Relaxed);
    }

    /// Reports the requests that have not ended, and waits for the bodies that are being read.
    pub async fn flush(&self) {
        self.report_unfinished();
        self.0.reads.close();
        let _ = tokio::time::timeout(PAGE_TIMEOUT, self.0.reads.wait()).await;
        self.0.reads.reopen();
    }

    /// An observer that does the monitor's work, and passes everything on to `inner`.
    pub(crate) fn around(self, inner: Option<Arc<dyn Observer>>) -> Arc<dyn Observer> {
        Arc::new(MonitorObserver { monitor: self, inner })
    }

    fn tab_of(&self, session: &CdpSession) -> Option<String> {
        self.0.tabs.lock().get(session.id()?).cloned()
    }

    fn apply(&self, event: &Event<'_>) -> Option<()> {
        match event.method {
            "Runtime.consoleAPICalled" | "Runtime.exceptionThrown" | "Log.entryAdded" => {
                let tab = self.tab_of(&event.session).unwrap_or_default();
                let message = read_console_message(event)?;
                (self.0.report)(Monitored::Console { at_ms: now_ms(), tab, message });
            }
            "Target.detachedFromTarget" => {
                self.0.tabs.lock().remove(&event.read::<EventIds>()?.session_id?);
            }
            method => self.apply_network(method.strip_prefix("Network.")?, event)?,
        }
        Some(())
    }
}

struct MonitorObserver {
    monitor: Monitor,
    inner: Option<Arc<dyn Observer>>,
}

impl Observer for MonitorObserver {
    fn script(&self) -> String {
        let inner = self.inner.as_ref().map_or(String::new(), |inner| inner.script());
        inner + page_scripts!("trace/dom_snapshot.js" "trace/cover.js")
    }

    fn attached(
        &self,
        context: &Shared,
        parent: &CdpSession,
        own: &CdpSession,
        target: &TargetInfo,
    ) {
        let monitor = &self.monitor;
        let tab = (target.kind == "page").then(|| target.target_id.clone());
        if let (Some(id), Some(tab)) = (own.id(), tab.or_else(|| monitor.tab_of(parent))) {
            monitor.0.tabs.lock().insert(id.to_owned(), tab);
        }
        match &self.inner {
            Some(inner) => inner.attached(context, parent, own, target),
            None if monitor.is_tracing() => own.enable_network(MAX_RESPONSE_BODY, MAX_REQUEST_BODY),
            None => own.enable_network(0, 1),
        }
        own.enable_log();
    }

    fn event(&self, context: &Arc<Shared>, event: &Event<'_>) {
        self.monitor.apply(event);
        self.inner.iter().for_each(|inner| inner.event(context, event));
    }

    fn request(&self, context: &Shared, request: &Paused) -> Vec<Box<dyn Watcher>> {
        self.inner.iter().flat_map(|inner| inner.request(context, request)).collect()
    }

    fn message(&self, context: &Shared, message: &Paused) {
        self.inner.iter().for_each(|inner| inner.message(context, message));
    }

    fn follows_input(&self) -> bool {
        self.inner.as_ref().is_some_and(|inner| inner.follows_input())
    }

    fn before_input(&self, context: &Shared, world: &World, element: (&'static str, usize)) {
        if self.monitor.0.wants_input.swap(false, Ordering::Relaxed) {
            self.monitor.report_input(context, world, element);
        }
        self.inner.iter().for_each(|inner| inner.before_input(context, world, element));
    }
}

/// The current tab's id. `None` if a dialog or a navigation would keep its page from answering.
fn responsive_tab(state: &State) -> Option<String> {
    let is_leaving = matches!(state.main_frame()?.load, Load::Started | Load::Requested(_));
    let tab = state.current().ok()?;
    (!is_leaving && !state.is_stalled()).then(|| tab.id.clone())
}

/// Milliseconds since 1970.
fn now_ms() -> f64 {
    std::time::UNIX_EPOCH.elapsed().map_or(0.0, |elapsed| elapsed.as_secs_f64() * 1000.0)
}
