//! Takes a part of a text by a regular expression, in time that is linear in the text.

use regex::{Regex, RegexBuilder};

use crate::template::text_of;
use crate::{Code, Error, Result, Value, shorten};

const MAX_PATTERN: usize = 1000;
const MAX_COMPILED: usize = 4 << 20;
const MAX_TEXT: usize = 1 << 20;

pub(crate) fn compile(pattern: &str) -> Result<Regex> {
    let invalid = |why: &str| {
        let message = format!("`{}` is not a valid pattern: {why}", shorten(pattern, 60));
        Error::new(Code::Macro, message).hint(
            "Write a regular expression in single quotes, as in `'Order (\\d+)'`. It has no variables, look-around or backreferences.",
        )
    };
    if pattern.len() > MAX_PATTERN {
        return Err(invalid(&format!("it has more than {MAX_PATTERN} bytes")));
    }
    RegexBuilder::new(pattern).size_limit(MAX_COMPILED).build().map_err(|error| {
        invalid(error.to_string().lines().last().unwrap_or_default().trim_start_matches("error: "))
    })
}

/// Of the first match: a record of its named groups, or else its first group that took part, or
/// else all of it.
pub fn extract(value: &Value, pattern: &str, is_optional: bool) -> Result<Value> {
    let (regex, text) = (compile(pattern)?, text_of(value));
    if text.len() > MAX_TEXT {
        let message = format!("a pattern is matched against at most {} MB", MAX_TEXT >> 20);
        return Err(Error::new(Code::Macro, message).hint("Read a smaller part of the page."));
    }
    let Some(found) = regex.captures(&text).filter(|_| !value.is_null()) else {
        let message =
            format!("nothing in `{}` matches `{}`", shorten(&text, 100), shorten(pattern, 60));
        let error =
            Error::new(Code::Expect, message).hint("If it may be missing, add `optional: true`.");
        return if is_optional { Ok(Value::Null) } else { Err(error) };
    };
    let text = |part: Option<regex::Match<'_>>| Value::from(part.map(|part| part.as_str()));
    let mut names = regex.capture_names().flatten().peekable();
    Ok(match (names.peek(), found.len()) {
        (Some(_), _) => names.map(|name| (name, text(found.name(name)))).collect(),
        (None, 1) => text(found.get(0)),
        (None, _) => text(found.iter().skip(1).flatten().next()),
    })
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn groups_choose_the_part() {
        let text = json!("Order #417 of 2 items, €12.50");
        for (pattern, wanted) in [
            (r"\d+", json!("417")),
            (r"€([\d.]+)", json!("12.50")),
            (r"no\. (\d+)|#(\d+)", json!("417")),
            (
                r"#(?<id>\d+) of (?<count>\d+)(?<rest>!)?",
                json!({ "id": "417", "count": "2", "rest": null }),
            ),
        ] {
            assert_eq!(extract(&text, pattern, false), Ok(wanted), "{pattern}");
        }
        assert_eq!(extract(&text, "Invoice", true), Ok(Value::Null));
        assert_eq!(extract(&text, "Invoice", false).unwrap_err().code, Code::Expect);
        assert_eq!(extract(&Value::Null, "null", false).unwrap_err().code, Code::Expect);
        assert_eq!(extract(&text, "(", true).unwrap_err().code, Code::Macro);
    }

    #[test]
    fn a_pattern_that_would_backtrack_for_ever_ends() {
        assert_eq!(extract(&json!("a".repeat(100_000)), "^(a+)+b", true), Ok(Value::Null));
    }
}
