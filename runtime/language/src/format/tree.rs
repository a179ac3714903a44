//! YAML as a tree with source positions, in which every scalar is text.

use std::collections::HashMap;
use std::ops::Range;

use serde_saphyr::granit_parser::{Event, Options, Parser, ScalarStyle, StructureStyle};

use super::limits::{MAX_ALIASES, MAX_BYTES, MAX_NESTING};
use super::{Problems, syntax};
use crate::Error;

#[derive(Clone, Debug)]
pub(super) struct Node {
    /// In bytes of the source. A missing value stands right after its key's colon.
    pub span: Range<usize>,
    pub content: Content,
    pub style: Style,
}

#[derive(Clone, Debug)]
pub(super) enum Content {
    Missing,
    Text(String),
    List(Vec<Node>),
    Map(Vec<Entry>),
}

#[derive(Clone, Debug)]
pub(super) struct Entry {
    pub key: Node,
    pub value: Node,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Style {
    Plain,
    Quoted,
    /// By indentation: a list, a map, or text after `|` or `>`.
    Block,
    /// In brackets or braces.
    Flow,
    /// A copy, whose children stand where the original does.
    Alias,
}

impl Node {
    pub fn text(&self) -> Option<&str> {
        match &self.content {
            Content::Text(text) => Some(text),
            _ => None,
        }
    }

    pub fn items(&self) -> &[Node] {
        match &self.content {
            Content::List(items) => items,
            _ => &[],
        }
    }

    pub fn entries(&self) -> &[Entry] {
        match &self.content {
            Content::Map(entries) => entries,
            _ => &[],
        }
    }

    pub fn entry(&self, key: &str) -> Option<&Entry> {
        self.entries().iter().find(|entry| entry.name() == key)
    }

    pub fn get(&self, key: &str) -> Option<&Node> {
        self.entry(key).map(|entry| &entry.value)
    }

    /// Its size if it were written out, and its depth.
    fn measure(&self) -> (usize, usize) {
        let children = self
            .items()
            .iter()
            .chain(self.entries().iter().flat_map(|entry| [&entry.key, &entry.value]));
        let own = (self.text().map_or(0, str::len) + 2, 0);
        children
            .map(Node::measure)
            .fold(own, |(size, depth), child| (size + child.0, depth.max(child.1 + 1)))
    }
}

impl Entry {
    pub fn name(&self) -> &str {
        self.key.text().unwrap_or_default()
    }
}

type Fault = (Range<usize>, Error);

/// Reads the one document of `source`, or reports why there is none.
pub(super) fn parse(source: &str, problems: &mut Problems) -> Option<Node> {
    Builder { source, open: Vec::new(), anchors: HashMap::new(), aliases: 0, copied: 0 }
        .build()
        .map_err(|(span, error)| {
            problems.hidden.extend(syntax::password_near(source, span.start));
            problems.add(source, span, error, false);
        })
        .ok()
}

struct Builder<'a> {
    source: &'a str,
    open: Vec<Collection>,
    anchors: HashMap<usize, Node>,
    aliases: usize,
    copied: usize,
}

struct Collection {
    start: usize,
    style: Style,
    anchor: usize,
    children: Vec<Node>,
}

impl Builder<'_> {
    fn build(mut self) -> Result<Node, Fault> {
        self.check_bytes()?;
        let body = self.source.trim_start_matches('\u{feff}');
        let shift = self.source.len() - body.len();
        let mut options = Options::default();
        options.emit_comments = false;
        // A fingerprint's key is a whole target, however long.
        options.simple_key_max_lookahead = MAX_BYTES;
        let mut root = None;
        for event in Parser::new_from_str_with_options(body, options) {
            let (event, span) = event.map_err(|error| {
                let offset = self
                    .source
                    .floor_char_boundary(shift + error.marker().byte_offset().unwrap_or(0));
                (offset..offset, syntax::explain(self.source, offset, &error))
            })?;
            let range = span.byte_range().unwrap_or_default();
            let span = range.start + shift..range.end.max(range.start) + shift;
            if root.is_some() && event.is_node() {
                let error = Error::input("a second YAML document starts here");
                return Err((span, error.hint("Keep one flow in each file.")));
            }
            if let Some(node) = self.take(event, span)? {
                match self.open.last_mut() {
                    Some(parent) => parent.children.push(node),
                    None => root = Some(node),
                }
            }
        }
        Ok(root.unwrap_or(Node {
            span: shift..shift,
            content: Content::Missing,
            style: Style::Plain,
        }))
    }

    fn check_bytes(&self) -> Result<(), Fault> {
        if self.source.len() > MAX_BYTES {
            let error = Error::input(format!("the flow is larger than {MAX_BYTES} bytes"));
            return Err((0..0, error.hint("Split it into several flows.")));
        }
        match self
            .source
            .bytes()
            .position(|byte| byte < b' ' && !matches!(byte, b'\t' | b'\n' | b'\r'))
        {
            Some(offset) => {
                let error = Error::input("the flow holds a control character");
                Err((offset..offset + 1, error.hint("Remove it, and save the file as UTF-8 text.")))
            }
            None => Ok(()),
        }
    }

    /// Gives the node that this event completes.
    fn take(&mut self, event: Event<'_>, span: Range<usize>) -> Result<Option<Node>, Fault> {
        if event.tag().is_some() {
            return Err((
                span,
                Error::input("YAML reads a leading `!` as a tag").hint(syntax::QUOTE_IT),
            ));
        }
        let (node, anchor) = match event {
            Event::Scalar { value, style, anchor_id, .. } => {
                (self.scalar(value.into_owned(), style, span), anchor_id)
            }
            Event::SequenceStart { style, anchor_id, .. }
            | Event::MappingStart { style, anchor_id, .. } => {
                if self.open.len() >= MAX_NESTING {
                    return Err(too_deep(span));
                }
                let style =
                    if matches!(style, StructureStyle::Flow) { Style::Flow } else { Style::Block };
                self.open.push(Collection {
                    start: span.start,
                    style,
                    anchor: anchor_id,
                    children: Vec::new(),
                });
                return Ok(None);
            }
            Event::SequenceEnd { .. } | Event::MappingEnd { .. } => {
                let Some(Collection { start, style, anchor, children }) = self.open.pop() else {
                    return Ok(None);
                };
                let mut node = Node { span: start..start, content: Content::Missing, style };
                node.content = match event {
                    Event::SequenceEnd { .. } => Content::List(children),
                    _ => Content::Map(self.pair(children)),
                };
                let last = node.items().last().or(node.entries().last().map(|entry| &entry.value));
                let end =
                    last.filter(|_| style == Style::Block).map_or(span.end, |last| last.span.end);
                node.span.end = end.max(start);
                (node, anchor)
            }
            Event::Alias { anchor_id, .. } => return self.copy(anchor_id, span).map(Some),
            _ => return Ok(None),
        };
        if anchor != 0 {
            self.anchors.insert(anchor, node.clone());
        }
        Ok(Some(node))
    }

    fn scalar(&self, text: String, style: ScalarStyle, span: Range<usize>) -> Node {
        let (content, style) = match style {
            ScalarStyle::Plain { implicit: true, .. } => (Content::Missing, Style::Plain),
            ScalarStyle::Plain { .. } => (Content::Text(text), Style::Plain),
            ScalarStyle::SingleQuoted { .. } | ScalarStyle::DoubleQuoted { .. } => {
                (Content::Text(text), Style::Quoted)
            }
            _ => (Content::Text(text), Style::Block),
        };
        let length =
            self.source.get(span.clone()).map_or(0, |written| written.trim_ascii_end().len());
        Node { span: span.start..span.start + length, content, style }
    }

    fn pair(&self, children: Vec<Node>) -> Vec<Entry> {
        let mut children = children.into_iter();
        let mut entries = Vec::new();
        while let Some((key, mut value)) = children.next().zip(children.next()) {
            let skip_spaces =
                |from: usize| self.source.len() - self.source[from..].trim_start_matches(' ').len();
            let colon = skip_spaces(key.span.end);
            let after_colon =
                if self.source[colon..].starts_with(':') { colon + 1 } else { key.span.end };
            match (&value.content, value.style) {
                (Content::Missing, Style::Plain) => value.span = after_colon..after_colon,
                (Content::Text(_), Style::Block) => {
                    value.span.start = skip_spaces(after_colon).min(value.span.start)
                }
                _ => {}
            }
            entries.push(Entry { key, value });
        }
        entries
    }

    fn copy(&mut self, anchor: usize, span: Range<usize>) -> Result<Node, Fault> {
        let Some(original) = self.anchors.get(&anchor) else {
            return Err((
                span,
                Error::input("an alias is inside its own anchor").hint("Write the value out."),
            ));
        };
        let (size, depth) = original.measure();
        self.aliases += 1;
        self.copied += size;
        if self.aliases > MAX_ALIASES || self.copied > MAX_BYTES {
            let message = format!(
                "the flow has more than {MAX_ALIASES} aliases, or they copy over {MAX_BYTES} bytes"
            );
            return Err((span, Error::input(message).hint("Write the values out.")));
        }
        if self.open.len() + depth > MAX_NESTING {
            return Err(too_deep(span));
        }
        Ok(Node { span, content: original.content.clone(), style: Style::Alias })
    }
}

fn too_deep(span: Range<usize>) -> Fault {
    let error = Error::input(format!("the flow is nested more than {MAX_NESTING} levels deep"));
    (span, error.hint("Write containers in one line, as in `row \"bob\" in table \"Users\"`."))
}
