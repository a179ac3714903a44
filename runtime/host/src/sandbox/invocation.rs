//! The `invocation` and `errors` interfaces.

use refrain_language::{Code, Error, Value, shorten};
use wasmtime::Result;
use wasmtime::component::Resource;

use super::bindings::refrain::browser::{errors, invocation};
use super::guest::{Guest, Outcome};
use crate::call::Call;

/// A longer log line or error message is cut.
const MAX_MESSAGE: usize = 4000;

pub(super) fn unlisted(what: &str, name: &str) -> Error {
    Error::new(
        Code::Sandbox,
        format!("the manifest does not list the {what} `{}`", shorten(name, 64)),
    )
}

fn from_macro(code: Code, message: &str) -> Error {
    Error::new(code, format!("the macro says: {}", shorten(message, MAX_MESSAGE)))
}

impl invocation::Host for Guest {
    async fn param(&mut self, name: String) -> Result<Resource<Value>> {
        let value = self.params.get(&name).ok_or_else(|| unlisted("parameter", &name))?.clone();
        self.hold(value)
    }

    async fn output(&mut self, name: String, data: Resource<Value>) -> Result<()> {
        if !self.code.manifest.outputs.contains(&name) {
            return Err(unlisted("output", &name).into());
        }
        // A callee's output is a value for its caller, so that one cannot be lost.
        let is_lost = self.outputs.is_none() && self.as_lost(&data).is_some();
        let value = if is_lost { Value::Null } else { self.table.get(&data)?.clone() };
        match &mut self.outputs {
            Some(outputs) => {
                outputs.insert(name.clone(), value.clone());
                Ok(self.spend(&Call::Output { name, value, is_lost })?)
            }
            None => self.call(Call::Output { name, value, is_lost }).await.map(drop),
        }
    }

    async fn log(&mut self, message: String) -> Result<()> {
        self.call(Call::Log(shorten(&message, MAX_MESSAGE))).await.map(drop)
    }

    async fn date(&mut self, when: String, format: String) -> Outcome<Resource<Value>> {
        match self.calendar().date(&self.code.manifest, &when, &format) {
            Err(error) if !error.code.is_catchable() => Err(error.into()),
            date => self.return_handle(date.map(Value::from)),
        }
    }

    /// Ignored in a callee, as only the top-level macro marks its set-up.
    async fn set_up_done(&mut self) -> Result<()> {
        match self.outputs {
            Some(_) => Ok(self.spend(&Call::SetUpDone)?),
            None => self.call(Call::SetUpDone).await.map(drop),
        }
    }

    async fn skip(&mut self, reason: String) -> Result<()> {
        self.call(Call::Skip(shorten(&reason, MAX_MESSAGE))).await.map(drop)?;
        self.is_skipped = true;
        Err(wasmtime::format_err!("the macro has ended"))
    }

    async fn fail(&mut self, cause: Resource<Error>) -> Result<()> {
        Err(self.table.get(&cause)?.clone().into())
    }

    async fn failing(&mut self, cause: Resource<Error>) -> Result<()> {
        let cause = self.table.get(&cause)?.clone();
        self.failing = Some((cause.code, self.trail.frames()));
        self.call(Call::Failing(cause)).await.map(drop)
    }

    async fn at_step(&mut self, step: u32) -> Result<()> {
        self.trail.reach_step(self.depth, step);
        Ok(())
    }

    async fn at_place(&mut self, place: String) -> Result<()> {
        self.trail.reach_place(self.depth, &place, false);
        Ok(())
    }
}

impl errors::Host for Guest {}

impl errors::HostError for Guest {
    fn new(&mut self, message: String) -> Result<Resource<Error>> {
        self.trail.return_to(self.depth);
        self.hold(from_macro(Code::Macro, &message))
    }

    fn unmet(&mut self, message: String) -> Result<Resource<Error>> {
        self.trail.return_to(self.depth);
        self.hold(from_macro(Code::Expect, &message))
    }

    fn locate(&mut self, error: Resource<Error>, place: String) -> Result<()> {
        self.trail.reach_place(self.depth, &place, true);
        self.change(&error, |error| {
            error.message = shorten(
                &format!("{} (at {})", error.message, shorten(&place, 200)),
                2 * MAX_MESSAGE,
            );
            Ok(())
        })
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
