//! Conditions, and the values that steps put together.

use super::target::NARROWING;
use super::{Reader, too_many};
use crate::format::limits::MAX_ITEMS;
use crate::format::tree::{Content, Entry, Node};
use crate::http::address::AddressPattern;
use crate::target::unquote;
use crate::value::OPERATORS;
use crate::{Action, Condition, Escape, Expression, Statement, Template, shorten};

impl Reader<'_> {
    /// The condition in `node`. If it is about one element, the keys of `step` narrow that.
    pub(super) fn condition_of(&mut self, step: &Node, node: &Node) -> Option<Condition> {
        let mut condition = self.condition(node)?;
        let mut inner = &mut condition;
        while let Condition::Not(negated) = inner {
            inner = negated;
        }
        match (inner, NARROWING.iter().find_map(|key| step.entry(key))) {
            (Condition::Visible(target), _) => {
                **target = self.narrowed(Some((**target).clone()), node, step)?
            }
            (_, Some(stray)) => {
                let message =
                    format!("`{}` narrows a target, and this condition is not one", stray.name());
                let hint = "Put it in the target's own line, as in `link \"Edit\" in row \"bob\"`.";
                self.report(&stray.key, message, hint);
            }
            _ => {}
        }
        Some(condition)
    }

    fn condition(&mut self, node: &Node) -> Option<Condition> {
        if let Some(line) = node.text() {
            return match line.trim().strip_prefix("not ") {
                Some(rest) => Some(Condition::Not(Box::new(self.test(node, rest.trim())?))),
                None => self.test(node, line.trim()),
            };
        }
        match node.entries() {
            _ if matches!(node.content, Content::List(_)) => {
                self.conditions(node).map(Condition::All)
            }
            [only] if only.name() == "all" => self.conditions(&only.value).map(Condition::All),
            [only] if only.name() == "any" => self.conditions(&only.value).map(Condition::Any),
            [only] if only.name() == "not" => {
                Some(Condition::Not(Box::new(self.condition(&only.value)?)))
            }
            _ => Some(Condition::Visible(Box::new(self.target(node)?))),
        }
    }

    fn conditions(&mut self, node: &Node) -> Option<Vec<Condition>> {
        if node.items().is_empty() {
            let hint = "Start each with a dash, as in `- button \"Save\"`.";
            return self.reject(node, "a list of conditions is needed here", hint);
        }
        Some(self.each(Some(node), Self::condition))
    }

    fn test(&mut self, node: &Node, line: &str) -> Option<Condition> {
        if let Some(rest) = line.strip_prefix("url ") {
            let Some((pattern, "")) = self.check(node, unquote(rest.trim()))? else {
                let hint = "Write it as in `url \"/orders/*\"`.";
                return self.reject(node, "`url` needs one pattern in quotes", hint);
            };
            let pattern = self.template_in(node, &pattern)?;
            let sample = pattern.render(Escape::Url, |_| Some("1".to_owned()))?;
            self.check(node, sample.and_then(|sample| sample.parse::<AddressPattern>()))?;
            return Some(Condition::At(pattern));
        }
        let variable = line.find('}').filter(|_| line.starts_with("${"));
        let Some((left, rest)) = variable.map(|end| line.split_at(end + 1)) else {
            return Some(Condition::Visible(Box::new(self.target_in(node, line)?)));
        };
        let (left, rest) = (self.template_in(node, left)?, rest.trim());
        match OPERATORS.iter().find_map(|operator| Some((operator, rest.strip_prefix(operator)?))) {
            Some((operator, right)) => Some(Condition::Compare(
                Expression::Text(left),
                operator,
                self.operand(node, right.trim())?,
            )),
            None if self.is_element(&left) => {
                Some(Condition::Visible(Box::new(self.target_in(node, line)?)))
            }
            None if rest.is_empty() => Some(Condition::True(left.as_variable()?.to_owned())),
            None => {
                let hint = format!("Use {}.", OPERATORS.join(", "));
                self.reject(
                    node,
                    format!("`{}` does not start with an operator", shorten(rest, 40)),
                    hint,
                )
            }
        }
    }

    /// The right side of a comparison.
    fn operand(&mut self, node: &Node, text: &str) -> Option<Expression> {
        match (self.check(node, unquote(text))?, text.parse::<serde_json::Number>()) {
            (Some((quoted, "")), _) => self.template_in(node, &quoted).map(Expression::Text),
            (_, Ok(number)) if text.len() <= 15 => number.as_f64().map(Expression::Number),
            _ if text.parse::<Template>().is_ok_and(|text| {
                text.as_variable().is_some() || matches!(text.as_literal(), Some("true" | "false"))
            }) =>
            {
                self.template_in(node, text).map(Expression::Text)
            }
            _ => {
                let message = "a comparison ends with a short number, a variable or text in quotes";
                let hint =
                    "Write it as in `${state} == \"paid\"`. For several conditions, write a list.";
                self.reject(node, message, hint)
            }
        }
    }

    fn template_in(&mut self, node: &Node, text: &str) -> Option<Template> {
        let template: Template = self.check(node, text.parse())?;
        self.use_variables(node, template.names());
        Some(template)
    }

    /// The action that waits for an `expect`, or its condition if there is none.
    pub(super) fn expectation(
        &mut self,
        step: &Node,
        verb: &Entry,
    ) -> Option<Result<Action<Template>, Condition>> {
        Some(match self.condition_of(step, &verb.value)? {
            Condition::Visible(target) => Ok(Action::Expect { target: *target }),
            Condition::At(pattern) => Ok(Action::ExpectUrl { pattern }),
            Condition::Not(inner) => match *inner {
                Condition::Visible(target) => Ok(Action::ExpectGone { target: *target }),
                other => Err(Condition::Not(Box::new(other))),
            },
            other => Err(other),
        })
    }

    pub(super) fn check_once(&mut self, step: &Node, condition: Condition) -> Option<Statement> {
        if let Some(stray) = super::OPTIONS.iter().find_map(|key| step.entry(key)) {
            let message =
                format!("this condition is tested once, so it takes no `{}`", stray.name());
            let hint = "Only a target, `not TARGET` and `url` are waited for.";
            self.report(&stray.key, message, hint);
        }
        Some(Statement::Check(condition))
    }

    pub(super) fn expression(&mut self, node: &Node) -> Option<Expression> {
        Some(match &node.content {
            Content::List(_) => Expression::List(self.each(Some(node), Self::expression)),
            Content::Map(entries) if entries.len() > MAX_ITEMS => {
                return self.fail(node, too_many());
            }
            Content::Map(_) => {
                let entries = self.entries(node, "").into_iter();
                let field =
                    |entry: &Entry| Some((entry.name().to_owned(), self.expression(&entry.value)?));
                Expression::Record(entries.filter_map(field).collect())
            }
            _ => Expression::Text(self.template(node)?),
        })
    }
}
