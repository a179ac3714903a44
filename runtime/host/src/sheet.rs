//! Reads a batch's rows from CSV, TSV, xlsx or JSON Lines, and writes its results to any of them.
//!
//! ```no_run
//! # use refrain_host::{BatchSettings, Host, Macro, Result, RunOptions, sheet};
//! # async fn batch(host: Host, code: Macro, options: RunOptions) -> Result<()> {
//! let (path, manifest) = ("orders.csv".as_ref(), code.manifest());
//! let (sheet, rows) = sheet::read(path, &Default::default(), manifest, &options.params)?;
//! let mut results = sheet::Results::new(None, path, None, sheet, manifest)?;
//! let batch = host.prepare_batch(&code, rows, &options, BatchSettings::default()).await?;
//! results.mask(batch.masker());
//! let results = std::sync::Mutex::new(results);
//! let keep = |index: usize, outcome| Ok(results.lock().unwrap().outcomes[index] = outcome);
//! batch.run(&keep).await?;
//! results.into_inner().unwrap().save()
//! # }
//! ```

mod header;
mod json_lines;
mod results;
mod text;
mod workbook;

use std::io::Read;
use std::path::Path;

use header::{ColumnMatcher, Header, key_of};
use refrain_language::{Error, Manifest, Result};
pub use results::Results;

use crate::Row;

const MAX_BYTES: u64 = 32 << 20;
const MAX_ROWS: usize = 100_000;
const MAX_COLUMNS: usize = 500;
const MAX_CELLS: usize = 5_000_000;

/// Where in the file the rows are. By default, they are found by the parameters' names.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct ReadOptions {
    /// The name of a workbook's sheet.
    pub sheet: Option<String>,
    /// The number of the header row, from 1.
    pub header: Option<u32>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Format {
    /// With its separator.
    Text(u8),
    Workbook,
    JsonLines,
}

/// A row's number in its file, and its cells.
type Line = (u32, Vec<String>);

/// The cells that [`read`] found, which [`Results`] writes out again.
pub struct Sheet {
    format: Format,
    header: Vec<String>,
    /// Each has as many cells as the header.
    rows: Vec<Line>,
}

/// One way to read a file: a sheet of a workbook, or text at one separator.
struct Grid {
    format: Format,
    name: String,
    /// Empty lines and trailing empty cells are left out.
    lines: Vec<Line>,
    /// Ambiguous cells: their row, their column and the reason.
    faults: Vec<(u32, usize, String)>,
    cells: usize,
}

impl Format {
    fn of(path: &Path) -> Option<Self> {
        Some(match path.extension()?.to_str()?.to_ascii_lowercase().as_str() {
            "csv" => Self::Text(b','),
            "tsv" | "tab" => Self::Text(b'\t'),
            "xlsx" => Self::Workbook,
            "jsonl" | "ndjson" => Self::JsonLines,
            _ => return None,
        })
    }

    fn extension(self) -> &'static str {
        match self {
            Self::Text(b'\t') => "tsv",
            Self::Text(_) => "csv",
            Self::Workbook => "xlsx",
            Self::JsonLines => "jsonl",
        }
    }
}

impl Grid {
    fn new(format: Format, name: String) -> Self {
        Self { format, name, lines: Vec::new(), faults: Vec::new(), cells: 0 }
    }

    fn push(&mut self, number: u32, mut cells: Vec<String>) -> Result<()> {
        while cells.pop_if(|cell| cell.is_empty()).is_some() {}
        self.cells += cells.len();
        if self.lines.len() > MAX_ROWS || cells.len() > MAX_COLUMNS || self.cells > MAX_CELLS {
            return Err(too_large());
        }
        self.lines.extend((!cells.is_empty()).then_some((number, cells)));
        Ok(())
    }
}

fn too_large() -> Error {
    Error::input(format!(
        "it has more than {MAX_ROWS} rows, {MAX_COLUMNS} columns, {MAX_CELLS} cells or {} MB",
        MAX_BYTES >> 20
    ))
    .hint("Split it, or save only the columns that the macro takes.")
}

/// Reads a file, and matches its columns to the manifest's parameters, ignoring case and punctuation.
/// `given` holds the parameters that are the same for every row. An ambiguous file is an error.
pub fn read(
    path: &Path,
    options: &ReadOptions,
    manifest: &Manifest,
    given: &[(String, String)],
) -> Result<(Sheet, Vec<Row>)> {
    let mut bytes = Vec::new();
    let reading =
        std::fs::File::open(path).and_then(|file| file.take(MAX_BYTES + 1).read_to_end(&mut bytes));
    reading.map_err(|error| Error::input(format!("{} cannot be read: {error}", path.display())))?;
    parse(&bytes, path, options, &ColumnMatcher::new(manifest, given)?)
        .map_err(|error| Error { message: format!("{}: {error}", path.display()), ..error })
}

fn parse(
    bytes: &[u8],
    path: &Path,
    options: &ReadOptions,
    matcher: &ColumnMatcher<'_>,
) -> Result<(Sheet, Vec<Row>)> {
    if bytes.len() as u64 > MAX_BYTES {
        return Err(too_large());
    }
    let grid = if bytes.starts_with(b"PK\x03\x04") {
        workbook::read(bytes, options, matcher)?
    } else {
        let (text, _, is_malformed) = encoding_rs::UTF_8.decode(bytes);
        if is_malformed || text.contains('\0') {
            return Err(Error::input("it is neither UTF-8 text nor an xlsx workbook")
                .hint("Save it as “CSV UTF-8”, or as .xlsx with no password."));
        }
        match Format::of(path) {
            Some(Format::JsonLines) => json_lines::read(&text)?,
            None if text.trim_start().starts_with(['{', '[']) => json_lines::read(&text)?,
            named => text::read(&text, named, options, matcher)?,
        }
    };
    let Header { index, columns } = matcher.find(&grid, options)?;
    let mut lines = grid.lines.into_iter().skip(index);
    let (top, mut header) = lines.next().unwrap_or_default();
    let mut lines: Vec<_> = lines.collect();
    let is_used = |(row, column, _): &&(u32, usize, String)| {
        *row > top && columns.iter().any(|own| own.0 == *column)
    };
    if let Some((row, column, why)) = grid.faults.iter().find(is_used) {
        return Err(Error::input(format!("row {row}, column `{}`: {why}", header[*column]))
            .hint("Make the cell text, just as it should be entered."));
    }
    if let Some((row, cells)) = lines
        .iter()
        .find(|(_, cells)| cells.len() > header.len() && grid.format != Format::Workbook)
    {
        return Err(Error::input(format!(
            "row {row} has {} cells, and the header in row {top} has {}",
            cells.len(),
            header.len()
        ))
        .hint(
            "Put a value that holds the separator in double quotes, or give every column a name.",
        ));
    }
    let width = lines.iter().map(|(_, cells)| cells.len()).fold(header.len(), usize::max);
    if lines.is_empty() {
        return Err(Error::input(format!("there is no row below the header in row {top}")));
    }
    if width * lines.len() > MAX_CELLS {
        return Err(too_large());
    }
    header.resize(width, String::new());
    lines.iter_mut().for_each(|(_, cells)| cells.resize(width, String::new()));
    let row = |(number, cells): &Line| {
        // An empty cell leaves a parameter to its default, and is an error without one.
        let filled = columns.iter().filter(|(column, ..)| !cells[*column].is_empty());
        let params = filled.map(|(column, name)| (name.clone(), cells[*column].clone())).collect();
        let rest = cells
            .iter()
            .enumerate()
            .filter(|(column, _)| columns.iter().all(|own| own.0 != *column));
        Row { number: *number, params, rest: rest.map(|(_, cell)| format!("{cell}\0")).collect() }
    };
    let rows: Vec<_> = lines.iter().map(row).collect();
    if let Some(Row { number, .. }) = rows.iter().find(|row| row.params.is_empty()) {
        return Err(Error::input(format!("row {number} has no value for any parameter"))
            .hint("If it is a total or a note, remove it."));
    }
    for (number, cells) in &lines {
        let lacks = |(column, name): &&(usize, String)| {
            cells[*column].is_empty() && matcher.manifest.params[name].is_example
        };
        if let Some((column, name)) = columns.iter().find(lacks) {
            let why = "is empty, and the recorded value is only an example";
            return Err(Error::input(format!("row {number}, column `{}` {why}", header[*column]))
                .hint(format!(
                    "Fill it in or, in the flow, give `{name}` a `default` or `optional: true`."
                )));
        }
    }
    Ok((Sheet { format: grid.format, header, rows: lines }, rows))
}

#[cfg(test)]
mod tests;
