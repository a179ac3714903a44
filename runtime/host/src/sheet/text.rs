//! CSV and TSV. The separator is the one at which the header names the parameters.

use refrain_language::{Error, Result};

use super::header::{ColumnMatcher, MAX_TITLES};
use super::{Format, Grid, ReadOptions};

/// A sentinel line appended to the text. If it ends up inside a cell, a quote was never closed.
const END: &str = "\0";

pub fn read(
    text: &str,
    named: Option<Format>,
    options: &ReadOptions,
    matcher: &ColumnMatcher<'_>,
) -> Result<Grid> {
    let text = format!("{text}\n{END}");
    let first = if named == Some(Format::Text(b'\t')) { b'\t' } else { b',' };
    let limit = options.header.map_or(MAX_TITLES, |row| row as usize);
    let fit = |separator: &u8| {
        let start = split(&text, *separator, limit).map(|grid| grid.lines).unwrap_or_default();
        let (named, width, _) = matcher.best(&start, options);
        std::cmp::Reverse((named, width))
    };
    let separator = [first, b',', b';', b'\t', b'|'].into_iter().min_by_key(fit);
    split(&text, separator.unwrap_or(first), usize::MAX)
}

/// Rows are numbered as a spreadsheet shows them: an empty line counts, and a line break in a cell does not.
fn split(text: &str, separator: u8, limit: usize) -> Result<Grid> {
    let mut reader = csv::ReaderBuilder::new()
        .delimiter(separator)
        .has_headers(false)
        .flexible(true)
        .from_reader(text.as_bytes());
    let (mut grid, mut record, mut number) =
        (Grid::new(Format::Text(separator), String::new()), csv::StringRecord::new(), 0);
    // Ignore bad quotes while guessing the separator, or they could rule out the right one.
    let is_whole = limit == usize::MAX;
    while grid.lines.len() < limit
        && reader.read_record(&mut record).map_err(|error| Error::input(error.to_string()))?
    {
        // The reader stops before a line's `\n`, and passes over empty lines in silence.
        let start = record.position().map_or(0, |position| position.byte() as usize);
        let gap = &text[start..text.len() - text[start..].trim_start_matches(['\r', '\n']).len()];
        let gap =
            if text[..start].ends_with('\r') { gap.strip_prefix('\n').unwrap_or(gap) } else { gap };
        number += 1 + gap.replace("\r\n", "\n").len() as u32;
        match record.iter().next_back() {
            Some(END) => break,
            Some(last) if is_whole && last.ends_with(END) => {
                return Err(Error::input(format!("a quote in row {number} is never closed"))
                    .hint("In a quoted value, write each quote twice."));
            }
            _ => {}
        }
        let end = reader.position().byte() as usize;
        if is_whole && has_stray_quote(&text.as_bytes()[start..end], separator) {
            return Err(Error::input(format!("in row {number}, text follows a closing quote"))
                .hint("Put the whole value in quotes, and write each quote inside it twice."));
        }
        let fault = |(column, cell)| Some((number, column, fault_of(cell)?.into()));
        grid.faults.extend(record.iter().enumerate().filter_map(fault));
        grid.push(number, record.iter().map(|cell| cell.trim().replace("\r\n", "\n")).collect())?;
    }
    Ok(grid)
}

fn fault_of(cell: &str) -> Option<&'static str> {
    // `a, "b"` has a space before its quote, which makes that an ordinary character.
    if cell.starts_with(' ') && cell.trim_start().starts_with('"') {
        return Some("there is a space before the quote");
    }
    // A spreadsheet saves a long account or phone number as `1.23457E+11`.
    let is_rounded = cell.contains("E+") && cell.trim().replace(',', ".").parse::<f64>().is_ok();
    is_rounded.then_some("a spreadsheet has rounded it, and written it with an exponent")
}

/// The reader would drop such quotes, and could join many lines into one value between two of them.
fn has_stray_quote(record: &[u8], separator: u8) -> bool {
    let ends_cell = |byte: u8| byte == separator || b"\r\n".contains(&byte);
    let (mut is_at_start, mut is_quoted, mut is_open) = (true, false, false);
    for byte in record.iter().copied() {
        is_quoted |= is_at_start && byte == b'"';
        is_at_start = !is_open && ends_cell(byte);
        match byte {
            _ if is_at_start => is_quoted = false,
            b'"' if is_quoted => is_open = !is_open,
            _ if is_quoted && !is_open && byte != b' ' => return true,
            _ => {}
        }
    }
    false
}
