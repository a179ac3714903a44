//! Works out which job of the journal each row is.
//!
//! Two rows are the same if their keys are or, without keys, their parameters, as written or as
//! parsed. Equal rows are numbered, as two of them mean two orders.

use std::collections::{HashMap, HashSet};

use refrain_language::{Error, ParamType, Params, Result, Value};
use serde_json::json;
use sha2::{Digest as _, Sha256};

use super::entries::{Checked, RowEntry};
use crate::digest::Digest;
use crate::packed::Packed;
use crate::run::job_of;
use crate::store::RowKeys;
use crate::{Masker, Store, sha256};

impl Checked<'_> {
    pub fn identify(
        mut self,
        store: &Store,
        masker: &Masker,
        scope: &str,
        base: &Value,
    ) -> Result<Vec<RowEntry>> {
        let mut counts = HashMap::<Digest, u32>::with_capacity(2 * self.rows.len());
        let mut count = |key| *counts.entry(key).and_modify(|count| *count += 1).or_default();
        let (mut entries, round) = (Vec::with_capacity(self.rows.len()), &self.settings.round);
        let columns = self.settings.key.iter().map(|name| crate::sheet::key_of(name));
        let columns: std::collections::BTreeSet<_> = columns.collect();
        let key_kind = (!columns.is_empty()).then(|| digest(json!(["key", columns])));
        let mut earlier_jobs = HashMap::new();
        for row in std::mem::take(&mut self.rows).into_iter().map(|row| row.unpack()) {
            if let Some(error) = self.faults.remove(&entries.len()) {
                let fault = Some(masker.mask_error(error).into());
                entries.push(RowEntry { fault, ..RowEntry::new(row, RowKeys::default()) });
                continue;
            }
            let params = self.resolve(&row)?;
            let text_of = |own| -> Result<Digest> {
                Ok(digest(masker.conceal(json!([scope, self.written(own, &params)?]))))
            };
            let note = self.settings.notes.get(&row.number);
            let stored = note.and_then(|note| note.stored.as_ref());
            let text = text_of(stored.map_or_else(|| row.params.clone(), Packed::get))?;
            if let Some(padded) = note.and_then(|note| note.padded.as_ref()) {
                let text = text_of(padded.get())?;
                let written = digest(json!([text, round, count(Digest::of(text.to_string()))]));
                earlier_jobs.extend(store.job_as_written(written)?.map(|job| (row.number, job)));
            }
            let key = note.and_then(|note| note.key.as_ref());
            let key = key.map(|key| masker.conceal(json!([scope, round, key_kind, key.get()])));
            let keys = RowKeys {
                written: digest(json!([text, round, count(text)])),
                run_job: job_of(
                    self.manifest,
                    &masker.conceal(json!({ "base": base, "params": params })),
                ),
                rest: Digest::of(masker.mask(&row.rest)),
                key: key.map(digest).zip(key_kind).map(Box::new),
                text,
                ..RowKeys::default()
            };
            entries.push(RowEntry::new(row, keys));
        }

        // Each way to know a row takes its jobs before the next, which is less sure.
        let mut valid: Vec<_> = entries.iter_mut().filter(|entry| entry.fault.is_none()).collect();
        let mut taken = HashSet::with_capacity(valid.len());
        for RowKeys { job, key, .. } in valid.iter_mut().map(|entry| &mut entry.keys) {
            if let Some((key, _)) = key.as_deref()
                && let Some(own) = store.job_as_written(*key)?
                && last_begun(store, &own)?.is_some()
                && taken.insert(Digest::of(&own))
            {
                *job = own;
            }
        }
        let mut take = |job: String| -> Result<String> {
            let has_key = key_kind.map_or(Ok(false), |kind| store.has_kind(&job, kind))?;
            Ok(if !has_key && taken.insert(Digest::of(&job)) { job } else { String::new() })
        };
        for RowKeys { job, written, .. } in valid.iter_mut().map(|entry| &mut entry.keys) {
            if job.is_empty()
                && let Some(own) = store.job_as_written(*written)?
            {
                *job = take(own)?;
            }
        }
        for RowEntry { row, keys, .. } in valid.iter_mut().filter(|own| own.keys.job.is_empty()) {
            keys.job = earlier_jobs.remove(&row.number).map_or(Ok(String::new()), &mut take)?;
        }
        for entry in valid {
            let RowKeys { job, run_job, key, text, .. } = &mut entry.keys;
            while job.is_empty() {
                // The first of several equal rows gets the job id that `run` would give it.
                *job = take(match (count(*run_job), round) {
                    (0, None) => run_job.to_string(),
                    (earlier, round) => sha256(json!([run_job, earlier, round]).to_string()),
                })?;
            }
            if let Some((key, _)) = key.as_deref()
                && last_begun(store, job)?.is_none()
            {
                *job = sha256(json!([key, text]).to_string());
            }
            let is_wanted = self.settings.again && self.settings.rows.contains(&entry.row.number);
            follow_repeats(store, &mut entry.keys, is_wanted)?;
        }
        Ok(entries)
    }

    /// The row's parameters as its file has them, with the content of each file that they name.
    fn written(
        &self,
        own: Vec<(String, String)>,
        params: &Params,
    ) -> Result<Vec<(String, String)>> {
        let mut given = [self.options.params.clone(), own].concat();
        given.sort_by(|one, other| one.0.cmp(&other.0));
        // The same name in another folder may be another file, or the same one moved.
        for (name, value) in &mut given {
            if self.manifest.params.get(name).is_some_and(|param| param.kind == ParamType::File)
                && !value.is_empty()
            {
                *value += &digest_of(params[name.as_str()].as_str().unwrap_or_default())?;
            }
        }
        Ok(given)
    }
}

fn digest(value: Value) -> Digest {
    Digest::of(value.to_string())
}

/// The job with which a row is done again.
fn next(job: &str) -> String {
    sha256(json!([job, "again"]).to_string())
}

/// Of a row's first job and its repeats. One that came to nothing does not count, so the row is
/// then as it was before.
fn last_begun(store: &Store, first: &str) -> Result<Option<String>> {
    let (mut job, mut last) = (first.to_owned(), None);
    loop {
        if store.is_begun(&job)? {
            last = Some(job.clone());
        }
        job = next(&job);
        if !store.has_row(&job)? {
            return Ok(last);
        }
    }
}

/// Moves on to the job of the last time that the row was done, or to the next if `is_wanted`.
fn follow_repeats(store: &Store, keys: &mut RowKeys, is_wanted: bool) -> Result<()> {
    let Some(last) = last_begun(store, &keys.job)? else { return Ok(()) };
    keys.first_job = Some(std::mem::replace(&mut keys.job, last)).filter(|own| *own != keys.job);
    let job = &keys.job;
    keys.is_changed = *job != keys.run_job.to_string()
        && !store.has_kind(job, keys.text)?
        && !store.has_kind(job, keys.run_job)?;
    // A row that stopped after a write starts over only with new values. So the same command can
    // be given again after a kill, and sends nothing twice.
    let has_stopped = store.run_under_way(job)?.is_none() && store.dispatch_of(job)?.is_none();
    if is_wanted && (store.finished_row(keys)?.is_some() || (keys.is_changed && has_stopped)) {
        keys.first_job.get_or_insert_with(|| keys.job.clone());
        (keys.job, keys.is_changed) = (next(&keys.job), false);
    }
    Ok(())
}

fn digest_of(path: &str) -> Result<String> {
    let mut hasher = Sha256::new();
    std::fs::File::open(path)
        .and_then(|mut file| std::io::copy(&mut file, &mut hasher))
        .map_err(|error| Error::input(format!("{path} cannot be read: {error}")))?;
    Ok(format!("{:x}", hasher.finalize()))
}
