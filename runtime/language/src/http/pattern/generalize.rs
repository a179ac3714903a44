//! Builds a pattern that matches a request, and the same request with other ids.

use url::Url;

use super::{Match, Scope, WritePattern};
use crate::http::address::decoded;
use crate::target::quote;
use crate::{Params, Request, Template};

/// Query keys that choose an operation. Any other may hold a time, a token or what was typed.
pub(super) const OPERATION_KEYS: &[&str] = &[
    "action", "act", "cmd", "command", "do", "method", "_method", "op", "operation",
    "operationname", "task",
];
/// A longer path ends in `**`.
const MAX_PATH: usize = 1024;

/// The pattern that a recording has for `request`: relative on the site of `base`, with `*` for ids.
///
/// `field` names the body field that tells it from other writes to the same URL. It is left out if
/// it would not match for sure, as when it is repeated. A `status` counts if it means success.
pub fn generalize(
    request: &Request,
    base: &Url,
    status: Option<u16>,
    field: Option<&str>,
) -> WritePattern {
    let is_plain_method = request.method.len() <= 20
        && request.method.bytes().all(|byte| byte.is_ascii_uppercase())
        && request
            .method_override()
            .is_none_or(|other| other.eq_ignore_ascii_case(&request.method));
    let method = if is_plain_method { &request.method } else { "*" };
    let site = if request.url.origin() == base.origin() {
        String::new()
    } else {
        request.url.origin().ascii_serialization()
    };
    let place = format!("{}{}", path(&request.url), query(&request.url));
    let status = status
        .filter(|status| (200..400).contains(status))
        .map(|status| format!(" -> {}xx", status / 100));
    let pattern = |rule: &str| {
        format!("{method} {site}{place}{rule}{}", status.as_deref().unwrap_or_default())
            .parse::<WritePattern>()
            .ok()
    };
    let scope = Scope { base: Some(base), variables: &Params::new() };
    field
        .and_then(|name| pattern(&field_rule(request, name)?))
        .filter(|pattern| pattern.matches(request, scope) == Match::Yes)
        .or_else(|| pattern(""))
        .unwrap_or_else(unlistable)
}

/// For a request to where no flow can go. A wider pattern would let out other writes.
fn unlistable() -> WritePattern {
    WritePattern {
        source: "NONE *".into(),
        method: Some("NONE".into()),
        url: None,
        fields: Vec::new(),
        status: None,
    }
}

pub(super) fn path(url: &Url) -> String {
    path_with(url, "*")
}

/// The URL's path for a pattern, with `id` in the place of each id.
pub(super) fn path_with(url: &Url, id: &str) -> String {
    let mut path = String::new();
    for segment in url.path().split('/').skip(1) {
        if path.len() > MAX_PATH {
            return path + "/**";
        }
        // `;jsessionid=…` and its like change with each login.
        path += &match segment.replace('*', "%2A").split_once(';') {
            Some((name, _)) => format!("/{};*", with_ids(name, "*")),
            None => format!("/{}", with_ids(&segment.replace('*', "%2A"), id)),
        };
    }
    path
}

/// A segment or a route, with `id` in the place of each id. An extension stays.
pub(super) fn with_ids(route: &str, id: &str) -> String {
    let replace = |segment: &str| {
        let is_extension =
            |text: &str| text.len() <= 5 && text.bytes().all(|byte| byte.is_ascii_alphabetic());
        let dot = segment.rfind('.').filter(|dot| is_extension(&segment[dot + 1..]));
        let (stem, extension) = segment.split_at(dot.unwrap_or(segment.len()));
        format!("{}{extension}", if is_id(stem) { id } else { stem })
    };
    route.split('/').map(replace).collect::<Vec<_>>().join("/")
}

/// Whether this is a number, a UUID, a hash or a token, and not a word.
pub(super) fn is_id(text: &str) -> bool {
    let has = |text: &str, test: fn(&u8) -> bool| text.as_bytes().iter().any(test);
    let is_number = has(text, u8::is_ascii_digit)
        && text.bytes().all(|byte| byte.is_ascii_digit() || b"-,".contains(&byte));
    let is_hex = text.bytes().all(|byte| byte.is_ascii_hexdigit() || byte == b'-')
        && text.len() >= if has(text, u8::is_ascii_digit) { 8 } else { 16 };
    // Percent-encoded words are full of digits too.
    let text_is_encoded = text.contains('%') && !decoded(text).is_ascii();
    let is_random =
        |run: &str| run.len() >= 12 && run.bytes().filter(u8::is_ascii_digit).count() >= 2;
    let capitals = text.bytes().filter(u8::is_ascii_uppercase).count();
    let is_token = text.split(|character: char| !character.is_ascii_alphanumeric()).any(is_random)
        || (text.len() >= 20 && capitals * 4 >= text.len() && has(text, u8::is_ascii_lowercase));
    is_number || is_hex || text.len() > 200 || (is_token && !text_is_encoded)
}

fn query(url: &Url) -> String {
    let is_word = |text: &str| {
        (1..=40).contains(&text.len())
            && !is_id(text)
            && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-.".contains(&byte))
    };
    let pairs: Vec<_> = url
        .query_pairs()
        .filter(|(key, _)| OPERATION_KEYS.contains(&&*key.to_ascii_lowercase()))
        .collect();
    let is_single = |key: &str| pairs.iter().filter(|(other, _)| other == key).count() == 1;
    let kept = pairs.iter().take(8).filter(|(key, value)| is_word(value) && is_single(key));
    kept.enumerate()
        .map(|(index, (key, value))| format!("{}{key}={value}", if index == 0 { '?' } else { '&' }))
        .collect()
}

pub(super) fn field_rule(request: &Request, name: &str) -> Option<String> {
    if name.contains(|character: char| character.is_whitespace() || matches!(character, '=' | '!'))
    {
        return None;
    }
    let Some(value) = request.fields()?.get(name).next() else { return Some(format!(" !{name}")) };
    Some(format!(" {name}={}", literal(value.text()?)))
}

/// A field's or a header's value as a pattern writes it.
pub(super) fn literal(value: &str) -> String {
    let is_bare = !value.is_empty()
        && value
            .chars()
            .all(|character| character.is_alphanumeric() || "_-./:@".contains(character));
    if is_bare { value.to_owned() } else { quote(&Template::literal(value).to_string()) }
}
