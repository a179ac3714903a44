//! What an HTTP call with the page's cookies sends.

use serde::Serialize;

use crate::template::text_of;
use crate::text::did_you_mean;
use crate::{Code, Error, Result, Value, shorten};

pub const METHODS: &[&str] = &["GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS"];
const KEYS: &[&str] = &["headers", "json", "form", "body"];

/// As the page's `fetch` takes it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Outgoing {
    pub method: String,
    pub headers: Vec<(String, String)>,
    pub body: Option<String>,
}

impl Outgoing {
    /// `with` is nothing, or a record of `headers` and one of `json`, `form` and `body`.
    pub fn new(method: &str, with: &Value) -> Result<Self> {
        let bad = |why: String| Error::new(Code::Value, why);
        let pairs = |value: &Value, what: &str| match value {
            Value::Object(fields) => Ok(fields.clone().into_iter().collect::<Vec<_>>()),
            Value::Null => Ok(Vec::new()),
            _ => Err(bad(format!("{what} must be a record of names and values"))),
        };
        let mut call = Self { method: method.to_ascii_uppercase(), ..Self::default() };
        if !METHODS.contains(&call.method.as_str()) {
            return Err(bad(format!("`{}` is not a valid HTTP method", shorten(method, 20)))
                .hint(format!("Use one of {}.", METHODS.join(", "))));
        }
        let mut media_type = None;
        for (key, value) in pairs(with, "what a `fetch` is given")? {
            let (body, kind) = match key.as_str() {
                "headers" => {
                    let headers = pairs(&value, "`headers`")?.into_iter();
                    call.headers.extend(headers.map(|(name, text)| (name, text_of(&text))));
                    continue;
                }
                "json" => (value.to_string(), Some("application/json")),
                "form" => {
                    let mut form = url::form_urlencoded::Serializer::new(String::new());
                    for (name, value) in pairs(&value, "`form`")? {
                        let values =
                            value.as_array().map_or(std::slice::from_ref(&value), |all| all);
                        form.extend_pairs(values.iter().map(|value| (&name, text_of(value))));
                    }
                    (form.finish(), Some("application/x-www-form-urlencoded"))
                }
                "body" => (text_of(&value), None),
                other => {
                    let hint = did_you_mean(other, KEYS.iter().copied())
                        .unwrap_or_else(|| format!("It takes {}.", KEYS.join(", ")));
                    return Err(
                        bad(format!("a `fetch` takes no `{}`", shorten(other, 40))).hint(hint)
                    );
                }
            };
            if call.body.replace(body).is_some() {
                return Err(bad("a `fetch` takes only one of `json`, `form` and `body`".into()));
            }
            media_type = kind;
        }
        if call.body.is_some() && matches!(call.method.as_str(), "GET" | "HEAD") {
            return Err(bad(format!("a {} has no body", call.method)).hint("Name another method."));
        }
        let has =
            |wanted: &str| call.headers.iter().any(|(name, _)| name.eq_ignore_ascii_case(wanted));
        if has("range") {
            let why = "a `fetch` cannot ask for a range, as a part of a secret would not be masked";
            return Err(Error::new(Code::Sandbox, why));
        }
        if let Some(kind) = media_type.filter(|_| !has("content-type")) {
            call.headers.push(("content-type".into(), kind.into()));
        }
        Ok(call)
    }
}
