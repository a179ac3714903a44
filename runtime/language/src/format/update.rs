//! Writes what a run learned into the flow's own text.

use std::collections::{HashMap, HashSet};

use serde_json::json;

use super::edit::Editor;
use super::reader::{act_nodes, main_target_node};
use super::tree::{self, Node};
use super::writer::expected_write;
use super::{Flow, FlowStep, Learned, Problems, fingerprints};
use crate::{Code, Error, Result, Target, Template, Value, WritePattern};

/// Gives `source` with `learned` in it, and its comments, layout and line endings as they were.
///
/// The result is parsed again, and is an error unless it means exactly what it should.
pub fn update(source: &str, learned: &Learned) -> Result<String> {
    let old = Flow::parse(source).map_err(|problems| problems.to_error("the flow"))?;
    let learned = &without_run_data(learned, &old);
    let new = learned.applied_to(&old)?;
    rewrite(source, &old, &new, !learned.fingerprints.is_empty() || !learned.repairs.is_empty())
}

/// Edits the text of `old` into that of `new`, which has as many steps.
pub(super) fn rewrite(source: &str, old: &Flow, new: &Flow, with_prints: bool) -> Result<String> {
    let change = Change { old, new };
    let mut rounds: Vec<Round<'_>> =
        vec![Change::replace_in_steps, Change::add_keys, Change::add_to_lists];
    if with_prints {
        rounds.extend([
            Change::remove_fingerprints,
            Change::replace_fingerprints,
            Change::add_fingerprints,
        ] as [Round<'_>; 3]);
    }
    let edited = rounds.iter().try_fold(source.to_owned(), |text, round| {
        let root = tree::parse(&text, &mut Problems::default())?;
        let mut editor = Editor::new(&text, &root);
        round(&change, &mut editor, &root);
        editor.finish()
    });
    match edited.map(|text| (Flow::parse(&text), text)) {
        Some((Ok(flow), text)) if flow == *new => Ok(text),
        other => Err(left_alone(other.and_then(|(flow, _)| flow.err()))),
    }
}

/// The error for an edit whose result has these problems, or another meaning.
pub(super) fn left_alone(problems: Option<Problems>) -> Error {
    let why = problems.map(|problems| problems.to_error("the result").message);
    let why = why.as_deref().unwrap_or("its layout cannot be edited safely");
    Error::new(Code::Flow, format!("the flow was left as it is: {why}"))
        .hint("If its steps share parts through YAML anchors, write those out and run again.")
}

/// The lists of the header that can grow.
fn header_lists(flow: &Flow) -> [(&'static str, Vec<Value>); 3] {
    let patterns = |list: &[WritePattern]| list.iter().map(|pattern| json!(pattern)).collect();
    let sites = flow.header.sites.iter().map(|site| json!(site)).collect();
    [
        ("sites", sites),
        ("reads", patterns(&flow.header.reads)),
        ("allow", patterns(&flow.header.allow)),
    ]
}

/// A target in a container that a variable names is another element in each run, so its
/// fingerprint must leave out what belongs to this run's.
fn without_run_data(learned: &Learned, flow: &Flow) -> Learned {
    let varies = |text: &Option<Template>| text.iter().any(|text| !text.names().is_empty());
    let (mut learned, steps) = (learned.clone(), HashMap::<_, _>::from_iter(flow.numbered_acts()));
    learned.fingerprints.retain(|number, print| {
        let Some(target) = steps.get(number).and_then(|step| step.action.target()) else {
            return true;
        };
        if !target.chain().any(|link| varies(&link.text) || varies(&link.under)) {
            return true;
        }
        for property in [&mut print.near, &mut print.place, &mut print.href] {
            property.clear();
        }
        // Without its value, the name would fit every other member of its group.
        if print.name.contains('=') {
            print.name.clear();
        }
        // Words that the target does not itself say may be the row's, and would contradict the next.
        let says_its_words =
            target.text.is_some() && !matches!(target.kind.as_str(), "css" | "xpath" | "testid");
        says_its_words || print.words.is_empty()
    });
    learned
}

/// One round of edits. The text is parsed anew for each, so that no two rounds overlap.
type Round<'a> = fn(&Change<'a>, &mut Editor<'_>, &Node);

struct Change<'a> {
    old: &'a Flow,
    new: &'a Flow,
}

impl Change<'_> {
    fn steps<'n>(
        &self,
        root: &'n Node,
    ) -> impl Iterator<Item = (&'n Node, (&FlowStep, &FlowStep))> {
        act_nodes(root, self.old).into_iter().zip(self.old.acts().into_iter().zip(self.new.acts()))
    }

    /// Repaired targets, and gates.
    fn replace_in_steps(&self, editor: &mut Editor<'_>, root: &Node) {
        for (node, (old, new)) in self.steps(root) {
            if let Some((old, new)) = old.action.target().zip(new.action.target())
                && (&old.kind, &old.text) != (&new.kind, &new.text)
                && let Some((parent, line)) = main_target_node(node)
                && let Some(mut written) = line.text().and_then(|text| text.parse::<Target>().ok())
            {
                written.kind.clone_from(&new.kind);
                (written.comparison, written.filters) = (new.comparison, new.filters.clone());
                written.text = new.text.as_ref().map(ToString::to_string);
                editor.replace(parent, line, &json!(written.to_string()));
            }
            if old.gate != new.gate {
                let before_writes =
                    node.entries().iter().take_while(|entry| entry.name() != "writes").last();
                match node.get("gate") {
                    Some(gate) => editor.replace(node, gate, &json!(new.gate)),
                    None => editor.insert(
                        node,
                        before_writes.map(|entry| entry.name()),
                        "gate",
                        &json!(new.gate),
                    ),
                }
            }
        }
    }

    /// The lists of writes and sites that are not there yet, still empty.
    fn add_keys(&self, editor: &mut Editor<'_>, root: &Node) {
        for (node, (old, new)) in self.steps(root) {
            if new.writes != old.writes && node.get("writes").is_none() {
                editor.insert_empty(node, "writes", &json!([]));
            }
        }
        for (key, items) in header_lists(self.new) {
            if !items.is_empty() && root.get(key).is_none() {
                let after = if root.get("base").is_some() { "base" } else { "name" };
                editor.insert(root, Some(after), key, &json!([]));
            }
        }
    }

    fn add_to_lists(&self, editor: &mut Editor<'_>, root: &Node) {
        let mut grow = |map: &Node, key: &str, all: Vec<Value>, known: usize| {
            if let Some(entry) = map.entry(key).filter(|_| all.len() > known)
                && !editor.append(map, entry, &json!(all[known..]))
            {
                editor.replace(map, &entry.value, &json!(all));
            }
        };
        for (node, (old, new)) in self.steps(root) {
            // Those of a gate in the header are not written in the step yet.
            let is_listed = node
                .get("writes")
                .is_some_and(|list| list.text().is_some() || !list.items().is_empty());
            let known = if is_listed { old.writes.len() } else { 0 };
            grow(node, "writes", new.writes.iter().map(expected_write).collect(), known);
        }
        for ((key, all), (_, known)) in
            header_lists(self.new).into_iter().zip(header_lists(self.old))
        {
            grow(root, key, all, known.len());
        }
    }

    /// The steps' positions by the keys that their fingerprints had.
    fn old_positions(&self) -> HashMap<String, usize> {
        fingerprints::keys(&self.old.acts())
            .into_iter()
            .enumerate()
            .filter_map(|(index, key)| Some((key?, index)))
            .collect()
    }

    /// Drops orphans, which a repaired target could come to share a key with, or starts the block.
    fn remove_fingerprints(&self, editor: &mut Editor<'_>, root: &Node) {
        let positions = self.old_positions();
        match root.get("fingerprints") {
            Some(block) => editor.retain(block, |entry| positions.contains_key(entry.name())),
            None if fingerprints::block(&self.new.acts()).is_empty() => {}
            None => editor.insert_empty(root, "fingerprints", &json!({})),
        }
    }

    fn replace_fingerprints(&self, editor: &mut Editor<'_>, root: &Node) {
        let Some(block) = root.get("fingerprints") else { return };
        let (positions, keys) = (self.old_positions(), fingerprints::keys(&self.new.acts()));
        let (old, new) =
            (fingerprints::block(&self.old.acts()), fingerprints::block(&self.new.acts()));
        for entry in block.entries() {
            let Some(key) = positions.get(entry.name()).and_then(|index| keys[*index].as_ref())
            else {
                continue;
            };
            if key != entry.name() {
                editor.replace(block, &entry.key, &json!(key));
            }
            if old.get(entry.name()) != new.get(key) {
                editor.replace(block, &entry.value, new.get(key).unwrap_or(&json!({})));
            }
        }
    }

    fn add_fingerprints(&self, editor: &mut Editor<'_>, root: &Node) {
        let Some(entry) = root.entry("fingerprints") else { return };
        let mut missing = fingerprints::block(&self.new.acts());
        let present: HashSet<_> = entry.value.entries().iter().map(|known| known.name()).collect();
        missing.retain(|key, _| !present.contains(key.as_str()));
        if !editor.append(root, entry, &missing.clone().into()) {
            editor.replace(root, &entry.value, &missing.into());
        }
    }
}
