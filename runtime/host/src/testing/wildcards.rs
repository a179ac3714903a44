//! Compares JSON in which `{{any}}` stands for any value, or for any part of a text.

use refrain_language::Value;

const ANY: &str = "{{any}}";
const DELIMITERS: &str = "\"'<>&,;(){}[]?|";

pub(super) fn fits(expected: &Value, actual: &Value) -> bool {
    reconcile(expected, actual) == *expected
}

/// `actual`, with each part that fits spelt as it is in `expected`.
pub(super) fn reconcile(expected: &Value, actual: &Value) -> Value {
    match (expected, actual) {
        (Value::String(pattern), _) if pattern == ANY => expected.clone(),
        (Value::String(pattern), Value::String(text)) if matches(pattern, text) => expected.clone(),
        (Value::Array(patterns), Value::Array(items)) => {
            let item = |(index, item): (usize, &Value)| {
                patterns.get(index).map_or(item.clone(), |pattern| reconcile(pattern, item))
            };
            items.iter().enumerate().map(item).collect()
        }
        (Value::Object(patterns), Value::Object(fields)) => {
            let known = patterns
                .iter()
                .filter_map(|(key, pattern)| Some((key, reconcile(pattern, fields.get(key)?))));
            let new = fields.iter().filter(|(key, _)| !patterns.contains_key(*key));
            known.chain(new.map(|(key, field)| (key, field.clone()))).collect()
        }
        _ => actual.clone(),
    }
}

fn matches(pattern: &str, text: &str) -> bool {
    let Some((first, rest)) = pattern.split_once(ANY) else { return pattern == text };
    let (middle, last) = rest.rsplit_once(ANY).unwrap_or(("", rest));
    let inner = text.strip_prefix(first).and_then(|text| text.strip_suffix(last));
    let found = inner.and_then(|inner| {
        middle.split(ANY).try_fold(inner, |rest, part| Some(rest.split_once(part)?.1))
    });
    found.is_some()
}

/// Puts wildcards for the values and words that differ, and adds their paths to `changed`. A field
/// or an item that only one side has is left to fail.
pub(super) fn generalize(
    expected: &mut Value,
    actual: &Value,
    path: &str,
    changed: &mut Vec<String>,
) {
    match (expected, actual) {
        (Value::Array(patterns), Value::Array(items)) if patterns.len() == items.len() => {
            for (index, (pattern, item)) in patterns.iter_mut().zip(items).enumerate() {
                generalize(pattern, item, &format!("{path}.{index}"), changed);
            }
        }
        (Value::Object(patterns), Value::Object(fields)) => {
            for (key, pattern) in patterns {
                if let Some(field) = fields.get(key) {
                    generalize(pattern, field, &format!("{path}.{key}"), changed);
                }
            }
        }
        (expected, _) if fits(expected, actual) => {}
        (Value::String(pattern), Value::String(text)) => {
            *pattern = common_words(pattern, text);
            changed.push(path.trim_start_matches('.').to_owned());
        }
        (number @ Value::Number(_), Value::Number(_)) => {
            *number = ANY.into();
            changed.push(path.trim_start_matches('.').to_owned());
        }
        _ => {}
    }
}

fn common_words(pattern: &str, text: &str) -> String {
    // Elsewhere a slash may be a random character of base64.
    let is_address = text.contains(" /") || text.contains("://") || text.starts_with('/');
    let (own, other) = (words(pattern, is_address), words(text, is_address));
    if own.len() == other.len() {
        return own
            .iter()
            .zip(&other)
            .map(|(own, other)| if own == other { *own } else { ANY })
            .collect();
    }
    let start = own.iter().zip(&other).take_while(|(own, other)| own == other).count();
    let ends = own[start..].iter().rev().zip(other[start..].iter().rev());
    let end = own.len() - ends.take_while(|(own, other)| own == other).count();
    [own[..start].concat(), own[end..].concat()].join(ANY)
}

/// Each word, each delimiter and each wildcard.
fn words(mut text: &str, is_address: bool) -> Vec<&str> {
    let is_delimiter =
        |one: char| one.is_whitespace() || DELIMITERS.contains(one) || (is_address && one == '/');
    let mut words = Vec::new();
    while let Some(first) = text.chars().next() {
        let length = match text.find(is_delimiter) {
            _ if text.starts_with(ANY) => ANY.len(),
            Some(0) => first.len_utf8(),
            end => end.unwrap_or(text.len()),
        };
        words.push(&text[..length]);
        text = &text[length..];
    }
    words
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use serde_json::json;

    use super::*;

    #[test]
    fn only_what_differs_is_left_out() {
        let sent = |id: &str, at: u64, price: &str| json!({ "to": format!("PUT /a/{id}/b"), "at": at, "xml": format!("<id>{id}</id><p>{price}</p>") });
        let (mut expected, mut changed) = (sent("x-1", 1, "10"), Vec::new());
        generalize(&mut expected, &sent("y-2", 2, "10"), "", &mut changed);
        assert_eq!(changed, ["to", "at", "xml"]);
        assert_eq!(expected["xml"], "<id>{{any}}</id><p>10</p>");
        assert_eq!(expected["to"], "PUT /a/{{any}}/b");
        assert!(fits(&expected, &sent("z", 3, "10")));
        assert!(!fits(&expected, &sent("z", 3, "0")));
    }

    #[test]
    fn a_field_that_is_new_or_gone_never_fits() {
        for (expected, actual) in [
            (json!({ "a": ANY }), json!({})),
            (json!({}), json!({ "a": 1 })),
            (json!([1]), json!([1, 1])),
            (json!("ab{{any}}bc"), json!("abc")),
        ] {
            assert!(!fits(&expected, &actual), "{expected} {actual}");
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn a_generalized_text_fits_both(one in "[ab é/{}<]{0,12}", other in "[ab é/{}<]{0,12}") {
            let pattern = common_words(&one, &other);
            prop_assert!(matches(&pattern, &one) && matches(&pattern, &other), "{}", pattern);
        }
    }
}
