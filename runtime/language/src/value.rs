//! What a macro can ask of structured data: its parts, its truth, and how it compares.

use std::cmp::Ordering;

use crate::template::text_of;
use crate::{Code, Error, Result, Value, shorten};

pub const OPERATORS: &[&str] = &["==", "!=", "<=", ">=", "<", ">", "contains"];

/// The part at a path of keys and indices, such as `items.0.name`. The empty path is the whole.
pub fn find<'a>(value: &'a Value, path: &str) -> &'a Value {
    path.split('.').filter(|key| !key.is_empty()).fold(value, |value, key| match value {
        Value::Array(_) => key.parse().map_or(&Value::Null, |index: usize| &value[index]),
        _ => &value[key],
    })
}

/// Text counts as false if it says so, as a checkbox reads that way.
pub fn is_true(value: &Value) -> bool {
    match value {
        Value::Null => false,
        Value::Bool(flag) => *flag,
        Value::Number(number) => number.as_f64() != Some(0.0),
        Value::String(text) => !matches!(text.as_str(), "" | "false"),
        Value::Array(items) => !items.is_empty(),
        Value::Object(fields) => !fields.is_empty(),
    }
}

pub fn compare(left: &Value, operator: &str, right: &Value) -> Result<bool> {
    let order = || Ok::<_, Error>(number(left)?.partial_cmp(&number(right)?));
    Ok(match operator {
        "==" => equals(left, right),
        "!=" => !equals(left, right),
        "<" => order()?.is_some_and(Ordering::is_lt),
        "<=" => order()?.is_some_and(Ordering::is_le),
        ">" => order()?.is_some_and(Ordering::is_gt),
        ">=" => order()?.is_some_and(Ordering::is_ge),
        "contains" => match left {
            Value::Null => false,
            Value::Array(items) => items.iter().any(|item| equals(item, right)),
            _ => text_of(left).contains(&text_of(right)),
        },
        _ => {
            let message = format!("`{}` is not a valid operator", shorten(operator, 20));
            return Err(Error::new(Code::Macro, message));
        }
    })
}

/// Two texts are never read as numbers, so `007` is not `7`.
fn equals(left: &Value, right: &Value) -> bool {
    match (number(left), number(right)) {
        _ if left.is_null() || right.is_null() => left == right,
        _ if text_of(left) == text_of(right) => true,
        (Ok(one), Ok(other)) if left.is_number() || right.is_number() => {
            // Beyond this, two whole numbers can round to one.
            one == other && one.abs() < 9e15
        }
        _ => false,
    }
}

fn number(value: &Value) -> Result<f64> {
    let text = text_of(value);
    text.trim().parse().ok().filter(|number: &f64| number.is_finite()).ok_or_else(|| {
        Error::new(Code::Macro, format!("`{}` is not a number", shorten(&text, 40)))
            .hint("`<` and `>` need plain numbers, with no unit or separator.")
    })
}
