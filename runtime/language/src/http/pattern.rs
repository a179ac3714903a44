//! Write patterns: `METHOD URL [field=value | !field | header:value]… [-> STATUS]`.

mod example;
mod generalize;
mod matching;
mod saved_rule;
mod signature;
mod term;

use std::fmt::{self, Display};
use std::ops::RangeInclusive;
use std::str::FromStr;

pub use generalize::generalize;
pub use matching::{Match, Scope};
pub use saved_rule::SavedRule;
#[doc(hidden)]
pub use saved_rule::SavedRule as Standing;
pub(crate) use signature::has_mutation;
pub use signature::{Meaning, Signature};
#[doc(hidden)]
pub use term::{Location, Term};

use crate::http::address::decoded;
use crate::target::unquote;
use crate::{Error, Result, SitePattern, Template, serde_as_text, shorten};

const MAX_LENGTH: usize = 4096;
const METHODS: &[&str] = &["POST", "PUT", "PATCH", "DELETE", "GET", "HEAD", "OPTIONS", "WS"];
/// Stands for a number, a UUID or a token, and never for a word.
const ID: &str = ":id";
const EXAMPLE: &str = "Write it as in `POST /orders/* action=pay -> 3xx`.";

/// A description of requests. It prints as it was written.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct WritePattern {
    source: String,
    /// `None` is any method that writes.
    method: Option<String>,
    /// `None` is any URL.
    url: Option<UrlPattern>,
    fields: Vec<FieldRule>,
    status: Option<RangeInclusive<u16>>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
struct UrlPattern {
    /// `None` is the site of `base`.
    site: Option<SitePattern>,
    segments: Vec<Segment>,
    query: Vec<(String, Text)>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
enum Segment {
    One(Text),
    /// `**`
    Many,
}

/// Text in which each `*` stands for any run of characters.
#[derive(Clone, Debug, PartialEq, Eq)]
struct Text {
    between_stars: Vec<Template>,
    is_percent_encoded: bool,
    /// It is a segment or a route with [`ID`] in it.
    has_id: bool,
    /// It is a segment such as `ticket:id`, which ends in a number.
    ends_in_number: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
enum FieldRule {
    Equals(String, Text),
    Absent(String),
    Header(String, Text),
}

impl WritePattern {
    /// Whether this status means success: the pattern's own or, without one, any below 400.
    pub fn accepts(&self, status: u16) -> bool {
        self.status.as_ref().map_or(status < 400, |range| range.contains(&status))
    }

    pub(crate) fn has_variable_in_path(&self) -> bool {
        let has_one = |segment: &Segment| matches!(segment, Segment::One(text) if text.between_stars.iter().any(|piece| !piece.names().is_empty()));
        self.url.iter().flat_map(|url| &url.segments).any(has_one)
    }

    /// Whether its path has no wildcard.
    pub fn names_one_path(&self) -> bool {
        let is_fixed = |segment: &Segment| matches!(segment, Segment::One(text) if text.between_stars.len() == 1 && !text.has_id && !text.ends_in_number);
        self.url.as_ref().is_some_and(|url| url.segments.iter().all(is_fixed))
    }

    /// Whether it is for WebSocket messages alone.
    pub fn is_for_messages(&self) -> bool {
        self.method.as_deref() == Some(crate::http::request::MESSAGE_METHOD)
    }

    /// Whether its URL names a site, where most are relative.
    pub fn names_a_site(&self) -> bool {
        self.url.as_ref().is_some_and(|url| url.site.is_some())
    }

    /// The names of the variables in it.
    pub fn variables(&self) -> impl Iterator<Item = &String> {
        let in_url = self.url.iter().flat_map(|url| {
            let segments = url.segments.iter().filter_map(|segment| match segment {
                Segment::One(text) => Some(text),
                Segment::Many => None,
            });
            segments.chain(url.query.iter().map(|(_, text)| text))
        });
        let in_fields = self.fields.iter().filter_map(|rule| match rule {
            FieldRule::Equals(_, text) | FieldRule::Header(_, text) => Some(text),
            FieldRule::Absent(_) => None,
        });
        in_url.chain(in_fields).flat_map(|text| &text.between_stars).flat_map(Template::names)
    }
}

impl FromStr for WritePattern {
    type Err = Error;

    fn from_str(source: &str) -> Result<Self> {
        if source.len() > MAX_LENGTH {
            return Err(Error::input(format!("a write pattern is longer than {MAX_LENGTH} bytes"))
                .hint("Replace long parts with `*`."));
        }
        let mut rest = source.trim();
        let mut pattern = Self {
            source: rest.to_owned(),
            method: None,
            url: None,
            fields: Vec::new(),
            status: None,
        };
        match next_word(&mut rest) {
            "*" if rest.is_empty() => return Ok(pattern),
            "*" => {}
            method
                if !method.is_empty() && method.bytes().all(|byte| byte.is_ascii_uppercase()) =>
            {
                pattern.method = Some(method.to_owned());
            }
            method if METHODS.contains(&method.to_ascii_uppercase().as_str()) => {
                pattern.method = Some(method.to_ascii_uppercase())
            }
            other => return Err(malformed(other, "is not a valid HTTP method")),
        }
        pattern.url = match next_word(&mut rest) {
            "*" | "**" => None,
            url => Some(url.parse()?),
        };
        while !rest.is_empty() {
            if let Some(status) = rest.strip_prefix("->") {
                pattern.status = Some(parse_status(status.trim())?);
                break;
            }
            pattern.fields.push(next_field(&mut rest)?);
        }
        Ok(pattern)
    }
}

impl FromStr for UrlPattern {
    type Err = Error;

    fn from_str(url: &str) -> Result<Self> {
        let (address, query) = url.split_once('?').unwrap_or((url, ""));
        let (site, path) = match address.split_once("://") {
            _ if address.starts_with('/') => (None, address),
            Some((scheme, after)) => {
                let (origin, path) =
                    address.split_at(scheme.len() + 3 + after.find('/').unwrap_or(after.len()));
                (Some(origin.parse()?), path)
            }
            None if url.is_empty() => {
                return Err(
                    Error::input("a write pattern needs a URL after its method").hint(EXAMPLE)
                );
            }
            None => return Err(malformed(url, "starts with neither `/` nor `https://`")),
        };
        let segments =
            path.strip_prefix('/').unwrap_or(path).split('/').map(|segment| match segment {
                "**" => Ok(Segment::Many),
                _ => Text::with_stars(segment, true).map(Segment::One),
            });
        let query = query.split('&').filter(|pair| !pair.is_empty()).map(|pair| {
            let (key, value) = pair.split_once('=').unwrap_or((pair, "*"));
            Ok((decoded(key), Text::with_stars(&value.replace('+', "%20"), true)?))
        });
        Ok(Self {
            site,
            segments: segments.collect::<Result<_>>()?,
            query: query.collect::<Result<_>>()?,
        })
    }
}

impl Text {
    fn with_stars(text: &str, is_percent_encoded: bool) -> Result<Self> {
        Ok(Self {
            between_stars: text.split('*').map(str::parse).collect::<Result<_>>()?,
            is_percent_encoded,
            ends_in_number: is_percent_encoded
                && text.ends_with(ID)
                && !text.contains('/')
                && text != ID,
            has_id: is_percent_encoded
                && text.split('/').any(|segment| segment.split('.').next() == Some(ID)),
        })
    }
}

fn next_word<'a>(rest: &mut &'a str) -> &'a str {
    let (word, after) = rest.split_once(char::is_whitespace).unwrap_or((rest, ""));
    *rest = after.trim_start();
    word
}

fn next_field(rest: &mut &str) -> Result<FieldRule> {
    let whole = *rest;
    let word = next_word(rest);
    if let Some(name) =
        word.strip_prefix('!').filter(|name| !name.is_empty() && !name.contains('='))
    {
        return Ok(FieldRule::Absent(name.to_owned()));
    }
    // A field's name may have a colon, so a header's value is quoted if it has an equals sign.
    let header = word.split_once(':').filter(|(name, value)| {
        !name.contains('=') && (value.starts_with(['"', '\'']) || !value.contains('='))
    });
    let Some((name, value)) =
        header.or(word.split_once('=')).filter(|(name, _)| !name.is_empty() && !name.contains('!'))
    else {
        return Err(malformed(word, "is not `field=value`, `!field` or `header:value`"));
    };
    let text = match unquote(&whole[name.len() + 1..])? {
        // In quotes, a star is a star.
        Some((quoted, after)) => {
            *rest = after.trim_start();
            Text {
                between_stars: vec![quoted.parse()?],
                is_percent_encoded: false,
                has_id: false,
                ends_in_number: false,
            }
        }
        None => Text::with_stars(value, false)?,
    };
    let rule = if header.is_some() { FieldRule::Header } else { FieldRule::Equals };
    Ok(rule(name.to_owned(), text))
}

fn parse_status(text: &str) -> Result<RangeInclusive<u16>> {
    let range = match text.to_ascii_lowercase().as_bytes() {
        [class @ b'1'..=b'5', b'x', b'x'] => {
            Some(u16::from(class - b'0') * 100).map(|first| first..=first + 99)
        }
        _ => text
            .parse()
            .ok()
            .filter(|status| (100..600).contains(status))
            .map(|status| status..=status),
    };
    range.ok_or_else(|| {
        Error::input(format!("`{}` is not a valid status", shorten(text, 40)))
            .hint("Write one as in `-> 302` or `-> 3xx`, at the end.")
    })
}

fn malformed(part: &str, why: &str) -> Error {
    Error::input(format!("in a write pattern, `{}` {why}", shorten(part, 60))).hint(EXAMPLE)
}

impl Display for WritePattern {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.source)
    }
}

serde_as_text!(WritePattern);
