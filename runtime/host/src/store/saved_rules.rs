//! The writes that a person has said "always" to, which browser sessions then send unasked.

use refrain_language::http::pattern::SavedRule;
use refrain_language::{Error, Result, shorten};
use rusqlite::params;
use serde::Serialize;

use super::{Json, Store, from_json};
use crate::{Answer, Question, new_id, now_ms};

#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct SavedRuleEntry {
    pub id: String,
    #[serde(flatten)]
    pub rule: SavedRule,
    pub given_by: String,
    pub given_ms: u64,
}

impl Store {
    /// Says yes to an open question, and keeps the rule that it offers at this index.
    pub fn approve_always(
        &self,
        id: &str,
        offer: usize,
        by: &str,
    ) -> Result<(Question, SavedRule)> {
        let rule = self.open_question_named(id)?.subject.offers().get(offer).cloned();
        let rule = rule.ok_or_else(|| {
            Error::input("that question offers no such rule").hint(
                "Only a browser session's write whose fields can be read has one. Approve it once.",
            )
        })?;
        let question = self.answer(id, &Answer::Yes(format!("{by}, for always")))?;
        self.execute(
            "INSERT OR IGNORE INTO standing VALUES (?, ?, ?, ?)",
            params![new_id(), Json(&rule), by, now_ms()],
        )?;
        Ok((question, rule))
    }

    /// Oldest first.
    pub fn saved_rules(&self) -> Result<Vec<SavedRuleEntry>> {
        self.query("SELECT * FROM standing ORDER BY rowid", [], |row| {
            Ok(SavedRuleEntry {
                id: row.get("id")?,
                rule: from_json(row, "rule")?,
                given_by: row.get("given_by")?,
                given_ms: row.get("given_ms")?,
            })
        })
    }

    pub fn remove_saved_rule(&self, id: &str) -> Result<()> {
        match self.execute("DELETE FROM standing WHERE id = ?", [id])? {
            0 => Err(Error::input(format!("there is no rule `{}`", shorten(id, 40)))
                .hint("`refrain always` lists them.")),
            _ => Ok(()),
        }
    }

    /// Removes a rule, and names those by which some of its writes can still pass.
    #[doc(hidden)]
    pub fn take_back(&self, id: &str) -> Result<Vec<String>> {
        let (removed, others): (Vec<_>, Vec<_>) =
            self.saved_rules()?.into_iter().partition(|entry| entry.id == id);
        self.remove_saved_rule(id)?;
        let Some(SavedRuleEntry { rule, .. }) = removed.first() else { return Ok(Vec::new()) };
        let saved = others.iter().filter(|other| {
            other.rule.names == rule.names && other.rule.pattern.intersects(&rule.pattern)
        });
        let mut remaining: Vec<_> =
            saved.map(|other| format!("the rule {}", other.rule.pattern)).collect();
        if let Some(site) = rule.pattern.site_url() {
            // A file that cannot be read stops that site's sessions, so it passes nothing.
            let own = self.site_rules(&site).unwrap_or_default();
            let passing = own.reads.iter().chain(&own.allow);
            let passing = passing.filter(|pattern| pattern.intersects(&rule.pattern));
            remaining.extend(passing.map(|pattern| format!("the site's rule {pattern}")));
        }
        Ok(remaining)
    }

    #[doc(hidden)]
    pub fn standing(&self) -> Result<Vec<SavedRuleEntry>> {
        self.saved_rules()
    }

    #[doc(hidden)]
    pub fn remove_standing(&self, id: &str) -> Result<()> {
        self.remove_saved_rule(id)
    }
}
