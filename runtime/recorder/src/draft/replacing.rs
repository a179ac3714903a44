//! Puts parameters in the place of their values, in targets, typed texts, addresses and patterns.

use refrain_language::http::address::decoded;
use refrain_language::http::vocabulary::words;
use refrain_language::template::percent_encode;
use refrain_language::{Escape, Template};

use super::TypedValue;

/// A shorter value is replaced only where it is a whole text.
const SHORTEST_WORD: usize = 3;
const ROUTE_WORDS: &[&str] = &["admin", "api", "demo", "guest", "manager", "staff", "test", "user"];

/// Where `word` stands by itself. It does not in `alice.bob`, `bob-2` or `bob@example.com`.
pub(super) fn word_position(text: &str, word: &str) -> Option<usize> {
    let is_gap =
        |character: char| character.is_whitespace() || "\"'“”‘’«»()[]/".contains(character);
    text.match_indices(word).map(|(start, _)| start).find(|start| {
        let after = text[start + word.len()..].trim_start_matches(['.', ',', ':', ';', '!', '?']);
        text[..*start].chars().next_back().is_none_or(is_gap)
            && after.chars().next().is_none_or(is_gap)
    })
}

/// Where a value stands in a filter, a command or an address, between signs such as `=` and `:`.
fn part_position(text: &str, part: &str) -> Option<usize> {
    let is_gap = |one: char| !one.is_alphanumeric() && !"-_.".contains(one);
    let starts = text.match_indices(part).map(|(start, _)| start);
    starts.filter(|_| part.chars().count() >= SHORTEST_WORD).find(|start| {
        let mut after = text[start + part.len()..].trim_start_matches('.').chars();
        text[..*start].chars().next_back().is_none_or(is_gap) && after.next().is_none_or(is_gap)
    })
}

pub(super) fn has_part(text: &str, part: &str) -> bool {
    part_position(text, part).is_some()
}

/// Whether a path segment is a value's slug, or an id made from it such as `team-07.example.com`.
fn derives_from(segment: &str, value: &TypedValue) -> bool {
    let (own, wanted) = (words(segment), words(&value.text));
    // A single word may also be a part of a route, as in `close-ticket` or `edit.php`.
    let may_be_inside = value.is_named
        && (wanted.len() > 1 || segment.contains('@') || segment.matches('.').count() > 1);
    !wanted.is_empty()
        && (own == wanted || (may_be_inside && own.windows(wanted.len()).any(|run| run == wanted)))
}

/// The parameters that have been typed by some step, the longest first.
pub(super) struct Replacer<'a>(Vec<&'a TypedValue>);

impl<'a> Replacer<'a> {
    /// Those that were named, or were typed before the step with this index.
    pub fn before(values: &'a [TypedValue], step: usize) -> Self {
        let mut known: Vec<_> = values
            .iter()
            .filter(|value| value.is_parameter && !value.is_file)
            .filter(|value| value.is_named || value.step < Some(step))
            .collect();
        known.sort_by_key(|value| std::cmp::Reverse(value.text.len()));
        Self(known)
    }

    /// A text that is all one value.
    pub fn whole(&self, text: &str) -> Template {
        self.0
            .iter()
            .find(|value| value.text == text)
            .map_or(Template::literal(text), |value| Template::variable(&value.name))
    }

    pub fn without_numbers(mut self) -> Self {
        self.0.retain(|value| value.text.contains(char::is_alphabetic));
        self
    }

    /// A typed text: one value, or a text with named values in it.
    pub fn typed(&self, text: &str) -> Template {
        match self.whole(text) {
            whole if whole.as_variable().is_some() => whole,
            _ => self.parts(text, &|literal| Template::literal(literal).to_string()),
        }
    }

    fn parts(&self, text: &str, write: &dyn Fn(&str) -> String) -> Template {
        let position = |rest: &str, value: &TypedValue| {
            part_position(rest, &value.text).filter(|_| value.is_named)
        };
        self.replace(text, &position, write)
    }

    /// The text of a target.
    pub fn text(&self, text: &str, escape: Escape) -> Template {
        let is_selector = escape != Escape::Text;
        if let Some(value) = self.0.iter().find(|value| !is_selector && value.text.trim() == text) {
            return Template::variable(&value.name);
        }
        let position = |rest: &str, value: &TypedValue| match is_selector {
            true => rest
                .find(&format!("\"{}\"", value.text))
                .map(|quote| quote + 1)
                .filter(|start| !rest[..*start].ends_with("class,\"")),
            false if value.is_site_word || value.text.chars().count() < SHORTEST_WORD => None,
            false if value.is_named => part_position(rest, &value.text),
            false => word_position(rest, &value.text),
        };
        self.replace(text, &position, &|literal| Template::literal(literal).to_string())
    }

    /// `write` gives the source for the text between the values.
    fn replace(
        &self,
        text: &str,
        position: &dyn Fn(&str, &TypedValue) -> Option<usize>,
        write: &dyn Fn(&str) -> String,
    ) -> Template {
        let (mut rest, mut source) = (text, String::new());
        while let Some((start, value)) = self
            .0
            .iter()
            .filter_map(|value| Some((position(rest, value)?, value)))
            .min_by_key(|(start, _)| *start)
        {
            source += &format!("{}${{{}}}", write(&rest[..start]), value.name);
            rest = &rest[start + value.text.len()..];
        }
        (source + &write(rest)).parse().unwrap_or(Template::literal(text))
    }

    /// An address, in whose path and query whole values are replaced.
    pub fn address(&self, url: &str) -> Template {
        let path_begins = url.find("://").map_or(0, |scheme| {
            url[scheme + 3..].find('/').map_or(url.len(), |slash| scheme + 3 + slash)
        });
        let mut source = url[..path_begins].to_owned();
        let mut before = '/';
        for (position, piece) in
            url[path_begins..].split_inclusive(['/', '?', '&', '=', '#']).enumerate()
        {
            let part = piece.strip_suffix(['/', '?', '&', '=', '#']).unwrap_or(piece);
            let name = match before {
                '=' => self
                    .0
                    .iter()
                    .find(|value| value.text == decoded(&part.replace('+', " ")))
                    .map(|value| value.name.as_str()),
                '/' | '#' => self.segment_name(part, position),
                _ => None,
            };
            let inside = self.parts(&decoded(&part.replace('+', " ")), &percent_encode);
            source += &match name {
                Some(name) => format!("${{{name}}}{}", &piece[part.len()..]),
                None if before == '=' && !inside.names().is_empty() => {
                    format!("{inside}{}", &piece[part.len()..])
                }
                None => Template::literal(piece).to_string(),
            };
            before = piece.chars().next_back().unwrap_or(before);
        }
        source.parse().unwrap_or(Template::literal(url))
    }

    /// The path of a write pattern. What a site derives from a value, such as a slug, becomes a star.
    pub fn path(&self, path: &str) -> String {
        let segments: Vec<_> = path.split('/').collect();
        let replace = |(position, segment): (usize, &str)| {
            let (stem, extension) = segment.split_at(segment.rfind('.').unwrap_or(segment.len()));
            let is_derived = |value: &&TypedValue| {
                let is_the_sites = value.is_site_word || (value.is_root && position == 1);
                !is_the_sites && !segment.starts_with(':') && derives_from(&decoded(segment), value)
            };
            match (self.segment_name(segment, position), self.segment_name(stem, position)) {
                (Some(_), _) if self.is_route(&segments[..position], segment) => segment.to_owned(),
                (Some(name), _) => format!("${{{name}}}"),
                (_, Some(name)) => format!("${{{name}}}{extension}"),
                _ if self.0.iter().any(is_derived) => "*".to_owned(),
                _ if position == 1 || !segment.contains('%') => segment.to_owned(),
                _ => match self.parts(&decoded(segment), &percent_encode) {
                    inside if inside.names().is_empty() => segment.to_owned(),
                    inside => inside.to_string(),
                },
            }
        };
        path.split('/').enumerate().map(replace).collect::<Vec<_>>().join("/")
    }

    /// In `/api/admin/`, a user called `admin` only happens to share that word with a route.
    /// If that guess is wrong, another user's write is held.
    fn is_route(&self, before: &[&str], segment: &str) -> bool {
        let is_version = |own: &str| own.strip_prefix('v').is_some_and(|n| n.parse::<u8>().is_ok());
        ROUTE_WORDS.contains(&segment)
            && before.last().is_some_and(|own| *own == "api" || is_version(own))
            && !self.0.iter().any(|value| value.is_named && value.text == segment)
    }

    fn segment_name(&self, segment: &str, position: usize) -> Option<&str> {
        let mut values = self.0.iter().filter(|value| !value.is_root || position != 1);
        let value = values.find(|value| {
            !value.is_site_word && !matches!(segment, "*" | ":id") && value.text == decoded(segment)
        })?;
        Some(&value.name)
    }

    pub fn is_in_address(&self, url: &str) -> bool {
        self.0.iter().any(|value| !value.is_site_word && decoded(url).contains(&value.text))
    }

    /// Whether a value is the whole of a text, or is quoted in it as in a selector.
    pub fn names(&self, text: &str) -> bool {
        self.0
            .iter()
            .any(|value| text == value.text || text.contains(&format!("\"{}\"", value.text)))
    }

    /// Whether a value that the person named is a word of a text.
    pub fn has_named(&self, text: &str) -> bool {
        let mut named = self.0.iter().filter(|value| value.is_named && !value.is_site_word);
        named.any(|value| text == value.text || has_part(text, &value.text))
    }

    /// Whether a parameter's value stands in a text.
    pub fn is_in(&self, text: &str) -> bool {
        self.0.iter().any(|value| {
            text == value.text
                || (!value.is_site_word && word_position(text, &value.text).is_some())
        })
    }
}
