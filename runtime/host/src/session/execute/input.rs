//! Commands that act on an element, or answer what that has opened.

use std::path::PathBuf;

use refrain_language::operation::Button;
use refrain_language::selector::parse;
use refrain_language::{Action, Code, Dialog, Error, Input, Operation, Result, Target};
use serde::{Deserialize, Serialize};

use super::hand::{BUTTONS, button_named, own_key};
use super::{pair, read_all};
use crate::browse::session::Turn;

#[derive(clap::Subcommand, Serialize, Deserialize)]
#[serde(tag = "command", rename_all = "kebab-case")]
pub enum Command {
    /// Click an element
    Click(Click),
    /// Double-click an element
    Dblclick(Click),
    /// Replace the text of a field
    Fill {
        #[arg(help = TARGET)]
        target: String,
        #[command(flatten)]
        #[serde(flatten)]
        entry: Entry,
    },
    /// Type key by key, wherever the focus is
    Type(Entry),
    /// Press a key, such as `Enter` or `Control+a`
    Press { key: String },
    /// Move the mouse onto an element
    Hover {
        #[arg(help = TARGET)]
        target: String,
    },
    /// Choose options of a list, by their labels or values
    Select {
        #[arg(help = TARGET)]
        target: String,
        #[arg(required = true, allow_negative_numbers = true)]
        values: Vec<String>,
    },
    /// Tick a checkbox or a radio button
    Check {
        #[arg(help = TARGET)]
        target: String,
    },
    /// Clear a checkbox
    Uncheck {
        #[arg(help = TARGET)]
        target: String,
    },
    /// Drag one element onto another
    Drag {
        #[arg(help = TARGET)]
        target: String,
        /// Where it is dropped
        end: String,
    },
    /// Drop files or data onto an element
    Drop {
        #[arg(help = TARGET)]
        target: String,
        /// A file to drop (repeatable)
        #[arg(long, value_name = "FILE", required_unless_present = "data")]
        path: Vec<PathBuf>,
        /// Data to drop, as in `text/plain=hello` (repeatable)
        #[arg(long, value_name = "TYPE=VALUE")]
        data: Vec<String>,
    },
    /// Give files to the open file chooser, or with none cancel it
    Upload { files: Vec<PathBuf> },
    /// Accept the open dialog
    DialogAccept {
        /// The answer to a prompt
        #[arg(allow_negative_numbers = true)]
        prompt: Option<String>,
    },
    /// Dismiss the open dialog
    DialogDismiss,
}

pub const TARGET: &str = "A ref such as `e3`, CSS, `text=…`, `label=…`, `role=…`, `xpath=…`, a locator, or `button \"Save\"`";

#[derive(clap::Args, Serialize, Deserialize)]
pub struct Click {
    #[arg(help = TARGET)]
    target: String,
    #[arg(value_parser = BUTTONS)]
    button: Option<String>,
    /// A key to hold (repeatable)
    #[arg(long, value_name = "KEY", value_delimiter = ',', value_parser = ["Alt", "Control", "ControlOrMeta", "Meta", "Shift"], ignore_case = true)]
    modifiers: Vec<String>,
}

#[derive(clap::Args, Serialize, Deserialize)]
pub struct Entry {
    #[arg(allow_hyphen_values = true, value_parser = no_option, required_unless_present_any = ["stdin", "secret"])]
    text: Option<String>,
    /// Take the text from standard input, less its last line break
    #[arg(long, conflicts_with_all = ["text", "secret"])]
    stdin: bool,
    /// Enter the secret of this name, which is then masked wherever it shows
    #[arg(long, value_name = "NAME", conflicts_with = "text")]
    pub secret: Option<String>,
    /// Let the secret go into a field that is no password or one-time-code field
    #[arg(long, requires = "secret")]
    any_field: bool,
    /// Press Enter afterwards
    #[arg(long)]
    submit: bool,
}

/// A text may start with a dash, but a misspelt option must not be typed into the page.
fn no_option(text: &str) -> Result<String, &'static str> {
    match text.strip_prefix("--") {
        Some(rest) if rest.starts_with(char::is_alphabetic) && !rest.contains(' ') => {
            Err("there is no such option; to enter that very text, use --stdin")
        }
        _ => Ok(text.to_owned()),
    }
}

impl Command {
    pub fn entry(&self) -> Option<&Entry> {
        if let Self::Fill { entry, .. } | Self::Type(entry) = self { Some(entry) } else { None }
    }

    pub fn read_inputs(&mut self) -> Result<()> {
        if let Self::Fill { entry, .. } | Self::Type(entry) = self
            && entry.stdin
        {
            let text = read_all(std::io::stdin(), "the standard input")?;
            let line = text
                .strip_suffix('\n')
                .map_or(&*text, |line| line.strip_suffix('\r').unwrap_or(line));
            entry.text = Some(line.trim_start_matches('\u{feff}').to_owned());
        }
        Ok(())
    }

    pub async fn perform(&self, turn: &mut Turn<'_>) -> Result<()> {
        let paths = |files: &[PathBuf]| {
            files
                .iter()
                .map(|file| turn.request.here.join(file).to_string_lossy().into_owned())
                .collect()
        };
        let action = match self {
            Self::Click(click) => click.action(1)?,
            Self::Dblclick(click) => click.action(2)?,
            Self::Fill { target, entry } => {
                Action::Fill { target: parse(target)?, input: entry.input(turn)? }
            }
            Self::Type(entry) => match entry.input(turn)? {
                Input::Text(text) => Action::Operate(Operation::TypeKeys { text }),
                input => Action::Type { target: Target::new("focus", None), input },
            },
            Self::Press { key } => Action::Press { target: None, key: own_key(key) },
            Self::Hover { target } => Action::Hover { target: parse(target)? },
            Self::Select { target, values } => {
                Action::Select { target: parse(target)?, choices: values.clone() }
            }
            Self::Check { target } => Action::Check { target: parse(target)? },
            Self::Uncheck { target } => Action::Uncheck { target: parse(target)? },
            Self::Drag { target, end } => Action::Drag { target: parse(target)?, to: parse(end)? },
            Self::Drop { target, path, data } => {
                let data =
                    data.iter().map(|item| pair(item, '=', "--data")).collect::<Result<_>>()?;
                Action::Operate(Operation::Drop {
                    target: parse(target)?,
                    files: paths(path),
                    data,
                })
            }
            Self::Upload { files } => {
                Action::Operate(Operation::ChooseFiles { files: paths(files) })
            }
            Self::DialogAccept { prompt } => {
                Action::Operate(Operation::AnswerDialog(Dialog::Accept(prompt.clone())))
            }
            Self::DialogDismiss => Action::Operate(Operation::AnswerDialog(Dialog::Dismiss)),
        };
        let (acted, submits) =
            (turn.act(action).await, self.entry().is_some_and(|entry| entry.submit));
        // A field that saves itself has been filled, even while that write is held.
        if submits && acted.as_ref().err().is_none_or(|error| error.code == Code::ApprovalRequired)
        {
            turn.act(Action::Press { target: None, key: "Enter".into() }).await?;
        }
        acted?;
        turn.shows_page = match self {
            Self::Fill { .. } | Self::Type(_) => submits,
            Self::Press { key } => key.eq_ignore_ascii_case("Enter"),
            Self::Check { .. }
            | Self::Uncheck { .. }
            | Self::DialogAccept { .. }
            | Self::DialogDismiss => false,
            _ => true,
        };
        Ok(())
    }
}

impl Click {
    /// It is a macro's own action wherever there is one, so that it can be recorded.
    fn action(&self, count: u8) -> Result<Action> {
        let (target, button) = (parse(&self.target)?, button_named(&self.button));
        let modifiers: Vec<_> = self.modifiers.iter().map(|key| own_key(key)).collect();
        Ok(match (button, count, modifiers.is_empty()) {
            (Button::Left, 1, true) => Action::Click { target },
            (Button::Left, _, true) => Action::DoubleClick { target },
            (Button::Right, 1, true) => Action::RightClick { target },
            _ => Action::Operate(Operation::Click { target, button, count, modifiers }),
        })
    }
}

impl Entry {
    fn input(&self, turn: &Turn<'_>) -> Result<Input> {
        match (&self.secret, &turn.request.secret, &self.text) {
            // An agent's were lent before its command began.
            (Some(name), ..) if turn.request.agent.is_some() => Ok(Input::Secret(name.clone())),
            (Some(name), Some(value), _) => {
                turn.session.live.lend_secret(name, value.as_str().into(), self.any_field)?;
                Ok(Input::Secret(name.clone()))
            }
            (None, _, Some(text)) => Ok(Input::Text(text.clone())),
            _ => Err(Error::input("there is no text to enter")),
        }
    }
}
