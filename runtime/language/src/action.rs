//! The one typed action through which everything reaches the browser.
//!
//! The types are generic over their text: a flow holds [`Template`](crate::Template)s, and a
//! running macro has filled them in.

use std::collections::BTreeMap;
use std::fmt::{self, Display};

use serde::{Deserialize, Serialize};

use crate::address::without_credentials;
use crate::{Escape, Operation, Target, Value};

/// Something to do in the browser.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "do", rename_all = "kebab-case")]
#[non_exhaustive]
#[expect(
    clippy::large_enum_variant,
    reason = "a flow has few actions, and each takes milliseconds"
)]
pub enum Action<T = String> {
    Goto {
        url: T,
    },
    Back,
    Forward,
    Reload,
    Click {
        target: Target<T>,
    },
    DoubleClick {
        target: Target<T>,
    },
    RightClick {
        target: Target<T>,
    },
    Hover {
        target: Target<T>,
    },
    Drag {
        target: Target<T>,
        to: Target<T>,
    },
    Scroll {
        target: Target<T>,
        to: T,
    },
    Fill {
        target: Target<T>,
        input: Input<T>,
    },
    Type {
        target: Target<T>,
        input: Input<T>,
    },
    Select {
        target: Target<T>,
        choices: Vec<T>,
    },
    Check {
        target: Target<T>,
    },
    Uncheck {
        target: Target<T>,
    },
    Press {
        target: Option<Target<T>>,
        key: T,
    },
    Upload {
        target: Target<T>,
        files: Vec<T>,
    },
    Expect {
        target: Target<T>,
    },
    Read {
        target: Target<T>,
        what: Reading,
    },
    SwitchTab {
        position: u32,
    },
    CloseTab,
    Resize {
        width: u32,
        height: u32,
    },
    Pause {
        milliseconds: u32,
    },
    ExpectGone {
        target: Target<T>,
    },
    ExpectUrl {
        pattern: T,
    },
    IsVisible {
        target: Target<T>,
    },
    IsAt {
        pattern: T,
    },
    FindAll {
        target: Target<T>,
    },
    ReadAttribute {
        target: Target<T>,
        name: T,
    },
    ReadTitle,
    ReadUrl,
    ReadUrlParts,
    ReadResponse {
        pattern: String,
    },
    Screenshot,
    Evaluate {
        script: String,
        argument: Value,
    },
    Fetch {
        method: String,
        url: T,
        with: Value,
    },
    /// Only a live session makes one, and its journal keeps only the name.
    #[serde(skip)]
    Operate(Operation),
}

/// What is entered into a field.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Input<T = String> {
    Text(T),
    /// The name of a secret, never its value.
    Secret(String),
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Reading {
    #[default]
    Text,
    Value,
    Table,
    Html,
    Markdown,
    /// How many elements match.
    Count,
}

/// One argument of an action's WIT function.
#[derive(Debug)]
pub enum Operand<'a, T> {
    Target(&'a Target<T>),
    Text(&'a T, Escape),
    Texts(&'a [T]),
    Secret(&'a str),
    Number(u32),
    /// Text that holds no variables.
    Fixed(&'a str),
    /// Structured data. In a flow, it is the step's `with`.
    Data(&'a Value),
}

impl<T> Action<T> {
    /// The WIT function that performs this, and its arguments before the options.
    pub fn call(&self) -> (&'static str, Vec<Operand<'_, T>>) {
        use Operand::{Data, Fixed, Number, Secret, Target as On, Texts};
        let text = |text| Operand::Text(text, Escape::Text);
        let address = |text| Operand::Text(text, Escape::Url);
        match self {
            Self::Goto { url } => ("goto", vec![address(url)]),
            Self::Back => ("back", vec![]),
            Self::Forward => ("forward", vec![]),
            Self::Reload => ("reload", vec![]),
            Self::Click { target } => ("click", vec![On(target)]),
            Self::DoubleClick { target } => ("double-click", vec![On(target)]),
            Self::RightClick { target } => ("right-click", vec![On(target)]),
            Self::Hover { target } => ("hover", vec![On(target)]),
            Self::Drag { target, to } => ("drag", vec![On(target), On(to)]),
            Self::Scroll { target, to } => ("scroll", vec![On(target), text(to)]),
            Self::Fill { target, input: Input::Text(value) } => {
                ("fill", vec![On(target), text(value)])
            }
            Self::Fill { target, input: Input::Secret(name) } => {
                ("fill-secret", vec![On(target), Secret(name)])
            }
            Self::Type { target, input: Input::Text(value) } => {
                ("type-text", vec![On(target), text(value)])
            }
            Self::Type { target, input: Input::Secret(name) } => {
                ("type-secret", vec![On(target), Secret(name)])
            }
            Self::Select { target, choices } => ("select", vec![On(target), Texts(choices)]),
            Self::Check { target } => ("check", vec![On(target)]),
            Self::Uncheck { target } => ("uncheck", vec![On(target)]),
            Self::Press { target: None, key } => ("press", vec![text(key)]),
            Self::Press { target: Some(target), key } => ("press-on", vec![On(target), text(key)]),
            Self::Upload { target, files } => ("upload", vec![On(target), Texts(files)]),
            Self::Expect { target } => ("expect", vec![On(target)]),
            Self::Read { target, what } => (what.function(), vec![On(target)]),
            Self::SwitchTab { position } => ("switch-tab", vec![Number(*position)]),
            Self::CloseTab => ("close-tab", vec![]),
            Self::Resize { width, height } => ("resize", vec![Number(*width), Number(*height)]),
            Self::Pause { milliseconds } => ("pause", vec![Number(*milliseconds)]),
            Self::ExpectGone { target } => ("expect-gone", vec![On(target)]),
            Self::ExpectUrl { pattern } => ("expect-url", vec![address(pattern)]),
            Self::IsVisible { target } => ("is-visible", vec![On(target)]),
            Self::IsAt { pattern } => ("is-at", vec![address(pattern)]),
            Self::FindAll { target } => ("find-all", vec![On(target)]),
            Self::ReadAttribute { target, name } => {
                ("read-attribute", vec![On(target), text(name)])
            }
            Self::ReadTitle => ("read-title", vec![]),
            Self::ReadUrl => ("read-url", vec![]),
            Self::ReadUrlParts => ("read-url-parts", vec![]),
            Self::ReadResponse { pattern } => ("read-response", vec![Fixed(pattern)]),
            Self::Screenshot => ("screenshot", vec![]),
            Self::Evaluate { script, argument } => {
                ("evaluate", vec![Fixed(script), Data(argument)])
            }
            Self::Fetch { method, url, with } => {
                ("fetch", vec![Fixed(method), address(url), Data(with)])
            }
            Self::Operate(operation) => (operation.name(), vec![]),
        }
    }

    /// The element that this acts on.
    pub fn target(&self) -> Option<&Target<T>> {
        match self.call().1.first() {
            Some(Operand::Target(target)) => Some(target),
            _ => None,
        }
    }

    pub fn target_mut(&mut self) -> Option<&mut Target<T>> {
        match self {
            Self::Click { target }
            | Self::DoubleClick { target }
            | Self::RightClick { target }
            | Self::Hover { target }
            | Self::Drag { target, .. }
            | Self::Scroll { target, .. }
            | Self::Fill { target, .. }
            | Self::Type { target, .. }
            | Self::Select { target, .. }
            | Self::Check { target }
            | Self::Uncheck { target }
            | Self::Upload { target, .. }
            | Self::Expect { target }
            | Self::ExpectGone { target }
            | Self::IsVisible { target }
            | Self::FindAll { target }
            | Self::ReadAttribute { target, .. }
            | Self::Read { target, .. } => Some(target),
            Self::Press { target, .. } => target.as_mut(),
            _ => None,
        }
    }

    /// The name of the secret that this enters.
    pub fn secret(&self) -> Option<&str> {
        match self {
            Self::Fill { input: Input::Secret(name), .. }
            | Self::Type { input: Input::Secret(name), .. } => Some(name),
            _ => None,
        }
    }

    /// Whether this only looks at the page.
    pub fn is_observation(&self) -> bool {
        self.is_probe()
            || matches!(self, Self::Operate(operation) if operation.is_observation())
            || matches!(
                self,
                Self::Expect { .. }
                    | Self::ExpectGone { .. }
                    | Self::ExpectUrl { .. }
                    | Self::Read { .. }
                    | Self::ReadAttribute { .. }
                    | Self::ReadTitle
                    | Self::ReadUrl
                    | Self::ReadUrlParts
                    | Self::ReadResponse { .. }
                    | Self::Screenshot
                    | Self::Pause { .. }
            )
    }

    /// Whether finding nothing is an answer to this, and no failure.
    pub fn is_probe(&self) -> bool {
        matches!(
            self,
            Self::IsVisible { .. }
                | Self::IsAt { .. }
                | Self::FindAll { .. }
                | Self::Read { what: Reading::Count, .. }
        )
    }
}

impl Action {
    /// Like [`target`](Self::target), for an operation too.
    pub fn subject(&self) -> Option<&Target> {
        if let Self::Operate(operation) = self { operation.target() } else { self.target() }
    }

    /// The action without what it enters or sends, which may be a password.
    pub fn outline(&self) -> String {
        match (self, self.subject()) {
            (Self::Goto { url }, _) if !url.starts_with("data:") => {
                format!("goto {}", without_credentials(url))
            }
            (Self::Fetch { method, url, .. }, _) => {
                format!("fetch {method} {}", without_credentials(url))
            }
            (_, Some(target)) => format!("{} {target}", self.call().0),
            (_, None) => self.call().0.to_owned(),
        }
    }
}

impl Reading {
    pub const ALL: &[Self] =
        &[Self::Text, Self::Value, Self::Table, Self::Html, Self::Markdown, Self::Count];

    pub fn as_str(self) -> &'static str {
        &self.function()["read-".len()..]
    }

    fn function(self) -> &'static str {
        match self {
            Self::Text => "read-text",
            Self::Value => "read-value",
            Self::Table => "read-table",
            Self::Html => "read-html",
            Self::Markdown => "read-markdown",
            Self::Count => "read-count",
        }
    }
}

impl<T: Display> Display for Action<T> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (function, operands) = self.call();
        let verb =
            function.strip_suffix("-secret").or(function.strip_suffix("-text")).unwrap_or(function);
        formatter.write_str(verb)?;
        let shown =
            operands.iter().filter(|operand| !matches!(operand, Operand::Data(Value::Null)));
        for (index, operand) in shown.enumerate() {
            formatter.write_str(if index == 0 { " " } else { ": " })?;
            match operand {
                Operand::Target(target) => write!(formatter, "{target}")?,
                Operand::Text(text, _) => write!(formatter, "{text}")?,
                Operand::Texts(texts) => formatter
                    .write_str(&texts.iter().map(T::to_string).collect::<Vec<_>>().join(", "))?,
                Operand::Secret(name) => write!(formatter, "secret {name}")?,
                Operand::Number(number) => write!(formatter, "{number}")?,
                Operand::Fixed(text) => formatter.write_str(text)?,
                Operand::Data(data) => write!(formatter, "{data}")?,
            }
        }
        Ok(())
    }
}

/// An action and how it is carried out.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Step {
    pub action: Action,
    pub options: StepOptions,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct StepOptions {
    pub number: Option<u32>,
    pub timeout_ms: Option<u32>,
    pub ticket: Option<Ticket>,
    /// Values for the `${name}`s in the ticket's writes.
    pub bindings: BTreeMap<String, Value>,
    pub show: Option<Target>,
    pub dialog: Option<Dialog>,
    pub opens_tab: bool,
    pub downloads: bool,
    /// It does nothing if its target never appears.
    pub is_optional: bool,
    /// Without it, an option is chosen by its label or, failing that, its value, and read by its label.
    pub by: Option<OptionKey>,
}

/// What a step knows the options of a `<select>` by.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum OptionKey {
    Label,
    Value,
}

/// Which of the manifest's lists of writes a step lets out.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Ticket {
    /// After a yes.
    Gate(String),
    /// Without asking.
    Pass(String),
}

/// The answer to a step's dialogs.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Dialog<T = String> {
    /// With the text for a prompt.
    Accept(Option<T>),
    Dismiss,
}
