//! The host's state for a running guest: its handles, its WASI context and its channel for calls.

use std::collections::HashMap;
use std::sync::Arc;

use parking_lot::Mutex;
use rand::SeedableRng;
use rand::rngs::ChaCha20Rng;
use refrain_language::{Code, Error, Params, Value};
use serde::Serialize;
use tokio::sync::{mpsc, oneshot};
use wasmtime::Result;
use wasmtime::component::{Resource, ResourceTable};
use wasmtime_wasi::{WasiCtx, WasiCtxView, WasiView};

use super::calendar::Calendar;
use super::clock::Clock;
use super::limits::{self, Growth, exceeded};
use super::{Frame, Loaded, Trail};
use crate::call::{Call, Reply};
use crate::store::Inputs;

/// The outer error ends the run, and the inner one is the macro's to handle.
pub(super) type Outcome<T = ()> = Result<Result<T, Resource<Error>>>;

pub(super) struct Guest {
    pub code: Loaded,
    pub params: Params,
    pub table: ResourceTable,
    pub growth: Growth,
    pub last_download: Option<Value>,
    /// A callee's outputs, which go to its caller and are not journalled.
    pub outputs: Option<serde_json::Map<String, Value>>,
    pub is_skipped: bool,
    pub trail: Trail,
    /// How many callers it has.
    pub depth: usize,
    /// The failure that it is cleaning up after, and where that was.
    pub failing: Option<(Code, Vec<Frame>)>,
    wasi: WasiCtx,
    /// Seeds its callees.
    random: ChaCha20Rng,
    run: Arc<RunState>,
    /// The bytes behind each handle, and their sum.
    sizes: HashMap<u32, usize>,
    held_bytes: usize,
}

/// Shared by a macro and its callees, so that calling one does not reset the limits.
struct RunState {
    clock: Clock,
    clock_shift_ms: i64,
    calendar: Calendar,
    calls: mpsc::Sender<(Call, oneshot::Sender<Reply>)>,
    usage: Mutex<Usage>,
}

#[derive(Default)]
struct Usage {
    calls: u32,
    logs: u32,
    bytes: usize,
}

impl Guest {
    pub fn new(
        code: &Loaded,
        inputs: &Inputs,
        calls: mpsc::Sender<(Call, oneshot::Sender<Reply>)>,
    ) -> Self {
        let calendar = Calendar::new(&code.manifest, inputs);
        let run = RunState {
            clock: Clock::default(),
            clock_shift_ms: inputs.clock_shift_ms.unwrap_or(0),
            calendar,
            calls,
            usage: Mutex::default(),
        };
        run.clock.advance_to(inputs.started_ms);
        code.trail.enter(0, "");
        let random = ChaCha20Rng::from_seed(inputs.seed);
        Self::within(Arc::new(run), code, inputs.params.clone(), random)
    }

    pub fn callee(&mut self, name: &str, code: &Loaded, params: Params) -> Self {
        self.trail.enter(self.depth + 1, name);
        let random = ChaCha20Rng::from_rng(&mut self.random);
        Self {
            outputs: Some(serde_json::Map::new()),
            trail: self.trail.clone(),
            depth: self.depth + 1,
            ..Self::within(self.run.clone(), code, params, random)
        }
    }

    fn within(run: Arc<RunState>, code: &Loaded, params: Params, mut random: ChaCha20Rng) -> Self {
        let mut wasi = WasiCtx::builder();
        wasi.allow_tcp(false)
            .allow_udp(false)
            .allow_ip_name_lookup(false)
            .wall_clock(run.clock.clone())
            .monotonic_clock(run.clock.clone());
        wasi.insecure_random_seed(rand::RngExt::random(&mut random))
            .insecure_random(ChaCha20Rng::from_rng(&mut random))
            .secure_random(ChaCha20Rng::from_rng(&mut random));
        let mut table = ResourceTable::new();
        table.set_max_capacity(limits::HANDLES);
        Self {
            code: code.clone(),
            params,
            table,
            growth: Growth::default(),
            last_download: None,
            outputs: None,
            is_skipped: false,
            trail: code.trail.clone(),
            depth: 0,
            failing: None,
            wasi: wasi.max_random_size(1 << 20).build(),
            random,
            run,
            sizes: HashMap::new(),
            held_bytes: 0,
        }
    }

    /// Sends a call to the handler, and waits for its masked result.
    pub async fn call(&mut self, call: Call) -> Result<Result<Value, Error>> {
        self.spend(&call)?;
        if matches!(call, Call::Step(_)) {
            self.trail.return_to(self.depth);
        }
        let (reply, replied) = oneshot::channel();
        self.run.calls.send((call, reply)).await?;
        let Reply { result, at_ms } = replied.await?;
        self.run.clock.advance_to(at_ms.saturating_add_signed(self.run.clock_shift_ms));
        self.run.usage.lock().bytes += result.as_ref().map_or(0, size_of_json);
        Ok(result)
    }

    pub fn calendar(&self) -> &Calendar {
        &self.run.calendar
    }

    /// Counts a call against the run's limits.
    pub fn spend(&self, call: &Call) -> Result<(), Error> {
        let mut usage = self.run.usage.lock();
        usage.calls += 1;
        usage.logs += u32::from(matches!(call, Call::Log(_)));
        usage.bytes += size_of_json(call);
        if usage.logs > limits::LOGS {
            return Err(exceeded(format_args!("{} log lines", limits::LOGS)));
        }
        if usage.calls > limits::CALLS || usage.bytes > limits::TOTAL_BYTES {
            return Err(exceeded(format_args!(
                "{} calls, with {} MB in all",
                limits::CALLS,
                limits::TOTAL_BYTES >> 20
            )));
        }
        Ok(())
    }

    /// Gives the guest a handle to a result, or to its error.
    pub fn return_handle<T: Serialize + Send + 'static>(
        &mut self,
        result: Result<T, Error>,
    ) -> Outcome<Resource<T>> {
        match result {
            Ok(item) => self.hold(item).map(Ok),
            Err(error) => self.hold(error).map(Err),
        }
    }

    /// Gives the guest a result that needs no handle, or a handle to its error.
    pub fn return_plain<T>(&mut self, result: Result<T, Error>) -> Outcome<T> {
        match result {
            Ok(plain) => Ok(Ok(plain)),
            Err(error) => self.hold(error).map(Err),
        }
    }

    /// Counts what is added to the thing behind a handle, without measuring all of that again.
    pub fn grow<T: 'static>(&mut self, handle: &Resource<T>, added: &impl Serialize) -> Result<()> {
        let size = self.sizes.get(&handle.rep()).copied().unwrap_or(0) + size_of_json(added);
        self.charge(handle.rep(), size)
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
        Ok(check_size(
            handles.into_iter().filter_map(|handle| self.sizes.get(&handle.rep())).sum(),
        )?)
    }

    fn charge(&mut self, handle: u32, size: usize) -> Result<()> {
        self.held_bytes = self.held_bytes + size - self.sizes.insert(handle, size).unwrap_or(0);
        if self.held_bytes > limits::TOTAL_BYTES {
            let limit = format!("{} MB behind its handles", limits::TOTAL_BYTES >> 20);
            return Err(exceeded(limit).into());
        }
        Ok(check_size(size)?)
    }
}

pub(super) fn check_size(size: usize) -> Result<(), Error> {
    if size > limits::CALL_BYTES {
        Err(exceeded(format_args!("{} MB in one value", limits::CALL_BYTES >> 20)))
    } else {
        Ok(())
    }
}

/// A call that breaks the WIT's rules ends the run.
pub(super) fn misuse(error: Error) -> Error {
    Error { code: Code::Sandbox, ..error }
}

/// About what a thing takes in memory: its JSON, and a node for each of its items.
pub(super) fn size_of_json(item: &impl Serialize) -> usize {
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
