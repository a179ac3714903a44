//! Input beyond a flow's verbs: clicks with options, and the keyboard and mouse without an element.

use std::fmt::{self, Display};
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::session::operation::Button;
use crate::text::unknown;
use crate::{Error, Result};

const MAX_CLICKS: u8 = 3;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ClickOptions {
    pub button: Button,
    pub count: u8,
    /// The keys that are held for it.
    pub modifiers: Vec<String>,
}

/// Input that goes wherever the focus or the pointer is. Points are pixels of the window.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum RawInput {
    Type {
        text: String,
    },
    Key {
        key: String,
        is_down: bool,
    },
    /// It passes through evenly spaced points, with `moves` events in all.
    Move {
        x: f64,
        y: f64,
        moves: u32,
    },
    Button {
        button: Button,
        is_down: bool,
    },
    Click {
        x: f64,
        y: f64,
        button: Button,
        count: u8,
    },
    Wheel {
        x: f64,
        y: f64,
    },
}

impl ClickOptions {
    pub fn new(button: &str, count: u32, modifiers: Vec<String>) -> Result<Self> {
        let count = u8::try_from(count).ok().filter(|count| (1..=MAX_CLICKS).contains(count));
        let count =
            count.ok_or_else(|| Error::input(format!("a step clicks 1 to {MAX_CLICKS} times")))?;
        Ok(Self { button: button.parse()?, count, modifiers })
    }
}

impl RawInput {
    pub(super) fn function(&self) -> &'static str {
        match self {
            Self::Type { .. } => "type-keys",
            Self::Key { is_down: true, .. } => "key-down",
            Self::Key { .. } => "key-up",
            Self::Move { .. } => "mouse-move",
            Self::Button { is_down: true, .. } => "mouse-down",
            Self::Button { .. } => "mouse-up",
            Self::Click { .. } => "mouse-click",
            Self::Wheel { .. } => "mouse-wheel",
        }
    }

    /// The browser commands that would do the same.
    pub fn commands(&self) -> &'static [&'static str] {
        match self {
            Self::Type { .. } => &["type"],
            Self::Key { is_down: true, .. } => &["keydown"],
            Self::Key { .. } => &["keyup"],
            Self::Move { .. } => &["mousemove"],
            Self::Button { is_down: true, .. } => &["mousedown"],
            Self::Button { .. } => &["mouseup"],
            Self::Click { .. } => &["mousedown", "mouseup", "mousemove"],
            Self::Wheel { .. } => &["mousewheel"],
        }
    }
}

impl FromStr for Button {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        match name {
            "left" => Ok(Self::Left),
            "middle" => Ok(Self::Middle),
            "right" => Ok(Self::Right),
            _ => Err(unknown(name, "mouse button", ["left", "middle", "right"].into_iter())),
        }
    }
}

impl Display for Button {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::Left => "left button",
            Self::Middle => "middle button",
            Self::Right => "right button",
        })
    }
}

impl Display for ClickOptions {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.button.fmt(formatter)?;
        if self.count > 1 {
            write!(formatter, ", {} times", self.count)?;
        }
        if !self.modifiers.is_empty() {
            write!(formatter, ", holding {}", self.modifiers.join("+"))?;
        }
        Ok(())
    }
}

impl Display for RawInput {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{} ", self.function())?;
        match self {
            Self::Type { text } | Self::Key { key: text, .. } => formatter.write_str(text),
            Self::Move { x, y, .. } | Self::Wheel { x, y } => write!(formatter, "{x},{y}"),
            Self::Button { button, .. } => button.fmt(formatter),
            &Self::Click { x, y, button, count } => {
                let options = ClickOptions { button, count, modifiers: Vec::new() };
                write!(formatter, "{x},{y} ({options})")
            }
        }
    }
}
