//! Puts the observed steps in the form in which they are saved.

use std::collections::HashMap;

use refrain_language::{Action, Input, Request, SecretRequest, SecretUse, SitePattern, Target};

use super::{Observed, ObservedStep};
use crate::names::UsedNames;

/// Takes the secrets out of the steps, and gives the request for each with its value.
pub(super) fn tidy(observed: &mut Observed) -> Vec<(SecretRequest, String)> {
    merge_corrections(observed);
    drop_spelled_secrets(observed);
    let mut names = UsedNames::default();
    let mut requests: Vec<(SecretRequest, String)> = Vec::new();
    let mut by_value = HashMap::new();
    for seen in std::mem::take(&mut observed.steps) {
        let Some(mut step) = observed.secrets.clean(&seen) else { continue };
        if let Action::Fill { input: Input::Secret(name), .. }
        | Action::Type { input: Input::Secret(name), .. } = &mut step.action
        {
            let index = *by_value.entry(seen.typed().map(str::to_owned)).or_insert_with(|| {
                let is_second = names.has(name) && step.field.is_new;
                let wanted = if is_second { format!("new_{name}") } else { name.clone() };
                let value = seen.typed().unwrap_or_default().to_owned();
                requests.push((SecretRequest::named(names.claim(&wanted, '_')), value));
                requests.len() - 1
            });
            let (request, _) = &mut requests[index];
            name.clone_from(&request.name);
            if step.field.is_plain {
                request.into = vec![SecretUse::Field];
            }
            request.sites.extend(step.site.clone().filter(|site| !request.sites.contains(site)));
        }
        observed.steps.push(step);
    }
    for (request, _) in &mut requests {
        if request.sites.iter().eq(&SitePattern::of(&observed.start)) {
            request.sites.clear();
        }
    }
    requests
}

/// A field that is filled again before anything has come of it is filled once, with its last value.
/// So is a password that was finished after a click on "show".
fn merge_corrections(observed: &mut Observed) {
    let mut merged: Vec<ObservedStep> = Vec::new();
    for step in std::mem::take(&mut observed.steps) {
        let is_fill =
            |step: &ObservedStep| matches!(step.action, Action::Fill { .. }) && !step.is_marked;
        let latest = merged.last().map(|latest| latest.at);
        let mut others = usize::from(step.field.is_secret);
        let recent = merged.iter_mut().rev().take_while(|earlier| {
            let is_reveal =
                matches!(earlier.action, Action::Click { .. } | Action::Check { .. }) && others > 0;
            others -= usize::from(is_reveal);
            is_fill(earlier) || is_reveal
        });
        let is_same_field = |earlier: &&mut ObservedStep| {
            let text = |step: &ObservedStep| step.action.target().map(Target::to_string);
            is_fill(earlier) && is_fill(&step) && text(earlier) == text(&step)
        };
        let has_effect = |since| {
            // What a field looks up, such as the town for a postcode, may change the fields after it.
            let is_lookup = |request: &Request| {
                latest != Some(since) && !step.field.is_secret && request.url.query().is_some()
            };
            let times = observed
                .writes
                .iter()
                .filter(|write| !write.request.is_message())
                .filter(|write| !write.request.has_safe_method() || is_lookup(&write.request))
                .map(|write| write.at)
                .chain(observed.pages.iter().map(|(at, _)| *at));
            times.into_iter().any(|at| (since..=step.until).contains(&at))
        };
        match (
            { recent }.find(is_same_field).filter(|earlier| !has_effect(earlier.at)),
            &step.action,
        ) {
            (
                Some(ObservedStep { action: Action::Fill { input, .. }, .. }),
                Action::Fill { input: last, .. },
            ) => input.clone_from(last),
            _ => merged.push(step),
        }
    }
    observed.steps = merged;
}

/// Keys that were struck outside any field may spell a secret, one step for each character.
fn drop_spelled_secrets(observed: &mut Observed) {
    let character = |step: &ObservedStep| match &step.action {
        Action::Press { key, .. } if key == "Space" => Some(' '),
        Action::Press { key, .. } => key.parse::<char>().ok(),
        _ => None,
    };
    let runs = observed.steps.chunk_by(|one, next| character(one).and(character(next)).is_some());
    let kept = runs.filter(|run| {
        !observed.secrets.are_in(&run.iter().filter_map(character).collect::<String>())
    });
    observed.steps = kept.flatten().cloned().collect();
}
