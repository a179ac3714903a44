//! Runs Refrain macros in a sandbox, behind the gate and the journal.
//!
//! [`Host::run`] runs one, [`Host::prepare_batch`] runs one over many rows, and [`Host::open_live`]
//! opens a browser to be driven action by action.
//! An embedder supplies an [`Approver`] and a [`SecretSource`].

mod approval;
mod batch;
mod call;
mod config;
mod errand;
mod gate;
mod har;
mod live;
mod macros;
mod pilot;
mod profiles;
mod report;
mod run;
mod sandbox;
mod secrets;
mod store;

use std::path::{Path, PathBuf};

pub use approval::{Answer, Approver, Nobody, Question, Subject, Waiting};
pub use batch::{Batch, BatchEnd, BatchRows, BatchSettings, Row, RowOutcome, RowStatus};
pub use config::Config;
pub use live::{Live, LiveSettings, Policy, Rule, Writes};
pub use macros::{Macro, Requests, requests};
pub use profiles::{ProfileEntry, Profiles, check_name};
pub use refrain_browser::{
    Browser, LaunchOptions, Modal, Profile, Proxies, ReservedPort, Scene, SceneField, TabInfo,
    Viewer,
};
use refrain_flow::{Code, Error, Result};
pub use run::{Finished, Progress, Replayed, RunOptions};
pub use secrets::{
    Environment, Keychain, Masker, Secret, SecretSource, Sources, Stored, missing_secret,
};
pub use store::{
    LibraryEntry, RunStatus, RunSummary, SecretEntry, Sent, StandingEntry, Store, Watching,
    WriteOutcome,
};

/// One home folder: its store, its settings and its cache of compiled code.
pub struct Host {
    pub store: Store,
    pub config: Config,
    sandbox: sandbox::Sandbox,
}

impl Host {
    pub fn open(home: &Path) -> Result<Self> {
        let store = Store::open(home)?;
        Ok(Self {
            config: Config::read(home)?,
            sandbox: sandbox::Sandbox::new(home.join("cache"))?,
            store,
        })
    }

    /// `REFRAIN_HOME`, or else the platform's data folder.
    pub fn default_home() -> Result<PathBuf> {
        let named = std::env::var_os("REFRAIN_HOME")
            .filter(|home| !home.is_empty())
            .and_then(|home| std::path::absolute(home).ok());
        named.or_else(|| Some(dirs::data_dir()?.join("refrain"))).ok_or_else(|| {
            Error::new(Code::Store, "there is no folder for Refrain's data")
                .hint("Set REFRAIN_HOME.")
        })
    }
}

/// Milliseconds since 1970.
fn now_ms() -> u64 {
    std::time::UNIX_EPOCH.elapsed().map_or(0, |elapsed| elapsed.as_millis() as u64)
}

/// A time as RFC 3339, to the second.
pub fn timestamp(milliseconds: u64) -> String {
    humantime::format_rfc3339_seconds(
        std::time::UNIX_EPOCH + std::time::Duration::from_millis(milliseconds),
    )
    .to_string()
}

fn sha256(bytes: impl AsRef<[u8]>) -> String {
    use sha2::Digest;
    format!("{:x}", sha2::Sha256::digest(bytes))
}

/// An id that is easy to type, and that no one can guess ahead.
fn new_id() -> String {
    const ALPHABET: &[u8] = b"abcdefghjkmnpqrstuvwxyz23456789";
    (0..10).map(|_| char::from(ALPHABET[rand::random_range(0..ALPHABET.len())])).collect()
}

/// A command from the user's own settings, which is given none of the secrets in our environment.
fn user_command(words: &[String]) -> Option<tokio::process::Command> {
    let (program, arguments) = words.split_first()?;
    let mut command = tokio::process::Command::new(program);
    refrain_browser::without_secrets(command.args(arguments).as_std_mut());
    Some(command)
}
