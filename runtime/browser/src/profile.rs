//! A folder in which a browser keeps its logins, and the lock that gives it one holder at a time.

use std::fs::{File, TryLockError};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::Arc;

use chromiumoxide_cdp::cdp::browser_protocol::network::CookieParam;
use refrain_language::{Code, Error, Result};
use serde_json::{Map, Value};
use url::Url;

use crate::process::PLAIN_FLAGS;
use crate::{LaunchOptions, find_browser, without_secrets};

/// What a browser that was killed leaves to claim the folder, and the tabs that it would reopen.
const LEFTOVERS: &[&str] =
    &["SingletonLock", "SingletonSocket", "SingletonCookie", "Default/Sessions"];

/// Where the cookies that have no date wait, as the headless shell does not write them itself.
const SESSION_COOKIES: &str = "Default/Session Cookies.json";

/// Adds these to a profile's preferences, each by its section and key. It also has PDFs downloaded, as
/// the headless shell does: a viewer would show one, and no step could save it from there.
pub(crate) fn set_preferences(folder: &Path, more: &[(&str, &str, Value)]) -> std::io::Result<()> {
    let path = folder.join("Default/Preferences");
    let mut all: Map<String, Value> = match std::fs::read(&path) {
        Err(error) if error.kind() == std::io::ErrorKind::NotFound => Map::new(),
        read => serde_json::from_slice(&read?)?,
    };
    for (section, key, value) in
        more.iter().chain(&[("plugins", "always_open_pdf_externally", true.into())])
    {
        if let Some(section) = all.entry(*section).or_insert(Map::new().into()).as_object_mut() {
            section.insert((*key).to_owned(), value.clone());
        }
    }
    std::fs::create_dir_all(folder.join("Default"))?;
    let mut file = tempfile::NamedTempFile::new_in(folder)?;
    file.write_all(Value::from(all).to_string().as_bytes())?;
    file.persist(path).map(drop).map_err(|failure| failure.error)
}

/// It is held until every copy is dropped and its browser has ended. A dead holder frees it.
#[derive(Clone, Debug)]
pub struct Profile {
    folder: PathBuf,
    pub(crate) lock: Arc<File>,
    is_ours: bool,
}

impl Profile {
    /// Gives `None` if it has a holder. Nothing is tidied in a folder that is not `is_ours`, as
    /// another program's browser may be using it.
    pub fn hold(folder: &Path, is_ours: bool) -> std::io::Result<Option<Self>> {
        let lock = File::open(folder)?;
        match lock.try_lock() {
            Ok(()) => Ok(Some(Self { folder: folder.to_owned(), lock: lock.into(), is_ours })),
            Err(TryLockError::WouldBlock) => Ok(None),
            Err(TryLockError::Error(error)) => Err(error),
        }
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    pub(crate) fn add_to(&self, command: &mut Command) {
        command.arg(format!("--user-data-dir={}", self.folder.display()));
        if self.is_ours {
            for leftover in LEFTOVERS.iter().map(|name| self.folder.join(name)) {
                let _ = std::fs::remove_file(&leftover).or(std::fs::remove_dir_all(&leftover));
            }
            // With no tabs to restore, these only keep the cookies that would end with the browser.
            // The flag does that at the start, and the preference when the last window closes.
            let _ = set_preferences(&self.folder, &[("session", "restore_on_startup", 1.into())]);
            command.arg("--restore-last-session");
        }
    }

    pub(crate) fn session_cookies(&self) -> Vec<CookieParam> {
        let kept = std::fs::read(self.folder.join(SESSION_COOKIES)).ok();
        kept.and_then(|json| serde_json::from_slice(&json).ok()).unwrap_or_default()
    }

    /// Replaces those that were kept.
    pub(crate) fn keep_session_cookies(
        &self,
        mut cookies: Vec<CookieParam>,
    ) -> std::io::Result<()> {
        cookies.retain(|cookie| cookie.expires.is_none());
        if !self.is_ours || cookies.is_empty() {
            let _ = std::fs::remove_file(self.folder.join(SESSION_COOKIES));
            return Ok(());
        }
        let mut file = tempfile::NamedTempFile::new_in(&self.folder)?;
        serde_json::to_writer(&mut file, &cookies)?;
        file.persist(self.folder.join(SESSION_COOKIES)).map(drop).map_err(|failure| failure.error)
    }

    /// Shows a window that nothing controls, and returns when the person has closed it.
    pub fn open_plainly(&self, start: Option<&Url>) -> Result<()> {
        let executable = find_browser(&LaunchOptions { headed: true, ..LaunchOptions::default() })?;
        // They would replace those of the sign-in that follows.
        let _ = self.keep_session_cookies(Vec::new());
        let mut command = Command::new(&executable);
        self.add_to(command.args(PLAIN_FLAGS));
        command.args(rustix::process::geteuid().is_root().then_some("--no-sandbox"));
        without_secrets(&mut command).arg(start.map_or("about:blank", Url::as_str));
        // The window keeps the lock if it outlives us.
        let ended = self.lock.try_clone().and_then(|lock| {
            command.stdin(lock).stdout(Stdio::null()).stderr(Stdio::null()).status()
        });
        let why = match ended {
            Ok(status) if status.success() => return Ok(()),
            Ok(status) => format!("ended with {status}"),
            Err(error) => format!("cannot be started: {error}"),
        };
        Err(Error::new(Code::NoBrowser, format!("{} {why}", executable.display()))
            .hint("`refrain doctor` checks the set-up."))
    }
}
