//! What a run did: each call with its reply, and each write's intent with its outcome.

use std::path::PathBuf;
use std::sync::Arc;

use refrain_language::{Result, Value, shorten};
use rusqlite::params;
use serde::{Deserialize, Serialize};

use super::{Json, Store, from_json, from_word, to_word, write_private};
use crate::call::{Call, Reply};
use crate::{Masker, new_id, now_ms};

/// Writes to one run's journal. Everything passes its masker on the way in.
#[derive(Clone)]
pub(crate) struct Journal {
    pub store: Store,
    pub run: String,
    pub masker: Arc<Masker>,
    /// A session's passwords are not declared, so nothing that it types, sends or reads is kept.
    pub is_session: bool,
}

#[derive(Clone, Debug, Serialize)]
pub(crate) struct CallRecord {
    pub position: u32,
    pub step: Option<u32>,
    pub summary: String,
    pub digest: String,
    pub is_observation: bool,
    pub began_ms: u64,
    pub reply: Option<Reply>,
    #[serde(skip)]
    pub spent: Option<Vec<String>>,
    pub is_superseded: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum WriteKind {
    /// Sent at most once.
    Ticket,
    /// The input of a gated step that declares no write, whose effect we cannot see.
    Input,
    Allowed,
    /// It only reads, as a GraphQL query does.
    Query,
    Dropped,
    Refused,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum WriteOutcome {
    Answered,
    Unknown,
    NotSent,
}

/// A write that is about to leave or be turned away. Its text is already masked.
#[derive(Clone, Debug, Serialize)]
pub(crate) struct Intent {
    pub position: u32,
    pub step: u32,
    pub kind: WriteKind,
    pub line: Option<usize>,
    pub method: String,
    pub url: String,
    pub body: String,
    /// Of the method, the URL and the whole body.
    pub digest: String,
    pub is_navigation: bool,
}

#[derive(Clone, Debug, Serialize)]
pub(crate) struct WriteRecord {
    pub id: i64,
    #[serde(flatten)]
    pub intent: Intent,
    pub intent_ms: u64,
    pub outcome: WriteOutcome,
    pub status: Option<u16>,
    pub detail: Option<String>,
    pub took_effect: Option<bool>,
}

/// A write that has left, or may have.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Sent {
    pub step: u32,
    pub method: String,
    pub url: String,
    pub outcome: WriteOutcome,
    pub status: Option<u16>,
    /// Known from its response or from a person. `None` if unknown, or if it is safe to repeat.
    pub took_effect: Option<bool>,
    /// It has left, and is not one that is safe to repeat, such as a sign-in.
    #[serde(skip)]
    pub may_have_changed: bool,
}

impl From<&WriteRecord> for Sent {
    fn from(write: &WriteRecord) -> Self {
        Self {
            step: write.step,
            method: write.method.clone(),
            url: write.url.clone(),
            outcome: write.outcome,
            status: write.status,
            took_effect: write.took_effect,
            may_have_changed: write.is_once()
                && write.has_left()
                && write.took_effect != Some(false),
        }
    }
}

impl std::ops::Deref for WriteRecord {
    type Target = Intent;

    fn deref(&self) -> &Intent {
        &self.intent
    }
}

impl WriteRecord {
    /// Whether it must never be repeated.
    pub fn is_once(&self) -> bool {
        matches!(self.kind, WriteKind::Ticket | WriteKind::Input)
    }

    /// Its method and URL.
    pub fn name(&self) -> String {
        format!("{} {}", self.method, self.url)
    }

    pub fn has_left(&self) -> bool {
        self.outcome != WriteOutcome::NotSent
    }

    pub fn is_in_doubt(&self) -> bool {
        self.kind == WriteKind::Ticket
            && self.outcome == WriteOutcome::Unknown
            && self.took_effect.is_none()
    }
}

impl Journal {
    /// A call as it is stored: its JSON, its summary and its digest.
    pub(super) fn call_row(&self, call: &Call) -> Result<(Value, String, String)> {
        let (json, summary, digest) = match call {
            Call::Step(step) if self.is_session => {
                (Value::Null, step.action.outline(), String::new())
            }
            _ if self.is_session => (Value::Null, "log".to_owned(), String::new()),
            _ => (
                serde_json::to_value(call).map_err(|error| self.store.failure(error))?,
                call.to_string(),
                call.stored_digest(&self.masker),
            ),
        };
        Ok((self.masker.mask_value(json), shorten(&self.masker.mask(&summary), 500), digest))
    }

    pub fn begin_call(&self, position: u32, step: Option<u32>, call: &Call) -> Result<i64> {
        let (json, summary, digest) = self.call_row(call)?;
        self.store.insert(
            "INSERT INTO calls (run, position, step, summary, call, digest, is_observation, began_ms) VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
            params![self.run, position, step, summary, Json(&json), digest, call.is_observation(), now_ms()],
            false,
        )
    }

    /// The reply is concealed already.
    pub fn end_call(&self, call: i64, reply: &Reply) -> Result<()> {
        let sql = "UPDATE calls SET reply = ? WHERE id = ?";
        self.store.execute(sql, params![Json(reply), call]).map(drop)
    }

    /// Sets aside the calls from `position` on, which a resume makes anew.
    pub fn supersede_calls(&self, position: u32) -> Result<()> {
        let sql = "UPDATE calls SET is_superseded = 1 WHERE run = ? AND position >= ?";
        self.store.execute(sql, params![self.run, position]).map(drop)
    }

    pub fn note_spent(&self, position: u32, keys: &[String]) -> Result<()> {
        let sql = "UPDATE calls SET spent = ? WHERE run = ? AND position = ? AND NOT is_superseded";
        self.store.execute(sql, params![Json(&keys), self.run, position]).map(drop)
    }

    pub fn replace_reply(&self, position: u32, reply: &Reply) -> Result<()> {
        let sql = "UPDATE calls SET reply = ?, spent = NULL WHERE run = ? AND position = ? AND NOT is_superseded";
        self.store.execute(sql, params![Json(reply), self.run, position]).map(drop)
    }

    /// For a write that must not be repeated, this returns only once the intent is on disk.
    pub fn intend(&self, intent: &Intent) -> Result<i64> {
        let Intent { position, step, kind, line, method, url, body, digest, is_navigation } =
            intent;
        let [body, digest] = [body, digest].map(|text| if self.is_session { "" } else { text });
        let outcome = if matches!(kind, WriteKind::Dropped | WriteKind::Refused) {
            WriteOutcome::NotSent
        } else {
            WriteOutcome::Unknown
        };
        self.store.insert(
            "INSERT INTO writes (run, position, step, kind, line, method, url, body, digest, is_navigation, intent_ms, outcome)
             VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            params![self.run, position, step, to_word(kind), line, method, url, body, digest, is_navigation, now_ms(), to_word(&outcome)],
            matches!(kind, WriteKind::Ticket | WriteKind::Input),
        )
    }

    pub fn settle(
        &self,
        write: i64,
        outcome: WriteOutcome,
        status: Option<u16>,
        detail: Option<&str>,
        took_effect: Option<bool>,
    ) -> Result<()> {
        let detail = detail.map(|detail| self.masker.mask(detail));
        let sql = "UPDATE writes SET outcome = ?, status = ?, detail = ?, settled_ms = ?, took_effect = ? WHERE id = ?";
        self.store
            .execute(sql, params![to_word(&outcome), status, detail, now_ms(), took_effect, write])
            .map(drop)
    }

    /// Records what has become known of a write's effect.
    pub fn set_took_effect(&self, write: i64, took_effect: bool) -> Result<()> {
        let sql = "UPDATE writes SET took_effect = ? WHERE id = ?";
        self.store.execute(sql, params![took_effect, write]).map(drop)
    }

    pub fn note(&self, text: &str) -> Result<()> {
        let sql = "INSERT INTO notes VALUES (?, ?, ?)";
        self.store
            .execute(sql, params![self.run, now_ms(), shorten(&self.masker.mask(text), 4000)])
            .map(drop)
    }

    pub fn save_screenshot(&self, jpeg: &[u8]) -> Result<PathBuf> {
        let path = self.store.run_folder(&self.run).join(format!("{}.jpg", new_id()));
        write_private(&path, jpeg).map(|()| path)
    }

    /// Keeps a held write's body, which is masked already.
    pub fn save_body(&self, body: &str) -> Result<PathBuf> {
        let path = self.store.run_folder(&self.run).join(format!("{}.txt", new_id()));
        write_private(&path, body.as_bytes()).map(|()| path)
    }
}

impl Store {
    pub(crate) fn calls(&self, run: &str) -> Result<Vec<CallRecord>> {
        self.query("SELECT * FROM calls WHERE run = ? ORDER BY id", [run], |row| {
            Ok(CallRecord {
                position: row.get("position")?,
                step: row.get("step")?,
                summary: row.get("summary")?,
                digest: row.get("digest")?,
                is_observation: row.get("is_observation")?,
                began_ms: row.get("began_ms")?,
                reply: from_json(row, "reply")?,
                spent: from_json(row, "spent")?,
                is_superseded: row.get("is_superseded")?,
            })
        })
    }

    pub(crate) fn writes(&self, run: &str) -> Result<Vec<WriteRecord>> {
        self.query("SELECT * FROM writes WHERE run = ? ORDER BY id", [run], |row| {
            let intent = Intent {
                position: row.get("position")?,
                step: row.get("step")?,
                kind: from_word(row, "kind")?,
                line: row.get("line")?,
                method: row.get("method")?,
                url: row.get("url")?,
                body: row.get("body")?,
                digest: row.get("digest")?,
                is_navigation: row.get("is_navigation")?,
            };
            Ok(WriteRecord {
                id: row.get("id")?,
                intent,
                intent_ms: row.get("intent_ms")?,
                outcome: from_word(row, "outcome")?,
                status: row.get("status")?,
                detail: row.get("detail")?,
                took_effect: row.get("took_effect")?,
            })
        })
    }

    pub(crate) fn notes(&self, run: &str) -> Result<Vec<(u64, String)>> {
        self.query("SELECT at_ms, text FROM notes WHERE run = ? ORDER BY rowid", [run], |row| {
            Ok((row.get(0)?, row.get(1)?))
        })
    }
}
