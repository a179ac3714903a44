//! An HTTP request, or a WebSocket message, as the gate sees it.

mod batch;
mod message;
mod xml;

use std::sync::OnceLock;

pub use message::{MESSAGE_METHOD, MessageCause};
use url::Url;

use crate::http::fields::Fields;

#[derive(Clone, Debug)]
pub struct Request {
    pub method: String,
    pub url: Url,
    pub headers: Vec<(String, String)>,
    body: Body,
    fields: OnceLock<Option<Fields>>,
    batch: OnceLock<Vec<Request>>,
    /// Kept apart from the method and headers, so that a page cannot fake it in an HTTP request.
    cause: Option<MessageCause>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Body {
    pub bytes: Vec<u8>,
    /// The browser left out a part, such as a file's content or a stream.
    pub is_partial: bool,
}

impl Request {
    pub fn new(
        method: impl Into<String>,
        url: Url,
        headers: Vec<(String, String)>,
        body: Body,
    ) -> Self {
        let (fields, batch) = Default::default();
        Self { method: method.into(), url, headers, body, fields, batch, cause: None }
    }

    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers
            .iter()
            .find(|(key, _)| key.eq_ignore_ascii_case(name))
            .map(|(_, value)| value.as_str())
    }

    /// The headers that the browser would not have sent by itself, as `name: value`. The value is
    /// left out if it is a login's, or one of those that change with each request.
    pub fn own_headers(&self) -> Vec<String> {
        const USUAL: &[&str] = &[
            "accept",
            "cache-control",
            "content-length",
            "content-type",
            "cookie",
            "origin",
            "pragma",
            "priority",
            "referer",
            "sec-",
            "upgrade-insecure-requests",
            "user-agent",
        ];
        const UNTOLD: &[&str] = &[
            "auth", "baggage", "correlation", "csrf", "key", "nonce", "request-id", "secret",
            "session", "signature", "token", "trace", "xsrf",
        ];
        let line = |(name, value): &(String, String)| {
            let name = name.to_ascii_lowercase();
            let value = if UNTOLD.iter().any(|word| name.contains(word)) { "…" } else { value };
            (!USUAL.iter().any(|start| name.starts_with(start))).then(|| format!("{name}: {value}"))
        };
        self.headers.iter().filter_map(line).collect()
    }

    pub fn body(&self) -> &Body {
        &self.body
    }

    /// The fields of a form, multipart or JSON body, or `None` if it cannot be read as one.
    pub fn fields(&self) -> Option<&Fields> {
        self.fields
            .get_or_init(|| match self.cause {
                Some(_) => Some(Fields::of_message(&self.body.bytes)),
                None => Fields::read(self.header("content-type").unwrap_or_default(), &self.body),
            })
            .as_ref()
    }

    /// Whether the method promises to change nothing, and no header asks for another method.
    pub fn has_safe_method(&self) -> bool {
        is_safe(&self.method)
            && self.method_override().is_none_or(|method| is_safe(&method.to_ascii_uppercase()))
    }

    /// Whether a `_method` field asks for this method, as the forms of many frameworks do.
    pub fn has_method_field(&self, method: &str) -> bool {
        let in_body = self
            .fields()
            .into_iter()
            .flat_map(|fields| fields.get("_method"))
            .filter_map(|value| value.text());
        let in_query = self
            .url
            .query_pairs()
            .any(|(key, value)| key == "_method" && value.eq_ignore_ascii_case(method));
        self.method == "POST"
            && (in_query || in_body.into_iter().any(|value| value.eq_ignore_ascii_case(method)))
    }

    /// The method that a header asks the server to act on instead. Of several, it is one that writes.
    pub fn method_override(&self) -> Option<&str> {
        const NAMES: [&str; 3] = ["x-http-method-override", "x-http-method", "x-method-override"];
        let asks = |name: &str| NAMES.iter().any(|known| name.eq_ignore_ascii_case(known));
        let methods =
            self.headers.iter().filter(|(name, _)| asks(name)).map(|(_, method)| &**method);
        methods.min_by_key(|method| is_safe(&method.to_ascii_uppercase()))
    }
}

fn is_safe(method: &str) -> bool {
    matches!(method, "GET" | "HEAD" | "OPTIONS")
}
