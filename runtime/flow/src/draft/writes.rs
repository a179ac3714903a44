//! The pattern for each write, with the body fields that tell it from others to the same URL.

use std::collections::HashMap;
use std::fmt::{self, Display};

use url::Url;

use super::names::has_word;
use super::{Observed, ObservedWrite};
use crate::Request;
use crate::pattern::generalize;

/// Fields that choose what a request does.
const OPERATION_FIELDS: &[&str] = &[
    "action",
    "_action",
    "_method",
    "method",
    "op",
    "operation",
    "operationname",
    "cmd",
    "command",
    "do",
    "intent",
];
/// Words in a field that turns a preview into the real thing.
const CONFIRMING: &[&str] =
    &["yes", "confirm", "confirmed", "commit", "final", "force", "delete", "submit", "post"];
/// How many other writes to one URL a write is compared with.
const MAX_RIVALS: usize = 50;

/// A write pattern in parts.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Shape {
    pub method: String,
    /// Empty on the site of `base`.
    pub site: String,
    pub path: String,
    /// The query and the field rules, each with what goes before it.
    pub conditions: String,
    /// The value of the field that chooses the operation.
    pub operation: Option<String>,
    pub status: Option<String>,
}

/// The shape of each write, without a status.
pub(super) fn shapes(observed: &Observed, writes: &[&ObservedWrite]) -> Vec<Shape> {
    let mut shapes: Vec<_> = writes.iter().map(|write| shape(observed, &write.request)).collect();
    let mut groups: HashMap<Shape, Vec<usize>> = HashMap::new();
    for (index, shape) in shapes.iter().enumerate() {
        groups.entry(shape.clone()).or_default().push(index);
    }
    for group in groups.values() {
        let step = |index: &usize| observed.step_at(writes[*index].at);
        if group.iter().all(|index| step(index) == step(&group[0])) {
            continue;
        }
        let rivals: Vec<_> =
            group.iter().take(MAX_RIVALS).map(|index| &writes[*index].request).collect();
        let Some(field) = telling_field(observed, &rivals) else { continue };
        for index in group {
            shapes[*index].conditions +=
                &rule(observed, &writes[*index].request, field).unwrap_or_default();
        }
    }
    shapes
}

fn shape(observed: &Observed, request: &Request) -> Shape {
    let general = generalize(request, &observed.start, None, None).to_string();
    let (method, url) = general.split_once(' ').unwrap_or((&general, ""));
    let (address, query) = url.split_at(url.find('?').unwrap_or(url.len()));
    let site = site_of(&request.url, &observed.start);
    let path = address.strip_prefix(&site).unwrap_or(address);
    let mut shape = Shape {
        method: method.to_owned(),
        path: observed.secrets.clean_path(path),
        site,
        conditions: if observed.secrets.are_in(query) { String::new() } else { query.to_owned() },
        operation: None,
        status: None,
    };
    let is_operation = |name: &str| OPERATION_FIELDS.contains(&name.to_ascii_lowercase().as_str());
    for (name, value) in
        word_fields(observed, request).filter(|(name, _)| is_operation(name)).take(2)
    {
        if let Some(rule) = rule(observed, request, name) {
            shape.conditions += &rule;
            shape.operation.get_or_insert(value.to_owned());
        }
    }
    shape
}

fn site_of(url: &Url, base: &Url) -> String {
    if url.origin() == base.origin() { String::new() } else { url.origin().ascii_serialization() }
}

/// The fields whose values are the site's own words: no id, token or typed text.
fn word_fields<'a>(
    observed: &'a Observed,
    request: &'a Request,
) -> impl Iterator<Item = (&'a str, &'a str)> {
    let is_word = |value: &str| {
        let has_digits = value.bytes().filter(u8::is_ascii_digit).count() > 1;
        (1..=40).contains(&value.len())
            && !has_digits
            && value
                .chars()
                .all(|character| character.is_alphanumeric() || " _-./:".contains(character))
            && !observed.steps.iter().any(|step| step.typed() == Some(value))
    };
    let fields = request.fields().into_iter().flat_map(|fields| fields.0.iter().take(200));
    fields.filter_map(move |field| {
        Some((field.name.as_str(), field.value.text().filter(|value| is_word(value))?))
    })
}

/// A field that some of these requests have, always with one value, and the others lack.
fn telling_field<'a>(observed: &'a Observed, rivals: &[&'a Request]) -> Option<&'a str> {
    let tells = |(name, value): &(&str, &str)| {
        let values =
            || rivals.iter().map(|rival| rival.fields().map(|fields| fields.get(name).next()));
        let is_same_or_absent = values().all(|other| {
            other.is_some_and(|other| other.is_none_or(|other| other.text() == Some(value)))
        });
        is_same_or_absent && values().any(|other| other == Some(None))
    };
    let candidates = rivals.iter().flat_map(|rival| word_fields(observed, rival)).filter(tells);
    let doubt = |(name, value): &(&str, &str)| {
        let confirms = has_word(name, CONFIRMING) || has_word(value, CONFIRMING);
        (!confirms, value.starts_with(|first: char| first.is_ascii_digit()))
    };
    // A lone digit is as likely to be an id as a flag, and a nested field is part of what is saved.
    let is_flag = |field: &(&str, &str)| match doubt(field) {
        (true, is_digit) => !is_digit && !field.0.contains('.'),
        (false, _) => field.0.matches('.').count() <= 1,
    };
    candidates.filter(is_flag).min_by_key(doubt).map(|(name, _)| name)
}

/// ` name=value` or ` !name`, if that matches the request for sure.
fn rule(observed: &Observed, request: &Request, field: &str) -> Option<String> {
    let [plain, ruled] = [None, Some(field)]
        .map(|field| generalize(request, &observed.start, None, field).to_string());
    let rule = ruled.strip_prefix(&plain)?;
    (!rule.is_empty() && !observed.secrets.are_in(rule)).then(|| rule.to_owned())
}

/// The status that a replay should expect.
pub(super) fn expected_status(write: &ObservedWrite) -> Option<String> {
    match write.answer?.0 {
        // The same write goes on, and its last answer is the one that counts.
        307 | 308 => None,
        status @ 200..400 => Some(format!("{}xx", status / 100)),
        status => Some(status.to_string()),
    }
}

impl Display for Shape {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{} {}{}{}", self.method, self.site, self.path, self.conditions)?;
        self.status.iter().try_for_each(|status| write!(formatter, " -> {status}"))
    }
}
