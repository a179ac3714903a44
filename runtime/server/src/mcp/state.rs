//! The state of an agent's session, which is saved so that it outlives the server.

use std::fs::{DirBuilder, File};
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use refrain_language::{Code, Error, Result};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

const MAX_SERVERS: usize = 100;

/// Every version reads another's, so fields are only added.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct AgentState {
    pub goal: Option<String>,
    pub notes: Vec<String>,
    /// An action's effect is not known, and the agent has not looked since.
    pub must_observe: bool,
    /// The run that its browser session was, when it was last used.
    pub browser_run: Option<String>,
    /// The latest runs that it began, which are the only ones that it may resume.
    pub runs: Vec<String>,
}

/// A session's state file, which one server holds at a time.
pub(super) struct StateFile {
    pub session: String,
    path: PathBuf,
    state: Mutex<AgentState>,
    _lock: File,
}

impl AgentState {
    pub fn read(home: &Path, session: &str) -> Result<Self> {
        let path = path_of(home, session);
        let unusable = |why: String| {
            Error::new(Code::Store, format!("{} cannot be used: {why}", path.display()))
                .hint("Delete it, and the agent starts without its notes.")
        };
        match std::fs::read(&path) {
            Err(error) if error.kind() == std::io::ErrorKind::NotFound => Ok(Self::default()),
            Err(error) => Err(unusable(error.to_string())),
            Ok(json) => serde_json::from_slice(&json).map_err(|error| unusable(error.to_string())),
        }
    }
}

fn path_of(home: &Path, session: &str) -> PathBuf {
    home.join("agents").join(format!("{session}.json"))
}

impl StateFile {
    /// Without a name, a server that is started again in the same way gets the same session, and
    /// one that runs beside it another.
    pub fn claim(home: &Path, named: Option<String>) -> Result<Self> {
        let start = format!("{:?}", (std::env::current_dir().ok(), std::env::args_os().skip(1)));
        let stem = format!("agent-{:.6x}", Sha256::digest(start));
        let numbered = (2..=MAX_SERVERS).map(|number| format!("{stem}-{number}"));
        let names = named.map_or_else(
            || [stem.clone()].into_iter().chain(numbered).collect(),
            |name| vec![name],
        );
        for session in names {
            refrain_host::check_name(&session, "session")?;
            let path = path_of(home, &session);
            let making = DirBuilder::new().recursive(true).mode(0o700).create(home.join("agents"));
            let lock = making.and_then(|()| File::create(path.with_extension("lock"))).map_err(
                |error| {
                    Error::new(Code::Store, format!("{} cannot be kept: {error}", path.display()))
                },
            )?;
            if lock.try_lock().is_ok() {
                let state = Mutex::new(AgentState::read(home, &session)?);
                return Ok(Self { session, path, state, _lock: lock });
            }
        }
        Err(Error::input("another `refrain mcp` has that session")
            .hint("Name another with --session."))
    }

    pub fn get(&self) -> AgentState {
        self.state.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }

    pub fn update(&self, change: impl FnOnce(&mut AgentState)) -> Result<()> {
        let mut state = self.state.lock().unwrap_or_else(PoisonError::into_inner);
        let before = state.clone();
        change(&mut state);
        if *state == before {
            return Ok(());
        }
        refrain_host::files::write(
            &self.path,
            serde_json::json!(*state).to_string().as_bytes(),
            0o600,
        )
    }

    pub fn require_observed(&self) -> Result<()> {
        if !self.get().must_observe {
            return Ok(());
        }
        Err(Error::new(Code::ObserveFirst, "the effect of an earlier action is not known")
            .hint("Call `observe` first, and repeat nothing that has happened."))
    }
}
