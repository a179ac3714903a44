//! A WebSocket message as a request, so that the same patterns and rules apply to it.

use url::Url;

use super::{Body, Request};

/// What a pattern has in the place of a method.
pub const MESSAGE_METHOD: &str = "WS";
/// A longer message is no heartbeat.
const HEARTBEAT_LENGTH: usize = 120;
const BEATS: &[&str] = &["ping", "pong", "heartbeat", "keepalive", "ka"];
const COUNTERS: &[&str] = &["last", "message", "next", "offset", "seq", "sequence"];
/// The other words that protocols put into a heartbeat.
const ENVELOPE: &[&str] = &[
    "action", "cmd", "data", "event", "id", "jsonrpc", "method", "msg", "null", "op", "params",
    "payload", "phoenix", "ref", "seq", "t", "time", "timestamp", "topic", "ts", "type",
];

/// Why a page sent a message. Patterns see it as the header `cause`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum MessageCause {
    /// A button, Enter or a shortcut has just been pressed.
    Press,
    /// Anything else: a page that loads, a timer, a field that changes.
    Page,
    /// It only keeps the socket open, or says what has been received.
    Heartbeat,
}

impl MessageCause {
    pub fn of(payload: &[u8], follows_press: bool) -> Self {
        match std::str::from_utf8(payload).is_ok_and(is_heartbeat) {
            true => Self::Heartbeat,
            false if follows_press => Self::Press,
            false => Self::Page,
        }
    }

    pub fn as_str(self) -> &'static str {
        match self {
            Self::Press => "press",
            Self::Page => "page",
            Self::Heartbeat => "heartbeat",
        }
    }
}

fn is_heartbeat(text: &str) -> bool {
    let is_in = |list: &[&str], word: &str| list.iter().any(|own| word.eq_ignore_ascii_case(own));
    let words =
        || text.split(|letter: char| !letter.is_alphabetic()).filter(|word| !word.is_empty());
    // Socket.IO, STOMP and SignalR have codes for it.
    let is_code = matches!(text, "2" | "3" | "2probe" | "5" | "\n" | "{\"type\":6}\u{1e}");
    // It tells the server how far the page has read.
    let is_receipt = || {
        let parts = text.split(|one: char| !one.is_alphanumeric());
        let mut words = parts.filter(|part| !part.is_empty() && !part.contains(char::is_numeric));
        words.clone().any(|word| word == "ack")
            && words.clone().any(|word| is_in(COUNTERS, word))
            && words.all(|word| {
                word == "ack" || word == "client" || is_in(COUNTERS, word) || is_in(ENVELOPE, word)
            })
    };
    is_code
        || (text.len() <= 2 * HEARTBEAT_LENGTH && is_receipt())
        || (text.len() <= HEARTBEAT_LENGTH
            && words().any(|word| is_in(BEATS, word))
            && words().all(|word| is_in(BEATS, word) || is_in(ENVELOPE, word)))
}

impl Request {
    /// `socket` is its `ws:` address, or the `http:` one of its handshake.
    pub fn message(socket: &Url, payload: Vec<u8>, cause: MessageCause) -> Self {
        let mut url = socket.clone();
        let _ = url.set_scheme(&socket.scheme().replacen("ws", "http", 1));
        let headers = vec![("cause".to_owned(), cause.as_str().to_owned())];
        let body = Body { bytes: payload, is_partial: false };
        Self { cause: Some(cause), ..Self::new(MESSAGE_METHOD, url, headers, body) }
    }

    /// `None` for an HTTP request.
    pub fn message_cause(&self) -> Option<MessageCause> {
        self.cause
    }

    pub fn is_message(&self) -> bool {
        self.cause.is_some()
    }
}
