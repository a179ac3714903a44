//! Follows a run in its store. Polling with commands would blur the timing of the kills.

use std::time::UNIX_EPOCH;

use rusqlite::{Connection, OpenFlags};

use crate::Refrain;

const ENTRIES_SINCE: &str =
    "SELECT (SELECT count(*) + count(reply) FROM calls WHERE began_ms >= ?1)
    + (SELECT count(*) + count(answer) FROM questions WHERE asked_ms >= ?1)
    + (SELECT count(*) + count(settled_ms) FROM writes WHERE intent_ms >= ?1)";

pub struct Journal {
    store: Connection,
    since_ms: u64,
    /// The store's `data_version` at the latest count, and that count.
    counted: Option<(i64, u32)>,
}

impl Journal {
    pub fn watch(refrain: &Refrain) -> Self {
        let path = refrain.home().join("refrain.db");
        Self {
            store: Connection::open_with_flags(path, OpenFlags::SQLITE_OPEN_READ_ONLY).unwrap(),
            since_ms: UNIX_EPOCH.elapsed().unwrap().as_millis() as u64,
            counted: None,
        }
    }

    /// How many calls, questions and writes have begun since this did, and how many have ended.
    pub fn new_entries(&mut self) -> u32 {
        let version =
            self.store.pragma_query_value(None, "data_version", |row| row.get(0)).unwrap();
        self.counted.take_if(|(counted_at, _)| *counted_at != version);
        let count =
            || self.store.query_row(ENTRIES_SINCE, [self.since_ms], |row| row.get(0)).unwrap();
        self.counted.get_or_insert_with(|| (version, count())).1
    }

    /// The id and the gate of each.
    pub fn open_questions(&self) -> Vec<(String, String)> {
        let sql = "SELECT id, question ->> 'gate' FROM questions WHERE is_open AND asked_ms >= ?";
        let mut statement = self.store.prepare_cached(sql).unwrap();
        let rows = statement.query_map([self.since_ms], |row| Ok((row.get(0)?, row.get(1)?)));
        rows.unwrap().map(|row| row.expect("a question is about no gate")).collect()
    }
}
