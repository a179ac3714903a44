//! Checks the rows, and finds the runs that stand in their way.

use std::collections::{HashMap, HashSet};

use refrain_language::{Code, Error, Manifest, ParamType, Params, Result};

use super::{BatchSettings, PackedRow, Row, RowOutcome, already_dispatched};
use crate::run::prepare;
use crate::store::RowKeys;
use crate::{RunOptions, Store};

const WRONG_ROWS_LISTED: usize = 10;

pub(super) struct RowEntry {
    pub row: PackedRow,
    pub keys: RowKeys,
    /// Its outcome if a job outside this batch, with the same parameters, may have written.
    pub blocker: Option<Box<RowOutcome>>,
    /// Why it is invalid. It then has no keys.
    pub fault: Option<Box<Error>>,
}

impl RowEntry {
    /// The row's other cells are dropped, as its keys stand for them.
    pub fn new(row: Row, keys: RowKeys) -> Self {
        Self { row: Row { rest: String::new(), ..row }.into(), keys, blocker: None, fault: None }
    }
}

pub(super) struct Checked<'a> {
    pub manifest: &'a Manifest,
    pub settings: &'a BatchSettings,
    pub options: &'a RunOptions,
    pub rows: Vec<PackedRow>,
    /// By index, why rows are passed over.
    pub faults: HashMap<usize, Error>,
}

impl Checked<'_> {
    /// A row's parameters as the macro gets them. They are too large to keep for every row.
    pub fn resolve(&self, row: &Row) -> Result<Params> {
        let params = params_of(row, self.manifest, self.options, self.settings);
        Ok(prepare::inputs(self.manifest, &RunOptions { params, ..self.options.clone() })?.params)
    }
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
    rows: Vec<PackedRow>,
    options: &'a RunOptions,
    settings: &'a BatchSettings,
) -> Result<Checked<'a>> {
    let numbers: HashSet<_> = rows.iter().map(|row| row.number).collect();
    if let Some(number) = settings.rows.iter().find(|number| !numbers.contains(*number)) {
        return Err(Error::input(format!("row {number} is not among the rows"))
            .hint("Give --row the number that a spreadsheet shows beside it."));
    }
    let (mut faults, key_faults) = (HashMap::new(), key_faults(&rows, settings));
    let checked = Checked { manifest, settings, options, rows, faults: HashMap::new() };
    let (mut wrong, total) = (Vec::new(), checked.rows.len());
    for (index, row) in checked.rows.iter().map(PackedRow::unpack).enumerate() {
        let noted = settings.notes.get(&row.number).and_then(|note| note.fault.as_deref());
        let error = match noted.or(key_faults.get(&row.number)) {
            Some(fault) => Error { code: Code::Param, ..fault.clone() },
            None => match checked.resolve(&row) {
                Ok(_) => continue,
                Err(error) if error.code != Code::Param => return Err(error),
                // The other hints are about `-p`.
                Err(error) => {
                    Error { hint: error.hint.filter(|hint| hint.starts_with("Give")), ..error }
                }
            },
        };
        if !settings.may_be_invalid(row.number) {
            let fix = error.hint.as_ref().map(|hint| format!(" {hint}")).unwrap_or_default();
            wrong.push(format!("Row {}: {error}.{fix}", row.number));
        }
        faults.insert(index, error);
    }
    if wrong.is_empty() {
        return Ok(Checked { faults, ..checked });
    }
    let listed = wrong[..wrong.len().min(WRONG_ROWS_LISTED)].join(" ");
    let message = format!("{} of the {total} rows cannot be run. {listed}", wrong.len());
    Err(Error::new(Code::Param, message).hint(
        "No row was run. Fix them and give the command again, or run the others with --skip-invalid.",
    ))
}

/// The rows that have no key, or the same as another.
fn key_faults(rows: &[PackedRow], settings: &BatchSettings) -> HashMap<u32, Error> {
    let (mut faults, mut firsts) = (HashMap::new(), HashMap::new());
    let shared = |other| Error::input(format!("row {other} has the same key"));
    for PackedRow { number, .. } in rows.iter().filter(|_| !settings.key.is_empty()) {
        match settings.notes.get(number).and_then(|note| note.key.as_ref()) {
            None => faults.extend([(*number, Error::input("it has no key"))]),
            Some(key) => {
                let first = *firsts.entry(key).or_insert(*number);
                if first != *number {
                    faults.extend([(first, shared(*number)), (*number, shared(first))]);
                }
            }
        }
    }
    faults
}

/// The runs that stopped after a write and belong to none of these rows. One that has a row's
/// parameters blocks it, as that row may be the same order under another round or count.
pub(super) fn find_strays(
    store: &Store,
    scope: &str,
    entries: &mut [RowEntry],
) -> Result<Vec<String>> {
    let own: HashSet<_> = entries.iter().map(|entry| &entry.keys.job).collect();
    let valid = entries.iter().filter(|entry| entry.fault.is_none());
    let plain = valid.map(|entry| entry.keys.run_job.to_string()).map(|job| (job.clone(), job));
    let others = plain.chain(store.begun_rows(scope)?).filter(|(job, _)| !own.contains(job));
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
        let found = [keys.run_job, keys.text].map(|kind| by_kind.get(&kind.to_string()));
        *blocker = found[0].or(found[1]).cloned().map(Box::new);
    }
    strays.sort();
    strays.dedup();
    Ok(strays)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::Masker;
    use crate::fixtures::{TestRun, manifest};
    use crate::run::job_of;

    const PARAMS: &str = "{ name: string, count: { type: number, default: 1 } }";

    /// Each is written as `name=al count=2`.
    fn rows(rows: &[&str]) -> Vec<PackedRow> {
        let row = |(number, text): (u32, &&str)| {
            let pairs = text.split(' ').filter_map(|pair| pair.split_once('='));
            let params = pairs.map(|(name, value)| (name.into(), value.into())).collect();
            Row { number, params, rest: String::new() }.into()
        };
        (2..).zip(rows).map(row).collect()
    }

    fn entries(store: &Store, texts: &[&str], round: Option<&str>) -> Vec<RowEntry> {
        let settings = BatchSettings { round: round.map(Into::into), ..BatchSettings::default() };
        let (manifest, options) = (manifest(PARAMS), RunOptions::default());
        let checked = check(&manifest, rows(texts), &options, &settings).unwrap();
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
            RunOptions { params: rows(&["name=al"])[0].unpack().params, ..RunOptions::default() };
        let inputs = prepare::inputs(&manifest(PARAMS), &options).unwrap();
        assert_eq!(first[0], job_of(&manifest(PARAMS), &inputs.to_json().unwrap()).to_string());
    }

    #[test]
    fn a_formatted_row_of_a_workbook_keeps_the_job_that_version_0_1_gave_it() {
        let (run, folder) = (TestRun::begin(), tempfile::tempdir().unwrap());
        let (store, path) = (&run.journal.store, folder.path().join("rows.xlsx"));
        let (manifest, options) = (manifest("{ id: string, sum: string }"), RunOptions::default());
        let jobs = |rows, settings: &BatchSettings| -> Vec<String> {
            let checked = check(&manifest, rows, &options, settings).unwrap();
            let entries = checked.identify(store, &Masker::default(), "scope", &json!(0)).unwrap();
            store.begin_rows("scope", entries.iter().map(|entry| &entry.keys)).unwrap();
            entries.into_iter().map(|entry| entry.keys.job).collect()
        };
        let mut settings = BatchSettings::default();
        let earlier = jobs(rows(&["id=00008 sum=1234.5"; 2]), &settings);

        let mut book = rust_xlsxwriter::Workbook::new();
        let sheet = book.add_worksheet().write_row(0, 0, ["id", "sum"]).unwrap();
        for (row, column) in [(1, 0), (1, 1), (2, 0), (2, 1)] {
            let (value, code) = [(8.0, "00000"), (1234.5, "#,##0.00")][usize::from(column)];
            let format = rust_xlsxwriter::Format::new().set_num_format(code);
            sheet.write_with_format(row, column, value, &format).unwrap();
        }
        book.save(&path).unwrap();
        let reading = crate::sheet::ReadOptions::default();
        let read = crate::sheet::read_packed(&mut settings, &path, &reading, &manifest, &[]);
        assert_eq!(jobs(read.unwrap().1, &settings), earlier);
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
