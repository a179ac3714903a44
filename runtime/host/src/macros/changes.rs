//! What differs between two versions of a macro: who signed it, its rights and its source.

use std::time::Duration;

use indexmap::{IndexMap, IndexSet};
use refrain_language::Manifest;
use serde::Serialize;

use super::{Macro, Requests, requests};

/// After this, the diff is still right, but longer than it need be.
const DIFF_TIME: Duration = Duration::from_secs(2);
/// Without these entries, a write may pass under a wide allowance.
const GUARDS: [(&str, &str); 2] =
    [("Asks before", "No longer asks before"), ("Discards", "No longer discards")];

#[derive(Debug, Serialize)]
#[non_exhaustive]
pub struct Changes {
    /// Another signer, or an older version.
    pub warnings: Vec<String>,
    pub gained: Requests,
    pub dropped: Requests,
    /// The lines of a unified diff of the sources, callees included.
    pub source: Vec<String>,
    /// Both sources compile to their macros, so that the diff is all that changed in the code.
    pub is_verified: bool,
}

impl Changes {
    pub fn between(old: &Macro, new: &Macro) -> Self {
        let ((before, is_old_verified), (after, is_new_verified)) = (sources(old), sources(new));
        let names: IndexSet<_> = before.keys().chain(after.keys()).collect();
        let source = names.into_iter().flat_map(|key @ (callee, file)| {
            let name = &format!("{callee}{file}");
            let [before, after] = [&before, &after].map(|all| all.get(key).map_or("", |own| own));
            let diff = similar::TextDiff::configure().timeout(DIFF_TIME).diff_lines(before, after);
            let diff = diff.unified_diff().context_radius(2).header(name, name).to_string();
            diff.lines().map(str::to_owned).collect::<Vec<_>>()
        });
        let mut dropped = beyond(requests(old.manifest()), &requests(new.manifest()));
        dropped.retain(|(heading, _)| GUARDS.iter().all(|(guard, _)| guard != heading));
        Self {
            warnings: warnings(old, new),
            gained: gained(old.manifest(), new.manifest()),
            dropped,
            source: source.collect(),
            is_verified: is_old_verified && is_new_verified,
        }
    }
}

/// Each text by its callee and its file, and whether all are verified.
fn sources(code: &Macro) -> (IndexMap<(String, String), String>, bool) {
    let listings = code.listings();
    let is_verified = listings.iter().all(|(_, listing)| listing.is_verified);
    let files = listings.into_iter().flat_map(|(path, listing)| {
        listing.files.into_iter().map(move |(name, text)| ((path.clone(), name), text))
    });
    (files.collect(), is_verified)
}

pub(crate) fn warnings(old: &Macro, new: &Macro) -> Vec<String> {
    let signer = match (old.signer(), new.signer()) {
        (Some(old), Some(new)) if old != new => {
            Some(format!("Its signer has changed from {old} to {new}."))
        }
        (Some(old), None) => Some(format!("It is not signed, and the earlier one was, by {old}.")),
        _ => None,
    };
    let (old, new) = (old.manifest(), new.manifest());
    let version = old.version.as_ref().filter(|_| new.is_older_than(old)).map(|earlier| {
        let own = new.version.as_deref().unwrap_or("none");
        format!("It is an older version: {own}, after {earlier}.")
    });
    signer.into_iter().chain(version).collect()
}

/// Whether two manifests differ in nothing that a grant is about. A key counts unless it is named here.
pub(crate) fn have_same_rights(old: &Manifest, new: &Manifest) -> bool {
    let rights = |manifest: &Manifest| {
        let mut own = manifest.clone();
        (own.version, own.author, own.description, own.outputs, own.browser) = Default::default();
        own.params.values_mut().for_each(|param| param.help = None);
        // A flow's passes are named after their steps' numbers.
        let passes: Vec<_> = std::mem::take(&mut own.passes).into_values().collect();
        (own, passes)
    };
    rights(old) == rights(new)
}

/// What `new` may do and `old` may not.
fn gained(old: &Manifest, new: &Manifest) -> Requests {
    let (old, new) = (requests(old), requests(new));
    let lost = beyond(old.clone(), &new).into_iter().filter_map(|(heading, entries)| {
        GUARDS.iter().find(|(guard, _)| *guard == heading).map(|(_, lost)| (*lost, entries))
    });
    beyond(new, &old).into_iter().chain(lost).collect()
}

/// The entries that `known` lacks. One that stands twice there covers two, as a write may be listed for two steps.
fn beyond(mut wanted: Requests, known: &Requests) -> Requests {
    let mut counts = IndexMap::<_, usize>::new();
    for (heading, entries) in known {
        entries.iter().for_each(|entry| *counts.entry((*heading, entry.clone())).or_default() += 1);
    }
    for (heading, entries) in &mut wanted {
        entries.retain(|entry| {
            let count = counts.get_mut(&(*heading, entry.clone())).filter(|count| **count > 0);
            count.map(|count| *count -= 1).is_none()
        });
    }
    wanted.retain(|(_, entries)| !entries.is_empty());
    wanted
}
