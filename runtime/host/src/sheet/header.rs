//! Finds the row that names the columns, and the parameter of each.

use std::collections::HashMap;

use refrain_language::{Error, Manifest, Result, closest, shorten};

use super::{Format, Grid, Line, ReadOptions};

/// How many rows of titles and notes may stand above the header.
pub const MAX_TITLES: usize = 30;

pub struct ColumnMatcher<'a> {
    /// The parameters by their keys, each with whether the command line gives it.
    params: HashMap<String, (&'a String, bool)>,
    pub manifest: &'a Manifest,
}

pub struct Header {
    /// Among the grid's lines.
    pub index: usize,
    /// Each parameter's column.
    pub columns: Vec<(usize, String)>,
}

/// A name without its case, spacing and punctuation, so that `First Name` is `first_name`.
pub fn key_of(name: &str) -> String {
    name.chars().filter(|letter| letter.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

impl<'a> ColumnMatcher<'a> {
    pub fn new(manifest: &'a Manifest, given: &[(String, String)]) -> Result<Self> {
        let mut params = HashMap::new();
        for name in manifest.params.keys() {
            let is_given = given.iter().any(|(own, _)| own == name);
            if let Some((other, ..)) = params.insert(key_of(name), (name, is_given)) {
                return Err(Error::input(format!(
                    "no column could tell the parameters `{other}` and `{name}` apart"
                ))
                .hint("Rename one."));
            }
        }
        match params.is_empty() {
            true => {
                Err(Error::input("the macro has no parameters, so every row would do the same")
                    .hint("Add `params` to its flow."))
            }
            false => Ok(Self { params, manifest }),
        }
    }

    /// How many parameters a line names.
    fn named_in(&self, cells: &[String]) -> usize {
        let keys = cells.iter().filter(|cell| cell.len() <= 200).map(|cell| key_of(cell));
        keys.filter(|key| self.params.contains_key(key))
            .collect::<std::collections::HashSet<_>>()
            .len()
    }

    /// The likeliest header: how many parameters it names, how many cells it has, and its index.
    pub fn best(&self, lines: &[Line], options: &ReadOptions) -> (usize, usize, usize) {
        let limit = if options.header.is_some() { usize::MAX } else { MAX_TITLES };
        let lines = lines.iter().enumerate().take(limit);
        let lines =
            lines.filter(|(_, (number, _))| options.header.is_none_or(|header| header == *number));
        let scored = lines.map(|(index, (_, cells))| (self.named_in(cells), cells.len(), index));
        // On a tie the first row wins, unless it is a one-cell title.
        scored
            .min_by_key(|(named, width, _)| std::cmp::Reverse((*named, *width > 1)))
            .unwrap_or_default()
    }

    pub fn find(&self, grid: &Grid, options: &ReadOptions) -> Result<Header> {
        let is_keyed = grid.format == Format::JsonLines;
        let candidates =
            if is_keyed { &grid.lines[..grid.lines.len().min(1)] } else { &grid.lines };
        let (named, _, index) = self.best(candidates, options);
        let Some((top, cells)) = grid.lines.get(index).filter(|_| named > 0) else {
            let names: Vec<_> = self.manifest.params.keys().map(String::as_str).collect();
            let first = grid.lines.first().map_or("is empty".into(), |(_, cells)| {
                format!("starts with “{}”", shorten(&cells.join(" | "), 100))
            });
            return Err(Error::input(format!(
                "no column is named after a parameter, and it {first}"
            ))
            .hint(format!("Put the names {} in a row above the values.", names.join(", "))));
        };
        let is_header_too = |(_, other): &&Line| {
            other.len() == cells.len()
                && cells.iter().zip(other).all(|(name, cell)| key_of(name) == key_of(cell))
        };
        if let Some((row, _)) = grid.lines[index + 1..]
            .iter()
            .find(is_header_too)
            .filter(|_| options.header.is_none() && !is_keyed)
        {
            return Err(Error::input(format!("both row {top} and row {row} look like the header"))
                .hint(format!(
                    "Remove one or, if row {row} holds values, pass `--header {top}`."
                )));
        }
        Ok(Header { index, columns: self.columns(cells)? })
    }

    fn columns(&self, header: &[String]) -> Result<Vec<(usize, String)>> {
        let (mut columns, mut others) = (Vec::<(usize, String)>::new(), Vec::new());
        for (column, title) in header.iter().enumerate() {
            match self.params.get(&key_of(title)) {
                None => others.push((key_of(title), title)),
                Some((name, true)) => {
                    return Err(Error::input(format!("`{name}` is both a column and a `-p`"))
                        .hint("Leave one out."));
                }
                Some((name, ..))
                    if let Some((earlier, ..)) = columns.iter().find(|own| own.1 == **name) =>
                {
                    return Err(Error::input(format!(
                        "the columns `{}` and `{title}` both map to `{name}`",
                        header[*earlier]
                    ))
                    .hint("Rename one."));
                }
                Some((name, _)) => columns.push((column, (*name).clone())),
            }
        }
        for (name, param) in &self.manifest.params {
            let key = key_of(name);
            if self.params[&key].1 || columns.iter().any(|own| own.1 == *name) {
                continue;
            }
            // Otherwise a misspelt column would silently give every row the default.
            let near = closest(&key, others.iter().map(|(key, _)| key.as_str()));
            let hint = match (
                others.iter().find(|(key, _)| Some(key.as_str()) == near),
                param.is_required(),
            ) {
                (Some((_, title)), _) => format!(
                    "If that is the column `{}`, rename it. If not, pass `-p {name}=VALUE`.",
                    shorten(title, 60)
                ),
                (None, true) => format!("Add one, or pass `-p {name}=VALUE` for all the rows."),
                (None, false) => continue,
            };
            return Err(
                Error::input(format!("there is no column for the parameter `{name}`")).hint(hint)
            );
        }
        Ok(columns)
    }
}
