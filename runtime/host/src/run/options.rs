//! What a caller chooses for a run, and what it is told on the way.

use std::path::PathBuf;
use std::sync::Arc;

use refrain_language::WritePattern;
use tokio_util::sync::CancellationToken;
use url::Url;

use crate::{
    Approver, Dispatcher, Environment, LaunchOptions, Nobody, Proxies, RemoteIntentLog,
    SecretSource,
};

/// The default asks no one, approves nothing and takes secrets from the environment.
#[derive(Clone)]
#[non_exhaustive]
pub struct RunOptions {
    /// Names and values, as on the command line.
    pub params: Vec<(String, String)>,
    /// Replaces the manifest's.
    pub base: Option<Url>,
    /// The gates that are approved beforehand.
    pub approve: Vec<String>,
    pub approve_all: bool,
    pub allow: Vec<WritePattern>,
    /// Stops at the first question, without asking it.
    pub dry_run: bool,
    /// Starts over although an earlier run of this job stopped after a write.
    pub again: bool,
    /// Does the job once for this key. A run that finds it done makes no step, and one that finds it
    /// under way waits. The job is the macro's name, its base, its parameters and the profile.
    pub once: Option<String>,
    /// For a resume: whether the writes in doubt took effect. `None` asks.
    pub happened: Option<bool>,
    /// For a resume: a person has done the rest, so the run ends with no further step.
    pub done: bool,
    /// Collects fingerprints and approved writes for the flow, and asks about unlisted sites.
    pub learn: bool,
    /// Also holds the writes that the site's rules `allow`, for a caller that must write nothing.
    pub ignores_site_allow: bool,
    /// The folder that the manifest's own files are relative to.
    pub files_from: PathBuf,
    /// By default, a folder of the run's own in the store.
    pub downloads: Option<PathBuf>,
    pub save_har: Option<PathBuf>,
    /// Answers every request from this file, and sends nothing.
    pub from_har: Option<PathBuf>,
    /// Saves a trace for Playwright's viewer in this `.zip` file, however the run ends. Not for a
    /// batch, or a run on another machine.
    pub trace: Option<PathBuf>,
    pub launch: LaunchOptions,
    /// Used in place of a browser of the run's own. No other run may be using it.
    #[doc(hidden)]
    pub warm_browser: Option<Arc<crate::WarmBrowser>>,
    pub proxies: Proxies,
    pub approver: Arc<dyn Approver>,
    pub secrets: Arc<dyn SecretSource>,
    /// An agent gets the run's outputs, error and screenshots. A [guessable](crate::is_guessable)
    /// secret is then not masked in those, as that would confirm a guess.
    pub is_for_agent: bool,
    pub progress: Arc<dyn Fn(Progress) + Send + Sync>,
    /// Interrupts the run, which then ends in good order.
    pub cancel: CancellationToken,
    /// Dispatches the run, or a batch's rows, to other machines, which use their own browsers and
    /// secrets.
    pub courier: Option<Arc<dyn Dispatcher>>,
    /// Pauses the run at a failure, so that it can be looked at and mended.
    pub debug: Option<crate::DebugOptions>,
    pub(crate) intent_log: Option<Arc<dyn RemoteIntentLog>>,
    /// The macro needs no grant. Only [`JobWorker::trusting_all`](crate::JobWorker::trusting_all) sets it.
    pub(crate) is_trusted: bool,
    /// A rehearsal's mock server, and the secrets that its responses may hold.
    pub(crate) rehearsal: Option<(Arc<crate::rehearsal::MockServer>, Arc<crate::Masker>)>,
    /// Set if the run is part of a sign-in: the login that it starts with, and afterwards the one that it ended with.
    pub(crate) login: Option<Arc<parking_lot::Mutex<refrain_browser::Checkpoint>>>,
    /// Set if the run is a test, or is to be saved as one.
    pub(crate) test: Option<Arc<crate::testing::Traffic>>,
    /// Set if the run is a row of a batch.
    pub(crate) row_context: Option<Arc<crate::batch::RowContext>>,
}

impl Default for RunOptions {
    fn default() -> Self {
        Self {
            params: Vec::new(),
            base: None,
            approve: Vec::new(),
            approve_all: false,
            allow: Vec::new(),
            dry_run: false,
            again: false,
            once: None,
            happened: None,
            done: false,
            learn: false,
            ignores_site_allow: false,
            files_from: PathBuf::from("."),
            downloads: None,
            save_har: None,
            from_har: None,
            trace: None,
            launch: LaunchOptions::default(),
            warm_browser: None,
            proxies: Proxies::default(),
            approver: Arc::new(Nobody),
            secrets: Arc::new(Environment),
            is_for_agent: false,
            progress: Arc::new(drop),
            cancel: CancellationToken::new(),
            courier: None,
            debug: None,
            intent_log: None,
            is_trusted: false,
            rehearsal: None,
            login: None,
            test: None,
            row_context: None,
        }
    }
}

/// Secrets are masked in all of it. Text from the page or the macro is as it came.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Progress {
    Began {
        run: String,
    },
    Step {
        number: u32,
        action: String,
    },
    /// A write with a ticket got its response.
    Sent {
        write: String,
        status: u16,
    },
    /// A remark of the host's, such as a repair.
    Note(String),
    /// The macro's own words.
    Log(String),
}
