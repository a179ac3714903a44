//! JSON Lines: an object for each row, whose keys are the columns.

use std::collections::HashMap;

use indexmap::IndexMap;
use refrain_language::{Error, Result};
use serde_json::value::RawValue;

use super::{Format, Grid, key_of};

pub fn read(text: &str) -> Result<Grid> {
    let (mut grid, mut header) = (Grid::new(Format::JsonLines, String::new()), Vec::new());
    let mut columns = HashMap::new();
    for (number, line) in (1..).zip(text.lines()).filter(|(_, line)| !line.trim().is_empty()) {
        let object: IndexMap<String, &RawValue> = serde_json::from_str(line).map_err(|error| {
            Error::input(format!(
                "row {number} is not a valid JSON object, at column {}",
                error.column()
            ))
            .hint("Put one object on each line. `jq -c '.[]'` makes such lines of an array.")
        })?;
        let mut cells = Vec::new();
        for (name, value) in object {
            let key = Some(key_of(&name)).filter(|key| !key.is_empty()).unwrap_or(name.clone());
            let column = *columns.entry(key).or_insert(header.len());
            header.extend((column == header.len()).then(|| name.clone()));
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
