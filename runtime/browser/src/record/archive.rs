//! Keeps the responses of a recording in memory, for its rehearsal.
//!
//! Each body is fetched from the browser once the page has had it, so nothing is held up.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use refrain_language::session::operation::Exchange;
use refrain_recorder::draft::Millis;
use tokio::task::JoinSet;

use super::now;
use crate::interceptor::Response;
use crate::protocol::{CdpSession, Event, HttpMessage, RequestEvent};

/// Beyond either limit nothing more is saved, and the rehearsal reports that it cannot judge.
const MAX_BYTES: usize = 256 << 20;
const MAX_EXCHANGES: usize = 20_000;
const BODY_TIMEOUT: Duration = Duration::from_secs(5);

/// A request and its response. It may hold secrets, so it cannot be printed or serialised.
#[derive(Clone)]
#[non_exhaustive]
pub struct SavedExchange {
    pub at: Millis,
    pub method: String,
    pub url: String,
    /// `None` if it is too large for the browser to report, or holds a file.
    pub body: Option<String>,
    /// Its status is 0 if none came.
    pub response: Response,
    /// Whether the response's body could be had.
    pub is_whole: bool,
}

impl SavedExchange {
    pub fn new(at: Millis, method: String, url: String, body: String, response: Response) -> Self {
        Self { at, method, url, body: Some(body), response, is_whole: true }
    }
}

#[derive(Default)]
pub(crate) struct Archive {
    saved: Arc<Mutex<Saved>>,
    fetches: Mutex<JoinSet<()>>,
}

#[derive(Default)]
struct Saved {
    exchanges: Vec<SavedExchange>,
    /// The latest hop of each request, by its network id.
    latest: HashMap<String, usize>,
    bytes: usize,
}

impl Archive {
    pub fn apply(&self, event: &Event<'_>) -> Option<()> {
        const KEPT: &[&str] = &[
            "requestWillBeSent",
            "responseReceived",
            "responseReceivedExtraInfo",
            "loadingFinished",
        ];
        let name = event.method.strip_prefix("Network.").filter(|name| KEPT.contains(name))?;
        let RequestEvent::<HttpMessage> { request_id: id, request, response, .. } = event.read()?;
        // Only this event, which has the raw headers, shows the cookies.
        let raw: Option<HttpMessage> =
            (name == "responseReceivedExtraInfo").then(|| event.read()).flatten();
        let headers = raw.unwrap_or_default().headers;
        let mut saved = self.saved.lock();
        if let Some(index) = saved.latest.get(&id).copied() {
            let exchange = &mut saved.exchanges[index];
            let cookies =
                headers.into_iter().filter(|own| own.0.eq_ignore_ascii_case("set-cookie"));
            exchange.response.headers.extend(cookies);
            if let Some(response) = response {
                exchange.response.status = response.status;
                exchange.response.headers.extend(response.headers);
                // A redirect has no body, and a download's is of no use to a page.
                exchange.is_whole = request.is_some()
                    || matches!(response.status, 204 | 205)
                    || exchange.response.header("content-disposition").is_some();
            }
            if name == "loadingFinished" {
                self.fetch_body(index, &event.session, &id);
            }
        }
        let request = request.filter(|request| request.url.starts_with("http"))?;
        let body = request.post_data.or((!request.has_post_data).then(String::new));
        let index = saved.add(now(), request.method, request.url, body)?;
        saved.latest.insert(id, index).map(drop)
    }

    /// Adds a request from before the recording. `body` says where its response is, unless it was redirected.
    pub fn adopt(&self, at: Millis, old: Exchange, body: Option<(&CdpSession, &str)>) {
        let (mut saved, sent) = (self.saved.lock(), Some(old.request_body.unwrap_or_default()));
        let Some(index) = saved.add(at, old.method, old.url, sent) else { return };
        let exchange = &mut saved.exchanges[index];
        exchange.response.status = old.status.unwrap_or_default();
        exchange.response.headers.extend(old.response_headers);
        exchange.is_whole = body.is_none();
        if let Some((session, id)) = body {
            saved.latest.insert(id.to_owned(), index);
            self.fetch_body(index, session, id);
        }
    }

    fn fetch_body(&self, index: usize, session: &CdpSession, id: &str) {
        let (saved, reply) = (self.saved.clone(), session.response_body(id));
        self.fetches.lock().spawn(async move {
            let Ok(Ok(reply)) = tokio::time::timeout(BODY_TIMEOUT, reply).await else { return };
            let (is_text, body) = (!reply.base64_encoded, reply.into_bytes());
            let mut saved = saved.lock();
            let Some(body) = body.filter(|body| saved.bytes + body.len() <= MAX_BYTES) else {
                return;
            };
            saved.bytes += body.len();
            let SavedExchange { response, is_whole, .. } = &mut saved.exchanges[index];
            (response.body, *is_whole) = (body, true);
            // The browser returns text as UTF-8, whatever its original charset.
            for (name, value) in response.headers.iter_mut().filter(|_| is_text) {
                if name.eq_ignore_ascii_case("content-type") {
                    *value =
                        format!("{}; charset=utf-8", value.split(';').next().unwrap_or_default());
                }
            }
        });
    }

    pub async fn finish(&self) -> Vec<SavedExchange> {
        let fetches = std::mem::take(&mut *self.fetches.lock());
        fetches.join_all().await;
        // An empty archive that counts as full, so that late events are ignored.
        let closed = Saved { bytes: usize::MAX / 2, ..Saved::default() };
        let mut saved = self.saved.lock();
        self.fetches.lock().abort_all();
        std::mem::replace(&mut *saved, closed).exchanges
    }
}

impl Saved {
    fn add(
        &mut self,
        at: Millis,
        method: String,
        url: String,
        body: Option<String>,
    ) -> Option<usize> {
        self.bytes += url.len() + body.as_ref().map_or(0, String::len);
        (self.exchanges.len() < MAX_EXCHANGES && self.bytes <= MAX_BYTES).then(|| {
            let response = Response::default();
            self.exchanges.push(SavedExchange { at, method, url, body, response, is_whole: false });
            self.exchanges.len() - 1
        })
    }
}
