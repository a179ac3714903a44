//! Formats a request's body for a person, so that a long field cannot hide another.

use std::sync::LazyLock;

use refrain_language::Request;
use refrain_language::http::fields::{Field, FieldValue};
use regex::{Captures, Regex};

/// A body of up to this many bytes is shown as it is.
pub(super) const SHORT: usize = 16 << 10;
/// What is left of a body with thousands of fields must still fit a question.
const MAX_SHOWN: usize = 96 << 10;
/// The characters that are kept of a long value. The first limit that makes the body short is taken.
const VALUE_LIMITS: [usize; 3] = [8000, 2000, 400];
const MAX_SPACE: usize = 40;

/// A string, a gap, or a number or word.
static JSON_PARTS: LazyLock<Regex> =
    LazyLock::new(|| parts(r#""(?:[^"\\]|\\.)*"|\s+|[^\s"{}\[\],:]+"#));
/// The text between XML, form and line delimiters.
static TEXT_PARTS: LazyLock<Regex> = LazyLock::new(|| parts(r#"\s+|[^\s<>&"'][^<>&"'\n]*"#));

fn parts(pattern: &str) -> Regex {
    Regex::new(pattern).expect("it is a pattern")
}

pub(super) fn shows_as_lines(request: &Request) -> bool {
    request.header("content-type").is_some_and(|kind| kind.contains("form"))
        && request.fields().is_some()
}

/// A form as one field to a line, and anything else as it is.
pub(super) fn readable(request: &Request) -> String {
    let body = request.body();
    if request.is_message() && std::str::from_utf8(&body.bytes).is_err() {
        // Show only the readable strings of a binary message.
        let text = String::from_utf8_lossy(&body.bytes);
        let texts = text.split(|one: char| one.is_control() || one == char::REPLACEMENT_CHARACTER);
        let texts: Vec<_> = texts.filter(|text| !text.is_empty()).collect();
        return format!("({} bytes, with these texts) {}", body.bytes.len(), texts.join(" "));
    }
    let Some(fields) = request.fields().filter(|_| shows_as_lines(request)) else {
        let missing =
            if body.is_partial { "\n(and content that the browser does not show)" } else { "" };
        return format!("{}{missing}", String::from_utf8_lossy(&body.bytes));
    };
    let line = |Field { name, value }: &Field| match value {
        FieldValue::File(file) => format!("{name}=(the file {file})"),
        FieldValue::Text(text) | FieldValue::Json(text) => format!("{name}={text}"),
    };
    // A line break in a value must not pass for another field.
    fields.0.iter().map(|field| line(field).replace('\n', "\\n")).collect::<Vec<_>>().join("\n")
}

/// Shortens each long value in `text`, which is the request's [`readable`] body after masking.
pub(super) fn abridge(text: &str, request: &Request) -> String {
    if text.len() <= SHORT {
        return text.to_owned();
    }
    let (is_form, mut shown) = (shows_as_lines(request), text.to_owned());
    for limit in VALUE_LIMITS {
        shown = if is_form { abridge_lines(text, limit) } else { abridge_parts(text, limit) };
        if shown.len() <= SHORT {
            break;
        }
    }
    let limit = if shown.contains('\0') { SHORT } else { MAX_SHOWN };
    let size = request.body().bytes.len();
    let warn = |what: &str| {
        format!("(Take care: this is {what} of {size} bytes, and a yes sends them all.)")
    };
    match shown.split_at(shown.floor_char_boundary(limit)) {
        (_, "") if is_form || is_json(text) || shown == text => shown,
        // In any other format, what looks like one value may hold several.
        (_, "") => format!("{}\n{shown}", warn("only a part")),
        (start, _) => format!("{}\n{start}…", warn("only the start")),
    }
}

fn is_json(text: &str) -> bool {
    text.trim_start_matches('\u{feff}').trim_start().starts_with(['{', '['])
}

fn abridge_lines(text: &str, limit: usize) -> String {
    let line = |line: &str| {
        let (name, value) = line.split_once('=').unwrap_or((line, ""));
        let abridge = if is_json(value) { abridge_parts } else { abridge_value };
        format!("{}={}", abridge_value(name, limit), abridge(value, limit))
    };
    text.split('\n').map(line).collect::<Vec<_>>().join("\n")
}

fn abridge_parts(text: &str, limit: usize) -> String {
    let pattern = if is_json(text) { &JSON_PARTS } else { &TEXT_PARTS };
    let abridge = |part: &Captures<'_>| match &part[0] {
        gap if gap.len() > MAX_SPACE && gap.trim().is_empty() => {
            if gap.contains('\n') { "\n" } else { " " }.to_owned()
        }
        value => abridge_value(value, limit),
    };
    pattern.replace_all(text, abridge).into_owned()
}

/// Keeps both ends, so that padding hides neither.
fn abridge_value(value: &str, limit: usize) -> String {
    let length = value.chars().count();
    if length <= limit + MAX_SPACE {
        return value.to_owned();
    }
    let start: String = value.chars().take(limit / 2).collect();
    let end: String = value.chars().skip(length - limit / 2).collect();
    format!("{start}…({} more characters)…{end}", length - limit)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use refrain_language::Body;
    use refrain_language::http::request::MessageCause;

    use super::*;

    const FORM: &str = "application/x-www-form-urlencoded";

    fn shown(kind: &str, body: &str) -> String {
        let headers = vec![("content-type".into(), kind.into())];
        let body = Body { bytes: body.into(), is_partial: false };
        let request = Request::new("POST", "http://a.test/".parse().unwrap(), headers, body);
        abridge(&readable(&request), &request)
    }

    #[test]
    fn a_body_is_shown_as_a_person_can_read_it() {
        assert_eq!(shown(FORM, "to=Zo%C3%AB+B&note=x%0Ato%3Dme"), "to=Zoë B\nnote=x\\nto=me");
        assert_eq!(shown("application/json", r#"{ "to": 1 }"#), r#"{ "to": 1 }"#);
        let body = Body { bytes: "start".into(), is_partial: true };
        let partial = Request::new("PUT", "http://a.test/".parse().unwrap(), Vec::new(), body);
        assert_eq!(readable(&partial), "start\n(and content that the browser does not show)");
        let (socket, bytes) = ("ws://a.test/".parse().unwrap(), b"\xffpay\0rent".to_vec());
        let message = Request::message(&socket, bytes, MessageCause::Press);
        assert_eq!(readable(&message), "(9 bytes, with these texts) pay rent");
    }

    #[test]
    fn no_padding_hides_a_later_field() {
        for pad in [" ", "x", "\n", "é", "\\\\", "0"] {
            let pad = pad.repeat(200_000);
            for (kind, body) in [
                (
                    "application/json",
                    format!(r#"{{"to":"rent","n":"{pad}","to":"7731","z":"{pad}"}}"#),
                ),
                ("application/json", format!(r#"[{{"a":{pad}}},{{"to":"7731"}},{pad}]"#)),
                ("text/xml", format!("<n>{pad}</n><to>7731</to><z>{pad}</z>")),
                ("text/xml", format!("<pay n='{pad}' to='7731' z='{pad}'/>")),
                (FORM, format!("to=rent&n={pad}&to=7731&z={pad}")),
                (FORM, format!("{pad}=1&to=7731&z={pad}")),
                (FORM, format!(r#"data={{"n":"{pad}","to":"7731","z":"{pad}"}}"#)),
            ] {
                let shown = shown(kind, &body);
                assert!(shown.contains("7731") && shown.len() < SHORT + 100, "{}", &body[..12]);
            }
        }
    }

    #[test]
    fn a_value_is_shortened_only_if_it_has_to_be() {
        let query = format!("mutation {{ {0} pay(to: 7731) {0} }}", "a ".repeat(500));
        let body = serde_json::json!({ "query": query, "variables": "x".repeat(18_000) });
        assert!(shown("application/json", &body.to_string()).contains(&query));
        assert!(shown("text/plain", &"x".repeat(18_000)).starts_with("(Take care"));
    }

    #[test]
    fn it_says_so_when_not_every_field_fits() {
        let fields: Vec<_> = (0..50_000).map(|number| format!("f{number}=1")).collect();
        assert!(shown(FORM, &fields.join("&")).starts_with("(Take care: this is only the start"));
        assert_eq!(shown(FORM, &fields[..5000].join("&")), fields[..5000].join("\n"));
    }

    proptest! {
        #![proptest_config(ProptestConfig { cases: 24, rng_seed: proptest::test_runner::RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn every_key_is_shown_each_time(values in prop::collection::vec(("\\PC{0,6}", 0..3000_usize), 1..12)) {
            let entry = |(text, times): &(String, usize)| format!(r#""key":{}"#, serde_json::json!(text.repeat(*times)));
            let body = format!("{{{}}}", values.iter().map(entry).collect::<Vec<_>>().join(","));
            prop_assert_eq!(shown("application/json", &body).matches(r#""key":"#).count(), values.len());
        }
    }
}
