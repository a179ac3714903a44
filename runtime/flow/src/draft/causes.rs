//! Judges why each write was sent. In doubt, it is its step's own, and a person is asked.

use std::collections::{HashMap, HashSet};

use super::names::has_word;
use super::writes::{Shape, expected_status, shapes};
use super::{Cause, Choice, Millis, Observed, ObservedWrite, Proposal};
use crate::graphql;

/// A write this soon after input, or after the answer to the step's last write, comes of it.
const PROMPT: Millis = 1500;
/// A write that is later than this, and that does nothing drastic, comes of no step.
const LATEST: Millis = 8000;

const DESTRUCTIVE: &[&str] = &[
    "delete",
    "remove",
    "destroy",
    "purge",
    "erase",
    "revoke",
    "cancel",
    "close",
    "deactivate",
    "pay",
    "payment",
    "purchase",
    "checkout",
    "order",
    "orders",
    "transfer",
    "send",
    "publish",
];
const SIGNING_IN: &[&str] = &["login", "signin", "logon", "logout", "signout", "authenticate"];
/// These sign in only when a secret was typed for them.
const PROVING: &[&str] = &[
    "session",
    "sessions",
    "auth",
    "token",
    "otp",
    "totp",
    "2fa",
    "mfa",
    "twofactor",
    "challenge",
];
const HOUSEKEEPING: &[&str] = &["heartbeat", "keepalive", "ping", "poll", "presence"];
const FOLLOWING_UP: &[&str] =
    &["redirect", "refresh", "render", "preview", "search", "list", "count"];
const MEASURING: &[&str] = &["analytics", "telemetry", "beacon", "rum", "pageview"];
/// These mean measuring only on someone else's site.
const MEASURING_ELSEWHERE: &[&str] = &[
    "collect",
    "track",
    "tracking",
    "metrics",
    "stats",
    "log",
    "logs",
    "envelope",
    "ingest",
    "sentry",
    "segment",
    "mixpanel",
    "amplitude",
    "hotjar",
    "doubleclick",
    "posthog",
    "plausible",
    "matomo",
];

/// How a write stands in time to the step before it.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Timing {
    Prompt,
    /// It waited for the answer to another of the step's writes.
    Chained,
    /// A page sent it as it loaded.
    OnLoad,
    Late,
    Unprompted,
}

pub(super) fn proposals(observed: &Observed) -> Vec<Proposal> {
    let endpoints = graphql_paths(observed);
    let writes: Vec<_> = observed
        .writes
        .iter()
        .filter(|write| !graphql::is_query(&write.request, &endpoints))
        .collect();
    let shapes = shapes(observed, &writes);
    let timings = timings(observed, &writes);
    let mut sightings: HashMap<&Shape, (usize, bool)> = HashMap::new();
    for (shape, timing) in shapes.iter().zip(&timings) {
        let (count, came_late) = sightings.entry(shape).or_default();
        *count += 1;
        *came_late |= matches!(timing, Timing::Late | Timing::Unprompted);
    }
    let causes: Vec<_> = (0..writes.len())
        .map(|index| {
            let is_periodic = matches!(sightings[&shapes[index]], (2.., true));
            cause(observed, writes[index], &shapes[index], timings[index], is_periodic)
        })
        .collect();
    let gated: HashSet<_> = shapes
        .iter()
        .zip(&causes)
        .filter(|(_, cause)| **cause == Cause::Step)
        .map(|(shape, _)| shape)
        .collect();

    let mut proposals: Vec<Proposal> = Vec::new();
    for ((write, shape), cause) in writes.iter().zip(&shapes).zip(causes) {
        let choice = match cause {
            Cause::Step => Choice::Ask,
            Cause::Analytics => Choice::Drop,
            _ => Choice::Pass,
        };
        // What a gate lists is held everywhere else, so another step needs a ticket of its own for it.
        let cause =
            if choice == Choice::Pass && gated.contains(shape) { Cause::Step } else { cause };
        if cause == Cause::Step && write.is_hop {
            continue;
        }
        let step = observed
            .step_at(write.at)
            .filter(|_| !matches!(cause, Cause::Background | Cause::Analytics));
        let shape = Some(Shape {
            status: expected_status(write).filter(|_| cause == Cause::Step),
            ..shape.clone()
        });
        let answered = write.answer.map_or(write.at, |(_, at)| at);
        match proposals
            .iter_mut()
            .find(|other| other.shape == shape && (other.step == step || cause != Cause::Step))
        {
            Some(earlier) => (earlier.times, earlier.answered) = (earlier.times + 1, answered),
            None => proposals.push(Proposal { choice, cause, step, shape, times: 1, answered }),
        }
    }
    proposals.extend(message_proposals(observed));
    proposals
}

/// The paths that took a GraphQL query, and that the gate would not know by their names.
pub(super) fn graphql_paths(observed: &Observed) -> Vec<String> {
    let mut paths = Vec::new();
    for ObservedWrite { request, .. } in &observed.writes {
        let path = request.url.path().to_owned();
        if !graphql::is_query(request, &paths)
            && !observed.secrets.are_in(&path)
            && graphql::is_query(request, std::slice::from_ref(&path))
        {
            paths.push(path);
        }
    }
    paths
}

fn timings(observed: &Observed, writes: &[&ObservedWrite]) -> Vec<Timing> {
    let mut last_answers: HashMap<usize, Millis> = HashMap::new();
    let timing = |write: &&ObservedWrite| {
        let Some(index) = observed.step_at(write.at) else { return Timing::Unprompted };
        let step = &observed.steps[index];
        let is_within = |since: Millis, limit| write.at <= since + limit;
        let loaded =
            observed.pages.iter().map(|(at, _)| *at).rfind(|at| (step.at..=write.at).contains(at));
        let timing = match last_answers.get(&index) {
            _ if loaded.is_some_and(|at| is_within(at, PROMPT)) => Timing::OnLoad,
            _ if loaded.is_some() || !step.is_input() => Timing::Unprompted,
            Some(answered) if *answered <= write.at && is_within(*answered, PROMPT) => {
                Timing::Chained
            }
            _ if is_within(step.until, PROMPT) => Timing::Prompt,
            _ if is_within(step.until, LATEST) => Timing::Late,
            _ => Timing::Unprompted,
        };
        // A poll that follows its own answer must not stay its step's for ever.
        if let (Timing::Prompt, Some((_, answered)), false) =
            (timing, write.answer, write.is_beacon)
        {
            last_answers.insert(index, answered);
        }
        timing
    };
    writes.iter().map(timing).collect()
}

fn cause(
    observed: &Observed,
    write: &ObservedWrite,
    shape: &Shape,
    timing: Timing,
    is_periodic: bool,
) -> Cause {
    let says = |words| {
        has_word(&shape.path, words)
            || has_word(&shape.conditions, words)
            || has_word(&shape.method, words)
    };
    let step = observed.step_at(write.at);
    if write.is_beacon || is_analytics(observed, write, shape) {
        return Cause::Analytics;
    }
    if says(DESTRUCTIVE) && step.is_some() && !ends_in(shape, SIGNING_IN) {
        return Cause::Step;
    }
    // Such as an editor's layout, saved with the time as its query to defeat caches.
    let is_stamped =
        write.request.url.query().is_some_and(|query| {
            query.len() == 13 && query.bytes().all(|byte| byte.is_ascii_digit())
        });
    let is_layout =
        is_stamped && shape.method == "PUT" && says(&["workspace", "workspaces", "layout"]);
    match timing {
        _ if ends_in(shape, HOUSEKEEPING) || is_layout || is_periodic => Cause::Background,
        Timing::Unprompted => Cause::Background,
        _ if step.is_some_and(|step| is_sign_in(observed, step, shape, timing)) => Cause::SignIn,
        Timing::OnLoad if step.is_some_and(|step| observed.steps[step].is_input()) => {
            Cause::FollowUp
        }
        Timing::OnLoad => Cause::Background,
        Timing::Chained if ends_in(shape, FOLLOWING_UP) => Cause::FollowUp,
        _ => Cause::Step,
    }
}

/// Whether the last segment of the path, or the operation, has one of these words.
fn ends_in(shape: &Shape, words: &[&str]) -> bool {
    let last = shape.path.rsplit('/').find(|segment| !matches!(*segment, "" | "*"));
    last.into_iter().chain(shape.operation.as_deref()).any(|text| has_word(text, words))
}

fn is_analytics(observed: &Observed, write: &ObservedWrite, shape: &Shape) -> bool {
    let owner = |url: &url::Url| {
        url.domain().and_then(psl::domain_str).or(url.host_str()).map(str::to_owned)
    };
    let is_elsewhere = !observed
        .pages
        .iter()
        .map(|(_, page)| page)
        .chain([&observed.start])
        .any(|page| owner(page) == owner(&write.request.url));
    let address = format!("{}{}", shape.site, shape.path);
    let measures_elsewhere =
        is_elsewhere && (has_word(&address, MEASURING) || has_word(&address, MEASURING_ELSEWHERE));
    shape.method == "POST"
        && (measures_elsewhere
            || ends_in(shape, MEASURING)
            || (has_word(&shape.path, MEASURING)
                && ends_in(shape, &["event", "events", "collect", "track"])))
}

fn is_sign_in(observed: &Observed, index: usize, shape: &Shape, timing: Timing) -> bool {
    let step = &observed.steps[index];
    let page_began =
        observed.pages.iter().map(|(at, _)| *at).rfind(|at| *at <= step.at).unwrap_or_default();
    let form = observed.steps[..=index]
        .iter()
        .rev()
        .take(4)
        .take_while(|earlier| earlier.at >= page_began);
    let secrets: Vec<_> = form.filter(|earlier| earlier.action.secret().is_some()).collect();
    let has_proof = matches!(&secrets[..], [only] if !only.field.is_new);
    let label = step.action.target().and_then(|target| target.text.as_deref()).unwrap_or_default();
    let is_labelled = timing == Timing::Prompt && has_word(label, SIGNING_IN);
    ends_in(shape, SIGNING_IN)
        || (has_proof
            && (is_labelled || ends_in(shape, PROVING) || has_word(&shape.path, SIGNING_IN)))
}

fn message_proposals(observed: &Observed) -> Vec<Proposal> {
    let sender = |at: &Millis| {
        observed.step_at(*at).filter(|index| {
            observed.steps[*index].is_input() && *at <= observed.steps[*index].until + PROMPT
        })
    };
    let mut senders: Vec<_> = observed.messages.iter().filter_map(sender).collect();
    senders.dedup();
    let proposal = |step| Proposal {
        choice: Choice::Ask,
        cause: Cause::Step,
        step: Some(step),
        shape: None,
        times: 1,
        answered: 0,
    };
    senders.into_iter().map(proposal).collect()
}
