//! Descriptions of elements, and their one-line form.

mod filter;
mod partial;

use std::fmt::{self, Display};
use std::str::FromStr;

pub use filter::{Comparison, Filter};
use serde::{Deserialize, Serialize};

use crate::text::did_you_mean;
use crate::{Error, Escape, Fingerprint, Result, shorten};

/// How many containers a target may be narrowed by.
pub const MAX_DEPTH: usize = 8;

/// The kinds that are no ARIA role. Each needs a text.
pub const OTHER_KINDS: &[&str] = &[
    "name", "label", "placeholder", "text", "title", "alt", "description", "testid", "css", "xpath",
];

/// The kind that matches its own container, if that is enabled. Alone, it matches every enabled control.
pub const ENABLED: &str = "enabled";

/// The kind of `${row}`, which stands for the element of a flow's `each`. No host ever sees it.
pub const ELEMENT: &str = "element";

/// In a `text` that matches a part, this stands for any text.
pub const WILDCARD: &str = "{*}";

/// In the name of a role, this stands for any whole number.
pub const ANY_NUMBER: &str = "{#}";

/// The roles of WAI-ARIA 1.2 that an element can have, and `iframe`.
#[rustfmt::skip]
pub const ROLES: &[&str] = &[
    "alert", "alertdialog", "application", "article", "banner", "blockquote", "button", "caption",
    "cell", "checkbox", "code", "columnheader", "combobox", "complementary", "contentinfo",
    "definition", "deletion", "dialog", "document", "emphasis", "feed", "figure", "form", "generic",
    "grid", "gridcell", "group", "heading", "iframe", "img", "insertion", "link", "list", "listbox",
    "listitem", "log", "main", "marquee", "math", "menu", "menubar", "menuitem", "menuitemcheckbox",
    "menuitemradio", "meter", "navigation", "note", "option", "paragraph", "progressbar", "radio",
    "radiogroup", "region", "row", "rowgroup", "rowheader", "scrollbar", "search", "searchbox",
    "separator", "slider", "spinbutton", "status", "strong", "subscript", "superscript", "switch",
    "tab", "table", "tablist", "tabpanel", "term", "textbox", "time", "timer", "toolbar", "tooltip",
    "tree", "treegrid", "treeitem",
];

/// `KIND ["text"] [nth N] [under heading "…"] [at X,Y] [in TARGET]`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(bound(deserialize = "T: Deserialize<'de>"))]
#[non_exhaustive]
pub struct Target<T = String> {
    pub kind: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub text: Option<T>,
    /// Counts from 1.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub nth: Option<u32>,
    /// The text of a heading.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub under: Option<T>,
    /// Pixels from the element's top left corner.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub at: Option<(i32, i32)>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub within: Option<Box<Target<T>>>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub fingerprint: Option<Fingerprint>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub pick: Option<Pick>,
    /// How `text` is compared. Without it, it matches whole, except in a step that waits for a `text`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub comparison: Option<Comparison>,
    /// They apply before `nth`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub filters: Vec<Filter>,
}

/// One match of a target, known by what it and its row say and not by its position.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Pick {
    /// The start of its text.
    pub label: String,
    pub digest: String,
    /// Which it is of the matches that say the same, from 0.
    pub twin: u32,
    pub twins: u32,
}

impl<T> Target<T> {
    pub fn new(kind: impl Into<String>, text: Option<T>) -> Self {
        Self {
            kind: kind.into(),
            text,
            nth: None,
            under: None,
            at: None,
            within: None,
            fingerprint: None,
            pick: None,
            comparison: None,
            filters: Vec::new(),
        }
    }

    /// This target, looked for only inside `container`.
    #[must_use]
    pub fn inside(self, container: Self) -> Self {
        Self { within: Some(Box::new(container)), ..self }
    }

    #[must_use]
    pub fn without_fingerprint(self) -> Self {
        Self { fingerprint: None, ..self }
    }

    /// This target, then its containers from the inside out.
    pub fn chain(&self) -> impl Iterator<Item = &Self> {
        std::iter::successors(Some(self), |target| target.within.as_deref())
    }

    /// Every text in the target and its containers.
    pub fn texts(&self) -> impl Iterator<Item = &T> {
        self.chain().flat_map(|link| link.text.iter().chain(&link.under))
    }

    /// Whether its text is CSS or XPath, and not words that a person sees.
    pub fn is_selector(&self) -> bool {
        self.escape() != Escape::Text
    }

    /// How data is joined into this target's text.
    pub fn escape(&self) -> Escape {
        match self.kind.as_str() {
            "css" => Escape::Css,
            "xpath" => Escape::Xpath,
            _ => Escape::Text,
        }
    }

    /// Converts every text in the target and its containers.
    pub fn try_map<U, E>(
        &self,
        convert: &mut impl FnMut(&T, Escape) -> Result<U, E>,
    ) -> Result<Target<U>, E> {
        Ok(Target {
            kind: self.kind.clone(),
            text: self.text.as_ref().map(|text| convert(text, self.escape())).transpose()?,
            nth: self.nth,
            under: self.under.as_ref().map(|text| convert(text, Escape::Text)).transpose()?,
            at: self.at,
            within: self
                .within
                .as_ref()
                .map(|within| within.try_map(convert).map(Box::new))
                .transpose()?,
            fingerprint: self.fingerprint.clone(),
            pick: self.pick.clone(),
            comparison: self.comparison,
            filters: self.filters.clone(),
        })
    }

    /// Checks the kinds, the positions, the filters and the depth.
    pub fn validate(&self) -> Result<()> {
        if self.chain().nth(MAX_DEPTH + 1).is_some() {
            return Err(too_deep());
        }
        for Target { kind, text, nth, under, at, within, .. } in self.chain() {
            if kind == ELEMENT && text.is_some() {
                if nth.is_none() && under.is_none() && at.is_none() && within.is_none() {
                    continue;
                }
                return Err(Error::input("the element of an `each` cannot be narrowed")
                    .hint("Narrow the target of the `each`."));
            }
            if kind == ENABLED {
                if text.is_none() && nth.is_none() {
                    continue;
                }
                return Err(Error::input("`enabled` takes only a container")
                    .hint("Write it as in `enabled in button \"Next\"`."));
            }
            let is_other = OTHER_KINDS.contains(&kind.as_str());
            if !is_other && !ROLES.contains(&kind.as_str()) {
                let hint = did_you_mean(kind, ROLES.iter().chain(OTHER_KINDS).copied())
                    .unwrap_or_else(|| {
                        format!(
                            "Write a role and a name, as in `button \"Save\"`, or use {}.",
                            OTHER_KINDS.join(", ")
                        )
                    });
                return Err(Error::input(format!(
                    "`{}` is not a valid kind of target",
                    shorten(kind, 40)
                ))
                .hint(hint));
            }
            if is_other && text.is_none() {
                return Err(Error::input(format!("`{kind}` needs a text"))
                    .hint(format!("Write `{kind} \"…\"`.")));
            }
            if *nth == Some(0) {
                return Err(
                    Error::input("`nth` counts from 1").hint("The first match is `nth: 1`.")
                );
            }
        }
        self.validate_filters()
    }
}

fn too_deep() -> Error {
    Error::input(format!("a target has more than {MAX_DEPTH} containers"))
        .hint("Keep the ones that tell it apart.")
}

impl<T: Display> Display for Target<T> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let (ELEMENT, Some(variable)) = (self.kind.as_str(), &self.text) {
            return variable.fmt(formatter);
        }
        formatter.write_str(&self.kind)?;
        if let Some(text) = &self.text {
            let comparison = self.comparison.unwrap_or(Comparison::Whole);
            write!(formatter, " {}", comparison.describe(&text.to_string()))?;
        }
        self.filters.iter().try_for_each(|filter| write!(formatter, " {filter}"))?;
        if let Some(pick) = &self.pick {
            write!(formatter, " (“{}”)", pick.label)?;
        }
        if let Some(position) = self.nth {
            write!(formatter, " nth {position}")?;
        }
        if let Some(heading) = &self.under {
            write!(formatter, " under heading {}", quote(&heading.to_string()))?;
        }
        if let Some((x, y)) = self.at {
            write!(formatter, " at {x},{y}")?;
        }
        match &self.within {
            Some(container) => write!(formatter, " in {container}"),
            None => Ok(()),
        }
    }
}

impl FromStr for Target {
    type Err = Error;

    fn from_str(line: &str) -> Result<Self> {
        let target = Words(line).target(0)?;
        target.validate()?;
        Ok(target)
    }
}

/// Parses the `X,Y` of `at`.
pub fn parse_point(text: &str) -> Result<(i32, i32)> {
    text.split_once(',')
        .and_then(|(x, y)| Some((x.trim().parse().ok()?, y.trim().parse().ok()?)))
        .ok_or_else(|| {
            Error::input("`at` needs two whole numbers")
                .hint("Write pixels from the top left, as in `at: 10,20`.")
        })
}

/// Puts text in double quotes, as targets and write patterns read it.
pub fn quote(text: &str) -> String {
    format!("\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\""))
}

/// Splits `"text" rest` or `'text' rest`. A backslash escapes only the quote and itself, so that
/// CSS escapes can be written as they are.
pub(crate) fn unquote(line: &str) -> Result<Option<(String, &str)>> {
    let Some(mark) = line.chars().next().filter(|first| matches!(first, '"' | '\'')) else {
        return Ok(None);
    };
    let mut text = String::new();
    let mut characters = line.char_indices().skip(1).peekable();
    while let Some((index, character)) = characters.next() {
        if character == mark {
            return Ok(Some((text, &line[index + 1..])));
        }
        let escaped =
            characters.next_if(|(_, next)| character == '\\' && (*next == mark || *next == '\\'));
        text.push(escaped.map_or(character, |(_, next)| next));
    }
    Err(Error::input("a quote is never closed").hint(format!("End the text with {mark}.")))
}

/// The unread rest of a one-line target.
struct Words<'a>(&'a str);

impl<'a> Words<'a> {
    fn target(&mut self, depth: usize) -> Result<Target> {
        if depth > MAX_DEPTH {
            return Err(too_deep());
        }
        let kind = self.word();
        if kind.is_empty() {
            return Err(Error::input("a target starts with its kind")
                .hint("Write it as in `button \"Save\"` or `text \"Saved\"`."));
        }
        let mut target = match kind.starts_with("${") {
            true => Target::new(ELEMENT, Some(kind.to_owned())),
            false => {
                let (text, comparison) = self.compared()?;
                Target { comparison, ..Target::new(kind, text) }
            }
        };
        loop {
            let rest = self.0.trim();
            match self.word() {
                "" if rest.is_empty() => return Ok(target),
                "in" => target.within = Some(Box::new(self.target(depth + 1)?)),
                "nth" => {
                    target.nth = Some(
                        self.word()
                            .parse()
                            .map_err(|_| Error::input("`nth` needs a whole number"))?,
                    )
                }
                word @ ("with" | "without") if target.kind != ELEMENT => {
                    target.filters.push(self.text_filter(word == "with")?)
                }
                "at" => target.at = Some(parse_point(self.word())?),
                "under" => match (self.word(), self.quoted()?) {
                    ("heading", Some(heading)) => target.under = Some(heading),
                    _ => {
                        return Err(Error::input("`under` needs a heading")
                            .hint("Write `under heading \"Billing\"`."));
                    }
                },
                _ => {
                    let rest = shorten(rest, 60);
                    let hint = match target.text {
                        Some(_) => "Write a quote inside the text as \\\".".to_owned(),
                        None if target.validate().is_ok() || OTHER_KINDS.contains(&kind) => {
                            format!("Put the text in quotes: `{kind} {}`.", quote(&rest))
                        }
                        None => format!(
                            "Start with the kind and quote the text: `button {}`.",
                            quote(&format!("{kind} {rest}"))
                        ),
                    };
                    return Err(
                        Error::input(format!("a target cannot continue with `{rest}`")).hint(hint)
                    );
                }
            }
        }
    }

    fn word(&mut self) -> &'a str {
        let rest = self.0.trim_start();
        let (word, after) = rest.split_at(
            rest.find(|next: char| next.is_whitespace() || matches!(next, '"' | '\''))
                .unwrap_or(rest.len()),
        );
        self.0 = after;
        word
    }

    fn quoted(&mut self) -> Result<Option<String>> {
        Ok(unquote(self.0.trim_start())?.map(|(text, rest)| {
            self.0 = rest;
            text
        }))
    }
}
