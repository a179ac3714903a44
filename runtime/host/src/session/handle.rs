//! A session's files: its socket, and the lock that its daemon holds for as long as it lives.
//!
//! The lock's file is never removed. It holds the session's [`SessionInfo`], so a client can still
//! learn why a daemon ended.

use std::fs::{DirBuilder, File, Permissions};
use std::os::unix::fs::{DirBuilderExt, FileExt, MetadataExt, OpenOptionsExt, PermissionsExt};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use refrain_language::{Code, Error, Result};
use rustix::process::{Pid, Signal, geteuid, kill_process};
use serde::{Deserialize, Serialize};

use super::protocol;

pub const POLL: Duration = Duration::from_millis(3);
/// How long a daemon may take to shut down.
const TIMEOUT: Duration = Duration::from_secs(20);

/// A session by its name, whether or not it is open. `home` must be absolute.
#[derive(Clone)]
pub struct SessionHandle {
    pub name: String,
    pub home: PathBuf,
}

/// Every version reads another's, so fields are only added.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct SessionInfo {
    pub pid: i32,
    pub build: String,
    pub workspace: PathBuf,
    pub profile: Option<PathBuf>,
    pub headed: bool,
    pub attached: bool,
    pub run: String,
    /// The code and the message of the error that ended it, if no one closed it.
    pub ending: Option<(String, String)>,
}

impl SessionInfo {
    /// Whether this very executable opened the session.
    pub fn is_compatible(&self) -> bool {
        self.build == protocol::build()
    }

    pub(super) fn write(info: Option<&Self>, lock: &File) -> std::io::Result<()> {
        lock.set_len(0)?;
        info.map_or(Ok(()), |info| lock.write_all_at(&protocol::line(info)?, 0))
    }
}

impl SessionHandle {
    pub fn new(home: &Path, name: &str) -> Self {
        Self { name: name.into(), home: home.into() }
    }

    /// Every session that has ever been opened, by name.
    pub fn all(home: &Path) -> Result<Vec<Self>> {
        let any = Self::new(home, "*");
        let files = match std::fs::read_dir(any.folder()) {
            Err(error) if error.kind() == std::io::ErrorKind::NotFound => return Ok(Vec::new()),
            files => files.map_err(|error| any.failure(error))?.flatten(),
        };
        let names = files
            .filter_map(|file| Some(file.file_name().to_str()?.strip_suffix(".lock")?.to_owned()));
        let sorted: std::collections::BTreeSet<_> = names.collect();
        Ok(sorted.iter().map(|name| Self::new(home, name)).collect())
    }

    /// The names and details of the sessions that are open.
    pub fn all_open(home: &Path) -> Result<Vec<(String, SessionInfo)>> {
        let open = Self::all(home)?.into_iter().filter(Self::is_alive);
        Ok(open.filter_map(|handle| Some((handle.name.clone(), handle.info()?))).collect())
    }

    fn folder(&self) -> PathBuf {
        self.home.join("sessions")
    }

    pub(super) fn file(&self, ending: &str) -> PathBuf {
        self.folder().join(format!("{}.{ending}", self.name))
    }

    /// Makes the sessions' folder the current one, because a socket's path must be short. It returns
    /// the socket's relative path.
    pub(super) fn enter(&self) -> Result<PathBuf> {
        let folder = self.folder();
        let entering = || {
            DirBuilder::new().recursive(true).mode(0o700).create(&folder)?;
            std::env::set_current_dir(&folder)?;
            let found = Path::new(".").metadata()?;
            if found.uid() != geteuid().as_raw() {
                return Err(std::io::Error::other("it belongs to another user"));
            }
            if found.mode() & 0o077 != 0 {
                std::fs::set_permissions(".", Permissions::from_mode(0o700))?;
            }
            Ok(format!("{}.sock", self.name).into())
        };
        entering().map_err(|error| self.failure(error))
    }

    /// Takes the lock, unless a daemon holds it or another client is testing it.
    pub(super) fn claim(&self) -> Result<Option<File>> {
        let opening = File::options()
            .write(true)
            .create(true)
            .truncate(false)
            .mode(0o600)
            .open(self.file("lock"));
        let lock = opening.map_err(|error| self.failure(error))?;
        if lock.try_lock().is_err() {
            return Ok(None);
        }
        SessionInfo::write(None, &lock).map_err(|error| self.failure(error))?;
        Ok(Some(lock))
    }

    pub fn is_alive(&self) -> bool {
        File::open(self.file("lock")).is_ok_and(|lock| lock.try_lock_shared().is_err())
    }

    pub fn info(&self) -> Option<SessionInfo> {
        serde_json::from_slice(&std::fs::read(self.file("lock")).ok()?).ok()
    }

    /// Ends its daemon, of whatever version, and returns its process id. A daemon that does not end
    /// in time is killed.
    pub fn close(&self) -> Result<Option<i32>> {
        self.stop(Signal::TERM)
    }

    /// Like [`close`](Self::close), without letting the daemon shut down.
    pub fn kill(&self) -> Result<Option<i32>> {
        self.stop(Signal::KILL)
    }

    fn stop(&self, signal: Signal) -> Result<Option<i32>> {
        let (began, mut stopped) = (Instant::now(), None);
        while self.is_alive() {
            let pid = self.info().and_then(|info| Pid::from_raw(info.pid.max(0)));
            match (pid, stopped) {
                // Another `open` has come since.
                (Some(pid), Some(earlier)) if pid != earlier => break,
                (Some(pid), _) if began.elapsed() > TIMEOUT => {
                    // It may just have ended.
                    let _ = kill_process(pid, Signal::KILL);
                }
                (Some(pid), None) => stopped = kill_process(pid, signal).ok().map(|()| pid),
                _ => {}
            }
            if began.elapsed() > 2 * TIMEOUT {
                return Err(self.failure("its daemon does not end"));
            }
            std::thread::sleep(POLL);
        }
        if self.file("lock").exists()
            && let Some(_lock) = self.claim()?
        {
            self.remove_sockets();
        }
        Ok(stopped.map(Pid::as_raw_pid))
    }

    pub(super) fn remove_sockets(&self) {
        for ending in ["sock", "cast"] {
            let _ = std::fs::remove_file(self.file(ending));
        }
    }

    /// The error for a command that finds no daemon.
    pub(super) fn not_open(&self) -> Error {
        let name = &self.name;
        let named = if name == "default" { String::new() } else { format!(" -s={name}") };
        let (code, why) = match self.info().map(|info| info.ending) {
            None => (Code::NotOpen, String::new()),
            Some(None) => (Code::NotOpen, ". Its daemon was killed, or crashed".to_owned()),
            Some(Some((code, why))) => {
                let code = Code::ALL.iter().find(|known| known.as_str() == code);
                (code.copied().unwrap_or(Code::NotOpen), format!(". It ended because {why}"))
            }
        };
        Error::new(code, format!("The browser '{name}' is not open, please run open first{why}"))
            .hint(format!("refrain{named} open [URL]"))
    }

    pub(super) fn failure(&self, cause: impl std::fmt::Display) -> Error {
        let folder = self.folder();
        Error::new(
            Code::Store,
            format!("the session `{}` in {} cannot be used: {cause}", self.name, folder.display()),
        )
        .hint("Check that folder's permissions, or set REFRAIN_HOME to another.")
    }
}
