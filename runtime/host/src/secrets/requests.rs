//! Hides the parts of a logged request that could carry a guessable secret, whatever they hold.

use refrain_flow::Value;
use refrain_flow::operation::Exchange;

use super::MASK;

/// The headers that say only how a request is written.
const PLAIN_HEADERS: &[&str] = &["accept", "content-type", "origin", "user-agent"];

/// A page sends a secret without showing it, so the log would give away one that is not masked.
pub(crate) fn hide_sent_values(log: Value) -> Value {
    let mut exchanges: Vec<Exchange> = serde_json::from_value(log).unwrap_or_default();
    for exchange in &mut exchanges {
        if let Some((address, _)) = exchange.url.split_once('?') {
            exchange.url = format!("{address}?{MASK}");
        }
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
