//! Limits on a guest's time and memory, and the errors for exceeding them.

use std::time::Duration;

use refrain_language::{Code, Error, shorten};
use wasmtime::component::ResourceTableError;
use wasmtime::{ResourceLimiter, Result, Store, Trap};

use super::guest::Guest;

/// How long a guest may compute or sleep between two calls.
pub(super) const TIME_BETWEEN_CALLS: Duration = Duration::from_secs(10);
const MEMORY: usize = 256 << 20;
const TABLE_ELEMENTS: usize = 1_000_000;
pub(super) const HANDLES: usize = 50_000;
/// The most that one call may pass, and that one value may hold.
pub(super) const CALL_BYTES: usize = 8 << 20;
/// The most that all handles may hold at once, and that all calls may add to the journal.
pub(super) const TOTAL_BYTES: usize = 64 << 20;
pub(super) const CALLS: u32 = 100_000;
pub(super) const LOGS: u32 = 10_000;
pub(super) const VALUE_DEPTH: usize = 32;

/// What all of a guest's memories and tables take together.
#[derive(Default)]
pub(super) struct Growth {
    memory: usize,
    table_elements: usize,
}

pub(super) fn apply(store: &mut Store<Guest>) {
    store.limiter(|guest| &mut guest.growth);
    store.set_epoch_deadline(1);
    store.epoch_deadline_async_yield_and_update(1);
    store.set_hostcall_fuel(CALL_BYTES);
    store.set_max_component_handles(HANDLES * 2);
}

pub(super) fn exceeded(limit: impl std::fmt::Display) -> Error {
    Error::new(Code::Limit, format!("the macro went past its limit of {limit}"))
}

pub(super) fn out_of_time() -> Error {
    exceeded(format_args!("{} seconds between two calls", TIME_BETWEEN_CALLS.as_secs()))
}

pub(super) fn cause_of(trap: wasmtime::Error) -> Error {
    if let Some(error) = trap.downcast_ref::<Error>() {
        return error.clone();
    }
    let cause = shorten(&trap.root_cause().to_string(), 300);
    match (trap.downcast_ref(), trap.downcast_ref()) {
        (Some(ResourceTableError::Full), _) => exceeded(format_args!("{HANDLES} handles")),
        (_, Some(Trap::StackOverflow)) => exceeded("nested calls"),
        // wasmtime has no types for these two.
        _ if cause.contains("fuel allocated for hostcalls") => {
            exceeded(format_args!("{} MB in one call", CALL_BYTES >> 20))
        }
        _ if cause.contains("resource limit exceeded") => {
            exceeded("instances, memories and tables")
        }
        _ => Error::new(Code::Macro, format!("the macro crashed: {cause}")),
    }
}

impl ResourceLimiter for Growth {
    fn memory_growing(&mut self, current: usize, desired: usize, _: Option<usize>) -> Result<bool> {
        self.memory = self.memory.saturating_add(desired - current);
        if self.memory > MEMORY {
            Err(exceeded(format_args!("{} MB of memory", MEMORY >> 20)).into())
        } else {
            Ok(true)
        }
    }

    fn table_growing(&mut self, current: usize, desired: usize, _: Option<usize>) -> Result<bool> {
        self.table_elements = self.table_elements.saturating_add(desired - current);
        if self.table_elements > TABLE_ELEMENTS {
            Err(exceeded(format_args!("{TABLE_ELEMENTS} table elements")).into())
        } else {
            Ok(true)
        }
    }

    fn instances(&self) -> usize {
        200
    }

    fn tables(&self) -> usize {
        100
    }

    fn memories(&self) -> usize {
        16
    }
}

#[cfg(test)]
mod tests {
    use refrain_language::Flow;

    use super::*;
    use crate::Macro;
    use crate::call::Call;
    use crate::sandbox::{Sandbox, execute};
    use crate::store::Inputs;

    #[tokio::test]
    async fn a_macro_that_has_used_up_its_calls_ends_at_the_next() {
        let flow = Flow::parse("refrain: 1\nname: a\nbase: http://shop.test\nsteps: [goto: /]");
        let (code, cache) = (Macro::from_own_flow(&flow.unwrap()), tempfile::tempdir().unwrap());
        let loaded = Sandbox::new(cache.path().into()).unwrap().load(&code.unwrap()).unwrap();
        let inputs = Inputs::default();
        // With no receiver, a call that got through would end the run with another error.
        let guest = Guest::new(&loaded, &inputs, tokio::sync::mpsc::channel(1).0);
        for _ in 0..CALLS {
            guest.spend(&Call::SetUpDone).unwrap();
        }
        let error = execute(guest).await.unwrap_err();
        assert!(error.code == Code::Limit && error.message.contains("100000 calls"), "{error:?}");
    }
}
