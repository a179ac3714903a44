//! ods. The file holds each cell as it is shown, which calamine drops, with the hidden rows and merges.

use std::collections::HashSet;
use std::sync::LazyLock;

use quick_xml::escape::resolve_xml_entity;
use quick_xml::events::{BytesStart, Event};
use refrain_language::Result;
use regex::Regex;

use super::xml::{Parts, Xml, attribute};
use super::{
    Cell, DURATION, Display, ERROR_VALUE, Grid, SheetChoice, UNCALCULATED, clock, unreadable,
};
use crate::sheet::{MAX_COLUMNS, too_large};

const MAX_CELL_BYTES: usize = 1 << 20;

static TIME: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"^PT([0-9]{1,2})H([0-9]{1,2})M([0-9]{1,2})(?:\.[0-9]+)?S$")
        .expect("it is a pattern")
});

pub fn read(parts: &mut Parts<'_>, choice: &mut SheetChoice<'_>) -> Result<()> {
    let mut xml = Xml::open(parts, "content.xml")?;
    let (mut style, mut hidden_styles) = (None, HashSet::new());
    while let Some(element) = xml.element()? {
        match element.name().into_inner() {
            "style:style" => style = attribute(&element, "style:name"),
            "style:table-properties" if has(&element, "table:display", "false") => {
                hidden_styles.extend(style.take());
            }
            "table:table" if let Some(name) = attribute(&element, "table:name") => {
                let style = attribute(&element, "table:style-name");
                let is_visible = style.is_none_or(|style| !hidden_styles.contains(&style));
                choice.offer(&name, is_visible, |grid| read_table(&mut xml, grid))?;
            }
            _ => {}
        }
    }
    Ok(())
}

fn has(element: &BytesStart<'_>, name: &str, value: &str) -> bool {
    attribute(element, name).is_some_and(|own| own == value)
}

fn count(element: &BytesStart<'_>, name: &str) -> Result<u32> {
    attribute(element, name).map_or(Ok(1), |count| count.parse().map_err(unreadable))
}

fn read_table(xml: &mut Xml<'_>, grid: &mut Grid) -> Result<()> {
    let (mut row, mut merges) = (1_u32, Vec::new());
    loop {
        let element = match xml.inner()? {
            Event::Start(element) if element.name().into_inner() == "table:table-row" => element,
            Event::Start(element) if element.name().into_inner() == "table:shapes" => {
                xml.skip(&element)?;
                continue;
            }
            Event::End(end) if end.name().into_inner() == "table:table" => break,
            _ => continue,
        };
        let is_hidden = attribute(&element, "table:visibility").is_some_and(|own| own != "visible");
        let end = row.saturating_add(count(&element, "table:number-rows-repeated")?);
        let (mut column, mut cells) = (0_usize, Vec::new());
        loop {
            let element = match xml.inner()? {
                Event::Start(element) => element,
                Event::End(_) => break,
                _ => continue,
            };
            let next = column + count(&element, "table:number-columns-repeated")? as usize;
            let cell = read_cell(&element, read_text(xml)?)?;
            // A covered cell may keep the value that it had before a merge.
            if !cell.text.is_empty() && element.name().into_inner() == "table:table-cell" {
                grid.limit(next > MAX_COLUMNS)?;
                cells.push((column..next, cell));
            }
            if let height @ 2.. = count(&element, "table:number-rows-spanned")? {
                let width = count(&element, "table:number-columns-spanned")?.max(1) as usize;
                merges.push((row..=row.saturating_add(height - 1), column..=column + width - 1));
            }
            column = next;
        }
        // An empty row is often repeated a million times.
        cells.retain(|(columns, _)| !columns.is_empty());
        for row in (row..end).take_while(|_| !cells.is_empty()) {
            for (columns, cell) in &cells {
                columns.clone().try_for_each(|column| cell.clone().put(grid, (row, column)))?;
            }
            grid.hidden_rows.extend(is_hidden.then_some(row));
        }
        row = end;
    }
    merges.into_iter().try_for_each(|(rows, columns)| grid.merge(rows, columns))
}

/// Reads to the end of a cell, and returns its paragraphs, if it has any.
fn read_text(xml: &mut Xml<'_>) -> Result<Option<String>> {
    let (mut text, mut has_paragraph, mut depth) = (String::new(), false, 0);
    while text.len() <= MAX_CELL_BYTES {
        match xml.inner()? {
            Event::Start(element) => {
                match element.name().into_inner() {
                    "text:p" | "text:h" if !has_paragraph => has_paragraph = true,
                    "text:p" | "text:h" | "text:line-break" => text.push('\n'),
                    "text:tab" => text.push('\t'),
                    "text:s" => {
                        text +=
                            &" ".repeat(MAX_CELL_BYTES.min(count(&element, "text:c")? as usize));
                    }
                    name if name.starts_with("text:") => {}
                    // Such as a comment or a drawing.
                    _ => {
                        xml.skip(&element)?;
                        continue;
                    }
                }
                depth += 1;
            }
            Event::End(_) if depth == 0 => return Ok(has_paragraph.then_some(text)),
            Event::End(_) => depth -= 1,
            Event::Text(part) if depth > 0 => text += &part.xml10_content(),
            Event::CData(part) if depth > 0 => text += &part.xml10_content(),
            Event::GeneralRef(name) => match name.resolve_char_ref().map_err(unreadable)? {
                Some(letter) => text.push(letter),
                None => text += resolve_xml_entity(&name).ok_or_else(|| unreadable(&*name))?,
            },
            _ => {}
        }
    }
    Err(too_large())
}

fn read_cell(element: &BytesStart<'_>, shown: Option<String>) -> Result<Cell> {
    let value = |name: &str| {
        attribute(element, name).ok_or_else(|| unreadable(format!("a cell has no {name}")))
    };
    let text = shown.as_deref().unwrap_or_default().trim();
    if has(element, "calcext:value-type", "error") {
        return Ok(Cell::faulty(if text.is_empty() { "=" } else { text }, ERROR_VALUE));
    }
    Ok(match attribute(element, "office:value-type").as_deref() {
        Some("percentage") if shown.is_none() => Cell::number(
            value("office:value")?.parse().map_err(unreadable)?,
            Display::Unknown.into(),
        ),
        Some("float" | "currency" | "percentage") => {
            let number = value("office:value")?.parse().map_err(unreadable)?;
            let display = shown.as_ref().map_or(Display::General, |_| Display::Stored(text.into()));
            Cell::number(number, display.into())
        }
        Some("date") => {
            let numbers =
                text.split(|letter: char| !letter.is_numeric()).filter(|own| !own.is_empty());
            let hides_time = !text.contains(':') && (1..=3).contains(&numbers.count());
            Cell::date(&value("office:date-value")?, hides_time)
        }
        Some("time") => {
            let time = value("office:time-value")?;
            let parts = TIME.captures(&time).map(|parts| parts.extract::<3>().1);
            match parts.map(|parts| parts.map(|part| part.parse::<u32>().unwrap_or_default())) {
                Some([hour @ ..24, minute, second]) => {
                    Cell::text(&clock(hour, minute, second), None)
                }
                _ => Cell::faulty(&time, DURATION),
            }
        }
        Some("boolean") => Cell::text(&value("office:boolean-value")?.to_lowercase(), None),
        None if shown.is_none() && attribute(element, "table:formula").is_some() => {
            Cell::faulty("=", UNCALCULATED)
        }
        _ => match attribute(element, "office:string-value") {
            Some(stored) => Cell::text(
                &stored,
                (!text.is_empty() && text != stored.trim()).then(|| text.into()),
            ),
            None => Cell::text(text, None),
        },
    })
}
