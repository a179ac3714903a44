//! A step's verb, and the keys that belong to it.

use std::sync::LazyLock;

use super::control::CONTROLS;
use super::options::OPTIONS;
use super::reading::PAGE_READINGS;
use super::target::NARROWING;
use super::{Reader, unknown};
use crate::format::syntax::names_password;
use crate::format::tree::{Content, Entry, Node};
use crate::http::fetch::METHODS;
use crate::key::Chord;
use crate::text::did_you_mean;
use crate::{
    Action, Capability, Error, FlowStep, Input, Statement, Target, Template, Value, action,
};

/// The verb of each action, with its own keys.
pub(in crate::format) static VERBS: LazyLock<Vec<(&str, &[&str])>> =
    LazyLock::new(|| action::verbs().into_iter().map(|verb| (verb, keys_of(verb))).collect());

fn keys_of(verb: &str) -> &'static [&'static str] {
    match verb {
        "fill" => &["value", "secret", "by"],
        "type" => &["value", "secret"],
        "select" => &["value", "by"],
        "press" => &["on"],
        "drag" => &["to"],
        "upload" => &["file"],
        "scroll" => &["value"],
        "read" => &["as", "what", "attribute", "from", "by"],
        "eval" => &["with", "as"],
        "fetch" => &["method", "with", "as"],
        _ => &[],
    }
}

/// The node with the kind and text of the step's main target, preceded by its parent map.
pub(in crate::format) fn main_target_node(step: &Node) -> Option<(&Node, &Node)> {
    let outermost = outer_target_node(step, verbs_in(step).next()?.0)?;
    std::iter::successors(Some((step, outermost)), |(_, node)| Some((*node, node.get("target")?)))
        .last()
}

fn outer_target_node<'n>(step: &'n Node, verb: &'n Entry) -> Option<&'n Node> {
    match verb.name() {
        "goto" | "go" | "tab" | "wait" | "viewport" | "screenshot" | "eval" | "fetch" => None,
        "read" if verb.value.text().is_some_and(|word| PAGE_READINGS.contains(&word)) => None,
        "press" => step.get("on"),
        _ => Some(&verb.value),
    }
}

fn verbs_in(step: &Node) -> impl Iterator<Item = (&Entry, &'static [&'static str])> {
    step.entries()
        .iter()
        .filter_map(|entry| Some((entry, all_verbs().find(|(verb, _)| *verb == entry.name())?.1)))
}

fn all_verbs() -> impl Iterator<Item = &'static (&'static str, &'static [&'static str])> + Clone {
    VERBS.iter().chain(CONTROLS)
}

fn is_control(verb: &Entry) -> bool {
    CONTROLS.iter().any(|(known, _)| *known == verb.name())
}

impl Reader<'_> {
    pub(super) fn statement(&mut self, node: &Node) -> Option<Statement> {
        let is_password = node.entries().iter().any(|entry| {
            let line = entry.value.get("target").unwrap_or(&entry.value).text();
            entry.name() != "value" && line.is_some_and(names_password)
        });
        if let Some(value) = node.get("value").filter(|_| is_password) {
            self.problems.hidden.push(value.span.clone());
        }
        let verb = self.verb(node);
        let action = match verb {
            Some(verb) if is_control(verb) => return self.control(node, verb),
            Some(verb) if verb.name() == "expect" => match self.expectation(node, verb) {
                Some(Ok(action)) => Some(action),
                Some(Err(condition)) => return self.check_once(node, condition),
                None => None,
            },
            verb => verb.and_then(|verb| self.action(node, verb, is_password)),
        };
        // The options are read whatever became of the action, for their errors and their variables.
        let is_readable = action.is_some();
        let mut step =
            FlowStep::new(action.unwrap_or(Action::Hover { target: Target::new("main", None) }));
        step.with = node.get("with").and_then(|node| self.expression(node));
        self.options(node, &mut step);
        if let Some(name) = node.get("screenshot") {
            step.store_as = self.define(name);
        }
        is_readable.then(|| step.into())
    }

    /// Finds the step's one verb, and checks its other keys.
    fn verb<'n>(&mut self, step: &'n Node) -> Option<&'n Entry> {
        let mut verbs = verbs_in(step);
        let Some((verb, own_keys)) = verbs.next() else {
            self.report_missing_verb(step);
            return None;
        };
        if let Some((second, _)) = verbs.find(|(other, _)| other.name() != verb.name()) {
            let message = format!("one step has both `{}` and `{}`", verb.name(), second.name());
            let hint = match [verb, second].map(Entry::name).contains(&"if") {
                true => "List the steps of an `if` under its `then`.",
                false => "Put `- ` before each verb.",
            };
            return self.reject(&second.key, message, hint);
        }
        let narrowing = if outer_target_node(step, verb).is_some() { NARROWING } else { &[] };
        let shared = if is_control(verb) { Vec::new() } else { [narrowing, OPTIONS].concat() };
        let known = [&[verb.name()], own_keys, &shared].concat();
        self.only_keys(step, &format!("this `{}` step", verb.name()), "", &known);
        Some(verb)
    }

    fn report_missing_verb(&mut self, step: &Node) {
        let is_other_key = |key: &str| {
            OPTIONS.contains(&key)
                || NARROWING.contains(&key)
                || all_verbs().any(|(_, keys)| keys.contains(&key))
        };
        if let Some(stray) = step.entries().iter().find(|entry| !is_other_key(entry.name())) {
            let verbs = all_verbs().map(|(verb, _)| *verb);
            return self.error(&stray.key, unknown(stray.name(), "verb", verbs));
        }
        let (node, hint) = match step.entries().first() {
            Some(first) => (&first.key, "If this belongs to the step above, remove its dash."),
            None => {
                (step, "Write it as in `- click: button \"Save\"`, with a space after the colon.")
            }
        };
        self.report(node, "a step needs a verb", hint);
    }

    fn action(&mut self, step: &Node, verb: &Entry, is_password: bool) -> Option<Action<Template>> {
        let target =
            outer_target_node(step, verb).and_then(|line| self.narrowed_target(line, step));
        let (argument, owner) = (&verb.value, format!("`{}`", verb.name()));
        // Unwrap the target last in each arm, so that the other keys' errors are still reported.
        Some(match verb.name() {
            "goto" => Action::Goto { url: self.address(argument)? },
            "fill" => Action::Fill {
                input: self.input(step, &owner, is_password, target.as_ref())?,
                target: target?,
            },
            "type" => Action::Type {
                input: self.input(step, &owner, is_password, target.as_ref())?,
                target: target?,
            },
            "select" => {
                let choices = self.required(step, "value", &owner, "value: Norway")?;
                Action::Select { choices: self.templates(choices, Self::template), target: target? }
            }
            "press" => Action::Press { key: self.key(argument)?, target },
            "drag" => {
                let to = self.required(step, "to", &owner, "to: list \"Done\"")?;
                Action::Drag { to: self.target(to)?, target: target? }
            }
            "upload" => {
                self.need(Capability::Upload, &verb.key);
                let files = self.required(step, "file", &owner, "file: report.pdf")?;
                Action::Upload { files: self.templates(files, Self::upload_path), target: target? }
            }
            "scroll" => {
                let to = self.required(step, "value", &owner, "value: end")?;
                Action::Scroll { to: self.scroll_position(to)?, target: target? }
            }
            "read" => self.reading(step, argument, target)?,
            "wait" => Action::Pause { milliseconds: self.duration(argument, "time to wait")? },
            "viewport" => {
                self.size(argument).map(|(width, height)| Action::Resize { width, height })?
            }
            "screenshot" => Action::Screenshot,
            "eval" => {
                self.need(Capability::Eval, &verb.key);
                Action::Evaluate { script: self.text(argument)?.to_owned(), argument: Value::Null }
            }
            "fetch" => {
                self.need(Capability::Fetch, &verb.key);
                let methods: Vec<_> = METHODS.iter().map(|method| (*method, *method)).collect();
                let method = match step.get("method") {
                    Some(node) => self.choice(node, "HTTP method", &methods)?,
                    None => "GET",
                };
                Action::Fetch {
                    method: method.into(),
                    url: self.address(argument)?,
                    with: Value::Null,
                }
            }
            "go" => {
                let ways = [
                    ("back", Action::Back),
                    ("forward", Action::Forward),
                    ("reload", Action::Reload),
                ];
                self.choice(argument, "way to `go`", &ways)?
            }
            "tab" => match self.text(argument)? {
                "close" => Action::CloseTab,
                word if word.parse::<i64>().is_ok() => {
                    Action::SwitchTab { position: self.position(argument)? }
                }
                _ => {
                    let hint = "Write `tab: 2` or `tab: close`.";
                    return self.reject(argument, "this is not a valid tab", hint);
                }
            },
            verb => Action::simple(verb, target?).expect("every other verb is a simple action's"),
        })
    }

    pub(super) fn size(&mut self, node: &Node) -> Option<(u32, u32)> {
        let pixels =
            |text: &str| text.trim().parse().ok().filter(|size| (1..=10_000).contains(size));
        let size = self
            .text(node)?
            .split_once('x')
            .and_then(|(width, height)| pixels(width).zip(pixels(height)));
        let error = Error::input("this is not a valid size")
            .hint("Write the width and height, as in `1280x720`, up to 10000 each.");
        self.check(node, size.ok_or(error))
    }

    /// One value or a list of them, where a missing value is not taken for an empty list.
    fn templates(
        &mut self,
        node: &Node,
        read: fn(&mut Self, &Node) -> Option<Template>,
    ) -> Vec<Template> {
        match node.content {
            Content::List(_) => self.each(Some(node), read),
            _ => read(self, node).into_iter().collect(),
        }
    }

    fn input(
        &mut self,
        step: &Node,
        owner: &str,
        is_password: bool,
        target: Option<&Target<Template>>,
    ) -> Option<Input<Template>> {
        if let Some(secret) = step.entry("secret") {
            if let Some(value) = step.get("value") {
                self.problems.hidden.push(value.span.clone());
                self.report(&secret.key, "a step has `value` or `secret`, not both", "Keep one.");
            }
            return self.secret(&secret.value).map(Input::Secret);
        }
        let node = self.required(step, "value", owner, "value: hello")?;
        let is_password_field = target
            .is_some_and(|target| target.text.iter().any(|text| names_password(&text.to_string())));
        let has_variables = node
            .text()
            .and_then(|text| text.parse::<Template>().ok())
            .map(|text| !text.names().is_empty());
        let advice = "List a name under `secrets`, and write `secret: NAME` in place of `value`.";
        match (node.text(), has_variables) {
            // The usual error would quote the value.
            (Some(_), None) if is_password => {
                return self.reject(node, "this value has a `${` that starts no variable", advice);
            }
            (Some(text), Some(false)) if is_password_field && !text.is_empty() => {
                self.warn(
                    node,
                    Error::input("a password is written in the flow, for anyone to read")
                        .hint(advice),
                );
            }
            _ => {}
        }
        self.template(node).map(Input::Text)
    }

    fn secret(&mut self, node: &Node) -> Option<String> {
        let name = self.text(node)?;
        if self.header.secret(name).is_none() {
            // What stands here may be the secret in place of its name, so it is not repeated.
            let hint =
                did_you_mean(name, self.header.secrets.iter().map(|secret| secret.name.as_str()))
                    .unwrap_or_else(|| {
                        self.problems.hidden.push(node.span.clone());
                        "Write its name here, and list it as in `secrets: [admin_password]`."
                            .to_owned()
                    });
            return self.reject(node, "this secret is not declared", hint);
        }
        self.used_secrets.insert(name.to_owned());
        Some(name.to_owned())
    }

    fn key(&mut self, node: &Node) -> Option<Template> {
        let key = self.template(node)?;
        if let Some(chord) = key.as_literal() {
            self.check(node, chord.parse::<Chord>())?;
        }
        Some(key)
    }

    fn scroll_position(&mut self, node: &Node) -> Option<Template> {
        let to = self.template(node)?;
        if to
            .as_literal()
            .is_some_and(|to| !matches!(to, "start" | "end") && to.parse::<u32>().is_err())
        {
            let hint = "Write `start`, `end` or a whole number of pixels.";
            return self.reject(node, "this is not a valid scroll position", hint);
        }
        Some(to)
    }
}
