//! Steps on the current tab as a whole. For one with options, such as a gate, use [`raw`](crate::raw).

use crate::raw::refrain::browser::page;
use crate::raw::refrain::browser::steps::Options;
use crate::value::text_of;
use crate::{Result, Value};

pub fn goto(url: &str) -> Result {
    page::goto(url, &Options::new())
}

pub fn back() -> Result {
    page::back(&Options::new())
}

pub fn reload() -> Result {
    page::reload(&Options::new())
}

pub fn press(key: &str) -> Result {
    page::press(key, &Options::new())
}

/// Waits until the tab's address fits a pattern such as `/orders/*`.
pub fn expect_url(pattern: &str) -> Result {
    page::expect_url(pattern, &Options::new())
}

pub fn url() -> Result<String> {
    page::read_url(&Options::new()).map(text_of)
}

pub fn title() -> Result<String> {
    page::read_title(&Options::new()).map(text_of)
}

/// The JSON of the latest unread answer to a request that fits one of the manifest's `responses`.
pub fn response(pattern: &str) -> Result<Value> {
    page::read_response(pattern, &Options::new()).map(Value::from_host)
}

/// An HTTP call with the page's cookies. `data` is nothing, or a record of `headers` and one of
/// `json`, `form` and `body`.
pub fn fetch(method: &str, url: &str, data: &Value) -> Result<Value> {
    page::fetch(method, url, &data.to_host(), &Options::new()).map(Value::from_host)
}
