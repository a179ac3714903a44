//! Drives a browser and runs Refrain macros from Rust, behind the gate and the journal.
//!
//! ```no_run
//! use refrain_host::{Host, PageOptions, Result};
//!
//! #[tokio::main]
//! async fn main() -> Result<()> {
//!     let mut page = Host::open_default()?.open_page(&PageOptions::default()).await?;
//!     page.goto("http://127.0.0.1:8000").await?;
//!     page.command(r#"click: link "About""#).await?;
//!     println!("{}", page.text("main").await?);
//!     page.close().await
//! }
//! ```
//!
//! | to | use |
//! |---|---|
//! | act with typed calls or one-line commands | [`Host::open_page`], [`Page`] |
//! | run a macro | [`Macro`], [`Host::run`], [`RunOptions`], [`Finished`] |
//! | run one over many rows | [`Host::prepare_batch`], [`sheet`] |
//! | decide on writes yourself | [`Approver`], [`Question`], [`Answer`] |
//! | keep secrets where you like | [`SecretSource`] |
//! | work with past runs | [`Host::resume`], [`Host::replay`], [`Host::report`], [`Store`] |
//! | open several sessions in one browser | [`Browser`], [`Host::open_live`], [`Live`] |
//! | give the browser commands of `refrain`, in this process or to a daemon | [`session`] |
//!
//! By default no one is asked, so a write that needs a yes is not sent. Every failure is an
//! [`Error`] with a stable [`Code`]. It needs Chromium or Chrome, and a Tokio runtime with I/O and
//! time enabled. The crate's `examples` folder has three whole programs.

mod approval;
mod batch;
mod call;
mod config;
mod debug;
#[doc(hidden)]
pub mod describe;
mod digest;
mod embedding;
#[doc(hidden)]
pub mod files;
#[cfg(test)]
mod fixtures;
mod gate;
mod har;
mod macros;
mod notify;
#[doc(hidden)]
pub mod origin;
mod packed;
mod profiles;
mod rehearsal;
mod report;
mod run;
mod sandbox;
#[doc(hidden)]
pub mod schedule;
mod secrets;
pub mod session;
pub mod sheet;
mod sign_in;
#[doc(hidden)]
pub mod source;
mod step_runner;
mod store;
#[doc(hidden)]
pub mod testing;
mod trace;
mod warm_browser;

use std::path::{Path, PathBuf};

pub use approval::{Answer, Approver, HeldRequest, Nobody, Question, Subject, Waiting};
pub use async_trait::async_trait;
pub use batch::{
    Batch, BatchEnd, BatchRows, BatchSettings, Dispatcher, JobWorker, PackedRow, RemoteJob,
    RemoteOutcome, Row, RowOutcome, RowStatus,
};
pub use config::Config;
pub use debug::{DebugOptions, FlowFile};
pub use gate::RemoteIntentLog;
pub use macros::{Changes, Listing, Macro, Requests, requests, signer_named};
pub use notify::{NotifyOn, WebhookFormat};
pub use profiles::{ProfileEntry, Profiles, check_name};
pub use refrain_browser::{
    Browser, ClientCertificate, ElementContext, FormField, LaunchOptions, Modal, Profile, Proxies,
    ReservedPort, TabInfo, Viewer,
};
#[doc(hidden)]
pub use refrain_flow as flow;
pub use refrain_language::http::site::parse_base;
pub use refrain_language::target::quote;
pub use refrain_language::{
    Action, Code, Dialog, Error, Flow, Input, Manifest, Operation, Reading, Result, SitePattern,
    SiteRules, Step, StepOptions, Target, Value, WritePattern,
};
pub use rehearsal::{Recorded, Rehearsal, Verdict, WeakStep};
pub use run::{Finished, Location, Progress, Replayed, RunOptions};
pub use secrets::{
    Environment, Keychain, Masker, Secret, SecretSource, Sources, Stored, is_guessable,
    missing_secret,
};
pub use session::live::{Live, LiveSettings, Page, PageOptions, Writes};
pub use session::policy::{Policy, Rule};
#[doc(hidden)]
pub use store::history;
pub use store::{
    LibraryEntry, RuleChange, RunStatus, RunSummary, SavedRuleEntry, SecretEntry, Sent,
    SignInEntry, Signers, Store, Watching, WriteOutcome,
};
pub use tokio_util::sync::CancellationToken;
pub use url::Url;
#[doc(hidden)]
pub use warm_browser::WarmBrowser;

/// One home folder: its store, its settings and its cache of compiled code.
pub struct Host {
    /// Runs, questions, grants and the library. Other processes may use it at the same time.
    pub store: Store,
    /// What its `config.toml` says.
    pub config: Config,
    sandbox: sandbox::Sandbox,
    home: PathBuf,
}

impl Host {
    /// Opens a home folder, and makes it if it is new.
    pub fn open(home: &Path) -> Result<Self> {
        let store = Store::open(home)?;
        Ok(Self {
            config: Config::read(home)?,
            sandbox: sandbox::Sandbox::new(home.join("cache"))?,
            store,
            home: home.to_owned(),
        })
    }

    /// The folder that it was opened on.
    pub fn home(&self) -> &Path {
        &self.home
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
    digest::Digest::of(bytes).to_string()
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

// Former names, so that programs which use them still build.
#[doc(hidden)]
pub use {
    Dispatcher as Courier, ElementContext as Scene, FormField as SceneField, JobWorker as Station,
    RemoteIntentLog as Witness, RemoteJob as Handover, RemoteOutcome as Delivery,
    SavedRuleEntry as StandingEntry,
};
