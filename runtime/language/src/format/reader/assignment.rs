//! `set` and `append`, with the dates and the parts of texts that they can take.

use super::Reader;
use crate::format::tree::{Entry, Node};
use crate::{Expression, Statement, Template, date, extract};

impl Reader<'_> {
    pub(super) fn assignment(&mut self, step: &Node, verb: &Entry) -> Option<Statement> {
        let mut sources = ["value", "all", "date"].into_iter().filter_map(|key| step.entry(key));
        let source = sources.next();
        if let Some((first, second)) = source.zip(sources.next()) {
            let message = format!("a step has `{}` or `{}`, not both", first.name(), second.name());
            self.report(&second.key, message, "Keep one.");
        }
        for (key, needed) in [("format", "date"), ("match", "value"), ("optional", "match")] {
            if let Some(stray) = step.entry(key).filter(|_| step.get(needed).is_none()) {
                let hint = format!("Add `{needed}`, or remove `{key}`.");
                self.report(&stray.key, format!("`{key}` goes with `{needed}`"), hint);
            }
        }
        let value = match source {
            Some(source) if source.name() == "date" => self.date(step, &source.value),
            Some(source) => self.expression(&source.value).and_then(|whole| self.part(step, whole)),
            None => {
                self.required(step, "value", &format!("`{}`", verb.name()), "value: ${total}");
                None
            }
        };
        let (name, value) = self.define(&verb.value).zip(value)?;
        Some(match verb.name() {
            "set" => Statement::Set { name, value },
            _ => Statement::Append { name, value, is_all: step.get("all").is_some() },
        })
    }

    fn date(&mut self, step: &Node, node: &Node) -> Option<Expression> {
        let when = self.template(node)?;
        if let Some(literal) = when.as_literal() {
            self.check(node, date::resolve(&date::sample(), literal))?;
        }
        let Some(node) = step.get("format") else {
            return Some(Expression::Date {
                when,
                format: Template::literal(date::DEFAULT_FORMAT),
            });
        };
        let format = self.template(node)?;
        if let Some(literal) = format.as_literal() {
            self.check(node, date::format(&date::sample(), literal))?;
        }
        Some(Expression::Date { when, format })
    }

    fn part(&mut self, step: &Node, whole: Expression) -> Option<Expression> {
        let Some(node) = step.get("match") else { return Some(whole) };
        let pattern = self.text(node)?.to_owned();
        self.check(node, extract::compile(&pattern))?;
        Some(Expression::Part {
            whole: whole.into(),
            pattern,
            is_optional: self.flag(step, "optional"),
        })
    }
}
