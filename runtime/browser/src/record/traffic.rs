//! Notes the sites, writes and WebSocket messages of a recording.

use std::collections::HashMap;

use refrain_flow::SitePattern;
use refrain_flow::draft::{Millis, ObservedWrite};
use url::Url;

use super::Recorder;
use crate::{Paused, Purpose};

/// What a socket sends this soon after it opens is a greeting, or a subscription.
const GREETING_TIME: Millis = 1000;
/// A longer message is no heartbeat.
const HEARTBEAT_LENGTH: usize = 120;

pub(super) enum WireEvent {
    Request(Box<Paused>),
    Answer { id: String, status: u16 },
    Socket { id: String, url: String },
    Message { socket: String, text: String },
}

#[derive(Default)]
pub(super) struct Traffic {
    /// When a page last asked for anything but an image.
    pub last_request: Millis,
    /// The index of each write, by its id.
    writes: HashMap<String, usize>,
    /// When each socket opened.
    sockets: HashMap<String, Millis>,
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
            WireEvent::Socket { id, url } => {
                self.observed.uses_websocket = true;
                self.traffic.sockets.insert(id, at);
                url.replacen("ws", "http", 1).parse().iter().for_each(|url| self.note_site(url));
            }
            WireEvent::Message { socket, text } => {
                // A socket that a click has opened is there to send something.
                let is_greeting = self.traffic.sockets.get(&socket).is_some_and(|opened| {
                    let is_on_load = self
                        .observed
                        .pages
                        .last()
                        .is_some_and(|(loaded, _)| *loaded >= self.steps.last_input());
                    is_on_load && at < opened + GREETING_TIME
                });
                if !is_greeting && !is_heartbeat(&text) && !self.panel.is_paused() {
                    self.observed.messages.push(at);
                }
            }
        }
    }

    fn note_request(
        &mut self,
        at: Millis,
        Paused { id, request, purpose, redirected_from }: Paused,
    ) {
        if !request.header("accept").is_some_and(|kinds| kinds.starts_with("image/")) {
            self.traffic.last_request = at;
        }
        if request.has_safe_method() {
            // A preflight only asks whether a write may follow.
            if request.method != "OPTIONS" {
                self.note_site(&request.url);
            }
        } else if !self.panel.is_paused() && SitePattern::of(&request.url).is_some() {
            let before = redirected_from.and_then(|id| self.traffic.writes.get(&id));
            let is_hop = before.is_some_and(|index| {
                self.observed.writes[*index].request.url.origin() == request.url.origin()
            });
            if matches!(purpose, Purpose::Navigation | Purpose::Frame) {
                self.note_site(&request.url);
            }
            self.traffic.writes.insert(id, self.observed.writes.len());
            self.observed.writes.push(ObservedWrite {
                at,
                request,
                answer: None,
                is_beacon: purpose == Purpose::Beacon,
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

fn is_heartbeat(message: &str) -> bool {
    let is_beat = |word: &str| {
        ["ping", "pong", "heartbeat", "keepalive"]
            .iter()
            .any(|beat| word.eq_ignore_ascii_case(beat))
    };
    let is_code = message.len() <= 2 && !message.contains(char::is_alphabetic);
    is_code
        || (message.len() <= HEARTBEAT_LENGTH
            && message.split(|character: char| !character.is_alphabetic()).any(is_beat))
}
