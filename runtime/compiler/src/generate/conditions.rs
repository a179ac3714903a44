//! Conditions. Each leaves one or zero on the stack, and tests no more than it must.

use refrain_language::{Condition, Escape, Result};
use wasm_encoder::{BlockType, Instruction, ValType};

use super::Generator;
use crate::data::RETURN_AREA;

/// The step that a condition belongs to: its number and its timeout.
pub(super) type Owner = (u32, Option<u32>);

impl Generator<'_> {
    pub(super) fn condition(&mut self, condition: &Condition, owner: Owner) -> Result<()> {
        match condition {
            Condition::Visible(target) => {
                self.target(target)?;
                self.probe("is-visible", owner)?;
            }
            Condition::At(pattern) => {
                self.text(pattern, Escape::Url)?;
                self.probe("is-at", owner)?;
            }
            Condition::True(path) => {
                self.find(path)?;
                self.lend_value();
                self.call("[method]value.is-true")?;
            }
            Condition::Compare(left, operator, right) => {
                self.lend_expression(left)?;
                self.literal(operator);
                self.lend_expression(right)?;
                self.decide("[method]value.compare")?;
            }
            Condition::Not(inner) => {
                self.condition(inner, owner)?;
                self.program.body.negate();
            }
            Condition::All(parts) => self.until_one_is(false, parts, owner)?,
            Condition::Any(parts) => self.until_one_is(true, parts, owner)?,
            other => return Err(crate::internal(format!("`{other}` is unknown"))),
        }
        self.take_back()
    }

    fn probe(&mut self, function: &str, (number, timeout_ms): Owner) -> Result<()> {
        let options = self.basic_options(number, timeout_ms)?;
        self.program.body.get(options);
        self.decide(function)
    }

    fn decide(&mut self, function: &str) -> Result<()> {
        self.attempt(function)?;
        self.program.body.load_byte(RETURN_AREA + 4);
        Ok(())
    }

    /// Gives `deciding` as soon as one part does.
    fn until_one_is(&mut self, deciding: bool, parts: &[Condition], owner: Owner) -> Result<()> {
        let decided = self.program.body.open(Instruction::Block(BlockType::Result(ValType::I32)));
        for part in parts {
            self.number(deciding.into())?;
            self.condition(part, owner)?;
            if !deciding {
                self.program.body.negate();
            }
            self.program.body.branch_if(decided);
            self.program.body.emit(Instruction::Drop);
        }
        self.number((!deciding).into())?;
        self.program.body.close();
        Ok(())
    }
}
