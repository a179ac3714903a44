//! An agent's action as a browser command. Its keys, schema and reference follow from that command's parser.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::sync::LazyLock;
use std::time::Duration;

use clap::{Arg, ArgAction, FromArgMatches, Subcommand};
use refrain_language::template::text_of;
use refrain_language::{Error, Result, Value, did_you_mean, shorten};
use rmcp::model::JsonObject;
use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::Deserialize;
use serde_json::json;

use crate::browse::{ACTIONS, PageCommand};

/// The action that ends the browser session, and is no command of a page.
pub const CLOSE: &str = "close";
/// The options that read our input, name a file to write, or free a secret from its fields.
const WITHHELD: &[&str] = &["stdin", "filename", "any_field"];
const NUMBERS: &[&str] = &["index", "x", "y", "dx", "dy", "width", "height"];
const MAX_TIMEOUT_MS: u64 = 600_000;

static PARSER: LazyLock<clap::Command> = LazyLock::new(|| {
    PageCommand::augment_subcommands(clap::Command::new("act").no_binary_name(true))
});

#[derive(Deserialize)]
pub struct Action {
    #[serde(rename = "do")]
    pub name: String,
    expect: Option<Value>,
    timeout: Option<u64>,
    #[serde(flatten)]
    pub keys: JsonObject,
}

/// A command that has been checked, and not yet carried out.
pub struct Planned {
    pub name: String,
    /// `None` is [`CLOSE`].
    pub command: Option<PageCommand>,
    pub expectation: Option<PageCommand>,
    pub timeout: Option<Duration>,
}

impl Action {
    pub fn plan(self) -> Result<Planned> {
        let Self { name, expect, timeout, keys } = self;
        let names = || ACTIONS.iter().copied().chain([CLOSE]);
        if !names().any(|known| known == name) {
            let error = Error::input(format!("there is no action `{}`", shorten(&name, 40)));
            return Err(did_you_mean(&name, names()).into_iter().fold(error, Error::hint));
        }
        if timeout.is_some_and(|timeout| timeout > MAX_TIMEOUT_MS) {
            return Err(Error::input(format!("`timeout` is at most {MAX_TIMEOUT_MS} ms")));
        }
        if let Some(key) = keys.keys().find(|key| name == CLOSE || WITHHELD.contains(&key.as_str()))
        {
            return Err(no_key(&name, key));
        }
        let expectation = expect.map(|expect| match expect {
            Value::String(text) => command("expect", json!({ "text": text })),
            Value::Object(_) => command("expect", expect),
            _ => Err(Error::input("`expect` is a text, or an object with target, text or url")),
        });
        Ok(Planned {
            command: (name != CLOSE).then(|| command(&name, keys.into())).transpose()?,
            expectation: expectation.transpose()?,
            timeout: timeout.map(Duration::from_millis),
            name,
        })
    }
}

fn no_key(name: &str, key: &str) -> Error {
    let own =
        PARSER.find_subcommand(name).into_iter().flat_map(offered).map(|own| own.get_id().as_str());
    Error::input(format!("`{name}` has no key `{}`", shorten(key, 40)))
        .hint(format!("It takes [{}].", own.collect::<Vec<_>>().join(", ")))
}

/// A command from an object whose keys are the names of its arguments. Null is as good as missing.
pub fn command(name: &str, keys: Value) -> Result<PageCommand> {
    let own =
        PARSER.find_subcommand(name).ok_or_else(|| Error::input("there is no such command"))?;
    let (mut options, mut positionals) = (vec![name.to_owned()], BTreeMap::new());
    for (key, value) in keys.as_object().into_iter().flatten().filter(|(_, value)| !value.is_null())
    {
        let found = own.get_arguments().enumerate().find(|(_, own)| own.get_id() == key);
        let (position, argument) = found.ok_or_else(|| no_key(name, key))?;
        let values = match (type_of(argument), value) {
            ("array", Value::Array(items)) if items.iter().all(Value::is_string) => &items[..],
            ("string", Value::String(_))
            | ("number", Value::Number(_))
            | ("boolean", Value::Bool(_)) => std::slice::from_ref(value),
            ("array", _) => {
                return Err(Error::input(format!("`{key}` must be an array of strings")));
            }
            (wanted, _) => return Err(Error::input(format!("`{key}` must be a {wanted}"))),
        };
        match (argument.get_long(), value) {
            (Some(long), Value::Bool(is_set)) => {
                options.extend(is_set.then(|| format!("--{long}")))
            }
            (Some(long), _) => {
                options.extend(values.iter().map(|own| format!("--{long}={}", text_of(own))))
            }
            (None, _) => drop(positionals.insert(position, values.iter().map(text_of))),
        }
    }
    // A later argument would otherwise slide into the place of one that is missing.
    let mut required = own.get_arguments().filter(|own| own.is_required_set());
    if let Some(missing) = required.find(|own| keys[own.get_id().as_str()].is_null()) {
        return Err(Error::input(format!("`{name}` needs `{}`", missing.get_id())));
    }
    // Here no text can be taken for an option, so any may be entered.
    let any_text = |own: Arg| {
        if own.get_id() == "text" { own.value_parser(clap::value_parser!(String)) } else { own }
    };
    let words =
        options.into_iter().chain(["--".to_owned()]).chain(positionals.into_values().flatten());
    let parser =
        clap::Command::new("act").no_binary_name(true).subcommand(own.clone().mut_args(any_text));
    let parsed =
        parser.try_get_matches_from(words).and_then(|found| PageCommand::from_arg_matches(&found));
    parsed.map_err(|error| Error { hint: None, ..crate::usage_error(&error) })
}

fn offered(command: &clap::Command) -> impl Iterator<Item = &Arg> {
    command.get_arguments().filter(|own| !WITHHELD.contains(&own.get_id().as_str()))
}

fn type_of(argument: &Arg) -> &'static str {
    match argument.get_action() {
        ArgAction::SetTrue => "boolean",
        ArgAction::Append => "array",
        _ if NUMBERS.contains(&argument.get_id().as_str()) => "number",
        _ => "string",
    }
}

fn commands() -> impl Iterator<Item = &'static clap::Command> {
    ACTIONS.iter().filter_map(|name| PARSER.find_subcommand(name))
}

impl JsonSchema for Action {
    fn schema_name() -> Cow<'static, str> {
        "Action".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        let mut properties = json!({
            "do": { "enum": ([ACTIONS, &[CLOSE]].concat()) },
            "expect": { "type": ["string", "object"], "description": "Text that must show, or {target|text|url, gone}" },
            "timeout": { "type": "number", "description": "ms" },
        });
        for argument in commands().flat_map(offered) {
            properties[argument.get_id().as_str()] = match type_of(argument) {
                "array" => json!({ "type": "array", "items": { "type": "string" } }),
                kind => json!({ "type": kind }),
            };
        }
        schemars::json_schema!({ "type": "object", "properties": properties, "required": ["do"], "additionalProperties": false })
    }
}

/// A line for each action, and one for each of its keys that has help of its own.
pub fn reference() -> Vec<String> {
    let mut lines = Vec::new();
    for command in commands() {
        let key =
            |own: &Arg| format!("{}{}", own.get_id(), if own.is_required_set() { "" } else { "?" });
        let keys: Vec<_> = offered(command).map(key).collect();
        let about = command.get_about().map(ToString::to_string).unwrap_or_default();
        lines.push(format!("{}({}): {about}", command.get_name(), keys.join(", ")));
        let others =
            offered(command).filter(|own| own.get_id() != "target" || !own.is_required_set());
        lines.extend(
            others.filter_map(|own| Some(format!("  {}: {}", own.get_id(), own.get_help()?))),
        );
    }
    lines.push(format!("{CLOSE}(): End the browser session, and forget its goal and notes"));
    lines
}
