//! What the host keeps for a running guest: its handles, its WASI and its line to the outside.

use std::collections::HashMap;

use rand::SeedableRng;
use rand::rngs::ChaCha20Rng;
use refrain_flow::{Code, Error, Manifest, Params, Value};
use serde::Serialize;
use tokio::sync::{mpsc, oneshot};
use wasmtime::Result;
use wasmtime::component::{Resource, ResourceTable};
use wasmtime_wasi::{WasiCtx, WasiCtxView, WasiView};

use super::clock::Clock;
use super::limits::{self, Growth, exceeded};
use crate::call::{Call, Reply};
use crate::store::Inputs;

pub(super) struct Guest {
    pub manifest: Manifest,
    pub params: Params,
    pub table: ResourceTable,
    pub growth: Growth,
    pub last_download: Option<Value>,
    pub logs: u32,
    wasi: WasiCtx,
    clock: Clock,
    line: mpsc::Sender<(Call, oneshot::Sender<Reply>)>,
    /// The bytes behind each handle, and their sum.
    sizes: HashMap<u32, usize>,
    held_bytes: usize,
    calls: u32,
    called_bytes: usize,
}

impl Guest {
    pub fn new(
        manifest: &Manifest,
        inputs: &Inputs,
        line: mpsc::Sender<(Call, oneshot::Sender<Reply>)>,
    ) -> Self {
        let clock = Clock::default();
        clock.advance_to(inputs.started_ms);
        let mut random = ChaCha20Rng::from_seed(inputs.seed);
        let mut wasi = WasiCtx::builder();
        wasi.allow_tcp(false)
            .allow_udp(false)
            .allow_ip_name_lookup(false)
            .wall_clock(clock.clone())
            .monotonic_clock(clock.clone());
        wasi.insecure_random_seed(rand::RngExt::random(&mut random))
            .insecure_random(ChaCha20Rng::from_rng(&mut random))
            .secure_random(random);
        let mut table = ResourceTable::new();
        table.set_max_capacity(limits::HANDLES);
        Self {
            manifest: manifest.clone(),
            params: inputs.params.clone(),
            table,
            growth: Growth::default(),
            last_download: None,
            logs: 0,
            wasi: wasi.max_random_size(1 << 20).build(),
            clock,
            line,
            sizes: HashMap::new(),
            held_bytes: 0,
            calls: 0,
            called_bytes: 0,
        }
    }

    /// Sends a call across the wall, and waits for what the macro may know of its result.
    pub async fn call(&mut self, call: Call) -> Result<Result<Value, Error>> {
        (self.calls, self.called_bytes) = (self.calls + 1, self.called_bytes + size_of_json(&call));
        if self.calls > limits::CALLS || self.called_bytes > limits::TOTAL_BYTES {
            return Err(exceeded(format_args!(
                "{} calls, with {} MB in all",
                limits::CALLS,
                limits::TOTAL_BYTES >> 20
            ))
            .into());
        }
        let (reply, replied) = oneshot::channel();
        self.line.send((call, reply)).await?;
        let Reply { result, at_ms } = replied.await?;
        self.clock.advance_to(at_ms);
        self.called_bytes += result.as_ref().map_or(0, size_of_json);
        Ok(result)
    }

    /// Gives the guest a handle.
    pub fn hold<T: Serialize + Send + 'static>(&mut self, item: T) -> Result<Resource<T>> {
        let size = size_of_json(&item);
        let handle = self.table.push(item)?;
        self.charge(handle.rep(), size)?;
        Ok(handle)
    }

    /// Changes what is behind a handle.
    pub fn change<T: Serialize + 'static>(
        &mut self,
        handle: &Resource<T>,
        change: impl FnOnce(&mut T) -> Result<(), Error>,
    ) -> Result<()> {
        let item = self.table.get_mut(handle)?;
        change(item).map_err(misuse)?;
        let size = size_of_json(item);
        self.charge(handle.rep(), size)
    }

    pub fn release<T: 'static>(&mut self, handle: Resource<T>) -> Result<()> {
        self.held_bytes -= self.sizes.remove(&handle.rep()).unwrap_or(0);
        self.table.delete(handle)?;
        Ok(())
    }

    /// The bytes behind some handles, which are checked before they are copied.
    pub fn check_sum<'a, T: 'static>(
        &self,
        handles: impl IntoIterator<Item = &'a Resource<T>>,
    ) -> Result<()> {
        check_size(handles.into_iter().filter_map(|handle| self.sizes.get(&handle.rep())).sum())
    }

    fn charge(&mut self, handle: u32, size: usize) -> Result<()> {
        self.held_bytes = self.held_bytes + size - self.sizes.insert(handle, size).unwrap_or(0);
        if self.held_bytes > limits::TOTAL_BYTES {
            return Err(exceeded(format_args!(
                "{} MB behind its handles",
                limits::TOTAL_BYTES >> 20
            ))
            .into());
        }
        check_size(size)
    }
}

fn check_size(size: usize) -> Result<()> {
    if size > limits::CALL_BYTES {
        Err(exceeded(format_args!("{} MB in one value", limits::CALL_BYTES >> 20)).into())
    } else {
        Ok(())
    }
}

/// A call that breaks the WIT's rules ends the run.
pub(super) fn misuse(error: Error) -> Error {
    Error { code: Code::Sandbox, ..error }
}

/// About what a thing takes in memory: its JSON, and a node for each of its items.
fn size_of_json(item: &impl Serialize) -> usize {
    struct Counter(usize);
    impl std::io::Write for Counter {
        fn write(&mut self, bytes: &[u8]) -> std::io::Result<usize> {
            self.0 += if matches!(bytes, b"," | b"[" | b"{") { 32 } else { bytes.len() };
            Ok(bytes.len())
        }

        fn flush(&mut self) -> std::io::Result<()> {
            Ok(())
        }
    }
    let mut counter = Counter(0);
    let _ = serde_json::to_writer(&mut counter, item);
    counter.0
}

impl WasiView for Guest {
    fn ctx(&mut self) -> WasiCtxView<'_> {
        WasiCtxView { ctx: &mut self.wasi, table: &mut self.table }
    }
}
