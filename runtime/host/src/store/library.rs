//! The macros that a person keeps by name. Each name is pinned to the bytes that were added.

use std::path::PathBuf;

use refrain_language::{Code, Error, Result, did_you_mean, shorten};
use rusqlite::params;
use serde::Serialize;

use super::{Store, write_private};
use crate::{Macro, now_ms};

#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct LibraryEntry {
    pub name: String,
    pub digest: String,
    /// The absolute path or the URL that it was added from.
    pub origin: String,
    pub added_ms: u64,
    /// The stored runs of these very bytes, other than dry runs and those against saved responses.
    pub runs: u32,
    /// Those that were done or skipped.
    pub succeeded: u32,
    /// The mean time of those.
    pub mean_ms: Option<u64>,
    pub last_run_ms: Option<u64>,
}

impl Store {
    /// Adds a macro, or replaces the one of that name. It grants nothing.
    pub fn add_to_library(&self, name: &str, origin: &str, code: &Macro) -> Result<()> {
        let replaced = self.library()?.into_iter().find(|entry| entry.name == name);
        write_private(&self.library_path(code.digest()), code.bytes())?;
        self.execute(
            "INSERT OR REPLACE INTO library VALUES (?, ?, ?, ?)",
            params![name, code.digest(), origin, now_ms()],
        )?;
        self.keep_source_files(code);
        replaced.map_or(Ok(()), |entry| self.remove_unnamed(&entry.digest))
    }

    pub fn remove_from_library(&self, name: &str) -> Result<()> {
        let entry = self.library_entry(name)?;
        self.execute("DELETE FROM library WHERE name = ?", [name])?;
        self.remove_unnamed(&entry.digest)
    }

    pub fn library(&self) -> Result<Vec<LibraryEntry>> {
        let sql = "SELECT library.*, count(runs.id), count(*) FILTER (WHERE status IN ('done', 'skipped')),
                CAST(avg(max(ended_ms - started_ms, 0)) FILTER (WHERE status IN ('done', 'skipped')) AS INTEGER), max(started_ms)
            FROM library LEFT JOIN runs ON runs.digest = library.digest AND status != 'dry-run' AND NOT is_simulated
            GROUP BY library.name ORDER BY library.name";
        self.query(sql, [], |row| {
            let (name, digest, origin, added_ms, runs, succeeded, mean_ms, last_run_ms) =
                row.try_into()?;
            Ok(LibraryEntry {
                name,
                digest,
                origin,
                added_ms,
                runs,
                succeeded,
                mean_ms,
                last_run_ms,
            })
        })
    }

    pub fn library_entry(&self, name: &str) -> Result<LibraryEntry> {
        let entries = self.library()?;
        entries.iter().find(|entry| entry.name == name).cloned().ok_or_else(|| {
            let hint = did_you_mean(name, entries.iter().map(|entry| entry.name.as_str()));
            Error::input(format!("the library has no macro `{}`", shorten(name, 64)))
                .hint(hint.unwrap_or("`refrain macro list` shows those it has.".into()))
        })
    }

    pub fn library_macro(&self, entry: &LibraryEntry) -> Result<Macro> {
        let bytes = std::fs::read(self.library_path(&entry.digest)).ok();
        let code =
            bytes.filter(|bytes| crate::sha256(bytes) == entry.digest).map(Macro::from_component);
        code.unwrap_or_else(|| {
            Err(Error::new(
                Code::Store,
                format!("the library's copy of `{}` is missing or has been changed", entry.name),
            )
            .hint("Add it again with `refrain macro add --force`."))
        })
    }

    fn remove_unnamed(&self, digest: &str) -> Result<()> {
        if !self.exists("SELECT 1 FROM library WHERE digest = ?", digest)? {
            let _ = std::fs::remove_file(self.library_path(digest));
            self.forget_source_file(digest);
        }
        Ok(())
    }

    fn library_path(&self, digest: &str) -> PathBuf {
        self.home.join("library").join(format!("{digest}.wasm"))
    }
}
