//! Runs random flows as compiled wasm, and compares their calls with those of a plain evaluator.

mod arbitrary;

use std::collections::BTreeMap;
use std::sync::LazyLock;

use async_trait::async_trait;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use refrain_language::statement::{End, Items, flatten};
use refrain_language::template::{split_path, text_of};
use refrain_language::{
    Action, Code, Condition, Error, Expression, Flow, Reading, Result, Statement, Target, Template,
    Value, value,
};
use serde_json::json;

use super::Sandbox;
use crate::Macro;
use crate::call::{Call, CallHandler, Reply};
use crate::store::Inputs;

/// Stands in for the browser, with answers that follow from the seed and the number of steps so far.
#[derive(Debug, Default, PartialEq)]
struct World {
    seed: u64,
    steps: u64,
    calls: Vec<String>,
    outputs: BTreeMap<String, Value>,
}

impl World {
    fn step(&mut self, number: u32, action: &Action) -> Result<Value> {
        self.calls.push(format!("{number} {action}"));
        self.steps += 1;
        let dice = (self.seed ^ self.steps).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 40;
        let element = |index| json!({ "text": format!("row {index}"), "pick": { "label": format!("row {index}"), "digest": "", "twin": 0, "twins": 1 } });
        Ok(match action {
            _ if dice.is_multiple_of(23) => {
                return Err(Error::new(Code::NotFound, "it is not there"));
            }
            Action::IsVisible { .. } | Action::IsAt { .. } => dice.is_multiple_of(2).into(),
            Action::FindAll { .. } => (0..dice % 4).map(element).collect(),
            Action::Read { what: Reading::Table, .. } => {
                (0..dice % 3).map(|index| json!({ "id": index.to_string() })).collect()
            }
            Action::Read { .. } => (dice % 4).to_string().into(),
            _ => Value::Null,
        })
    }
}

#[async_trait]
impl CallHandler for World {
    async fn answer(&mut self, call: Call) -> Result<Reply> {
        let mut result = Ok(Value::Null);
        match call {
            Call::Step(step) => result = self.step(step.options.number.unwrap(), &step.action),
            Call::Output { name, value, .. } => drop(self.outputs.insert(name, value)),
            other => self.calls.push(other.to_string()),
        }
        Ok(Reply { result, at_ms: 0 })
    }
}

enum Stop {
    Failed(Code),
    Skipped(String),
}

impl From<Error> for Stop {
    fn from(error: Error) -> Self {
        Self::Failed(error.code)
    }
}

struct Evaluator {
    world: World,
    variables: BTreeMap<String, Value>,
    elements: BTreeMap<String, Target>,
}

impl Evaluator {
    fn run(flow: &Flow, inputs: &Inputs, world: World) -> (World, Result<(), Code>) {
        let mut this = Self { world, variables: inputs.params.clone(), elements: BTreeMap::new() };
        for statement in flow.statements() {
            if let Statement::Append { name, .. } = statement {
                this.set(name, json!([]));
            }
        }
        match this.block(&flow.steps, 1) {
            Ok(()) => {}
            Err(Stop::Skipped(reason)) => this.world.calls.push(format!("skip: {reason}")),
            Err(Stop::Failed(code)) => {
                if !flow.cleanup.is_empty() {
                    this.world.calls.push(format!("clean up after {code}"));
                    let _ = this.block(&flow.cleanup, 1 + flatten(&flow.steps).len() as u32);
                }
                return (this.world, Err(code));
            }
        }
        this.world.outputs =
            flow.header.outputs.iter().map(|name| (name.clone(), this.get(name))).collect();
        (this.world, Ok(()))
    }

    fn block(&mut self, statements: &[Statement], mut number: u32) -> Result<(), Stop> {
        for statement in statements {
            self.statement(statement, number)?;
            number += flatten(std::slice::from_ref(statement)).len() as u32;
        }
        Ok(())
    }

    fn statement(&mut self, statement: &Statement, number: u32) -> Result<(), Stop> {
        let second_block = number + 1 + flatten(statement.blocks()[0]).len() as u32;
        match statement {
            Statement::Act(step) => {
                let action = match &step.action {
                    Action::Click { target } => Action::Click { target: self.target(target)? },
                    Action::Read { target, what } => {
                        Action::Read { target: self.target(target)?, what: *what }
                    }
                    other => panic!("{other} is not generated"),
                };
                let value = self.world.step(number, &action)?;
                step.store_as.iter().for_each(|name| self.set(name, value.clone()));
            }
            Statement::If { condition, then, otherwise, .. } => {
                match self.holds(condition, number)? {
                    true => self.block(then, number + 1)?,
                    false => self.block(otherwise, second_block)?,
                }
            }
            Statement::Each(each) => {
                let (items, target) = match &each.items {
                    Items::List(list) => (self.expression(list)?, None),
                    Items::Elements(target) => {
                        let target = self.target(target)?;
                        (
                            self.world.step(number, &Action::FindAll { target: target.clone() })?,
                            Some(target),
                        )
                    }
                };
                for (index, item) in (1..).zip(items.as_array().ok_or(Stop::Failed(Code::Macro))?) {
                    self.set(
                        &each.name,
                        if target.is_some() { &item["text"] } else { item }.clone(),
                    );
                    if let Some(mut element) = target.clone() {
                        element.pick = serde_json::from_value(item["pick"].clone()).unwrap();
                        self.elements.insert(format!("${{{}}}", each.name), element);
                    }
                    each.index.iter().for_each(|name| self.set(name, json!(index)));
                    self.block(&each.steps, number + 1)?;
                }
            }
            Statement::Repeat(repeat) => {
                for round in 1.. {
                    if let Some(End::While(condition)) = &repeat.end {
                        if !self.holds(condition, number)? {
                            break;
                        } else if round > repeat.times {
                            return Err(Stop::Failed(Code::Expect));
                        }
                    }
                    repeat.index.iter().for_each(|name| self.set(name, json!(round)));
                    self.block(&repeat.steps, number + 1)?;
                    match &repeat.end {
                        Some(End::Until(condition)) if self.holds(condition, number)? => break,
                        Some(End::Until(_)) if round == repeat.times => {
                            return Err(Stop::Failed(Code::Expect));
                        }
                        None if round == repeat.times => break,
                        _ => self.block(&repeat.between, second_block)?,
                    }
                }
            }
            Statement::Check(condition) => {
                self.holds(condition, number)?.then_some(()).ok_or(Stop::Failed(Code::Expect))?
            }
            Statement::Set { name, value } => self.set(name, self.expression(value)?),
            Statement::Append { name, value, is_all } => {
                let value = self.expression(value)?;
                let items = if *is_all { value } else { json!([value]) };
                let joined = self
                    .get(name)
                    .as_array()
                    .zip(items.as_array())
                    .map(|(list, items)| [&list[..], items].concat());
                self.set(name, joined.ok_or(Stop::Failed(Code::Macro))?.into());
            }
            Statement::Log(text) => self.world.calls.push(format!("log {}", self.text(text)?)),
            Statement::Skip(text) => return Err(Stop::Skipped(self.text(text)?)),
            Statement::Fail(_) => return Err(Stop::Failed(Code::Macro)),
            other => panic!("{other:?} is not generated"),
        }
        Ok(())
    }

    fn holds(&mut self, condition: &Condition, number: u32) -> Result<bool, Stop> {
        Ok(match condition {
            Condition::Visible(target) => {
                self.world.step(number, &Action::IsVisible { target: self.target(target)? })?
                    == true
            }
            Condition::At(pattern) => {
                self.world.step(number, &Action::IsAt { pattern: self.text(pattern)? })? == true
            }
            Condition::True(path) => value::is_true(&self.get(path)),
            Condition::Compare(left, operator, right) => {
                value::compare(&self.expression(left)?, operator, &self.expression(right)?)?
            }
            Condition::Not(inner) => !self.holds(inner, number)?,
            Condition::All(parts) | Condition::Any(parts) => {
                let deciding = matches!(condition, Condition::Any(_));
                for part in parts {
                    if self.holds(part, number)? == deciding {
                        return Ok(deciding);
                    }
                }
                !deciding
            }
            other => panic!("{other} is not generated"),
        })
    }

    fn expression(&self, expression: &Expression) -> Result<Value, Stop> {
        Ok(match expression {
            Expression::Text(text) if let Some(path) = text.as_variable() => self.get(path),
            Expression::Text(text) => self.text(text)?.into(),
            Expression::Number(number) => (*number as i64).into(),
            Expression::List(items) => {
                items.iter().map(|item| self.expression(item)).collect::<Result<_, _>>()?
            }
            Expression::Record(fields) => fields
                .iter()
                .map(|(key, field)| Ok::<_, Stop>((key, self.expression(field)?)))
                .collect::<Result<_, _>>()?,
            other => panic!("{other:?} is not generated"),
        })
    }

    fn target(&self, target: &Target<Template>) -> Result<Target, Stop> {
        if let Some(element) = self.elements.get(&target.to_string()) {
            return Ok(element.clone());
        }
        let mut filled = Target::new(
            &target.kind,
            target.text.as_ref().map(|text| self.text(text)).transpose()?,
        );
        filled.within = target
            .within
            .as_ref()
            .map(|container| self.target(container).map(Box::new))
            .transpose()?;
        Ok(filled)
    }

    fn text(&self, text: &Template) -> Result<String, Stop> {
        let lookup = |path: &str| {
            Some(self.get(path)).filter(|value| !value.is_null()).as_ref().map(text_of)
        };
        Ok(text
            .render(refrain_language::Escape::Text, lookup)
            .ok_or(Stop::Failed(Code::Macro))??)
    }

    fn get(&self, path: &str) -> Value {
        let (name, rest) = split_path(path);
        value::find(self.variables.get(name).unwrap_or(&Value::Null), rest).clone()
    }

    fn set(&mut self, name: &str, value: Value) {
        self.variables.insert(name.to_owned(), value);
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 150, rng_seed: RngSeed::Fixed(5), failure_persistence: None, max_shrink_iters: 50, ..ProptestConfig::default() })]

    #[test]
    fn compiled_flows_make_the_calls_that_the_evaluator_does(source in arbitrary::flow()) {
        static RUNTIME: LazyLock<tokio::runtime::Runtime> = LazyLock::new(|| tokio::runtime::Runtime::new().unwrap());
        let flow = Flow::parse(&source).unwrap_or_else(|problems| panic!("{}", problems.render("flow", &source)));
        prop_assert_eq!(Flow::parse(&flow.to_yaml()), Ok(flow.clone()));
        let cache = tempfile::tempdir().unwrap();
        let loaded = Sandbox::new(cache.path().into()).unwrap().load(&Macro::from_own_flow(&flow).unwrap()).unwrap();
        let params = refrain_language::params::resolve(&flow.header.params, &[]).unwrap();
        let inputs = Inputs { params, ..Inputs::default() };
        for seed in 0..4 {
            let mut world = World { seed: seed << 8, ..World::default() };
            let (expected, ending) = Evaluator::run(&flow, &inputs, World { seed: world.seed, ..World::default() });
            let ended = RUNTIME.block_on(loaded.run(&inputs, &mut world)).map_err(|error| error.code);
            prop_assert_eq!((&world.calls, ended), (&expected.calls, ending));
            // An output of a step that was never reached is left out.
            let given = |world: World| world.outputs.into_iter().filter(|(_, value)| !value.is_null()).collect::<Vec<_>>();
            prop_assert!(ended.is_err() || given(world) == given(expected));
        }
    }
}
