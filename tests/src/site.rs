//! A scriptable site on loopback, which logs all that it receives.

mod http1;
mod http2;
mod message;
mod server;

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

pub use message::{Fault, Reply, Request};
use parking_lot::Mutex;
pub use server::Protocol;
use server::Server;

use crate::wait_until;

/// One set of pages on two origins that are cross-site to each other. It stops when dropped.
///
/// A route is `/path` or `METHOD /path`, and may end in `*`. Setting one again replaces it. A GET
/// with no route is answered with 404, and any other method with 200. In a body, `{base}` and
/// `{other}` stand for the origins.
pub struct Site {
    state: Arc<State>,
    server: Server,
}

type Handler = Arc<dyn Fn(&Request) -> Reply + Send + Sync>;

#[derive(Default)]
struct State {
    routes: Mutex<HashMap<String, Handler>>,
    log: Mutex<Vec<Request>>,
    open_connections: AtomicUsize,
}

impl Site {
    /// Speaks HTTP/1.1 with no TLS.
    pub fn start() -> Self {
        Self::speaking(Protocol::Plain)
    }

    pub fn speaking(protocol: Protocol) -> Self {
        Self::with_tls((protocol != Protocol::Plain).then(|| server::self_signed(protocol)))
    }

    /// Speaks TLS with these PEM files. With `clients`, it requires a certificate from that root.
    pub fn certified(chain: &Path, key: &Path, clients: Option<&Path>) -> Self {
        Self::with_tls(Some((server::from_files(chain, key, clients), String::new())))
    }

    fn with_tls(tls: Option<(tokio_rustls::TlsAcceptor, String)>) -> Self {
        let state = Arc::new(State::default());
        let site = Self { server: Server::start(tls, &state), state };
        // The full browser asks for an icon when it likes, and would log a 404 among a page's errors.
        site.reply("/note", Reply::status(200)).reply("/favicon.ico", Reply::status(204));
        site
    }

    /// Serves the files in a folder.
    pub fn of_folder(folder: PathBuf) -> Self {
        let site = Self::start();
        site.route("/*", move |request| {
            let index = if request.path.ends_with('/') { "index.html" } else { "" };
            let file = folder.join(format!("{}{index}", request.path.trim_start_matches('/')));
            match std::fs::read(&file) {
                Ok(bytes) if !request.path.contains("..") => Reply::file(&file, bytes),
                _ => Reply::status(404),
            }
        });
        site
    }

    /// `http://127.0.0.1:PORT`, or `https://…` over TLS.
    pub fn base(&self) -> &str {
        &self.server.base
    }

    /// `http://localhost:ANOTHER_PORT`, or `https://…` over TLS.
    pub fn other(&self) -> &str {
        &self.server.other
    }

    pub fn url(&self, path: &str) -> String {
        format!("{}{path}", self.base())
    }

    pub fn is_tls(&self) -> bool {
        self.server.key_hash.is_some()
    }

    /// The value for `--trust-key`.
    pub fn key_hash(&self) -> &str {
        self.server.key_hash.as_deref().expect("a site with no TLS has no key")
    }

    /// Replaces `{base}` and `{other}`.
    pub fn fill_in(&self, text: &str) -> String {
        fill_in(text, self.base(), self.other())
    }

    /// Serves [`Reply::page`].
    pub fn page(&self, route: &str, html: &str) -> &Self {
        self.reply(route, Reply::page(html))
    }

    pub fn reply(&self, route: &str, reply: Reply) -> &Self {
        self.route(route, move |_| reply.clone())
    }

    /// The handler runs on a thread of its own, so it may block.
    pub fn route(
        &self,
        route: &str,
        handler: impl Fn(&Request) -> Reply + Send + Sync + 'static,
    ) -> &Self {
        let (base, other) = (self.base().to_owned(), self.other().to_owned());
        let filled_in = move |request: &Request| {
            let mut reply = handler(request);
            if let Ok(text) = str::from_utf8(&reply.body) {
                reply.body = fill_in(text, &base, &other).into();
            }
            reply
        };
        self.state.routes.lock().insert(route.to_owned(), Arc::new(filled_in));
        self
    }

    /// Every request so far, oldest first. One is logged once it is read, before it is answered.
    pub fn requests(&self) -> Vec<Request> {
        self.state.log.lock().clone()
    }

    /// The requests that matter to most tests, oldest first: see [`Request::summary`].
    pub fn seen(&self) -> Vec<String> {
        self.requests().iter().filter_map(Request::summary).collect()
    }

    /// Asserts that [`Self::seen`] is exactly this, in any order. Call it after the browser has ended:
    /// it waits for all connections to close, so that a request on its way is counted.
    #[track_caller]
    pub fn saw(&self, expected: &[&str]) {
        self.wait_until_idle();
        let (mut seen, mut expected) = (self.seen(), expected.to_vec());
        seen.sort();
        expected.sort();
        assert_eq!(seen, expected, "what the server saw (left) is not what it should have (right)");
    }

    /// Waits for all connections to close.
    #[track_caller]
    pub fn wait_until_idle(&self) {
        wait_until("the site's connections to close", || {
            self.state.open_connections.load(Ordering::SeqCst) == 0
        });
    }

    #[track_caller]
    pub fn wait_for(&self, summary: &str) {
        wait_until(&format!("the site to see {summary}"), || {
            self.seen().iter().any(|seen| seen == summary)
        });
    }

    /// Empties the log.
    pub fn forget(&self) {
        self.state.log.lock().clear();
    }
}

fn fill_in(text: &str, base: &str, other: &str) -> String {
    text.replace("{base}", base).replace("{other}", other)
}

impl State {
    async fn respond(&self, request: Request) -> Reply {
        self.log.lock().push(request.clone());
        let Some(handler) = self.handler(&request) else {
            return Reply::page("").with_status(if request.method == "GET" { 404 } else { 200 });
        };
        let reply = tokio::task::spawn_blocking(move || handler(&request))
            .await
            .unwrap_or(Reply::status(500));
        if !reply.delay.is_zero() {
            tokio::time::sleep(reply.delay).await;
        }
        reply
    }

    /// The route with the longest path wins, and then one that names the method.
    fn handler(&self, request: &Request) -> Option<Handler> {
        let routes = self.routes.lock();
        let matching = routes.iter().filter_map(|(route, handler)| {
            let (method, path) = if route.starts_with('/') {
                ("", route.as_str())
            } else {
                route.split_once(' ')?
            };
            let prefix = path.strip_suffix('*');
            let is_here =
                prefix.map_or(path == request.path, |prefix| request.path.starts_with(prefix));
            let rank = (prefix.is_none(), path.len(), method.len());
            (is_here && (method.is_empty() || method == request.method)).then_some((rank, handler))
        });
        matching.max_by_key(|(rank, _)| *rank).map(|(_, handler)| handler.clone())
    }
}
