//! The `values` and `templates` interfaces.

use refrain_language::template::text_of;
use refrain_language::{Code, Error, Escape, Value, extract, shorten, value};
use wasmtime::Result;
use wasmtime::component::Resource;

use super::bindings::refrain::browser::{templates, values};
use super::guest::{Guest, Outcome, check_size, size_of_json};
use super::limits::{VALUE_DEPTH, exceeded};

type Handle = Resource<Value>;

impl values::Host for Guest {}

impl values::HostValue for Guest {
    fn from_nothing(&mut self) -> Result<Handle> {
        self.hold(Value::Null)
    }

    fn from_text(&mut self, text: String) -> Result<Handle> {
        self.hold(text.into())
    }

    fn from_number(&mut self, number: f64) -> Result<Handle> {
        // So that 3 does not read as 3.0.
        self.hold(if number.fract() == 0.0 && number.abs() < 9e15 {
            (number as i64).into()
        } else {
            number.into()
        })
    }

    fn from_boolean(&mut self, flag: bool) -> Result<Handle> {
        self.hold(flag.into())
    }

    fn from_list(&mut self, items: Vec<Handle>) -> Result<Handle> {
        self.check_sum(&items)?;
        let list = items.iter().map(|item| self.nested(item)).collect::<Result<_>>()?;
        self.hold(list)
    }

    fn from_record(&mut self, fields: Vec<(String, Handle)>) -> Result<Handle> {
        self.check_sum(fields.iter().map(|(_, field)| field))?;
        let record = fields
            .into_iter()
            .map(|(key, field)| Ok((key, self.nested(&field)?)))
            .collect::<Result<_>>()?;
        self.hold(record)
    }

    fn as_text(&mut self, value: Handle) -> Result<Option<String>> {
        Ok(self.table.get(&value)?.as_str().map(str::to_owned))
    }

    fn as_number(&mut self, value: Handle) -> Result<Option<f64>> {
        Ok(self.table.get(&value)?.as_f64())
    }

    fn as_boolean(&mut self, value: Handle) -> Result<Option<bool>> {
        Ok(self.table.get(&value)?.as_bool())
    }

    fn length(&mut self, value: Handle) -> Result<Option<u32>> {
        Ok(self.table.get(&value)?.as_array().map(|items| items.len() as u32))
    }

    fn item(&mut self, value: Handle, index: u32) -> Result<Option<Handle>> {
        self.table.get(&value)?.get(index as usize).cloned().map(|item| self.hold(item)).transpose()
    }

    fn keys(&mut self, value: Handle) -> Result<Option<Vec<String>>> {
        Ok(self.table.get(&value)?.as_object().map(|fields| fields.keys().cloned().collect()))
    }

    fn field(&mut self, value: Handle, key: String) -> Result<Option<Handle>> {
        self.table.get(&value)?.get(key).cloned().map(|field| self.hold(field)).transpose()
    }

    fn find(&mut self, whole: Handle, path: String) -> Result<Handle> {
        let part = value::find(self.table.get(&whole)?, &path).clone();
        self.hold(part)
    }

    fn require(&mut self, whole: Handle, path: String, name: String) -> Outcome<Handle> {
        let part = Some(value::find(self.table.get(&whole)?, &path))
            .filter(|part| !part.is_null())
            .cloned();
        self.return_handle(part.ok_or_else(|| {
            Error::new(Code::Macro, format!("`{}` has no value", shorten(&name, 100)))
                .hint("The step that sets it did not run, or the data lacks that part. Test it first with `if`.")
        }))
    }

    fn require_list(&mut self, whole: Handle, path: String, name: String) -> Outcome<Handle> {
        let part = Some(value::find(self.table.get(&whole)?, &path))
            .filter(|part| part.is_array())
            .cloned();
        self.return_handle(part.ok_or_else(|| {
            Error::new(Code::Macro, format!("`{}` is not a list", shorten(&name, 100)))
        }))
    }

    fn push(&mut self, list: Handle, item: Handle) -> Outcome {
        let item = self.nested(&item)?;
        self.append(&list, vec![item].into())
    }

    fn extend(&mut self, list: Handle, items: Handle) -> Outcome {
        let items = self.table.get(&items)?.clone();
        self.append(&list, items)
    }

    fn is_true(&mut self, value: Handle) -> Result<bool> {
        Ok(value::is_true(self.table.get(&value)?))
    }

    fn compare(&mut self, left: Handle, operator: String, right: Handle) -> Outcome<bool> {
        let holds = value::compare(self.table.get(&left)?, &operator, self.table.get(&right)?);
        self.return_plain(holds)
    }

    fn extract(&mut self, text: Handle, pattern: String, is_optional: bool) -> Outcome<Handle> {
        let part = extract::extract(self.table.get(&text)?, &pattern, is_optional);
        self.return_handle(part)
    }

    fn drop(&mut self, value: Handle) -> Result<()> {
        match self.as_lost(&value) {
            Some(lost) => self.release(lost),
            None => self.release(value),
        }
    }
}

impl templates::Host for Guest {
    fn text(&mut self, literals: Vec<String>, data: Vec<Handle>) -> Result<String> {
        self.join(Escape::Text, &literals, &data)
    }

    fn url(&mut self, literals: Vec<String>, data: Vec<Handle>) -> Result<String> {
        self.join(Escape::Url, &literals, &data)
    }

    fn css(&mut self, literals: Vec<String>, data: Vec<Handle>) -> Result<String> {
        self.join(Escape::Css, &literals, &data)
    }

    fn xpath(&mut self, literals: Vec<String>, data: Vec<Handle>) -> Result<String> {
        self.join(Escape::Xpath, &literals, &data)
    }
}

impl Guest {
    fn append(&mut self, list: &Handle, items: Value) -> Outcome {
        self.grow(list, &items)?;
        let appended = match (self.table.get_mut(list)?, items) {
            (Value::Array(list), Value::Array(mut items)) => {
                list.append(&mut items);
                Ok(())
            }
            (Value::Array(_), _) => Err(Error::new(Code::Macro, "only a list has items to append")),
            _ => Err(Error::new(Code::Macro, "only a list can be appended to")),
        };
        self.return_plain(appended)
    }

    /// A copy of a value that is to go inside another.
    fn nested(&self, handle: &Handle) -> Result<Value> {
        let value = self.table.get(handle)?;
        if depth(value) >= VALUE_DEPTH { Err(too_deep().into()) } else { Ok(value.clone()) }
    }

    fn join(&self, escape: Escape, literals: &[String], data: &[Handle]) -> Result<String> {
        self.check_sum(data)?;
        let data = data
            .iter()
            .map(|datum| Ok(text_of(self.table.get(datum)?)))
            .collect::<Result<Vec<_>>>()?;
        escape.join(literals, &data).map_err(|error: Error| error.into())
    }
}

/// Checks a step's result against the limits on values.
pub(crate) fn check_value(value: &Value) -> Result<(), Error> {
    if depth(value) > VALUE_DEPTH { Err(too_deep()) } else { check_size(size_of_json(value)) }
}

fn too_deep() -> Error {
    exceeded(format_args!("{VALUE_DEPTH} levels in a value"))
}

fn depth(value: &Value) -> usize {
    match value {
        Value::Array(items) => 1 + items.iter().map(depth).max().unwrap_or(0),
        Value::Object(fields) => 1 + fields.values().map(depth).max().unwrap_or(0),
        _ => 0,
    }
}
