//! Turns the lines below the header into rows, with each cell as the sheet shows it.

use std::collections::BTreeMap;

use refrain_language::{Error, Manifest, ParamType, Result, shorten};

use super::decimal::plain_number;
use super::grid::Place;
use super::{
    DecimalMark, Format, Grid, Header, Line, MAX_BYTES, MAX_CELLS, ReadOptions, Sheet, key_of,
    too_large,
};
use crate::batch::RowNote;
use crate::packed::Packed;
use crate::{BatchSettings, PackedRow, Row};

const TOTALS: [&str; 7] = ["total", "totals", "sum", "summe", "gesamt", "totale", "totaal"];

struct RowReader<'a> {
    grid: Grid,
    header: Line,
    /// By column, its parameter.
    params: Vec<Option<String>>,
    key_columns: Vec<usize>,
    manifest: &'a Manifest,
    mark: Option<DecimalMark>,
    total_row: Option<u32>,
}

pub fn read(
    mut grid: Grid,
    Header { index, columns }: Header,
    options: &ReadOptions,
    manifest: &Manifest,
    settings: &mut BatchSettings,
) -> Result<(Sheet, Vec<PackedRow>)> {
    let mut lines = std::mem::take(&mut grid.lines).into_iter().skip(index);
    let header = lines.next().unwrap_or_default();
    let lines: Vec<_> = lines.collect();
    let width = lines.iter().map(|(_, cells)| cells.len()).fold(header.1.len(), usize::max);
    if lines.is_empty() {
        return Err(Error::input(format!("there is no row below the header in row {}", header.0)));
    }
    if width * lines.len() > MAX_CELLS {
        return Err(too_large());
    }
    let mut params = vec![None; width];
    columns.into_iter().for_each(|(column, name)| params[column] = Some(name));
    let key_columns = key_columns(&header.1, &settings.key)?;
    let (mark, total_row) = (options.decimal, total_row(&lines, options.decimal));
    let reader = RowReader { grid, header, params, key_columns, manifest, mark, total_row };
    let (mut rows, mut shown) = (Vec::with_capacity(lines.len()), Vec::with_capacity(lines.len()));
    let mut bytes = 0;
    settings.notes.clear();
    for mut line in lines {
        let (row, note) = reader.row(&mut line);
        if let Some(fault) = note.fault.as_deref().filter(|_| !settings.may_be_invalid(row.number))
        {
            let fix = fault.hint.as_deref().unwrap_or_default();
            return Err(fault.clone().hint(format!("{fix} --skip-invalid runs the other rows.")));
        }
        // A format can add much to a short number.
        bytes += line.1.iter().map(String::len).sum::<usize>();
        if bytes as u64 > 4 * MAX_BYTES {
            return Err(too_large());
        }
        settings.notes.extend((note != RowNote::default()).then_some((row.number, note)));
        shown.push((line.0, Packed::new(&line.1)));
        rows.push(row.into());
    }
    let RowReader { grid, header: (_, mut header), .. } = reader;
    header.resize(width, String::new());
    Ok((Sheet { format: grid.format, header, rows: shown }, rows))
}

/// The last row, if it is called a total and has the sum of a column. A customer may be named Total.
fn total_row(lines: &[Line], mark: Option<DecimalMark>) -> Option<u32> {
    let ((number, last), above) = lines.split_last()?;
    let value = |cell: &String| plain_number(cell, mark, true).ok()?.parse::<f64>().ok();
    let is_sum = |(column, cell): (usize, &String)| {
        let sum: f64 = above.iter().filter_map(|(_, cells)| value(cells.get(column)?)).sum();
        value(cell).is_some_and(|own| own != 0.0 && (own - sum).abs() < 0.01)
    };
    let is_named = |cell: &String| {
        cell.split(|own: char| !own.is_alphabetic())
            .any(|word| TOTALS.contains(&&*word.to_lowercase()))
    };
    (last.iter().any(is_named) && last.iter().enumerate().any(is_sum)).then_some(*number)
}

/// In the order of their names, which does not change when the columns are moved.
fn key_columns(header: &[String], names: &[String]) -> Result<Vec<usize>> {
    let names: BTreeMap<_, _> = names.iter().map(|name| (key_of(name), name)).collect();
    let find = |(key, name): (String, &String)| {
        let found: Vec<_> =
            (0..header.len()).filter(|column| key_of(&header[*column]) == key).collect();
        let [column] = found[..] else {
            let count = if found.is_empty() { "no" } else { "more than one" };
            return Err(Error::input(format!(
                "there is {count} column `{}` for --key",
                shorten(name, 60)
            ))
            .hint(format!("Its columns are {}.", shorten(&header.join(", "), 300))));
        };
        Ok(column)
    };
    names.into_iter().map(find).collect()
}

impl RowReader<'_> {
    /// Leaves the line's cells as the results should repeat them.
    fn row(&self, (number, cells): &mut Line) -> (Row, RowNote) {
        let fault = self.check_line(*number, cells).err().map(Box::new);
        let mut note = RowNote { fault, ..RowNote::default() };
        let (mut row, mut stored) = (Row { number: *number, ..Row::default() }, Vec::new());
        let mut padded = Vec::new();
        cells.resize(self.params.len(), String::new());
        match self.key(*number, cells) {
            Ok(key) => {
                note.key = key.iter().any(|cell| !cell.is_empty()).then(|| Packed::new(&key))
            }
            Err(fault) => drop(note.fault.get_or_insert(fault.into())),
        }
        for (column, (cell, name)) in cells.iter_mut().zip(&self.params).enumerate() {
            let (place, original) = ((*number, column), cell.clone());
            let Some(name) = name else {
                row.rest.extend([cell.as_str(), "\0"]);
                *cell = self.text(place, cell).unwrap_or(original);
                continue;
            };
            match self.value(place, cell, name) {
                // An empty cell leaves a parameter to its default, and is an error without one.
                Ok(_) if original.is_empty() => {}
                Ok(value) => {
                    row.params.push((name.clone(), value));
                    let zeros =
                        self.grid.displays.get(&place).and_then(|own| own.padded(&original));
                    padded.push((name.clone(), zeros.unwrap_or_else(|| original.clone())));
                    stored.push((name.clone(), original));
                }
                Err(fault) => drop(note.fault.get_or_insert(self.at(place, fault).into())),
            }
        }
        note.padded = (padded != stored).then(|| Packed::new(&padded));
        if stored != row.params {
            // A new format makes no new row, but the results tell of it.
            row.rest.extend(row.params.iter().flat_map(|(_, value)| [value.as_str(), "\0"]));
            note.stored = Some(Packed::new(&stored));
        }
        (row, note)
    }

    fn key(&self, row: u32, cells: &[String]) -> Result<Vec<String>> {
        let cell = |column: &usize| -> Result<String> {
            let place = (row, *column);
            let text = self.text(place, &cells[*column]).map_err(|fault| self.at(place, fault))?;
            // A spreadsheet that opens a CSV drops leading zeros, which must not make every row new.
            let is_number = !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit());
            Ok(if is_number { format!("{:0>1}", text.trim_start_matches('0')) } else { text })
        };
        self.key_columns.iter().map(cell).collect()
    }

    fn check_line(&self, row: u32, cells: &[String]) -> Result<()> {
        let (top, header) = &self.header;
        if self.grid.hidden_rows.contains(&row) {
            let why = "is hidden or filtered out, and may or may not be meant";
            return Err(Error::input(format!("row {row} {why}")).hint("Show it or delete it."));
        }
        if self.total_row == Some(row) {
            return Err(Error::input(format!("row {row} looks like the total of those above it"))
                .hint("Remove it or, if it is meant, move it up."));
        }
        if cells.len() > header.len() && self.grid.format != Format::Workbook {
            let (own, named) = (cells.len(), header.len());
            let why = format!("row {row} has {own} cells, and the header in row {top} has {named}");
            return Err(Error::input(why).hint(
                "Put a value that holds the separator in double quotes, or give every column a name. For decimal commas, pass `--decimal comma`.",
            ));
        }
        let is_used = |(column, name): (usize, &Option<String>)| {
            name.is_some()
                && (cells.get(column).is_some_and(|cell| !cell.is_empty())
                    || self.grid.faults.contains_key(&(row, column)))
        };
        if !self.params.iter().enumerate().any(is_used) {
            return Err(Error::input(format!("row {row} has no value for any parameter"))
                .hint("If it is a total or a note, remove it."));
        }
        Ok(())
    }

    fn text(&self, place: Place, cell: &str) -> Result<String> {
        match (self.grid.faults.get(&place), self.grid.displays.get(&place)) {
            (Some(why), _) => Err(ambiguous(why)),
            (_, Some(display)) => {
                display.text(cell, self.mark.unwrap_or(DecimalMark::Point)).map_err(ambiguous)
            }
            _ => Ok(cell.into()),
        }
    }

    /// What the parameter gets. The cell becomes a text that reads as the same again.
    fn value(&self, place: Place, cell: &mut String, name: &str) -> Result<String> {
        let (param, grid) = (&self.manifest.params[name], &self.grid);
        let is_number = param.kind == ParamType::Number && grid.format != Format::JsonLines;
        if let Some(display) = grid.displays.get(&place)
            && is_number
            && display.is_number()
            && !grid.faults.contains_key(&place)
        {
            let number = display.number(cell).map_err(ambiguous)?;
            *cell = self.mark.unwrap_or(DecimalMark::Point).write(&number);
            return Ok(number);
        }
        *cell = self.text(place, cell)?;
        if cell.is_empty() && param.is_example {
            return Err(Error::input("it is empty, and the recorded value is only an example")
                .hint(format!(
                    "Fill it in or, in the flow, give `{name}` a `default` or `optional: true`."
                )));
        }
        // Where the comma is the decimal mark, a spreadsheet separates cells with something else.
        let is_point_likely = grid.format == Format::Text(b',') && self.header.1.len() > 1;
        if is_number { plain_number(cell, self.mark, is_point_likely) } else { Ok(cell.clone()) }
    }

    fn at(&self, (row, column): Place, fault: Error) -> Error {
        Error {
            message: format!("row {row}, column `{}`: {fault}", self.header.1[column]),
            ..fault
        }
    }
}

fn ambiguous(why: &str) -> Error {
    Error::input(why).hint("Make the cell text, just as it should be entered.")
}
