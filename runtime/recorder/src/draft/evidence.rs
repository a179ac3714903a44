//! Classifies each call by its purpose. An unclear call counts as a commit, and so gets a gate.

use std::collections::{HashMap, HashSet};

use refrain_language::SiteRules;
use refrain_language::http::pattern::{Meaning, Signature};
use refrain_language::http::request::MessageCause;
use refrain_language::http::vocabulary::{
    ACTING, READING_VERBS, has_word, is_destructive, is_dispatcher, is_writing, words,
};

use super::calls::{ObservedCall, Timing};
use super::control::Usage;
use super::{Cause, Observed, preparation, sign_in};

/// Nouns that imply a costly write: a POST to `/orders` places one.
const COSTLY: &[&str] = &["close", "order", "orders", "payment", "payments"];
const FOLLOWING_UP: &[&str] = &["redirect", "refresh"];
const MEASURING: &[&str] = &["analytics", "telemetry", "beacon", "rum", "pageview"];
/// These indicate analytics only on a third-party site.
const MEASURING_ELSEWHERE: &[&str] = &[
    "amplitude", "collect", "doubleclick", "envelope", "hotjar", "ingest", "log", "logs", "matomo",
    "metrics", "mixpanel", "plausible", "posthog", "segment", "sentry", "stats", "track",
    "tracking",
];
/// Names for UI state, which a page saves as the user moves about.
const APPEARANCE: &[&str] = &["layout", "treestate", "treewidth", "uistate", "viewstate"];

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Purpose {
    /// A GET, which needs no rule.
    Plain,
    Read,
    Allow(Cause),
    Drop,
    /// A write that leads up to a commit. Its step gets a pass for it.
    Prepare,
    Commit,
}

/// The purpose of each call in `all`. The user's site rules override the heuristics.
pub(super) fn judge(
    observed: &Observed,
    all: &[ObservedCall<'_>],
    rules_for: &dyn Fn(&url::Url) -> SiteRules,
) -> Vec<Purpose> {
    let mut purposes: Vec<_> = all.iter().map(|own| by_itself(observed, own)).collect();
    compare(observed, all, &mut purposes);
    let mut rules = HashMap::new();
    let by_rule = |own: &ObservedCall<'_>| {
        let rules: &SiteRules =
            rules.entry(own.call.url.origin()).or_insert_with(|| rules_for(&own.call.url));
        match own.call {
            call if rules.gate_for(call).is_some() => Some(Purpose::Commit),
            call if call.has_safe_method() => None,
            call if rules.drops(call) => Some(Purpose::Drop),
            call if rules.is_read(call) => Some(Purpose::Read),
            call => rules.allows(call).then_some(Purpose::Allow(Cause::Background)),
        }
    };
    let ruled: Vec<_> = all.iter().map(by_rule).collect();
    preparation::look_back(observed, all, &ruled, &mut purposes);
    purposes
}

fn by_itself(observed: &Observed, own: &ObservedCall<'_>) -> Purpose {
    let (signature, meaning) = (&own.signature, own.signature.meaning());
    let ends_in = |words| signature.verbs().iter().any(|(verb, _)| has_word(verb, words));
    let is_drastic = is_destructive(&signature.text()) || ends_in(COSTLY);
    // Not a read: 201 means that something was created, and 204 returns no data.
    let has_data =
        own.call.is_message() || own.status().is_none_or(|status| !matches!(status, 201 | 204));
    let is_writing_verb = signature.verbs().iter().any(|(verb, _)| is_writing(verb));
    let may_read = meaning == Meaning::Unknown && own.status() == Some(200) && signature.is_whole();
    match own.timing {
        _ if own.write.is_beacon || is_analytics(observed, own) => Purpose::Drop,
        _ if own.call.has_safe_method() => Purpose::Plain,
        _ if meaning == Meaning::Reads && has_data => Purpose::Read,
        _ if signature.is_housekeeping() => Purpose::Allow(Cause::Background),
        _ if own.call.is_message() => of_message(observed, own),
        _ if sign_in::is_one(observed, own, is_drastic) => Purpose::Allow(Cause::SignIn),
        _ if is_drastic && own.step.is_some() => Purpose::Commit,
        _ if saves_appearance(own) => Purpose::Allow(Cause::Background),
        Timing::Unprompted => Purpose::Allow(Cause::Background),
        Timing::OnLoad if may_read => Purpose::Read,
        // The page that a button navigates to may send the actual write as it loads.
        Timing::OnLoad if is_writing_verb && own.control.commits() => Purpose::Commit,
        Timing::OnLoad if own.control.usage != Usage::None => Purpose::Allow(Cause::FollowUp),
        Timing::OnLoad => Purpose::Allow(Cause::Background),
        _ if may_read && own.control.reads() => Purpose::Read,
        Timing::Chained if ends_in(FOLLOWING_UP) => Purpose::Allow(Cause::FollowUp),
        _ => Purpose::Commit,
    }
}

fn of_message(observed: &Observed, own: &ObservedCall<'_>) -> Purpose {
    let text = own.signature.text();
    let is_drastic = is_destructive(&text) || has_word(&text, ACTING);
    match own.call.message_cause() {
        Some(MessageCause::Heartbeat) => Purpose::Allow(Cause::Background),
        _ if is_drastic && own.control.usage != Usage::None => Purpose::Commit,
        Some(MessageCause::Press)
            if own.control.reads() || sign_in::is_one(observed, own, false) =>
        {
            Purpose::Prepare
        }
        Some(MessageCause::Press) => Purpose::Commit,
        _ if own.timing == Timing::Prompt
            && own.control.usage != Usage::Press
            && !own.control.searches() =>
        {
            Purpose::Commit
        }
        _ => Purpose::Allow(Cause::Background),
    }
}

/// Revises each purpose by comparing calls of the same operation, and of the same step.
fn compare(observed: &Observed, all: &[ObservedCall<'_>], purposes: &mut [Purpose]) {
    let requests = || all.iter().enumerate().filter(|(_, own)| !own.call.is_message());
    let mut late: HashMap<(&Signature, Option<usize>), u32> = HashMap::new();
    for (_, own) in requests().filter(|(_, own)| own.timing == Timing::Late) {
        *late.entry((&own.signature, own.step)).or_default() += 1;
    }
    let signing_in =
        requests().filter(|(index, _)| purposes[*index] == Purpose::Allow(Cause::SignIn));
    let signed_in: HashMap<_, _> = signing_in.map(|(index, own)| (own.step, index)).collect();
    let mut harmless: HashMap<&Signature, Purpose> = HashMap::new();
    for (index, own) in requests() {
        let is_periodic =
            late.get(&(&own.signature, own.step)) > Some(&1) && own.timing == Timing::Late;
        if is_periodic
            && purposes[index] == Purpose::Commit
            && !is_destructive(&own.signature.text())
        {
            purposes[index] = Purpose::Allow(Cause::Background);
        }
        // Calls right after a sign-in are the app initialising, like those on page load.
        let follows_sign_in = signed_in.get(&own.step).is_some_and(|sign_in| *sign_in < index);
        if follows_sign_in
            && purposes[index] == Purpose::Commit
            && own.signature.meaning() == Meaning::Unknown
            && own.status() == Some(200)
        {
            purposes[index] = Purpose::Allow(Cause::FollowUp);
        }
        let is_its_own = is_periodic || own.timing == Timing::Unprompted || saves_appearance(own);
        let is_named = own.signature.has_name() || !is_dispatcher(&own.signature.path);
        if matches!(
            purposes[index],
            Purpose::Read | Purpose::Allow(Cause::Background | Cause::FollowUp)
        ) && is_named
            && (is_its_own || own.signature.meaning() != Meaning::Writes)
        {
            harmless.entry(&own.signature).or_insert(purposes[index]);
        }
    }
    let is_suspect = |(index, own): &(usize, &ObservedCall<'_>)| {
        purposes[*index] == Purpose::Commit && !harmless.contains_key(&own.signature)
    };
    let by_message = observed.messages.iter().map(|at| observed.step_at(*at));
    let explained: HashSet<_> = all
        .iter()
        .enumerate()
        .filter(is_suspect)
        .map(|(_, own)| own.step)
        .chain(by_message)
        .chain(signed_in.keys().copied())
        .collect();
    let unsaved =
        requests().filter(|(_, own)| !own.control.saves() || own.timing != Timing::Prompt);
    let by_the_way: HashSet<_> = unsaved.map(|(_, own)| &own.signature).collect();
    for (index, own) in requests() {
        // If no other write explains a "Save" button, this call is its write, whatever its name.
        let is_the_work =
            own.control.commits() && own.timing == Timing::Prompt && !explained.contains(&own.step);
        let says_it_reads = own.signature.verbs().iter().any(|(verb, is_call)| {
            // A path may name what is saved, as `/saved-search` does.
            let is_led_by_it =
                words(verb).first().is_some_and(|first| READING_VERBS.contains(&&**first));
            match is_call {
                true => has_word(verb, READING_VERBS),
                false => is_led_by_it && !has_word(&own.control.label, &["save", "create"]),
            }
        });
        let is_misnamed = is_the_work
            && own.control.saves()
            && !says_it_reads
            && !by_the_way.contains(&own.signature);
        purposes[index] = match (purposes[index], harmless.get(&own.signature)) {
            (Purpose::Commit, Some(elsewhere)) if !is_the_work => *elsewhere,
            (Purpose::Read | Purpose::Allow(Cause::Background), _) if is_misnamed => {
                Purpose::Commit
            }
            (purpose, _) => purpose,
        };
    }
}

fn saves_appearance(own: &ObservedCall<'_>) -> bool {
    let fields = own.call.fields().into_iter().flat_map(|fields| fields.0.iter().take(5));
    let is_in_field =
        fields.into_iter().any(|field| has_word(&field.name, &["layout", "preferences"]));
    // Such as an editor's workspace, saved with the time as its query to defeat caches.
    let is_stamped =
        own.call.url.query().is_some_and(|query| {
            query.len() == 13 && query.bytes().all(|byte| byte.is_ascii_digit())
        });
    let text = own.signature.text();
    let is_by_the_way = own.control.usage != Usage::Edit && !own.control.commits();
    (is_stamped && has_word(&text, &["workspace", "workspaces", "layout"]))
        || (is_by_the_way && (is_in_field || has_word(&text, APPEARANCE)))
}

fn is_analytics(observed: &Observed, own: &ObservedCall<'_>) -> bool {
    let owner = |url: &url::Url| {
        url.domain().and_then(psl::domain_str).or(url.host_str()).map(str::to_owned)
    };
    let mut pages = observed.pages.iter().map(|(_, page)| page).chain([&observed.start]);
    let is_elsewhere = !pages.any(|page| owner(page) == owner(&own.call.url));
    let Signature { site, path, method, .. } = &own.signature;
    let address = format!("{site}{path}");
    let ends_in = |words| own.signature.verbs().iter().any(|(verb, _)| has_word(verb, words));
    method == "POST"
        && ((is_elsewhere
            && (has_word(&address, MEASURING) || has_word(&address, MEASURING_ELSEWHERE)))
            || (ends_in(MEASURING) && own.signature.meaning() != Meaning::Reads)
            || (has_word(path, MEASURING) && ends_in(&["event", "events", "collect", "track"])))
}
