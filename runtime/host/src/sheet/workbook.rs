//! xlsx. A cell is read as it was typed: a date as `2027-01-31`, and a number with its leading zeros.

use std::collections::HashSet;
use std::io::{BufRead, BufReader, Cursor, Read};

use calamine::{DataRef, Reader, SheetType, SheetVisible, Xlsx};
use refrain_language::{Error, Result, shorten};

use super::header::ColumnMatcher;
use super::{Format, Grid, MAX_BYTES, MAX_COLUMNS, ReadOptions, too_large};

/// What its parts may take once they are unpacked.
const MAX_UNPACKED: u64 = 8 * MAX_BYTES;

type Book<'a> = Xlsx<Cursor<&'a [u8]>>;

fn unreadable(error: impl std::fmt::Display) -> Error {
    Error::input(format!("it is not a valid xlsx workbook: {}", shorten(&error.to_string(), 200)))
        .hint("Save it as .xlsx or as CSV.")
}

pub fn read(bytes: &[u8], options: &ReadOptions, matcher: &ColumnMatcher<'_>) -> Result<Grid> {
    let mut parts = zip::ZipArchive::new(Cursor::new(bytes)).map_err(unreadable)?;
    if parts.decompressed_size().is_some_and(|size| size > MAX_UNPACKED.into()) {
        return Err(too_large());
    }
    if has_hidden_rows(&mut parts).map_err(unreadable)? {
        return Err(Error::input(
            "it has rows that are hidden or filtered out, which may or may not be meant",
        )
        .hint("Show them or delete them, or copy the rows that you want to a new workbook."));
    }
    let mut book = Xlsx::new(Cursor::new(bytes)).map_err(unreadable)?;
    let sheets = book.sheets_metadata().iter().filter(|sheet| sheet.typ == SheetType::WorkSheet);
    let is_wanted = |sheet: &&calamine::Sheet| match &options.sheet {
        Some(name) => sheet.name.trim().to_lowercase() == name.trim().to_lowercase(),
        None => sheet.visible == SheetVisible::Visible,
    };
    let names: Vec<_> = sheets.filter(is_wanted).map(|sheet| sheet.name.clone()).collect();
    let mut best = Vec::<(usize, Grid)>::new();
    for name in names {
        let grid = read_sheet(&mut book, name)?;
        let (named, ..) = matcher.best(&grid.lines, options);
        best.retain(|(other, _)| *other >= named);
        if best.first().is_none_or(|(other, _)| *other == named && named > 0) {
            best.push((named, grid));
        }
        // Only the first is ever used.
        best.iter_mut().skip(1).for_each(|(_, other)| other.lines = Vec::new());
    }
    let listed = |names: Vec<String>| shorten(&names.join(", "), 300);
    match best.len() {
        0 => Err(Error::input("it has no such sheet")
            .hint(format!("Its sheets are {}.", listed(book.sheet_names())))),
        1 => Ok(best.remove(0).1),
        _ => Err(Error::input(format!(
            "the sheets {} all have the columns",
            listed(best.into_iter().map(|(_, grid)| grid.name).collect())
        ))
        .hint("Choose one with --sheet.")),
    }
}

/// calamine does not say which rows are hidden.
fn has_hidden_rows(parts: &mut zip::ZipArchive<Cursor<&[u8]>>) -> zip::result::ZipResult<bool> {
    let hidden = regex::bytes::Regex::new(r#"^(\w+:)?row\s[^>]*\bhidden=["'](1|true)"#)
        .expect("it is a pattern");
    for index in 0..parts.len() {
        for tag in BufReader::new(parts.by_index(index)?.take(MAX_UNPACKED)).split(b'<') {
            if hidden.is_match(&tag?) {
                return Ok(true);
            }
        }
    }
    Ok(false)
}

fn read_sheet(book: &mut Book<'_>, name: String) -> Result<Grid> {
    let (mut grid, blanks) = read_values(book, name)?;
    let mut formulas = book.worksheet_cells_reader(&grid.name).map_err(unreadable)?;
    while let Some(cell) = formulas.next_formula().map_err(unreadable)? {
        let (row, column) = cell.get_position();
        if !cell.get_value().is_empty() && blanks.contains(&(row, column)) {
            let why = "its formula has not been calculated";
            grid.faults.push((row + 1, column as usize, why.into()));
        }
    }
    drop(formulas);
    for merged in book.merge_cells_by_sheet_name(&grid.name).map_err(unreadable)? {
        if merged.end.0 > merged.start.0
            && grid.lines.binary_search_by_key(&(merged.start.0 + 2), |line| line.0).is_ok()
        {
            let why = "it is merged with the cell above";
            grid.faults.push((merged.start.0 + 2, merged.start.1 as usize, why.into()));
        }
    }
    Ok(grid)
}

/// Also returns the places of the cells that have no value at all.
fn read_values(book: &mut Book<'_>, name: String) -> Result<(Grid, HashSet<(u32, u32)>)> {
    let mut reader = book.worksheet_cells_reader(&name).map_err(unreadable)?;
    let (mut grid, mut row, mut cells) = (Grid::new(Format::Workbook, name), 0, Vec::new());
    let (mut size, mut blanks) = (0, HashSet::new());
    while let Some((cell, style)) = reader.next_cell_with_style_id().map_err(unreadable)? {
        let (number, column) =
            (cell.get_position().0.saturating_add(1), cell.get_position().1 as usize);
        let shown_as = reader.styles().get(style).and_then(|style| style.number_format.as_ref());
        let text = text_of(cell.get_value(), shown_as.map_or("", |format| &format.format_code));
        let text = text.unwrap_or_else(|(text, why)| {
            grid.faults.push((number, column, why));
            text
        });
        if text.is_empty() {
            blanks.extend((*cell.get_value() == DataRef::Empty).then_some(cell.get_position()));
            continue;
        }
        // Any number of cells can share one long text.
        size += text.len() as u64;
        if column >= MAX_COLUMNS || size > MAX_BYTES {
            return Err(too_large());
        }
        if number != row {
            grid.push(std::mem::replace(&mut row, number), std::mem::take(&mut cells))?;
        }
        cells.resize(cells.len().max(column + 1), String::new());
        cells[column] = text;
    }
    grid.push(row, cells).map(|()| (grid, blanks))
}

/// An `Err` holds a best guess at the text, and why the cell is ambiguous.
fn text_of(value: &DataRef<'_>, shown_as: &str) -> Result<String, (String, String)> {
    Ok(match value {
        DataRef::Empty => String::new(),
        DataRef::SharedString(text) => text.trim().to_owned(),
        DataRef::String(text) | DataRef::DateTimeIso(text) | DataRef::DurationIso(text) => {
            text.trim().to_owned()
        }
        DataRef::Bool(value) => value.to_string(),
        DataRef::Int(number) => return number_text(*number as f64, shown_as),
        DataRef::Float(number) => return number_text(*number, shown_as),
        DataRef::DateTime(time) if time.is_duration() => {
            return Err((time.as_f64().to_string(), "it is a length of time".into()));
        }
        DataRef::DateTime(time) => {
            let (year, month, day, hour, minute, second, _) = time.to_ymd_hms_milli();
            let date = format!("{year:04}-{month:02}-{day:02}");
            let clock = format!("{hour:02}:{minute:02}:{second:02}");
            let clock = clock.strip_suffix(":00").unwrap_or(&clock);
            match time.as_f64() {
                ..1.0 => clock.to_owned(),
                _ if clock == "00:00" => date,
                _ => format!("{date}T{clock}"),
            }
        }
        DataRef::Error(error) => {
            return Err((error.to_string(), format!("it holds the error {error}")));
        }
    })
}

fn number_text(number: f64, shown_as: &str) -> Result<String, (String, String)> {
    // A spreadsheet keeps 15 digits, so this is 0.3 for 0.1 + 0.2, as it shows there.
    let text = format!("{number:.14e}").parse().unwrap_or(number).to_string();
    let shown_as = shown_as.split(';').next().unwrap_or_default();
    let whole = shown_as.split('.').next().unwrap_or_default();
    let why = match shown_as {
        _ if number.abs() >= 1e15 => "a spreadsheet rounds a number of more than 15 digits",
        _ if shown_as.contains('%') => "a percentage could be meant as 0.15 or as 15",
        _ if shown_as.bytes().all(|byte| byte == b'0')
            && text.bytes().all(|byte| byte.is_ascii_digit()) =>
        {
            return Ok(format!("{text:0>width$}", width = shown_as.len()));
        }
        _ if whole.contains("00") && !whole.contains('[') => {
            "its format displays it differently from its value"
        }
        _ => return Ok(text),
    };
    Err((text, why.into()))
}
