//! The SOCKS5 relay through which all of a context's traffic passes.
//!
//! Chromium sends every paused request when its DevTools client goes away. The relay lives in
//! that client, so such requests have nowhere to go.

mod carry;
mod reserved;
mod seal;
mod upstream;

use std::collections::{HashMap, HashSet};
use std::net::{Ipv4Addr, SocketAddr};
use std::sync::Arc;
use std::time::Duration;

use fast_socks5::server::Socks5ServerProtocol;
use fast_socks5::util::target_addr::TargetAddr;
use fast_socks5::{ReplyError, Socks5Command};
use parking_lot::Mutex;
use refrain_flow::{Code, Error, Result};
pub use reserved::ReservedPort;
pub(crate) use seal::Site;
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::watch;
use tokio_util::sync::CancellationToken;
pub use upstream::Proxies;
use url::Url;

use crate::Warden;

/// A page may connect just before its request is paused. Chromium's own traffic never is.
const ADMISSION_TIMEOUT: Duration = Duration::from_secs(2);

pub(crate) struct Relay {
    warden: Arc<dyn Warden>,
    proxies: Proxies,
    sites: Mutex<HashMap<(String, u16), Arc<Site>>>,
    /// The addresses that pages have made requests to, if no others are admitted.
    requested: Option<watch::Sender<HashSet<(String, u16)>>>,
    closed: CancellationToken,
}

/// A relay's ports, which can be named to a browser before anything answers at them.
pub(crate) struct Doors(Vec<(TcpListener, Traffic, String)>);

/// Chromium sends each to a port of its own, so they are told apart without decrypting.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Traffic {
    Http,
    Https,
    WebSocket,
}

impl Doors {
    pub async fn open() -> Result<Self> {
        let mut doors = Vec::new();
        for (scheme, traffic) in
            [("http", Traffic::Http), ("https", Traffic::Https), ("socks", Traffic::WebSocket)]
        {
            let (listener, address) = listen().await?;
            doors.push((listener, traffic, format!("{scheme}={address}")));
        }
        Ok(Self(doors))
    }

    /// The `proxyServer` that leads to them.
    pub fn proxy(&self) -> String {
        self.0.iter().map(|(.., rule)| rule.as_str()).collect::<Vec<_>>().join(";")
    }
}

impl Relay {
    /// `is_wary` is for a warden that admits any site, or a context that Chromium itself uses.
    pub fn open(
        doors: Doors,
        warden: Arc<dyn Warden>,
        proxies: Proxies,
        is_wary: bool,
        closed: CancellationToken,
    ) -> Arc<Self> {
        let requested = is_wary.then(watch::Sender::default);
        let relay = Arc::new(Self { warden, proxies, sites: Mutex::default(), requested, closed });
        for (listener, traffic, _) in doors.0 {
            let serving = relay.clone().serve(listener, traffic);
            tokio::spawn(relay.closed.clone().run_until_cancelled_owned(serving));
        }
        relay
    }

    /// A proxy that hangs up on everyone, for the browser's own traffic.
    pub async fn dead_end(closed: CancellationToken) -> Result<String> {
        let (listener, address) = listen().await?;
        tokio::spawn(
            closed
                .run_until_cancelled_owned(async move { while listener.accept().await.is_ok() {} }),
        );
        Ok(address)
    }

    /// Notes that a page's request is about to leave for this address.
    pub fn expect(&self, url: &Url) {
        if let (Some(requested), Some(host), Some(port)) =
            (&self.requested, url.host_str(), url.port_or_known_default())
        {
            requested.send_if_modified(|known| known.insert((host.to_owned(), port)));
        }
    }

    async fn is_expected(&self, address: (String, u16)) -> bool {
        let Some(mut requested) = self.requested.as_ref().map(watch::Sender::subscribe) else {
            return true;
        };
        let waiting = requested.wait_for(|known| known.contains(&address));
        tokio::time::timeout(ADMISSION_TIMEOUT, waiting).await.is_ok()
    }

    pub fn site_of(&self, url: &Url) -> Arc<Site> {
        self.site(
            url.host_str().unwrap_or_default(),
            url.port_or_known_default().unwrap_or_default(),
        )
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

    async fn serve(self: Arc<Self>, listener: TcpListener, traffic: Traffic) {
        while let Ok((browser, _)) = listener.accept().await {
            tokio::spawn(
                self.closed
                    .clone()
                    .run_until_cancelled_owned(self.clone().tunnel(browser, traffic)),
            );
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
        if command != Socks5Command::TCPConnect
            || !self.warden.admits(&host, port, traffic == Traffic::WebSocket).await
            || !(traffic == Traffic::WebSocket || self.is_expected((host.clone(), port)).await)
        {
            return socks.reply_error(&ReplyError::ConnectionNotAllowed).await.ok();
        }
        // A WebSocket carries no write that could be resent, so it stays out of the site's seal.
        let site =
            if traffic == Traffic::WebSocket { Arc::default() } else { self.site(&host, port) };
        if !site.may_connect() {
            return socks.reply_error(&ReplyError::ConnectionNotAllowed).await.ok();
        }
        let server = self.proxies.connect(&host, port, traffic != Traffic::Http).await;
        site.note_connection(server.as_ref().err());
        let Ok(server) = server else {
            return socks.reply_error(&ReplyError::HostUnreachable).await.ok();
        };
        let browser =
            socks.reply_success(SocketAddr::from((Ipv4Addr::UNSPECIFIED, 0))).await.ok()?;
        self.carry(browser, server, &site, traffic).await
    }
}

async fn listen() -> Result<(TcpListener, String)> {
    let failed =
        |error| Error::new(Code::Browser, format!("the relay cannot listen on loopback: {error}"));
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await.map_err(failed)?;
    let port = listener.local_addr().map_err(failed)?.port();
    Ok((listener, format!("socks5://127.0.0.1:{port}")))
}
