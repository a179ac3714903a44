//! Follows a run in its store. Polling with commands would blur the timing of the kills.

use std::time::UNIX_EPOCH;

use rusqlite::{Connection, OpenFlags};

use crate::Refrain;

const ENTRIES_SINCE: &str =
    "SELECT (SELECT count(*) + count(reply) FROM calls WHERE began_ms >= ?1)
    + (SELECT count(*) + count(answer) FROM questions WHERE asked_ms >= ?1)
    + (SELECT count(*) + count(settled_ms) FROM writes WHERE intent_ms >= ?1)";

pub struct JournalWatcher {
    store: Connection,
    since_ms: u64,
    /// The store's `data_version` at the latest count.
    version: Option<i64>,
    /// How many calls, questions and writes have begun since the watcher started, and how many have ended.
    pub entries: u32,
}

impl JournalWatcher {
    pub fn start(refrain: &Refrain) -> Self {
        let path = refrain.home().join("refrain.db");
        Self {
            store: Connection::open_with_flags(path, OpenFlags::SQLITE_OPEN_READ_ONLY).unwrap(),
            since_ms: UNIX_EPOCH.elapsed().unwrap().as_millis() as u64,
            version: None,
            entries: 0,
        }
    }

    /// Whether the store has changed since the last call. If so, this counts `entries` anew.
    pub fn has_changed(&mut self) -> bool {
        let version =
            self.store.pragma_query_value(None, "data_version", |row| row.get(0)).unwrap();
        if self.version.replace(version) == Some(version) {
            return false;
        }
        let mut statement = self.store.prepare_cached(ENTRIES_SINCE).unwrap();
        self.entries = statement.query_row([self.since_ms], |row| row.get(0)).unwrap();
        true
    }

    /// The id and the gate of each open question.
    pub fn open_questions(&self) -> Vec<(String, String)> {
        let sql = "SELECT id, question ->> 'gate' FROM questions WHERE is_open AND asked_ms >= ?";
        let mut statement = self.store.prepare_cached(sql).unwrap();
        let rows = statement.query_map([self.since_ms], |row| Ok((row.get(0)?, row.get(1)?)));
        rows.unwrap().map(|row| row.expect("a question is about no gate")).collect()
    }
}
