//! Reads a command from a JSON object, under the same rules as its command line.

use std::any::TypeId;
use std::sync::LazyLock;

use clap::{Arg, ArgAction, Subcommand};
use refrain_language::{Error, Result, Value, shorten};
use serde_json::Map;

use super::emulation::SIZES;
use super::raw_input::MAX_PIXELS;
use super::{
    EmulationCommand, InputCommand, NetworkCommand, PageCommand, RawInputCommand, ToolCommand,
};

/// The JSON type that an argument takes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum JsonType {
    Boolean,
    Integer,
    Number,
    String,
    Strings,
}

/// A command's help and arguments.
pub fn definition(name: &str) -> Option<&'static clap::Command> {
    static ALL: LazyLock<clap::Command> =
        LazyLock::new(|| PageCommand::augment_subcommands(clap::Command::new("commands")));
    ALL.find_subcommand(name)
}

impl JsonType {
    pub fn of(argument: &Arg) -> Self {
        let parsed = argument.get_value_parser().type_id();
        let integers = [TypeId::of::<usize>(), TypeId::of::<u32>(), TypeId::of::<u16>()];
        match argument.get_action() {
            ArgAction::SetTrue => Self::Boolean,
            ArgAction::Append => Self::Strings,
            _ if parsed == TypeId::of::<f64>() => Self::Number,
            _ if integers.into_iter().any(|integer| parsed == integer) => Self::Integer,
            _ => Self::String,
        }
    }

    /// Its name in JSON Schema.
    pub fn name(self) -> &'static str {
        match self {
            Self::Boolean => "boolean",
            Self::Integer | Self::Number => "number",
            Self::String => "string",
            Self::Strings => "array",
        }
    }
}

impl PageCommand {
    /// `keys` are the arguments by their names. A null counts as missing, and unknown keys are ignored.
    #[doc(hidden)]
    pub fn from_json(name: &str, keys: &Map<String, Value>) -> Result<Self> {
        let command = Self::with_arguments(name, |argument| {
            let key = argument.get_id().as_str();
            match keys.get(key).filter(|value| !value.is_null()) {
                Some(value) => read(argument, value),
                None if argument.is_required_set() => {
                    Err(Error::input(format!("`{name}` needs `{key}`")))
                }
                None => Ok(default(argument)),
            }
        })?;
        command.problem().map_or(Ok(command), |why| Err(Error::input(format!("`{name}` {why}"))))
    }

    /// The command with empty arguments, to ask about the command itself when only its name is known.
    pub(super) fn blank(name: &str) -> Result<Self> {
        Self::with_arguments(name, |argument| {
            Ok(match (JsonType::of(argument), argument.is_required_set()) {
                (JsonType::Integer | JsonType::Number, true) => 0.into(),
                (JsonType::String, true) => "".into(),
                _ => default(argument),
            })
        })
    }

    fn with_arguments(name: &str, value_of: impl Fn(&Arg) -> Result<Value>) -> Result<Self> {
        let command = definition(name).ok_or_else(|| Error::input("there is no such command"))?;
        let mut object = serde_json::json!({ "command": name });
        for argument in command.get_arguments() {
            object[argument.get_id().as_str()] = value_of(argument)?;
        }
        // `read` has checked each type, so only the size of an integer can still be wrong.
        serde_json::from_value(object)
            .map_err(|_| Error::input(format!("a number is too large for `{name}`")))
    }

    /// Checks the ranges and the combinations of arguments, which clap does not expose. It covers
    /// the commands that an agent may give.
    fn problem(&self) -> Option<&'static str> {
        let count = |given: [bool; 3]| given.into_iter().filter(|is_given| *is_given).count();
        let (is_valid, why) = match self {
            Self::Input(InputCommand::Fill { entry, .. } | InputCommand::Type(entry)) => {
                (entry.text.is_some() != entry.secret.is_some(), "needs either `text` or `secret`")
            }
            Self::Input(InputCommand::Select { values, .. }) => {
                (!values.is_empty(), "needs `values`")
            }
            Self::RawInput(
                RawInputCommand::Mousemove { x, y } | RawInputCommand::Mousewheel { dx: x, dy: y },
            ) => (x.abs().max(y.abs()) <= MAX_PIXELS, "takes at most 10000000 pixels"),
            Self::Emulation(EmulationCommand::Resize { width, height }) => (
                [width, height].iter().all(|size| SIZES.contains(&i64::from(**size))),
                "takes from 1 to 10000 pixels",
            ),
            Self::Network(NetworkCommand::Fetch(call)) => (
                count([call.body.is_some(), call.body_json.is_some(), !call.form.is_empty()]) <= 1,
                "takes only one of `body`, `body_json` and `form`",
            ),
            Self::Tools(ToolCommand::Wait(until) | ToolCommand::Expect(until)) => {
                let is_element = until.target.is_some() || until.text.is_some();
                let given = [&until.target, &until.text, &until.url].map(Option::is_some);
                (
                    count(given) <= 1 && (is_element || !until.gone),
                    "takes one of `target`, `text` and `url`, and `gone` only with the first two",
                )
            }
            _ => return None,
        };
        (!is_valid).then_some(why)
    }
}

fn default(argument: &Arg) -> Value {
    match JsonType::of(argument) {
        JsonType::Boolean => false.into(),
        JsonType::Strings => Value::Array(Vec::new()),
        _ => argument.get_default_values().first().map(|text| text.to_string_lossy()).into(),
    }
}

fn read(argument: &Arg, value: &Value) -> Result<Value> {
    let must_be = |what: &str| Error::input(format!("`{}` must be {what}", argument.get_id()));
    let choice = |text: &str| {
        let choices = argument.get_possible_values();
        if choices.is_empty()
            || choices.iter().any(|choice| choice.matches(text, argument.is_ignore_case_set()))
        {
            return Ok(Value::from(text));
        }
        let names: Vec<_> = choices.iter().map(|choice| choice.get_name()).collect();
        Err(must_be(&format!("one of [{}], not `{}`", names.join(", "), shorten(text, 40))))
    };
    match (JsonType::of(argument), value) {
        (JsonType::String, Value::String(text)) => choice(text),
        (JsonType::Strings, Value::Array(items)) if items.iter().all(Value::is_string) => {
            let is_delimiter = |next| Some(next) == argument.get_value_delimiter();
            let texts = items.iter().filter_map(Value::as_str);
            texts.flat_map(|text| text.split(is_delimiter)).map(choice).collect()
        }
        (JsonType::Strings, _) => Err(must_be("an array of strings")),
        (JsonType::Integer, Value::Number(number)) if !number.is_u64() => {
            Err(must_be("a whole number from 0"))
        }
        (JsonType::Integer | JsonType::Number, Value::Number(_))
        | (JsonType::Boolean, Value::Bool(_)) => Ok(value.clone()),
        (wanted, _) => Err(must_be(&format!("a {}", wanted.name()))),
    }
}

#[cfg(test)]
mod tests {
    use clap::FromArgMatches;
    use serde_json::json;

    use super::*;

    #[test]
    fn every_command_can_be_made_from_its_name() {
        for name in crate::session::command::names() {
            assert_eq!(json!(PageCommand::blank(name).unwrap())["command"], **name);
        }
    }

    #[test]
    fn json_and_the_command_line_give_the_same_command_or_both_fail() {
        for (line, keys, is_valid) in [
            ("click a", json!({ "target": "a", "button": null }), true),
            (
                "click a --modifiers alt,Shift",
                json!({ "target": "a", "modifiers": ["alt,Shift"] }),
                true,
            ),
            ("click a fourth", json!({ "target": "a", "button": "fourth" }), false),
            ("click", json!({}), false),
            ("fill a b --submit", json!({ "target": "a", "text": "b", "submit": true }), true),
            ("fill a", json!({ "target": "a" }), false),
            ("type b --secret c", json!({ "text": "b", "secret": "c" }), false),
            ("select a", json!({ "target": "a", "values": [] }), false),
            ("mousemove -1 2.5", json!({ "x": -1, "y": 2.5 }), true),
            ("mousewheel 0 1e9", json!({ "dx": 0, "dy": 1e9 }), false),
            ("resize 800 600", json!({ "width": 800, "height": 600 }), true),
            ("resize 0 600", json!({ "width": 0, "height": 600 }), false),
            ("tab-select 1.5", json!({ "index": 1.5 }), false),
            ("console", json!({}), true),
            (
                "fetch / --body a --form b=c",
                json!({ "url": "/", "body": "a", "form": ["b=c"] }),
                false,
            ),
            ("expect --text a --gone", json!({ "text": "a", "gone": true }), true),
            ("expect --url a --gone", json!({ "url": "a", "gone": true }), false),
            ("wait --gone", json!({ "gone": true }), false),
            ("wait a --text b", json!({ "target": "a", "text": "b" }), false),
        ] {
            let words: Vec<_> = line.split(' ').collect();
            let parser = PageCommand::augment_subcommands(clap::Command::new("test"));
            let matches = parser.no_binary_name(true).try_get_matches_from(&words);
            let parsed = matches.and_then(|matches| PageCommand::from_arg_matches(&matches)).ok();
            let read = PageCommand::from_json(words[0], keys.as_object().unwrap()).ok();
            assert_eq!(read.is_some(), is_valid, "{line}");
            assert_eq!(json!(read), json!(parsed), "{line}");
        }
    }
}
