//! The interface that allows or refuses each request and connection. The host implements it.

use std::time::Duration;

use async_trait::async_trait;
use refrain_language::Request;

#[async_trait]
pub trait Interceptor: Send + Sync + 'static {
    /// Whether the relay may connect. An IPv6 host is in brackets.
    async fn admits(&self, host: &str, port: u16, is_websocket: bool) -> bool;

    /// The request stays paused until this returns.
    async fn judge(&self, paused: Paused) -> Verdict;

    /// Whether each WebSocket message is to be paused and judged too. It is asked once for a context.
    fn holds_messages(&self) -> bool {
        false
    }

    /// A message that should have been held has left without a verdict.
    fn message_escaped(&self) {}
}

#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Paused {
    pub id: String,
    pub request: Request,
    pub purpose: Purpose,
    /// The id of the request whose redirect this follows.
    pub redirected_from: Option<String>,
    /// It is for a script, a style, a picture or the like.
    pub is_asset: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Purpose {
    /// A tab's page.
    Navigation,
    /// A frame's page.
    Frame,
    /// A beacon, ping or report.
    Beacon,
    Other,
}

#[non_exhaustive]
pub enum Verdict {
    Refuse,
    /// Responds in the server's place, and sends nothing.
    Answer(Response),
    Send(Release),
    /// Waits for a person's decision while steps go on. It is dropped if the page cancels the request.
    Later(std::pin::Pin<Box<dyn Future<Output = Verdict> + Send>>),
}

#[derive(Default)]
#[non_exhaustive]
pub struct Release {
    /// Headers to add.
    pub headers: Vec<(String, String)>,
    /// The names of headers to leave out.
    pub removed_headers: Vec<String>,
    /// Makes this a write that is sent at most once, and says how long to wait for its response.
    pub once: Option<Duration>,
    pub watchers: Vec<Box<dyn Watcher>>,
}

/// Is told when one request is about to leave, and what its outcome is.
#[async_trait]
pub trait Watcher: Send + Sync {
    /// The last call before the request leaves. `false` refuses it.
    fn leaving(&mut self) -> bool {
        true
    }

    /// Takes the place of [`leaving`](Self::leaving) for a watcher that has to wait.
    async fn before_leaving(&mut self) -> bool {
        self.leaving()
    }

    fn wants_body(&self) -> bool {
        false
    }

    /// Whether the response's headers should include `Set-Cookie`.
    fn wants_cookies(&self) -> bool {
        false
    }

    /// Called once, before the page learns the outcome.
    fn settled(self: Box<Self>, outcome: &Outcome);
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Outcome {
    Answered(Response),
    /// No byte of it left, for this reason.
    NotSent(String),
    /// It may have reached the server.
    Unknown(String),
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Response {
    pub status: u16,
    pub headers: Vec<(String, String)>,
    /// Empty unless a watcher wants it.
    pub body: Vec<u8>,
}

impl Response {
    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers
            .iter()
            .find(|(key, _)| key.eq_ignore_ascii_case(name))
            .map(|(_, value)| value.as_str())
    }
}
