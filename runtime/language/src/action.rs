//! The one typed action through which everything reaches the browser.
//!
//! The types are generic over their text: a flow holds [`Template`](crate::Template)s, and a
//! running macro has filled them in.

mod input;
mod table;

use std::collections::BTreeMap;
use std::convert::Infallible;
use std::fmt::{self, Display};

use indexmap::IndexSet;
pub use input::{ClickOptions, RawInput};
use serde::{Deserialize, Serialize};

use crate::http::address::without_credentials;
use crate::{Escape, Operation, Target, Value};

// Each action is defined once, by a row of this table; `Row` explains the columns. A row written
// `Name on target` is a simple action, and needs no other code in this crate or the recorder.
table::action_table! {
    /// Something to do in the browser.
    #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
    #[serde(tag = "do", rename_all = "kebab-case")]
    #[non_exhaustive]
    #[expect(clippy::large_enum_variant, reason = "a flow has few actions, and each is slow")]
    pub enum Action<T = String> {
        Goto { url: T } => wit "goto", verb "goto", command "goto", [LoadsPage];
        Click on target => wit "click", verb "click", command "click",
            [Clicks, LeftClicks, MaySubmit, MayWriteAtOnce, InHandlers];
        DoubleClick on target => wit "double-click", verb "dblclick", command "dblclick",
            [Clicks, LeftClicks, MaySubmit, MayWriteAtOnce];
        RightClick on target => wit "right-click", verb "rightclick", command "click",
            [Clicks, MayWriteAtOnce];
        Hover on target => wit "hover", verb "hover", command "hover", [InHandlers];
        Focus on target => wit "focus", verb "focus", command "click", [MayWriteAtOnce];
        Fill { target: Target<T>, input: Input<T> }
            => wit if input.is_secret() { "fill-secret" } else { "fill" },
            verb "fill", command "fill", [ChangesInput, InHandlers];
        Type { target: Target<T>, input: Input<T> }
            => wit if input.is_secret() { "type-secret" } else { "type-text" },
            verb "type", command "type", [ChangesInput];
        Select { target: Target<T>, choices: Vec<T> }
            => wit "select", verb "select", command "select",
            [ChangesInput, MayWriteAtOnce, InHandlers];
        Check on target => wit "check", verb "check", command "check",
            [ChangesInput, MayWriteAtOnce, InHandlers];
        Uncheck on target => wit "uncheck", verb "uncheck", command "uncheck",
            [ChangesInput, MayWriteAtOnce, InHandlers];
        Press { target: Option<Target<T>>, key: T }
            => wit if target.is_some() { "press-on" } else { "press" },
            verb "press", command "press", [MaySubmit, InHandlers];
        Drag { target: Target<T>, to: Target<T> }
            => wit "drag", verb "drag", command "drag", [MaySubmit, MayWriteAtOnce];
        Upload { target: Target<T>, files: Vec<T> }
            => wit "upload", verb "upload", command "upload", [ChangesInput];
        Scroll { target: Target<T>, to: T }
            => wit "scroll", verb "scroll", command "mousewheel", [];
        Expect on target => wit "expect", verb "expect", command "expect", [Observes];
        ExpectGone { target: Target<T> }
            => wit "expect-gone", verb "expect", command "expect", [Observes];
        ExpectUrl { pattern: T } => wit "expect-url", verb "expect", command "expect", [Observes];
        Read { target: Target<T>, what: Reading } => wit what.function(), verb "read",
            command if *what == Reading::Markdown { "markdown" } else { "snapshot" }, [Observes];
        ReadAttribute { target: Target<T>, name: T }
            => wit "read-attribute", verb "read", command "snapshot", [Observes];
        ReadTitle => wit "read-title", verb "read", command "snapshot", [Observes];
        ReadUrl => wit "read-url", verb "read", command "snapshot", [Observes];
        ReadUrlParts => wit "read-url-parts", verb "read", command "snapshot", [Observes];
        ReadResponse { pattern: String }
            => wit "read-response", verb "read", command "snapshot", [Observes];
        Back => wit "back", verb "go", command "go-back", [LoadsPage];
        Forward => wit "forward", verb "go", command "go-forward", [LoadsPage];
        Reload => wit "reload", verb "go", command "reload", [LoadsPage];
        SwitchTab { position: u32 } => wit "switch-tab", verb "tab", command "tab-select", [];
        CloseTab => wit "close-tab", verb "tab", command "tab-close", [];
        Pause { milliseconds: u32 } => wit "pause", verb "wait", command "wait", [Observes];
        Resize { width: u32, height: u32 } => wit "resize", verb "viewport", command "resize", [];
        Screenshot => wit "screenshot", verb "screenshot", command "screenshot", [Observes];
        Evaluate { script: String, argument: Value }
            => wit "evaluate", verb "eval", command "eval", [MaySubmit];
        Fetch { method: String, url: T, with: Value }
            => wit "fetch", verb "fetch", command "fetch", [];
        IsVisible { target: Target<T> } => wit "is-visible", verb "", command "snapshot", [Probes];
        IsAt { pattern: T } => wit "is-at", verb "", command "snapshot", [Probes];
        FindAll { target: Target<T> } => wit "find-all", verb "", command "snapshot", [Probes];
        ClickWith { target: Target<T>, options: ClickOptions } => wit "click-with", verb "",
            command if options.count > 1 { "dblclick" } else { "click" },
            [Clicks, MaySubmit, MayWriteAtOnce];
        Raw { input: RawInput }
            => wit input.function(), verb "", command input.commands()[0], [MaySubmit];
        ReadState { target: Target<T> }
            => wit "read-state", verb "", command "snapshot", [Observes];
        ReadBox { target: Target<T> } => wit "read-box", verb "", command "snapshot", [Observes];
        ExpectLoad { state: LoadState } => wit "expect-load", verb "", command "wait", [Observes];
        MarkResponses => wit "mark-responses", verb "", command "snapshot", [Observes];
        ReadNextResponse { mark: u64 }
            => wit "read-next-response", verb "", command "snapshot", [Observes];
        /// Only a browser session makes one, and its journal keeps only the name.
        #[serde(skip)]
        Operate(operation: Operation) => wit operation.name(), verb "",
            command if operation.is_observation() { "snapshot" } else { "eval" }, [];
    }
}

struct Row {
    /// The function in `wit/browser.wit`.
    wit: &'static str,
    /// The key of a flow's step, or empty if there is none. The schema lists verbs in row order.
    verb: &'static str,
    /// The browser command whose policy rule applies to it: its own, or one that can do as much.
    command: &'static str,
    traits: &'static [Trait],
}

/// Each is explained at the method of [`Action`] that tests it.
#[derive(PartialEq)]
enum Trait {
    Observes,
    Probes,
    Clicks,
    LeftClicks,
    ChangesInput,
    MaySubmit,
    MayWriteAtOnce,
    LoadsPage,
    InHandlers,
}

/// The flow verbs of all actions, each once.
pub(crate) fn verbs() -> IndexSet<&'static str> {
    ROW_VERBS.iter().copied().filter(|verb| !verb.is_empty()).collect()
}

/// What is entered into a field.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Input<T = String> {
    Text(T),
    /// The name of a secret, never its value.
    Secret(String),
}

impl<T> Input<T> {
    fn is_secret(&self) -> bool {
        matches!(self, Self::Secret(_))
    }

    fn try_map<U, E>(&self, f: &mut impl FnMut(&T, Escape) -> Result<U, E>) -> Result<Input<U>, E> {
        match self {
            Self::Text(text) => f(text, Escape::Text).map(Input::Text),
            Self::Secret(name) => Ok(Input::Secret(name.clone())),
        }
    }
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

/// How far a page has loaded, in Playwright's words.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum LoadState {
    DomContentLoaded,
    Load,
    NetworkIdle,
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
    /// The WIT function that performs this, and its arguments before the options. If no flow can
    /// have the action, only its target is given.
    pub fn call(&self) -> (&'static str, Vec<Operand<'_, T>>) {
        use Action::*;
        use Operand::{Data, Fixed, Number, Target as On, Texts};
        let text = |text| Operand::Text(text, Escape::Text);
        let address = |text| Operand::Text(text, Escape::Url);
        let operands = match self {
            simple_action!(target) | ExpectGone { target } | Read { target, .. } => {
                vec![On(target)]
            }
            IsVisible { target } | FindAll { target } => vec![On(target)],
            ClickWith { target, .. } | ReadState { target } | ReadBox { target } => {
                vec![On(target)]
            }
            Raw { .. } | ExpectLoad { .. } | MarkResponses | ReadNextResponse { .. } => vec![],
            Goto { url } | ExpectUrl { pattern: url } | IsAt { pattern: url } => vec![address(url)],
            Fill { target, input } | Type { target, input } => match input {
                Input::Text(value) => vec![On(target), text(value)],
                Input::Secret(name) => vec![On(target), Operand::Secret(name)],
            },
            Select { target, choices } => vec![On(target), Texts(choices)],
            Press { target, key } => target.iter().map(On).chain([text(key)]).collect(),
            Drag { target, to } => vec![On(target), On(to)],
            Upload { target, files } => vec![On(target), Texts(files)],
            Scroll { target, to } => vec![On(target), text(to)],
            ReadAttribute { target, name } => vec![On(target), text(name)],
            ReadResponse { pattern } => vec![Fixed(pattern)],
            SwitchTab { position } => vec![Number(*position)],
            Pause { milliseconds } => vec![Number(*milliseconds)],
            Resize { width, height } => vec![Number(*width), Number(*height)],
            Evaluate { script, argument } => vec![Fixed(script), Data(argument)],
            Fetch { method, url, with } => vec![Fixed(method), address(url), Data(with)],
            ReadTitle | ReadUrl | ReadUrlParts | Back | Forward | Reload | CloseTab => vec![],
            Screenshot | Operate(_) => vec![],
        };
        (self.row().wit, operands)
    }

    /// Converts every text in the action and its targets.
    pub fn try_map<U, E>(
        &self,
        f: &mut impl FnMut(&T, Escape) -> Result<U, E>,
    ) -> Result<Action<U>, E> {
        use Action::*;
        use Escape::{Text, Url};
        let mut all =
            |texts: &[T]| texts.iter().map(|text| f(text, Text)).collect::<Result<_, E>>();
        Ok(match self {
            simple_action!(target) => Action::simple(self.verb(), target.try_map(f)?)
                .expect("a simple action is found by its verb"),
            Goto { url } => Goto { url: f(url, Url)? },
            Fill { target, input } => Fill { target: target.try_map(f)?, input: input.try_map(f)? },
            Type { target, input } => Type { target: target.try_map(f)?, input: input.try_map(f)? },
            Select { target, choices } => {
                Select { choices: all(choices)?, target: target.try_map(f)? }
            }
            Press { target, key } => {
                let target = target.as_ref().map(|target| target.try_map(f)).transpose()?;
                Press { target, key: f(key, Text)? }
            }
            Drag { target, to } => Drag { target: target.try_map(f)?, to: to.try_map(f)? },
            Upload { target, files } => Upload { files: all(files)?, target: target.try_map(f)? },
            Scroll { target, to } => Scroll { target: target.try_map(f)?, to: f(to, Text)? },
            ExpectGone { target } => ExpectGone { target: target.try_map(f)? },
            ExpectUrl { pattern } => ExpectUrl { pattern: f(pattern, Url)? },
            Read { target, what } => Read { target: target.try_map(f)?, what: *what },
            ReadAttribute { target, name } => {
                ReadAttribute { target: target.try_map(f)?, name: f(name, Text)? }
            }
            ReadTitle => ReadTitle,
            ReadUrl => ReadUrl,
            ReadUrlParts => ReadUrlParts,
            ReadResponse { pattern } => ReadResponse { pattern: pattern.clone() },
            Back => Back,
            Forward => Forward,
            Reload => Reload,
            &SwitchTab { position } => SwitchTab { position },
            CloseTab => CloseTab,
            &Pause { milliseconds } => Pause { milliseconds },
            &Resize { width, height } => Resize { width, height },
            Screenshot => Screenshot,
            Evaluate { script, argument } => {
                Evaluate { script: script.clone(), argument: argument.clone() }
            }
            Fetch { method, url, with } => {
                Fetch { method: method.clone(), url: f(url, Url)?, with: with.clone() }
            }
            IsVisible { target } => IsVisible { target: target.try_map(f)? },
            IsAt { pattern } => IsAt { pattern: f(pattern, Url)? },
            FindAll { target } => FindAll { target: target.try_map(f)? },
            ClickWith { target, options } => {
                ClickWith { target: target.try_map(f)?, options: options.clone() }
            }
            Raw { input } => Raw { input: input.clone() },
            ReadState { target } => ReadState { target: target.try_map(f)? },
            ReadBox { target } => ReadBox { target: target.try_map(f)? },
            &ExpectLoad { state } => ExpectLoad { state },
            MarkResponses => MarkResponses,
            &ReadNextResponse { mark } => ReadNextResponse { mark },
            Operate(operation) => Operate(operation.clone()),
        })
    }

    /// Like [`try_map`](Self::try_map), for a conversion that cannot fail.
    pub fn map<U>(&self, mut f: impl FnMut(&T) -> U) -> Action<U> {
        let Ok(mapped) = self.try_map(&mut |text, _| Ok::<_, Infallible>(f(text)));
        mapped
    }

    /// The element that this acts on.
    pub fn target(&self) -> Option<&Target<T>> {
        if let Some(Operand::Target(target)) = self.call().1.first() { Some(target) } else { None }
    }

    pub fn target_mut(&mut self) -> Option<&mut Target<T>> {
        use Action::*;
        match self {
            simple_action!(target) | Fill { target, .. } | Type { target, .. } => Some(target),
            Select { target, .. } | Drag { target, .. } | Upload { target, .. } => Some(target),
            Scroll { target, .. } | ExpectGone { target } | IsVisible { target } => Some(target),
            Read { target, .. } | ReadAttribute { target, .. } | FindAll { target } => Some(target),
            ClickWith { target, .. } | ReadState { target } | ReadBox { target } => Some(target),
            Press { target, .. } => target.as_mut(),
            Raw { .. } | ExpectLoad { .. } | MarkResponses | ReadNextResponse { .. } => None,
            Goto { .. } | Back | Forward | Reload | SwitchTab { .. } | CloseTab => None,
            ExpectUrl { .. } | IsAt { .. } | Pause { .. } | Resize { .. } | Screenshot => None,
            ReadTitle | ReadUrl | ReadUrlParts | ReadResponse { .. } => None,
            Evaluate { .. } | Fetch { .. } | Operate(_) => None,
        }
    }

    /// The name of the secret that this enters.
    pub fn secret(&self) -> Option<&str> {
        if let Some(Operand::Secret(name)) = self.call().1.last() { Some(name) } else { None }
    }

    pub(crate) fn verb(&self) -> &'static str {
        self.row().verb
    }

    /// The flow verb, if this is a [simple](Self::simple) action.
    pub fn simple_verb(&self) -> Option<&'static str> {
        matches!(self, simple_action!(_)).then(|| self.verb())
    }

    /// The browser command whose policy rule applies to this.
    pub fn command(&self) -> &'static str {
        self.row().command
    }

    /// Whether this only looks at the page.
    pub fn is_observation(&self) -> bool {
        self.has(Trait::Observes)
            || self.is_probe()
            || matches!(self, Self::Operate(operation) if operation.is_observation())
    }

    /// Whether finding nothing is a result of this, rather than a failure.
    pub fn is_probe(&self) -> bool {
        self.has(Trait::Probes) || matches!(self, Self::Read { what: Reading::Count, .. })
    }

    /// Whether this is a macro's click, with any button.
    pub fn is_click(&self) -> bool {
        self.has(Trait::Clicks)
    }

    /// Whether this is a macro's click with the left button, which activates its target.
    pub fn is_left_click(&self) -> bool {
        self.has(Trait::LeftClicks)
    }

    /// Whether this sets a field's text, selection, checked state or files.
    pub fn changes_input(&self) -> bool {
        self.has(Trait::ChangesInput)
    }

    /// Whether this may submit what earlier steps entered.
    pub fn may_submit(&self) -> bool {
        self.has(Trait::MaySubmit)
    }

    /// Whether this navigates, and so discards what was entered.
    pub fn loads_page(&self) -> bool {
        self.has(Trait::LoadsPage)
    }

    /// Whether a `whenever` handler may have this step.
    pub(crate) fn suits_handlers(&self) -> bool {
        self.has(Trait::InHandlers)
    }

    fn has(&self, wanted: Trait) -> bool {
        self.row().traits.contains(&wanted)
    }
}

impl Action {
    /// Whether this one gesture may trigger a write, so that the page before it shows what is sent.
    /// It only adds that page to a session's question. The gate judges every action's writes.
    pub fn may_write_at_once(&self) -> bool {
        self.has(Trait::MayWriteAtOnce)
            || matches!(self, Self::Operate(Operation::Click { .. }))
            || matches!(self, Self::Press { key, .. } if key.to_lowercase().ends_with("enter"))
    }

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
        match self {
            Self::ClickWith { target, options } => {
                return write!(formatter, "click {target} ({options})");
            }
            Self::Raw { input } => return input.fmt(formatter),
            _ => {}
        }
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
    /// A session's recording keeps this read as an output. If the name is empty, the page gives one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub output: Option<String>,
}

/// How a step identifies the options of a `<select>`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum OptionKey {
    Label,
    Value,
}

/// Names the manifest's list of the writes that a step may send.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Ticket {
    /// Once the step is approved.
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
