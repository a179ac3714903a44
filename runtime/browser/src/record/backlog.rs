//! Remembers what a session's page sent as it loaded. A recording may begin later, and its
//! replay will begin by loading that page.

use std::sync::{Arc, OnceLock};

use refrain_language::http::pattern::{Meaning, Signature};
use refrain_language::{Request, SitePattern};
use refrain_recorder::draft::{Millis, ObservedWrite};
use url::Url;

use super::Recorder;
use crate::interceptor::{Outcome, Paused, Purpose, Watcher};

const MAX_REQUESTS: usize = 300;
const MAX_BODY: usize = 64 << 10;

#[derive(Default)]
pub(crate) struct Backlog {
    page: Option<url::Origin>,
    /// Requests after input may be caused by that input, and not by the load.
    pub has_had_input: bool,
    /// Each with its status, and whether it is a beacon.
    requests: Vec<(Request, Arc<OnceLock<u16>>, bool)>,
    sites: Vec<SitePattern>,
}

struct StatusKeeper(Arc<OnceLock<u16>>);

impl Watcher for StatusKeeper {
    fn settled(self: Box<Self>, outcome: &Outcome) {
        if let Outcome::Answered(response) = outcome {
            self.0.get_or_init(|| response.status);
        }
    }
}

impl Backlog {
    /// If it keeps the request, it returns a watcher that notes the status.
    pub fn note(&mut self, Paused { request, purpose, .. }: &Paused) -> Option<Box<dyn Watcher>> {
        if *purpose == Purpose::Navigation {
            *self = Self { page: Some(request.url.origin()), ..Self::default() };
            return None;
        }
        if request.has_safe_method() {
            let is_wanted =
                |site: &SitePattern| !self.sites.contains(site) && self.sites.len() < MAX_REQUESTS;
            let site = SitePattern::of(&request.url)
                .filter(is_wanted)
                .filter(|_| request.method != "OPTIONS");
            self.sites.extend(site);
            return None;
        }
        // Reads count even after input, as a single-page app changes pages without a load.
        let reads = |call: &Request| Signature::of(call, &|_| false).meaning() == Meaning::Reads;
        let is_kept = self.requests.len() < MAX_REQUESTS
            && request.body().bytes.len() <= MAX_BODY
            && (!self.has_had_input || request.calls().iter().all(reads));
        let status = is_kept.then(Arc::default)?;
        self.requests.push((request.clone(), Arc::clone(&status), *purpose == Purpose::Beacon));
        Some(Box::new(StatusKeeper(status)))
    }
}

impl Recorder<'_> {
    /// Takes in what the first page has done so far, as if it had loaded at this time.
    pub fn adopt_backlog(&mut self, at: Millis, backlog: &Backlog, sockets: &[Url]) {
        let start = self.observed.start.clone();
        sockets.iter().for_each(|socket| self.note_socket(socket));
        if backlog.page != Some(start.origin()) {
            return;
        }
        self.observed.pages.push((at, start));
        self.observed.sites.extend(backlog.sites.iter().cloned());
        self.observed.writes.extend(backlog.requests.iter().map(|(request, status, is_beacon)| {
            ObservedWrite {
                at,
                request: request.clone(),
                answer: status.get().map(|status| (*status, at)),
                is_beacon: *is_beacon,
                is_hop: false,
            }
        }));
    }
}
