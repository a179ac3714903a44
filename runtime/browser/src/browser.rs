//! A running browser: its start, the contexts that it opens, and its end.

use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use refrain_language::{Code, Error, Result};
use tokio::io::{AsyncRead, AsyncWrite};

use crate::chromium::{LaunchOptions, Process};
use crate::context::{
    Config, Context, Driver, KeptContext, Router, Shared, allow_copying, check_timezone,
    deny_prompts,
};
use crate::protocol::{CdpSession, connect_remote};
use crate::relay::{LOOPBACK, LocalNetwork, Proxies, RELAY_HOST, Relay, RelayPorts};

const START_TIMEOUT: Duration = Duration::from_secs(60);
/// How long a browser with a saved profile may take to write it and end.
const CLOSE_TIMEOUT: Duration = Duration::from_secs(10);
const UNSANDBOXING_FLAGS: [&str; 4] =
    ["--no-sandbox", "--no-zygote-sandbox", "--disable-seccomp-filter-sandbox", "--single-process"];

/// Chromium, and its profile unless that is a saved one. Dropping it ends both.
pub struct Browser {
    session: CdpSession,
    router: Arc<Router>,
    process: Process,
    /// With a saved profile, the relay's ports. They are bound at launch, and the one context takes them.
    ports: Mutex<Option<RelayPorts>>,
    options: LaunchOptions,
}

impl Browser {
    /// Starts a browser or, with `cdp`, connects to one that is running.
    pub async fn launch(options: &LaunchOptions) -> Result<Self> {
        if options.cdp.is_some() && options.profile.is_some() {
            return Err(Error::input("a running Chrome cannot be given a profile"));
        }
        let is_foreign =
            options.cdp.is_some() || options.profile.as_ref().is_some_and(|own| !own.is_ours);
        if is_foreign && !options.client_certificates.is_empty() {
            return Err(Error::input(
                "--client-certificate cannot change a browser or a profile that is not Refrain's",
            )
            .hint("Leave out --cdp, or use a profile from `refrain profile`."));
        }
        let router = Arc::new(Router::new(options.cdp.is_some()));
        if let Some(address) = &options.cdp {
            let process = Process::without_browser()?;
            let pipe = connect_remote(address, router.closed.clone()).await?;
            return Self::connect(tokio::io::split(pipe), router, process, None, options).await;
        }
        let (ports, proxy) = match options.profile {
            Some(_) => {
                let ports = RelayPorts::open(RELAY_HOST).await?;
                let proxy = ports.proxy.clone();
                (Some(ports), proxy)
            }
            None => (None, Relay::dead_end(router.closed.clone()).await?),
        };
        let (process, pipe) = Process::start(options, &proxy)?;
        let pipe = pipe.set_nonblocking(true).and_then(|()| tokio::net::UnixStream::from_std(pipe));
        let pipe = pipe.map_err(|error| {
            Error::new(Code::Browser, format!("the browser's pipe cannot be used: {error}"))
        })?;
        Self::connect(pipe.into_split(), router, process, ports, options).await
    }

    async fn connect(
        (reader, writer): (
            impl AsyncRead + Send + Unpin + 'static,
            impl AsyncWrite + Send + Unpin + 'static,
        ),
        router: Arc<Router>,
        process: Process,
        ports: Option<RelayPorts>,
        options: &LaunchOptions,
    ) -> Result<Self> {
        let browser = Self {
            session: CdpSession::connect(reader, writer, Arc::new(router.clone())),
            router,
            process,
            ports: Mutex::new(ports),
            options: options.clone(),
        };
        // Only the browser's own target sees the requests of every worker, frame and popup.
        let pausing = browser.session.pause_all_requests();
        let attaching = browser.session.auto_attach();
        match tokio::time::timeout(START_TIMEOUT, async { tokio::try_join!(pausing, attaching) })
            .await
        {
            Ok(Ok(_)) => Ok(browser),
            _ => Err(browser.process.start_failure()),
        }
    }

    pub(crate) async fn open_context(&self, config: Config, proxies: Proxies) -> Result<Context> {
        let (ports, id) = if self.options.profile.is_some() {
            let taken = || Error::new(Code::Browser, "a saved profile's browser has one context");
            (self.ports.lock().take().ok_or_else(taken)?, None)
        } else {
            let host = if self.options.cdp.is_some() { LOOPBACK } else { RELAY_HOST };
            let ports = RelayPorts::open(host).await?;
            let id = self.session.create_context(&ports.proxy).await?;
            (ports, Some(id))
        };
        let (ports, id) = (Arc::new(ports), id.as_deref());
        let context = self.context_on(id, &ports, config, proxies);
        let shared = context.shared.clone();
        shared.relay.open(&ports);
        match id {
            Some(id) => self.router.claim(id, &shared),
            None => *self.router.sole.lock() = Some(shared.clone()),
        }

        deny_prompts(&shared);
        let (_, tab) = tokio::try_join!(self.set_rights(&shared), shared.open_tab())?;
        let session = shared.tab()?;
        check_timezone(&shared.config.presentation, &session).await?;
        shared.relay.probe.verify(&session, &tab).await?;
        if let Some(profile) = &self.options.profile {
            self.session.set_cookies(id, profile.session_cookies()).await?;
            // A full browser saves session cookies itself.
            if !self.process.is_shell() {
                profile.keep_session_cookies(Vec::new());
            }
        }
        shared.ready.cancel();
        Ok(context)
    }

    /// `None` if the context cannot be used again, which is then closed.
    pub(crate) async fn reuse_context(
        &self,
        kept: KeptContext,
        config: Config,
        proxies: Proxies,
    ) -> Option<Context> {
        let ports = kept.0.ports.clone().filter(|_| Arc::ptr_eq(&kept.0.router, &self.router))?;
        let context = self.context_on(kept.0.shared.id.as_deref(), &ports, config, proxies);
        (context.ports.is_some() && context.take_over(kept).await).then_some(())?;
        let shared = &context.shared;
        self.set_rights(shared).await.ok()?;
        check_timezone(&shared.config.presentation, &shared.tab().ok()?).await.ok()?;
        // The context's proxy cannot change, so the first run's probe still holds.
        shared.relay.open(&ports);
        shared.ready.cancel();
        Some(context)
    }

    /// A run's state and relay for the browser's context `id`. The relay is not open yet.
    fn context_on(
        &self,
        id: Option<&str>,
        ports: &Arc<RelayPorts>,
        config: Config,
        proxies: Proxies,
    ) -> Context {
        let closed = self.router.closed.child_token();
        let needs_request = id.is_none() || config.driver != Driver::Program;
        let is_headed = self.options.headed || self.options.cdp.is_some();
        let network = config.reaches_any_site.then(LocalNetwork::default);
        let interceptor = config.interceptor.clone();
        let token = || format!("{:032x}", rand::random::<u128>());
        let shared = Arc::new(Shared {
            downloads: self.process.folder.join(format!("downloads-{}", id.unwrap_or("profile"))),
            id: id.map(str::to_owned),
            browser: self.session.clone(),
            relay: Relay::new(ports, interceptor, proxies, needs_request, network, closed.clone()),
            message_token: config.interceptor.holds_messages().then(token),
            config,
            is_headed,
            intercepts_choosers: true.into(),
            is_paused: false.into(),
            ready: Default::default(),
            closed,
            state: Mutex::default(),
            changed: Default::default(),
        });
        // What a person has done in a window or a profile is not all known, so it cannot be wiped.
        let ports = (!needs_request && !is_headed).then(|| ports.clone());
        Context { shared, router: self.router.clone(), ports, is_taken_over: false }
    }

    async fn set_rights(&self, context: &Shared) -> Result<()> {
        drop(allow_copying(context, true));
        let (id, is_allowed) = (context.id.as_deref(), context.config.allows_downloads);
        Ok(self.session.set_downloads(id, is_allowed, &context.downloads).await.map(drop)?)
    }

    /// The flags that it runs with which turn off its own sandbox, or a part of it. Without
    /// any, Chromium refuses to start unless it has a sandbox.
    pub async fn flags_against_sandbox(&self) -> Result<Vec<&'static str>> {
        let line = tokio::time::timeout(START_TIMEOUT, self.session.command_line()).await;
        let line = line.ok().transpose()?.filter(|line| !line.is_empty());
        let line =
            line.ok_or_else(|| Error::new(Code::Browser, "the browser did not tell its flags"))?;
        let is_given = |flag: &&str| line.split([' ', '=']).any(|word| word == *flag);
        Ok(UNSANDBOXING_FLAGS.into_iter().filter(is_given).collect())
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
                && let Ok(cookies) = self.session.cookies(None).await
            {
                profile.keep_session_cookies(cookies);
            }
            self.session.close_browser();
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
