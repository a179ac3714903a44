//! The stored runs as a person looks through them: filtered, a page at a time, and a batch as one entry.

use std::collections::HashSet;

use indexmap::IndexMap;
use refrain_language::template::text_of;
use refrain_language::{Params, Result};
use serde::{Deserialize, Serialize};

use super::{RunStatus, RunSummary, Store, from_json, from_word};

pub const PAGE_SIZE: usize = 24;
const FAILURES_LISTED: usize = 3;

/// Which row of which batch a run is. It is stored with the run's inputs, as `batch`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RowLabel {
    /// New each time that a batch is started.
    pub id: String,
    pub row: u32,
    /// How many rows the batch has, with those that were finished earlier.
    pub rows: usize,
}

/// With no filter, each batch is one entry. With any, each run is.
#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Filter {
    /// A part of a run's id, its name or a parameter's value, in any case.
    pub text: String,
    pub status: Option<StatusFilter>,
    /// The id of a batch, whose rows are then listed in order.
    pub batch: Option<String>,
    /// From 0. One past the end means the last.
    pub page: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum StatusFilter {
    /// Also those that were interrupted, or are in doubt.
    Failed,
    Running,
    Done,
}

pub struct Listing {
    pub entries: Vec<Entry>,
    pub page: usize,
    /// The entries on all pages.
    pub total: usize,
}

pub enum Entry {
    Run(Box<ListedRun>),
    Batch(BatchSummary),
}

pub struct ListedRun {
    pub summary: RunSummary,
    /// With their secrets concealed.
    pub params: Params,
    pub label: Option<RowLabel>,
}

pub struct BatchSummary {
    pub id: String,
    pub name: String,
    pub started_ms: u64,
    pub rows: usize,
    /// By status, how many rows have it.
    pub counts: IndexMap<String, usize>,
    /// The first few rows that did not end well.
    pub failures: Vec<ListedRun>,
}

/// What is read of every run, to choose those for a page.
struct Candidate {
    id: String,
    name: String,
    started_ms: u64,
    status: RunStatus,
    label: Option<RowLabel>,
    has_text: bool,
}

impl StatusFilter {
    fn of(status: RunStatus) -> Self {
        match status {
            RunStatus::Running => Self::Running,
            RunStatus::Done | RunStatus::Skipped | RunStatus::DryRun => Self::Done,
            RunStatus::Failed | RunStatus::Interrupted | RunStatus::InDoubt => Self::Failed,
        }
    }
}

impl Store {
    /// The newest first, without the runs that are `hidden`.
    #[doc(hidden)]
    pub fn history(&self, filter: &Filter, hidden: &[String]) -> Result<Listing> {
        let text = filter.text.trim().to_lowercase();
        let mut runs = self.candidates(&text)?;
        runs.retain(|run| {
            let batch = run.label.as_ref().map(|label| &label.id);
            run.has_text
                && !hidden.contains(&run.id)
                && filter.status.is_none_or(|status| status == StatusFilter::of(run.status))
                && filter.batch.as_ref().is_none_or(|id| Some(id) == batch)
        });
        if filter.batch.is_some() {
            runs.sort_by_key(Candidate::row);
        }
        let is_grouped = text.is_empty() && filter.status.is_none() && filter.batch.is_none();
        let mut groups = IndexMap::<&str, Vec<&Candidate>>::new();
        for run in &runs {
            let batch = run.label.as_ref().filter(|_| is_grouped);
            groups.entry(batch.map_or(&run.id, |label| &label.id).as_str()).or_default().push(run);
        }
        let total = groups.len();
        let page = filter.page.min(total.saturating_sub(1) / PAGE_SIZE);
        let shown = groups.into_values().skip(page * PAGE_SIZE).take(PAGE_SIZE);
        let entries = shown.map(|group| match group[0].label.clone().filter(|_| is_grouped) {
            Some(label) => self.batch_summary(label, group).map(Entry::Batch),
            None => self.listed_run(group[0]).map(|run| Entry::Run(run.into())),
        });
        Ok(Listing { entries: entries.collect::<Result<_>>()?, page, total })
    }

    /// A row that was tried twice has only its later run.
    fn candidates(&self, text: &str) -> Result<Vec<Candidate>> {
        let sql = "SELECT id, name, started_ms, status, inputs -> 'batch' AS label,
            iif(?, NULL, inputs -> 'params') AS params FROM runs ORDER BY rowid DESC";
        let mut runs = self.query(sql, [text.is_empty()], |row| {
            let (id, name): (String, String) = (row.get("id")?, row.get("name")?);
            let params: Option<Params> = from_json(row, "params")?;
            let values = params.iter().flat_map(Params::values).map(text_of);
            let mut texts = [id.clone(), name.clone()].into_iter().chain(values);
            Ok(Candidate {
                has_text: texts.any(|own| own.to_lowercase().contains(text)),
                started_ms: row.get("started_ms")?,
                status: from_word(row, "status")?,
                label: from_json(row, "label")?,
                id,
                name,
            })
        })?;
        let mut seen = HashSet::new();
        runs.retain(|run| {
            run.label.as_ref().is_none_or(|own| seen.insert((own.id.clone(), own.row)))
        });
        for run in runs.iter_mut().filter(|run| run.status == RunStatus::Running) {
            run.status = self.run(&run.id)?.status;
        }
        Ok(runs)
    }

    fn listed_run(&self, run: &Candidate) -> Result<ListedRun> {
        let sql = "SELECT inputs -> 'params' AS params FROM runs WHERE id = ?";
        let params: Option<Option<Params>> =
            self.query_one(sql, [&run.id], |row| from_json(row, "params"))?;
        let params = params.flatten().unwrap_or_default();
        Ok(ListedRun { summary: self.run(&run.id)?, params, label: run.label.clone() })
    }

    fn batch_summary(&self, label: RowLabel, mut runs: Vec<&Candidate>) -> Result<BatchSummary> {
        runs.sort_by_key(|run| run.row());
        let (mut counts, mut failures) = (IndexMap::<String, usize>::new(), Vec::new());
        for run in &runs {
            // Only its writes tell whether a failed run is in doubt.
            let is_failed = run.status == RunStatus::Failed;
            let status = if is_failed { self.run(&run.id)?.status } else { run.status };
            *counts.entry(status.to_string()).or_default() += 1;
            if StatusFilter::of(status) == StatusFilter::Failed && failures.len() < FAILURES_LISTED
            {
                failures.push(self.listed_run(run)?);
            }
        }
        let (name, started_ms) = (runs[0].name.clone(), runs[0].started_ms);
        Ok(BatchSummary { id: label.id, name, started_ms, rows: label.rows, counts, failures })
    }
}

impl Candidate {
    fn row(&self) -> Option<u32> {
        self.label.as_ref().map(|label| label.row)
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::fixtures::{TestRun, empty_macro};

    #[test]
    fn a_batch_is_one_entry_until_a_filter_asks_for_its_rows() {
        let single = TestRun::begin();
        let store = &single.journal.store;
        let add = |row: u32, status: Option<RunStatus>| {
            let label = RowLabel { id: "b".into(), row, rows: 50 };
            let inputs = json!({ "params": { "name": format!("Zoë {row}") }, "batch": label });
            let (run, _lock) = store.begin_run(&empty_macro(), "job", &inputs, false).unwrap();
            status.iter().for_each(|status| store.end_run(&run, *status, None, None).unwrap());
        };
        // Row 1 succeeds when it is tried again, and row 40 is killed.
        add(1, Some(RunStatus::Failed));
        (1..40).for_each(|row| {
            add(row, Some(if row == 7 { RunStatus::Failed } else { RunStatus::Done }))
        });
        add(40, None);

        let all = store.history(&Filter::default(), &[]).unwrap();
        let [Entry::Batch(batch), Entry::Run(_)] = &all.entries[..] else { panic!("not grouped") };
        assert_eq!(
            json!(Vec::from_iter(&batch.counts)),
            json!([["done", 38], ["failed", 1], ["interrupted", 1]])
        );
        assert_eq!(batch.failures[0].params["name"], "Zoë 7");
        let hidden = std::slice::from_ref(&single.journal.run);
        assert_eq!(store.history(&Filter::default(), hidden).unwrap().total, 1);

        for (filter, rows) in [
            (json!({ "status": "failed" }), vec![40, 7]),
            (json!({ "status": "running" }), vec![0]),
            (json!({ "text": " ZOË 4" }), vec![40, 4]),
            (json!({ "text": single.journal.run }), vec![0]),
            (json!({ "batch": "b" }), (1..=24).collect()),
            (json!({ "batch": "b", "page": usize::MAX }), (25..=40).collect()),
            (json!({ "batch": "other" }), vec![]),
        ] {
            let listing = store.history(&Filter::deserialize(&filter).unwrap(), &[]).unwrap();
            let listed = listing.entries.iter().map(|entry| match entry {
                Entry::Run(run) => run.label.as_ref().map_or(0, |label| label.row),
                Entry::Batch(_) => panic!("{filter} is grouped"),
            });
            assert_eq!(listed.collect::<Vec<_>>(), rows, "{filter}");
        }
    }
}
