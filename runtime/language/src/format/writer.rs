//! Writes a flow as a person would.

mod control;

use indexmap::IndexMap;
use serde_json::json;

use super::notation::Notation;
use super::{Flow, FlowStep, fingerprints};
use crate::action::simple_action;
use crate::handler::convert;
use crate::{
    Action, Condition, Dialog, ExpectedWrite, Handler, Input, Param, ParamType, Presentation,
    Reading, SecretRequest, Target, Template, Value,
};

type Entries = Vec<(&'static str, Value)>;

impl Flow {
    /// The flow as YAML that parses back to it. Only main targets keep their fingerprints.
    pub fn to_yaml(&self) -> String {
        let header = &self.header;
        let top = [
            ("refrain", json!(header.refrain)),
            ("name", json!(header.name)),
            ("description", json!(header.description)),
            ("version", json!(header.version)),
            ("author", json!(header.author)),
            ("base", json!(header.base.as_ref().map(base))),
            ("signed_in", json!(header.signed_in)),
            ("sites", json!(header.sites)),
            (
                "params",
                header.params.iter().map(|(name, declared)| (name, param(declared))).collect(),
            ),
            ("secrets", header.secrets.iter().map(secret).collect()),
            ("capabilities", json!(header.capabilities)),
            ("graphql", json!(header.graphql)),
            ("reads", json!(header.reads)),
            ("allow", json!(header.allow)),
            ("drop", json!(header.drop)),
            ("gates", named_writes(&header.gates)),
            ("passes", named_writes(&header.passes)),
            ("files", json!(header.files)),
            ("responses", json!(header.responses)),
            ("macros", json!(header.macros)),
            ("browser", presentation(&header.browser)),
        ];
        let bottom = [
            ("outputs", json!(header.outputs)),
            ("fingerprints", fingerprints::block(&self.acts()).into()),
        ];

        let mut lines: Vec<_> =
            top.iter().filter(|(_, value)| !is_empty(value)).flat_map(lines_of).collect();
        lines.extend((!header.whenever.is_empty()).then(|| "whenever:".to_owned()));
        lines.extend(header.whenever.iter().flat_map(handler));
        lines.extend(control::block("steps", &self.steps));
        lines.extend(control::block("cleanup", &self.cleanup));
        lines.extend(bottom.iter().filter(|(_, value)| !is_empty(value)).flat_map(lines_of));
        lines.join("\n") + "\n"
    }

    #[doc(hidden)]
    pub fn steps_as_yaml(&self) -> String {
        control::block("steps", &self.steps).join("\n")
    }
}

/// Maps, patterns and lists of maps take a line for each item. All else fits in one.
fn lines_of((key, value): &(&str, Value)) -> Vec<String> {
    let items: Vec<_> = match value {
        Value::Object(map) if !map.is_empty() => {
            map.iter().map(|(key, value)| Notation::Block.entry(key, value)).collect()
        }
        Value::Array(items)
            if matches!(*key, "reads" | "allow" | "drop" | "writes")
                || items.iter().any(Value::is_object) =>
        {
            items.iter().map(|item| format!("- {}", Notation::Block.value(item))).collect()
        }
        _ => return vec![Notation::Block.entry(key, value)],
    };
    std::iter::once(format!("{key}:")).chain(items.iter().map(|item| format!("  {item}"))).collect()
}

fn is_empty(value: &Value) -> bool {
    match value {
        Value::Null | Value::Bool(false) => true,
        Value::Array(items) => items.is_empty(),
        Value::Object(map) => map.is_empty(),
        _ => false,
    }
}

fn base(url: &url::Url) -> &str {
    let is_origin = url.path() == "/" && url.query().is_none() && url.fragment().is_none();
    if is_origin { url.as_str().trim_end_matches('/') } else { url.as_str() }
}

fn param(param: &Param) -> Value {
    let mut written = json!(param);
    let items = param
        .default
        .as_ref()
        .filter(|_| param.kind == ParamType::List)
        .and_then(|default| serde_json::from_str::<Vec<String>>(default).ok());
    if let Some(items) =
        items.map(Value::from).filter(|items| param.default == Some(items.to_string()))
    {
        written["default"] = items;
    }
    if let Some(map) = written.as_object_mut().filter(|_| param.is_example) {
        map["example"] = map.shift_remove("default").unwrap_or_default();
    }
    written
}

fn presentation(presentation: &Presentation) -> Value {
    let mut written = json!(presentation);
    if let Some((width, height)) = presentation.viewport {
        written["viewport"] = json!(format!("{width}x{height}"));
    }
    written
}

fn handler(Handler { shows, steps }: &Handler) -> Vec<String> {
    let actions =
        steps.iter().filter_map(|step| convert(step, |text| Some(Template::literal(text))));
    let steps: Vec<_> = actions.map(|action| FlowStep::new(action).into()).collect();
    let shows = Notation::Block.entry("shows", &json!(Template::literal(shows.to_string())));
    let block = control::block("steps", &steps).into_iter().map(|line| format!("    {line}"));
    std::iter::once(format!("  - {shows}")).chain(block).collect()
}

fn named_writes(lists: &IndexMap<String, Vec<ExpectedWrite>>) -> Value {
    lists
        .iter()
        .map(|(name, writes)| (name, writes.iter().map(expected_write).collect::<Value>()))
        .collect()
}

fn time(milliseconds: u32) -> String {
    match milliseconds.is_multiple_of(1000) {
        true => format!("{}s", milliseconds / 1000),
        false => format!("{milliseconds}ms"),
    }
}

fn secret(secret: &SecretRequest) -> Value {
    match json!(secret) {
        Value::Object(map) if *secret != SecretRequest::named(&secret.name) => {
            map.into_iter().filter(|(_, value)| !is_empty(value)).collect()
        }
        _ => json!(secret.name),
    }
}

pub(super) fn expected_write(expected: &ExpectedWrite) -> Value {
    match (expected.min, expected.max) {
        (1, 1) => json!(expected.write),
        (min, max) if min == max => json!({ "write": expected.write, "times": min }),
        (min, max) => json!({ "write": expected.write, "times": format!("{min}..{max}") }),
    }
}

/// A step as an item of a list, with its dash.
pub(super) fn step_lines(step: &FlowStep) -> Vec<String> {
    let lines = control::block("steps", &[step.clone().into()]).into_iter().skip(1);
    lines.map(|line| line[2..].to_owned()).collect()
}

pub(super) fn step_value(step: &FlowStep) -> Value {
    step_entries(step).into_iter().collect()
}

fn step_entries(step: &FlowStep) -> Entries {
    let (dialog, answer) = match &step.dialog {
        None => (None, None),
        Some(Dialog::Accept(answer)) => (Some("accept"), answer.as_ref()),
        Some(Dialog::Dismiss) => (Some("dismiss"), None),
    };
    let is_screenshot = step.action == Action::Screenshot;
    let options = [
        ("by", json!(step.by)),
        (if is_screenshot { "screenshot" } else { "as" }, json!(step.store_as)),
        ("timeout", json!(step.timeout_ms.map(time))),
        ("optional", json!(step.is_optional)),
        ("dialog", json!(dialog)),
        ("answer", json!(answer)),
        ("opens", json!(step.opens_tab.then_some("tab"))),
        ("download", json!(step.download)),
        ("gate", json!(step.gate)),
        ("show", json!(step.show.as_ref().map(Target::to_string))),
        ("writes", step.writes.iter().map(expected_write).collect()),
    ];
    let mut entries = action_entries(&step.action);
    entries.extend(step.with.as_ref().map(|with| ("with", control::expression(with))));
    entries.extend(options.into_iter().filter(|(_, value)| !is_empty(value)));
    entries
}

fn action_entries(action: &Action<Template>) -> Entries {
    let verb = action.verb();
    let of = |argument: Value| vec![(verb, argument)];
    let with = |target, entry| [target_entries(verb, target), vec![entry]].concat();
    let one_or_list =
        |texts: &[Template]| if let [only] = texts { json!(only) } else { json!(texts) };
    let entered = |input: &Input<Template>| match input {
        Input::Text(text) => ("value", json!(text)),
        Input::Secret(name) => ("secret", json!(name)),
    };
    match action {
        simple_action!(target) => target_entries(verb, target),
        Action::Goto { url } => of(json!(url)),
        Action::Back => of(json!("back")),
        Action::Forward => of(json!("forward")),
        Action::Reload => of(json!("reload")),
        Action::Drag { target, to } => with(target, ("to", json!(to.to_string()))),
        Action::Scroll { target, to } => with(target, ("value", json!(to))),
        Action::Fill { target, input } => with(target, entered(input)),
        Action::Type { target, input } => with(target, entered(input)),
        Action::Select { target, choices } => with(target, ("value", one_or_list(choices))),
        Action::Press { target: None, key } => of(json!(key)),
        Action::Press { target: Some(on), key } => {
            [of(json!(key)), target_entries("on", on)].concat()
        }
        Action::Upload { target, files } => with(target, ("file", one_or_list(files))),
        Action::Read { target, what: Reading::Text } => target_entries(verb, target),
        Action::Read { target, what } => with(target, ("what", json!(what))),
        Action::SwitchTab { position } => of(json!(position)),
        Action::CloseTab => of(json!("close")),
        Action::Resize { width, height } => of(json!(format!("{width}x{height}"))),
        Action::Pause { milliseconds } => of(json!(time(*milliseconds))),
        Action::ExpectGone { target } => of(json!(format!("not {target}"))),
        Action::ExpectUrl { pattern } => of(json!(Condition::At(pattern.clone()).to_string())),
        Action::ReadAttribute { target, name } => with(target, ("attribute", json!(name))),
        Action::ReadTitle => of(json!("title")),
        Action::ReadUrl => of(json!("url")),
        Action::ReadUrlParts => vec![(verb, json!("url")), ("what", json!("parts"))],
        Action::ReadResponse { pattern } => {
            vec![(verb, json!("response")), ("from", json!(pattern))]
        }
        Action::Evaluate { script, .. } => of(json!(script)),
        Action::Fetch { method, url, .. } if method == "GET" => of(json!(url)),
        Action::Fetch { method, url, .. } => vec![(verb, json!(url)), ("method", json!(method))],
        // A screenshot's verb holds its variable, and a flow makes the others from `if` and `each`.
        Action::Screenshot
        | Action::IsVisible { .. }
        | Action::IsAt { .. }
        | Action::FindAll { .. }
        | Action::Operate(_) => Vec::new(),
        // A flow has none of these.
        Action::ClickWith { .. }
        | Action::Raw { .. }
        | Action::ReadState { .. }
        | Action::ReadBox { .. }
        | Action::ExpectLoad { .. }
        | Action::MarkResponses
        | Action::ReadNextResponse { .. } => Vec::new(),
    }
}

fn target_entries(verb: &'static str, target: &Target<Template>) -> Entries {
    let line = |kind: &str, text: Option<&Template>| Target::new(kind, text).to_string();
    let own = Target { within: None, under: None, nth: None, at: None, ..target.clone() };
    let entries = [
        (verb, json!(own.to_string())),
        ("in", json!(target.within.as_ref().map(|container| container.to_string()))),
        ("under", json!(target.under.as_ref().map(|heading| line("heading", Some(heading))))),
        ("nth", json!(target.nth)),
        ("at", json!(target.at.map(|(x, y)| format!("{x},{y}")))),
    ];
    entries.into_iter().filter(|(_, value)| !value.is_null()).collect()
}
