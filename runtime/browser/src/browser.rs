//! A running browser, and the routing of its events to the contexts that they belong to.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use chromiumoxide_cdp::cdp::browser_protocol::fetch;
use chromiumoxide_cdp::cdp::js_protocol::runtime::RunIfWaitingForDebuggerParams;
use parking_lot::Mutex;
use refrain_flow::{Code, Error, Result};
use serde::Deserialize;
use tokio::sync::Notify;
use tokio_util::sync::CancellationToken;

use crate::attach::{self, Attached};
use crate::context::Shared;
use crate::launch::Process;
use crate::relay::Relay;
use crate::transport::{Event, Listener, Session};
use crate::wire::Wire;
use crate::{Context, ContextOptions, LaunchOptions};

const START_TIMEOUT: Duration = Duration::from_secs(60);
/// A request can be paused before its frame has been announced.
const ATTRIBUTION_TIMEOUT: Duration = Duration::from_secs(3);

/// Chromium with a temporary profile. Dropping it ends both.
pub struct Browser {
    pub(crate) session: Session,
    pub(crate) router: Arc<Router>,
    pub(crate) process: Process,
}

impl Browser {
    pub async fn launch(options: &LaunchOptions) -> Result<Self> {
        let router = Arc::new(Router::default());
        let (process, pipe) =
            Process::start(options, Relay::dead_end(router.closed.clone()).await?)?;
        let pipe = pipe.set_nonblocking(true).and_then(|()| tokio::net::UnixStream::from_std(pipe));
        let (reader, writer) = pipe
            .map_err(|error| {
                Error::new(Code::Browser, format!("the browser's pipe cannot be used: {error}"))
            })?
            .into_split();
        let browser = Self {
            session: Session::connect(reader, writer, Arc::new(router.clone())),
            router,
            process,
        };
        // Only the browser's own target sees the requests of every worker, frame and popup.
        let pausing = browser.session.send(fetch::EnableParams::default());
        let attaching = browser.session.send(attach::auto_attach());
        match tokio::time::timeout(START_TIMEOUT, async { tokio::try_join!(pausing, attaching) })
            .await
        {
            Ok(Ok(_)) => Ok(browser),
            _ => Err(browser.process.start_failure()),
        }
    }

    /// Opens a context with its own cookies, relay and warden, and one blank tab.
    pub async fn open(&self, options: ContextOptions) -> Result<Context> {
        Context::open(self, options).await
    }
}

impl Drop for Browser {
    fn drop(&mut self) {
        self.router.closed.cancel();
    }
}

#[derive(Default)]
pub(crate) struct Router {
    /// Each context under its own id, and those of its sessions, targets, frames and downloads.
    owners: Mutex<HashMap<String, Arc<Shared>>>,
    claimed: Notify,
    pub wire: Wire,
    /// Ends every relay.
    pub closed: CancellationToken,
}

impl Router {
    pub fn claim(&self, id: &str, context: &Arc<Shared>) {
        self.owners.lock().insert(id.to_owned(), context.clone());
        self.claimed.notify_waiters();
    }

    pub fn forget(&self, context: &Arc<Shared>) {
        self.owners.lock().retain(|_, owner| !Arc::ptr_eq(owner, context));
    }

    fn owner(&self, id: Option<&str>) -> Option<Arc<Shared>> {
        self.owners.lock().get(id?).cloned()
    }

    /// The context of a frame or a worker.
    pub async fn attribute(&self, frame: &str) -> Option<Arc<Shared>> {
        let waiting = async {
            loop {
                let claimed = self.claimed.notified();
                if let Some(owner) = self.owner(Some(frame)) {
                    return owner;
                }
                claimed.await;
            }
        };
        tokio::time::timeout(ATTRIBUTION_TIMEOUT, waiting).await.ok()
    }

    fn attached(&self, event: &Event<'_>, attached: &Attached) {
        let session = event.session.child(&attached.session_id);
        match self
            .owner(event.session.id())
            .or_else(|| self.owner(attached.target_info.browser_context_id.as_deref()))
        {
            Some(context) => {
                attach::set_up(&context, &session, &attached.target_info);
                self.claim(&attached.session_id, &context);
                self.claim(&attached.target_info.target_id, &context);
            }
            // The browser's own pages. Their requests belong to no context, and are refused.
            None => session.fire(RunIfWaitingForDebuggerParams::default()),
        }
    }
}

/// The ids by which an event says whose it is.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Ids {
    session_id: Option<String>,
    frame_id: Option<String>,
    guid: Option<String>,
}

impl Listener for Arc<Router> {
    fn event(&self, event: &Event<'_>) {
        let context = match event.method {
            "Fetch.requestPaused" => return self.wire.paused(self, event),
            "Target.attachedToTarget" => {
                return event
                    .read()
                    .into_iter()
                    .for_each(|attached| self.attached(event, &attached));
            }
            "Target.detachedFromTarget"
            | "Page.frameAttached"
            | "Browser.downloadWillBegin"
            | "Browser.downloadProgress" => {
                let Some(Ids { session_id, frame_id, guid }) = event.read() else { return };
                let ids = [
                    event.session.id(),
                    session_id.as_deref(),
                    frame_id.as_deref(),
                    guid.as_deref(),
                ];
                let Some(context) = ids.into_iter().find_map(|id| self.owner(id)) else { return };
                frame_id.iter().chain(&guid).for_each(|id| self.claim(id, &context));
                Some(context)
            }
            _ => self.owner(event.session.id()),
        };
        if let Some(context) = context {
            crate::events::apply(&context, event);
        }
    }

    fn closed(&self) {
        self.closed.cancel();
    }
}
