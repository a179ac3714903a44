//! Compares a request with a write pattern.

use url::Url;

use super::generalize::with_ids;
use super::{FieldRule, ID, Segment, Text, UrlPattern, WritePattern};
use crate::http::address::decoded;
use crate::template::text_of;
use crate::{Params, Request};

/// How well a request matches. Allowing a write takes `Yes`, and escaping a gate takes `No`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Match {
    No,
    /// A server could read the request either way.
    Unsure,
    Yes,
}

/// What a pattern's relative URLs and variables refer to.
#[derive(Clone, Copy)]
pub struct Scope<'a> {
    pub base: Option<&'a Url>,
    /// A variable that is missing here matches any value, but never with `Yes`.
    pub variables: &'a Params,
}

impl Match {
    fn of(is_match: bool) -> Self {
        if is_match { Self::Yes } else { Self::No }
    }
}

impl WritePattern {
    /// A batch fits for sure only as a whole. Judge its [calls](Request::calls) to let it out.
    pub fn matches(&self, request: &Request, scope: Scope<'_>) -> Match {
        let whole = self.matches_call(request, scope);
        let calls = request.batch().iter().map(|call| self.matches_call(call, scope));
        match calls.max() {
            // A bare list has no fields, so as a whole it is unsure of every rule for one.
            Some(best) if whole != Match::Yes && request.fields().is_none() => {
                best.min(Match::Unsure)
            }
            best => whole.max(best.unwrap_or(Match::No).min(Match::Unsure)),
        }
    }

    /// Whether no server could take the request's path for this one.
    pub fn excludes_path(&self, url: &Url, scope: Scope<'_>) -> bool {
        let path = url.path().strip_prefix('/').unwrap_or_default();
        self.url.as_ref().is_some_and(|address| address.matches_path(path, scope) == Match::No)
    }

    fn matches_call(&self, request: &Request, scope: Scope<'_>) -> Match {
        let method = match (&self.method, request.method_override()) {
            _ if self.is_for_messages() => Match::of(request.is_message()),
            (None, _) => Match::of(!request.has_safe_method()),
            (Some(method), None)
                if *method != request.method && request.has_method_field(method) =>
            {
                Match::Unsure
            }
            (Some(method), None) => Match::of(*method == request.method),
            (Some(method), Some(other)) if other.eq_ignore_ascii_case(method) => {
                Match::of(*method == request.method).max(Match::Unsure)
            }
            (Some(method), Some(_)) => Match::of(*method == request.method).min(Match::Unsure),
        };
        if method == Match::No {
            return Match::No;
        }
        let address =
            self.url.as_ref().map_or(Match::Yes, |address| address.matches(&request.url, scope));
        if address == Match::No {
            return Match::No;
        }
        self.fields
            .iter()
            .map(|rule| rule.matches(request, scope))
            .fold(method.min(address), Match::min)
    }

    /// The pattern as written, with the variables that have values filled in for a person to read.
    pub fn display_with(&self, variables: &Params) -> String {
        self.variables().fold(self.source.clone(), |text, name| match variables.get(name) {
            Some(value) => text.replace(&format!("${{{name}}}"), &text_of(value)),
            None => text,
        })
    }
}

impl UrlPattern {
    fn matches(&self, url: &Url, scope: Scope<'_>) -> Match {
        let on_site = match &self.site {
            Some(site) => site.matches(url),
            None => scope.base.is_some_and(|base| base.origin() == url.origin()),
        };
        if !on_site {
            return Match::No;
        }
        let query = self.query.iter().map(|(key, text)| {
            let values: Vec<_> =
                url.query_pairs().filter(|(name, _)| name == key).map(|(_, value)| value).collect();
            text.matches_one_of(values.iter().map(|value| Some(&**value)), scope)
        });
        query.fold(
            self.matches_path(url.path().strip_prefix('/').unwrap_or_default(), scope),
            Match::min,
        )
    }

    fn matches_path(&self, path: &str, scope: Scope<'_>) -> Match {
        let segments: Vec<_> = path.split('/').map(decoded).collect();
        let climbs =
            segments.iter().any(|segment| segment.split(['/', '\\', ';']).any(|part| part == ".."));
        let exact = walk(self.segments.iter(), &segments, |text, segment| {
            text.matches(segment, scope, false)
        });
        if climbs {
            return Match::Unsure;
        }
        // Many servers ignore case, doubled and trailing slashes, encoded ones and `;parameters`.
        let loosely = || {
            let path = decoded(path);
            let parts = path
                .split('/')
                .filter_map(|part| part.split(';').next())
                .filter(|part| !part.is_empty());
            let own = self
                .segments
                .iter()
                .filter(|segment| !matches!(segment, Segment::One(text) if text.is_empty()));
            walk(own, &parts.map(str::to_owned).collect::<Vec<_>>(), |text, segment| {
                text.matches(segment, scope, true)
            })
        };
        if exact == Match::No { loosely().min(Match::Unsure) } else { exact }
    }
}

/// Matches segments in time proportional to the product of the two lengths, whatever `**` there is.
fn walk<'a>(
    pattern: impl Iterator<Item = &'a Segment>,
    path: &[String],
    one: impl Fn(&Text, &str) -> Match,
) -> Match {
    let mut reached = vec![Match::No; path.len() + 1];
    reached[0] = Match::Yes;
    for segment in pattern {
        match segment {
            Segment::Many => (1..reached.len())
                .for_each(|index| reached[index] = reached[index].max(reached[index - 1])),
            Segment::One(text) => {
                for (index, part) in path.iter().enumerate().rev() {
                    // A star needs a non-empty segment, so it does not match the end of `/a/`.
                    let is_possible = reached[index] != Match::No
                        && (!part.is_empty() || text.between_stars.len() == 1);
                    reached[index + 1] =
                        if is_possible { reached[index].min(one(text, part)) } else { Match::No };
                }
                reached[0] = Match::No;
            }
        }
    }
    reached[path.len()]
}

impl FieldRule {
    fn matches(&self, request: &Request, scope: Scope<'_>) -> Match {
        let (name, text) = match self {
            Self::Header(name, text) => {
                let own = request.headers.iter().filter(|(key, _)| key.eq_ignore_ascii_case(name));
                return text.matches_one_of(own.map(|(_, value)| Some(value.as_str())), scope);
            }
            Self::Equals(name, text) => (name, Some(text)),
            Self::Absent(name) => (name, None),
        };
        let Some(fields) = request.fields() else {
            let operations = (name == "operation").then(|| request.xml_operations()).flatten();
            return text.zip(operations).map_or(Match::Unsure, |(text, operations)| {
                text.matches_one_of(operations.iter().map(|own| Some(own.as_str())), scope)
            });
        };
        let in_body = match text {
            Some(text) => text.matches_one_of(fields.get(name).map(|value| value.text()), scope),
            None => Match::of(fields.get(name).next().is_none()),
        };
        // Servers often merge the query into the form, and some ignore case or a `[]` in names.
        let is_alias = |other: &str| {
            other.split('[').next().is_some_and(|stem| stem.eq_ignore_ascii_case(name))
        };
        let differs = |value: &str| !fields.get(name).any(|own| own.text() == Some(value));
        let is_shadowed = request
            .url
            .query_pairs()
            .any(|(key, value)| (key == *name || is_alias(&key)) && differs(&value))
            || fields.0.iter().any(|field| field.name != *name && is_alias(&field.name));
        // What lies in a list or a deep object was not read, so it is not known to be missing.
        let is_unread = fields.get(name).next().is_none()
            && name.match_indices('.').any(|(end, _)| {
                let stem = &name[..=end];
                fields.get(&name[..end]).next().is_some()
                    && !fields.0.iter().any(|field| field.name.starts_with(stem))
            });
        if is_shadowed || is_unread { Match::Unsure } else { in_body }
    }
}

impl Text {
    fn is_empty(&self) -> bool {
        matches!(&self.between_stars[..], [only] if only.as_literal() == Some(""))
    }

    /// Matches the values of one key. `None` is a value that is not text.
    fn matches_one_of<'a>(
        &self,
        mut values: impl Iterator<Item = Option<&'a str>>,
        scope: Scope<'_>,
    ) -> Match {
        match (values.next(), values.next()) {
            (None, _) => Match::No,
            (Some(Some(value)), None) => self.matches(value, scope, false),
            _ => Match::Unsure,
        }
    }

    fn matches(&self, text: &str, scope: Scope<'_>, ignore_case: bool) -> Match {
        let fold = |text: &str| if ignore_case { text.to_lowercase() } else { text.to_owned() };
        let mut best = Match::Yes;
        let mut pieces = Vec::new();
        for template in &self.between_stars {
            let mut piece = String::new();
            for (index, literal) in template.literals().iter().enumerate() {
                piece.push_str(&if self.is_percent_encoded {
                    decoded(literal)
                } else {
                    literal.clone()
                });
                match template.names().get(index).map(|name| scope.variables.get(name)) {
                    Some(Some(value)) => piece.push_str(&text_of(value)),
                    Some(None) => {
                        best = Match::Unsure;
                        pieces.push(fold(&std::mem::take(&mut piece)));
                    }
                    None => {}
                }
            }
            pieces.push(fold(&piece));
        }
        let text = if self.has_id { &with_ids(text, ID) } else { text };
        let word = text.trim_end_matches(|one: char| one.is_ascii_digit());
        let text = if self.ends_in_number && word != text { &format!("{word}{ID}") } else { text };
        best.min(Match::of(spans(&pieces, &fold(text))))
    }
}

/// Whether `text` is the pieces in order, with anything between them.
fn spans(pieces: &[String], text: &str) -> bool {
    match pieces {
        [] => false,
        [only] => only == text,
        [first, middle @ .., last] => {
            let inner = text.strip_prefix(first).and_then(|rest| rest.strip_suffix(last));
            inner
                .and_then(|inner| {
                    middle.iter().try_fold(inner, |rest, piece| Some(rest.split_once(piece)?.1))
                })
                .is_some()
        }
    }
}
