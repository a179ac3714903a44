//! The terms of a signature's pattern. Each tests one key of a call's query, headers or body.

use super::ID;
use super::generalize::{is_id, with_ids};
use crate::Request;
use crate::http::fields::is_password_name;
use crate::http::vocabulary::{self, has_word, is_naming_field, is_narrowing_field, is_route};

pub(super) const MAX_KEYS: usize = 200;
const MAX_NAME: usize = 120;
const MAX_WORD: usize = 40;
const TOKEN_KEYS: &[&str] = &["csrf", "nonce", "sesskey", "token", "xsrf"];

/// A key that a request must have or lack.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Term {
    pub location: Location,
    pub key: String,
    pub value: Expected,
    /// It names the operation, as opposed to only narrowing the match.
    pub is_name: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Location {
    Query,
    Header,
    Field,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Expected {
    Text(String),
    Any,
    Absent,
}

impl Term {
    /// Each key of the call with its value, the headers first.
    pub fn all_of(call: &Request) -> Vec<Self> {
        let term = |location, key: &str, value: &str, is_name| Self {
            location,
            key: key.to_owned(),
            value: Expected::Text(value.to_owned()),
            is_name,
        };
        let mut terms = Vec::new();
        for line in call.own_headers() {
            let (name, value) = line.split_once(": ").unwrap_or_default();
            let is_name = vocabulary::is_naming_header(name);
            terms.extend((value != "…").then(|| term(Location::Header, name, value, is_name)));
        }
        for (key, value) in call.url.query_pairs().filter(|_| !call.is_message()).take(MAX_KEYS) {
            terms.push(match is_route(&key, &value) {
                true => term(Location::Query, &key, &with_ids(&value, ID), true),
                // A form's action may be the key itself, as in `?/delete`.
                false => term(
                    Location::Query,
                    &key,
                    &value,
                    is_naming_field(&key) || key.starts_with('/'),
                ),
            });
        }
        for operation in call.xml_operations().into_iter().flatten().take(MAX_KEYS) {
            terms.push(term(Location::Field, "operation", &operation, true));
        }
        let mut awaits_event = call.is_message();
        for (index, field) in call.fields().into_iter().flat_map(|fields| &fields.0).enumerate() {
            let (key, text) = (field.name.as_str(), field.value.text().unwrap_or("\n"));
            let mut own = term(
                Location::Field,
                key,
                &crate::shorten(text, MAX_NAME + 1),
                is_naming_field(key),
            );
            // A message is named by its type, or by the first word of its list.
            if call.is_message() && own.is_word() {
                let is_position = key.parse::<u8>().is_ok() && !text.contains(':');
                own.is_name |=
                    is_narrowing_field(key) || (is_position && std::mem::take(&mut awaits_event));
            }
            terms.extend((index < MAX_KEYS || own.is_name).then_some(own));
        }
        terms
    }

    pub fn text(&self) -> &str {
        if let Expected::Text(text) = &self.value { text } else { "" }
    }

    pub(super) fn name(&self) -> &str {
        if self.key.starts_with('/') { &self.key } else { self.text() }
    }

    pub(super) fn verb(&self) -> (&str, bool) {
        let name = self.name().trim_matches('"');
        match self.location == Location::Query && is_route(&self.key, name) {
            true => path_verb(name),
            false => (name.rsplit(['.', '/', ':', '#']).next().unwrap_or_default(), true),
        }
    }

    /// Its value is an HTTP method, and so names no operation.
    pub(super) fn is_method(&self) -> bool {
        self.key == "_method"
            || matches!(self.text(), "GET" | "POST" | "PUT" | "PATCH" | "DELETE")
            || (self.location == Location::Header && self.key.contains("-method"))
    }

    /// Whether its value is one of the site's own words, and no id, flag, token or prose.
    pub fn is_word(&self) -> bool {
        let text = self.text();
        (2..=MAX_WORD).contains(&text.len())
            && text.bytes().filter(u8::is_ascii_digit).count() <= 1
            && text.contains(char::is_alphabetic)
            && text.chars().all(|one| one.is_alphanumeric() || " _-./:".contains(one))
            && !matches!(text, "null" | "true" | "false")
            && !is_id(text)
            && !is_password_name(&self.key)
            && !has_word(&self.key, TOKEN_KEYS)
    }

    pub fn holds(&self, is_data: &dyn Fn(&str) -> bool) -> bool {
        is_data(&self.key) || (!self.text().is_empty() && is_data(self.text()))
    }

    pub(super) fn is_writable(&self) -> bool {
        let is_plain = |text: &str, more: &str| {
            text.len() <= MAX_NAME
                && text.chars().all(|one| one.is_alphanumeric() || more.contains(one))
        };
        let is_key_plain = !self.key.is_empty() && is_plain(&self.key, "_-./[]:");
        is_key_plain
            && match (&self.value, self.location) {
                (Expected::Text(text), Location::Query) => is_plain(text, "_-./:, "),
                (Expected::Text(text), _) => {
                    text.len() <= MAX_NAME && !text.contains(char::is_control)
                }
                (Expected::Absent, location) => location == Location::Field,
                (Expected::Any, _) => true,
            }
    }

    pub fn has_key_of(&self, other: &Self) -> bool {
        (self.location, &self.key) == (other.location, &other.key)
    }

    /// Whether it may be what turns a preview into the real thing, as `post=yes` does.
    pub fn confirms(&self) -> bool {
        const CONFIRMING: &[&str] =
            &["yes", "confirm", "confirmed", "commit", "final", "force", "sure"];
        self.value != Expected::Absent
            && has_word(&format!("{} . {}", self.key, self.text()), CONFIRMING)
    }

    /// The same key with any value.
    pub fn present(&self) -> Self {
        Self { value: Expected::Any, is_name: false, ..self.clone() }
    }

    pub fn absent(&self) -> Self {
        Self { value: Expected::Absent, is_name: false, ..self.clone() }
    }

    pub fn is_token(&self) -> bool {
        let key = self.key.to_lowercase();
        self.text().len() >= 6 && TOKEN_KEYS.iter().any(|word| key.contains(word))
    }
}

/// The last word of a path, and whether it is a call's name, as in `/trpc/user.list`.
pub(super) fn path_verb(path: &str) -> (&str, bool) {
    let is_word = |segment: &&str| !segment.is_empty() && !segment.starts_with([':', '*', '$']);
    let last = path.rsplit('/').find(is_word).unwrap_or_default();
    let is_extension = |text| {
        matches!(
            text,
            "php" | "js" | "json" | "html" | "asp" | "aspx" | "jsp" | "cgi" | "do" | "xml"
        )
    };
    match last.rsplit_once(['.', ':']) {
        Some((stem, extension)) if is_extension(extension) => (stem, false),
        Some((_, verb)) => (verb, true),
        None => (last, false),
    }
}
