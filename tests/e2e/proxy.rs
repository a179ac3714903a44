//! The user's proxy, and certificate checks.

use std::io::{self, Read, Write};
use std::net::{Shutdown, TcpListener, TcpStream};
use std::sync::Arc;
use std::thread;

use base64::prelude::{BASE64_STANDARD, Engine};
use parking_lot::Mutex;
use refrain_tests::{Browser, Case, Protocol, Site};

const SHOP: &str = r#"<button onclick="send('/pay')">Pay</button><img src={other}/unlisted>"#;
const PAY: [&str; 1] = [r#"click: button "Pay", gate: pay, writes: [POST /pay]"#];

/// Speaks HTTP CONNECT and SOCKS5, and takes every name to one site on loopback.
pub struct Proxy {
    pub address: String,
    /// `PROTOCOL HOST:PORT USER:PASSWORD` for each tunnel.
    log: Arc<Mutex<Vec<String>>>,
}

impl Proxy {
    pub fn to(site: &Site) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let proxy =
            Self { address: listener.local_addr().unwrap().to_string(), log: Arc::default() };
        let (log, site) = (proxy.log.clone(), address_of(site).to_owned());
        thread::spawn(move || {
            for mut client in listener.incoming().flatten() {
                let Ok(tunnel) = greet(&mut client) else { continue };
                log.lock().push(tunnel.trim().to_owned());
                let Ok(server) = TcpStream::connect(&site) else { continue };
                for ends in [[&client, &server], [&server, &client]] {
                    let [mut from, mut to] = ends.map(|end| end.try_clone().unwrap());
                    thread::spawn(move || {
                        (io::copy(&mut from, &mut to), to.shutdown(Shutdown::Both))
                    });
                }
            }
        });
        proxy
    }

    /// The different tunnels since this was last called.
    fn tunnels(&self) -> Vec<String> {
        let mut log = std::mem::take(&mut *self.log.lock());
        log.dedup();
        log
    }
}

fn address_of(site: &Site) -> &str {
    site.base().split_once("//").unwrap().1
}

fn take(client: &mut TcpStream, count: u8) -> io::Result<Vec<u8>> {
    let mut bytes = vec![0; count.into()];
    client.read_exact(&mut bytes).map(|()| bytes)
}

fn take_counted(client: &mut TcpStream) -> io::Result<String> {
    let count = take(client, 1)?[0];
    Ok(String::from_utf8(take(client, count)?).unwrap())
}

fn greet(client: &mut TcpStream) -> io::Result<String> {
    let mut head = take(client, 1)?;
    if head == [5] {
        return greet_socks(client);
    }
    while !head.ends_with(b"\r\n\r\n") {
        head.extend(take(client, 1)?);
    }
    let head = String::from_utf8(head).unwrap();
    let token = head.lines().find_map(|line| line.strip_prefix("Proxy-Authorization: Basic "));
    let login =
        String::from_utf8(BASE64_STANDARD.decode(token.unwrap_or_default()).unwrap()).unwrap();
    if login.starts_with("stranger") {
        client.write_all(b"HTTP/1.1 407 Who?\r\n\r\n")?;
        return Err(io::ErrorKind::PermissionDenied.into());
    }
    client.write_all(b"HTTP/1.1 200 OK\r\n\r\n")?;
    Ok(format!("{} {login}", head.split_once(" HTTP/").unwrap().0))
}

fn greet_socks(client: &mut TcpStream) -> io::Result<String> {
    let mut login = String::new();
    if take_counted(client)?.contains('\u{2}') {
        client.write_all(&[5, 2])?;
        take(client, 1)?;
        login = format!("{}:{}", take_counted(client)?, take_counted(client)?);
        client.write_all(&[1, 0])?;
    } else {
        client.write_all(&[5, 0])?;
    }
    assert_eq!(take(client, 4)?, [5, 1, 0, 3], "the proxy must be given a name to resolve");
    let (host, port) = (take_counted(client)?, take(client, 2)?);
    client.write_all(&[5, 0, 0, 1, 0, 0, 0, 0, 0, 0])?;
    Ok(format!("SOCKS {host}:{} {login}", u16::from_be_bytes([port[0], port[1]])))
}

#[test]
fn flag_takes_the_listed_site_and_nothing_else_through_the_proxy() {
    let case = Case::new(SHOP);
    let (proxy, site) = (Proxy::to(&case.site), address_of(&case.site));
    case.refrain.watch_for("gate&Keeper 5");
    for (scheme, protocol) in [("http", "CONNECT"), ("socks5", "SOCKS")] {
        for (login, decoded) in [("", ""), ("dana:gate%26Keeper%205@", " dana:gate&Keeper 5")] {
            case.run_with(
                &PAY,
                &["--yes", "--proxy", &format!("{scheme}://{login}{}", proxy.address)],
            )
            .succeeds();
            assert_eq!(proxy.tunnels(), [format!("{protocol} {site}{decoded}")]);
        }
    }
    case.saw(&["POST /pay"; 4]);
}

#[test]
fn variables_are_chosen_by_scheme() {
    for (protocol, variable, base, tunnel) in [
        (Protocol::Plain, "http_proxy", "http://shop.test", "CONNECT shop.test:80"),
        (Protocol::Http2, "HTTPS_PROXY", "https://shop.test", "CONNECT shop.test:443"),
        (Protocol::Tls, "none", "https://shop.test", "SOCKS shop.test:443"),
    ] {
        let case = Case::of(Browser::Shell, Site::speaking(protocol), SHOP);
        let proxy = Proxy::to(&case.site);
        case.refrain
            .env("ALL_PROXY", format!("socks5://{}", proxy.address))
            .env(variable, &proxy.address);
        case.refrain.env("NO_PROXY", "op.test, .example");
        let mut options = vec!["--yes", "--base", base];
        options.extend(
            case.site.is_tls().then(|| ["--trust-key", case.site.key_hash()]).into_iter().flatten(),
        );
        case.run_with(&PAY, &options).succeeds();
        assert_eq!(proxy.tunnels(), [tunnel]);
        case.saw(&["POST /pay"]);
    }
}

#[test]
fn variables_leave_loopback_alone() {
    let case = Case::new(SHOP);
    let proxy = Proxy::to(&case.site);
    case.refrain.env("HTTP_PROXY", &proxy.address);
    case.run_with(&PAY, &["--yes"]).succeeds();
    assert!(proxy.tunnels().is_empty());
}

#[test]
fn proxy_that_refuses_is_not_gone_round() {
    let case = Case::new(SHOP);
    case.refrain.watch_for("wrong-key");
    let address = Proxy::to(&case.site).address;
    case.run_with(&PAY, &["--yes", "--proxy", &format!("http://stranger:wrong-key@{address}")])
        .fails(1, "E_NAVIGATION")
        .says("407");
    case.run_with(&PAY, &["--proxy", &format!("ftp://stranger:wrong-key@{address}")])
        .fails(2, "E_INPUT")
        .says("socks5://");
    assert!(case.site.requests().is_empty());
}

#[test]
fn certificate_is_checked() {
    let case = Case::of(Browser::Shell, Site::speaking(Protocol::Tls), SHOP);
    case.run_with(&PAY, &["--yes"]).fails(1, "E_NAVIGATION").says("CERT");
    let another = Site::speaking(Protocol::Tls);
    case.run_with(&PAY, &["--yes", "--trust-key", another.key_hash()]).fails(1, "E_NAVIGATION");
    assert!(case.site.requests().is_empty());
    case.run_with(&PAY, &["--yes", "--trust-key", case.site.key_hash()]).succeeds();
    case.saw(&["POST /pay"]);
}
