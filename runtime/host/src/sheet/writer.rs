//! Writes a table as CSV, TSV, xlsx or JSON Lines. None of its cells runs as a formula.

use std::fs::File;
use std::io::{self, Write};
use std::path::Path;

use refrain_language::template::text_of;
use refrain_language::{Error, Result, Value, shorten};

use super::Format;
use crate::files;

/// A cell of a workbook holds 32,767 UTF-16 units, and a character takes up to two.
const LONGEST_CELL: usize = 16_000;

/// The format that the path names. Fails now if writing would fail later, or replace one of `inputs`.
pub fn check(path: &Path, inputs: &[&Path]) -> Result<Format> {
    let format = Format::of(path).ok_or_else(|| {
        Error::input(format!("{} has no file extension of a known format", path.display()))
            .hint("End it in .csv, .tsv, .xlsx or .jsonl.")
    })?;
    if let Some(input) = inputs.iter().find(|input| files::is_same(path, input)) {
        return Err(Error::input(format!("the results would replace {}", input.display()))
            .hint("Give -o another file."));
    }
    let is_folder = path.is_dir() || path.as_os_str().as_encoded_bytes().ends_with(b"/");
    if is_folder || tempfile::tempfile_in(files::folder_of(path)).is_err() {
        return Err(Error::input(format!("{} cannot be written", path.display()))
            .hint("Name a file in a folder that exists and is yours."));
    }
    Ok(format)
}

/// Replaces the file atomically. Each line has a value for each name in the header.
pub fn save(
    path: &Path,
    format: Format,
    header: &[String],
    lines: impl Iterator<Item = Vec<Value>> + Clone,
) -> Result<()> {
    const MODE: u32 = 0o666;
    match format {
        Format::Text(separator) => {
            files::write_with(path, MODE, |file| text(file, separator, texts(header, lines)))
        }
        Format::JsonLines => files::write_with(path, MODE, |file| json_lines(file, header, lines)),
        Format::Workbook => {
            let failed = |why| Error::input(format!("{} cannot be made: {why}", path.display()));
            files::write(path, &workbook(texts(header, lines)).map_err(failed)?, MODE)
        }
    }
}

fn texts(
    header: &[String],
    lines: impl Iterator<Item = Vec<Value>> + Clone,
) -> impl Iterator<Item = Vec<String>> + Clone {
    let text = |cell: &Value| if cell.is_null() { String::new() } else { text_of(cell) };
    let lines = lines.map(move |line| line.iter().map(text).collect());
    [header.to_vec()].into_iter().chain(lines).filter(|line: &Vec<String>| !line.is_empty())
}

fn text(
    file: &mut File,
    separator: u8,
    mut lines: impl Iterator<Item = Vec<String>> + Clone,
) -> io::Result<()> {
    // Without a byte order mark, Excel assumes the legacy code page.
    if !lines.clone().flatten().all(|cell| cell.is_ascii()) {
        file.write_all("\u{feff}".as_bytes())?;
    }
    let style = csv::QuoteStyle::NonNumeric;
    let mut writer =
        csv::WriterBuilder::new().delimiter(separator).quote_style(style).from_writer(file);
    lines.try_for_each(|line| writer.write_record(line.into_iter().map(without_formula)))?;
    writer.flush()
}

/// Every cell is text, so none is a formula and `007` stays as it is.
fn workbook(
    lines: impl Iterator<Item = Vec<String>>,
) -> Result<Vec<u8>, rust_xlsxwriter::XlsxError> {
    let mut book = rust_xlsxwriter::Workbook::new();
    let sheet = book.add_worksheet().set_name("Results")?.set_freeze_panes(1, 0)?;
    sheet.set_row_format(0, &rust_xlsxwriter::Format::new().set_bold())?;
    for (row, line) in (0..).zip(lines) {
        sheet.write_row(row, 0, line.iter().map(|cell| shorten(cell, LONGEST_CELL)))?;
    }
    sheet.set_autofit_max_width(400).autofit();
    book.save_to_buffer()
}

fn json_lines(
    file: &mut File,
    header: &[String],
    lines: impl Iterator<Item = Vec<Value>>,
) -> io::Result<()> {
    let mut file = io::BufWriter::new(file);
    for object in lines.map(|line| header.iter().zip(line).collect::<Value>()) {
        writeln!(file, "{}", refrain_language::printable_json(&object))?;
    }
    file.flush()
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
}
