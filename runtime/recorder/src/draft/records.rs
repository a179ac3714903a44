//! Generalises rules and targets that would otherwise match only the recorded data.

use std::collections::{HashMap, HashSet};
use std::sync::LazyLock;

use refrain_language::http::pattern::{Meaning, Signature};
use refrain_language::http::vocabulary::has_word;
use refrain_language::target::{ANY_NUMBER, ROLES};
use refrain_language::{Target, Template};
use regex::{Captures, Regex};

use super::proposals::MANY;
use super::replacing::Replacer;
use super::rows::is_row;
use super::{Choice, Proposal};

static NUMBER: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(#?)\b(\d+)\b").expect("it is a regular expression"));

/// Merges reads that a list makes per record, such as `/pools/NAME/search`, into one wildcard rule.
pub(super) fn merge_reads(proposals: &mut Vec<Proposal>) {
    let forms = |proposal: &Proposal| -> Vec<Signature> {
        let own = proposal
            .signature
            .as_ref()
            .filter(|own| proposal.is_read && own.meaning() == Meaning::Reads);
        let Some(own) = own else { return Vec::new() };
        let segments: Vec<_> = own.path.split('/').collect();
        let names =
            (2..segments.len().saturating_sub(1)).filter(|at| segments[at - 1].ends_with('s'));
        let open = |at: usize| [&segments[..at], &["*"], &segments[at + 1..]].concat().join("/");
        names.map(|at| Signature { path: open(at), ..own.clone() }).collect()
    };
    let mut counts = HashMap::<Signature, usize>::new();
    proposals.iter().flat_map(forms).for_each(|form| *counts.entry(form).or_default() += 1);
    let mut merged = HashSet::new();
    proposals.retain_mut(|proposal| {
        let Some(form) = forms(proposal).into_iter().find(|form| counts[form] > 2) else {
            return true;
        };
        proposal.signature = Some(form.clone());
        merged.insert(form)
    });
}

/// Merges a step's DELETEs of several records in one collection into one wildcard write.
pub(super) fn merge_writes(
    own: &[&Proposal],
    all: &[Proposal],
    replacer: &Replacer<'_>,
) -> Vec<Proposal> {
    let form = |proposal: &Proposal| {
        let signature = proposal.signature.as_ref()?;
        let (folder, _) =
            signature.path.rsplit_once('/').filter(|(folder, _)| !folder.is_empty())?;
        let is_of_record = signature.method == "DELETE"
            && folder.ends_with('s')
            && !has_word(folder, &["settings", "preferences", "options"])
            && replacer.path(&signature.path) == signature.path;
        is_of_record.then(|| Signature { path: format!("{folder}/*"), ..signature.clone() })
    };
    let mut merged: Vec<Proposal> = Vec::new();
    for proposal in own {
        let open = form(proposal).filter(|open| {
            let is_alike = |other: &Proposal| form(other).as_ref() == Some(open);
            own.iter().filter(|other| is_alike(other)).count() > 1
                && all
                    .iter()
                    .filter(|other| is_alike(other))
                    .all(|other| other.choice == Choice::Ask)
        });
        match open {
            None => merged.push((*proposal).clone()),
            signature if merged.iter().any(|other| other.signature == signature) => {}
            signature => {
                merged.push(Proposal { signature, times: (1, MANY), ..(*proposal).clone() })
            }
        }
    }
    merged
}

/// If a parameter selects the record, replaces that record's id in the name with a wildcard.
pub(super) fn open_numbers(mut target: Target<Template>, spares: &[Target]) -> Target<Template> {
    let is_filled =
        |link: &Target<Template>| link.text.as_ref().is_some_and(|text| !text.names().is_empty());
    // In "Assign bob to #12", the id belongs to a different record than the parameter.
    let is_title = target.kind == "link"
        && target.text.as_ref().is_some_and(|text| text.literals()[0].starts_with('#'));
    let has_parameter = match is_filled(&target) {
        true => is_title,
        false => target.chain().skip(1).any(|link| is_row(link) && is_filled(link)),
    };
    let is_control = ROLES.contains(&&*target.kind) && !is_row(&target);
    let Some(name) = target.text.as_ref().filter(|_| has_parameter && is_control) else {
        return target;
    };
    let rows = spares.iter().flat_map(Target::chain).filter(|link| is_row(link));
    let keys: Vec<_> = rows.flat_map(Target::texts).collect();
    // A link without a letter shows its row's id, a count or a date.
    let is_number = target.kind == "link" && !name.to_string().contains(char::is_alphabetic);
    let open = |found: &Captures<'_>| match is_number
        || !found[1].is_empty()
        || keys.iter().any(|key| **key == found[2])
    {
        true => format!("{}{ANY_NUMBER}", &found[1]),
        false => found[0].to_owned(),
    };
    let opened = name.map_literals(|literal| NUMBER.replace_all(literal, open).into_owned());
    if opened != *name {
        (target.text, target.fingerprint) = (Some(opened), None);
    }
    target
}

/// Matches any number at the end of the path, as in `/ticket12`.
pub(super) fn with_open_number(signature: Signature) -> Signature {
    let word = signature.path.trim_end_matches(|one: char| one.is_ascii_digit());
    let name = word.rsplit('/').next().unwrap_or_default();
    let is_record = word.len() < signature.path.len()
        && name.len() > 2
        && !matches!(name, "step" | "stage" | "phase" | "page" | "part" | "form" | "action")
        && name.bytes().all(|byte| byte.is_ascii_alphabetic());
    if is_record { Signature { path: format!("{word}:id"), ..signature } } else { signature }
}
