//! A tab's requests since its last `goto`.

use std::collections::{BTreeMap, VecDeque};

use refrain_language::session::operation::Exchange;

use crate::protocol::{CdpSession, Event, HttpMessage, RequestEvent};

const MAX_REQUESTS: usize = 1000;
const MAX_BYTES: usize = 2 << 20;

#[derive(Default)]
pub(crate) struct NetworkLog {
    pub requests: VecDeque<LoggedRequest>,
    count: usize,
    bytes: usize,
}

pub(crate) struct LoggedRequest {
    pub exchange: Exchange,
    /// The session that has its body, and its id there.
    pub session: CdpSession,
    pub id: String,
    pub is_redirected: bool,
    began: f64,
    bytes: usize,
}

impl NetworkLog {
    pub(super) fn apply(&mut self, event: &Event<'_>) -> Option<()> {
        const KEPT: &[&str] =
            &["requestWillBeSent", "responseReceived", "loadingFinished", "loadingFailed"];
        KEPT.contains(&event.method.strip_prefix("Network.")?).then_some(())?;
        let RequestEvent::<HttpMessage> {
            request_id: id,
            timestamp,
            kind,
            request,
            response,
            error_text,
            ..
        } = event.read()?;
        let bytes = event.params.get().len();
        let headers = |all: BTreeMap<String, String>| {
            all.into_iter().map(|(name, value)| (name.to_lowercase(), value)).collect()
        };
        if let Some(logged) = self.requests.iter_mut().rfind(|logged| logged.id == id) {
            let exchange = &mut logged.exchange;
            exchange.milliseconds = Some(((timestamp - logged.began) * 1000.0) as u64);
            exchange.failure = error_text.filter(|_| exchange.status.is_none());
            if let Some(response) = response {
                (exchange.status, exchange.status_text) =
                    (Some(response.status), response.status_text);
                exchange.media_type = response.mime_type;
                exchange.response_headers = headers(response.headers);
                (logged.bytes, self.bytes) = (logged.bytes + bytes, self.bytes + bytes);
            }
            (logged.session, logged.is_redirected) = (event.session.clone(), request.is_some());
        }
        if let Some(request) = request.filter(|request| request.url.starts_with("http")) {
            (self.count, self.bytes) = (self.count + 1, self.bytes + bytes);
            let mut exchange = Exchange::default();
            (exchange.number, exchange.kind) = (self.count, kind.to_lowercase());
            (exchange.method, exchange.url) = (request.method, request.url);
            exchange.request_headers = headers(request.headers);
            let unshown = || "(a body that is too large to keep, or holds a file)".to_owned();
            exchange.request_body = request.post_data.or(request.has_post_data.then(unshown));
            let session = event.session.clone();
            let logged = LoggedRequest {
                exchange,
                session,
                id,
                is_redirected: false,
                began: timestamp,
                bytes,
            };
            self.requests.push_back(logged);
        }
        while self.requests.len() > MAX_REQUESTS || self.bytes > MAX_BYTES {
            self.bytes -= self.requests.pop_front()?.bytes;
        }
        Some(())
    }
}
