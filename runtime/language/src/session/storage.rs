//! Cookies and local storage, in the JSON of Playwright's storage state.

use serde::{Deserialize, Serialize};
use url::Url;

use crate::{Error, Result, SitePattern, shorten};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct StorageState {
    pub cookies: Vec<Cookie>,
    pub origins: Vec<OriginState>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Cookie {
    pub name: String,
    pub value: String,
    #[serde(default)]
    pub domain: String,
    #[serde(default = "root")]
    pub path: String,
    /// Seconds since 1970, or -1 for a cookie that ends with the browser.
    #[serde(default = "never")]
    pub expires: f64,
    #[serde(default)]
    pub http_only: bool,
    #[serde(default)]
    pub secure: bool,
    #[serde(default)]
    pub same_site: SameSite,
    /// The top-level site of a partitioned cookie.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub partition_key: Option<String>,
    #[serde(default, rename = "_crHasCrossSiteAncestor", skip_serializing_if = "Option::is_none")]
    pub has_cross_site_ancestor: Option<bool>,
    /// Stands in for the domain and the path.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub url: Option<Url>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum SameSite {
    #[serde(alias = "strict", alias = "STRICT")]
    Strict,
    #[default]
    #[serde(alias = "lax", alias = "LAX")]
    Lax,
    #[serde(alias = "none", alias = "NONE")]
    None,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct OriginState {
    pub origin: String,
    pub local_storage: Vec<Item>,
    /// Read only to say that it is not loaded.
    #[serde(default, rename = "indexedDB", skip_serializing)]
    pub databases: Vec<crate::Value>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Item {
    pub name: String,
    pub value: String,
}

fn root() -> String {
    "/".to_owned()
}

fn never() -> f64 {
    -1.0
}

impl Cookie {
    pub fn new(name: impl Into<String>, value: impl Into<String>) -> Self {
        Self {
            name: name.into(),
            value: value.into(),
            domain: String::new(),
            path: root(),
            expires: never(),
            http_only: false,
            secure: false,
            same_site: SameSite::Lax,
            partition_key: None,
            has_cross_site_ancestor: None,
            url: None,
        }
    }
}

impl OriginState {
    pub fn new(origin: String, local_storage: Vec<Item>) -> Self {
        Self { origin, local_storage, databases: Vec::new() }
    }
}

impl StorageState {
    pub const MAX_BYTES: usize = 16 << 20;

    /// Its errors quote no value, as the file holds a login.
    pub fn parse(text: &str) -> Result<Self> {
        let bad = |why: String| {
            Error::input(format!("it is not a valid storage state: {why}"))
                .hint("Give a file that `state-save` or Playwright's `storageState` wrote.")
        };
        if text.len() > Self::MAX_BYTES {
            return Err(bad(format!("it is larger than {} MB", Self::MAX_BYTES >> 20)));
        }
        let text = text.trim_start_matches('\u{feff}');
        let unreadable = |error: serde_json::Error| {
            let message = error.to_string();
            let what = match message.split(" at line").next() {
                Some(what) if error.is_data() && !what.starts_with("missing field") => {
                    "a value of the wrong kind"
                }
                what => what.unwrap_or_default(),
            };
            bad(format!("{what}, at line {} column {}", error.line(), error.column()))
        };
        // Loading replaces a login, so some other JSON must not pass for an empty state.
        let json: crate::Value = serde_json::from_str(text).map_err(unreadable)?;
        if json.get("cookies").or(json.get("origins")).is_none() {
            return Err(bad("it has neither `cookies` nor `origins`".into()));
        }
        let state: Self = serde_json::from_str(text).map_err(unreadable)?;
        let is_homeless = |cookie: &&Cookie| cookie.domain.is_empty() && cookie.url.is_none();
        if let Some(cookie) = state.cookies.iter().find(is_homeless) {
            return Err(bad(format!("the cookie `{}` has no domain", shorten(&cookie.name, 40))));
        }
        let is_site = |origin: &str| origin.parse().ok().and_then(|url| SitePattern::of(&url));
        match state.origins.iter().find(|stored| is_site(&stored.origin).is_none()) {
            Some(stored) => {
                Err(bad(format!("`{}` is not a valid origin", shorten(&stored.origin, 80))))
            }
            None => Ok(state),
        }
    }
}
