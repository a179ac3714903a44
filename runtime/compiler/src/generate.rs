//! Turns a flow's steps into the body of `run`.
//!
//! A step starts and ends with an empty stack, an unused heap and no handles but those of the
//! variables. So a run of steps can stand inside any block, branch or loop.

mod operands;

use std::collections::{BTreeMap, BTreeSet};

use refrain_flow::{Code, Dialog, Error, Escape, Flow, FlowStep, Manifest, Result, Ticket};
use wasm_encoder::Instruction;

use crate::body::{Body, Local};
use crate::data::{Data, RETURN_AREA, SUCCESS};
use crate::imports::{DROP, Import, World};

#[derive(Default)]
pub struct Program {
    /// In the order of their first use, which is that of their indices.
    pub imports: Vec<Import>,
    pub body: Body,
    pub data: Data,
}

pub fn program(flow: &Flow, world: &World) -> Result<Program> {
    let mut generator = Generator {
        world,
        header: &flow.header,
        program: Program::default(),
        variables: BTreeMap::new(),
        borrowed: Vec::new(),
        step_count: 0,
    };
    for name in flow.header.params.keys() {
        generator.literal(name);
        generator.call("param")?;
        generator.assign(name)?;
    }
    generator.steps(&flow.steps)?;
    for variable in std::mem::take(&mut generator.variables).into_values() {
        generator.drop_if_set(variable)?;
    }
    generator.program.body.constants([SUCCESS]);
    Ok(generator.program)
}

struct Generator<'a> {
    world: &'a World,
    header: &'a Manifest,
    program: Program,
    /// Each holds a `value` handle, or zero, which no handle is.
    variables: BTreeMap<&'a str, Local>,
    /// The handles that the current step lends to the host, with the names of their resources.
    borrowed: Vec<(Local, &'static str)>,
    step_count: u32,
}

impl<'a> Generator<'a> {
    fn steps(&mut self, steps: &'a [FlowStep]) -> Result<()> {
        for step in steps {
            self.step_count += 1;
            let number = self.step_count;
            self.step(step, number).map_err(|error| Error {
                code: Code::Flow,
                message: format!("step {number}: {}", error.message),
                ..error
            })?;
        }
        Ok(())
    }

    fn step(&mut self, step: &'a FlowStep, number: u32) -> Result<()> {
        self.program.body.helper("reset-heap");
        let (function, operands) = step.action.call();
        operands.iter().try_for_each(|operand| self.operand(operand))?;
        let options = self.options(step, number)?;
        self.program.body.get(options);
        self.fallible_call(function, step.store_as.as_deref())?;
        match &step.download {
            Some(name) => self.fallible_call("last-download", Some(name)),
            None => Ok(()),
        }
    }

    fn options(&mut self, step: &FlowStep, number: u32) -> Result<Local> {
        let options = self.construct("options")?;
        self.method(options, "options.number", |code| code.number(number))?;
        if let Some(milliseconds) = step.timeout_ms {
            self.method(options, "options.timeout", |code| code.number(milliseconds))?;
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
        if step.opens_tab {
            self.method(options, "options.opens-tab", |_| Ok(()))?;
        }
        if step.download.is_some() {
            self.method(options, "options.downloads", |_| Ok(()))?;
        }
        Ok(options)
    }

    /// Calls a function that returns a `result`, and returns its error from `run`.
    fn fallible_call(&mut self, function: &str, variable: Option<&'a str>) -> Result<()> {
        let index = self.import(function)?;
        self.program.body.constants([RETURN_AREA]);
        self.program.body.emit(Instruction::Call(index));
        while let Some((handle, resource)) = self.borrowed.pop() {
            self.program.body.get(handle);
            self.call(&format!("{DROP}{resource}"))?;
            self.program.body.release(handle);
        }
        // An error lies in memory as `run` must return it: a tag, then its handle.
        self.program.body.load_byte(RETURN_AREA);
        self.program.body.when(|body| {
            body.constants([RETURN_AREA]);
            body.emit(Instruction::Return);
        });
        if !self.program.imports[index as usize].gives_value {
            return variable.map_or(Ok(()), |name| {
                Err(Error::input(format!("`{function}` gives no value for `{name}`")))
            });
        }
        self.program.body.load_word(RETURN_AREA + 4);
        match variable {
            Some(name) => self.assign(name),
            None => self.call(&format!("{DROP}value")),
        }
    }

    /// Moves the `value` on the stack into a variable, and emits it if that is an output.
    fn assign(&mut self, name: &'a str) -> Result<()> {
        let variable =
            *self.variables.entry(name).or_insert_with(|| self.program.body.fresh_local());
        self.drop_if_set(variable)?;
        self.program.body.set(variable);
        if self.header.outputs.iter().any(|output| output == name) {
            self.literal(name);
            self.program.body.get(variable);
            self.call("output")?;
        }
        Ok(())
    }

    fn drop_if_set(&mut self, variable: Local) -> Result<()> {
        let drop = self.import(&format!("{DROP}value"))?;
        self.program.body.get(variable);
        self.program.body.when(|body| {
            body.get(variable);
            body.emit(Instruction::Call(drop));
        });
        Ok(())
    }

    /// Makes a resource from the arguments on the stack. It lasts until the step's call returns.
    fn construct(&mut self, resource: &'static str) -> Result<Local> {
        self.call(&format!("[constructor]{resource}"))?;
        let handle = self.program.body.hold();
        self.borrowed.push((handle, resource));
        Ok(handle)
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
