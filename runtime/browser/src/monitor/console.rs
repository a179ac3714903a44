//! Reads a console message, an uncaught exception or an entry of the browser's log as text.

use refrain_language::Value;
use refrain_language::session::operation::ConsoleMessage;

use crate::protocol::Event;

/// A longer message is left out whole, as half of a secret in it could not be masked.
const LONGEST: usize = 16 << 10;
/// The browser cuts a longer text in an object's preview.
const LONGEST_IN_PREVIEW: usize = 99;

pub(crate) fn read_console_message(event: &Event<'_>) -> Option<ConsoleMessage> {
    let json: Value = event.read()?;
    let text = |value: &Value| value.as_str().unwrap_or_default().to_owned();
    let mut message = ConsoleMessage::default();
    let place = if let Some(arguments) = json["args"].as_array() {
        message.level = text(&json["type"]);
        message.text = arguments.iter().map(describe).collect::<Vec<_>>().join(" ");
        &json["stackTrace"]["callFrames"][0]
    } else if let Some(details) = json.get("exceptionDetails") {
        message.level = "error".into();
        message.text = details.get("exception").map_or(text(&details["text"]), describe);
        details
    } else {
        (message.level, message.text) =
            (text(&json["entry"]["level"]), text(&json["entry"]["text"]));
        &json["entry"]
    };
    if message.text.len() > LONGEST {
        message.text = format!("(a message of {} bytes)", message.text.len());
    }
    if let Some(url) = place["url"].as_str().filter(|url| url.starts_with("http")) {
        message.place = format!("{url}:{}", place["lineNumber"].as_u64().unwrap_or_default());
    }
    Some(message)
}

fn describe(object: &Value) -> String {
    let property = |property: &Value| {
        let value = property["value"].as_str().unwrap_or_default();
        let value = if value.chars().count() > LONGEST_IN_PREVIEW { "…" } else { value };
        match object["subtype"] == "array" {
            true => value.to_owned(),
            false => format!("{}: {value}", property["name"].as_str().unwrap_or_default()),
        }
    };
    let listed = object["preview"]["properties"].as_array();
    let listed = listed.map(|all| all.iter().map(property).collect::<Vec<_>>().join(", "));
    match (object.get("value"), listed) {
        (Some(value), _) => refrain_language::template::text_of(value),
        (_, Some(listed)) if object["subtype"] == "array" => format!("[{listed}]"),
        (_, Some(listed)) if object["description"] == "Object" => format!("{{{listed}}}"),
        _ => object["description"].as_str().unwrap_or("undefined").to_owned(),
    }
}
