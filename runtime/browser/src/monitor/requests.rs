//! Follows each request by the browser's events. A body is read once the page has had it, so
//! nothing is held up.

use std::collections::BTreeMap;

use refrain_language::session::operation::Exchange;

use super::{Monitor, Monitored, now_ms};
use crate::protocol::{CdpSession, Event, HttpMessage, RequestEvent};

/// The oldest is reported as unfinished, so that a page cannot fill the memory.
const MAX_UNFINISHED: usize = 2000;
/// No viewer runs scripts or plays media.
const KINDS_WITHOUT_BODY: &[&str] = &["script", "media", "eventsource"];

/// One request, or one hop of a redirect.
#[derive(Default)]
#[non_exhaustive]
pub struct MonitoredRequest {
    pub at_ms: f64,
    pub tab: String,
    pub frame: String,
    pub exchange: Exchange,
    /// Left out for an asset whose same version has been reported before.
    pub response_body: Option<Vec<u8>>,
}

impl MonitoredRequest {
    /// Whether it is a style, an image or a font, which a page needs to be drawn again.
    pub fn is_asset(&self) -> bool {
        is_asset(&self.exchange)
    }

    fn asset_version(&self) -> Option<(String, String)> {
        let mut headers = self.exchange.response_headers.iter().filter(|_| self.is_asset());
        let (_, version) = headers.find(|(name, _)| name == "etag" || name == "last-modified")?;
        Some((self.exchange.url.clone(), version.clone()))
    }

    /// Chromium also calls a download, or a response that the page did not read, aborted.
    pub fn has_failed(&self) -> bool {
        let was_cut_off =
            self.exchange.failure.as_ref().is_some_and(|why| !why.contains("ABORTED"));
        was_cut_off || self.exchange.status.is_none_or(|status| status >= 400)
    }
}

impl Monitor {
    pub(super) fn apply_network(&self, name: &str, event: &Event<'_>) -> Option<()> {
        match name {
            "requestWillBeSent" | "responseReceived" | "loadingFinished" | "loadingFailed" => {}
            "requestWillBeSentExtraInfo" | "responseReceivedExtraInfo" if self.is_tracing() => {
                return self.add_cookies(name, event);
            }
            _ => return None,
        }
        let RequestEvent::<HttpMessage> {
            request_id: id,
            frame_id,
            kind,
            request,
            response,
            error_text,
            ..
        } = event.read()?;
        let earlier = self.0.unfinished.lock().remove(&id);
        if let Some(mut earlier) = earlier {
            let exchange = &mut earlier.exchange;
            exchange.milliseconds = Some((now_ms() - earlier.at_ms) as u64);
            exchange.failure = error_text;
            if let Some(response) = response {
                (exchange.status, exchange.status_text) =
                    (Some(response.status), response.status_text);
                exchange.media_type = response.mime_type;
                exchange.response_headers.extend(pairs(response.headers));
            }
            match name {
                "responseReceived" => self.keep(id.clone(), earlier),
                "loadingFinished" => self.report_with_body(earlier, &event.session, &id),
                _ => self.report_request(earlier),
            }
        }
        let request = request.filter(|request| request.url.starts_with("http"))?;
        let mut exchange = Exchange::default();
        (exchange.method, exchange.url) = (request.method, request.url);
        (exchange.kind, exchange.request_body) = (kind.to_lowercase(), request.post_data);
        exchange.request_headers = pairs(request.headers);
        let (tab, frame) =
            (self.tab_of(&event.session).unwrap_or_default(), frame_id.unwrap_or_default());
        self.keep(
            id,
            MonitoredRequest { at_ms: now_ms(), tab, frame, exchange, response_body: None },
        );
        Some(())
    }

    /// Only these events show cookies. They may come before their request's own, or after its end.
    fn add_cookies(&self, name: &str, event: &Event<'_>) -> Option<()> {
        let id = event.read::<RequestEvent<HttpMessage>>()?.request_id;
        let headers = pairs(event.read::<HttpMessage>()?.headers);
        let cookies = headers.iter().filter(|(name, _)| name.ends_with("cookie")).cloned();
        if let Some(MonitoredRequest { exchange, .. }) = self.0.unfinished.lock().get_mut(&id) {
            match name.starts_with("request") {
                true => exchange.request_headers.extend(cookies),
                false => exchange.response_headers.extend(cookies),
            }
        }
        (self.0.report)(Monitored::Headers(headers));
        Some(())
    }

    fn keep(&self, id: String, request: MonitoredRequest) {
        let mut unfinished = self.0.unfinished.lock();
        unfinished.insert(id, request);
        if unfinished.len() > MAX_UNFINISHED {
            let oldest = unfinished.iter().min_by(|a, b| a.1.at_ms.total_cmp(&b.1.at_ms));
            let oldest = oldest.map(|(id, _)| id.clone()).and_then(|id| unfinished.remove(&id));
            drop(unfinished);
            oldest.into_iter().for_each(|request| self.report_request(request));
        }
    }

    pub(super) fn report_unfinished(&self) {
        let mut unfinished: Vec<_> =
            std::mem::take(&mut *self.0.unfinished.lock()).into_values().collect();
        unfinished.sort_by(|a, b| a.at_ms.total_cmp(&b.at_ms));
        unfinished.into_iter().for_each(|request| self.report_request(request));
    }

    fn report_request(&self, request: MonitoredRequest) {
        if self.is_tracing() || request.has_failed() {
            (self.0.report)(Monitored::Request(Box::new(request)));
        }
    }

    fn report_with_body(&self, mut request: MonitoredRequest, session: &CdpSession, id: &str) {
        let asset = request.asset_version();
        let is_repeat =
            asset.as_ref().is_some_and(|asset| self.0.reported_assets.lock().contains(asset));
        if !self.is_tracing() || is_repeat || KINDS_WITHOUT_BODY.contains(&&*request.exchange.kind)
        {
            return self.report_request(request);
        }
        let (monitor, reply) = (self.clone(), session.response_body(id));
        self.0.reads.spawn(async move {
            // `flush` waits longer, so that a request is reported even if its body never comes.
            let body = tokio::time::timeout(super::PAGE_TIMEOUT * 2 / 3, reply).await;
            request.response_body = body.ok().and_then(|body| body.ok()?.into_bytes());
            let asset = asset.filter(|_| request.response_body.is_some());
            monitor.report_request(request);
            monitor.0.reported_assets.lock().extend(asset);
        });
    }

    /// Reports an asset from before the tracing began, as if it were loaded now.
    pub(crate) fn adopt_asset(&self, exchange: &Exchange, session: &CdpSession, id: &str) {
        if !is_asset(exchange) || exchange.status != Some(200) {
            return;
        }
        let (tab, exchange) = (self.tab_of(session).unwrap_or_default(), exchange.clone());
        let request = MonitoredRequest { at_ms: now_ms(), tab, exchange, ..Default::default() };
        self.report_with_body(request, session, id);
    }
}

fn is_asset(exchange: &Exchange) -> bool {
    matches!(&*exchange.kind, "stylesheet" | "image" | "font")
}

fn pairs(headers: BTreeMap<String, String>) -> Vec<(String, String)> {
    headers.into_iter().map(|(name, value)| (name.to_lowercase(), value)).collect()
}
