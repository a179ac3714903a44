//! Turns the steps that closed a cookie banner into a handler, as the banner may not show next time.

use std::ops::Range;

use refrain_language::handler::{MAX_HANDLERS, MAX_STEPS, convert};
use refrain_language::http::vocabulary::{has_word, words};
use refrain_language::{Action, Handler, Target};

use super::control::Control;
use super::{Cause, Choice, Draft, ObservedStep, Proposal, Remark};

const CONSENTING: &[&str] = &["consent", "consents", "cookie", "cookies"];
/// Words in a banner's closing button, or at the end of the URL that it posts to.
#[rustfmt::skip]
const ANSWERS: &[&str] = &[
    "accept", "agree", "allow", "choices", "close", "consent", "decline", "deny", "dismiss", "essential", "gotit", "necessary",
    "ok", "okay", "preferences", "refuse", "reject", "required", "understand", "understood",
    "ablehnen", "accepter", "accepteren", "accetta", "aceitar", "aceptar", "akzeptieren", "rechazar", "refuser", "zustimmen",
];

pub(super) struct Banner {
    pub steps: Range<usize>,
    pub handler: Handler,
}

/// Finds the banners, and allows the writes of their steps at any time.
pub(super) fn take(draft: &mut Draft) -> Vec<Banner> {
    let (mut banners, mut next) = (Vec::<Banner>::new(), 0);
    while next < draft.observed.steps.len() && banners.len() < MAX_HANDLERS {
        let found = banner_from(draft, next);
        next = found.as_ref().map_or(next + 1, |banner| banner.steps.end);
        banners.extend(found);
    }
    for proposal in draft.proposals.iter_mut().filter(|own| own.cause == Cause::Step) {
        if banners.iter().any(|banner| is_of(proposal, &banner.steps)) {
            (proposal.choice, proposal.cause) = (Choice::Pass, Cause::Background);
        }
    }
    banners
}

fn banner_from(draft: &Draft, first: usize) -> Option<Banner> {
    let (steps, notes) = (&draft.observed.steps[first..], &draft.notes);
    let banner_of = |step: &ObservedStep| {
        let is_plain = step.dialog.is_none() && step.download.is_none() && !step.opens_tab;
        let is_press = matches!(
            step.action,
            Action::Click { .. } | Action::Check { .. } | Action::Uncheck { .. }
        );
        notes.about(step).filter(|_| is_plain && is_press && !step.is_marked).find_map(|remark| {
            let Remark::InBanner { text, is_unprompted } = remark else { return None };
            Some((text, *is_unprompted))
        })
    };
    // A dialog that the person opened is a part of their task, whatever it says.
    let (text, _) = banner_of(&steps[0])
        .filter(|(text, is_unprompted)| *is_unprompted && !draft.observed.secrets.are_in(text))?;
    let inside: Vec<_> =
        steps.iter().take(MAX_STEPS).take_while(|step| banner_of(step).is_some()).collect();
    let closes = |step: &&ObservedStep| notes.about(step).any(|own| *own == Remark::BannerClosed);
    let count = inside.iter().rposition(closes)? + 1;
    let range = first..first + count;
    // The recording's last steps are the task itself, not a banner.
    steps.get(count)?;
    let label = Control::of(&steps[..count]).label;
    if !has_word(&label, ANSWERS) || words(&label).len() > 5 {
        return None;
    }
    // A write that is not clearly about consent keeps its step and its gate.
    let is_consent = |proposal: &Proposal| {
        proposal.signature.as_ref().is_some_and(|own| {
            let is_answer = |verb: &str| {
                words(verb).iter().all(|word| has_word(word, &[CONSENTING, ANSWERS].concat()))
            };
            has_word(&own.text(), CONSENTING) && own.verbs().iter().all(|(verb, _)| is_answer(verb))
        })
    };
    let mut writes = draft.proposals.iter().filter(|own| own.cause == Cause::Step);
    if writes.any(|proposal| is_of(proposal, &range) && !is_consent(proposal)) {
        return None;
    }
    let actions = inside[..count].iter().map(|step| convert(&step.action, |own| Some(own.clone())));
    let shows = Target::new("text", Some(text.clone()));
    Some(Banner { steps: range, handler: Handler::new(shows, actions.collect::<Option<_>>()?) })
}

fn is_of(proposal: &Proposal, steps: &Range<usize>) -> bool {
    proposal.step.is_some_and(|step| steps.contains(&step))
}
