//! Reclassifies each call by what follows it. Only the last of a form's writes is its commit, and a
//! link that leads to the form changes nothing.

use std::collections::HashSet;

use refrain_language::http::address::decoded;
use refrain_language::http::pattern::{Meaning, Term};
use refrain_language::http::request::MessageCause;
use refrain_language::http::vocabulary::{ACTING, has_word, is_destructive, is_writing, words};

use super::calls::{ObservedCall, Timing, differences};
use super::control::Usage;
use super::evidence::Purpose;
use super::{Cause, Observed, ObservedStep};

const PREPARING: &[&str] =
    &["autosave", "calculate", "draft", "drafts", "form", "refresh", "validate", "validation"];
const SIGNING: &[&str] = &["auth", "callback", "login", "logout", "signin", "signout", "verify"];

/// `ruled` holds the purposes that the user's site rules set, which are final.
pub(super) fn look_back(
    observed: &Observed,
    all: &[ObservedCall<'_>],
    ruled: &[Option<Purpose>],
    purposes: &mut [Purpose],
) {
    // A token that is also sent on page load is no evidence of a write.
    let loading =
        all.iter().filter(|own| own.call.has_safe_method() && own.timing == Timing::OnLoad);
    let usual: HashSet<_> = loading.flat_map(tokens_of).collect();
    let mut commits: Vec<&ObservedCall<'_>> = Vec::new();
    let writing = all
        .iter()
        .zip(&*purposes)
        .filter(|(_, purpose)| matches!(purpose, Purpose::Commit | Purpose::Allow(Cause::SignIn)));
    let writing: HashSet<_> = writing.map(|(own, _)| own.step).collect();
    for (index, own) in all.iter().enumerate().rev() {
        let next = commits.iter().rfind(|later| later.step > own.step).copied();
        purposes[index] = ruled[index].unwrap_or_else(|| match purposes[index] {
            Purpose::Commit
                if next.is_some_and(|next| pages_between(observed, own, next) == 0)
                    && is_autosave(own, all) =>
            {
                Purpose::Allow(Cause::Background)
            }
            Purpose::Commit if next.is_some_and(|next| prepares(observed, own, next)) => {
                match own.call.message_cause() {
                    // The page decides when to send a field's message, so it belongs to no step.
                    Some(MessageCause::Page) => Purpose::Allow(Cause::Background),
                    _ => Purpose::Prepare,
                }
            }
            Purpose::Plain
                if !writing.contains(&own.step)
                    && looks_like_a_change(own, &usual)
                    && !next.is_some_and(|next| leads_to(observed, own, next)) =>
            {
                Purpose::Commit
            }
            purpose => purpose,
        });
        commits.extend((purposes[index] == Purpose::Commit).then_some(own));
    }
}

/// Whether this is an editor saving its draft on a timer, which belongs to no step.
fn is_autosave(own: &ObservedCall<'_>, all: &[ObservedCall<'_>]) -> bool {
    let is_draft =
        |(verb, _): &(&str, bool)| has_word(&decoded(verb), &["autosave", "autosaves", "draft"]);
    let text = decoded(&own.signature.text());
    let follows_typing = |other: &ObservedCall<'_>| {
        other.control.usage == Usage::Edit && other.signature == own.signature
    };
    own.signature.verbs().iter().any(is_draft)
        && all.iter().any(follows_typing)
        && !(is_destructive(&text)
            || has_word(&text, ACTING)
            || own.call.is_message()
            || own.is_navigation())
        && !(own.control.acts()
            || own.control.agrees()
            || has_word(&own.control.label, &["save", "submit"]))
}

fn pages_between(observed: &Observed, own: &ObservedCall<'_>, next: &ObservedCall<'_>) -> usize {
    observed.pages.iter().filter(|(at, _)| (own.write.at..next.write.at).contains(at)).count()
}

fn prepares(observed: &Observed, own: &ObservedCall<'_>, next: &ObservedCall<'_>) -> bool {
    if is_preview(observed, own, next) {
        return true;
    }
    let text = own.signature.text();
    if pages_between(observed, own, next) > 0 || is_destructive(&text) || has_word(&text, ACTING) {
        return false;
    }
    let is_named_so = own.signature.verbs().iter().any(|(verb, _)| {
        // `/issues/new` draws a form, and `/new-owner` does not.
        has_word(verb, PREPARING)
            || matches!(*verb, "new" | "edit")
            || (own.control.usage == Usage::Edit && *verb == "check")
    });
    match own.control.usage {
        Usage::Upload => true,
        Usage::Edit if own.call.is_message() => !has_word(&text, &["save", "create", "submit"]),
        Usage::Key if own.call.is_message() => own.control.only_enters() && next.control.commits(),
        // A server-rendered page also opens its confirmation dialog with a message.
        Usage::Press if own.call.is_message() => {
            own.signature == next.signature
                && own.control.is_confirmed_by(&next.control)
                && !own.control.agrees()
                && steps_between(observed, own, next).iter().all(|step| step.typed().is_some())
        }
        Usage::Edit => {
            is_named_so || (own.signature.meaning() != Meaning::Writes && is_sent_again(own, next))
        }
        _ => {
            is_named_so
                && !own.control.commits()
                && own.status() == Some(200)
                && !own.is_navigation()
        }
    }
}

/// Whether the commit sends every field of this call again, and so supersedes it.
fn is_sent_again(own: &ObservedCall<'_>, next: &ObservedCall<'_>) -> bool {
    let (Some(ours), Some(theirs)) = (own.call.fields(), next.call.fields()) else { return false };
    let names: HashSet<_> = theirs.0.iter().map(|field| &field.name).collect();
    ours.0.len() > 1
        && own.signature != next.signature
        && ours.0.iter().all(|field| names.contains(&field.name))
}

/// Whether the same call is repeated from the page that it returned, with a confirming field.
fn is_preview(observed: &Observed, own: &ObservedCall<'_>, next: &ObservedCall<'_>) -> bool {
    own.status() == Some(200)
        && own.signature == next.signature
        && own.call.url == next.call.url
        && pages_between(observed, own, next) <= 1
        && next.control.agrees()
        && differences(observed, next.call, own.call)
            .first()
            .is_some_and(|(term, _)| term.confirms())
}

fn tokens_of(own: &ObservedCall<'_>) -> impl Iterator<Item = String> + use<> {
    let terms = Term::all_of(own.call).into_iter();
    terms
        .filter(|term| term.is_token() && !has_word(&term.key, &["page", "next"]))
        .map(|term| term.key)
}

fn looks_like_a_change(own: &ObservedCall<'_>, usual_tokens: &HashSet<String>) -> bool {
    let verbs = own.signature.verbs();
    let says = |test: &dyn Fn(&str) -> bool| verbs.iter().any(|(verb, _)| test(verb));
    // In a longer name, such as an article's, a verb is part of a title.
    let acts =
        says(&|verb| words(verb).len() <= 3 && (is_destructive(verb) || has_word(verb, ACTING)));
    let has_token = tokens_of(own).any(|key| !usual_tokens.contains(&key));
    let is_aimed = own.call.url.query().is_some() || own.signature.path.contains(":id");
    let only_reads = own.control.reads() || own.signature.meaning() == Meaning::Reads;
    own.timing == Timing::Prompt
        && !own.write.is_hop
        && !says(&|verb| has_word(verb, SIGNING))
        && ((acts && (is_aimed || has_token || own.control.commits()))
            || (has_token
                && !only_reads
                && (own.is_navigation() || own.control.commits() || says(&is_writing)))
            || (own.control.acts() && is_aimed && !only_reads))
}

/// Whether this GET only loaded the form or confirmation page that `next` submits.
fn leads_to(observed: &Observed, own: &ObservedCall<'_>, next: &ObservedCall<'_>) -> bool {
    let said = format!("{} {}", own.signature.text(), own.control.label);
    let goes_on =
        is_destructive(&next.signature.text()) || next.control.agrees() || next.control.acts();
    let is_drastic = is_destructive(&said) || has_word(&said, ACTING);
    let has_token = tokens_of(own).next().is_some();
    // A GET with a token may have acted, unless the same path then takes a confirmation.
    let asks_again = own.call.url.path() == next.call.url.path() && own.signature != next.signature;
    own.status() == Some(200)
        && !next.call.has_safe_method()
        && pages_between(observed, own, next) == usize::from(own.is_navigation())
        && (!is_drastic
            || goes_on
            || (is_filled_between(observed, own, next) && own.call.url.query().is_none()))
        && (!has_token || !is_drastic || asks_again || next.control.agrees())
}

fn steps_between<'a>(
    observed: &'a Observed,
    own: &ObservedCall<'_>,
    next: &ObservedCall<'_>,
) -> &'a [ObservedStep] {
    own.step.zip(next.step).and_then(|(own, next)| observed.steps.get(own + 1..next)).unwrap_or(&[])
}

fn is_filled_between(observed: &Observed, own: &ObservedCall<'_>, next: &ObservedCall<'_>) -> bool {
    steps_between(observed, own, next).iter().any(|step| step.typed().is_some())
}
