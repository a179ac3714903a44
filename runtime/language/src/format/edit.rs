//! Changes single values in a flow's text, and leaves every other byte as it is.

use std::ops::Range;

use super::notation::Notation;
use super::syntax::{line_around, newline_of};
use super::tree::{Content, Entry, Node, Style};
use crate::Value;

/// Collects changes that do not overlap, against one parse of the source.
pub(super) struct Editor<'a> {
    source: &'a str,
    newline: &'static str,
    is_json: bool,
    changes: Vec<(Range<usize>, String)>,
}

impl<'a> Editor<'a> {
    pub fn new(source: &'a str, root: &Node) -> Self {
        let newline = newline_of(source);
        let is_json = root.style == Style::Flow
            && root.entries().iter().all(|entry| entry.key.style == Style::Quoted);
        Self { source, newline, is_json, changes: Vec::new() }
    }

    /// The changed text, or `None` if two changes meet, as they can through an alias.
    pub fn finish(mut self) -> Option<String> {
        self.changes.sort_by_key(|(range, _)| range.start);
        self.changes.dedup();
        let (mut text, mut done) = (String::new(), 0);
        for (range, replacement) in &self.changes {
            text.push_str(self.source.get(done..range.start)?);
            text.push_str(replacement);
            done = range.end;
        }
        Some(text + self.source.get(done..)?)
    }

    fn notation(&self, parent: &Node) -> Notation {
        match parent.style {
            _ if self.is_json => Notation::Json,
            Style::Block => Notation::Block,
            _ => Notation::Flow,
        }
    }

    /// Replaces a key or a value that stands in `parent`.
    pub fn replace(&mut self, parent: &Node, node: &Node, value: &Value) {
        let space = if node.span.is_empty() { " " } else { "" };
        self.changes
            .push((node.span.clone(), format!("{space}{}", self.notation(parent).value(value))));
    }

    /// Adds `key: value` to a map that has entries, after the one named `after` or else the last.
    pub fn insert(&mut self, map: &Node, after: Option<&str>, key: &str, value: &Value) {
        if let Some(entry) = after.and_then(|name| map.entry(name)).or(map.entries().last()) {
            self.add_after(map, entry_span(entry), &[self.notation(map).entry(key, value)]);
        }
    }

    /// Adds a key whose list or map is still empty, for [`append`](Self::append) to fill.
    pub fn insert_empty(&mut self, map: &Node, key: &str, empty: &Value) {
        match map.entries().last().filter(|_| map.style == Style::Block) {
            Some(last) => self.add_after(map, entry_span(last), &[format!("{key}:")]),
            None => self.insert(map, None, key, empty),
        }
    }

    /// Adds the items of `more`, a list or a map, to the value of `entry`, which stands in `parent`.
    /// Gives `false` if that value is written in a way that cannot grow.
    pub fn append(&mut self, parent: &Node, entry: &Entry, more: &Value) -> bool {
        let collection = &entry.value;
        let is_missing = matches!(collection.content, Content::Missing);
        let notation = self.notation(if is_missing { parent } else { collection });
        let dash = if notation == Notation::Block { "- " } else { "" };
        let items: Vec<_> = match more {
            Value::Array(items) => {
                items.iter().map(|item| format!("{dash}{}", notation.value(item))).collect()
            }
            Value::Object(map) => {
                map.iter().map(|(key, value)| notation.entry(key, value)).collect()
            }
            _ => return false,
        };
        if items.is_empty() {
            return true;
        }
        let last = collection
            .items()
            .last()
            .map(|item| item.span.clone())
            .or(collection.entries().last().map(entry_span));
        match (last, collection.style) {
            _ if is_missing && notation == Notation::Block => {
                self.add_lines(
                    collection.span.end,
                    &format!("{}  ", self.indent_of(entry.key.span.start)),
                    &items,
                );
            }
            _ if collection.text().is_some() => return false,
            (Some(last), Style::Block | Style::Flow) => self.add_after(collection, last, &items),
            (None, Style::Flow) => {
                let inside = collection.span.start + 1;
                let text = if more.is_object() && self.starts_line(entry.key.span.start) {
                    let start = format!("{}{}", self.newline, self.indent_of(entry.key.span.start));
                    format!("{start}  {}{start}", items.join(&format!(",{start}  ")))
                } else {
                    items.join(", ")
                };
                self.changes.push((inside..inside, text));
            }
            _ => return false,
        }
        true
    }

    /// Removes the entries of a map that `is_kept` refuses.
    pub fn retain(&mut self, map: &Node, is_kept: impl Fn(&Entry) -> bool) {
        let entries = map.entries();
        let last_kept = entries.iter().rposition(&is_kept);
        for (index, entry) in entries.iter().enumerate().filter(|(_, entry)| !is_kept(entry)) {
            let own = entry_span(entry);
            let range = match map.style {
                Style::Block => {
                    let start = line_around(self.source, own.start)
                        .start
                        .saturating_sub(self.newline.len());
                    start..line_around(self.source, own.end).end
                }
                _ if last_kept > Some(index) => own.start..entries[index + 1].key.span.start,
                _ if index > 0 => entries[index - 1].value.span.end..own.end,
                _ => own,
            };
            self.changes.push((range, String::new()));
        }
    }

    /// Adds items to a collection after one of its own, and laid out like that one.
    fn add_after(&mut self, collection: &Node, sibling: Range<usize>, items: &[String]) {
        let end = sibling.end;
        if collection.style == Style::Block {
            let indent = match collection.entries().first() {
                Some(first) => self.indent_of(first.key.span.start),
                None => self.indent_of_dash(sibling.start),
            };
            return self.add_lines(end, &indent, items);
        }
        if !self.starts_line(sibling.start) {
            return self.changes.push((end..end, format!(", {}", items.join(", "))));
        }
        let line_start = line_around(self.source, sibling.start).start;
        let separator = format!("{}{}", self.newline, &self.source[line_start..sibling.start]);
        let lines = format!("{separator}{}", items.join(&format!(",{separator}")));
        // A comment stays on the line that it is about.
        let line_end = line_around(self.source, end).end;
        let rest = self.source[end..line_end].trim_start();
        match rest.strip_prefix(',') {
            Some(rest) if rest.trim_start().starts_with('#') => {
                self.changes.push((line_end..line_end, lines + ","))
            }
            None if rest.starts_with('#') => {
                self.changes.extend([(end..end, ",".into()), (line_end..line_end, lines)])
            }
            _ => self.changes.push((end..end, format!(",{lines}"))),
        }
    }

    /// Adds lines below the one that holds `offset`, and below the deeper comments that follow it.
    fn add_lines(&mut self, offset: usize, indent: &str, lines: &[String]) {
        let mut end = line_around(self.source, offset).end;
        while let Some(next) = self.source[end..].strip_prefix(self.newline)
            && next.strip_prefix(indent).is_some_and(|rest| {
                rest.starts_with(' ') && rest.trim_start_matches(' ').starts_with('#')
            })
        {
            end = line_around(self.source, end + self.newline.len()).end;
        }
        self.changes
            .push((end..end, lines.iter().flat_map(|line| [self.newline, indent, line]).collect()));
    }

    fn starts_line(&self, offset: usize) -> bool {
        self.source[..offset].trim_end_matches([' ', '\t']).ends_with(['\n', '\r'])
    }

    fn indent_of(&self, offset: usize) -> String {
        " ".repeat(offset - line_around(self.source, offset).start)
    }

    /// The indentation of the dash before the list item at `offset`, which may be on an earlier line.
    fn indent_of_dash(&self, offset: usize) -> String {
        let line = self.source[..offset]
            .rsplit(['\n', '\r'])
            .find(|line| line.trim_start().starts_with('-'));
        " ".repeat(line.map_or(0, |line| line.len() - line.trim_start().len()))
    }
}

fn entry_span(entry: &Entry) -> Range<usize> {
    entry.key.span.start..entry.value.span.end.max(entry.key.span.end)
}
