//! The JSON Schema of a flow, for editors. Its verbs and keys are the reader's own.

use serde_json::json;

use super::reader::{BROWSER_KEYS, CONTROLS, HEADER_KEYS, NARROWING, OPTIONS, VERBS};
use crate::{Action, Capability, ParamType, Reading, Target, Value};

/// It knows a flow's shape. Only `lint` knows its targets, patterns and variables.
pub fn schema() -> Value {
    let header = HEADER_KEYS.iter().chain(&["steps", "cleanup", "fingerprints"]);
    let actions = VERBS.iter().map(|(verb, keys)| step(verb, &[keys, NARROWING, OPTIONS].concat()));
    let controls = CONTROLS.iter().map(|(verb, keys)| step(verb, keys));
    let kinds: Vec<_> = ParamType::ALL.iter().map(|kind| kind.as_str()).collect();
    let (text, texts) = (named("text"), named("texts"));
    let param = json!({
        "type": { "enum": kinds }, "help": text, "default": texts, "example": texts,
        "optional": { "type": "boolean" }, "values": texts,
    });
    let secret = json!({
        "name": text, "sites": texts, "into": one_or_many(json!({ "enum": ["password", "field"] })),
        "totp": { "type": "boolean" }, "basic": text,
    });
    let write = closed(json!({ "write": text, "times": text }), &["write"]);
    let narrowed = closed(properties(["target"].iter().chain(NARROWING)), &["target"]);
    let combined = closed(
        json!({ "all": named("condition"), "any": named("condition"), "not": named("condition") }),
        &[],
    );
    let mut schema =
        json!({ "$schema": "http://json-schema.org/draft-07/schema#", "title": "Refrain flow" });
    let definitions = json!({ "definitions": {
        "text": { "type": ["string", "number", "boolean", "null"] },
        "texts": one_or_many(text.clone()),
        "target": { "anyOf": [{ "type": "string" }, narrowed] },
        "condition": { "anyOf": [named("target"), combined, { "type": "array", "items": named("condition") }] },
        "writes": one_or_many(json!({ "anyOf": [{ "type": "string" }, write] })),
        "param": { "anyOf": [{ "enum": kinds }, closed(param, &[])] },
        "secret": { "anyOf": [{ "type": "string" }, closed(secret, &["name"])] },
        "steps": { "type": "array", "minItems": 1, "items": { "anyOf": actions.chain(controls).collect::<Value>() } },
    } });
    for part in [closed(properties(header), &["refrain", "name", "steps"]), definitions] {
        part.as_object().into_iter().flatten().for_each(|(key, value)| schema[key] = value.clone());
    }
    schema
}

fn step(verb: &str, keys: &[&str]) -> Value {
    closed(properties([verb].iter().chain(keys)), &[verb])
}

fn properties<'a>(keys: impl Iterator<Item = &'a &'a str>) -> Value {
    keys.map(|key| (*key, property(key))).collect()
}

fn property(key: &str) -> Value {
    let map_of = |item: Value| json!({ "type": ["object", "null"], "additionalProperties": item });
    match key {
        "refrain" => json!({ "const": 1 }),
        "params" => map_of(named("param")),
        "gates" | "passes" => map_of(named("writes")),
        "macros" => map_of(named("text")),
        "fingerprints" => map_of(map_of(named("text"))),
        "browser" => closed(properties(BROWSER_KEYS.iter()), &[]),
        "whenever" => {
            let keys = ["shows", "steps"];
            json!({ "type": "array", "items": closed(properties(keys.iter()), &keys) })
        }
        "secrets" => one_or_many(named("secret")),
        "capabilities" => one_or_many(json!({ "enum": Capability::ALL })),
        "what" => {
            json!({ "enum": Reading::ALL.iter().map(|what| what.as_str()).chain(["parts"]).collect::<Value>() })
        }
        "method" => json!({ "enum": crate::http::fetch::METHODS }),
        "go" => json!({ "enum": ["back", "forward", "reload"] }),
        "dialog" => json!({ "enum": ["accept", "dismiss"] }),
        "by" => json!({ "enum": ["label", "value"] }),
        "setup" => json!({ "const": "done" }),
        "opens" => json!({ "const": "tab" }),
        "optional" | "signed_in" => json!({ "type": "boolean" }),
        "writes" => named("writes"),
        "value" | "all" | "with" | "each" => json!({}),
        "steps" | "cleanup" | "then" | "else" | "between" => named("steps"),
        "if" | "expect" | "until" | "while" => named("condition"),
        "sites" | "graphql" | "reads" | "allow" | "drop" | "files" | "responses" | "outputs"
        | "file" | "at" | "languages" => named("texts"),
        "fill" | "type" | "select" | "drag" | "upload" | "scroll" | "read" | "on" | "to" | "in"
        | "show" | "shows" | "target" => named("target"),
        verb if Action::<()>::simple(verb, Target::new("", None)).is_some() => named("target"),
        _ => named("text"),
    }
}

fn named(definition: &str) -> Value {
    json!({ "$ref": format!("#/definitions/{definition}") })
}

fn one_or_many(item: Value) -> Value {
    json!({ "anyOf": [item, { "type": "array", "items": item }] })
}

fn closed(properties: Value, required: &[&str]) -> Value {
    json!({ "type": "object", "properties": properties, "required": required, "additionalProperties": false })
}
