//! Variables and their parts, and the values that are put together from them.

use refrain_language::template::split_path;
use refrain_language::{Error, Escape, Expression, Result};
use wasm_encoder::Instruction;

use super::Generator;

impl Generator<'_> {
    /// Lends a variable, or the part of it at a path. It is a failure if that is nothing.
    pub(super) fn variable(&mut self, path: &str) -> Result<()> {
        if self.header.params.contains_key(path) {
            self.program.body.get(self.variables[path]);
        } else {
            self.require(path, "[method]value.require")?;
            self.lend_value();
        }
        Ok(())
    }

    /// Leaves a copy of the part at a path on the stack, as `method` checks it.
    pub(super) fn require(&mut self, path: &str, method: &str) -> Result<()> {
        self.root_and_rest(path)?;
        self.literal(path);
        self.obtain(method)
    }

    /// Leaves a copy of the part at a path on the stack, or nothing.
    pub(super) fn find(&mut self, path: &str) -> Result<()> {
        self.root_and_rest(path)?;
        self.call("[method]value.find")
    }

    fn root_and_rest(&mut self, path: &str) -> Result<()> {
        let (name, rest) = split_path(path);
        let variable = self.variables.get(name).ok_or_else(|| {
            Error::input(format!("the variable `{name}` is not defined here")).hint(format!(
                "Add it to `params`, or set it in an earlier step with `as: {name}`."
            ))
        })?;
        self.program.body.get(*variable);
        self.fixed_text(rest)
    }

    /// Leaves a new `value` on the stack. A variable alone may be nothing, as a missing field is.
    pub(super) fn expression(&mut self, expression: &Expression) -> Result<()> {
        let constructor = match expression {
            Expression::Text(text) if let Some(path) = text.as_variable() => {
                return self.find(path);
            }
            Expression::Text(text) => self.text(text, Escape::Text).map(|()| "text")?,
            Expression::Number(number) => {
                self.program.body.emit(Instruction::F64Const((*number).into()));
                "number"
            }
            Expression::List(items) => {
                self.list(items, 4, "put-handle", Self::lend_expression).map(|()| "list")?
            }
            Expression::Record(fields) => return self.record(fields),
            Expression::Date { when, format } => {
                self.text(when, Escape::Text)?;
                self.text(format, Escape::Text)?;
                return self.obtain("date");
            }
            Expression::Part { whole, pattern, is_optional } => {
                self.lend_expression(whole)?;
                self.literal(pattern);
                self.number((*is_optional).into())?;
                return self.obtain("[method]value.extract");
            }
            other => return Err(crate::internal(format!("{other:?} is unknown"))),
        };
        self.call(&format!("[static]value.from-{constructor}"))
    }

    pub(super) fn record(&mut self, fields: &[(String, Expression)]) -> Result<()> {
        self.list(fields, 12, "put-field", |code, (key, field)| {
            code.literal(key);
            code.lend_expression(field)
        })?;
        self.call("[static]value.from-record")
    }

    pub(super) fn lend_expression(&mut self, expression: &Expression) -> Result<()> {
        self.expression(expression).map(|()| self.lend_value())
    }

    /// Lends the `value` on the stack, and leaves it there.
    pub(super) fn lend_value(&mut self) {
        let handle = self.lend("value");
        self.program.body.get(handle);
    }
}
