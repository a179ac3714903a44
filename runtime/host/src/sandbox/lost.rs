//! Stands in for the result of a read that a resume could not make.
//!
//! The guest gets a `value` handle behind which there is no value. It can make that an output or
//! drop it. Any other use fails the table's type check and ends the run, so nothing can depend on it.

use refrain_language::{Error, Value};
use serde::Serialize;
use wasmtime::Result;
use wasmtime::component::{Resource, ResourceTableError};

use super::guest::Guest;

#[derive(Serialize)]
pub(super) struct Lost;

impl Guest {
    pub(super) fn hold_lost(&mut self) -> Result<Resource<Value>> {
        Ok(Resource::new_own(self.hold(Lost)?.rep()))
    }

    pub(super) fn as_lost(&self, value: &Resource<Value>) -> Option<Resource<Lost>> {
        Some(Resource::new_own(value.rep())).filter(|lost| self.table.get(lost).is_ok())
    }
}

/// The error for a trap that came from using such a handle. No other handle can be of a wrong type.
pub(super) fn cause_of(trap: &wasmtime::Error) -> Option<Error> {
    matches!(trap.downcast_ref(), Some(ResourceTableError::WrongType)).then(|| {
        crate::run::not_enough("the macro needs a value that was lost with the page after a write")
    })
}
