//! Executes the commands that act on an element, or answer the dialog that it opened.

use std::path::PathBuf;

use refrain_language::session::operation::Button;
use refrain_language::session::selector::parse;
use refrain_language::{Action, Code, Dialog, Error, Input, Operation, Result, Target};

use super::arguments::{button_named, normalize_key, split_pair};
use crate::session::command::{Click, InputCommand, TextEntry};
use crate::session::context::CommandContext;

impl InputCommand {
    pub(super) async fn execute(&self, cx: &mut CommandContext<'_>) -> Result<()> {
        let paths = |files: &[PathBuf]| {
            files
                .iter()
                .map(|file| cx.request.here.join(file).to_string_lossy().into_owned())
                .collect()
        };
        let action = match self {
            Self::Click(click) => click.action(1)?,
            Self::Dblclick(click) => click.action(2)?,
            Self::Fill { target, entry } => {
                Action::Fill { target: parse(target)?, input: entry.input(cx)? }
            }
            Self::Type(entry) => match entry.input(cx)? {
                Input::Text(text) => Action::Operate(Operation::TypeKeys { text }),
                input => Action::Type { target: Target::new("focus", None), input },
            },
            Self::Press { key } => Action::Press { target: None, key: normalize_key(key) },
            Self::Hover { target } => Action::Hover { target: parse(target)? },
            Self::Select { target, values } => {
                Action::Select { target: parse(target)?, choices: values.clone() }
            }
            Self::Check { target } => Action::Check { target: parse(target)? },
            Self::Uncheck { target } => Action::Uncheck { target: parse(target)? },
            Self::Drag { target, end } => Action::Drag { target: parse(target)?, to: parse(end)? },
            Self::Drop { target, path, data } => {
                let data = data
                    .iter()
                    .map(|item| split_pair(item, '=', "--data"))
                    .collect::<Result<_>>()?;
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
            (cx.act(action).await, self.entry().is_some_and(|entry| entry.submit));
        // A field that autosaves has been filled even if its write is held, so Enter still follows.
        if submits && acted.as_ref().err().is_none_or(|error| error.code == Code::ApprovalRequired)
        {
            cx.act(Action::Press { target: None, key: "Enter".into() }).await?;
        }
        acted?;
        cx.shows_page = match self {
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
    /// Prefers the actions that macros have, because only those can be recorded.
    fn action(&self, count: u8) -> Result<Action> {
        let (target, button) = (parse(&self.target)?, button_named(&self.button));
        let modifiers: Vec<_> = self.modifiers.iter().map(|key| normalize_key(key)).collect();
        Ok(match (button, count, modifiers.is_empty()) {
            (Button::Left, 1, true) => Action::Click { target },
            (Button::Left, _, true) => Action::DoubleClick { target },
            (Button::Right, 1, true) => Action::RightClick { target },
            _ => Action::Operate(Operation::Click { target, button, count, modifiers }),
        })
    }
}

impl TextEntry {
    fn input(&self, cx: &CommandContext<'_>) -> Result<Input> {
        match (&self.secret, &cx.request.secret, &self.text) {
            // An agent's secrets were lent before its command began.
            (Some(name), ..) if cx.request.agent.is_some() => Ok(Input::Secret(name.clone())),
            (Some(name), Some(value), _) => {
                cx.session.live.lend_secret(name, value.as_str().into(), self.any_field)?;
                Ok(Input::Secret(name.clone()))
            }
            (None, _, Some(text)) => Ok(Input::Text(text.clone())),
            _ => Err(Error::input("there is no text to enter")),
        }
    }
}
