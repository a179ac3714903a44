//! A running browser: its start, the contexts that it opens, and its end.

use std::sync::Arc;
use std::time::Duration;

use chromiumoxide_cdp::cdp::browser_protocol::{browser, fetch};
use parking_lot::Mutex;
use refrain_language::{Code, Error, Result};
use tokio::io::{AsyncRead, AsyncWrite};

use crate::process::Process;
use crate::relay::{Doors, RELAY_HOST, Relay};
use crate::router::Router;
use crate::transport::Session;
use crate::{Context, ContextOptions, LaunchOptions, attach, remote};

const START_TIMEOUT: Duration = Duration::from_secs(60);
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
        let router = Arc::new(Router::new(options.cdp.is_some()));
        if let Some(address) = &options.cdp {
            let process = Process::without_browser()?;
            let pipe = remote::connect(address, router.closed.clone()).await?;
            return Self::take_over(tokio::io::split(pipe), router, process, None, options).await;
        }
        let (doors, proxy) = match options.profile {
            Some(_) => {
                let doors = Doors::open(RELAY_HOST).await?;
                let proxy = doors.proxy.clone();
                (Some(doors), proxy)
            }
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
    /// saved profile opens only one, which has that profile's cookies. It fails if the context's
    /// traffic does not go through the relay.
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
