//! All stored state: one SQLite file that many processes share, with artefacts beside it.

mod checkpoints;
mod codes;
pub mod history;
mod journal;
mod library;
mod links;
mod once;
mod patches;
mod questions;
mod remote_jobs;
mod reports;
mod rows;
mod runs;
mod saved_rules;
mod screenshots;
mod sign_ins;
mod signers;
mod site_rules;
mod source_files;
mod trust;

use std::fs::{DirBuilder, File};
use std::io::Write;
use std::os::unix::fs::{DirBuilderExt, OpenOptionsExt};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

pub(crate) use checkpoints::Moment;
pub(crate) use journal::{CallRecord, Intent, Journal, WriteKind, WriteRecord};
pub use journal::{Sent, WriteOutcome};
pub use library::LibraryEntry;
pub(crate) use once::{Claim, KeyLock};
use parking_lot::Mutex;
pub(crate) use patches::PastCall;
use refrain_language::{Code, Error, Result};
pub(crate) use remote_jobs::DispatchRecord;
pub(crate) use rows::RowKeys;
pub(crate) use runs::{Inputs, RunLock, SESSION_JOB, WORKER_JOB};
pub use runs::{RunStatus, RunSummary};
use rusqlite::types::{Assign, ToSql};
use rusqlite::{Connection, Params, Row, TransactionBehavior};
pub use saved_rules::SavedRuleEntry;
pub use screenshots::Watching;
use serde::Serialize;
use serde::de::DeserializeOwned;
pub(crate) use sign_ins::Evidence;
pub use sign_ins::SignInEntry;
pub use signers::Signers;
pub use site_rules::RuleChange;
pub use trust::SecretEntry;

/// Entry N takes a store from `user_version` N to N + 1. Released ones never change.
const MIGRATIONS: &[&str] = &[
    include_str!("store/schema-1.sql"),
    include_str!("store/schema-2.sql"),
    include_str!("store/schema-3.sql"),
];
const BUSY_TIMEOUT: Duration = Duration::from_secs(30);

#[derive(Clone)]
pub struct Store {
    home: PathBuf,
    database: Arc<Mutex<Connection>>,
}

impl Store {
    pub fn open(home: &Path) -> Result<Self> {
        let path = home.join("refrain.db");
        create_folder(home)?;
        // SQLite gives its side files the mode of this one. Closing a file that exists would drop
        // the locks that this process holds on it, so only a new one is opened here.
        match File::options().write(true).create_new(true).mode(0o600).open(&path) {
            Err(error) if error.kind() != std::io::ErrorKind::AlreadyExists => {
                return Err(failure(home, error));
            }
            _ => {}
        }
        let mut database = Connection::open(&path).map_err(|error| sql_failure(home, error))?;
        // Two processes that both switch a new file to WAL would fail, not wait.
        let setup = lock_folder(home).map_err(|error| failure(home, error))?;
        let version = migrate(&mut database).map_err(|error| sql_failure(home, error))?;
        drop(setup);
        if version > MIGRATIONS.len() {
            return Err(Error::new(
                Code::Store,
                format!("{} was written by a newer Refrain", path.display()),
            )
            .hint("Upgrade, or set REFRAIN_HOME to another folder."));
        }
        Ok(Self { home: home.to_owned(), database: Arc::new(Mutex::new(database)) })
    }

    /// Reads the whole database, as opening it reads only its start.
    #[doc(hidden)]
    pub fn check_integrity(&self) -> Result<()> {
        let found: Option<String> =
            self.query_one("PRAGMA quick_check(1)", [], |row| row.get(0))?;
        match found.filter(|found| found != "ok") {
            Some(found) => Err(damaged(&self.home, found.lines().last().unwrap_or_default())),
            None => Ok(()),
        }
    }

    /// The folder for a run's screenshots and downloads.
    pub(crate) fn run_folder(&self, run: &str) -> PathBuf {
        self.home.join("runs").join(run)
    }

    /// Returns how many rows changed.
    fn execute(&self, sql: &str, params: impl Params) -> Result<usize> {
        self.database
            .lock()
            .prepare_cached(sql)
            .and_then(|mut statement| statement.execute(params))
            .map_err(|error| sql_failure(&self.home, error))
    }

    /// Returns the new row's id. With `is_synced`, the row and all before it survive a power cut.
    fn insert(&self, sql: &str, params: impl Params, is_synced: bool) -> Result<i64> {
        let database = self.database.lock();
        let insert = || -> rusqlite::Result<i64> {
            if is_synced {
                database.pragma_update(None, "synchronous", "FULL")?;
            }
            let id = database.prepare_cached(sql)?.insert(params)?;
            if is_synced {
                database.pragma_update(None, "synchronous", "NORMAL")?;
            }
            Ok(id)
        };
        insert().map_err(|error| sql_failure(&self.home, error))
    }

    fn query<T>(
        &self,
        sql: &str,
        params: impl Params,
        read: impl FnMut(&Row<'_>) -> rusqlite::Result<T>,
    ) -> Result<Vec<T>> {
        self.database
            .lock()
            .prepare_cached(sql)
            .and_then(|mut statement| statement.query_map(params, read)?.collect())
            .map_err(|error| sql_failure(&self.home, error))
    }

    /// The last row that the query gives, if any.
    fn query_one<T>(
        &self,
        sql: &str,
        params: impl Params,
        read: impl FnMut(&Row<'_>) -> rusqlite::Result<T>,
    ) -> Result<Option<T>> {
        Ok(self.query(sql, params, read)?.pop())
    }

    fn exists(&self, sql: &str, key: &str) -> Result<bool> {
        Ok(self.query_one(sql, [key], |_| Ok(()))?.is_some())
    }

    fn failure(&self, cause: impl std::fmt::Display) -> Error {
        failure(&self.home, cause)
    }
}

/// Returns the version that the store had.
fn migrate(database: &mut Connection) -> rusqlite::Result<usize> {
    database.busy_timeout(BUSY_TIMEOUT)?;
    database.execute_batch("PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; PRAGMA fullfsync = ON; PRAGMA foreign_keys = ON;")?;
    let version: usize = database.pragma_query_value(None, "user_version", |row| row.get(0))?;
    for (from, migration) in MIGRATIONS.iter().enumerate().skip(version) {
        let transaction = database.transaction_with_behavior(TransactionBehavior::Immediate)?;
        transaction.execute_batch(migration)?;
        transaction.pragma_update(None, "user_version", from + 1)?;
        transaction.commit()?;
    }
    Ok(version)
}

fn failure(place: &Path, cause: impl std::fmt::Display) -> Error {
    Error::new(Code::Store, format!("the store in {} cannot be used: {cause}", place.display()))
        .hint("Check its disk space and permissions, or set REFRAIN_HOME to another folder.")
}

fn sql_failure(home: &Path, error: rusqlite::Error) -> Error {
    use rusqlite::Error::{FromSqlConversionFailure, IntegralValueOutOfRange, InvalidColumnType};
    use rusqlite::ErrorCode::{DatabaseBusy, DatabaseCorrupt, NotADatabase};
    match (error.sqlite_error_code(), &error) {
        (Some(DatabaseCorrupt | NotADatabase), _)
        | (_, FromSqlConversionFailure(..) | IntegralValueOutOfRange(..) | InvalidColumnType(..)) => {
            damaged(home, error)
        }
        (Some(DatabaseBusy), _) => failure(home, error)
            .hint("Another program holds a lock on refrain.db. Close it, or let it go on."),
        _ => failure(home, error),
    }
}

fn damaged(home: &Path, cause: impl std::fmt::Display) -> Error {
    let path = home.join("refrain.db");
    Error::new(Code::Store, format!("{} is damaged: {cause}", path.display())).hint(
        "Restore it from a backup. Or move refrain.db* aside, or set REFRAIN_HOME to another folder, to start anew: \
         Refrain then no longer knows what it has sent, so look on the site before you repeat a run or a batch.",
    )
}

pub(crate) fn create_folder(path: &Path) -> Result<()> {
    DirBuilder::new().recursive(true).mode(0o700).create(path).map_err(|error| failure(path, error))
}

/// Waits for a folder's lock, which is held until the result is dropped.
pub(crate) fn lock_folder(path: &Path) -> std::io::Result<File> {
    File::open(path).and_then(|folder| folder.lock().map(|()| folder))
}

/// Writes a file that only its owner can read, whole or not at all.
pub(crate) fn write_private(path: &Path, bytes: &[u8]) -> Result<()> {
    let folder = path.parent().unwrap_or(Path::new("."));
    create_folder(folder)?;
    let write = || {
        let mut file = tempfile::NamedTempFile::new_in(folder)?;
        file.write_all(bytes)?;
        file.persist(path).map(drop).map_err(|error| error.error)
    };
    write().map_err(|error| failure(folder, error))
}

/// Binds a value as JSON text. One that cannot be serialized fails its statement.
struct Json<T>(T);

impl<T: Serialize> ToSql for Json<T> {
    fn to_sql(&self, parameter: Assign<'_>) -> rusqlite::Result<()> {
        serde_json::to_string(&self.0).map_err(conversion_failure)?.into_sql(parameter)
    }
}

fn conversion_failure(error: serde_json::Error) -> rusqlite::Error {
    rusqlite::Error::ToSqlConversionFailure(error.into())
}

fn unreadable(row: &Row<'_>, column: &str, error: serde_json::Error) -> rusqlite::Error {
    let index = row.as_ref().column_index(column).unwrap_or_default();
    rusqlite::Error::FromSqlConversionFailure(index, rusqlite::types::Type::Text, error.into())
}

/// Reads a column of JSON. SQL's NULL reads as JSON's.
fn from_json<T: DeserializeOwned>(row: &Row<'_>, column: &str) -> rusqlite::Result<T> {
    let text: Option<String> = row.get(column)?;
    serde_json::from_str(text.as_deref().unwrap_or("null"))
        .map_err(|error| unreadable(row, column, error))
}

/// Reads a column that holds the name of an enum's case.
fn from_word<T: DeserializeOwned>(row: &Row<'_>, column: &str) -> rusqlite::Result<T> {
    serde_json::from_value(row.get::<_, String>(column)?.into())
        .map_err(|error| unreadable(row, column, error))
}

fn to_word(case: &impl Serialize) -> String {
    serde_json::json!(case).to_string().trim_matches('"').to_owned()
}

#[cfg(test)]
mod tests;
