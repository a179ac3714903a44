//! Notes the sites, writes and WebSocket messages of a recording.

use std::collections::HashMap;

use refrain_language::SitePattern;
use refrain_recorder::draft::{Millis, ObservedWrite};
use url::Url;

use super::Recorder;
use crate::{Paused, Purpose};

/// A larger message is noted by its time alone.
const MAX_MESSAGE: usize = 1 << 20;
/// A window's close follows this soon on what its page does as it leaves.
const CLOSING_TIME: Millis = 3000;
/// A page's report can be heard after the request that it made next.
const REPORT_DELAY: Millis = 150;

pub(super) enum WireEvent {
    Request(Box<Paused>),
    Answer { id: String, status: u16 },
    Socket(Url),
}

#[derive(Default)]
pub(super) struct Traffic {
    /// When a page last asked for anything but an image.
    pub last_request: Millis,
    /// The index of each request in `writes`, by its id.
    writes: HashMap<String, usize>,
    /// When each tab's page began to leave, unless another has come since.
    pub leaving: HashMap<String, Millis>,
    closings: Vec<std::ops::RangeInclusive<Millis>>,
}

impl Recorder<'_> {
    pub(super) fn hear_wire(&mut self, at: Millis, event: WireEvent) {
        match event {
            WireEvent::Request(paused) => self.note_request(at, *paused),
            WireEvent::Answer { id, status } => {
                if let Some(index) = self.traffic.writes.get(&id) {
                    self.observed.writes[*index].answer = Some((status, at));
                }
            }
            WireEvent::Socket(url) => self.note_socket(&url),
        }
    }

    pub(super) fn note_socket(&mut self, url: &Url) {
        self.observed.uses_websocket = true;
        url.as_str().replacen("ws", "http", 1).parse().iter().for_each(|url| self.note_site(url));
    }

    /// What a page sends as its window closes belongs to no step.
    pub(super) fn note_closed_window(&mut self, tab: &str, at: Millis) {
        let began = self.traffic.leaving.remove(tab).filter(|began| at <= began + CLOSING_TIME);
        let Some(began) = began.map(|began| began - REPORT_DELAY) else { return };
        if began > self.steps.last_input() + REPORT_DELAY {
            self.traffic.closings.push(began..=at + REPORT_DELAY);
        }
    }

    pub(super) fn disown_last_words(&mut self) {
        let is_closing = |at| self.traffic.closings.iter().any(|closing| closing.contains(&at));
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
            self.traffic.last_request = at;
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
            let before = redirected_from.and_then(|id| self.traffic.writes.get(&id));
            let is_hop = before.is_some_and(|index| {
                is_safe || self.observed.writes[*index].request.url.origin() == request.url.origin()
            });
            let is_beacon = purpose == Purpose::Beacon;
            self.traffic.writes.insert(id, self.observed.writes.len());
            self.observed.writes.push(ObservedWrite {
                at,
                request,
                answer: None,
                is_beacon,
                is_hop,
            });
        }
    }

    pub(super) fn note_site(&mut self, url: &Url) {
        let sites = &mut self.observed.sites;
        sites.extend(
            SitePattern::of(url).filter(|site| !sites.contains(site) && !self.panel.is_paused()),
        );
    }
}
