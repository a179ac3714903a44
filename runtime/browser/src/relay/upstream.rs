//! Connects the relay to a server, directly or through the user's proxy.

use std::io;
use std::net::{IpAddr, SocketAddr};
use std::time::Duration;

use base64::prelude::{BASE64_STANDARD, Engine};
use fast_socks5::client::{Config, Socks5Stream};
use fast_socks5::util::target_addr::TargetAddr;
use fast_socks5::{AuthenticationMethod, Socks5Command};
use futures_util::StreamExt;
use futures_util::stream::FuturesUnordered;
use percent_encoding::percent_decode_str;
use refrain_language::{Error, Result};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;
use url::Url;

use super::LocalNetwork;

const CONNECT_TIMEOUT: Duration = Duration::from_secs(20);
const ATTEMPT_DELAY: Duration = Duration::from_millis(250);
const MAX_PROXY_REPLY: usize = 16 << 10;

/// The user's proxies. The default is none.
#[derive(Clone, Default)]
pub struct Proxies {
    http: Option<Url>,
    https: Option<Url>,
    /// The entries of `NO_PROXY`.
    exceptions: Vec<String>,
    covers_loopback: bool,
}

impl Proxies {
    /// One `http://` or `socks5://` proxy for everything.
    pub fn single(address: &str) -> Result<Self> {
        let proxy = Some(parse(address, "--proxy")?);
        Ok(Self { http: proxy.clone(), https: proxy, covers_loopback: true, ..Self::default() })
    }

    /// From `HTTP_PROXY`, `HTTPS_PROXY`, `ALL_PROXY` and `NO_PROXY`, in either case. Loopback is reached directly.
    pub fn from_environment() -> Result<Self> {
        let read = |name: &str| {
            [name.to_lowercase(), name.to_owned()]
                .iter()
                .find_map(|name| std::env::var(name).ok().filter(|value| !value.is_empty()))
        };
        let proxy = |name| {
            [name, "ALL_PROXY"]
                .into_iter()
                .find_map(|name| Some(parse(&read(name)?, name)))
                .transpose()
        };
        let exceptions = read("NO_PROXY").unwrap_or_default().to_lowercase();
        let exceptions = exceptions.split([',', ' ']).filter(|entry| !entry.is_empty());
        let exceptions = exceptions.map(str::to_owned).collect();
        let (http, https) = (proxy("HTTP_PROXY")?, proxy("HTTPS_PROXY")?);
        Ok(Self { http, https, exceptions, covers_loopback: false })
    }

    pub(super) async fn connect(
        &self,
        host: &str,
        port: u16,
        is_secure: bool,
        network: Option<&LocalNetwork>,
    ) -> io::Result<TcpStream> {
        super::reserved::refuse(port)?;
        let proxy = if is_secure { &self.https } else { &self.http };
        let connecting = async {
            match proxy.as_ref().filter(|_| !self.is_direct(host, port)) {
                None => connect_directly(host, port, network).await,
                Some(proxy) => through(proxy, host, port).await.map_err(|error| {
                    let name = proxy.host_str().unwrap_or_default();
                    io::Error::other(format!("the proxy {name} failed: {error}"))
                }),
            }
        };
        tokio::time::timeout(CONNECT_TIMEOUT, connecting).await?
    }

    fn is_direct(&self, host: &str, port: u16) -> bool {
        let address = bare(host).parse::<IpAddr>().ok();
        let is_excepted = |entry: &String| {
            let name = entry.strip_suffix(&format!(":{port}")).unwrap_or(entry);
            let name = name.trim_start_matches(['*', '.']);
            entry == "*"
                || bare(name) == bare(host)
                || host.ends_with(&format!(".{name}"))
                || address.is_some_and(|address| is_in_range(address, entry))
        };
        let is_loopback =
            is_localhost(host) || address.is_some_and(|address| address.is_loopback());
        (is_loopback && !self.covers_loopback) || self.exceptions.iter().any(is_excepted)
    }
}

pub(super) fn is_in_range(address: IpAddr, range: &str) -> bool {
    range.parse::<ipnet::IpNet>().is_ok_and(|range| range.contains(&address))
}

/// The address may hold a password, so no error repeats it.
fn parse(address: &str, source: &str) -> Result<Url> {
    let url = if address.contains("://") {
        Url::parse(address)
    } else {
        Url::parse(&format!("http://{address}"))
    };
    url.ok()
        .filter(|url| url.has_host() && matches!(url.scheme(), "http" | "socks5" | "socks5h"))
        .ok_or_else(|| {
            Error::input(format!("{source} does not name a proxy that Refrain can use"))
                .hint("Write `http://HOST:PORT` or `socks5://HOST:PORT`.")
        })
}

pub(super) fn bare(host: &str) -> &str {
    host.trim_matches(['[', ']'])
}

/// Browsers keep these names on the machine, whatever a resolver says.
pub(super) fn is_localhost(host: &str) -> bool {
    host == "localhost" || host.ends_with(".localhost")
}

/// The name is resolved once, so the IP address that `network` judges is the one that is connected.
async fn connect_directly(
    host: &str,
    port: u16,
    network: Option<&LocalNetwork>,
) -> io::Result<TcpStream> {
    let (name, address) =
        (if is_localhost(host) { "localhost" } else { bare(host) }, (host.to_owned(), port));
    let address = &address;
    let connect = |resolved: SocketAddr| async move {
        network.map_or(Ok(()), |network| network.check(address, resolved.ip()))?;
        TcpStream::connect(resolved).await.map(|stream| (stream, resolved))
    };
    let candidates = tokio::net::lookup_host((name, port)).await?.collect();
    let none = io::Error::other(format!("{host} has no IP address"));
    let (stream, resolved) =
        first_to_connect(candidates, connect).await.map_err(|last| last.unwrap_or(none))?;
    network.map_or(Ok(()), |network| network.pin(address, resolved.ip()))?;
    stream.set_nodelay(true).map(|()| stream)
}

/// Tries the next address while one is silent, and the other family second, after RFC 8305.
async fn first_to_connect<T, F: Future<Output = io::Result<T>>>(
    mut candidates: Vec<SocketAddr>,
    connect: impl Fn(SocketAddr) -> F,
) -> Result<T, Option<io::Error>> {
    if let Some(other) = candidates.iter().position(|own| own.is_ipv6() != candidates[0].is_ipv6())
    {
        candidates[1..=other].rotate_right(1);
    }
    let (mut rest, mut attempts, mut failure) =
        (candidates.into_iter(), FuturesUnordered::new(), None);
    loop {
        attempts.extend(rest.next().map(&connect));
        match tokio::time::timeout(ATTEMPT_DELAY, attempts.next()).await {
            Ok(Some(Ok(connected))) => return Ok(connected),
            Ok(Some(Err(error))) => failure = Some(error),
            Ok(None) => return Err(failure),
            Err(_) => {}
        }
    }
}

async fn through(proxy: &Url, host: &str, port: u16) -> io::Result<TcpStream> {
    let proxy_port = proxy.port_or_known_default().unwrap_or(1080);
    let mut stream =
        connect_directly(proxy.host_str().unwrap_or_default(), proxy_port, None).await?;
    let decode = |text| percent_decode_str(text).decode_utf8_lossy().into_owned();
    let login = (!proxy.username().is_empty())
        .then(|| (decode(proxy.username()), decode(proxy.password().unwrap_or_default())));
    if proxy.scheme() != "http" {
        let login =
            login.map(|(username, password)| AuthenticationMethod::Password { username, password });
        let socks = Socks5Stream::use_stream(stream, login, Config::default()).await;
        let mut socks = socks.map_err(io::Error::other)?;
        let target = TargetAddr::Domain(bare(host).to_owned(), port);
        socks.request(Socks5Command::TCPConnect, target).await.map_err(io::Error::other)?;
        return Ok(socks.get_socket());
    }
    let login = login.map_or(String::new(), |(user, password)| {
        let encoded = BASE64_STANDARD.encode(format!("{user}:{password}"));
        format!("Proxy-Authorization: Basic {encoded}\r\n")
    });
    let request = format!("CONNECT {host}:{port} HTTP/1.1\r\nHost: {host}:{port}\r\n{login}\r\n");
    stream.write_all(request.as_bytes()).await?;
    // Byte by byte, so that nothing of the tunnel is read.
    let mut head = Vec::new();
    while !head.ends_with(b"\r\n\r\n") && head.len() < MAX_PROXY_REPLY {
        head.push(stream.read_u8().await?);
    }
    let mut headers = [httparse::EMPTY_HEADER; 64];
    let mut reply = httparse::Response::new(&mut headers);
    reply.parse(&head).map_err(io::Error::other)?;
    match reply.code.unwrap_or_default() {
        200..300 => Ok(stream),
        status => Err(io::Error::other(format!("it responded with {status}"))),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn a_dead_ipv6_address_does_not_keep_a_site_from_being_reached() {
        let candidates = ["[fd00::1]:80", "[fd00::2]:80", "10.0.0.1:80", "10.0.0.2:80"];
        let tried = parking_lot::Mutex::new(Vec::new());
        let connect = |address: SocketAddr| {
            tried.lock().push(address.to_string());
            async move { if address.is_ipv6() { std::future::pending().await } else { Ok(address) } }
        };
        let found =
            first_to_connect(candidates.map(|own| own.parse().unwrap()).into(), connect).await;
        assert_eq!(found.unwrap().to_string(), candidates[2]);
        assert_eq!(*tried.lock(), [candidates[0], candidates[2]]);
    }

    #[test]
    fn exceptions_match_whole_labels_ports_and_ranges() {
        let exceptions = ["shop.test", "*.inner.test", "api.test:8443", "10.0.0.0/8", "fd00::1"];
        let proxies =
            Proxies { exceptions: exceptions.map(Into::into).into(), ..Proxies::default() };
        for host in ["shop.test", "www.shop.test", "a.inner.test", "10.9.8.7", "[fd00::1]", "[::1]"]
        {
            assert!(proxies.is_direct(host, 443), "{host}");
        }
        for host in ["myshop.test", "shop.test.example", "api.test", "11.0.0.1", "[fd00::2]"] {
            assert!(!proxies.is_direct(host, 443), "{host}");
        }
        assert!(proxies.is_direct("api.test", 8443));
        let all = Proxies { exceptions: vec!["*".into()], ..Proxies::default() };
        assert!(all.is_direct("shop.test", 443) && all.is_direct("11.0.0.1", 443));
    }
}
