//! What a site receives, and how it responds.

use std::path::Path;
use std::time::Duration;

use percent_encoding::percent_decode_str;

#[derive(Clone, Debug)]
pub struct Request {
    pub method: String,
    /// Decoded, with no query.
    pub path: String,
    /// As it was sent, with no `?`.
    pub query: String,
    /// Names are in lower case. `host` is there on HTTP/2 too.
    pub headers: Vec<(String, String)>,
    pub body: Vec<u8>,
}

impl Request {
    pub(super) fn new(method: &str, target: &str, headers: Vec<(String, String)>) -> Self {
        let (path, query) = target.split_once('?').unwrap_or((target, ""));
        let path = percent_decode_str(path).decode_utf8_lossy().into_owned();
        Self { method: method.to_owned(), path, query: query.to_owned(), headers, body: Vec::new() }
    }

    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.iter().find(|(known, _)| known == name).map(|(_, value)| value.as_str())
    }

    pub fn cookie(&self, name: &str) -> Option<&str> {
        let cookies = self
            .headers
            .iter()
            .filter(|(header, _)| header == "cookie")
            .flat_map(|(_, line)| line.split("; "));
        cookies
            .filter_map(|cookie| cookie.split_once('='))
            .find(|(known, _)| *known == name)
            .map(|(_, value)| value)
    }

    /// A field of the query or of a URL-encoded body.
    pub fn field(&self, name: &str) -> Option<String> {
        let mut fields = url::form_urlencoded::parse(self.query.as_bytes())
            .chain(url::form_urlencoded::parse(&self.body));
        fields.find(|(known, _)| known == name).map(|(_, value)| value.into_owned())
    }

    pub fn text(&self) -> String {
        String::from_utf8_lossy(&self.body).into_owned()
    }

    /// Whether it came to the site's second origin.
    pub fn is_to_other(&self) -> bool {
        self.header("host").is_some_and(|host| host.starts_with("localhost"))
    }

    /// The text of a page's `note(text)`, `WEBSOCKET /path`, or `METHOD /path` for all but a GET.
    pub fn summary(&self) -> Option<String> {
        match self.method.as_str() {
            _ if self.header("upgrade").is_some() => Some(format!("WEBSOCKET {}", self.path)),
            "GET" if self.path == "/note" => self.field("text"),
            "GET" => None,
            method => Some(format!("{method} {}", self.path)),
        }
    }
}

#[derive(Clone, Debug)]
pub struct Reply {
    pub(super) status: u16,
    pub(super) headers: Vec<(String, String)>,
    pub(super) body: Vec<u8>,
    pub(super) delay: Duration,
    pub(super) fault: Option<Fault>,
    pub(super) close_after: Option<Duration>,
}

/// What a server does instead of responding to a request that it has read.
/// Over HTTP/1.1, the HTTP/2 faults just close the socket.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fault {
    /// Closes the socket.
    HangUp,
    /// Sends TLS's `close_notify` first.
    TlsClose,
    /// Keeps the connection open, and never responds.
    Silence,
    /// RST_STREAM with INTERNAL_ERROR.
    ResetStream,
    /// RST_STREAM with REFUSED_STREAM, which says that the request was not processed.
    RefuseStream,
    /// GOAWAY, and then a close.
    GoAway,
}

const PAGE_START: &str = concat!(
    "<!doctype html><meta charset=utf-8><script>",
    include_str!("page.js"),
    "</script><body>"
);

impl Reply {
    pub fn status(status: u16) -> Self {
        Self {
            status,
            headers: Vec::new(),
            body: Vec::new(),
            delay: Duration::ZERO,
            fault: None,
            close_after: None,
        }
    }

    pub fn bytes(content_type: &str, body: impl Into<Vec<u8>>) -> Self {
        Self { body: body.into(), ..Self::status(200) }.with_header("content-type", content_type)
    }

    /// A page with this body, whose scripts can call `note`, `send`, `show` and `one` (see `page.js`).
    pub fn page(html: &str) -> Self {
        Self::bytes("text/html", format!("{PAGE_START}{html}"))
    }

    pub fn script(source: &str) -> Self {
        Self::bytes("text/javascript", source)
    }

    pub fn redirect(status: u16, location: &str) -> Self {
        Self::status(status).with_header("location", location)
    }

    pub fn fault(fault: Fault) -> Self {
        Self { fault: Some(fault), ..Self::status(500) }
    }

    pub(super) fn file(path: &Path, bytes: Vec<u8>) -> Self {
        let content_type = match path.extension().and_then(|extension| extension.to_str()) {
            Some("html") => "text/html",
            Some("js") => "text/javascript",
            Some("css") => "text/css",
            Some("json") => "application/json",
            Some("svg") => "image/svg+xml",
            _ => "application/octet-stream",
        };
        Self::bytes(content_type, bytes)
    }

    pub fn with_status(self, status: u16) -> Self {
        Self { status, ..self }
    }

    pub fn with_header(mut self, name: &str, value: &str) -> Self {
        self.headers.push((name.to_owned(), value.to_owned()));
        self
    }

    pub fn with_cookie(self, name: &str, value: &str) -> Self {
        self.with_header("set-cookie", &format!("{name}={value}; Path=/; HttpOnly"))
    }

    pub fn after_millis(self, millis: u64) -> Self {
        Self { delay: Duration::from_millis(millis), ..self }
    }

    /// Says `Connection: close`, and closes. For HTTP/1.1 only.
    pub fn closing(self) -> Self {
        self.with_header("connection", "close").closing_after_millis(0)
    }

    /// Closes with no warning, as a server does with an idle connection. For HTTP/1.1 only.
    pub fn closing_after_millis(self, millis: u64) -> Self {
        Self { close_after: Some(Duration::from_millis(millis)), ..self }
    }
}
