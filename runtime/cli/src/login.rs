//! `login add`, `list` and `remove`: the person's sign-in flow for each site.

use std::path::PathBuf;
use std::process::ExitCode;

use clap::Subcommand;
use refrain_host::{RunOptions, SignInEntry};
use refrain_language::Result;
use refrain_language::http::site::parse_base;
use serde_json::json;

use crate::output::{Output, Tone, say};
use crate::prompt::secret_sources;
use crate::run::flags::{MachineFlags, cancel_on_signals, param_pairs};
use crate::source::Source;

#[derive(Subcommand)]
pub enum Command {
    /// Try a flow that only signs in, and keep it for the site on which it ends
    Add {
        flow: PathBuf,
        /// A parameter of the flow, such as the user's name (repeatable)
        #[arg(short, long = "param", value_name = "NAME=VALUE")]
        params: Vec<String>,
        /// Sign in to another deployment
        #[arg(long, value_name = "URL")]
        base: Option<String>,
        /// Also hand on this host's cookies, such as those of the site's API (repeatable)
        #[arg(long, value_name = "HOST", value_parser = url::Host::parse)]
        with_host: Vec<url::Host>,
        #[command(flatten)]
        machine: Box<MachineFlags>,
    },
    /// List the sites that have one
    List,
    /// Forget a site's sign-in flow, and its login
    Remove { site: String },
}

impl Command {
    pub async fn execute(self, output: Output) -> Result<ExitCode> {
        let host = crate::open_host()?;
        match self {
            Self::Add { flow, params, base, with_host, machine } => {
                let (code, mut options) =
                    (Source::read(&flow, output)?.code, RunOptions::default());
                machine.apply(&mut options)?;
                (options.params, options.secrets) = (param_pairs(&params)?, secret_sources(&host));
                options.base = base.as_deref().map(parse_base).transpose()?;
                cancel_on_signals(&options.cancel);
                say(Tone::Faint, "Signing in, and finding out how to tell that a login works.");
                let hosts = with_host.iter().map(ToString::to_string).collect();
                let entry = host.add_sign_in(&code, hosts, &options).await?;
                let next = "Macros with `signed_in: true` now use it, and so does `refrain record --signed-in`.";
                Ok(output.succeed(fields(&entry), [describe(&entry), next.into()]))
            }
            Self::List => {
                let entries = host.store.sign_ins()?;
                let none = "No sign-in flow is kept. `refrain login add FLOW` keeps one.";
                let lines =
                    entries.iter().map(describe).chain(entries.is_empty().then(|| none.into()));
                Ok(output.succeed(
                    json!({ "logins": entries.iter().map(fields).collect::<Vec<_>>() }),
                    lines,
                ))
            }
            Self::Remove { site } => {
                host.store.remove_sign_in(&parse_base(&site)?)?;
                Ok(output
                    .succeed(json!({ "site": site }), [format!("Removed the sign-in to {site}.")]))
            }
        }
    }
}

fn fields(entry: &SignInEntry) -> serde_json::Value {
    json!({ "site": entry.site(), "name": entry.name, "page": entry.page, "other_hosts": entry.other_hosts })
}

fn describe(entry: &SignInEntry) -> String {
    format!(
        "{}: signs in with “{}”, and checks a login at {}",
        entry.site(),
        entry.name,
        entry.page
    )
}
