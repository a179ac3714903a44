//! An agent's action as a browser command. Its keys, schema and reference follow from that command's definition.

use std::borrow::Cow;
use std::time::Duration;

use clap::Arg;
use refrain_host::session::PageCommand;
use refrain_host::session::command::{JsonType, agent_actions, definition};
use refrain_language::{Error, Result, Value, did_you_mean, shorten};
use rmcp::model::JsonObject;
use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::Deserialize;
use serde_json::json;

/// The action that ends the browser session, and is no command of a page.
pub const CLOSE: &str = "close";
/// The arguments that would read the server's input, write any file, or put a secret into any field.
const WITHHELD: &[&str] = &["stdin", "filename", "any_field"];
const MAX_TIMEOUT_MS: u64 = 600_000;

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
        let names = || agent_actions().iter().copied().chain([CLOSE]);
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
            Value::String(text) => {
                command("expect", &JsonObject::from_iter([("text".into(), text.into())]))
            }
            Value::Object(keys) => command("expect", &keys),
            _ => Err(Error::input("`expect` is a text, or an object with target, text or url")),
        });
        Ok(Planned {
            command: (name != CLOSE).then(|| command(&name, &keys)).transpose()?,
            expectation: expectation.transpose()?,
            timeout: timeout.map(Duration::from_millis),
            name,
        })
    }
}

fn no_key(name: &str, key: &str) -> Error {
    let known = arguments_of(name).map(|argument| argument.get_id().as_str());
    Error::input(format!("`{name}` has no key `{}`", shorten(key, 40)))
        .hint(format!("It takes [{}].", known.collect::<Vec<_>>().join(", ")))
}

/// A command from an object whose keys are the names of its arguments. A null counts as missing.
pub fn command(name: &str, keys: &JsonObject) -> Result<PageCommand> {
    let is_known = |key: &str| arguments_of(name).any(|argument| argument.get_id() == key);
    match keys.iter().find(|(key, value)| !value.is_null() && !is_known(key)) {
        Some((key, _)) => Err(no_key(name, key)),
        None => PageCommand::from_json(name, keys),
    }
}

fn arguments_of(name: &str) -> impl Iterator<Item = &'static Arg> + use<> {
    definition(name).into_iter().flat_map(offered)
}

fn offered(command: &clap::Command) -> impl Iterator<Item = &Arg> {
    command.get_arguments().filter(|argument| !WITHHELD.contains(&argument.get_id().as_str()))
}

fn commands() -> impl Iterator<Item = &'static clap::Command> {
    agent_actions().iter().filter_map(|name| definition(name))
}

impl JsonSchema for Action {
    fn schema_name() -> Cow<'static, str> {
        "Action".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        let mut properties = json!({
            "do": { "enum": ([agent_actions(), &[CLOSE]].concat()) },
            "expect": { "type": ["string", "object"], "description": "Text that must show, or {target|text|url, gone}" },
            "timeout": { "type": "number", "description": "ms" },
        });
        for argument in commands().flat_map(offered) {
            properties[argument.get_id().as_str()] = match JsonType::of(argument).name() {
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
        let key = |argument: &Arg| {
            format!("{}{}", argument.get_id(), if argument.is_required_set() { "" } else { "?" })
        };
        let keys: Vec<_> = offered(command).map(key).collect();
        let about = command.get_about().map(ToString::to_string).unwrap_or_default();
        lines.push(format!("{}({}): {about}", command.get_name(), keys.join(", ")));
        let others = offered(command)
            .filter(|argument| argument.get_id() != "target" || !argument.is_required_set());
        lines.extend(others.filter_map(|argument| {
            Some(format!("  {}: {}", argument.get_id(), argument.get_help()?))
        }));
    }
    lines.push(format!("{CLOSE}(): End the browser session, and forget its goal and notes"));
    lines
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_bad_action_says_what_is_wrong() {
        for (action, wanted) in [
            (json!({ "do": "eval", "func": "1" }), "no action `eval`"),
            (json!({ "do": "snapshot" }), "no action `snapshot`"),
            (json!({ "do": "click", "button": "left" }), "needs `target`"),
            (json!({ "do": "click", "target": 5 }), "must be a string"),
            (json!({ "do": "click", "target": "a", "url": "/" }), "no key `url`"),
            (json!({ "do": "click", "target": "a", "button": "fourth" }), "fourth"),
            (json!({ "do": "click", "target": "a", "command": "eval" }), "no key `command`"),
            (json!({ "do": "fill", "target": "a", "stdin": true }), "no key `stdin`"),
            (json!({ "do": "fetch", "url": "/", "filename": "out" }), "no key `filename`"),
            (json!({ "do": "reload", "expect": { "colour": "red" } }), "no key `colour`"),
        ] {
            let planned = serde_json::from_value::<Action>(action.clone()).unwrap().plan();
            assert!(planned.err().unwrap().message.contains(wanted), "{action}");
        }
    }

    #[test]
    fn the_schema_has_each_keys_type() {
        let schema = schemars::schema_for!(Action).to_value();
        for (kind, keys) in [
            ("number", "index x y dx dy width height timeout"),
            ("boolean", "submit gone"),
            ("array", "modifiers values files header form"),
            ("string", "url target text secret button key"),
        ] {
            for key in keys.split(' ') {
                assert_eq!(schema["properties"][key]["type"], kind, "{key}");
            }
        }
    }
}
