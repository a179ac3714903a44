//! A test's folder: `test.json`, `expected.json`, `responses.har` and any `files`.

use std::collections::BTreeMap;
use std::path::{Component, Path, PathBuf};

use refrain_language::{Error, Manifest, ParamType, Result, SiteRules, WritePattern, shorten};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use url::Url;

use super::expected::Expected;
use crate::files;

pub(super) const VERSION: u32 = 1;
pub(super) const SETTINGS: &str = "test.json";
const EXPECTED: &str = "expected.json";
const RESPONSES: &str = "responses.har";
const SAVE_ONE: &str = "Save one with `refrain run SOURCE --save-test FOLDER`.";
const MAX_DEPTH: usize = 4;

#[derive(Clone, Debug)]
pub struct SavedTest {
    pub folder: PathBuf,
    pub(super) settings: Settings,
    pub(super) expected: Expected,
}

/// How the run was started.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Settings {
    pub refrain_test: u32,
    /// From the test's folder.
    pub source: PathBuf,
    pub base: Option<Url>,
    pub started: String,
    pub timezone: Option<String>,
    /// Each as `NAME=VALUE`.
    #[serde(default)]
    pub params: Vec<String>,
    /// What is entered in place of each.
    #[serde(default)]
    pub secrets: BTreeMap<String, String>,
    #[serde(default)]
    pub allow: Vec<WritePattern>,
    #[serde(default)]
    pub rules: BTreeMap<Url, SiteRules>,
    /// The endpoints whose reads get the closest saved response, whatever they ask.
    #[serde(default)]
    pub loose: Vec<String>,
}

impl SavedTest {
    /// Reads the test in a folder, or else all that are below it.
    pub fn find(folder: &Path) -> Result<Vec<Self>> {
        if !folder.is_dir() {
            let why = if folder.exists() {
                "is a file, and a test is a folder"
            } else {
                "does not exist"
            };
            return Err(Error::input(format!("{} {why}", folder.display())).hint(SAVE_ONE));
        }
        let mut found = Vec::new();
        collect(folder, MAX_DEPTH, &mut found)?;
        if found.is_empty() {
            let message = format!(
                "{} holds no test: neither it nor a folder in it has a {SETTINGS}",
                folder.display()
            );
            return Err(Error::input(message).hint(SAVE_ONE));
        }
        found.sort();
        found.iter().map(|folder| Self::open(folder)).collect()
    }

    fn open(folder: &Path) -> Result<Self> {
        let path = folder.join(SETTINGS);
        if read::<serde_json::Value>(&path)?["refrain_test"].as_u64() > Some(VERSION.into()) {
            return Err(Error::input(format!("{} is from a newer Refrain", path.display()))
                .hint("Upgrade."));
        }
        let test = Self {
            folder: folder.into(),
            settings: read(&path)?,
            expected: read(&folder.join(EXPECTED))?,
        };
        test.started_ms()?;
        if !test.responses_path().is_file() {
            return Err(damaged(&test.responses_path(), "it is missing"));
        }
        if !test.source_path().is_file() {
            let (test, source) = (path.display(), test.settings.source.display());
            return Err(Error::input(format!(
                "{test} names the source {source}, which is not there"
            ))
            .hint("If it has moved, correct `source`. The path starts at the test's folder."));
        }
        Ok(test)
    }

    /// From the current folder, if it is below that.
    pub(super) fn source_path(&self) -> PathBuf {
        let path = self.folder.join(&self.settings.source);
        let below = || {
            let (full, here) = (path.canonicalize().ok()?, std::env::current_dir().ok()?);
            // The `.` keeps a file without an ending from being taken for a name in the library.
            Some(full.strip_prefix(here).map_or(full.clone(), |rest| Path::new(".").join(rest)))
        };
        below().unwrap_or(path)
    }

    pub(super) fn responses_path(&self) -> PathBuf {
        self.folder.join(RESPONSES)
    }

    pub(super) fn started_ms(&self) -> Result<u64> {
        let time = self.settings.started.parse::<jiff::Timestamp>().ok();
        time.and_then(|time| time.as_millisecond().try_into().ok()).ok_or_else(|| {
            damaged(
                &self.folder.join(SETTINGS),
                "`started` is not a time such as 2031-01-31T09:00:00Z",
            )
        })
    }

    pub(super) fn params(&self, manifest: &Manifest) -> Result<Vec<(String, String)>> {
        let bad = |why: String| damaged(&self.folder.join(SETTINGS), &why);
        let param = |text: &String| {
            let (name, value) = text
                .split_once('=')
                .ok_or_else(|| bad("each of `params` must be NAME=VALUE".into()))?;
            if !is_file_param(manifest, name, value) {
                return Ok((name.to_owned(), value.to_owned()));
            }
            // A test needs no grant, so it must not name a file of this machine's.
            let inside = self.folder.canonicalize().ok().and_then(|folder| {
                folder.join(value).canonicalize().ok().filter(|file| file.starts_with(&folder))
            });
            let file = inside
                .ok_or_else(|| bad(format!("the file for `{name}` is not in the test's folder")))?;
            Ok((name.to_owned(), file.to_string_lossy().into_owned()))
        };
        self.settings.params.iter().map(param).collect()
    }

    pub(super) fn write(&self) -> Result<()> {
        write(&self.folder.join(EXPECTED), &self.expected)?;
        write(&self.folder.join(SETTINGS), &self.settings)
    }
}

pub(super) fn is_file_param(manifest: &Manifest, name: &str, value: &str) -> bool {
    !value.is_empty()
        && manifest.params.get(name).is_some_and(|param| param.kind == ParamType::File)
}

/// A folder that has lost its `test.json` counts too, or its test would silently stop running.
fn collect(folder: &Path, depth: usize, found: &mut Vec<PathBuf>) -> Result<()> {
    let settings = std::fs::read(folder.join(SETTINGS)).unwrap_or_default();
    let is_ours = String::from_utf8_lossy(&settings).contains("refrain_test");
    if is_ours || folder.join(RESPONSES).exists() {
        found.push(folder.into());
        return Ok(());
    }
    let unreadable = |error| Error::input(format!("{} cannot be read: {error}", folder.display()));
    for entry in std::fs::read_dir(folder).map_err(unreadable)?.flatten() {
        let is_hidden = entry.file_name().to_string_lossy().starts_with('.');
        if depth > 0 && !is_hidden && entry.file_type().is_ok_and(|kind| kind.is_dir()) {
            collect(&entry.path(), depth - 1, found)?;
        }
    }
    Ok(())
}

fn read<T: DeserializeOwned>(path: &Path) -> Result<T> {
    if !path.is_file() {
        return Err(damaged(path, "it is missing"));
    }
    let bytes = files::read(path).map_err(|error| error.hint(SAVE_ONE))?;
    // This follows a byte order mark, also to UTF-16.
    let (text, _, is_damaged) = encoding_rs::UTF_8.decode(&bytes);
    if is_damaged {
        return Err(damaged(path, "it is not UTF-8 text"));
    }
    serde_json::from_str(&text).map_err(|error| damaged(path, &shorten(&error.to_string(), 300)))
}

pub(super) fn write(path: &Path, content: &impl Serialize) -> Result<()> {
    let text = serde_json::to_string_pretty(content)
        .map_err(|error| Error::input(format!("{} cannot be written: {error}", path.display())))?;
    files::write(path, (text + "\n").as_bytes(), 0o666)
}

fn damaged(path: &Path, why: &str) -> Error {
    Error::input(format!("{} cannot be used: {why}", path.display()))
        .hint("Correct it, or save the test again with `refrain run SOURCE --save-test FOLDER`.")
}

/// The way from a folder to a file. Both are canonical.
pub(super) fn relative(from: &Path, to: &Path) -> PathBuf {
    let shared =
        from.components().zip(to.components()).take_while(|(one, other)| one == other).count();
    let up = from.components().skip(shared).map(|_| Component::ParentDir);
    up.chain(to.components().skip(shared)).collect()
}
