//! Each call in a recording, with its signature and its timing relative to the steps.

use std::collections::{HashMap, HashSet};

use refrain_language::http::graphql;
use refrain_language::http::pattern::{Location, Signature, Term};
use refrain_language::http::vocabulary::{is_reading, is_writing};
use refrain_language::{Action, Request};

use super::control::Control;
use super::{Millis, Observed, ObservedWrite};

/// A call this soon after input, or after the step's last response, is attributed to that step.
const PROMPT: Millis = 1500;
/// A later call is attributed to no step, unless it looks destructive.
const LATEST: Millis = 8000;
/// How many calls to one address are compared.
const MAX_COMPARED: usize = 50;

pub(super) struct ObservedCall<'a> {
    pub write: &'a ObservedWrite,
    /// The request, or one call of its batch.
    pub call: &'a Request,
    pub signature: Signature,
    pub step: Option<usize>,
    /// What that step acted on.
    pub control: Control,
    pub timing: Timing,
}

/// When a call was sent, relative to the step before it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Timing {
    Prompt,
    /// It waited for the response to another of the step's calls.
    Chained,
    /// A page sent it as it loaded.
    OnLoad,
    Late,
    Unprompted,
}

impl ObservedCall<'_> {
    pub fn status(&self) -> Option<u16> {
        self.write.answer.map(|(status, _)| status)
    }

    pub fn is_navigation(&self) -> bool {
        self.call.header("accept").is_some_and(|kinds| kinds.starts_with("text/html"))
            && self.call.header("x-requested-with").is_none()
    }
}

pub(super) fn observed_calls(observed: &Observed) -> Vec<ObservedCall<'_>> {
    let endpoints = graphql_paths(observed);
    let writes =
        observed.writes.iter().filter(|write| !graphql::is_query(&write.request, &endpoints));
    let (mut all, mut last_responses) = (Vec::new(), HashMap::new());
    for write in writes {
        let (step, timing) =
            (observed.step_at(write.at), timing(observed, write, &mut last_responses));
        for call in write.request.calls() {
            let mut signature = Signature::of(call, &|text| observed.is_entered(text));
            signature.path = observed.secrets.clean_path(&signature.path);
            let (signature, control) = (
                signature.relative_to(&observed.start),
                Control::of(&observed.steps[..step.map_or(0, |step| step + 1)]),
            );
            all.push(ObservedCall { write, call, signature, step, control, timing });
        }
    }
    name_by_comparison(observed, &mut all);
    all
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

fn timing(
    observed: &Observed,
    write: &ObservedWrite,
    last_responses: &mut HashMap<usize, Millis>,
) -> Timing {
    let Some(index) = observed.step_at(write.at) else { return Timing::Unprompted };
    let step = &observed.steps[index];
    let is_within = |since: Millis, limit| write.at <= since + limit;
    let loaded =
        observed.pages.iter().map(|(at, _)| *at).rfind(|at| (step.at..=write.at).contains(at));
    let timing = match last_responses.get(&index) {
        _ if loaded.is_some_and(|at| is_within(at, PROMPT)) => Timing::OnLoad,
        _ if loaded.is_some() || !step.is_input() => Timing::Unprompted,
        Some(answered) if *answered <= write.at && is_within(*answered, PROMPT) => Timing::Chained,
        _ if is_within(step.until, PROMPT) => Timing::Prompt,
        _ if is_within(step.until, LATEST) => Timing::Late,
        _ => Timing::Unprompted,
    };
    // Only a prompt call starts a chain, or a long poll would stay attributed to the step.
    if let (Timing::Prompt, Some((_, answered)), false) = (timing, write.answer, write.is_beacon) {
        last_responses.insert(index, answered);
    }
    timing
}

/// Finds an operation's name under a key that the vocabulary lacks: one whose values across similar
/// calls include at least two verbs.
fn name_by_comparison(observed: &Observed, all: &mut [ObservedCall<'_>]) {
    let mut groups: HashMap<Signature, Vec<usize>> = HashMap::new();
    for (index, own) in all.iter().enumerate().filter(|(_, own)| !own.call.has_safe_method()) {
        groups.entry(own.signature.clone()).or_default().push(index);
    }
    for (_, group) in
        groups.iter().filter(|(signature, group)| !signature.has_name() && group.len() > 1)
    {
        let is_candidate =
            |term: &Term| term.is_word() && !term.holds(&|text| observed.is_like_entered(text));
        let candidates = |index: &usize| {
            Term::all_of(all[*index].call).into_iter().filter(is_candidate).collect::<Vec<_>>()
        };
        let compared: Vec<_> = group.iter().take(MAX_COMPARED).map(candidates).collect();
        let verbs_under = |key: &Term| {
            let values =
                compared.iter().map(|terms| terms.iter().find(|term| term.has_key_of(key)));
            let values: HashSet<_> =
                values.map(|term| Some(term?.text())).collect::<Option<_>>()?;
            Some(
                values
                    .into_iter()
                    .filter(|name| is_writing(name) || is_reading(name, true))
                    .count(),
            )
        };
        let Some(key) = compared[0].iter().find(|key| verbs_under(key) >= Some(2)) else {
            continue;
        };
        for index in group {
            let own = &mut all[*index];
            for term in Term::all_of(own.call).into_iter().filter(|term| term.has_key_of(key)) {
                if is_candidate(&term) {
                    own.signature.add(Term { is_name: true, ..term }, own.call);
                }
            }
        }
    }
}

/// Pairs of terms that tell the two calls' rules apart, the most promising first.
pub(super) fn differences(
    observed: &Observed,
    own: &Request,
    other: &Request,
) -> Vec<(Term, Term)> {
    let usable = |call| {
        let mut terms = Term::all_of(call);
        terms.retain(|term| {
            !observed.secrets.are_in(&term.key) && term.key.matches('.').count() <= 1
        });
        terms
    };
    let is_word =
        |term: &Term| term.is_word() && !term.holds(&|text| observed.is_like_entered(text));
    let exactly = |term: &Term| {
        if is_word(term) { term.clone() } else { term.present() }
    };
    let (ours, theirs, mut pairs) = (usable(own), usable(other), Vec::new());
    for term in &ours {
        match theirs.iter().find(|its| its.has_key_of(term)) {
            None => pairs.push((exactly(term), term.absent())),
            Some(its) if its.value != term.value && is_word(term) => {
                pairs.push((term.clone(), exactly(its)))
            }
            // An opcode, or a function's hash.
            Some(its)
                if its.value != term.value
                    && term.location == Location::Header
                    && !term.is_token() =>
            {
                let is_public =
                    !observed.secrets.are_in(term.text()) && !observed.secrets.are_in(its.text());
                pairs.extend((is_public && term.is_name).then(|| (term.clone(), its.clone())));
            }
            Some(_) => {}
        }
    }
    let missing = theirs.iter().filter(|its| !ours.iter().any(|term| term.has_key_of(its)));
    pairs.extend(missing.map(|its| (its.absent(), exactly(its))));
    pairs.sort_by_key(|(term, _)| {
        // A key such as `delete[12]` names the record.
        let has_number = term.key.contains(|one: char| one.is_ascii_digit());
        (has_number, !term.confirms(), !is_writing(term.text()), term.text().is_empty())
    });
    pairs
}

impl Observed {
    /// Whether the user typed exactly this text, or it contains a secret.
    pub(super) fn is_entered(&self, text: &str) -> bool {
        self.secrets.are_in(text) || self.steps.iter().any(|step| step.typed() == Some(text))
    }

    /// Also a part of what they typed, a text that holds it, and an option that they chose.
    pub(super) fn is_like_entered(&self, text: &str) -> bool {
        let is_like = |entered: &str| {
            let (entered, text) = (entered.to_lowercase(), text.to_lowercase());
            entered.starts_with(&text) || (entered.len() >= 3 && text.contains(&entered))
        };
        self.secrets.are_in(text)
            || self.steps.iter().any(|step| match &step.action {
                Action::Select { choices, .. } => choices.iter().any(|choice| is_like(choice)),
                _ => step.typed().is_some_and(is_like),
            })
    }
}
