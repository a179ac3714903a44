//! A tab's address: checking it against a pattern, and taking it apart.

use std::str::FromStr;

use percent_encoding::percent_decode_str;
use serde_json::json;
use url::Url;

use crate::http::pattern::Scope;
use crate::{Body, Error, Match, Params, Request, Result, Value, WritePattern};

/// The URL of a write pattern, and a fragment that is compared if it is given.
pub struct AddressPattern {
    request: WritePattern,
    fragment: Option<String>,
}

impl FromStr for AddressPattern {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let (address, fragment) = text.split_once('#').unzip();
        let address = address.unwrap_or(text).replace(' ', "%20");
        Ok(Self { request: format!("GET {address}").parse()?, fragment: fragment.map(decoded) })
    }
}

impl AddressPattern {
    pub fn matches(&self, url: &Url, base: Option<&Url>) -> bool {
        let request = Request::new("GET", url.clone(), Vec::new(), Body::default());
        let fragment = decoded(url.fragment().unwrap_or_default());
        self.request.matches(&request, Scope { base, variables: &Params::new() }) == Match::Yes
            && self.fragment.as_ref().is_none_or(|wanted| *wanted == fragment)
    }
}

/// The address without the user name and the password that it may hold.
pub fn without_credentials(address: &str) -> String {
    let Ok(mut url) = Url::parse(address) else { return address.to_owned() };
    let _ = (url.set_username(""), url.set_password(None));
    url.into()
}

pub fn parts(url: &Url) -> Value {
    let segments = url.path().split('/').filter(|segment| !segment.is_empty()).map(decoded);
    json!({
        "origin": url.origin().ascii_serialization(),
        "host": url.host_str(),
        "path": url.path(),
        "segments": segments.collect::<Value>(),
        "query": url.query_pairs().collect::<Value>(),
        "fragment": url.fragment().map(decoded),
    })
}

/// Undoes percent-encoding. Bytes that are no UTF-8 become U+FFFD.
#[doc(hidden)]
pub fn decoded(text: &str) -> String {
    percent_decode_str(text).decode_utf8_lossy().into_owned()
}
