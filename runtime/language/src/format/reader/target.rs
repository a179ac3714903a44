//! Targets, in one line or spread over keys.

use super::Reader;
use crate::format::tree::{Content, Node};
use crate::target::{ELEMENT, parse_point};
use crate::{Target, Template};

/// The keys that narrow a target.
pub(in crate::format) const NARROWING: &[&str] = &["in", "under", "nth", "at"];

impl Reader<'_> {
    /// Reads a one-line target, or a map with `target` and the keys that narrow it.
    pub(super) fn target(&mut self, node: &Node) -> Option<Target<Template>> {
        if matches!(node.content, Content::Map(_)) {
            self.only_keys(
                node,
                "a target",
                "{ target: row, nth: 2 }",
                &[&["target"], NARROWING].concat(),
            );
            let line = self.required(node, "target", "a target", "target: row \"bob\"")?;
            return self.narrowed_target(line, node);
        }
        let line = self.text(node)?;
        self.target_in(node, line)
    }

    /// Reads a one-line target that is all or part of the text of `node`.
    pub(super) fn target_in(&mut self, node: &Node, line: &str) -> Option<Target<Template>> {
        let target: Target = self.check(node, line.parse())?;
        let target: Target<Template> =
            self.check(node, target.try_map(&mut |text, _| text.parse()))?;
        self.use_variables(node, target.texts().flat_map(Template::names));
        let element =
            target.chain().filter(|link| link.kind == ELEMENT).find_map(|link| link.text.as_ref());
        if let Some(element) = element.filter(|element| !self.is_element(element)) {
            let message = format!("`{element}` is not the element of an `each` around this step");
            let hint = format!("A variable is text inside a target, as in `link \"{element}\"`.");
            return self.reject(node, message, hint);
        }
        Some(target)
    }

    pub(super) fn is_element(&self, text: &Template) -> bool {
        self.elements.iter().any(|name| text.as_variable() == Some(name))
    }

    /// Reads the target in `line`, narrowed by the keys of `map`.
    pub(super) fn narrowed_target(&mut self, line: &Node, map: &Node) -> Option<Target<Template>> {
        let target = self.target(line);
        self.narrowed(target, line, map)
    }

    pub(super) fn narrowed(
        &mut self,
        target: Option<Target<Template>>,
        line: &Node,
        map: &Node,
    ) -> Option<Target<Template>> {
        let within = map.get("in").and_then(|node| self.target(node)).map(Box::new);
        let under = map.get("under").and_then(|node| self.heading(node));
        let nth = map.get("nth").and_then(|node| self.position(node));
        let at = map.get("at").and_then(|node| self.point(node));
        let mut target = target?;
        self.narrow(map, "in", &mut target.within, within);
        self.narrow(map, "under", &mut target.under, under);
        self.narrow(map, "nth", &mut target.nth, nth);
        self.narrow(map, "at", &mut target.at, at);
        self.check(line, target.validate())?;
        Some(target)
    }

    fn narrow<T>(&mut self, map: &Node, key: &str, part: &mut Option<T>, value: Option<T>) {
        if let Some((entry, value)) = map.entry(key).zip(value)
            && part.replace(value).is_some()
        {
            let message = format!("the target has an `{key}` in its own line already");
            let hint = "Keep one. Containers nest, as in `in: row \"bob\" in table \"Users\"`.";
            self.report(&entry.key, message, hint);
        }
    }

    fn heading(&mut self, node: &Node) -> Option<Template> {
        let is_heading = |target: Target| {
            target.text.is_some() && target == Target::new("heading", target.text.clone())
        };
        if !self.text(node)?.parse().is_ok_and(is_heading) {
            let hint = "Write `under: heading \"Billing\"`.";
            return self.reject(node, "`under` needs a heading", hint);
        }
        self.target(node)?.text
    }

    fn point(&mut self, node: &Node) -> Option<(i32, i32)> {
        let text = match node.items() {
            [x, y] => format!("{},{}", self.text(x)?, self.text(y)?),
            _ => self.text(node)?.to_owned(),
        };
        let hint = "Write pixels from the top left: `at: 10,20`, or `at: [10, 20]` inside `{ }`.";
        self.check(node, parse_point(&text).map_err(|error| error.hint(hint)))
    }
}
