//! The `invocation` and `errors` interfaces.

use refrain_flow::{Code, Error, Value, shorten};
use wasmtime::Result;
use wasmtime::component::Resource;

use super::bindings::refrain::browser::{errors, invocation};
use super::guest::Guest;
use super::limits::{LOGS, exceeded};
use crate::call::Call;

/// A longer log line or error message is cut.
const MAX_MESSAGE: usize = 4000;

pub(super) fn unlisted(what: &str, name: &str) -> Error {
    Error::new(
        Code::Sandbox,
        format!("the manifest does not list the {what} `{}`", shorten(name, 64)),
    )
}

impl invocation::Host for Guest {
    async fn param(&mut self, name: String) -> Result<Resource<Value>> {
        let value = self.params.get(&name).ok_or_else(|| unlisted("parameter", &name))?.clone();
        self.hold(value)
    }

    async fn output(&mut self, name: String, data: Resource<Value>) -> Result<()> {
        if !self.manifest.outputs.contains(&name) {
            return Err(unlisted("output", &name).into());
        }
        let value = self.table.get(&data)?.clone();
        self.call(Call::Output { name, value }).await.map(drop)
    }

    async fn log(&mut self, message: String) -> Result<()> {
        self.logs += 1;
        if self.logs > LOGS {
            return Err(exceeded(format_args!("{LOGS} log lines")).into());
        }
        self.call(Call::Log(shorten(&message, MAX_MESSAGE))).await.map(drop)
    }
}

impl errors::Host for Guest {}

impl errors::HostError for Guest {
    fn new(&mut self, message: String) -> Result<Resource<Error>> {
        self.hold(Error::new(
            Code::Macro,
            format!("the macro says: {}", shorten(&message, MAX_MESSAGE)),
        ))
    }

    fn code(&mut self, error: Resource<Error>) -> Result<String> {
        Ok(self.table.get(&error)?.code.to_string())
    }

    fn message(&mut self, error: Resource<Error>) -> Result<String> {
        Ok(self.table.get(&error)?.message.clone())
    }

    fn hint(&mut self, error: Resource<Error>) -> Result<Option<String>> {
        Ok(self.table.get(&error)?.hint.clone())
    }

    fn drop(&mut self, error: Resource<Error>) -> Result<()> {
        self.release(error)
    }
}
