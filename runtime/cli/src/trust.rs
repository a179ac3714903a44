//! Gets a person's grant for a macro that is not their own.

use std::sync::Arc;

use refrain_host::describe::{lines, summary};
use refrain_host::{Host, Macro, Requests, RunOptions, Store, Waiting, requests};
use refrain_language::{Code, Error, Manifest, Result};

use crate::output::{Tone, say};
use crate::prompt;
use crate::run::flags::JobFlags;

pub const WILL_ASK: &str =
    "It holds code that was not compiled from source here, so its first run asks for a grant.";

/// Saves a grant for a macro that was built here from source, so that its compiled file needs none.
pub fn grant_if_own(store: &Store, code: &Macro) -> Result<bool> {
    let is_own = store.ungranted(code)?.is_empty();
    if is_own {
        store.grant(code)?;
    }
    Ok(is_own)
}

/// Asks for each grant that a macro or its callees lack. With no one to ask, it shows them, and the host refuses the run.
pub async fn obtain_grants(host: &Host, code: &Macro, flags: &JobFlags) -> Result<()> {
    let store = &host.store;
    for ungranted in store.ungranted(code)? {
        if !flags.trust {
            present(store, ungranted)?;
            if flags.shared.wait {
                let mut options = RunOptions::default();
                options.approver = Arc::new(prompt::Person { waiting: Some(Waiting::new(host)) });
                host.request_grants(ungranted, &options).await?;
                continue;
            }
            if !prompt::has_terminal() {
                return Ok(());
            }
            if prompt::confirm("Grant it all of this?", Some(false)).await != Some(true) {
                return Err(Error::new(
                    Code::Denied,
                    "the macro was not granted what it asks for, and did not run",
                ));
            }
        }
        store.grant(ungranted)?;
    }
    Ok(())
}

fn present(store: &Store, code: &Macro) -> Result<()> {
    let earlier = store.last_granted(&code.manifest().name)?;
    say(
        Tone::Strong,
        match earlier {
            Some(_) => "This macro is not the one of its name that was granted before.",
            None => "This macro was not compiled here, and has not run here before.",
        },
    );
    summary(code).iter().for_each(|line| say(Tone::Plain, line));
    let Some(earlier) = earlier else { return Ok(()) };
    let news = lines(newly_wanted(code.manifest(), &earlier));
    say(
        Tone::Notable,
        if news.is_empty() {
            "It asks for nothing new, but its code may do something else."
        } else {
            "What it newly wants:"
        },
    );
    news.iter().for_each(|line| say(Tone::Notable, &format!("  {line}")));
    Ok(())
}

fn newly_wanted(manifest: &Manifest, earlier: &Manifest) -> Requests {
    let (mut wanted, granted) = (requests(manifest), requests(earlier));
    for (heading, entries) in &mut wanted {
        let known = granted
            .iter()
            .find(|(other, _)| other == heading)
            .map(|(_, known)| &known[..])
            .unwrap_or_default();
        entries.retain(|entry| !known.contains(entry));
    }
    // A write that loses its gate, or is no longer discarded, may now pass under a wide allowance.
    for (heading, lost) in
        [("Asks before", "No longer asks before"), ("Discards", "No longer discards")]
    {
        let of = |requests: &Requests| {
            requests
                .iter()
                .filter(|(other, _)| *other == heading)
                .flat_map(|(_, entries)| entries.clone())
                .collect::<Vec<_>>()
        };
        let kept = of(&requests(manifest));
        wanted
            .push((lost, of(&granted).into_iter().filter(|entry| !kept.contains(entry)).collect()));
    }
    wanted
}
