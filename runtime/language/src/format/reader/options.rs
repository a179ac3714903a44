//! The keys that any step may have.

use super::Reader;
use crate::format::limits::MAX_TIMEOUT_MS;
use crate::format::tree::{Content, Node};
use crate::{
    Action, Capability, Dialog, ExpectedWrite, FlowStep, OptionKey, Template, WritePattern, shorten,
};

pub(in crate::format) const OPTIONS: &[&str] =
    &["timeout", "optional", "gate", "writes", "show", "dialog", "answer", "opens", "download"];

impl Reader<'_> {
    pub(super) fn options(&mut self, node: &Node, step: &mut FlowStep) {
        step.timeout_ms = self.timeout(node);
        step.is_optional = self.flag(node, "optional");
        let keys = [("label", OptionKey::Label), ("value", OptionKey::Value)];
        step.by = node.get("by").and_then(|node| self.choice(node, "way to name an option", &keys));
        step.gate = node.get("gate").and_then(|node| self.name(node));
        step.writes = self.each(node.get("writes"), |reader, node| {
            reader.expected_write(node, Self::write_pattern)
        });
        self.check_gate(node, step);
        step.show = node.get("show").and_then(|node| self.target(node));
        step.dialog = self.dialog(node);
        step.opens_tab = node
            .get("opens")
            .and_then(|node| self.choice(node, "thing to open", &[("tab", ())]))
            .is_some();
        if let Some(download) = node.entry("download") {
            self.need(Capability::Download, &download.key);
            step.download = self.define(&download.value);
        }
        step.store_as = node.get("as").and_then(|node| self.define(node));

        if let Some(show) = node.entry("show").filter(|_| node.get("gate").is_none()) {
            let message = "`show` adds to a gate's question, and this step has no gate";
            self.report(&show.key, message, "Add `gate: NAME`, or remove `show`.");
        }
        if let Some(optional) =
            node.entry("optional").filter(|_| step.is_optional && !can_be_optional(&step.action))
        {
            let hint = "Remove it, or put the step inside an `if`.";
            self.report(&optional.key, "only a step that needs an element can be `optional`", hint);
        }
        let reads_value = node.get("what").and_then(Node::text) == Some("value");
        if let Some(by) = node.entry("by").filter(|_| node.get("read").is_some() && !reads_value) {
            let hint = "Add `what: value`, or remove `by`.";
            self.report(&by.key, "`by` does not fit this `read`", hint);
        }
        if step.action.is_observation() {
            for entry in ["gate", "writes", "download"].iter().filter_map(|key| node.entry(key)) {
                let message =
                    format!("a step that only looks at the page cannot have `{}`", entry.name());
                self.report(&entry.key, message, "Move it to the step that acts.");
            }
        }
    }

    pub(super) fn define(&mut self, node: &Node) -> Option<String> {
        let name = self.name(node)?;
        if self.header.params.contains_key(&name) {
            let message = format!("`{name}` is a parameter, whose value cannot be replaced");
            self.report(node, message, "Choose another name.");
        }
        if self.elements.contains(&name) {
            let message = format!("`{name}` is the element of an `each` around this step");
            self.report(node, message, "Choose another name.");
        }
        self.defined.insert(name.clone());
        Some(name)
    }

    pub(super) fn timeout(&mut self, step: &Node) -> Option<u32> {
        self.duration(step.get("timeout")?, "timeout")
    }

    pub(super) fn duration(&mut self, node: &Node, what: &str) -> Option<u32> {
        let text = self.text(node)?;
        let milliseconds = humantime::parse_duration(text)
            .ok()
            .and_then(|time| u32::try_from(time.as_millis()).ok());
        milliseconds.filter(|milliseconds| (1..=MAX_TIMEOUT_MS).contains(milliseconds)).or_else(
            || {
                let hint =
                    "Give a time with its unit, such as `500ms`, `5s` or `2m`, of up to `1h`.";
                self.reject(node, format!("`{}` is not a valid {what}", shorten(text, 40)), hint)
            },
        )
    }

    fn dialog(&mut self, step: &Node) -> Option<Dialog<Template>> {
        let choices = [("accept", Dialog::Accept(None)), ("dismiss", Dialog::Dismiss)];
        let dialog =
            step.get("dialog").and_then(|node| self.choice(node, "answer to a dialog", &choices));
        let Some(answer) = step.entry("answer") else { return dialog };
        if dialog == Some(Dialog::Dismiss) {
            let hint = "Write `dialog: accept`, or remove `answer`.";
            self.report(&answer.key, "a dismissed dialog takes no `answer`", hint);
        }
        Some(Dialog::Accept(self.template(&answer.value)))
    }

    pub(super) fn expected_write(
        &mut self,
        node: &Node,
        pattern: fn(&mut Self, &Node) -> Option<WritePattern>,
    ) -> Option<ExpectedWrite> {
        if !matches!(node.content, Content::Map(_)) {
            return pattern(self, node).map(ExpectedWrite::once);
        }
        self.only_keys(node, "a write", "", &["write", "times"]);
        let times = node.get("times").map_or(Some((1, 1)), |node| self.times(node));
        let write = self.required(node, "write", "a write", "write: POST /labels")?;
        let (write, (min, max)) = pattern(self, write).zip(times)?;
        Some(ExpectedWrite { write, min, max })
    }

    fn write_pattern(&mut self, node: &Node) -> Option<WritePattern> {
        let pattern: WritePattern = self.parsed(node)?;
        self.use_variables(node, pattern.variables());
        Some(pattern)
    }

    fn times(&mut self, node: &Node) -> Option<(u32, u32)> {
        let text = self.text(node)?;
        let (min, max) = text.split_once("..").unwrap_or((text, text));
        let range = min.trim().parse().ok().zip(max.trim().parse().ok());
        range.filter(|(min, max)| min <= max && *max > 0).or_else(|| {
            let hint = "Write a count such as `2`, or a minimum and a maximum, as in `0..5`.";
            self.reject(
                node,
                format!("`{}` is not a valid number of times", shorten(text, 40)),
                hint,
            )
        })
    }
}

fn can_be_optional(action: &Action<Template>) -> bool {
    action.target().is_some() && !action.is_probe() && !matches!(action, Action::ExpectGone { .. })
}
