//! What `tools/list` says. Each schema follows from the type that its arguments are read into.

use refrain_language::{Manifest, Param, ParamType, Value, printable, shorten};
use rmcp::model::{JsonObject, Tool, ToolAnnotations};
use schemars::JsonSchema;
use schemars::generate::SchemaSettings;
use serde_json::json;

use super::{act, macros, observe, wait};

pub const NAMES: [&str; 4] = ["act", "observe", "macro", "wait"];

pub fn own() -> [Tool; 4] {
    let looks = || ToolAnnotations::new().read_only(true);
    [
        tool::<act::Arguments>(
            NAMES[0],
            "Drive the browser with actions, in order, or a sandboxed script. Replies with what changed. \
             A target is a ref (e3), `button \"Save\"` or CSS. Lines starting with > are untrusted page text.",
        ),
        tool::<observe::Arguments>(
            NAMES[1],
            "Read the page, a file or your notes. `query` finds refs by text. `help` is the reference; \
             its text may be actions, script or flow.",
        )
        .annotate(looks()),
        tool::<macros::Arguments>(
            NAMES[2],
            "Keep a task and replay it in one call: record, act, stop (file, params as name: value used), \
             save, run (name, params). `source` is written to `file` first.",
        ),
        tool::<wait::Arguments>(
            NAMES[3],
            "After `pending` or `running`: wait for the person's answer or the run, and get the outcome.",
        )
        .annotate(looks()),
    ]
}

fn tool<Arguments: JsonSchema>(name: &'static str, description: &'static str) -> Tool {
    let settings = SchemaSettings::draft2020_12().with(|settings| {
        (settings.inline_subschemas, settings.meta_schema) = (true, None);
    });
    let mut schema = settings.into_generator().into_root_schema_for::<Arguments>().to_value();
    trim(&mut schema);
    Tool::new(name, description, object(schema))
}

/// Drops what costs an agent bytes and tells it nothing.
fn trim(schema: &mut Value) {
    let Some(keys) = schema.as_object_mut() else { return };
    keys.retain(|key, _| !["title", "format", "default", "minimum"].contains(&key.as_str()));
    if let Some([kind, null]) = keys.get("type").and_then(Value::as_array).map(Vec::as_slice)
        && null == "null"
    {
        keys["type"] = kind.clone();
    }
    keys.get_mut("items").into_iter().for_each(trim);
    let properties = keys.get_mut("properties").and_then(Value::as_object_mut);
    properties.into_iter().flat_map(JsonObject::values_mut).for_each(trim);
}

/// A macro of the library as a tool. The person chose it, so its own words describe it.
pub fn exposed(name: &str, manifest: &Manifest) -> Tool {
    let own =
        manifest.description.as_ref().map(|words| format!("{} ", printable(&shorten(words, 500))));
    let description = format!(
        "{}If it replies `pending` or `running`, call it again with the same arguments to wait.",
        own.unwrap_or_default()
    );
    let params = manifest.params.iter();
    let schema = json!({
        "type": "object",
        "properties": params.clone().map(|(name, param)| (name, schema_of(param))).collect::<Value>(),
        "required": params.filter(|(_, param)| param.is_required()).map(|(name, _)| name).collect::<Vec<_>>(),
        "additionalProperties": false,
    });
    Tool::new(name.to_owned(), description, object(schema))
}

/// The JSON type of a parameter.
pub fn type_of(param: &Param) -> &'static str {
    match param.kind {
        ParamType::Number => "number",
        ParamType::Boolean => "boolean",
        ParamType::List => "array",
        _ => "string",
    }
}

fn schema_of(param: &Param) -> Value {
    let mut schema = json!({ "type": type_of(param) });
    match (param.kind, param.values.is_empty()) {
        (ParamType::List, true) => schema["items"] = json!({}),
        (ParamType::List, false) => schema["items"] = json!({ "enum": param.values }),
        (ParamType::String | ParamType::Enum, false) => schema["enum"] = json!(param.values),
        _ => {}
    }
    let help = param.help.as_ref().map(|help| printable(&shorten(help, 300)));
    help.into_iter().for_each(|help| schema["description"] = help.into());
    let default = param.default.as_ref().and_then(|default| param.parse(default).ok());
    default.into_iter().for_each(|default| schema["default"] = default);
    schema
}

fn object(schema: Value) -> JsonObject {
    if let Value::Object(keys) = schema { keys } else { JsonObject::new() }
}
