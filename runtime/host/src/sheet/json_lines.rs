//! JSON Lines: an object for each row, whose keys are the columns.

use std::collections::HashMap;

use refrain_language::{Error, Result};
use serde::de::{Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;

use super::{Format, Grid, MAX_COLUMNS, key_of};

pub fn read(text: &str) -> Result<Grid> {
    let (mut grid, mut header) = (Grid::new(Format::JsonLines, String::new()), Vec::new());
    let mut columns = HashMap::new();
    for (number, line) in (1..).zip(text.lines()).filter(|(_, line)| !line.trim().is_empty()) {
        let mut parser = serde_json::Deserializer::from_str(line);
        let object = parser.deserialize_map(Entries).and_then(|all| parser.end().map(|()| all));
        let object = object.map_err(|error| {
            Error::input(format!(
                "row {number} is not a valid JSON object, at column {}",
                error.column()
            ))
            .hint("Put one object on each line. `jq -c '.[]'` makes such lines of an array.")
        })?;
        grid.limit(object.len() > MAX_COLUMNS)?;
        let mut cells = Vec::new();
        for (name, value) in object {
            let key = Some(key_of(&name)).filter(|key| !key.is_empty()).unwrap_or(name.clone());
            let column = *columns.entry(key).or_insert(header.len());
            header.extend((column == header.len()).then(|| name.clone()));
            grid.limit(header.len() > MAX_COLUMNS)?;
            cells.resize(cells.len().max(column + 1), String::new());
            // A number stays as it is written, so that a long one is not rounded.
            let cell = serde_json::from_str::<Option<String>>(value.get())
                .map_or(value.get().into(), Option::unwrap_or_default);
            if !std::mem::replace(&mut cells[column], cell).is_empty() {
                return Err(Error::input(format!(
                    "row {number} has two keys that map to `{name}`"
                ))
                .hint("Keep one."));
            }
        }
        grid.push(number, cells)?;
    }
    grid.lines.splice(..0, (!header.is_empty()).then_some((0, header)));
    Ok(grid)
}

/// Keeps an object's entries, repeated keys too, up to one more than a row may have.
struct Entries;

impl<'a> Visitor<'a> for Entries {
    type Value = Vec<(String, &'a RawValue)>;

    fn expecting(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str("an object")
    }

    fn visit_map<A: MapAccess<'a>>(self, mut object: A) -> Result<Self::Value, A::Error> {
        let mut entries = Vec::new();
        while let Some(entry) = object.next_entry()? {
            if entries.len() <= MAX_COLUMNS {
                entries.push(entry);
            }
        }
        Ok(entries)
    }
}
