//! The cells of one sheet, as its file stores them, within the limits of size.

use std::collections::{HashMap, HashSet};
use std::ops::RangeInclusive;
use std::rc::Rc;

use refrain_language::Result;

use super::display::Display;
use super::{Format, Line, MAX_BYTES, MAX_CELLS, MAX_COLUMNS, MAX_ROWS, too_large};

/// A cell's row, from 1, and its column, from 0.
pub type Place = (u32, usize);

/// One way to read a file: a sheet of a workbook, or text at one separator.
pub struct Grid {
    pub format: Format,
    pub name: String,
    /// Empty lines and trailing empty cells are left out.
    pub lines: Vec<Line>,
    /// Why a cell is ambiguous.
    pub faults: HashMap<Place, &'static str>,
    /// How a workbook shows each number, and any other cell that it does not show as it is.
    pub displays: HashMap<Place, Rc<Display>>,
    pub hidden_rows: HashSet<u32>,
    /// It has reached a limit, and holds only its first lines.
    pub is_full: bool,
    cells: usize,
    bytes: usize,
}

impl Grid {
    pub fn new(format: Format, name: String) -> Self {
        Self {
            format,
            name,
            lines: Vec::new(),
            faults: HashMap::new(),
            displays: HashMap::new(),
            hidden_rows: HashSet::new(),
            is_full: false,
            cells: 0,
            bytes: 0,
        }
    }

    pub fn push(&mut self, number: u32, mut cells: Vec<String>) -> Result<()> {
        while cells.pop_if(|cell| cell.is_empty()).is_some() {}
        if !cells.is_empty() {
            self.cells += cells.len();
            self.limit(self.lines.len() > MAX_ROWS || cells.len() > MAX_COLUMNS)?;
            cells.shrink_to_fit();
            self.lines.push((number, cells));
        }
        Ok(())
    }

    /// Adds a cell that is not empty. Rows must come in order.
    pub fn set(
        &mut self,
        (row, column): Place,
        text: String,
        display: Option<Rc<Display>>,
    ) -> Result<()> {
        let is_new = self.lines.last().is_none_or(|line| line.0 != row);
        let width = self.lines.last().filter(|_| !is_new).map_or(0, |line| line.1.len());
        // Any number of cells can share one long text.
        self.bytes += text.len() + display.as_ref().map_or(0, |display| display.size());
        self.cells += (column.min(MAX_COLUMNS) + 1).saturating_sub(width);
        self.limit(column >= MAX_COLUMNS || (is_new && self.lines.len() > MAX_ROWS))?;
        self.lines.extend(is_new.then(|| (row, Vec::new())));
        if let Some((_, cells)) = self.lines.last_mut() {
            cells.resize(width.max(column + 1), String::new());
            cells[column] = text;
        }
        self.displays.extend(display.map(|display| ((row, column), display)));
        Ok(())
    }

    /// Marks the cells below the first row of a merged range. Call it once all the lines are there.
    pub fn merge(
        &mut self,
        rows: RangeInclusive<u32>,
        columns: RangeInclusive<usize>,
    ) -> Result<()> {
        let first = self.lines.partition_point(|line| line.0 <= *rows.start());
        let end = self.lines.partition_point(|line| line.0 <= *rows.end());
        let columns = *columns.start()..columns.end().saturating_add(1).min(MAX_COLUMNS);
        if !columns.is_empty() {
            self.cells += end.saturating_sub(first) * columns.len();
            self.limit(false)?;
            for (row, _) in self.lines.get(first..end).unwrap_or_default() {
                let why = "it is merged with the cell above";
                self.faults.extend(columns.clone().map(|column| ((*row, column), why)));
            }
        }
        Ok(())
    }

    /// Fails if `is_past` says that a limit is passed, or if there are too many cells or bytes.
    pub fn limit(&mut self, is_past: bool) -> Result<()> {
        self.is_full |= is_past || self.cells > MAX_CELLS || self.bytes as u64 > MAX_BYTES;
        if self.is_full { Err(too_large()) } else { Ok(()) }
    }
}
