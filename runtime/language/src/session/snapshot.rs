//! An aria snapshot: the page as an outline of roles and names, in the YAML that Playwright prints.

mod digest;
mod lines;

use std::fmt::Write;

pub use digest::{digest, query, tables};
pub use lines::{changes, search};
use serde::{Deserialize, Serialize};

use crate::{Value, printable, printable_json};

/// The roles that take input.
#[rustfmt::skip]
const INTERACTIVE: &[&str] = &[
    "button", "checkbox", "combobox", "link", "listbox", "menuitem", "menuitemcheckbox",
    "menuitemradio", "option", "radio", "searchbox", "slider", "spinbutton", "switch", "tab",
    "textbox", "treeitem",
];
/// YAML allows a key no more than 1024 characters.
const LONGEST_NAME: usize = 900;
/// JSON's readers limit nesting, so deeper nodes are listed at this depth.
const DEEPEST_JSON: usize = 60;

/// One line. A snapshot is a list of them in document order.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
#[non_exhaustive]
pub struct Node {
    pub depth: usize,
    /// `text` for words between elements.
    pub role: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
    /// The name, if it is left out because the lines below show it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub spelled_name: Option<String>,
    /// Such as `checked` or `level`, in the order in which they are printed.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub states: Vec<(String, Value)>,
    #[serde(rename = "ref", skip_serializing_if = "Option::is_none")]
    pub reference: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cursor: Option<String>,
    /// Left, top, width and height.
    #[serde(rename = "box", skip_serializing_if = "Option::is_none")]
    pub area: Option<[i64; 4]>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub url: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub placeholder: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub text: Option<String>,
    /// The id of the frame that it holds.
    #[serde(skip_serializing)]
    pub frame: Option<String>,
}

impl Node {
    pub fn is_interactive(&self) -> bool {
        INTERACTIVE.contains(&self.role.as_str()) || self.cursor.is_some()
    }

    fn key(&self) -> String {
        let mut key = self.role.clone();
        if let Some(name) = self.name.as_ref().filter(|name| name.chars().count() <= LONGEST_NAME) {
            let _ = write!(key, " {}", printable_json(&name.as_str().into()));
        }
        for (state, value) in &self.states {
            let state = if state == "ariaHidden" { "aria-hidden" } else { state };
            let _ = match value {
                Value::Bool(_) => write!(key, " [{state}]"),
                value => write!(key, " [{state}={}]", crate::template::text_of(value)),
            };
        }
        key.extend(self.reference.as_ref().map(|name| format!(" [ref={name}]")));
        key.extend(self.cursor.as_ref().map(|cursor| format!(" [cursor={cursor}]")));
        key.extend(
            self.area.map(|[x, y, width, height]| format!(" [box={x},{y},{width},{height}]")),
        );
        if needs_quotes(&key) { format!("'{}'", key.replace('\'', "''")) } else { key }
    }

    fn json(&self, children: Vec<Value>) -> Value {
        let mut json = serde_json::Map::from_iter([("role".to_owned(), self.role.as_str().into())]);
        let text = |key: &str, text: &Option<String>| Some((key.into(), text.as_deref()?.into()));
        json.extend(text("name", &self.name).into_iter().chain(self.states.clone()));
        json.extend(text("ref", &self.reference).into_iter().chain(text("cursor", &self.cursor)));
        json.extend(self.area.map(|[x, y, width, height]| {
            ("box".into(), serde_json::json!({ "x": x, "y": y, "width": width, "height": height }))
        }));
        let texts = [("url", &self.url), ("placeholder", &self.placeholder), ("text", &self.text)];
        json.extend(texts.into_iter().filter_map(|(key, own)| text(key, own)));
        json.extend((!children.is_empty()).then(|| ("children".into(), children.into())));
        json.into()
    }
}

/// Keeps this many levels below the first.
pub fn to_depth(mut nodes: Vec<Node>, depth: usize) -> Vec<Node> {
    nodes.retain(|node| node.depth <= depth);
    for node in nodes.iter_mut().filter(|node| node.depth == depth) {
        node.name = node.name.take().or(node.spelled_name.take());
    }
    nodes
}

/// Keeps what takes input, as a flat list. A select keeps its options below it.
pub fn interactive(nodes: Vec<Node>) -> Vec<Node> {
    let (mut kept, mut open) = (Vec::<Node>::new(), Vec::<(usize, usize)>::new());
    for mut node in nodes {
        while open.pop_if(|(depth, _)| *depth >= node.depth).is_some() {}
        if node.is_interactive() {
            let depth = std::mem::replace(&mut node.depth, open.len());
            open.push((depth, kept.len()));
            node.name = node.name.take().or(node.spelled_name.take());
            kept.push(node);
        } else if let Some(owner) = open.last().map(|(_, index)| &mut kept[*index])
            && owner.name.is_none()
            && owner.text.is_none()
        {
            // A control with no name of its own is known by the first words inside it.
            owner.name = node.name.or(node.text);
        }
    }
    kept
}

pub fn to_yaml(nodes: &[Node]) -> String {
    let mut yaml = String::new();
    for (index, node) in nodes.iter().enumerate() {
        let indent = "  ".repeat(node.depth);
        let has_children = nodes.get(index + 1).is_some_and(|next| next.depth > node.depth);
        let has_lines = has_children || node.url.is_some() || node.placeholder.is_some();
        let _ = match (&node.text, has_lines) {
            (Some(text), false) => writeln!(yaml, "{indent}- {}: {}", node.key(), scalar(text)),
            (None, false) => writeln!(yaml, "{indent}- {}", node.key()),
            (_, true) => writeln!(yaml, "{indent}- {}:", node.key()),
        };
        let below =
            [("/url", &node.url), ("/placeholder", &node.placeholder), ("text", &node.text)];
        for (key, text) in below.into_iter().filter(|_| has_lines) {
            yaml.extend(text.as_ref().map(|text| format!("{indent}  - {key}: {}\n", scalar(text))));
        }
    }
    yaml.truncate(yaml.trim_end_matches('\n').len());
    yaml
}

pub fn to_json(nodes: &[Node]) -> Value {
    // From the end, a node's children are finished before it is.
    let mut levels: Vec<Vec<Value>> = vec![Vec::new(); DEEPEST_JSON + 2];
    for node in nodes.iter().rev() {
        let depth = node.depth.min(DEEPEST_JSON);
        let children = levels[depth + 1].drain(..).rev().collect();
        levels[depth].push(match (&node.text, node.role.as_str()) {
            (Some(text), "text") => text.as_str().into(),
            _ => node.json(children),
        });
    }
    levels.swap_remove(0).into_iter().rev().collect()
}

fn scalar(text: &str) -> String {
    if !needs_quotes(text) && printable(text) == text {
        return text.to_owned();
    }
    printable_json(&text.into())
}

/// Whether YAML would read the bare text as something else.
fn needs_quotes(text: &str) -> bool {
    const WORDS: &[&str] = &["y", "n", "yes", "no", "true", "false", "on", "off", "null", "~"];
    let has_radix = |mark: &str, radix| {
        text.strip_prefix(mark).is_some_and(|digits| u128::from_str_radix(digits, radix).is_ok())
    };
    let is_number =
        text.parse::<f64>().is_ok() && text.contains(|next: char| next.is_ascii_digit());
    text.is_empty()
        || text.trim() != text
        || text.starts_with(|first| "-&*[],?!>|@\"'#%".contains(first))
        || text.ends_with(':')
        || text.contains(['{', '}', '`'])
        || text.contains(": ")
        || text.contains(" #")
        || is_number
        || has_radix("0x", 16)
        || has_radix("0o", 8)
        || WORDS.iter().any(|word| word.eq_ignore_ascii_case(text))
}
