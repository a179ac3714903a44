//! A running browser, and the routing of its events to the contexts that they belong to.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use chromiumoxide_cdp::cdp::browser_protocol::{browser, fetch};
use chromiumoxide_cdp::cdp::js_protocol::runtime::RunIfWaitingForDebuggerParams;
use parking_lot::Mutex;
use refrain_flow::{Code, Error, Result};
use serde::Deserialize;
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::sync::Notify;
use tokio_util::sync::CancellationToken;

use crate::attach::{self, Attached};
use crate::context::Shared;
use crate::launch::Process;
use crate::relay::{Doors, Relay};
use crate::remote::{self, Strangers};
use crate::transport::{Event, Listener, Session};
use crate::wire::Wire;
use crate::{Context, ContextOptions, LaunchOptions};

const START_TIMEOUT: Duration = Duration::from_secs(60);
/// A request can be paused before its frame has been announced.
const ATTRIBUTION_TIMEOUT: Duration = Duration::from_secs(3);

/// How long a browser with a saved profile may take to write it and end.
const CLOSE_TIMEOUT: Duration = Duration::from_secs(10);

/// Chromium, and its profile unless that is a saved one. Dropping it ends both.
pub struct Browser {
    pub(crate) session: Session,
    pub(crate) router: Arc<Router>,
    pub(crate) process: Process,
    /// With a saved profile, where the browser sends all its traffic, until its one context opens.
    pub(crate) doors: Mutex<Option<Doors>>,
    pub(crate) options: LaunchOptions,
}

impl Browser {
    /// Starts a browser or, with `cdp`, connects to one that is running.
    pub async fn launch(options: &LaunchOptions) -> Result<Self> {
        if options.cdp.is_some() && options.profile.is_some() {
            return Err(Error::input("a running Chrome cannot be given a profile"));
        }
        let strangers = options.cdp.as_ref().map(|_| Strangers::default());
        let router = Arc::new(Router { strangers, ..Router::default() });
        if let Some(address) = &options.cdp {
            let process = Process::without_browser()?;
            let pipe = remote::connect(address, router.closed.clone()).await?;
            return Self::take_over(tokio::io::split(pipe), router, process, None, options).await;
        }
        let (doors, proxy) = match options.profile {
            Some(_) => Doors::open()
                .await
                .map(|doors| (doors.proxy(), doors))
                .map(|(proxy, doors)| (Some(doors), proxy))?,
            None => (None, Relay::dead_end(router.closed.clone()).await?),
        };
        let (process, pipe) = Process::start(options, &proxy)?;
        let pipe = pipe.set_nonblocking(true).and_then(|()| tokio::net::UnixStream::from_std(pipe));
        let pipe = pipe.map_err(|error| {
            Error::new(Code::Browser, format!("the browser's pipe cannot be used: {error}"))
        })?;
        Self::take_over(pipe.into_split(), router, process, doors, options).await
    }

    async fn take_over(
        (reader, writer): (
            impl AsyncRead + Send + Unpin + 'static,
            impl AsyncWrite + Send + Unpin + 'static,
        ),
        router: Arc<Router>,
        process: Process,
        doors: Option<Doors>,
        options: &LaunchOptions,
    ) -> Result<Self> {
        let browser = Self {
            session: Session::connect(reader, writer, Arc::new(router.clone())),
            router,
            process,
            doors: Mutex::new(doors),
            options: options.clone(),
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

    /// Opens a context with its own cookies, relay and warden, and one blank tab. A browser with a
    /// saved profile opens only one, which has that profile's cookies.
    pub async fn open(&self, options: ContextOptions) -> Result<Context> {
        Context::open(self, options).await
    }

    /// Whether it has crashed or been closed.
    pub fn has_ended(&self) -> bool {
        self.router.closed.is_cancelled()
    }

    /// Ends it like dropping does, but first lets it write its saved profile.
    pub async fn close(self) {
        let Some(profile) = &self.options.profile else { return };
        self.router.sole.lock().iter().for_each(|context| context.closed.cancel());
        let closing = async {
            if self.process.is_shell()
                && let Ok(cookies) = crate::checkpoint::cookies_of(&self.session, None).await
                && let Err(error) = profile.keep_session_cookies(cookies)
            {
                tracing::warn!("the profile's session cookies cannot be saved: {error}");
            }
            self.session.fire(browser::CloseParams::default());
            self.process.ended().await;
        };
        let _ = tokio::time::timeout(CLOSE_TIMEOUT, closing).await;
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
    /// With a saved profile, the context that every target belongs to.
    pub sole: Mutex<Option<Arc<Shared>>>,
    /// Only a browser that we did not start has any.
    strangers: Option<Strangers>,
    claimed: Notify,
    pub wire: Wire,
    /// Ends every relay.
    pub closed: CancellationToken,
}

pub(crate) enum Owner {
    Context(Arc<Shared>),
    /// The person's own, in a browser that we did not start.
    Stranger,
}

impl Router {
    pub fn claim(&self, id: &str, context: &Arc<Shared>) {
        self.owners.lock().insert(id.to_owned(), context.clone());
        self.claimed.notify_waiters();
    }

    pub fn disown(&self, ids: impl IntoIterator<Item = String>) {
        if let Some(strangers) = &self.strangers {
            strangers.lock().extend(ids);
            self.claimed.notify_waiters();
        }
    }

    fn is_stranger(&self, id: Option<&str>) -> bool {
        self.strangers.as_ref().zip(id).is_some_and(|(strangers, id)| strangers.lock().contains(id))
    }

    pub fn forget(&self, context: &Arc<Shared>) {
        self.sole.lock().take();
        self.owners.lock().retain(|_, owner| !Arc::ptr_eq(owner, context));
    }

    fn owner(&self, id: Option<&str>) -> Option<Arc<Shared>> {
        self.owners.lock().get(id?).cloned()
    }

    /// Whose a frame or a worker is.
    pub async fn attribute(&self, frame: &str) -> Option<Owner> {
        let waiting = async {
            loop {
                let claimed = self.claimed.notified();
                if let Some(owner) = self.owner(Some(frame)) {
                    return Owner::Context(owner);
                }
                if self.is_stranger(Some(frame)) {
                    return Owner::Stranger;
                }
                claimed.await;
            }
        };
        tokio::time::timeout(ATTRIBUTION_TIMEOUT, waiting).await.ok()
    }

    fn attached(self: &Arc<Self>, event: &Event<'_>, attached: &Attached) {
        let session = event.session.child(&attached.session_id);
        match self
            .owner(event.session.id())
            .or_else(|| self.owner(attached.target_info.browser_context_id.as_deref()))
            .or_else(|| self.sole.lock().clone())
        {
            Some(context) => {
                attach::set_up(&context, &event.session, &session, &attached.target_info);
                self.claim(&attached.session_id, &context);
                self.claim(&attached.target_info.target_id, &context);
            }
            None if self.strangers.is_some() => remote::leave_alone(self, session, attached),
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
                if self.is_stranger(event.session.id()) {
                    return self.disown(frame_id);
                }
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
