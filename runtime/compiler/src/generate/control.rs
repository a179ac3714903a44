//! Statements: branches, loops, variables, calls and endings.

use refrain_language::statement::{Each, End, Items, Repeat};
use refrain_language::{Code, Error, Escape, Expression, Result, Statement};
use wasm_encoder::{BlockType, Instruction};

use super::{Generator, REASON};
use crate::body::Local;
use crate::data::RETURN_AREA;

impl<'a> Generator<'a> {
    pub(super) fn statements(&mut self, statements: &'a [Statement]) -> Result<()> {
        for statement in statements {
            self.step_count += 1;
            let number = self.step_count;
            self.reach(number)?;
            self.statement(statement, number).and_then(|()| self.take_back()).map_err(|error| {
                match error.code {
                    Code::Flow => error,
                    _ => Error {
                        code: Code::Flow,
                        message: format!("step {number}: {}", error.message),
                        ..error
                    },
                }
            })?;
        }
        Ok(())
    }

    fn reach(&mut self, number: u32) -> Result<()> {
        self.number(number)?;
        self.call("at-step")
    }

    fn nested(&mut self, statements: &'a [Statement]) -> Result<()> {
        let was_nested = std::mem::replace(&mut self.is_nested, true);
        self.statements(statements)?;
        self.is_nested = was_nested;
        Ok(())
    }

    fn statement(&mut self, statement: &'a Statement, number: u32) -> Result<()> {
        match statement {
            Statement::Act(step) => match step.precondition(self.header) {
                Some(is_given) => {
                    self.condition(&is_given, (number, None))?;
                    self.program.body.open(Instruction::If(BlockType::Empty));
                    let was_nested = std::mem::replace(&mut self.is_nested, true);
                    self.step(step, number).and_then(|()| self.take_back())?;
                    self.is_nested = was_nested;
                    self.program.body.close();
                }
                None => self.step(step, number)?,
            },
            Statement::If { condition, timeout_ms, then, otherwise } => {
                self.condition(condition, (number, *timeout_ms))?;
                self.program.body.open(Instruction::If(BlockType::Empty));
                self.nested(then)?;
                self.program.body.emit(Instruction::Else);
                self.nested(otherwise)?;
                self.program.body.close();
            }
            Statement::Each(each) => self.each(each, number)?,
            Statement::Repeat(repeat) => self.repeat(repeat, number)?,
            Statement::Check(condition) => {
                let holds = self.program.body.block();
                self.condition(condition, (number, None))?;
                self.program.body.branch_if(holds);
                self.unmet(&format!("step {number} expects {condition}, which does not hold"))?;
                self.program.body.close();
            }
            Statement::Set { name, value } => {
                self.expression(value)?;
                self.assign(name)?;
            }
            Statement::Append { name, value, is_all } => {
                self.program.body.get(self.variables[name.as_str()]);
                self.lend_expression(value)?;
                self.attempt(if *is_all { "[method]value.extend" } else { "[method]value.push" })?;
            }
            Statement::Call { name, with, store_as } => {
                self.literal(name);
                self.record(with)?;
                self.lend_value();
                self.store("call-macro", store_as.as_deref())?;
            }
            Statement::SetUpDone => self.call("set-up-done")?,
            Statement::Log(text) => {
                self.text(text, Escape::Text)?;
                self.call("log")?;
            }
            Statement::Skip(reason) => {
                self.text(reason, Escape::Text)?;
                self.call("[static]value.from-text")?;
                self.assign(REASON)?;
                self.program.body.branch(self.ended);
            }
            Statement::Fail(text) => {
                self.number(RETURN_AREA)?;
                self.text(text, Escape::Text)?;
                self.raise("[constructor]error")?;
            }
            other => return Err(crate::internal(format!("{other:?} is unknown"))),
        }
        Ok(())
    }

    fn unmet(&mut self, message: &str) -> Result<()> {
        self.number(RETURN_AREA)?;
        self.literal(message);
        self.raise("[static]error.unmet")
    }

    /// Fails with a new error. The stack holds the return area and the message.
    fn raise(&mut self, constructor: &str) -> Result<()> {
        self.call(constructor)?;
        self.program.body.helper("put-error");
        self.program.body.branch(self.failed);
        Ok(())
    }

    fn each(&mut self, each: &'a Each, number: u32) -> Result<()> {
        let (resource, next) = match &each.items {
            Items::List(Expression::Text(text)) if let Some(path) = text.as_variable() => self
                .require(path, "[method]value.require-list")
                .map(|()| ("value", "value.item"))?,
            Items::List(list) => self.expression(list).map(|()| ("value", "value.item"))?,
            Items::Elements(target) => {
                self.target(target)?;
                let options = self.basic_options(number, each.timeout_ms)?;
                self.program.body.get(options);
                self.obtain("find-all").map(|()| ("elements", "elements.text"))?
            }
        };
        let items = self.program.body.hold();
        self.take_back()?;
        let (rounds, done) = (self.counter(), self.program.body.block());
        let again = self.program.body.open(Instruction::Loop(BlockType::Empty));
        let item = |code: &mut Self, method| {
            code.method(items, method, |code| {
                code.program.body.get(rounds);
                code.number(RETURN_AREA)
            })?;
            code.program.body.load_byte(RETURN_AREA);
            code.program.body.negate();
            code.program.body.branch_if(done);
            code.program.body.load_word(RETURN_AREA + 4);
            Ok::<_, Error>(())
        };
        item(self, next)?;
        self.late_outputs.insert(&each.name);
        self.assign(&each.name)?;
        if resource == "elements" {
            item(self, "elements.item")?;
            let element = self.program.body.hold();
            self.elements.insert(&each.name, element);
        }
        self.count(rounds, each.index.as_deref())?;
        self.nested(&each.steps)?;
        if let Some(element) = self.elements.remove(each.name.as_str()) {
            self.drop_handle(element, "target")?;
        }
        self.program.body.branch(again);
        self.program.body.close();
        self.program.body.close();
        self.drop_handle(items, resource)
    }

    fn repeat(&mut self, repeat: &'a Repeat, number: u32) -> Result<()> {
        let owner = (number, repeat.timeout_ms);
        let (rounds, done) = (self.counter(), self.program.body.block());
        let exhausted = self.program.body.block();
        let again = self.program.body.open(Instruction::Loop(BlockType::Empty));
        let stop_at_bound = |code: &mut Self| {
            code.program.body.get(rounds);
            code.program.body.constants([repeat.times]);
            code.program.body.emit(Instruction::I32GeU);
            code.program.body.branch_if(exhausted);
        };
        if let Some(End::While(condition)) = &repeat.end {
            self.reach(number)?;
            self.condition(condition, owner)?;
            self.program.body.negate();
            self.program.body.branch_if(done);
            stop_at_bound(self);
        }
        self.count(rounds, repeat.index.as_deref())?;
        self.nested(&repeat.steps)?;
        if let Some(End::Until(condition)) = &repeat.end {
            self.reach(number)?;
            self.condition(condition, owner)?;
            self.program.body.branch_if(done);
        }
        if !matches!(repeat.end, Some(End::While(_))) {
            stop_at_bound(self);
        }
        self.nested(&repeat.between)?;
        self.program.body.branch(again);
        self.program.body.close();
        self.program.body.close();
        if let Some(end) = &repeat.end {
            let unmet = match end {
                End::While(condition) => format!("{condition} still holds"),
                End::Until(condition) => format!("{condition} does not hold yet"),
            };
            self.unmet(&format!(
                "step {number} has used all its {} rounds, and {unmet}",
                repeat.times
            ))?;
        }
        self.program.body.close();
        Ok(())
    }

    /// A local that is zero each time that its loop begins.
    fn counter(&mut self) -> Local {
        self.program.body.constants([0]);
        self.program.body.hold()
    }

    fn count(&mut self, rounds: Local, index: Option<&'a str>) -> Result<()> {
        self.program.body.get(rounds);
        self.program.body.constants([1]);
        self.program.body.emit(Instruction::I32Add);
        self.program.body.set(rounds);
        let Some(index) = index else { return Ok(()) };
        self.program.body.get(rounds);
        self.program.body.emit(Instruction::F64ConvertI32U);
        self.call("[static]value.from-number")?;
        self.late_outputs.insert(index);
        self.assign(index)
    }
}
