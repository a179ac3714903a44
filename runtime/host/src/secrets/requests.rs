//! Hides the parts of a request that could carry a guessable secret, whatever they hold.

use std::sync::LazyLock;

use refrain_language::Value;
use refrain_language::session::operation::{ConsoleMessage, Exchange};
use regex::Regex;

use super::MASK;

/// The headers that say only how a request is written.
const PLAIN_HEADERS: &[&str] = &["accept", "content-type", "origin", "user-agent"];

static ADDRESS: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(\w+://[^/\s]*)/\S*").expect("it is a pattern"));

/// Leaves only the origin of each address in a text.
pub(crate) fn hide_paths(text: &str) -> String {
    ADDRESS.replace_all(text, format!("$1/{MASK}")).into_owned()
}

/// Chromium's own messages name the requests that fail.
pub(crate) fn hide_console_paths(log: Value) -> Value {
    let mut messages: Vec<ConsoleMessage> = serde_json::from_value(log).unwrap_or_default();
    for ConsoleMessage { text, place, .. } in &mut messages {
        (*text, *place) = (hide_paths(text), hide_paths(place));
    }
    serde_json::json!(messages)
}

/// A page sends a secret without showing it, so the log would give away one that is not masked.
pub(crate) fn hide_sent_values(log: Value) -> Value {
    let mut exchanges: Vec<Exchange> = serde_json::from_value(log).unwrap_or_default();
    for exchange in &mut exchanges {
        exchange.url = hide_paths(&exchange.url);
        for (name, value) in &mut exchange.request_headers {
            if !PLAIN_HEADERS.contains(&name.to_lowercase().as_str()) {
                *value = MASK.into();
            }
        }
        if let Some(body) = &mut exchange.request_body {
            *body = MASK.into();
        }
    }
    serde_json::json!(exchanges)
}
