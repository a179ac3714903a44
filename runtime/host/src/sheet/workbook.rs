//! What xlsx, xls and ods share: the choice of a sheet, and the text of each kind of value.

mod ods;
mod xls;
mod xlsx;
mod xml;

use std::io::Cursor;
use std::rc::Rc;

use calamine::Data;
use refrain_language::{Error, Result, shorten};

use super::display::Display;
use super::grid::Place;
use super::header::ColumnMatcher;
use super::{Format, Grid, MAX_BYTES, ReadOptions, too_large};

/// What its parts may take once they are unpacked.
const MAX_UNPACKED: u64 = 8 * MAX_BYTES;
const ZIP: &[u8] = b"PK\x03\x04";
const COMPOUND_FILE: &[u8] = b"\xd0\xcf\x11\xe0";

const ERROR_VALUE: &str = "it holds a spreadsheet's error value";
const DURATION: &str = "it is a length of time";
const UNCALCULATED: &str = "its formula has not been calculated";

pub fn is_workbook(bytes: &[u8]) -> bool {
    bytes.starts_with(ZIP) || bytes.starts_with(COMPOUND_FILE)
}

fn unreadable(error: impl std::fmt::Display) -> Error {
    Error::input(format!("it is not a valid workbook: {}", shorten(&error.to_string(), 200)))
        .hint("Save it as .xlsx, .ods or CSV, with no password.")
}

pub fn read(bytes: &[u8], options: &ReadOptions, matcher: &ColumnMatcher<'_>) -> Result<Grid> {
    let mut choice =
        SheetChoice { options, matcher, all: Vec::new(), best: None, ties: Vec::new() };
    if bytes.starts_with(COMPOUND_FILE) {
        xls::read(bytes, &mut choice)?;
        return choice.finish();
    }
    let mut parts = zip::ZipArchive::new(Cursor::new(bytes)).map_err(unreadable)?;
    if parts.decompressed_size().is_some_and(|size| size > MAX_UNPACKED.into()) {
        return Err(too_large());
    }
    match parts.index_for_name("mimetype") {
        Some(_) => ods::read(&mut parts, &mut choice)?,
        None => xlsx::read(bytes, &mut parts, &mut choice)?,
    }
    choice.finish()
}

/// Keeps the sheet whose header names the most parameters. What the others hold refuses nothing.
struct SheetChoice<'a> {
    options: &'a ReadOptions,
    matcher: &'a ColumnMatcher<'a>,
    all: Vec<String>,
    /// With how many it names.
    best: Option<(usize, Grid)>,
    /// The other sheets that name as many.
    ties: Vec<String>,
}

impl SheetChoice<'_> {
    /// Calls `fill` if the sheet could be the one.
    fn offer(
        &mut self,
        name: &str,
        is_visible: bool,
        fill: impl FnOnce(&mut Grid) -> Result<()>,
    ) -> Result<()> {
        self.all.push(name.into());
        let is_named = |wanted: &String| wanted.trim().to_lowercase() == name.trim().to_lowercase();
        if !self.options.sheet.as_ref().map_or(is_visible, is_named) {
            return Ok(());
        }
        let mut grid = Grid::new(Format::Workbook, name.into());
        fill(&mut grid).or_else(|error| if grid.is_full { Ok(()) } else { Err(error) })?;
        let (named, ..) = self.matcher.best(&grid.lines, self.options);
        match &self.best {
            Some((most, _)) if *most == named && named > 0 => self.ties.push(grid.name),
            Some((most, _)) if *most >= named => {}
            _ => (self.best, self.ties) = (Some((named, grid)), Vec::new()),
        }
        Ok(())
    }

    fn finish(self) -> Result<Grid> {
        let listed = |names: &[String]| shorten(&names.join(", "), 300);
        match self.best {
            None => Err(Error::input("it has no such sheet")
                .hint(format!("Its sheets are {}.", listed(&self.all)))),
            Some((_, grid)) if !self.ties.is_empty() => Err(Error::input(format!(
                "the sheets {}, {} all have the columns",
                grid.name,
                listed(&self.ties)
            ))
            .hint("Choose one with --sheet.")),
            Some((_, grid)) if grid.is_full => Err(too_large()),
            Some((_, grid)) if !grid.lines.is_sorted_by(|one, next| one.0 < next.0) => {
                Err(unreadable("its rows are out of order"))
            }
            Some((_, grid)) => Ok(grid),
        }
    }
}

/// A cell as a [`Grid`] keeps it.
#[derive(Clone, Default)]
struct Cell {
    text: String,
    display: Option<Rc<Display>>,
    fault: Option<&'static str>,
}

impl Cell {
    fn of(value: &Data, display: &Rc<Display>) -> Self {
        match value {
            Data::Empty => Self::default(),
            Data::String(text) if text.trim().is_empty() => Self::default(),
            Data::String(text) => Self::text(text, display.around(text.trim())),
            Data::DurationIso(text) => Self::text(text, None),
            Data::DateTimeIso(text) => Self::date(text, display.hides_time()),
            Data::Bool(value) => Self::text(&value.to_string(), None),
            Data::Int(number) => Self::number(*number as f64, display.clone()),
            Data::Float(number) => Self::number(*number, display.clone()),
            Data::DateTime(time) if time.is_duration() => {
                Self::faulty(&time.as_f64().to_string(), DURATION)
            }
            Data::DateTime(time) => {
                let (year, month, day, hour, minute, second, _) = time.to_ymd_hms_milli();
                let clock = clock(hour.into(), minute.into(), second.into());
                match time.as_f64() {
                    ..0.0 => Self::faulty(&time.as_f64().to_string(), "it is a negative date"),
                    ..1.0 => Self::text(&clock, None),
                    _ => {
                        let text = format!("{year:04}-{month:02}-{day:02}T{clock}");
                        Self::date(&text, display.hides_time())
                    }
                }
            }
            Data::Error(error) => Self::faulty(&error.to_string(), ERROR_VALUE),
        }
    }

    fn text(text: &str, shown: Option<String>) -> Self {
        let display = shown.map(|shown| Display::Text(shown).into());
        Self { text: text.trim().into(), display, fault: None }
    }

    fn faulty(text: &str, why: &'static str) -> Self {
        Self { fault: Some(why), ..Self::text(text, None) }
    }

    fn number(number: f64, display: Rc<Display>) -> Self {
        // A spreadsheet keeps 15 digits, so this is 0.3 for 0.1 + 0.2, as it shows there.
        let text = format!("{number:.14e}").parse().unwrap_or(number).to_string();
        match number.abs() < 1e15 {
            true => Self { text, display: Some(display), fault: None },
            false => Self::faulty(&text, "a spreadsheet rounds a number of more than 15 digits"),
        }
    }

    /// Takes a date in ISO 8601, and leaves out the parts of its time that are zero.
    fn date(text: &str, hides_time: bool) -> Self {
        let (day, time) = text.split_once('T').unwrap_or((text, ""));
        let time = time.split('.').next().unwrap_or_default();
        match time.strip_suffix(":00").filter(|rest| rest.len() == 5).unwrap_or(time) {
            "" | "00:00" => Self::text(day, None),
            time => Self::text(&format!("{day}T{time}"), hides_time.then(|| day.into())),
        }
    }

    fn put(self, grid: &mut Grid, place: Place) -> Result<()> {
        if !self.text.is_empty() {
            grid.set(place, self.text, self.display)?;
            grid.faults.extend(self.fault.map(|why| (place, why)));
        }
        Ok(())
    }
}

fn clock(hour: u32, minute: u32, second: u32) -> String {
    let seconds = if second == 0 { String::new() } else { format!(":{second:02}") };
    format!("{hour:02}:{minute:02}{seconds}")
}

fn merge_all(grid: &mut Grid, ranges: Vec<calamine::Dimensions>) -> Result<()> {
    ranges.into_iter().try_for_each(|calamine::Dimensions { start, end }| {
        let rows = start.0.saturating_add(1)..=end.0.saturating_add(1);
        grid.merge(rows, start.1 as usize..=end.1 as usize)
    })
}
