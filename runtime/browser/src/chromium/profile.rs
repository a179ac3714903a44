//! A saved browser profile, and the lock that lets only one browser use it at a time.

use std::fs::{File, TryLockError};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Arc;

use serde_json::{Map, Value};

use crate::protocol::CookieParam;

/// Left by a killed browser: its claim on the folder, and the tabs that it would reopen.
const LEFTOVERS: &[&str] =
    &["SingletonLock", "SingletonSocket", "SingletonCookie", "Default/Sessions"];

/// The headless shell does not save session cookies, so we save them in this file.
const SESSION_COOKIES: &str = "Default/Session Cookies.json";

/// A section, a key and a value.
pub(crate) type Preference = (&'static str, &'static str, Value);

/// PDFs are always set to download, as in the headless shell, because no step could save one from the viewer.
pub(crate) fn set_preferences(folder: &Path, more: &[Preference]) -> std::io::Result<()> {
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
    replace_file(folder, &path, Value::from(all).to_string().as_bytes())
}

fn replace_file(folder: &Path, path: &Path, content: &[u8]) -> std::io::Result<()> {
    let mut file = tempfile::NamedTempFile::new_in(folder)?;
    file.write_all(content)?;
    file.persist(path).map(drop).map_err(|failure| failure.error)
}

/// The lock lasts until every clone is dropped and the browser has ended, or the process dies.
#[derive(Clone, Debug)]
pub struct Profile {
    folder: PathBuf,
    pub(crate) lock: Arc<File>,
    pub(crate) is_ours: bool,
}

impl Profile {
    /// Returns `None` if the profile is in use. A folder that is not `is_ours` is never cleaned, as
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

    pub(crate) fn add_to(&self, command: &mut Command, preferences: &[Preference]) {
        command.arg(format!("--user-data-dir={}", self.folder.display()));
        if self.is_ours {
            for leftover in LEFTOVERS.iter().map(|name| self.folder.join(name)) {
                let _ = std::fs::remove_file(&leftover).or(std::fs::remove_dir_all(&leftover));
            }
            // There are no tabs to restore, so session restore only preserves the session cookies.
            // The flag loads them at the start, and the preference saves them when the last window closes.
            let restore = [("session", "restore_on_startup", 1.into())];
            if let Err(error) = set_preferences(&self.folder, &[&restore, preferences].concat()) {
                tracing::warn!("the profile's preferences cannot be set: {error}");
            }
            command.arg("--restore-last-session");
        }
    }

    pub(crate) fn session_cookies(&self) -> Vec<CookieParam> {
        let kept = std::fs::read(self.folder.join(SESSION_COOKIES)).ok();
        kept.and_then(|json| serde_json::from_slice(&json).ok()).unwrap_or_default()
    }

    /// Replaces the saved session cookies. A failure only costs a sign-in, so it is a warning.
    pub(crate) fn keep_session_cookies(&self, mut cookies: Vec<CookieParam>) {
        cookies.retain(|cookie| cookie.expires.is_none());
        let path = self.folder.join(SESSION_COOKIES);
        let saved = if self.is_ours && !cookies.is_empty() {
            serde_json::to_vec(&cookies)
                .map_err(Into::into)
                .and_then(|json| replace_file(&self.folder, &path, &json))
        } else if path.exists() {
            std::fs::remove_file(&path)
        } else {
            Ok(())
        };
        if let Err(error) = saved {
            tracing::warn!("the profile's session cookies cannot be saved: {error}");
        }
    }
}
