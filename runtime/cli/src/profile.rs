//! `profile`: keeps saved logins.

mod flags;

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::Subcommand;
pub use flags::BrowserFlags;
use refrain_host::{LaunchOptions, Profiles};
use refrain_language::http::site::parse_base;
use refrain_language::session::storage::StorageState;
use refrain_language::{Error, Result};
use serde_json::json;
use tokio_util::sync::CancellationToken;

use crate::files;
use crate::output::{Output, Tone, say};

#[derive(Subcommand)]
pub enum Command {
    /// Make an empty profile
    Add { name: String },
    /// Sign in by hand in a plain window, making the profile if it is new
    Login {
        name: String,
        /// The page to start at
        url: Option<String>,
    },
    /// Copy a profile's login
    Clone {
        original: String,
        name: String,
        /// Make a pool of this many, NAME-1 and on, for `--profile 'NAME-*'`
        #[arg(long, value_parser = clap::value_parser!(u8).range(1..=100))]
        count: Option<u8>,
    },
    /// Make a profile from a storage state file, or from a Chrome's profile folder
    Import { name: String, path: PathBuf },
    /// List the profiles, and say which are in use
    List,
    /// Delete a profile with its login
    Remove { name: String },
}

pub fn parse_state(path: &Path, text: &str) -> Result<StorageState> {
    StorageState::parse(text).map_err(|error| Error {
        message: format!("{} cannot be loaded, as {error}", path.display()),
        ..error
    })
}

impl Command {
    pub async fn execute(self, output: Output) -> Result<ExitCode> {
        let profiles = Profiles::new(&crate::home()?);
        let done = |name: &str, line: String| output.succeed(json!({ "name": name }), [line]);
        let made = |name: &str| {
            done(name, format!("Made the profile {name}. Use it with `--profile {name}`."))
        };
        Ok(match self {
            Self::Add { name } => {
                profiles.add(&name)?;
                done(
                    &name,
                    format!(
                        "Made the profile {name}. Sign in with `refrain profile login {name} URL`."
                    ),
                )
            }
            Self::Login { name, url } => {
                let start = url.as_deref().map(parse_base).transpose()?;
                let mut launch = LaunchOptions::default();
                launch.headed = true;
                refrain_browser::find_browser(&launch)?;
                if !profiles.has(&name) {
                    profiles.add(&name)?;
                }
                let profile = profiles.hold(&name)?;
                let stop = CancellationToken::new();
                crate::run::flags::cancel_on_signals(&stop);
                say(
                    Tone::Strong,
                    "Sign in, then quit the browser or press Ctrl-C here. No gate watches it.",
                );
                profile.open_plainly_until(start.as_ref(), || stop.is_cancelled())?;
                done(&name, format!("Saved the profile {name}. Use it with `--profile {name}`."))
            }
            Self::Clone { original, name, count: None } => {
                profiles.copy(&original, &name).map(|()| made(&name))?
            }
            Self::Clone { original, name, count: Some(count) } => {
                let names: Vec<_> = (1..=count).map(|number| format!("{name}-{number}")).collect();
                // Try a name that is taken first, so that its error comes before any copy is made.
                let in_order = names.iter().filter(|name| profiles.has(name)).chain(&names);
                in_order.into_iter().try_for_each(|name| profiles.copy(&original, name))?;
                let line = format!(
                    "Made {}. `--profile '{name}-*'` takes one that is free.",
                    names.join(", ")
                );
                output.succeed(json!({ "names": names }), [line])
            }
            Self::Import { name, path } if path.is_dir() => {
                profiles.import(&name, &path).map(|()| made(&name))?
            }
            Self::Import { name, path } => {
                let unread = |error: Error| {
                    error.hint("Give a storage state file, or a Chrome's profile folder.")
                };
                let state = parse_state(
                    &path,
                    &files::text_of(&path, files::read(&path).map_err(unread)?)?,
                )?;
                let host = crate::open_host()?;
                profiles.add(&name)?;
                if let Err(error) = host.load_into_profile(&name, state).await {
                    return profiles.remove(&name).and(Err(error));
                }
                made(&name)
            }
            Self::List => {
                let entries = profiles.list()?;
                let lines = entries.iter().map(|entry| {
                    format!("{}{}", entry.name, if entry.in_use { " (in use)" } else { "" })
                });
                let none = entries.is_empty().then(|| {
                    "There are no profiles. `refrain profile login NAME URL` makes one.".to_owned()
                });
                output.succeed(json!({ "profiles": entries }), lines.chain(none))
            }
            Self::Remove { name } => {
                profiles.remove(&name).map(|()| done(&name, format!("Removed {name}.")))?
            }
        })
    }
}
