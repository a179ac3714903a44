//! The results file: the sheet's own rows, each with what came of it.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use refrain_language::{Manifest, Result, Value};

use super::{Format, Sheet, key_of, writer};
use crate::packed::Packed;
use crate::{Masker, RowOutcome};

const SAVE_INTERVAL: Duration = Duration::from_secs(2);

/// A batch's results file. It is replaced atomically, and none of its cells runs as a formula.
pub struct Results {
    pub path: PathBuf,
    format: Format,
    sheet: Sheet,
    outputs: Vec<String>,
    /// One for each row, by the index that [`Batch::run`](crate::Batch::run) reports.
    pub outcomes: Vec<RowOutcome>,
    due: Instant,
}

impl Results {
    /// Fails now if saving would fail later. `named` defaults to `rows` with `.results` before its
    /// extension, and may be neither `rows` nor `source`, the macro's file.
    pub fn new(
        named: Option<&Path>,
        rows: &Path,
        source: Option<&Path>,
        sheet: Sheet,
        manifest: &Manifest,
    ) -> Result<Self> {
        let path = named.map_or_else(
            || rows.with_extension(format!("results.{}", sheet.format.extension())),
            Path::to_owned,
        );
        let inputs: Vec<_> = source.into_iter().chain([rows]).collect();
        let format = match writer::check(&path, &inputs)? {
            // A spreadsheet that saves with semicolons reads only those.
            Format::Text(b',') if sheet.format == Format::Text(b';') => sheet.format,
            format => format,
        };
        let outcomes = vec![RowOutcome::default(); sheet.rows.len()];
        let outputs = manifest.outputs.clone();
        Ok(Self { path, format, sheet, outputs, outcomes, due: Instant::now() })
    }

    /// Masks secrets in the cells that were read. Call it before the first save.
    pub fn mask(&mut self, masker: &Masker) {
        for (_, cells) in &mut self.sheet.rows {
            *cells = Packed::new(&cells.get().iter().map(|cell| masker.mask(cell)).collect());
        }
    }

    /// The number that a spreadsheet shows for the row at this index.
    pub fn number(&self, index: usize) -> u32 {
        self.sheet.rows[index].0
    }

    /// Saves unless it did so recently. The file may lag, as a later batch reads the journal instead.
    pub fn save_if_due(&mut self) -> Result<()> {
        if Instant::now() < self.due { Ok(()) } else { self.save() }
    }

    pub fn save(&mut self) -> Result<()> {
        let began = Instant::now();
        writer::save(&self.path, self.format, &self.header(), self.lines())?;
        self.due = Instant::now() + SAVE_INTERVAL.max(20 * began.elapsed());
        Ok(())
    }

    /// Other columns get a suffix if they clash with `status`, `run`, `message` or each other.
    fn header(&self) -> Vec<String> {
        let mut taken: std::collections::HashSet<_> =
            ["status", "run", "message"].map(str::to_owned).into();
        let mut apart = |name: &String, what: &str| {
            let mut name = name.clone();
            while !taken
                .insert(Some(key_of(&name)).filter(|key| !key.is_empty()).unwrap_or(name.clone()))
            {
                name = format!("{name} ({what} {})", taken.len());
            }
            name
        };
        let inputs: Vec<_> = self.sheet.header.iter().map(|name| apart(name, "column")).collect();
        let outputs: Vec<_> = self.outputs.iter().map(|name| apart(name, "output")).collect();
        [inputs, vec!["status".into()], outputs, vec!["run".into(), "message".into()]].concat()
    }

    fn lines(&self) -> impl Iterator<Item = Vec<Value>> + Clone {
        self.sheet.rows.iter().zip(&self.outcomes).map(|((_, cells), outcome)| {
            let outputs = self
                .outputs
                .iter()
                .map(|name| outcome.outputs.get(name).cloned().unwrap_or_default());
            let cells =
                cells.get().into_iter().map(Value::from).chain([outcome.status.as_str().into()]);
            let message = Some(outcome.message()).filter(|text| !text.is_empty());
            cells.chain(outputs).chain([outcome.run.clone().into(), message.into()]).collect()
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fixtures::manifest;
    use crate::sheet::{ReadOptions, read};

    #[test]
    fn results_read_back_as_the_same_rows_and_replace_no_input() {
        let (folder, manifest) = (tempfile::tempdir().unwrap(), manifest("{ name: string }"));
        let rows = folder.path().join("rows.csv");
        std::fs::write(&rows, "Name,Status\n007,new\nZoë,\"a,b\"\n").unwrap();
        let open = |path: &Path| read(path, &ReadOptions::default(), &manifest, &[]).unwrap();
        let results = |name: &str| {
            Results::new(Some(&folder.path().join(name)), &rows, None, open(&rows).0, &manifest)
        };
        for name in ["out.csv", "out.tsv", "out.xlsx", "out.jsonl"] {
            results(name).unwrap().save().unwrap();
            let (sheet, _) = open(&folder.path().join(name));
            assert_eq!(sheet.header, ["Name", "Status (column 4)", "status", "run", "message"]);
            assert_eq!(sheet.rows[0].1.get(), ["007", "new", "not run", "", ""], "{name}");
            assert_eq!(sheet.rows[1].1.get()[..2], ["Zoë", "a,b"], "{name}");
        }
        for (name, cause) in [
            ("rows.csv", "would replace"),
            ("out.txt", "format"),
            ("none/out.csv", "cannot be written"),
        ] {
            assert!(results(name).is_err_and(|error| error.message.contains(cause)), "{name}");
        }
    }
}
