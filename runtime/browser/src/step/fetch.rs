//! An HTTP call from the page. It has the page's cookies, and meets the gate like any other request.

use refrain_language::http::fetch::Outgoing;
use refrain_language::{Code, Error, Value};

use super::Execution;
use crate::locate::Attempt;

const MAX_BYTES: usize = 8 << 20;

impl Execution<'_> {
    /// The step's value is the response's `status`, `url`, `headers` and `text`.
    pub(super) async fn fetch(&mut self, method: &str, url: &str, with: &Value) -> Attempt {
        let call = Outgoing::new(method, with)?;
        self.page_address().ok_or_else(|| {
            Error::new(Code::Navigation, "the tab shows no site to make the call from")
                .hint("Open a page of that site first.")
        })?;
        let world = self.begin_on_tab().await?;
        let answer: Value = world.call("fetch", (url, &call, MAX_BYTES)).await?;
        let failed =
            |why: &str| Error::new(Code::Navigation, format!("{} {url} {why}", call.method));
        match answer["failure"].as_str() {
            None => self.done.value = Some(answer),
            Some("header") => Err(Error::new(Code::Value, "a header's name or value is malformed"))?,
            Some("size") => Err(failed(&format!("got a response of over {} MB", MAX_BYTES >> 20)))?,
            Some(_) => Err(failed("got no response that the page may read").hint(
                "Check that the site is up and allowed. Another origin must permit the call by CORS.",
            ))?,
        }
        Ok(())
    }
}
