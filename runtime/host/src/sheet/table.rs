//! Writes what one run has read as a table.

use std::path::{Path, PathBuf};

use indexmap::IndexSet;
use refrain_language::{Error, Manifest, Result, Value, shorten};
use serde_json::Map;

use super::{Format, MAX_CELLS, writer};

/// A file for a run's list of records. It is replaced atomically, and none of its cells runs as a formula.
pub struct TableFile {
    pub path: PathBuf,
    format: Format,
    output: Option<String>,
}

impl TableFile {
    /// Fails now if saving would fail later. `output` names the list, and `inputs` are the files
    /// that must not be replaced.
    pub fn new(
        path: &Path,
        output: Option<&str>,
        inputs: &[&Path],
        manifest: &Manifest,
    ) -> Result<Self> {
        if manifest.outputs.is_empty() {
            return Err(Error::input("the macro has no outputs, so -o has nothing to write")
                .hint("Read a table in its flow, and list the name under `outputs`."));
        }
        if let Some(name) = output.filter(|name| manifest.outputs.iter().all(|own| own != name)) {
            return Err(Error::input(format!("the macro has no output `{}`", shorten(name, 60)))
                .hint(format!("Give --table one of {}.", manifest.outputs.join(", "))));
        }
        Ok(Self {
            path: path.into(),
            format: writer::check(path, inputs)?,
            output: output.map(Into::into),
        })
    }

    /// Writes the named output, or else the only list, or else all the outputs as one row.
    /// Returns the number of rows.
    pub fn save(&self, outputs: &Map<String, Value>, lost: &[String]) -> Result<usize> {
        let lists: Vec<_> = outputs.keys().filter(|name| outputs[*name].is_array()).collect();
        let is_needed = |name: &&String| self.output.as_ref().is_none_or(|own| own == *name);
        if let Some(name) = lost.iter().find(is_needed) {
            return Err(Error::input(format!("the output `{name}` was lost")));
        }
        let all = Value::Object(outputs.clone());
        let (name, value) = match (self.output.as_ref(), &lists[..]) {
            (Some(name), _) | (None, &[name]) => (name.as_str(), &all[name]),
            (None, []) => ("", &all),
            (None, _) => {
                let names: Vec<_> = lists.iter().map(|name| name.as_str()).collect();
                return Err(Error::input(format!(
                    "the outputs {} are all lists",
                    names.join(", ")
                ))
                .hint("Choose one with --table."));
            }
        };
        let items = match value {
            Value::Array(items) => &items[..],
            // A list that nothing was ever added to.
            Value::Null => &[],
            Value::Object(record) if record.values().all(Value::is_null) => &[],
            one => std::slice::from_ref(one),
        };
        let mut columns = IndexSet::<&str>::new();
        for item in items {
            match item {
                Value::Object(record) => columns.extend(record.keys().map(String::as_str)),
                _ => columns.extend([name]),
            }
        }
        if columns.len().saturating_mul(items.len()) > MAX_CELLS {
            return Err(Error::input(format!("the table has more than {MAX_CELLS} cells"))
                .hint("Take the outputs from --json."));
        }
        let cell = |item: &Value, column: &str| match item {
            Value::Object(_) => item[column].clone(),
            _ if column == name => item.clone(),
            _ => Value::Null,
        };
        let lines =
            items.iter().map(|item| columns.iter().map(|column| cell(item, column)).collect());
        let header: Vec<_> = columns.iter().map(|column| (*column).to_owned()).collect();
        writer::save(&self.path, self.format, &header, lines).map(|()| items.len())
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn written(output: Option<&str>, outputs: Value) -> Result<String> {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("out.csv");
        let table = TableFile { path, format: Format::Text(b','), output: output.map(Into::into) };
        table.save(outputs.as_object().unwrap(), &[])?;
        Ok(std::fs::read_to_string(table.path).unwrap().replace('"', ""))
    }

    #[test]
    fn any_outputs_make_a_table_unless_two_lists_could_be_meant() {
        for (outputs, table) in [
            (
                json!({ "n": 2, "rows": [{ "b": "=1" }, { "@a": 2, "b": null }] }),
                "b,'@a\n'=1,\n,2\n",
            ),
            (json!({ "names": ["al", "bo"] }), "names\nal\nbo\n"),
            (json!({ "total": "007", "paid": true }), "total,paid\n007,true\n"),
            (json!({ "rows": [] }), ""),
            (json!({ "rows": null }), ""),
        ] {
            assert_eq!(written(None, outputs).unwrap(), table);
        }
        let two = json!({ "old": [{ "a": 1 }], "new": [{ "a": 2 }] });
        assert!(written(None, two.clone()).unwrap_err().message.contains("old, new"));
        assert_eq!(written(Some("new"), two).unwrap(), "a\n2\n");
    }
}
