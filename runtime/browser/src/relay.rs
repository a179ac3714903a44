//! The SOCKS5 relay through which all of a context's traffic passes.
//!
//! Chromium sends every paused request when its DevTools client goes away. The relay lives in
//! that client, so such requests have nowhere to go.

mod accept;
mod address_space;
mod forward;
mod issuers;
mod local_network;
mod probe;
mod reserved;
mod seal;
mod upstream;

use std::collections::{HashMap, HashSet};
use std::net::{Ipv4Addr, SocketAddr};
use std::sync::Arc;
use std::time::Duration;

pub(crate) use address_space::Space;
use fast_socks5::server::Socks5ServerProtocol;
use fast_socks5::util::target_addr::TargetAddr;
use fast_socks5::{ReplyError, Socks5Command};
pub(crate) use local_network::{LocalNetwork, address_of};
use parking_lot::Mutex;
pub(crate) use probe::BYPASS_HINT;
use probe::Probe;
use refrain_language::{Code, Error, Result};
pub use reserved::ReservedPort;
use seal::Site;
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::watch;
use tokio_util::sync::CancellationToken;
pub use upstream::Proxies;
use url::Url;

use crate::interceptor::Interceptor;

/// How long a connection waits for its request to be paused. Chromium's own traffic never is.
const ADMISSION_TIMEOUT: Duration = Duration::from_secs(2);

pub(crate) const LOOPBACK: &str = "127.0.0.1";
/// The relay's name in a browser that we start. That browser resolves nothing else, not even an IP
/// address, so a request that goes round the relay goes nowhere.
pub(crate) const RELAY_HOST: &str = "refrain-relay.localhost";

pub(crate) struct Relay {
    pub probe: Probe,
    /// Set only when there is no list of sites, as any page may reach a listed site.
    pub local_network: Option<LocalNetwork>,
    interceptor: Arc<dyn Interceptor>,
    proxies: Proxies,
    issuers: issuers::Issuers,
    sites: Mutex<HashMap<(String, u16), Arc<Site>>>,
    /// If set, the only addresses to connect to: those that pages have made requests to.
    requested: Option<watch::Sender<HashSet<(String, u16)>>>,
    closed: CancellationToken,
}

/// A relay's ports. They are bound first, so that the browser can be told them before the relay runs.
pub(crate) struct RelayPorts {
    listeners: Vec<(Arc<TcpListener>, Traffic)>,
    /// The `proxyServer` that leads to them.
    pub proxy: String,
    /// One of the ports.
    port: u16,
}

/// Chromium sends each to a port of its own, so they are told apart without decrypting.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Traffic {
    Http,
    Https,
    WebSocket,
}

impl RelayPorts {
    /// `host` is the name by which the browser reaches loopback.
    pub async fn open(host: &str) -> Result<Self> {
        let (mut listeners, mut rules, mut last_port) = (Vec::new(), Vec::new(), 0);
        for (scheme, traffic) in
            [("http", Traffic::Http), ("https", Traffic::Https), ("socks", Traffic::WebSocket)]
        {
            let (listener, port) = listen().await?;
            listeners.push((listener.into(), traffic));
            rules.push(format!("{scheme}=socks5://{host}:{port}"));
            last_port = port;
        }
        Ok(Self { listeners, proxy: rules.join(";"), port: last_port })
    }
}

impl Relay {
    /// With `needs_request`, only addresses that a page has requested are connected. That keeps Chromium's own traffic out.
    pub fn new(
        ports: &RelayPorts,
        interceptor: Arc<dyn Interceptor>,
        proxies: Proxies,
        needs_request: bool,
        local_network: Option<LocalNetwork>,
        closed: CancellationToken,
    ) -> Arc<Self> {
        Arc::new(Self {
            probe: Probe::new(ports.port),
            local_network,
            interceptor,
            proxies,
            issuers: Default::default(),
            sites: Mutex::default(),
            requested: needs_request.then(watch::Sender::default),
            closed,
        })
    }

    /// Starts to take connections, until it is closed.
    pub fn open(self: &Arc<Self>, ports: &RelayPorts) {
        for (listener, traffic) in &ports.listeners {
            let serving = self.clone().serve(listener.clone(), *traffic);
            tokio::spawn(self.closed.clone().run_until_cancelled_owned(serving));
        }
    }

    /// A proxy that hangs up on everyone, for the browser's own traffic.
    pub async fn dead_end(closed: CancellationToken) -> Result<String> {
        let (listener, port) = listen().await?;
        tokio::spawn(closed.run_until_cancelled_owned(async move {
            loop {
                drop(accept::next(|| listener.accept()).await);
            }
        }));
        Ok(format!("socks5://{RELAY_HOST}:{port}"))
    }

    /// Notes a site that the person has opened, which any page may then reach.
    pub fn note_opened(&self, url: &str) {
        if let Some(network) = &self.local_network {
            network.note_opened(url);
        }
    }

    /// Returns a message for each local address that was refused since the last call.
    pub fn take_refusals(&self) -> Vec<String> {
        self.local_network.as_ref().map(LocalNetwork::take_refusals).unwrap_or_default()
    }

    /// Notes that a page's request is about to leave for this address.
    pub fn expect(&self, url: &Url) {
        if let (Some(requested), Some(host), Some(port)) =
            (&self.requested, url.host_str(), url.port_or_known_default())
        {
            requested.send_if_modified(|known| known.insert((host.to_owned(), port)));
        }
    }

    async fn is_expected(&self, address: (String, u16), traffic: Traffic) -> bool {
        // WebSockets are never paused, so this is the only place to check the page that opens one.
        if traffic == Traffic::WebSocket {
            let Some(network) = &self.local_network else { return true };
            return network.admit_socket(&address).await;
        }
        let Some(mut requested) = self.requested.as_ref().map(watch::Sender::subscribe) else {
            return true;
        };
        let waiting = requested.wait_for(|known| known.contains(&address));
        tokio::time::timeout(ADMISSION_TIMEOUT, waiting).await.is_ok()
    }

    pub fn site_of(&self, url: &Url) -> Arc<Site> {
        let port = url.port_or_known_default().unwrap_or_default();
        self.site(url.host_str().unwrap_or_default(), port)
    }

    /// Whether a request has left for a host that a cookie of this domain would go to.
    pub fn has_reached(&self, domain: &str) -> bool {
        let fits = |host: &str| {
            host == domain.trim_start_matches('.')
                || (domain.starts_with('.') && host.ends_with(domain))
        };
        self.sites.lock().keys().any(|(host, _)| fits(host))
    }

    fn site(&self, host: &str, port: u16) -> Arc<Site> {
        self.sites.lock().entry((host.to_owned(), port)).or_default().clone()
    }

    async fn serve(self: Arc<Self>, listener: Arc<TcpListener>, traffic: Traffic) {
        loop {
            let (browser, _) = accept::next(|| listener.accept()).await;
            let tunnel = self.clone().tunnel(browser, traffic);
            tokio::spawn(self.closed.clone().run_until_cancelled_owned(tunnel));
        }
    }

    async fn tunnel(self: Arc<Self>, browser: TcpStream, traffic: Traffic) -> Option<()> {
        browser.set_nodelay(true).ok()?;
        let (socks, command, address) =
            Socks5ServerProtocol::accept_no_auth(browser).await.ok()?.read_command().await.ok()?;
        let (host, port) = match address {
            TargetAddr::Ip(address) => (address.ip().to_string(), address.port()),
            TargetAddr::Domain(host, port) => (host.to_ascii_lowercase(), port),
        };
        let host =
            if host.contains(':') && !host.starts_with('[') { format!("[{host}]") } else { host };
        if command != Socks5Command::TCPConnect || self.probe.note(&host, port, traffic) {
            return socks.reply_error(&ReplyError::ConnectionNotAllowed).await.ok();
        }
        let unspecified = SocketAddr::from((Ipv4Addr::UNSPECIFIED, 0));
        if !self.interceptor.admits(&host, port, traffic == Traffic::WebSocket).await
            || !self.is_expected((host.clone(), port), traffic).await
        {
            let issuers = match traffic {
                Traffic::Http => self.issuers.at((host, port), &self.proxies).await,
                Traffic::Https | Traffic::WebSocket => Vec::new(),
            };
            if issuers.is_empty() {
                return socks.reply_error(&ReplyError::ConnectionNotAllowed).await.ok();
            }
            let browser = socks.reply_success(unspecified).await.ok()?;
            return issuers::fetch(browser, issuers, &self.proxies).await;
        }
        // A WebSocket carries no write that could be resent, so it stays out of the site's seal.
        let site =
            if traffic == Traffic::WebSocket { Arc::default() } else { self.site(&host, port) };
        if !site.may_connect() {
            return socks.reply_error(&ReplyError::ConnectionNotAllowed).await.ok();
        }
        let server = self
            .proxies
            .connect(&host, port, traffic != Traffic::Http, self.local_network.as_ref())
            .await;
        site.note_connection(server.as_ref().err());
        let Ok(server) = server else {
            return socks.reply_error(&ReplyError::HostUnreachable).await.ok();
        };
        if traffic == Traffic::Https {
            self.issuers.note_site((host, port));
        }
        let browser = socks.reply_success(unspecified).await.ok()?;
        self.forward(browser, server, &site, traffic).await
    }
}

async fn listen() -> Result<(TcpListener, u16)> {
    let failed =
        |error| Error::new(Code::Browser, format!("the relay cannot listen on loopback: {error}"));
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await.map_err(failed)?;
    let port = listener.local_addr().map_err(failed)?.port();
    Ok((listener, port))
}
