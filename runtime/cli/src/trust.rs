//! Gets a person's grant for a macro that is not their own.

use std::sync::Arc;

use refrain_host::describe::{lines, since_last_grant, summary};
use refrain_host::{Host, Macro, RunOptions, Store, Waiting};
use refrain_language::{Code, Error, Result};

use crate::output::{Tone, say};
use crate::prompt;
use crate::run::flags::JobFlags;

pub const WILL_ASK: &str = "It holds someone else's code, so its first run asks for a grant.";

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
    lines(since_last_grant(store, code)?).iter().for_each(|line| say(Tone::Notable, line));
    Ok(())
}
