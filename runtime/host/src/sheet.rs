//! Reads a batch's rows from CSV, TSV, xlsx, xls, ods or JSON Lines, and writes its results.
//! [`TableFile`] writes what a single run has read.
//!
//! ```no_run
//! # use refrain_host::{BatchSettings, Host, Macro, Result, RunOptions, sheet};
//! # async fn batch(host: Host, code: Macro, options: RunOptions) -> Result<()> {
//! let (path, manifest) = ("orders.csv".as_ref(), code.manifest());
//! let (reading, mut settings) = (sheet::ReadOptions::default(), BatchSettings::default());
//! let (sheet, rows) = sheet::read_for(&mut settings, path, &reading, manifest, &options.params)?;
//! let mut results = sheet::Results::new(None, path, None, sheet, manifest)?;
//! let batch = host.prepare_batch(&code, rows, &options, settings).await?;
//! results.mask(batch.masker());
//! let results = std::sync::Mutex::new(results);
//! let keep = |index: usize, outcome| Ok(results.lock().unwrap().outcomes[index] = outcome);
//! batch.run(&keep).await?;
//! results.into_inner().unwrap().save()
//! # }
//! ```

mod decimal;
mod display;
mod grid;
mod header;
mod json_lines;
mod results;
mod rows;
mod table;
mod text;
mod workbook;
mod writer;

use std::io::Read;
use std::path::Path;

pub use decimal::DecimalMark;
use grid::Grid;
pub(crate) use header::key_of;
use header::{ColumnMatcher, Header};
use refrain_language::{Error, Manifest, Result};
pub use results::Results;
pub use table::TableFile;

use crate::packed::Packed;
use crate::{BatchSettings, PackedRow, Row};

const MAX_BYTES: u64 = 32 << 20;
const MAX_ROWS: usize = 100_000;
const MAX_COLUMNS: usize = 500;
const MAX_CELLS: usize = 5_000_000;

/// How the file is written, and where its rows are. By default, they are found by the parameters' names.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct ReadOptions {
    /// The name of a workbook's sheet.
    pub sheet: Option<String>,
    /// The number of the header row, from 1.
    pub header: Option<u32>,
    /// Without one, a number that could be read in two ways is refused.
    pub decimal: Option<DecimalMark>,
    /// That of a text with no byte order mark, such as `windows-1252`. By default UTF-8.
    pub encoding: Option<String>,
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
    rows: Vec<(u32, Packed<Vec<String>>)>,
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

fn too_large() -> Error {
    Error::input(format!(
        "it has more than {MAX_ROWS} rows, {MAX_COLUMNS} columns, {MAX_CELLS} cells or {} MB",
        MAX_BYTES >> 20
    ))
    .hint("Split it, or save only the columns that the macro takes.")
}

/// As [`read_for`], but the rows are known only by the values that they send.
pub fn read(
    path: &Path,
    options: &ReadOptions,
    manifest: &Manifest,
    given: &[(String, String)],
) -> Result<(Sheet, Vec<Row>)> {
    read_for(&mut BatchSettings::default(), path, options, manifest, given)
}

/// Reads a file, and matches its columns to the manifest's parameters, ignoring case and punctuation.
/// `given` holds the parameters that are the same for every row. An ambiguous file is an error.
///
/// Pass the same `settings` to [`Host::prepare_batch`](crate::Host::prepare_batch). They learn what
/// each row is known by, so that a cell's new format makes no new row, and which rows are invalid.
pub fn read_for(
    settings: &mut BatchSettings,
    path: &Path,
    options: &ReadOptions,
    manifest: &Manifest,
    given: &[(String, String)],
) -> Result<(Sheet, Vec<Row>)> {
    let (sheet, rows) = read_packed(settings, path, options, manifest, given)?;
    Ok((sheet, rows.iter().map(PackedRow::unpack).collect()))
}

/// As [`read_for`], for [`Host::prepare_packed_batch`](crate::Host::prepare_packed_batch).
pub fn read_packed(
    settings: &mut BatchSettings,
    path: &Path,
    options: &ReadOptions,
    manifest: &Manifest,
    given: &[(String, String)],
) -> Result<(Sheet, Vec<PackedRow>)> {
    let mut bytes = Vec::new();
    let reading =
        std::fs::File::open(path).and_then(|file| file.take(MAX_BYTES + 1).read_to_end(&mut bytes));
    reading.map_err(|error| Error::input(format!("{} cannot be read: {error}", path.display())))?;
    parse(&bytes, path, options, &ColumnMatcher::new(manifest, given)?, settings)
        .map_err(|error| Error { message: format!("{}: {error}", path.display()), ..error })
}

fn parse(
    bytes: &[u8],
    path: &Path,
    options: &ReadOptions,
    matcher: &ColumnMatcher<'_>,
    settings: &mut BatchSettings,
) -> Result<(Sheet, Vec<PackedRow>)> {
    if bytes.len() as u64 > MAX_BYTES {
        return Err(too_large());
    }
    let grid = if workbook::is_workbook(bytes) {
        workbook::read(bytes, options, matcher)?
    } else {
        let text = text::decode(bytes, options.encoding.as_deref())?;
        match Format::of(path) {
            Some(Format::JsonLines) => json_lines::read(&text)?,
            None if text.trim_start().starts_with(['{', '[']) => json_lines::read(&text)?,
            named => text::read(&text, named, options, matcher)?,
        }
    };
    let header = matcher.find(&grid, options)?;
    rows::read(grid, header, options, matcher.manifest, settings)
}

#[cfg(test)]
mod tests;
