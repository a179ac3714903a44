//! Notes the sites, writes and WebSocket messages of a recording.

use std::collections::HashMap;

use refrain_language::SitePattern;
use refrain_recorder::draft::{Millis, ObservedWrite};
use url::Url;

use super::Recorder;
use crate::interceptor::{Paused, Purpose};

/// A larger message is noted by its time alone.
const MAX_MESSAGE: usize = 1 << 20;
/// The longest time from a page's unloading to its window's closing.
const CLOSING_TIME: Millis = 3000;
/// A page's report can arrive this much later than the request that followed it.
const REPORT_DELAY: Millis = 150;

pub(crate) enum NetworkEvent {
    Request(Box<Paused>),
    Answer { id: String, status: u16 },
    Socket(Url),
}

#[derive(Default)]
pub(crate) struct RequestTracker {
    /// When a page last asked for anything but an image.
    pub last_request: Millis,
    /// The index of each request in `writes`, by its id.
    writes: HashMap<String, usize>,
    /// When each tab's page began to leave, unless another has come since.
    pub leaving: HashMap<String, Millis>,
    closings: Vec<std::ops::RangeInclusive<Millis>>,
}

impl Recorder<'_> {
    pub(super) fn on_network(&mut self, at: Millis, event: NetworkEvent) {
        match event {
            NetworkEvent::Request(paused) => self.note_request(at, *paused),
            NetworkEvent::Answer { id, status } => {
                if let Some(index) = self.requests.writes.get(&id) {
                    self.observed.writes[*index].answer = Some((status, at));
                }
            }
            NetworkEvent::Socket(url) => self.note_socket(&url),
        }
    }

    pub(super) fn note_socket(&mut self, url: &Url) {
        self.observed.uses_websocket = true;
        url.as_str().replacen("ws", "http", 1).parse().iter().for_each(|url| self.note_site(url));
    }

    /// What a page sends as its window closes belongs to no step.
    pub(super) fn note_closed_window(&mut self, tab: &str, at: Millis) {
        let began = self.requests.leaving.remove(tab).filter(|began| at <= began + CLOSING_TIME);
        let Some(began) = began.map(|began| began - REPORT_DELAY) else { return };
        if began > self.steps.last_input() + REPORT_DELAY {
            self.requests.closings.push(began..=at + REPORT_DELAY);
        }
    }

    /// Returns whether one of them may have changed something.
    pub(super) fn forget_requests_since(&mut self, time: Millis) -> bool {
        let kept = self.observed.writes.partition_point(|write| write.at < time);
        self.requests.writes.retain(|_, index| *index < kept);
        self.observed.messages.retain(|at| *at < time);
        let mut forgotten = self.observed.writes.drain(kept..);
        forgotten.any(|write| !write.request.has_safe_method() && !write.is_beacon)
    }

    pub(super) fn mark_closing_writes(&mut self) {
        let is_closing = |at| self.requests.closings.iter().any(|closing| closing.contains(&at));
        let writes = self.observed.writes.iter_mut().filter(|write| is_closing(write.at));
        writes.for_each(|write| write.is_beacon |= !write.request.has_safe_method());
    }

    fn note_request(
        &mut self,
        at: Millis,
        Paused { id, request, purpose, redirected_from, is_asset }: Paused,
    ) {
        let (is_safe, is_message) = (request.has_safe_method(), request.is_message());
        if !is_message && !request.header("accept").is_some_and(|kinds| kinds.starts_with("image/"))
        {
            self.requests.last_request = at;
        }
        // A preflight only asks whether a write may follow.
        if request.method == "OPTIONS" || self.panel.is_paused() {
            return;
        }
        if is_safe || matches!(purpose, Purpose::Navigation | Purpose::Frame) {
            self.note_site(&request.url);
        }
        if is_message && request.body().bytes.len() > MAX_MESSAGE {
            self.observed.messages.push(at);
        } else if !(is_safe && is_asset) && SitePattern::of(&request.url).is_some() {
            let before = redirected_from.and_then(|id| self.requests.writes.get(&id));
            let is_hop = before.is_some_and(|index| {
                is_safe || self.observed.writes[*index].request.url.origin() == request.url.origin()
            });
            let is_beacon = purpose == Purpose::Beacon;
            self.requests.writes.insert(id, self.observed.writes.len());
            let write = ObservedWrite { at, request, answer: None, is_beacon, is_hop };
            self.observed.writes.push(write);
        }
    }

    pub(super) fn note_site(&mut self, url: &Url) {
        let sites = &mut self.observed.sites;
        let site = SitePattern::of(url).filter(|_| !self.panel.is_paused());
        sites.extend(site.filter(|site| !sites.contains(site)));
    }
}
