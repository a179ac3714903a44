//! `secret add`, `list` and `remove`.

use std::path::Path;
use std::process::ExitCode;

use clap::Subcommand;
use refrain_host::{Keychain, Secret, SecretEntry, SecretSource};
use refrain_language::template::is_name;
use refrain_language::{Code, Error, Result, SitePattern};
use serde_json::json;

use crate::output::{Output, Tone, say};
use crate::prompt::{HiddenPrompt, has_terminal};

#[derive(Subcommand)]
pub enum Command {
    /// Store a secret, from a hidden prompt or from standard input, or name the command that prints it
    Add {
        name: String,
        /// Let it go to this site alone, whatever a macro asks for (repeatable)
        #[arg(long = "site", value_name = "ORIGIN")]
        sites: Vec<SitePattern>,
        // Accepted only to be refused, because clap's own error would print the secret.
        #[arg(hide = true)]
        value: Option<String>,
        /// A program and its arguments, such as `-- pass show shop`; the first line that it prints is the secret
        #[arg(last = true)]
        command: Vec<String>,
    },
    /// List the names, never the values
    List,
    /// Forget a secret, and delete it from the keychain
    Remove { name: String },
}

impl Command {
    pub async fn execute(self, output: Output) -> Result<ExitCode> {
        let store = crate::open_host()?.store;
        match self {
            Self::Add { value: Some(_), .. } => Err(Error::input(
                "a secret must not be an argument, where other programs can read it",
            )
            .hint("Type it at the prompt, or pipe it in.")),
            Self::Add { name, .. } if !is_name(&name) => {
                Err(Error::input("that is not a valid name for a secret")
                    .hint("Use letters, digits and `_`, as in `shop_password`."))
            }
            Self::Add { name, sites, command, .. } => {
                if command.is_empty() {
                    Keychain::set(&name, read_value(&name).await?).await?;
                } else if store.secret(&name)?.is_some_and(|old| old.command.is_empty()) {
                    Keychain::remove(&name).await?;
                }
                let is_local =
                    |word: &&String| Path::new(word).is_relative() && Path::new(word).is_file();
                for file in command.iter().skip(1).filter(is_local) {
                    say(
                        Tone::Notable,
                        &format!("Runs in other folders will not find {file}. Give its full path."),
                    );
                }
                let entry = SecretEntry::new(name, command, sites);
                store.add_secret(&entry)?;
                Ok(output.succeed(json!({ "secret": entry }), [describe(&entry)]))
            }
            Self::List => {
                let entries = store.secrets()?;
                let none = entries.is_empty().then(|| {
                    "No secrets are stored. `refrain secret add NAME` adds one.".to_owned()
                });
                Ok(output.succeed(
                    json!({ "secrets": entries }),
                    entries.iter().map(describe).chain(none),
                ))
            }
            Self::Remove { name } => {
                let entry = store.secret(&name)?.ok_or_else(|| {
                    Error::input(format!("no secret `{name}` is stored"))
                        .hint("`refrain secret list` lists them.")
                })?;
                if entry.command.is_empty() {
                    Keychain::remove(&name).await?;
                }
                store.remove_secret(&name)?;
                Ok(output.succeed(json!({ "name": name }), [format!("Removed {name}.")]))
            }
        }
    }
}

async fn read_value(name: &str) -> Result<Secret> {
    let piped =
        || std::io::stdin().lines().next()?.ok().filter(|line| !line.is_empty()).map(Secret::from);
    let value = if has_terminal() { HiddenPrompt.get(name).await? } else { piped() };
    value.ok_or_else(|| {
        Error::new(Code::Secret, format!("no value was given for the secret `{name}`"))
            .hint("Type it at the prompt, or pipe it in as one line of UTF-8.")
    })
}

fn describe(entry: &SecretEntry) -> String {
    let source = if entry.command.is_empty() {
        "in the keychain".to_owned()
    } else {
        format!("from `{}`", entry.command.join(" "))
    };
    let sites: Vec<_> = entry.sites.iter().map(ToString::to_string).collect();
    format!(
        "{}: {source}, for {}",
        entry.name,
        if sites.is_empty() {
            "the sites of any macro that you grant it to".to_owned()
        } else {
            sites.join(", ")
        }
    )
}
