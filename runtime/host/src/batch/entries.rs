//! Checks the rows, and works out which job of the journal each one is.
//!
//! Two rows are the same if their parameters are, as written or as parsed. Duplicates are numbered,
//! as two equal rows mean two orders.

use std::collections::{HashMap, HashSet};

use refrain_language::{Code, Error, Manifest, ParamType, Params, Result, Value};
use serde_json::json;
use sha2::{Digest, Sha256};

use super::{BatchSettings, Row, RowOutcome, already_dispatched};
use crate::run::{job_of, prepare};
use crate::store::RowKeys;
use crate::{Masker, RunOptions, Store, sha256};

const WRONG_ROWS_LISTED: usize = 10;

pub(super) struct RowEntry {
    pub row: Row,
    pub keys: RowKeys,
    /// Its outcome if a job outside this batch, with the same parameters, may have written.
    pub blocker: Option<Box<RowOutcome>>,
}

pub(super) struct Checked<'a> {
    manifest: &'a Manifest,
    settings: &'a BatchSettings,
    /// Each with its parameters as the macro gets them.
    rows: Vec<(Row, Params)>,
    shared: Vec<(String, String)>,
}

/// All of a row's parameters, as on a command line.
pub(super) fn params_of(
    row: &Row,
    manifest: &Manifest,
    options: &RunOptions,
    settings: &BatchSettings,
) -> Vec<(String, String)> {
    let own = row.params.iter().map(|(name, value)| {
        match manifest.params.get(name).map(|param| param.kind) {
            Some(ParamType::File) => {
                (name.clone(), settings.files_from.join(value).to_string_lossy().into())
            }
            _ => (name.clone(), value.clone()),
        }
    });
    options.params.iter().cloned().chain(own).collect()
}

/// Its error lists the first rows that are wrong.
pub(super) fn check<'a>(
    manifest: &'a Manifest,
    rows: Vec<Row>,
    options: &RunOptions,
    settings: &'a BatchSettings,
) -> Result<Checked<'a>> {
    let (mut checked, mut wrong, total) = (Vec::new(), Vec::new(), rows.len());
    let mut own = options.clone();
    for row in rows {
        own.params = params_of(&row, manifest, options, settings);
        match prepare::inputs(manifest, &own) {
            Ok(inputs) => checked.push((row, inputs.params)),
            Err(error) if error.code != Code::Param => return Err(error),
            Err(error) if wrong.len() < WRONG_ROWS_LISTED => {
                // The other hints are about `-p`.
                let fix = error.hint.as_ref().filter(|hint| hint.starts_with("Give"));
                wrong.push(format!(
                    "Row {}: {error}.{}",
                    row.number,
                    fix.map(|hint| format!(" {hint}")).unwrap_or_default()
                ));
            }
            Err(_) => {}
        }
    }
    if wrong.is_empty() {
        return Ok(Checked { manifest, settings, rows: checked, shared: options.params.clone() });
    }
    let message =
        format!("{} of the {total} rows cannot be run. {}", total - checked.len(), wrong.join(" "));
    Err(Error::new(Code::Param, message)
        .hint("No row was run. Fix them, and give the command again."))
}

impl Checked<'_> {
    pub fn identify(
        self,
        store: &Store,
        masker: &Masker,
        scope: &str,
        base: &Value,
    ) -> Result<Vec<RowEntry>> {
        let mut counts = HashMap::<String, u32>::new();
        let mut count =
            |key: &str| *counts.entry(key.into()).and_modify(|count| *count += 1).or_default();
        let (mut entries, mut taken) = (Vec::new(), HashSet::new());
        for (row, params) in self.rows {
            let stored = self.settings.notes.get(&row.number).and_then(|note| note.stored.as_ref());
            let mut given = [&self.shared[..], stored.unwrap_or(&row.params)].concat();
            given.sort_by(|one, other| one.0.cmp(&other.0));
            // The same name in another folder may be another file, or the same one moved.
            for (name, value) in &mut given {
                if self.manifest.params.get(name).is_some_and(|param| param.kind == ParamType::File)
                    && !value.is_empty()
                {
                    *value += &digest_of(params[name.as_str()].as_str().unwrap_or_default())?;
                }
            }
            let text = sha256(masker.conceal(json!([scope, given])).to_string());
            let written = sha256(json!([text, self.settings.round, count(&text)]).to_string());
            let keys = RowKeys {
                job: store
                    .job_as_written(&written)?
                    .filter(|job| taken.insert(job.clone()))
                    .unwrap_or_default(),
                run_job: job_of(
                    self.manifest,
                    &masker.conceal(json!({ "base": base, "params": params })),
                ),
                rest: sha256(masker.mask(&row.rest)),
                written,
                text,
            };
            entries.push(RowEntry { row: Row { rest: String::new(), ..row }, keys, blocker: None });
        }
        for RowKeys { job, run_job, .. } in entries.iter_mut().map(|entry| &mut entry.keys) {
            while job.is_empty() {
                // The first of several equal rows gets the job id that `run` would give it.
                let free = match (count(run_job), &self.settings.round) {
                    (0, None) => run_job.clone(),
                    (earlier, round) => sha256(json!([run_job, earlier, round]).to_string()),
                };
                *job = if taken.contains(&free) { String::new() } else { free };
            }
        }
        Ok(entries)
    }
}

fn digest_of(path: &str) -> Result<String> {
    let mut hasher = Sha256::new();
    std::fs::File::open(path)
        .and_then(|mut file| std::io::copy(&mut file, &mut hasher))
        .map_err(|error| Error::input(format!("{path} cannot be read: {error}")))?;
    Ok(format!("{:x}", hasher.finalize()))
}

/// The runs that stopped after a write and belong to none of these rows. One that has a row's
/// parameters blocks it, as that row may be the same order under another round or count.
pub(super) fn find_strays(
    store: &Store,
    scope: &str,
    entries: &mut [RowEntry],
) -> Result<Vec<String>> {
    let own: HashSet<_> = entries.iter().map(|entry| &entry.keys.job).collect();
    let plain =
        entries.iter().map(|entry| (entry.keys.run_job.clone(), entry.keys.run_job.clone()));
    let others: HashSet<_> =
        plain.chain(store.begun_rows(scope)?).filter(|(job, _)| !own.contains(job)).collect();
    let (mut strays, mut by_kind) = (Vec::new(), HashMap::new());
    for (job, kind) in others {
        for run in store.runs_to_resume(&job)? {
            let error = Error::new(
                Code::NeedsResume,
                "another run with these parameters stopped after a write",
            )
            .hint(format!("Settle it first, with `refrain resume {}`.", run.id));
            by_kind.insert(kind.clone(), RowOutcome::failed(Some(run.id.clone()), error));
            strays.push(run.id);
        }
    }
    for (job, kind, place) in store.dispatched_jobs()? {
        if !own.contains(&job) {
            by_kind.insert(kind, RowOutcome::failed(None, already_dispatched(&place)));
        }
    }
    for RowEntry { keys, blocker, .. } in entries {
        *blocker = by_kind.get(&keys.run_job).or(by_kind.get(&keys.text)).cloned().map(Box::new);
    }
    strays.sort();
    strays.dedup();
    Ok(strays)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fixtures::{TestRun, manifest};

    const PARAMS: &str = "{ name: string, count: { type: number, default: 1 } }";

    /// Each is written as `name=al count=2`.
    fn rows(rows: &[&str]) -> Vec<Row> {
        let row = |(number, text): (u32, &&str)| {
            let pairs = text.split(' ').filter_map(|pair| pair.split_once('='));
            let params = pairs.map(|(name, value)| (name.into(), value.into())).collect();
            Row { number, params, rest: String::new() }
        };
        (2..).zip(rows).map(row).collect()
    }

    fn entries(store: &Store, texts: &[&str], round: Option<&str>) -> Vec<RowEntry> {
        let settings = BatchSettings { round: round.map(Into::into), ..BatchSettings::default() };
        let manifest = manifest(PARAMS);
        let checked = check(&manifest, rows(texts), &RunOptions::default(), &settings).unwrap();
        let entries =
            checked.identify(store, &Masker::default(), "scope", &json!(manifest.base)).unwrap();
        store.begin_rows("scope", entries.iter().map(|entry| &entry.keys)).unwrap();
        entries
    }

    #[test]
    fn every_wrong_row_is_listed() {
        let (manifest, rows) =
            (manifest(PARAMS), rows(&["name=al", "count=2", "name=cy count=many"]));
        let error = check(&manifest, rows, &RunOptions::default(), &BatchSettings::default())
            .err()
            .unwrap();
        assert_eq!(error.code, Code::Param);
        for part in ["2 of the 3 rows", "Row 3: the parameter `name`", "Row 4: `many`"] {
            assert!(error.message.contains(part), "{error}");
        }
    }

    #[test]
    fn a_row_keeps_its_job_until_the_next_round() {
        let run = TestRun::begin();
        let jobs = |texts: &[&str], round| -> Vec<String> {
            entries(&run.journal.store, texts, round)
                .into_iter()
                .map(|entry| entry.keys.job)
                .collect()
        };
        let first = jobs(&["name=al", "name=bo", "name=al"], None);
        assert_eq!(first.iter().collect::<HashSet<_>>().len(), 3);
        let moved = jobs(&["name=bo", "name=al", "name=al"], None);
        assert_eq!(moved, [1, 0, 2].map(|index| first[index].clone()));
        assert_eq!(jobs(&["count=1 name=bo"], None), [first[1].clone()]);
        assert!(!first.contains(&jobs(&["name=bo"], Some("May"))[0]));

        let options =
            RunOptions { params: rows(&["name=al"]).remove(0).params, ..RunOptions::default() };
        let inputs = prepare::inputs(&manifest(PARAMS), &options).unwrap();
        assert_eq!(first[0], job_of(&manifest(PARAMS), &inputs.to_json().unwrap()));
    }

    #[test]
    fn a_row_that_was_dispatched_blocks_its_equal_in_another_round() {
        let run = TestRun::begin();
        let store = &run.journal.store;
        let record = crate::store::DispatchRecord {
            key: "key".into(),
            place: "Temporal".into(),
            has_arrived: true,
        };
        store.save_dispatch(&entries(store, &["name=al"], None)[0].keys.job, &record).unwrap();
        let mut later = entries(store, &["name=al", "name=bo"], Some("May"));
        find_strays(store, "scope", &mut later).unwrap();
        assert!(later[0].blocker.is_some() && later[1].blocker.is_none());
    }
}
