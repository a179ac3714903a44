//! xlsx. calamine reads the cells and their formats, but does not say which rows are hidden.

use std::collections::{HashMap, HashSet};
use std::io::Cursor;
use std::rc::Rc;

use calamine::{Data, NumberFormat, Reader, SheetType, SheetVisible, Xlsx};
use refrain_language::Result;

use super::xml::{Parts, Xml, attribute};
use super::{Cell, Display, Grid, SheetChoice, UNCALCULATED, merge_all, unreadable};
use crate::sheet::MAX_CELLS;

/// Formats below this are built in, and need not be in the file.
const FIRST_CUSTOM_FORMAT: u32 = 164;

type Book<'a> = Xlsx<Cursor<&'a [u8]>>;

pub fn read(bytes: &[u8], parts: &mut Parts<'_>, choice: &mut SheetChoice<'_>) -> Result<()> {
    let mut book = Xlsx::new(Cursor::new(bytes)).map_err(unreadable)?;
    let (paths, mut displays) = (sheet_paths(parts)?, HashMap::new());
    let mut sheets = book.sheets_metadata().to_vec();
    sheets.retain(|sheet| sheet.typ == SheetType::WorkSheet);
    for calamine::Sheet { name, visible, .. } in sheets {
        choice.offer(&name, visible == SheetVisible::Visible, |grid| {
            read_cells(&mut book, grid, &mut displays)?;
            merge_all(grid, book.merge_cells_by_sheet_name(&name).map_err(unreadable)?)?;
            let path = paths.get(&name).ok_or_else(|| unreadable("a sheet is missing"))?;
            find_hidden_rows(Xml::open(parts, path)?, grid)
        })?;
    }
    Ok(())
}

/// `displays` has those of the styles that were met so far.
fn read_cells(
    book: &mut Book<'_>,
    grid: &mut Grid,
    displays: &mut HashMap<usize, Rc<Display>>,
) -> Result<()> {
    let (name, mut formulas) = (grid.name.clone(), HashSet::new());
    let mut reader = book.worksheet_cells_reader(&name).map_err(unreadable)?;
    while formulas.len() <= MAX_CELLS
        && let Some(cell) = reader.next_formula().map_err(unreadable)?
    {
        formulas.extend((!cell.get_value().is_empty()).then_some(cell.get_position()));
    }
    drop(reader);
    let mut reader = book.worksheet_cells_reader(&name).map_err(unreadable)?;
    while let Some((cell, style)) = reader.next_cell_with_style_id().map_err(unreadable)? {
        let display = displays.entry(style).or_insert_with(|| {
            display_of(reader.styles().get(style).and_then(|own| own.number_format.as_ref())).into()
        });
        let (row, column) = cell.get_position();
        let cell = match Data::from(cell.get_value().clone()) {
            Data::Empty if formulas.contains(&(row, column)) => Cell::faulty("=", UNCALCULATED),
            value => Cell::of(&value, display),
        };
        cell.put(grid, (row.saturating_add(1), column as usize))?;
    }
    grid.limit(formulas.len() > MAX_CELLS)
}

fn display_of(format: Option<&NumberFormat>) -> Display {
    match format {
        None => Display::General,
        // calamine gives `General` for a built-in format that depends on the computer's language.
        Some(NumberFormat { format_code, format_id: Some(1..FIRST_CUSTOM_FORMAT), .. })
            if format_code == "General" =>
        {
            Display::Unknown
        }
        Some(format) => Display::of(&format.format_code),
    }
}

fn find_hidden_rows(mut xml: Xml<'_>, grid: &mut Grid) -> Result<()> {
    let mut row = 0_u32;
    while let Some(element) = xml.element()? {
        if element.local_name().into_inner() == "row" {
            let number = attribute(&element, "r").and_then(|number| number.parse().ok());
            row = number.unwrap_or(row.saturating_add(1));
            if matches!(attribute(&element, "hidden").as_deref(), Some("1" | "true"))
                && grid.lines.binary_search_by_key(&row, |line| line.0).is_ok()
            {
                grid.hidden_rows.insert(row);
            }
            xml.skip(&element)?;
        }
    }
    Ok(())
}

/// The part of each sheet, by the sheet's name.
fn sheet_paths(parts: &mut Parts<'_>) -> Result<HashMap<String, String>> {
    let roots = pairs(parts, "_rels/.rels", "Relationship", ["Type", "Target"])?;
    let book = roots.iter().find(|(kind, _)| kind.ends_with("/officeDocument"));
    let book = book.map_or("xl/workbook.xml", |(_, path)| path.trim_start_matches('/'));
    let (folder, file) = book.split_at(book.rfind('/').map_or(0, |index| index + 1));
    let links = format!("{folder}_rels/{file}.rels");
    let targets = pairs(parts, &links, "Relationship", ["Id", "Target"])?;
    let locate = |(name, id): (String, String)| {
        let target = targets.get(&id)?;
        Some((name, target.strip_prefix('/').map_or(format!("{folder}{target}"), Into::into)))
    };
    Ok(pairs(parts, book, "sheet", ["name", "id"])?.into_iter().filter_map(locate).collect())
}

/// Two attributes of each element of this name.
fn pairs(
    parts: &mut Parts<'_>,
    path: &str,
    name: &str,
    [key, value]: [&str; 2],
) -> Result<HashMap<String, String>> {
    let (mut xml, mut pairs) = (Xml::open(parts, path)?, HashMap::new());
    while let Some(element) = xml.element()? {
        if element.local_name().into_inner() == name {
            pairs.extend(attribute(&element, key).zip(attribute(&element, value)));
        }
    }
    Ok(pairs)
}
