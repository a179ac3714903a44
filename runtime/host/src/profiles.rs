//! Saved logins: a browser's folder for each, under a name.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use refrain_browser::Profile;
use refrain_language::{Code, Error, Result, shorten};
use serde::Serialize;

use crate::store::create_folder;

/// The parts of a browser's profile that hold a login. Extensions, history and passwords stay behind.
const LOGIN_PARTS: &[&str] = &[
    "Cookies",
    "Cookies-journal",
    "Session Cookies.json",
    "Network",
    "Local Storage",
    "IndexedDB",
    "WebStorage",
];
/// A process that has just died, or a listing, may hold the lock briefly.
const BUSY_TIMEOUT: Duration = Duration::from_secs(2);

pub struct Profiles {
    folder: PathBuf,
}

#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct ProfileEntry {
    pub name: String,
    pub folder: PathBuf,
    pub in_use: bool,
}

impl Profiles {
    pub fn new(home: &Path) -> Self {
        Self { folder: home.join("profiles") }
    }

    pub fn list(&self) -> Result<Vec<ProfileEntry>> {
        let entry = |name: String| {
            let folder = self.folder.join(&name);
            let in_use =
                Profile::hold(&folder, true).map_err(|error| failure(&folder, error))?.is_none();
            Ok(ProfileEntry { name, folder, in_use })
        };
        self.names()?.into_iter().map(entry).collect()
    }

    fn names(&self) -> Result<Vec<String>> {
        let entries = match std::fs::read_dir(&self.folder) {
            Err(error) if error.kind() == std::io::ErrorKind::NotFound => return Ok(Vec::new()),
            other => other.map_err(|error| failure(&self.folder, error))?,
        };
        let mut names: Vec<_> =
            entries.flatten().filter_map(|entry| entry.file_name().into_string().ok()).collect();
        names.retain(|name| self.has(name));
        names.sort();
        Ok(names)
    }

    pub fn has(&self, name: &str) -> bool {
        self.path_of(name).is_ok_and(|path| path.is_dir())
    }

    pub fn add(&self, name: &str) -> Result<()> {
        self.add_from(name, None)
    }

    /// Copies the login of a Chrome's user data folder, or of one profile inside it.
    pub fn import(&self, name: &str, folder: &Path) -> Result<()> {
        let has_login =
            |folder: &PathBuf| LOGIN_PARTS.iter().any(|part| folder.join(part).exists());
        let source = [folder.join("Default"), folder.to_owned()]
            .into_iter()
            .find(has_login)
            .ok_or_else(|| {
                Error::input(format!("{} holds no browser profile", folder.display())).hint(
                    "Give Chrome's user data folder, a profile in it, or a storage state file.",
                )
            })?;
        self.add_from(name, Some(&source))
    }

    pub fn copy(&self, original: &str, name: &str) -> Result<()> {
        self.path_of(original)?;
        self.add_from(name, Some(&self.hold(original)?.folder().join("Default")))
    }

    /// It appears whole or not at all.
    fn add_from(&self, name: &str, source: Option<&Path>) -> Result<()> {
        use std::os::unix::fs::PermissionsExt;
        let path = self.path_of(name)?;
        if path.exists() {
            return Err(Error::input(format!("the profile `{name}` exists already"))
                .hint(format!("Choose another name, or `refrain profile remove {name}`.")));
        }
        create_folder(&self.folder)?;
        let make = || {
            let mut builder = tempfile::Builder::new();
            let draft =
                builder.permissions(PermissionsExt::from_mode(0o700)).tempdir_in(&self.folder)?;
            let inner = draft.path().join("Default");
            std::fs::create_dir(&inner)?;
            for (source, part) in
                source.iter().flat_map(|source| LOGIN_PARTS.iter().map(move |part| (source, part)))
            {
                copy(&source.join(part), &inner.join(part))?;
            }
            std::fs::rename(draft.path(), &path)
        };
        make().map_err(|error| failure(&path, error))
    }

    pub fn remove(&self, name: &str) -> Result<()> {
        self.path_of(name)?;
        let held = self.hold(name)?;
        std::fs::remove_dir_all(held.folder()).map_err(|error| failure(held.folder(), error))
    }

    /// `wanted` is a name, the start of names and a `*` for the first of them that is free, or a
    /// folder's path with a `/` in it.
    pub fn hold(&self, wanted: &str) -> Result<Profile> {
        let (folders, began) = (self.find(wanted)?, Instant::now());
        // One of ours is reset as such, even if it is named by its path.
        let is_ours = !wanted.contains('/')
            || std::fs::canonicalize(wanted)
                .map_err(|error| failure(wanted.as_ref(), error))?
                .parent()
                == self.folder.canonicalize().ok().as_deref();
        while began.elapsed() < BUSY_TIMEOUT {
            for folder in &folders {
                if let Some(held) =
                    Profile::hold(folder, is_ours).map_err(|error| failure(folder, error))?
                {
                    return Ok(held);
                }
            }
            std::thread::sleep(BUSY_TIMEOUT / 100);
        }
        let what = if folders.len() > 1 { "every profile" } else { "the profile" };
        Err(Error::new(Code::ProfileBusy, format!("{what} `{}` is in use", shorten(wanted, 80)))
            .hint("Close what holds it (`refrain list` shows sessions), or make more with `refrain profile clone`."))
    }

    /// The folders that [`hold`](Self::hold) chooses from. One that is named by its path is made.
    pub fn find(&self, wanted: &str) -> Result<Vec<PathBuf>> {
        let folders: Vec<_> = match wanted.strip_suffix('*') {
            _ if wanted.contains('/') => {
                create_folder(wanted.as_ref()).map(|()| vec![wanted.into()])?
            }
            Some(start) => self
                .names()?
                .iter()
                .filter(|name| name.starts_with(start))
                .map(|name| self.folder.join(name))
                .collect(),
            None => [self.path_of(wanted)?].into_iter().filter(|folder| folder.is_dir()).collect(),
        };
        if folders.is_empty() {
            return Err(Error::input(format!("there is no profile `{}`", shorten(wanted, 80)))
                .hint("`refrain profile list` lists them, and `refrain profile add NAME` makes one. Write a folder as `./NAME`."));
        }
        Ok(folders)
    }

    fn path_of(&self, name: &str) -> Result<PathBuf> {
        check_name(name, "profile").map(|()| self.folder.join(name))
    }
}

/// For the name of a profile or a session, which is also that of a file.
pub fn check_name(name: &str, what: &str) -> Result<()> {
    let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || b"-_.".contains(&byte);
    if (1..=64).contains(&name.len()) && name.bytes().all(is_plain) && !name.starts_with(['.', '-'])
    {
        return Ok(());
    }
    Err(Error::input(format!("`{}` is not a valid name for a {what}", shorten(name, 64))).hint(
        "Use up to 64 letters, digits, `-`, `_` and `.`, and start with a letter or a digit.",
    ))
}

/// Leaves out links, and what does not exist.
fn copy(from: &Path, to: &Path) -> std::io::Result<()> {
    match from.symlink_metadata() {
        Ok(found) if found.is_file() => std::fs::copy(from, to).map(drop),
        Ok(found) if found.is_dir() => {
            std::fs::create_dir(to)?;
            std::fs::read_dir(from)?.try_for_each(|entry| {
                let name = entry?.file_name();
                copy(&from.join(&name), &to.join(name))
            })
        }
        Err(error) if error.kind() != std::io::ErrorKind::NotFound => Err(error),
        _ => Ok(()),
    }
}

fn failure(folder: &Path, error: std::io::Error) -> Error {
    Error::new(Code::Store, format!("the profile in {} cannot be used: {error}", folder.display()))
        .hint("Check its disk space and permissions.")
}
