//! Text with `${name}` in it, and the joining that keeps data from changing its structure.

use std::fmt::{self, Display, Write};
use std::str::FromStr;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

use crate::{Error, Result, Value, serde_as_text, shorten};

/// Literal text and the names of variables, alternating. `$${` stands for a literal `${`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Template {
    literals: Vec<String>,
    names: Vec<String>,
}

/// The language that data is joined into.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Escape {
    Text,
    Url,
    Css,
    Xpath,
}

impl Template {
    pub fn literal(text: impl Into<String>) -> Self {
        Self { literals: vec![text.into()], names: Vec::new() }
    }

    pub fn variable(name: impl Into<String>) -> Self {
        Self { literals: vec![String::new(); 2], names: vec![name.into()] }
    }

    /// One more than [`names`](Self::names).
    pub fn literals(&self) -> &[String] {
        &self.literals
    }

    pub fn names(&self) -> &[String] {
        &self.names
    }

    /// The text, if there is no variable in it.
    pub fn as_literal(&self) -> Option<&str> {
        self.names.is_empty().then(|| self.literals[0].as_str())
    }

    #[doc(hidden)]
    pub fn map_literals(&self, change: impl Fn(&str) -> String) -> Self {
        let literals = self.literals.iter().map(|literal| change(literal)).collect();
        Self { literals, names: self.names.clone() }
    }

    /// The variable, if there is nothing else in it.
    pub fn as_variable(&self) -> Option<&str> {
        match &self.names[..] {
            [name] if self.literals.iter().all(String::is_empty) => Some(name),
            _ => None,
        }
    }

    /// Fills in the variables, or gives `None` if one has no value.
    pub fn render(
        &self,
        escape: Escape,
        lookup: impl Fn(&str) -> Option<String>,
    ) -> Option<Result<String>> {
        let data = self.names.iter().map(|name| lookup(name)).collect::<Option<Vec<_>>>()?;
        Some(escape.join(&self.literals, &data))
    }
}

/// Whether `name` can name a parameter, a secret or an output.
pub fn is_name(name: &str) -> bool {
    name.len() <= 64
        && name.starts_with(|first: char| first.is_ascii_alphabetic() || first == '_')
        && name
            .chars()
            .all(|character| character.is_ascii_alphanumeric() || matches!(character, '_' | '-'))
}

/// Whether `path` is a name, or a name and keys or indices such as `order.items.0`.
fn is_path(path: &str) -> bool {
    path.len() <= 256 && is_name(split_path(path).0) && !path.split('.').any(str::is_empty)
}

/// A path's variable, and the rest of it.
pub fn split_path(path: &str) -> (&str, &str) {
    path.split_once('.').unwrap_or((path, ""))
}

/// A value as it reads inside text.
pub fn text_of(value: &Value) -> String {
    match value {
        Value::String(text) => text.clone(),
        other => other.to_string(),
    }
}

impl FromStr for Template {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let (mut literals, mut names, mut literal) = (Vec::new(), Vec::new(), String::new());
        let mut rest = text;
        while let Some((before, after)) = rest.split_once("${") {
            // Dollars come in pairs before a brace, so `$$${price}` is a dollar and a variable.
            let plain = before.trim_end_matches('$');
            let dollars = before.len() - plain.len();
            literal.push_str(plain);
            literal.push_str(&"$".repeat(dollars / 2));
            if dollars % 2 == 1 {
                literal.push_str("${");
                rest = after;
                continue;
            }
            let Some((name, after)) = after.split_once('}').filter(|(name, _)| is_path(name))
            else {
                return Err(Error::input(format!(
                    "`${{{}` is not a valid variable",
                    shorten(after, 30)
                ))
                .hint(
                    "Write `${name}` with letters, digits and `_`, or `$${` for a literal `${`.",
                ));
            };
            literals.push(std::mem::take(&mut literal));
            names.push(name.to_owned());
            rest = after;
        }
        literals.push(literal + rest);
        Ok(Self { literals, names })
    }
}

impl Display for Template {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let doubled = |text: &str| format!("{text}{}", &text[text.trim_end_matches('$').len()..]);
        for (index, literal) in self.literals.iter().enumerate() {
            let mut rest = literal.as_str();
            while let Some((before, after)) = rest.split_once("${") {
                write!(formatter, "{}$${{", doubled(before))?;
                rest = after;
            }
            match self.names.get(index) {
                Some(name) => write!(formatter, "{}${{{name}}}", doubled(rest))?,
                None => formatter.write_str(rest)?,
            }
        }
        Ok(())
    }
}

serde_as_text!(Template);

/// Everything but the unreserved characters of RFC 3986.
const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~');

/// Percent-encodes text for any part of a URL.
pub fn percent_encode(text: &str) -> String {
    utf8_percent_encode(text, RESERVED).to_string()
}

impl Escape {
    /// Alternates `literals` with `data`, of which there is one fewer.
    pub fn join(self, literals: &[String], data: &[String]) -> Result<String> {
        if literals.len() != data.len() + 1 {
            return Err(Error::input("a template needs one more literal than it has data"));
        }
        if self == Self::Xpath {
            return Ok(join_xpath(literals, data));
        }
        let mut joined = literals[0].clone();
        let mut in_path = !joined.contains(['?', '#']);
        for (datum, literal) in data.iter().zip(&literals[1..]) {
            match self {
                // Browsers resolve these even when they are percent-encoded.
                Self::Url if in_path && matches!(datum.as_str(), "." | "..") => {
                    return Err(Error::input(format!("`{datum}` cannot be part of a URL's path"))
                        .hint("It would lead to another page."));
                }
                // `/${section}/edit` would become the site `//edit`.
                Self::Url
                    if in_path
                        && datum.is_empty()
                        && joined.ends_with('/')
                        && literal.starts_with('/') =>
                {
                    return Err(Error::input("empty text cannot be a segment of a URL's path")
                        .hint("It would lead to another page."));
                }
                Self::Url => joined.push_str(&percent_encode(datum)),
                Self::Css => datum.chars().for_each(|character| push_css(&mut joined, character)),
                Self::Text | Self::Xpath => joined.push_str(datum),
            }
            in_path &= !literal.contains(['?', '#']);
            joined.push_str(literal);
        }
        Ok(joined)
    }
}

/// A hexadecimal escape means the same inside a CSS string and an identifier.
fn push_css(css: &mut String, character: char) {
    if character.is_alphabetic() {
        css.push(character);
    } else {
        let _ = write!(css, "\\{:x} ", u32::from(character));
    }
}

/// XPath has no escapes, so a string with data in it becomes a `concat(…)`.
fn join_xpath(literals: &[String], data: &[String]) -> String {
    let string = |text: &str| match text.contains('"') {
        true => format!("concat(\"{}\")", text.replace('"', "\",'\"',\"")),
        false => format!("\"{text}\""),
    };
    let mut joined = String::new();
    let mut open: Option<(char, String)> = None;
    for (index, literal) in literals.iter().enumerate() {
        for character in literal.chars() {
            match &mut open {
                Some((mark, text)) if *mark == character => {
                    joined.push_str(&string(text));
                    open = None;
                }
                Some((_, text)) => text.push(character),
                None if matches!(character, '"' | '\'') => open = Some((character, String::new())),
                None => joined.push(character),
            }
        }
        match (data.get(index), &mut open) {
            (Some(datum), Some((_, text))) => text.push_str(datum),
            (Some(datum), None)
                if !datum.is_empty() && datum.bytes().all(|byte| byte.is_ascii_digit()) =>
            {
                joined.push_str(datum)
            }
            (Some(datum), None) => joined.push_str(&string(datum)),
            (None, _) => {}
        }
    }
    // An unclosed string stays unclosed, for the browser to refuse.
    joined.extend(open.map(|(mark, _)| mark));
    joined
}
