//! Serves the recording's responses to a rehearsal, and notes where the requests differ.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};
use std::sync::LazyLock;

use parking_lot::Mutex;
use refrain_browser::{Paused, Purpose, Response, SavedExchange};
use refrain_language::Request;
use refrain_recorder::draft::Millis;
use regex::Regex;

use super::queries::{Query, RecordedQuery, Sent};
use crate::har::fit_headers;

/// Values that differ on every load: tokens, call ids, times and multipart boundaries.
static VOLATILE: LazyLock<Regex> = LazyLock::new(|| {
    let kinds = [
        r"[0-9a-fA-F]{8}(-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}",
        r"\d\d?(:|%3A)\d\d(:|%3A)\d\d(\.\d+)?",
        r#""id": ?\d+"#,
        r"[A-Za-z0-9]{20,}|[0-9]{9,}|[0-9]\.[0-9]{5,}",
    ];
    Regex::new(&kinds.join("|")).expect("it is a regular expression")
});

pub(crate) struct MockServer {
    /// By method and address without the query.
    saved: HashMap<String, Vec<Saved>>,
    pub(super) queries: Vec<RecordedQuery>,
    state: Mutex<AttemptState>,
}

struct Saved {
    exchange: SavedExchange,
    data: String,
}

#[derive(Default)]
struct AttemptState {
    step_times: Vec<Millis>,
    step: u32,
    /// The time of the exchange that was served last.
    latest: Millis,
    used: HashSet<(String, usize)>,
    findings: Findings,
}

/// Each problem is the first of its kind, with its step.
#[derive(Default)]
pub(super) struct Findings {
    /// A request that the recording made, and whose response was not kept.
    pub gap: Option<(u32, String)>,
    /// A request that the recording never made.
    pub stray: Option<(u32, String)>,
    /// A write with other data than the recording's.
    pub different: Option<(u32, String)>,
    pub queries: Sent,
}

impl MockServer {
    pub(super) fn new(exchanges: Vec<SavedExchange>) -> Self {
        let queries = exchanges.iter().filter(|own| own.method == "GET").map(|own| RecordedQuery {
            query: query_of(&own.url),
            at: own.at,
            is_for_data: own
                .response
                .header("content-type")
                .is_some_and(|kind| kind.contains("json")),
        });
        let queries = queries.collect();
        let mut saved = HashMap::<_, Vec<_>>::new();
        for exchange in exchanges {
            let data = data_of(&exchange.url, exchange.body.as_deref().unwrap_or_default());
            let key = key_of(&exchange.method, &exchange.url);
            saved.entry(key).or_default().push(Saved { exchange, data });
        }
        Self { saved, queries, state: Mutex::default() }
    }

    /// Begins an attempt, with the time at which each of its steps began in the recording.
    pub(super) fn begin(&self, step_times: Vec<Millis>) {
        *self.state.lock() = AttemptState { step_times, ..AttemptState::default() };
    }

    pub(super) fn reach(&self, step: u32) {
        self.state.lock().step = step;
    }

    pub(super) fn end(&self) -> Findings {
        std::mem::take(&mut self.state.lock().findings)
    }

    pub fn answer(
        &self,
        Paused { request, is_asset, purpose, .. }: &Paused,
        is_write: bool,
    ) -> Option<Response> {
        let mut state = self.state.lock();
        let key = key_of(&request.method, request.url.as_str());
        let finding = (state.step, format!("{} {}", request.method, request.url.path()));
        let is_code = [".js", ".mjs", ".css", ".wasm"].iter().any(|end| key.ends_with(end));
        let Some(candidates) = self.saved.get(&key) else {
            // The recording may have loaded a script from the cache, and may lack assets and
            // preflights.
            match (is_code, *is_asset || request.method == "OPTIONS") {
                (true, _) => drop(state.findings.gap.get_or_insert(finding)),
                (false, false) => drop(state.findings.stray.get_or_insert(finding)),
                (false, true) => {}
            }
            return None;
        };
        if request.method == "GET" && !is_asset {
            state.findings.queries.push((finding.0, query_of(request.url.as_str())));
        }
        let data = data_of(request.url.as_str(), &String::from_utf8_lossy(&request.body().bytes));
        let index = state.choose(&key, candidates, request.url.as_str(), &data)?;
        let Saved { exchange, data: recorded } = &candidates[index];
        let is_other = *recorded != data || (is_write && state.is_early(&key, candidates, index));
        state.used.insert((key, index));
        state.latest = exchange.at;
        if is_write && exchange.body.is_some() && !request.body().is_partial && is_other {
            state.findings.different.get_or_insert(finding.clone());
        }
        let is_empty = matches!(&*request.method, "OPTIONS" | "HEAD");
        // A missing response is harmless for a long poll, but not for a write or a navigation.
        let is_missed = match exchange.response.status {
            0 => is_write || *purpose == Purpose::Navigation,
            _ => !exchange.is_whole && !is_empty && (is_code || !is_asset),
        };
        if is_missed {
            state.findings.gap.get_or_insert(finding);
        }
        let Response { status, headers, body } = exchange.response.clone();
        (status != 0).then(|| Response { status, headers: fit_headers(headers), body })
    }
}

/// For a saved test, where an exchange's time is the number of writes before it.
impl MockServer {
    pub fn by_writes(exchanges: Vec<SavedExchange>, writes: u64) -> Self {
        let server = Self::new(exchanges);
        server.begin((0..=writes).collect());
        server
    }

    /// From here on, it prefers the responses that followed the write that it has just answered.
    pub fn move_past_latest(&self) {
        let mut state = self.state.lock();
        state.step = state.step.max(state.latest as u32 + 2);
    }

    /// Whether it would answer with the response to another query or body at this address.
    pub fn has_only_others_like(&self, request: &Request) -> bool {
        let data = data_of(request.url.as_str(), &String::from_utf8_lossy(&request.body().bytes));
        let candidates = self.saved.get(&key_of(&request.method, request.url.as_str()));
        candidates.is_some_and(|all| all.iter().all(|own| own.data != data))
    }
}

impl AttemptState {
    /// When the current step began and ended in the recording.
    fn span(&self) -> (Millis, Millis) {
        let began = self.step_times.get((self.step as usize).saturating_sub(1)).copied();
        let began = began.unwrap_or_default();
        (began, self.step_times.iter().find(|at| **at > began).copied().unwrap_or(Millis::MAX))
    }

    /// Whether the chosen exchange is a later step's, although this step has one of its own left.
    fn is_early(&self, key: &str, candidates: &[Saved], chosen: usize) -> bool {
        let (began, ended) = self.span();
        let is_left = |(index, own): (usize, &Saved)| {
            (began..ended).contains(&own.exchange.at) && !self.used.contains(&(key.into(), index))
        };
        candidates[chosen].exchange.at >= ended && candidates.iter().enumerate().any(is_left)
    }

    /// Picks the most similar exchange, preferring an unused one from this step, then the latest
    /// before it.
    fn choose(&self, key: &str, candidates: &[Saved], url: &str, data: &str) -> Option<usize> {
        let (began, ended) = self.span();
        let wanted = words(data);
        let is_known = candidates.iter().any(|own| own.data == data);
        let rank = |(index, Saved { exchange, data: own }): (usize, &Saved)| {
            let unlike = match is_known {
                true => usize::from(own != data),
                false => words(own).symmetric_difference(&wanted).count(),
            };
            let is_fresh = !self.used.contains(&(key.to_owned(), index));
            let timeliness = match exchange.at {
                at if at >= ended => (2, index),
                at if at >= began && is_fresh => (0, index),
                _ => (1, candidates.len() - index),
            };
            let is_answered = exchange.response.status != 0;
            let is_other_path = path_of(&exchange.url) != path_of(url);
            (unlike, is_other_path, Reverse(is_answered), timeliness, index)
        };
        candidates.iter().enumerate().map(rank).min().map(|(.., index)| index)
    }
}

fn path_of(url: &str) -> &str {
    url.split(['?', '#']).next().unwrap_or_default()
}

fn key_of(method: &str, url: &str) -> String {
    format!("{method} {}", VOLATILE.replace_all(path_of(url), "#"))
}

fn data_of(url: &str, body: &str) -> String {
    let query = url.split('#').next().and_then(|url| url.split_once('?')).unwrap_or_default().1;
    VOLATILE.replace_all(&format!("{query} {body}"), "#").into_owned()
}

fn query_of(url: &str) -> Query {
    let query = data_of(url, "");
    // A cache buster may have no name.
    let fields = url::form_urlencoded::parse(query.trim_end().as_bytes()).map(|(name, value)| {
        if value.is_empty() { (String::new(), name.into()) } else { (name.into(), value.into()) }
    });
    let path = url::Url::parse(url).map(|url| url.path().to_owned()).unwrap_or_default();
    Query { endpoint: key_of("GET", url), path, fields: fields.collect() }
}

fn words(data: &str) -> HashSet<&str> {
    data.split(|one: char| !one.is_alphanumeric()).collect()
}
