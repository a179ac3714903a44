//! Who made a macro, what its steps are, and what an update changed.

use refrain_language::Result;

use super::lines;
use crate::macros::{Changes, Listing};
use crate::{Macro, Requests, Store};

/// A question shows no more of a diff.
const MAX_ASKED_LINES: usize = 200;

/// The signer, and whether the person trusts it.
pub fn signature(store: &Store, code: &Macro) -> Result<String> {
    let Some(signer) = code.signer() else {
        return Ok("It is not signed, so anyone may have made it.".into());
    };
    let trust = if store.trusts_signer_of(code)? { "trust" } else { "do not trust" };
    Ok(format!("It is signed by {signer}, which you {trust} for the sites that it reaches."))
}

/// The steps or the script of a macro and of those that it calls.
pub fn source(code: &Macro) -> Vec<String> {
    let mut shown = Vec::new();
    for (path, Listing { files, is_verified }) in code.listings() {
        shown.extend(
            path.strip_suffix('/').map(|name| format!("The macro `{name}` that it calls:")),
        );
        shown.push(match (files.is_empty(), is_verified) {
            (true, _) => "It carries no source, or too much to list, so what it does within these rights cannot be shown.",
            (_, true) => "This is its code: compiling it here gives the same component.",
            (_, false) => "This may NOT be its code: compiling it here gives another component. It was altered, or another version of Refrain compiled it.",
        }.into());
        for (name, text) in files {
            shown.push(format!("  {name}:"));
            shown.extend(text.lines().map(|line| format!("  | {line}")));
        }
    }
    shown
}

/// What a person should know of an update, with the new rights last.
pub fn changes(changes: &Changes) -> Requests {
    let source = match (changes.is_verified, changes.source.is_empty()) {
        (true, true) => ("Its steps", vec!["are the same".into()]),
        (true, false) => ("What has changed in its source", changes.source.clone()),
        (false, _) => {
            let doubt = "Its code may do something else: the source of one of the two is missing, or does not compile to it here.";
            ("Its steps cannot be compared", [vec![doubt.into()], changes.source.clone()].concat())
        }
    };
    let gained = match changes.gained.is_empty() {
        true => ("Its rights", vec!["It asks for nothing new.".into()]),
        false => ("What it newly wants", lines(changes.gained.clone())),
    };
    let dropped = ("What it no longer wants", lines(changes.dropped.clone()));
    vec![source, dropped, gained, ("Warning", changes.warnings.clone())]
}

/// What the question for a grant tells besides the rights: the signer, and the changes since the last grant.
pub fn since_last_grant(store: &Store, code: &Macro) -> Result<Requests> {
    let mut sections = vec![("Signature", vec![signature(store, code)?])];
    if let Some(earlier) = store.last_granted_macro(&code.manifest().name)? {
        let mut found = Changes::between(&earlier, code);
        let more = found.source.len().saturating_sub(MAX_ASKED_LINES);
        found.source.truncate(MAX_ASKED_LINES);
        found.source.extend((more > 0).then(|| {
            format!("… and {more} more lines. `refrain inspect` shows all of its source.")
        }));
        sections.extend(changes(&found));
    }
    Ok(sections)
}
