//! xls, as Excel 97 and later save it. calamine reads the values, but neither their formats nor
//! which rows are hidden. Those come from the records that [MS-XLS] describes.

use std::collections::{HashMap, HashSet};
use std::io::{Cursor, Read};
use std::rc::Rc;

use calamine::{Reader, SheetType, SheetVisible, Xls, XlsError, XlsOptions};
use refrain_language::Result;

use super::{Cell, Display, MAX_UNPACKED, SheetChoice, merge_all, unreadable};
use crate::sheet::grid::Place;
use crate::sheet::{MAX_BYTES, MAX_CELLS, too_large};

const FORMULA: u16 = 0x0006;
const EOF: u16 = 0x000a;
const FILE_PASS: u16 = 0x002f;
const CONTINUE: u16 = 0x003c;
const BOUND_SHEET: u16 = 0x0085;
const MUL_RK: u16 = 0x00bd;
const XF: u16 = 0x00e0;
const SST: u16 = 0x00fc;
const LABEL_SST: u16 = 0x00fd;
const NUMBER: u16 = 0x0203;
const LABEL: u16 = 0x0204;
const ROW: u16 = 0x0208;
const RK: u16 = 0x027e;
const FORMAT: u16 = 0x041e;
const BOF: u16 = 0x0809;

#[derive(Default)]
struct Globals {
    /// By the index of an XF record.
    displays: Vec<Rc<Display>>,
    /// Where each sheet's records start.
    offsets: Vec<usize>,
    string_lengths: Vec<u16>,
}

#[derive(Default)]
struct Layout {
    /// The index of each cell's XF record.
    styles: HashMap<Place, u16>,
    hidden_rows: HashSet<u32>,
}

pub fn read(bytes: &[u8], choice: &mut SheetChoice<'_>) -> Result<()> {
    let mut file = cfb::CompoundFile::open(Cursor::new(bytes)).map_err(unreadable)?;
    let locked = || unreadable("it has a password, or is not from Excel 97 or later");
    let mut stream = Vec::<u8>::new();
    let part = file.open_stream("Workbook").map_err(|_| locked())?;
    part.take(MAX_BYTES).read_to_end(&mut stream).map_err(unreadable)?;
    let is_biff8 = word(&stream, 4) == Some(0x0600);
    if !is_biff8 || records(&stream).any(|(kind, _)| kind == FILE_PASS) {
        return Err(locked());
    }
    let damaged = || unreadable("one of its records is cut off");
    let (globals, mut size) = (read_globals(&stream).ok_or_else(damaged)?, 0);
    let mut layouts = Vec::new();
    for offset in &globals.offsets {
        let sheet = stream.get(*offset..).ok_or_else(damaged)?;
        layouts.push(read_layout(sheet, &globals, &mut size).ok_or_else(damaged)?);
        // calamine would copy a shared string for each cell that has it.
        if size > MAX_UNPACKED {
            return Err(too_large());
        }
    }
    let mut options = XlsOptions::default();
    options.max_cells = 2 * MAX_CELLS;
    let mut book =
        Xls::new_with_options(Cursor::new(bytes), options).map_err(|error| match error {
            XlsError::CellLimitExceeded { .. } => too_large(),
            error => unreadable(error),
        })?;
    let general = Rc::new(Display::General);
    let sheets: Vec<_> = book.sheets_metadata().iter().cloned().zip(layouts).collect();
    for (sheet, layout) in sheets.into_iter().filter(|(sheet, _)| sheet.typ == SheetType::WorkSheet)
    {
        choice.offer(&sheet.name, sheet.visible == SheetVisible::Visible, |grid| {
            let values = book.worksheet_range(&sheet.name).map_err(unreadable)?;
            let (top, left) = values.start().unwrap_or_default();
            for (row, column, value) in values.used_cells() {
                let place = (top + row as u32 + 1, left as usize + column);
                let style = layout.styles.get(&place);
                let display = style.and_then(|style| globals.displays.get(usize::from(*style)));
                Cell::of(value, display.unwrap_or(&general)).put(grid, place)?;
            }
            grid.hidden_rows = layout.hidden_rows;
            merge_all(grid, book.merge_cells_by_sheet_name(&sheet.name).map_err(unreadable)?)
        })?;
    }
    Ok(())
}

/// Each record's type and data.
fn records(mut stream: &[u8]) -> impl Iterator<Item = (u16, &[u8])> + Clone {
    std::iter::from_fn(move || {
        let (kind, size) = (word(stream, 0)?, word(stream, 2)?);
        let (data, rest) = stream[4..].split_at_checked(size.into())?;
        stream = rest;
        Some((kind, data))
    })
}

fn word(data: &[u8], at: usize) -> Option<u16> {
    Some(u16::from_le_bytes(*data.get(at..)?.first_chunk()?))
}

fn read_globals(stream: &[u8]) -> Option<Globals> {
    let (mut globals, mut formats, mut styles) = (Globals::default(), HashMap::new(), Vec::new());
    let mut records = records(stream);
    while let Some((kind, data)) = records.next().filter(|(kind, _)| *kind != EOF) {
        match kind {
            BOUND_SHEET => globals.offsets.push(u32::from_le_bytes(*data.first_chunk()?) as usize),
            XF => styles.push(word(data, 2)?),
            FORMAT => {
                let (count, is_wide) = (usize::from(word(data, 2)?), data.get(4)? & 1 == 1);
                let unit = |index: usize| match is_wide {
                    true => word(data, 5 + 2 * index),
                    false => data.get(5 + index).copied().map(u16::from),
                };
                let code: Vec<_> = (0..count).map(unit).collect::<Option<_>>()?;
                formats
                    .insert(word(data, 0)?, Rc::new(Display::of(&String::from_utf16_lossy(&code))));
            }
            SST => {
                let more = records.clone().take_while(|(kind, _)| *kind == CONTINUE);
                globals.string_lengths = string_lengths(data.get(8..)?, more.map(|own| own.1))?;
            }
            _ => {}
        }
    }
    for id in styles {
        let built_in =
            || ssfmt::format_code_from_id(id.into()).map_or(Display::Unknown, Display::of);
        globals.displays.push(formats.entry(id).or_insert_with(|| built_in().into()).clone());
    }
    Some(globals)
}

/// The lengths of the shared strings. One may go on in the next record, which then says its width anew.
fn string_lengths<'a>(
    mut data: &'a [u8],
    mut more: impl Iterator<Item = &'a [u8]>,
) -> Option<Vec<u16>> {
    let mut lengths = Vec::new();
    loop {
        while data.is_empty() {
            let Some(next) = more.next() else { return Some(lengths) };
            data = next;
        }
        let (length, flags) = (word(data, 0)?, *data.get(2)?);
        data = &data[3..];
        let mut extra = 0;
        if flags & 8 != 0 {
            extra += 4 * usize::from(word(data.split_off(..2)?, 0)?);
        }
        if flags & 4 != 0 {
            extra += u32::from_le_bytes(*data.split_off(..4)?.first_chunk()?) as usize;
        }
        let (mut left, mut width) = (usize::from(length), 1 + usize::from(flags & 1));
        while left * width > data.len() {
            left -= data.len() / width;
            data = more.next()?;
            width = 1 + usize::from(data.split_off_first()? & 1);
        }
        extra += left * width;
        while extra > data.len() {
            extra -= data.len();
            data = more.next()?;
        }
        data = &data[extra..];
        lengths.push(length);
    }
}

/// Adds to `size` what the sheet takes with its shared strings written out.
fn read_layout(stream: &[u8], globals: &Globals, size: &mut u64) -> Option<Layout> {
    let (mut layout, mut depth) = (Layout::default(), 0);
    for (kind, data) in records(stream) {
        let place = || Some((u32::from(word(data, 0)?) + 1, usize::from(word(data, 2)?)));
        *size += 4 + data.len() as u64;
        match kind {
            BOF => depth += 1,
            EOF if depth <= 1 => break,
            EOF => depth -= 1,
            // These belong to a chart in the sheet.
            _ if depth > 1 => {}
            ROW if data.get(12)? & 0x20 != 0 => drop(layout.hidden_rows.insert(place()?.0)),
            NUMBER | RK | FORMULA | LABEL => drop(layout.styles.insert(place()?, word(data, 4)?)),
            LABEL_SST => {
                layout.styles.insert(place()?, word(data, 4)?);
                let index = u32::from_le_bytes(*data.get(6..)?.first_chunk()?) as usize;
                *size += u64::from(*globals.string_lengths.get(index)?);
            }
            MUL_RK => {
                let (row, first) = place()?;
                for (column, cell) in (first..).zip(data[4..].chunks_exact(6)) {
                    layout.styles.insert((row, column), word(cell, 0)?);
                }
            }
            _ => {}
        }
    }
    Some(layout)
}
