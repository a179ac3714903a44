//! Tests that narrow a target further. A flow has words only for those of a text.

use std::fmt::{self, Display};
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use super::{Target, quote};
use crate::text::unknown;
use crate::{Error, Result};

/// How many containers and filters a target with filters may have in all.
const MAX_PARTS: usize = 32;
const STATES: &[&str] = &["checked", "disabled", "expanded", "pressed", "selected"];

/// How a text is compared with an element's.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Comparison {
    Whole,
    /// Any part, in any case.
    Part,
    /// The text is a JavaScript regular expression, written `/source/flags`.
    Regex,
}

/// Keeps the elements for which a test comes out as `is_wanted`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "test", rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Filter {
    /// It shows this text. A whole text may be that of any element inside it.
    Text {
        text: String,
        comparison: Comparison,
        is_wanted: bool,
    },
    /// A match of `target` is inside it.
    Has {
        target: Box<Target>,
        is_wanted: bool,
    },
    State {
        state: String,
        is_wanted: bool,
    },
    /// Its level as a heading or an item of a tree.
    Level {
        level: u32,
    },
}

impl FromStr for Comparison {
    type Err = Error;

    fn from_str(word: &str) -> Result<Self> {
        match word {
            "whole" => Ok(Self::Whole),
            "part" => Ok(Self::Part),
            "regex" => Ok(Self::Regex),
            _ => Err(unknown(word, "comparison", ["whole", "part", "regex"].into_iter())),
        }
    }
}

impl Comparison {
    /// Its name in the WIT.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Whole => "whole",
            Self::Part => "part",
            Self::Regex => "regex",
        }
    }

    pub(super) fn describe(self, text: &str) -> String {
        match self {
            Self::Whole => quote(text),
            Self::Part => format!("containing {}", quote(text)),
            Self::Regex => format!("matching {text}"),
        }
    }
}

impl<T> Target<T> {
    pub(super) fn validate_filters(&self) -> Result<()> {
        if self.count_parts() > MAX_PARTS {
            let message = format!("a target has more than {MAX_PARTS} containers and filters");
            return Err(Error::input(message));
        }
        for link in self.chain() {
            if link.comparison.is_some() && (link.text.is_none() || link.is_selector()) {
                return Err(Error::input("only a name or a text can have a comparison"));
            }
            link.filters.iter().try_for_each(Filter::validate)?;
        }
        Ok(())
    }

    fn count_parts(&self) -> usize {
        let inner = |filter: &Filter| match filter {
            Filter::Has { target, .. } => target.count_parts(),
            _ => 0,
        };
        let filters = self.chain().flat_map(|link| &link.filters);
        self.chain().count() + filters.map(|filter| 1 + inner(filter)).sum::<usize>()
    }
}

impl Filter {
    fn validate(&self) -> Result<()> {
        let has_position = |link: &Target| link.nth.is_some() || link.pick.is_some();
        match self {
            Self::State { state, .. } if !STATES.contains(&state.as_str()) => {
                Err(unknown(state, "state", STATES.iter().copied()))
            }
            // The inner target is looked up once for the page, not once in each candidate.
            Self::Has { target, .. } if target.chain().any(has_position) => {
                Err(Error::input("the target of a filter cannot have a position")
                    .hint("Tell it apart by its text, or with CSS such as `:first-child`."))
            }
            Self::Has { target, .. } => target.validate(),
            _ => Ok(()),
        }
    }
}

impl Display for Filter {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let with = |is_wanted: &bool| if *is_wanted { "with" } else { "without" };
        match self {
            Self::Text { text, comparison, is_wanted } => {
                write!(formatter, "{} text {}", with(is_wanted), comparison.describe(text))
            }
            Self::Has { target, is_wanted } => write!(formatter, "{} ({target})", with(is_wanted)),
            Self::State { state, is_wanted: true } => formatter.write_str(state),
            Self::State { state, .. } => write!(formatter, "not {state}"),
            Self::Level { level } => write!(formatter, "level {level}"),
        }
    }
}
