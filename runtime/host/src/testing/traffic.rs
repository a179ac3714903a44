//! Follows the requests of a run that is being saved as a test, or that is one.

use std::sync::{Arc, OnceLock};

use parking_lot::Mutex;
use refrain_browser::{Outcome, Paused, Purpose, Response, Watcher};
use refrain_gate::Authority;
use refrain_language::http::pattern::Signature;
use refrain_language::{Body, Code, Error, Request, Result};

use super::player::Player;
use crate::store::Inputs;
use crate::{Masker, now_ms};

const MAX_BYTES: usize = 256 << 20;
const MAX_EXCHANGES: usize = 20_000;

/// Takes secrets, and perhaps tokens, out of bytes.
pub(super) type Clean<'a> = &'a dyn Fn(&[u8]) -> Vec<u8>;

#[derive(Default)]
pub(crate) struct Traffic {
    /// Set in a test, which it answers in the site's place.
    pub(super) player: Option<Player>,
    start: OnceLock<Start>,
    log: Mutex<Log>,
}

pub(super) struct Start {
    pub inputs: Inputs,
    pub masker: Arc<Masker>,
}

#[derive(Default)]
struct Log {
    /// `None` for a request that never left.
    exchanges: Vec<Option<Exchange>>,
    bytes: usize,
}

pub(super) struct Exchange {
    pub request: Request,
    /// Its status is 0 if none came.
    pub response: Response,
    /// What let it out, if it is a write that a test compares.
    pub write: Option<Authority>,
    /// Of the macro's call during which it was made.
    pub position: u32,
    /// That call has a gate.
    pub is_gated: bool,
    pub at_ms: u64,
}

impl Traffic {
    pub(super) fn played_by(player: Player) -> Self {
        Self { player: Some(player), ..Self::default() }
    }

    pub fn is_played(&self) -> bool {
        self.player.is_some()
    }

    /// A test's run gets the time of the run that was saved.
    pub fn begin(&self, inputs: &mut Inputs, masker: &Arc<Masker>) {
        self.player.iter().for_each(|player| player.set_time(inputs));
        self.start.get_or_init(|| Start { inputs: inputs.clone(), masker: masker.clone() });
    }

    pub fn answer(&self, paused: &Paused, authority: Option<Authority>) -> Option<Response> {
        self.player.as_ref()?.answer(paused, authority, self.start.get()?)
    }

    /// Notes a request that the gate has let out. The watcher takes its outcome.
    pub fn watch(
        self: &Arc<Self>,
        paused: &Paused,
        authority: Option<Authority>,
        (position, is_gated): (u32, bool),
    ) -> Option<Box<dyn Watcher>> {
        let (mut log, request) = (self.log.lock(), &paused.request);
        log.bytes += request.body().bytes.len();
        if log.is_full() || request.is_message() {
            return None;
        }
        log.exchanges.push(Some(Exchange {
            request: request.clone(),
            response: Response::default(),
            write: authority.filter(|authority| is_compared(paused, *authority)),
            position,
            is_gated,
            at_ms: now_ms(),
        }));
        Some(Box::new(Pending { traffic: self.clone(), index: log.exchanges.len() - 1 }))
    }

    pub(super) fn finish(&self) -> Result<(&Start, Vec<Exchange>)> {
        let log = std::mem::take(&mut *self.log.lock());
        if log.is_full() {
            let limit = format!("{MAX_EXCHANGES} requests, with {} MB in all", MAX_BYTES >> 20);
            return Err(Error::new(Code::Limit, format!("a test holds at most {limit}")));
        }
        let start =
            self.start.get().ok_or_else(|| Error::input("the run was not made on this machine"))?;
        Ok((start, log.exchanges.into_iter().flatten().collect()))
    }
}

impl Log {
    fn is_full(&self) -> bool {
        self.bytes > MAX_BYTES || self.exchanges.len() >= MAX_EXCHANGES
    }
}

/// A page sends heartbeats and beacons by the clock, so an allowed one says nothing of the macro.
pub(super) fn is_compared(paused: &Paused, authority: Authority) -> bool {
    let is_noise = || {
        paused.purpose == Purpose::Beacon
            || Signature::of(&paused.request, &|_| false).is_housekeeping()
    };
    authority.is_once() || (authority == Authority::Allowed && !is_noise())
}

struct Pending {
    traffic: Arc<Traffic>,
    index: usize,
}

impl Watcher for Pending {
    fn wants_body(&self) -> bool {
        true
    }

    fn wants_cookies(&self) -> bool {
        !self.traffic.is_played()
    }

    fn settled(self: Box<Self>, outcome: &Outcome) {
        let Log { exchanges, bytes } = &mut *self.traffic.log.lock();
        match (exchanges.get_mut(self.index), outcome) {
            (Some(unsent), Outcome::NotSent(_)) => *unsent = None,
            (Some(Some(exchange)), Outcome::Answered(response)) if !self.traffic.is_played() => {
                *bytes += response.body.len();
                if *bytes <= MAX_BYTES {
                    exchange.response = response.clone();
                }
            }
            _ => {}
        }
    }
}

impl Exchange {
    pub fn cleaned(&self, clean: Clean<'_>) -> Result<Self> {
        let Response { status, headers, body } = &self.response;
        let response =
            Response { status: *status, headers: clean_headers(headers, clean), body: clean(body) };
        Ok(Self { request: clean_request(&self.request, clean)?, response, ..*self })
    }
}

pub(super) fn clean_text(text: &str, clean: Clean<'_>) -> String {
    String::from_utf8_lossy(&clean(text.as_bytes())).into_owned()
}

fn clean_headers(headers: &[(String, String)], clean: Clean<'_>) -> Vec<(String, String)> {
    headers.iter().map(|(name, value)| (name.clone(), clean_text(value, clean))).collect()
}

pub(super) fn clean_request(request: &Request, clean: Clean<'_>) -> Result<Request> {
    let url = clean_text(request.url.as_str(), clean).parse().map_err(|_| {
        Error::new(Code::Secret, "a secret is a part of a site's address, which a test must keep")
    })?;
    let body = Body { bytes: clean(&request.body().bytes), is_partial: request.body().is_partial };
    Ok(Request::new(&request.method, url, clean_headers(&request.headers, clean), body))
}
