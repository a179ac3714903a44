//! Lists of steps, and the steps that are no action in the browser.

use super::{Reader, unknown};
use crate::format::limits::{MAX_ROUNDS, MAX_STEPS};
use crate::format::tree::{Content, Entry, Node};
use crate::statement::{Each, End, Items, Repeat, flatten};
use crate::{Error, Flow, Statement, Template};

/// Each verb with all of its keys.
pub(in crate::format) const CONTROLS: &[(&str, &[&str])] = &[
    ("if", &["then", "else", "timeout", "in", "under", "nth"]),
    ("each", &["as", "index", "steps", "timeout", "in", "under"]),
    ("repeat", &["steps", "until", "while", "between", "index", "timeout"]),
    ("set", &["value", "match", "optional", "date", "format"]),
    ("append", &["value", "all", "match", "optional", "date", "format"]),
    ("call", &["with", "as"]),
    ("log", &[]),
    ("skip", &[]),
    ("fail", &[]),
    ("setup", &[]),
];

/// The node of each of [`Flow::acts`], in a tree that `flow` was read from.
pub(in crate::format) fn act_nodes<'n>(root: &'n Node, flow: &Flow) -> Vec<&'n Node> {
    let pairs = statement_nodes(root).into_iter().zip(flow.statements());
    pairs.filter(|(_, statement)| statement.as_act().is_some()).map(|(node, _)| node).collect()
}

/// The node of each of [`Flow::statements`].
pub(in crate::format) fn statement_nodes(node: &Node) -> Vec<&Node> {
    let lists =
        ["then", "else", "steps", "between", "cleanup"].into_iter().filter_map(|key| node.get(key));
    lists
        .flat_map(Node::items)
        .flat_map(|step| [vec![step], statement_nodes(step)].concat())
        .collect()
}

impl Reader<'_> {
    pub(super) fn block(&mut self, list: &Node, key: &str) -> Option<Vec<Statement>> {
        if list.items().is_empty() {
            let hint = "Start each step with a dash, as in `- goto: /`.";
            return self.reject(list, format!("`{key}` needs a list with at least one step"), hint);
        }
        if let Some(extra) = list.items().get(MAX_STEPS - self.step_count) {
            let hint = "Split it into several flows.";
            return self.reject(extra, format!("the flow has more than {MAX_STEPS} steps"), hint);
        }
        self.step_count += list.items().len();
        Some(list.items().iter().filter_map(|node| self.statement(node)).collect())
    }

    /// A set-up must be safe to repeat: each batch runs it, as does a row whose login has expired.
    pub(super) fn check_setup(&mut self, root: &Node, flow: &Flow) {
        let marks = statement_nodes(root).into_iter().filter(|node| node.get("setup").is_some());
        let end = flow.steps.iter().position(|step| *step == Statement::SetUpDone);
        let own = end.and_then(|end| root.get("steps")?.items().get(end));
        for stray in marks.filter(|node| own.is_none_or(|own| own.span != node.span)) {
            let hint = "Put it after the last step of the sign-in, outside any `if` or loop.";
            self.report(
                stray,
                "`setup: done` may appear only once, among the flow's own steps",
                hint,
            );
        }
        let before = flatten(&flow.steps[..end.unwrap_or_default()]);
        let has_ticket =
            before.iter().filter_map(|step| step.as_act()).any(|step| step.ticket(0).is_some());
        if let Some(own) = own.filter(|_| has_ticket) {
            let message = "a step of the set-up has `gate` or `writes`, which must not be repeated";
            let hint = "List the sign-in's write under `allow`, or move `setup: done` up.";
            self.report(own, message, hint);
        }
    }

    fn required_block(&mut self, step: &Node, verb: &Entry, key: &str) -> Option<Vec<Statement>> {
        let list =
            self.required(step, key, &format!("`{}`", verb.name()), &format!("{key}: [goto: /]"))?;
        self.block(list, key)
    }

    fn optional_block(&mut self, step: &Node, key: &str) -> Vec<Statement> {
        step.get(key).and_then(|list| self.block(list, key)).unwrap_or_default()
    }

    pub(super) fn control(&mut self, step: &Node, verb: &Entry) -> Option<Statement> {
        let argument = &verb.value;
        Some(match verb.name() {
            "if" => {
                let (condition, timeout_ms) =
                    (self.condition_of(step, argument), self.timeout(step));
                let (then, otherwise) =
                    (self.required_block(step, verb, "then"), self.optional_block(step, "else"));
                Statement::If { condition: condition?, timeout_ms, then: then?, otherwise }
            }
            "each" => Statement::Each(Box::new(self.each_loop(step, verb)?)),
            "repeat" => Statement::Repeat(Box::new(self.repeat(step, verb)?)),
            "set" | "append" => self.assignment(step, verb)?,
            "call" => self.call(step, argument)?,
            "setup" => {
                self.choice(argument, "word for `setup`", &[("done", Statement::SetUpDone)])?
            }
            "log" => Statement::Log(self.template(argument)?),
            "skip" if self.is_cleaning_up => {
                let hint = "Put the rest of `cleanup` inside an `if`.";
                return self.reject(&verb.key, "a run that has failed cannot end as skipped", hint);
            }
            "skip" => Statement::Skip(self.template(argument)?),
            _ => Statement::Fail(self.template(argument)?),
        })
    }

    fn each_loop(&mut self, step: &Node, verb: &Entry) -> Option<Each> {
        let source = &verb.value;
        let variable = source.text().and_then(|text| text.parse::<Template>().ok());
        let is_list = matches!(source.content, Content::List(_))
            || variable.is_some_and(|text| text.as_variable().is_some());
        let items = match ["in", "under", "timeout"].iter().find_map(|key| step.entry(key)) {
            Some(stray) if is_list => {
                let message = format!(
                    "`{}` is for a loop over elements, and this is over a list",
                    stray.name()
                );
                let hint = "Remove it, or move it to a step inside the loop.";
                self.reject(&stray.key, message, hint)
            }
            None if is_list => self.expression(source).map(Items::List),
            _ => self.narrowed_target(source, step).map(|target| Items::Elements(Box::new(target))),
        };
        let name =
            self.required(step, "as", "`each`", "as: row").and_then(|node| self.define(node));
        let (index, timeout_ms) =
            (step.get("index").and_then(|node| self.define(node)), self.timeout(step));
        let open = self.elements.len();
        self.elements.extend(name.clone().filter(|_| !is_list));
        let steps = self.required_block(step, verb, "steps");
        self.elements.truncate(open);
        Some(Each { items: items?, name: name?, index, timeout_ms, steps: steps? })
    }

    fn repeat(&mut self, step: &Node, verb: &Entry) -> Option<Repeat> {
        let times = self
            .text(&verb.value)
            .map(|text| text.parse().ok().filter(|times| (1..=MAX_ROUNDS).contains(times)));
        let error = Error::input("`repeat` needs a maximum number of rounds")
            .hint(format!("Give a number from 1 to {MAX_ROUNDS}, as in `repeat: 20`."));
        let times = times.and_then(|times| self.check(&verb.value, times.ok_or(error)));
        let (index, timeout_ms) =
            (step.get("index").and_then(|node| self.define(node)), self.timeout(step));
        let before = step.get("while").map(|node| self.condition_of(step, node).map(End::While));
        let steps = self.required_block(step, verb, "steps");
        let after = step.get("until").map(|node| self.condition_of(step, node).map(End::Until));
        let between = self.optional_block(step, "between");
        if let Some(stray) =
            step.entry("until").or(step.entry("between")).filter(|_| before.is_some())
        {
            let message = format!("a `repeat` with `while` takes no `{}`", stray.name());
            self.report(&stray.key, message, "Use `until` in place of `while`.");
        }
        Some(Repeat {
            times: times?,
            end: before.or(after).flatten(),
            index,
            timeout_ms,
            steps: steps?,
            between,
        })
    }

    fn call(&mut self, step: &Node, argument: &Node) -> Option<Statement> {
        let with =
            self.named(step.get("with"), "user: ${user}", Self::expression).into_iter().collect();
        let store_as = step.get("as").and_then(|node| self.define(node));
        let name = self.text(argument)?.to_owned();
        if !self.header.macros.contains_key(&name) {
            let mut error = unknown(
                &name,
                "macro that the header lists",
                self.header.macros.keys().map(String::as_str),
            );
            if self.header.macros.is_empty() {
                error = error.hint("List it there, as in `macros: { login: ./login.yaml }`, and write `call: login`.");
            }
            return self.fail(argument, error);
        }
        Some(Statement::Call { name, with, store_as })
    }
}
