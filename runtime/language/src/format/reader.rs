//! Reads typed values from the tree. What cannot be read is reported, and reading goes on.

mod assignment;
mod checks;
mod condition;
mod control;
mod environment;
mod header;
mod line;
mod options;
mod reading;
mod rules;
mod step;
mod target;

use std::collections::{BTreeSet, HashMap, HashSet};
use std::str::FromStr;

use super::limits::MAX_ITEMS;
use super::tree::{Content, Entry, Node};
use super::{Flow, Problems, fingerprints, syntax, tree};
use crate::template::{is_name, split_path};
use crate::text::{did_you_mean, unknown};
use crate::{Error, ExpectedWrite, Manifest, Result, Template, closest, shorten};

pub(super) use control::{CONTROLS, act_nodes, statement_nodes};
pub(super) use environment::BROWSER_KEYS;
pub(super) use header::KEYS as HEADER_KEYS;
pub use line::parse_step;
pub(super) use options::OPTIONS;
pub(super) use step::{VERBS, main_target_node};
pub(super) use target::NARROWING;

/// The flow, if it has no errors, and all that is wrong with it.
pub(super) fn read(source: &str) -> (Option<Flow>, Problems) {
    let mut reader = Reader { source, ..Reader::default() };
    let flow = tree::parse(source, &mut reader.problems).and_then(|root| reader.flow(&root));
    (flow.filter(|_| !reader.problems.has_errors()), reader.problems)
}

pub(super) fn read_header(source: &str) -> Result<Manifest, Problems> {
    let mut reader = Reader { source, ..Reader::default() };
    if let Some(root) = tree::parse(source, &mut reader.problems) {
        reader.header(&root, false);
        if !reader.problems.has_errors() {
            reader.check(&root, reader.header.to_json());
        }
    }
    if reader.problems.has_errors() { Err(reader.problems) } else { Ok(reader.header) }
}

#[derive(Default)]
pub(super) struct Reader<'a> {
    source: &'a str,
    problems: Problems,
    header: Manifest,
    /// `base` or `sites` has an error, so URLs cannot be checked against them.
    has_unknown_sites: bool,
    /// The parameters, and what the steps so far have set.
    defined: BTreeSet<String>,
    /// The variables of the loops over elements that are open.
    elements: Vec<String>,
    /// The writes of each gate that a step has named.
    gates: HashMap<String, Vec<ExpectedWrite>>,
    step_count: usize,
    is_cleaning_up: bool,
    used_variables: HashSet<String>,
    used_secrets: HashSet<String>,
}

impl Reader<'_> {
    fn flow(&mut self, root: &Node) -> Option<Flow> {
        if root.entries().is_empty() {
            let hint = "A flow starts with `refrain: 1`, and has a `name` and `steps`.";
            return self.reject(root, "this is not a flow", hint);
        }
        self.header(root, true)?;
        self.body(root)
    }

    /// Reads the steps, and checks them against the header.
    fn body(&mut self, root: &Node) -> Option<Flow> {
        let list = self.required(root, "steps", "the flow", "steps: [goto: /]")?;
        let steps = self.block(list, "steps")?;
        self.is_cleaning_up = true;
        let cleanup = root.get("cleanup").and_then(|list| self.block(list, "cleanup"));
        self.check_outputs(root);
        // A step that could not be read may be the one that uses a name or a fingerprint.
        let is_whole = !self.problems.has_errors();
        if is_whole {
            self.check_unused(root);
        }
        let mut flow =
            Flow { header: self.header.clone(), steps, cleanup: cleanup.unwrap_or_default() };
        if let Some(block) = root.get("fingerprints") {
            fingerprints::attach(self, block, &mut flow, is_whole);
        }
        if is_whole {
            self.check_setup(root, &flow);
            self.check_rules(root, &flow.manifest());
            self.check(root, flow.manifest().to_json())?;
        }
        Some(flow)
    }

    pub(super) fn error(&mut self, node: &Node, mut error: Error) {
        if let Some(hint) = syntax::cut_short(self.source, node) {
            error = error.hint(hint);
        }
        self.problems.add(self.source, node.span.clone(), error, false);
    }

    pub(super) fn warn(&mut self, node: &Node, warning: Error) {
        self.problems.add(self.source, node.span.clone(), warning, true);
    }

    fn report(&mut self, node: &Node, message: impl Into<String>, hint: impl Into<String>) {
        self.error(node, Error::input(message).hint(hint));
    }

    /// Like [`report`](Self::report), for a value that cannot be read.
    fn reject<T>(
        &mut self,
        node: &Node,
        why: impl Into<String>,
        hint: impl Into<String>,
    ) -> Option<T> {
        self.fail(node, Error::input(why).hint(hint))
    }

    fn fail<T>(&mut self, node: &Node, error: Error) -> Option<T> {
        self.error(node, error);
        None
    }

    pub(super) fn check<T>(&mut self, node: &Node, result: Result<T>) -> Option<T> {
        result.map_err(|error| self.error(node, error)).ok()
    }

    pub(super) fn text<'n>(&mut self, node: &'n Node) -> Option<&'n str> {
        let error = match &node.content {
            Content::Text(text) => return Some(text),
            Content::Missing => {
                Error::input("a value is missing").hint("Give one. Empty text is `\"\"`.")
            }
            Content::List(_) => {
                Error::input("this is a list, where text is needed").hint(syntax::QUOTE_IT)
            }
            Content::Map(_) => Error::input("this is a map, where text is needed").hint(
                "If it is text with `: ` or `{` in it, put the whole value in single quotes.",
            ),
        };
        self.fail(node, error)
    }

    fn parsed<T: FromStr<Err = Error>>(&mut self, node: &Node) -> Option<T> {
        let text = self.text(node)?;
        self.check(node, text.parse())
    }

    fn name(&mut self, node: &Node) -> Option<String> {
        let name = self.text(node)?;
        if !is_name(name) {
            let hint = "Use up to 64 letters, digits, `_` and `-`, starting with a letter.";
            return self.reject(node, format!("`{}` is not a valid name", shorten(name, 40)), hint);
        }
        Some(name.to_owned())
    }

    fn position(&mut self, node: &Node) -> Option<u32> {
        let position = self.text(node)?.parse().ok().filter(|position| *position > 0);
        self.check(
            node,
            position
                .ok_or_else(|| Error::input("this is not a valid position").hint("Count from 1.")),
        )
    }

    /// One of a few words.
    fn choice<T: Clone>(&mut self, node: &Node, what: &str, choices: &[(&str, T)]) -> Option<T> {
        let word = self.text(node)?;
        match choices.iter().find(|(known, _)| *known == word) {
            Some((_, choice)) => Some(choice.clone()),
            None => self.fail(node, unknown(word, what, choices.iter().map(|(known, _)| *known))),
        }
    }

    fn flag(&mut self, map: &Node, key: &str) -> bool {
        let flags = [("true", true), ("false", false)];
        map.get(key).and_then(|node| self.choice(node, "boolean", &flags)).unwrap_or_default()
    }

    fn template(&mut self, node: &Node) -> Option<Template> {
        let template: Template = self.parsed(node)?;
        self.use_variables(node, template.names());
        if let Some(hint) = syntax::cut_short(self.source, node) {
            self.warn(node, Error::input("this value may end earlier than is meant").hint(hint));
        }
        Some(template)
    }

    fn use_variables<'n>(&mut self, node: &Node, names: impl IntoIterator<Item = &'n String>) {
        for path in names {
            let name = split_path(path).0;
            self.used_variables.insert(name.to_owned());
            if self.defined.contains(name) || self.problems.is_full(false) {
                continue;
            }
            let hint = match did_you_mean(name, self.defined.iter().map(String::as_str)) {
                _ if self.header.secret(name).is_some() => {
                    format!("A secret is never text. Use `secret: {name}`.")
                }
                Some(hint) => hint,
                None => {
                    format!("Add it to `params`, or set it in an earlier step with `as: {name}`.")
                }
            };
            self.report(node, format!("the variable `{name}` is not defined here"), hint);
        }
    }

    /// Reads each item of a list. One text alone is a list of one.
    fn each<T>(
        &mut self,
        node: Option<&Node>,
        mut read: impl FnMut(&mut Self, &Node) -> Option<T>,
    ) -> Vec<T> {
        let Some(node) = node else { return Vec::new() };
        let error = match &node.content {
            Content::Map(_) => Error::input("this is a map, where a list is needed")
                .hint("Start each item with `- `."),
            Content::List(items) if items.len() > MAX_ITEMS => too_many(),
            _ => return items_of(node).iter().filter_map(|item| read(self, item)).collect(),
        };
        self.error(node, error);
        Vec::new()
    }

    /// The entries of a map, without those whose key is repeated or is no text.
    pub(super) fn entries<'n>(&mut self, node: &'n Node, example: &str) -> Vec<&'n Entry> {
        if matches!(node.content, Content::Text(_) | Content::List(_)) {
            let hint = format!("Write it as in `{example}`.");
            self.report(node, "keys and values are needed here", hint);
        }
        let mut seen = HashSet::new();
        let is_usable = |entry: &&Entry| {
            let Some(key) = self.text(&entry.key) else { return false };
            let is_new = seen.insert(key.to_owned());
            if !is_new {
                let hint = "Keep one. If a new step starts here, put `- ` before it.";
                self.report(&entry.key, format!("`{}` is given twice", shorten(key, 60)), hint);
            }
            is_new
        };
        node.entries().iter().filter(is_usable).collect()
    }

    /// Reports the keys of a map that are not among `known`.
    fn only_keys(&mut self, node: &Node, owner: &str, example: &str, known: &[&str]) {
        for entry in self.entries(node, example) {
            if !known.contains(&entry.name()) && !self.problems.is_full(false) {
                self.error(
                    &entry.key,
                    unknown(entry.name(), &format!("key of {owner}"), known.iter().copied()),
                );
            }
        }
    }

    fn required<'n>(
        &mut self,
        node: &'n Node,
        key: &str,
        owner: &str,
        example: &str,
    ) -> Option<&'n Node> {
        let value = node.get(key);
        // A misspelt key has already been reported.
        let is_misspelt =
            || node.entries().iter().any(|entry| closest(entry.name(), [key]).is_some());
        if value.is_none() && !(self.problems.has_errors() && is_misspelt()) {
            let place = node.entries().first().map_or(node, |entry| &entry.key);
            let hint = format!("Add it, as in `{example}`.");
            self.report(place, format!("{owner} needs `{key}`"), hint);
        }
        value
    }
}

fn items_of(node: &Node) -> &[Node] {
    if node.text().is_some() { std::slice::from_ref(node) } else { node.items() }
}

fn too_many() -> Error {
    Error::input(format!("there are more than {MAX_ITEMS} items here"))
        .hint("Split the flow into several.")
}
