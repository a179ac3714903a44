//! Keeps the responses of a recording in memory, for its rehearsal.
//!
//! Each body is fetched from the browser once the page has had it, so nothing is held up.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;
use std::time::Duration;

use base64::prelude::{BASE64_STANDARD, Engine};
use chromiumoxide_cdp::cdp::browser_protocol::network::GetResponseBodyParams;
use parking_lot::Mutex;
use refrain_recorder::draft::Millis;
use serde::Deserialize;
use tokio::task::JoinSet;

use super::now;
use crate::Response;
use crate::state::State;
use crate::transport::{Event, Session};

/// Past either limit, the rehearsal lacks the rest and says that it cannot judge.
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

#[derive(Default)]
pub(super) struct Archive {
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

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Fields {
    request_id: String,
    request: Option<Message>,
    #[serde(alias = "redirectResponse")]
    response: Option<Message>,
    /// Only the event with the headers as they came has the cookies.
    headers: BTreeMap<String, String>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Message {
    url: String,
    method: String,
    headers: BTreeMap<String, String>,
    post_data: Option<String>,
    has_post_data: bool,
    status: u16,
}

impl Archive {
    pub fn hear(&self, event: &Event<'_>) -> Option<()> {
        const KEPT: &[&str] = &[
            "requestWillBeSent",
            "responseReceived",
            "responseReceivedExtraInfo",
            "loadingFinished",
        ];
        let name = event.method.strip_prefix("Network.").filter(|name| KEPT.contains(name))?;
        let Fields { request_id: id, request, response, headers } = event.read()?;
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

    /// Takes in what a live context's page has loaded so far, as if at this time.
    pub fn adopt(&self, state: &State, at: Millis) {
        let mut saved = self.saved.lock();
        let traffic = state.current().ok().and_then(|tab| state.live.traffic.get(&tab.id));
        for logged in traffic.iter().flat_map(|traffic| &traffic.requests) {
            let old = logged.exchange.clone();
            let body = Some(old.request_body.unwrap_or_default());
            let Some(index) = saved.add(at, old.method, old.url, body) else { return };
            let exchange = &mut saved.exchanges[index];
            exchange.response.status = old.status.unwrap_or_default();
            exchange.response.headers.extend(old.response_headers);
            exchange.is_whole = logged.is_redirected;
            if !logged.is_redirected {
                saved.latest.insert(logged.id.clone(), index);
                self.fetch_body(index, &logged.session, &logged.id);
            }
        }
    }

    fn fetch_body(&self, index: usize, session: &Session, id: &str) {
        let (saved, reply) =
            (self.saved.clone(), session.send(GetResponseBodyParams::new(id.to_owned())));
        self.fetches.lock().spawn(async move {
            let Ok(Ok(reply)) = tokio::time::timeout(BODY_TIMEOUT, reply).await else { return };
            let is_text = !reply.base64_encoded;
            let body = if is_text {
                Ok(reply.body.into_bytes())
            } else {
                BASE64_STANDARD.decode(reply.body)
            };
            let mut saved = saved.lock();
            let Some(body) = body.ok().filter(|body| saved.bytes + body.len() <= MAX_BYTES) else {
                return;
            };
            saved.bytes += body.len();
            let SavedExchange { response, is_whole, .. } = &mut saved.exchanges[index];
            (response.body, *is_whole) = (body, true);
            // The browser has decoded the text, whatever it came in.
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
        // Late events then find no room, and no exchange to add to.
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
