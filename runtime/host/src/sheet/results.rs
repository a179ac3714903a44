//! The results file: the sheet's own rows, each with what came of it.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use refrain_language::template::text_of;
use refrain_language::{Error, Manifest, Result, Value, shorten};

use super::{Format, Sheet, key_of};
use crate::{Masker, RowOutcome, files};

const SAVE_INTERVAL: Duration = Duration::from_secs(2);
/// A cell of a workbook holds 32,767 UTF-16 units, and a character takes up to two.
const LONGEST_CELL: usize = 16_000;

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
        let format = match Format::of(&path) {
            // A spreadsheet that saves with semicolons reads only those.
            Some(Format::Text(b',')) if sheet.format == Format::Text(b';') => sheet.format,
            Some(format) => format,
            None => {
                return Err(Error::input(format!(
                    "{} has no file extension of a known format",
                    path.display()
                ))
                .hint("End it in .csv, .tsv, .xlsx or .jsonl."));
            }
        };
        if files::is_same(&path, rows) || source.is_some_and(|source| files::is_same(&path, source))
        {
            return Err(Error::input("the results would replace the rows or the macro")
                .hint("Give -o another file."));
        }
        if path.is_dir() || tempfile::tempfile_in(files::folder_of(&path)).is_err() {
            return Err(Error::input(format!("{} cannot be written", path.display()))
                .hint("Name a file in a folder that exists and is yours."));
        }
        let outcomes = vec![RowOutcome::default(); sheet.rows.len()];
        let outputs = manifest.outputs.clone();
        Ok(Self { path, format, sheet, outputs, outcomes, due: Instant::now() })
    }

    /// Masks secrets in the cells that were read. Call it before the first save.
    pub fn mask(&mut self, masker: &Masker) {
        for cell in self.sheet.rows.iter_mut().flat_map(|(_, cells)| cells) {
            *cell = masker.mask(cell);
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
        let bytes = match self.format {
            Format::Text(separator) => self.text(separator).map_err(|error| error.to_string()),
            Format::Workbook => self.workbook().map_err(|error| error.to_string()),
            Format::JsonLines => Ok(self.json_lines()),
        };
        let bytes = bytes.map_err(|why| {
            Error::input(format!("{} cannot be made: {why}", self.path.display()))
        })?;
        files::write(&self.path, &bytes, 0o666)?;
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

    fn lines(&self) -> impl Iterator<Item = Vec<Value>> {
        self.sheet.rows.iter().zip(&self.outcomes).map(|((_, cells), outcome)| {
            let outputs = self
                .outputs
                .iter()
                .map(|name| outcome.outputs.get(name).cloned().unwrap_or_default());
            let cells = cells
                .iter()
                .map(|cell| cell.as_str().into())
                .chain([outcome.status.as_str().into()]);
            let message = Some(outcome.message()).filter(|text| !text.is_empty());
            cells.chain(outputs).chain([outcome.run.clone().into(), message.into()]).collect()
        })
    }

    fn texts(&self) -> impl Iterator<Item = Vec<String>> {
        let text = |cell: &Value| if cell.is_null() { String::new() } else { text_of(cell) };
        [self.header()]
            .into_iter()
            .chain(self.lines().map(move |line| line.iter().map(text).collect()))
    }

    fn text(&self, separator: u8) -> csv::Result<Vec<u8>> {
        let style = csv::QuoteStyle::NonNumeric;
        let mut writer = csv::WriterBuilder::new()
            .delimiter(separator)
            .quote_style(style)
            .from_writer(Vec::new());
        self.texts()
            .try_for_each(|line| writer.write_record(line.into_iter().map(without_formula)))?;
        let bytes = writer.into_inner().map_err(|error| error.into_error())?;
        // Without a byte order mark, Excel assumes the legacy code page.
        Ok(if bytes.is_ascii() { bytes } else { ["\u{feff}".as_bytes(), &bytes].concat() })
    }

    /// Every cell is text, so none is a formula and `007` stays as it is.
    fn workbook(&self) -> Result<Vec<u8>, rust_xlsxwriter::XlsxError> {
        let mut book = rust_xlsxwriter::Workbook::new();
        let sheet = book.add_worksheet().set_name("Results")?.set_freeze_panes(1, 0)?;
        sheet.set_row_format(0, &rust_xlsxwriter::Format::new().set_bold())?;
        for (row, line) in (0..).zip(self.texts()) {
            sheet.write_row(row, 0, line.iter().map(|cell| shorten(cell, LONGEST_CELL)))?;
        }
        sheet.set_autofit_max_width(400).autofit();
        book.save_to_buffer()
    }

    fn json_lines(&self) -> Vec<u8> {
        let header = self.header();
        let object = |line: Vec<Value>| header.iter().zip(line).collect::<Value>();
        self.lines()
            .flat_map(|line| (refrain_language::printable_json(&object(line)) + "\n").into_bytes())
            .collect()
    }
}

/// A spreadsheet runs a cell that starts like a formula, unless an apostrophe comes first. It may
/// split a line at another separator than ours, so each piece is taken for a cell.
fn without_formula(cell: String) -> String {
    const SEPARATORS: [char; 5] = [',', ';', '\t', '\r', '\n'];
    let piece = |piece: &str| {
        let bare = piece
            .trim_start_matches([' ', '"'])
            .trim_end_matches(SEPARATORS)
            .trim_end_matches([']', '}']);
        let is_number = bare
            .strip_prefix('-')
            .is_some_and(|rest| rest.bytes().all(|byte| byte.is_ascii_digit() || byte == b'.'));
        let is_formula =
            bare.starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠']) && !is_number;
        format!("{}{piece}", if is_formula { "'" } else { "" })
    };
    cell.split_inclusive(SEPARATORS).map(piece).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fixtures::manifest;
    use crate::sheet::{ReadOptions, read};

    #[test]
    fn no_cell_runs_as_a_formula() {
        for (cell, written) in [
            ("=1+1", "'=1+1"),
            ("@SUM(A1)", "'@SUM(A1)"),
            ("x;=2", "x;'=2"),
            ("-5", "-5"),
            ("-5+A1", "'-5+A1"),
        ] {
            assert_eq!(without_formula(cell.into()), written);
        }
    }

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
            assert_eq!(sheet.rows[0].1, ["007", "new", "not run", "", ""], "{name}");
            assert_eq!(sheet.rows[1].1[..2], ["Zoë", "a,b"], "{name}");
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
