//! Puts new steps in the place of some of a flow's, in the flow's own text.

use std::ops::Range;

use super::notation::Notation;
use super::reader::statement_nodes;
use super::syntax::{line_around, newline_of};
use super::tree::{self, Content, Node, Style};
use super::update::{left_alone, rewrite};
use super::writer::{step_lines, step_value};
use super::{Flow, FlowStep, Problems};
use crate::{Code, Error, Result, Statement, WritePattern};

/// A change to one stretch of a flow's steps.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Patch {
    /// The number of the first step that is replaced, or that the new ones go before.
    pub number: u32,
    pub removed: usize,
    pub steps: Vec<FlowStep>,
    /// What the header's `reads` gains.
    pub reads: Vec<WritePattern>,
    /// What its `allow` gains.
    pub allow: Vec<WritePattern>,
}

impl Patch {
    pub fn new(number: u32, removed: usize, steps: Vec<FlowStep>) -> Self {
        Self { number, removed, steps, ..Self::default() }
    }

    /// Gives `source` with the patch in it. Every comment stays, and so does each other line.
    ///
    /// The result is parsed again, and is an error unless it means exactly what it should.
    pub fn apply(&self, source: &str) -> Result<String> {
        let old = Flow::parse(source).map_err(|problems| problems.to_error("the flow"))?;
        let (number, mut new) = (self.number, old.clone());
        let (block, index) = [&mut new.steps, &mut new.cleanup]
            .into_iter()
            .scan(1, |next, block| Some(locate(block, number, next)))
            .flatten()
            .next()
            .filter(|_| self.removed <= old.actions_from(number).len() && !self.steps.is_empty())
            .ok_or_else(|| Error::new(Code::Flow, format!("step {number} cannot be replaced")))?;
        block.splice(index..index + self.removed, self.steps.iter().cloned().map(Statement::from));
        new.header.reads.extend(self.reads.iter().cloned());
        new.header.allow.extend(self.allow.iter().cloned());
        // As in a file, only a main target whose text is fixed has a fingerprint.
        for target in new.acts_mut().into_iter().filter_map(|step| step.action.target_mut()) {
            let fingerprint = target.fingerprint.take().filter(|_| target.is_repairable());
            target.set_fingerprint(fingerprint.unwrap_or_default());
        }
        let text = self.splice(source).ok_or_else(|| left_alone(None))?;
        let spliced = Flow::parse(&text).map_err(|problems| left_alone(Some(problems)))?;
        rewrite(&text, &spliced, &new, true)
    }

    fn splice(&self, source: &str) -> Option<String> {
        let root = tree::parse(source, &mut Problems::default())?;
        let nodes = statement_nodes(&root);
        let nodes = nodes.get(self.number as usize - 1..)?;
        let (first, removed) = (nodes.first()?, nodes.get(..self.removed)?);
        let end = removed.last().map(|last| end_of(last, source));
        let before = source[..first.span.start].trim_end();
        let (range, text) = if before.ends_with('-') {
            let line = line_around(source, before.len()).start;
            let range = line..end.map_or(line, |end| line_around(source, end).end);
            let indent = &source[line..before.len() - 1];
            let mut lines: Vec<_> = self.steps.iter().flat_map(step_lines).collect();
            keep_comments(source, range.clone(), removed, &mut lines);
            let lines = lines.iter().map(|line| format!("{indent}{line}"));
            let rest = end.is_none().then(String::new);
            (range, lines.chain(rest).collect::<Vec<_>>().join(newline_of(source)))
        } else {
            let range = first.span.start..end.unwrap_or(first.span.start);
            comments_in(source, range.clone(), removed).is_empty().then_some(())?;
            let is_json = root.entries().iter().all(|entry| entry.key.style == Style::Quoted);
            let notation = if is_json { Notation::Json } else { Notation::Flow };
            let items = self.steps.iter().map(|step| notation.value(&step_value(step)));
            (range, items.chain(end.is_none().then(String::new)).collect::<Vec<_>>().join(", "))
        };
        Some([&source[..range.start], &text, &source[range.end..]].concat())
    }
}

impl Flow {
    /// The actions that follow one another in one list, from the step with this number on.
    pub fn actions_from(&self, number: u32) -> Vec<&FlowStep> {
        let Some(&first) = self.statements().get((number as usize).wrapping_sub(1)) else {
            return Vec::new();
        };
        let inner = self.statements().into_iter().flat_map(Statement::blocks);
        let rest = [&self.steps[..], &self.cleanup].into_iter().chain(inner).find_map(|block| {
            Some(&block[block.iter().position(|own| std::ptr::eq(own, first))?..])
        });
        rest.into_iter().flatten().map_while(Statement::as_act).collect()
    }

    /// Whether the step with this number is inside an `each` or a `repeat`.
    pub fn is_in_loop(&self, number: u32) -> bool {
        (1..number).zip(self.statements()).any(|(own, statement)| {
            let size = crate::statement::flatten(std::slice::from_ref(statement)).len();
            matches!(statement, Statement::Each(_) | Statement::Repeat(_))
                && number < own + size as u32
        })
    }
}

/// The lines that differ, each marked `-` or `+`, with one line around them.
pub fn diff(old: &str, new: &str) -> String {
    similar::TextDiff::from_lines(old, new).unified_diff().context_radius(1).to_string()
}

/// The list that holds the step with this number, and its index there. `next` counts the steps.
fn locate<'a>(
    block: &'a mut Vec<Statement>,
    number: u32,
    next: &mut u32,
) -> Option<(&'a mut Vec<Statement>, usize)> {
    for index in 0..block.len() {
        let (own, size) = (*next, crate::statement::flatten(&block[index..=index]).len() as u32);
        if own == number {
            return Some((block, index));
        }
        if number < own + size {
            *next += 1;
            let inner = block[index].blocks_mut();
            return inner.into_iter().find_map(|inner| locate(inner, number, next));
        }
        *next += size;
    }
    None
}

/// Where a node's last text ends. The span of a block goes on to whatever follows it.
fn end_of(node: &Node, source: &str) -> usize {
    let children = node.items().iter().chain(node.entries().iter().map(|entry| &entry.value));
    let inner = children.filter(|_| node.style == Style::Block).map(|child| end_of(child, source));
    inner.max().unwrap_or_else(|| source[..node.span.end].trim_end().len())
}

/// Adds the comments of the replaced lines to the new ones. One at the end of a line stays with
/// that line's key, and any other goes above.
fn keep_comments(source: &str, range: Range<usize>, nodes: &[&Node], lines: &mut Vec<String>) {
    let key_of = |line: &str| line.trim().split_once(':').map(|(key, _)| key.to_owned());
    let (mut above, mut next) = (Vec::new(), 0);
    for comment in comments_in(source, range, nodes) {
        let code = &source[line_around(source, comment.start).start..comment.start];
        let is_its = |line: &String| key_of(line).is_some_and(|key| Some(key) == key_of(code));
        match lines[next..].iter().position(is_its) {
            Some(offset) => {
                next += offset + 1;
                lines[next - 1] +=
                    &source[comment.start - (code.len() - code.trim_end().len())..comment.end];
            }
            None => above.push(source[comment].to_owned()),
        }
    }
    lines.splice(..0, above);
}

fn comments_in(source: &str, range: Range<usize>, nodes: &[&Node]) -> Vec<Range<usize>> {
    fn texts(node: &Node) -> Vec<Range<usize>> {
        let entries = node.entries().iter().flat_map(|entry| [&entry.key, &entry.value]);
        match node.content {
            Content::Text(_) => vec![node.span.clone()],
            _ => node.items().iter().chain(entries).flat_map(texts).collect(),
        }
    }
    let texts: Vec<_> = nodes.iter().flat_map(|node| texts(node)).collect();
    let mut comments = Vec::<Range<usize>>::new();
    for (offset, _) in source[range.clone()].match_indices('#') {
        let start = range.start + offset;
        if !texts.iter().chain(comments.last()).any(|taken| taken.contains(&start)) {
            comments.push(start..line_around(source, start).end);
        }
    }
    comments
}
