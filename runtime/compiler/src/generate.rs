//! Turns a flow's steps into the body of `run`.
//!
//! A step starts and ends with an empty stack, an unused heap and no handles but those of the
//! variables and the open loops. So a run of steps can stand inside any block, branch or loop.

mod conditions;
mod control;
mod operands;
mod values;

use std::collections::{BTreeMap, BTreeSet};

use refrain_language::{
    Dialog, Error, Escape, Flow, FlowStep, Manifest, Operand, OptionKey, Result, Statement, Ticket,
};
use wasm_encoder::Instruction;

use crate::body::{Body, Label, Local};
use crate::data::{Data, RETURN_AREA, SUCCESS};
use crate::imports::{DROP, Import, World};

/// The variable for the reason to end as skipped. No flow can name it.
const REASON: &str = "#reason";

#[derive(Default)]
pub struct Program {
    /// In the order of their first use, which is that of their indices.
    pub imports: Vec<Import>,
    pub body: Body,
    pub data: Data,
}

pub fn program(flow: &Flow, world: &World) -> Result<Program> {
    let mut program = Program::default();
    let ended = program.body.block();
    let failed = program.body.block();
    let mut generator = Generator {
        world,
        header: &flow.header,
        program,
        variables: BTreeMap::new(),
        elements: BTreeMap::new(),
        borrowed: Vec::new(),
        late_outputs: BTreeSet::new(),
        step_count: 0,
        is_nested: false,
        ended,
        failed,
    };
    generator.declare(flow)?;
    generator.statements(&flow.steps)?;
    generator.program.body.branch(ended);
    generator.program.body.close();
    generator.fail(&flow.cleanup)?;
    generator.program.body.close();
    generator.end()?;
    Ok(generator.program)
}

struct Generator<'a> {
    world: &'a World,
    header: &'a Manifest,
    program: Program,
    /// Each holds a `value` handle.
    variables: BTreeMap<&'a str, Local>,
    /// The `target` handle of each open loop over elements.
    elements: BTreeMap<&'a str, Local>,
    /// The handles that the current step lends to the host, with the names of their resources.
    borrowed: Vec<(Local, &'static str)>,
    /// The outputs that are emitted at the end, as a loop would emit a growing list again and again.
    late_outputs: BTreeSet<&'a str>,
    step_count: u32,
    is_nested: bool,
    ended: Label,
    /// Reached with an error in the return area.
    failed: Label,
}

impl<'a> Generator<'a> {
    /// Gives every variable a value, so that a branch that is not taken leaves none unset.
    fn declare(&mut self, flow: &'a Flow) -> Result<()> {
        for name in flow.header.params.keys() {
            self.literal(name);
            self.call("param")?;
            self.introduce(name);
            self.emit_output(name)?;
        }
        // Whether each is a list that is appended to.
        let mut names = BTreeMap::<&str, bool>::new();
        for statement in flow.statements() {
            let assigned = match statement {
                Statement::Act(step) => [step.store_as.as_deref(), step.download.as_deref()],
                Statement::Each(each) => [Some(&*each.name), each.index.as_deref()],
                Statement::Repeat(repeat) => [repeat.index.as_deref(), None],
                Statement::Set { name, .. } | Statement::Append { name, .. } => {
                    [Some(&**name), None]
                }
                Statement::Call { store_as, .. } => [store_as.as_deref(), None],
                Statement::Skip(_) => [Some(REASON), None],
                _ => [None, None],
            };
            for name in assigned.into_iter().flatten() {
                *names.entry(name).or_default() |= matches!(statement, Statement::Append { .. });
            }
        }
        for (name, is_list) in names {
            if is_list {
                self.late_outputs.insert(name);
                self.program.body.constants([0, 0]);
            }
            self.call(if is_list {
                "[static]value.from-list"
            } else {
                "[static]value.from-nothing"
            })?;
            self.introduce(name);
        }
        Ok(())
    }

    fn introduce(&mut self, name: &'a str) {
        let variable = self.program.body.fresh_local();
        self.program.body.set(variable);
        self.variables.insert(name, variable);
    }

    /// Cleans up, and returns the error that lies in the return area.
    fn fail(&mut self, cleanup: &'a [Statement]) -> Result<()> {
        self.program.body.load_word(RETURN_AREA + 4);
        let error = self.program.body.hold();
        if !cleanup.is_empty() {
            self.program.body.get(error);
            self.call("failing")?;
            (self.failed, self.is_nested) = (self.program.body.block(), true);
            self.statements(cleanup)?;
            self.program.body.close();
        }
        self.program.body.constants([RETURN_AREA]);
        self.program.body.get(error);
        self.program.body.helper("put-error");
        self.program.body.emit(Instruction::Return);
        Ok(())
    }

    fn end(&mut self) -> Result<()> {
        for name in std::mem::take(&mut self.late_outputs) {
            self.emit_output(name)?;
        }
        if let Some(reason) = self.variables.get(REASON).copied() {
            self.method(reason, "value.as-text", |code| code.number(RETURN_AREA))?;
            let skip = self.import("skip")?;
            self.program.body.load_byte(RETURN_AREA);
            self.program.body.when(|body| {
                body.constants([RETURN_AREA + 4]);
                body.helper("load-text");
                body.emit(Instruction::Call(skip));
            });
        }
        self.program.body.constants([SUCCESS]);
        Ok(())
    }

    fn step(&mut self, step: &'a FlowStep, number: u32) -> Result<()> {
        let (function, operands) = step.action.call();
        for operand in &operands {
            match (operand, &step.with) {
                (Operand::Data(_), Some(with)) => self.lend_expression(with)?,
                _ => self.operand(operand)?,
            }
        }
        let options = self.options(step, number)?;
        self.program.body.get(options);
        self.store(function, step.store_as.as_deref())?;
        match &step.download {
            Some(name) => self.store("last-download", Some(name)),
            None => Ok(()),
        }
    }

    fn basic_options(&mut self, number: u32, timeout_ms: Option<u32>) -> Result<Local> {
        let options = self.construct("options")?;
        self.method(options, "options.number", |code| code.number(number))?;
        if let Some(milliseconds) = timeout_ms {
            self.method(options, "options.timeout", |code| code.number(milliseconds))?;
        }
        Ok(options)
    }

    fn options(&mut self, step: &FlowStep, number: u32) -> Result<Local> {
        let options = self.basic_options(number, step.timeout_ms)?;
        if step.is_optional {
            self.method(options, "options.optional", |_| Ok(()))?;
        }
        if let Some(ticket) = step.ticket(number) {
            let (method, name) = match &ticket {
                Ticket::Gate(name) => ("options.gate", name),
                Ticket::Pass(name) => ("options.pass", name),
            };
            self.method(options, method, |code| code.fixed_text(name))?;
        }
        let in_writes: BTreeSet<_> =
            step.writes.iter().flat_map(|expected| expected.write.variables()).collect();
        for name in in_writes.into_iter().filter(|name| !self.header.params.contains_key(*name)) {
            self.method(options, "options.bind", |code| {
                code.literal(name);
                code.variable(name)
            })?;
        }
        if let Some(part) = &step.show {
            self.method(options, "options.show", |code| code.target(part))?;
        }
        match &step.dialog {
            Some(Dialog::Accept(answer)) => {
                self.method(options, "options.accept-dialog", |code| {
                    code.optional_text(answer.as_ref(), Escape::Text)
                })?;
            }
            Some(Dialog::Dismiss) => self.method(options, "options.dismiss-dialog", |_| Ok(()))?,
            None => {}
        }
        if let Some(key) = step.by {
            let is_value = key == OptionKey::Value;
            let method = if is_value { "options.by-value" } else { "options.by-label" };
            self.method(options, method, |_| Ok(()))?;
        }
        if step.opens_tab {
            self.method(options, "options.opens-tab", |_| Ok(()))?;
        }
        if step.download.is_some() {
            self.method(options, "options.downloads", |_| Ok(()))?;
        }
        Ok(options)
    }

    /// Calls a function that returns a `result`, and goes to `failed` with its error.
    fn attempt(&mut self, function: &str) -> Result<()> {
        self.number(RETURN_AREA)?;
        self.call(function)?;
        self.program.body.load_byte(RETURN_AREA);
        self.program.body.branch_if(self.failed);
        Ok(())
    }

    /// Like [`attempt`](Self::attempt), and leaves the handle that it gives on the stack.
    fn obtain(&mut self, function: &str) -> Result<()> {
        self.attempt(function)?;
        self.program.body.load_word(RETURN_AREA + 4);
        Ok(())
    }

    /// Like [`attempt`](Self::attempt), and keeps the `value` that it gives, if any, in a variable.
    fn store(&mut self, function: &str, variable: Option<&'a str>) -> Result<()> {
        let index = self.import(function)?;
        match (self.program.imports[index as usize].gives_value, variable) {
            (false, None) => self.attempt(function),
            (false, Some(name)) => {
                Err(Error::input(format!("`{function}` gives no value for `{name}`")))
            }
            (true, None) => self.obtain(function).and_then(|()| self.call(&format!("{DROP}value"))),
            (true, Some(name)) => self.obtain(function).and_then(|()| self.assign(name)),
        }
    }

    /// Moves the `value` on the stack into a variable.
    fn assign(&mut self, name: &'a str) -> Result<()> {
        let variable = self.variables[name];
        self.drop_handle(variable, "value")?;
        self.program.body.set(variable);
        if self.is_nested || self.late_outputs.contains(name) {
            self.late_outputs.insert(name);
            return Ok(());
        }
        self.emit_output(name)
    }

    fn emit_output(&mut self, name: &str) -> Result<()> {
        if self.header.outputs.iter().any(|output| output == name) {
            self.literal(name);
            self.program.body.get(self.variables[name]);
            self.call("output")?;
        }
        Ok(())
    }

    fn drop_handle(&mut self, handle: Local, resource: &str) -> Result<()> {
        self.program.body.get(handle);
        self.call(&format!("{DROP}{resource}"))
    }

    /// Takes the handle on the stack, and keeps it until [`take_back`](Self::take_back).
    fn lend(&mut self, resource: &'static str) -> Local {
        let handle = self.program.body.hold();
        self.borrowed.push((handle, resource));
        handle
    }

    fn take_back(&mut self) -> Result<()> {
        while let Some((handle, resource)) = self.borrowed.pop() {
            self.drop_handle(handle, resource)?;
            self.program.body.release(handle);
        }
        self.program.body.helper("reset-heap");
        Ok(())
    }

    /// Makes a resource from the arguments on the stack, and lends it.
    fn construct(&mut self, resource: &'static str) -> Result<Local> {
        self.call(&format!("[constructor]{resource}"))?;
        Ok(self.lend(resource))
    }

    fn method(
        &mut self,
        handle: Local,
        name: &str,
        arguments: impl FnOnce(&mut Self) -> Result<()>,
    ) -> Result<()> {
        self.program.body.get(handle);
        arguments(self)?;
        self.call(&format!("[method]{name}"))
    }

    fn call(&mut self, function: &str) -> Result<()> {
        let index = self.import(function)?;
        self.program.body.emit(Instruction::Call(index));
        Ok(())
    }

    fn import(&mut self, function: &str) -> Result<u32> {
        let imports = &mut self.program.imports;
        if let Some(index) = imports.iter().position(|import| import.name == function) {
            return Ok(index as u32);
        }
        imports.push(self.world.import(function)?);
        Ok(imports.len() as u32 - 1)
    }
}
