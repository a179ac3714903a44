//! Runs a component with limits on its time and memory, and a WASI that reaches nothing.

mod cache;
mod calendar;
mod clock;
mod guest;
mod invocation;
mod limits;
mod lost;
mod macros;
mod page;
#[cfg(test)]
mod reference;
mod steps;
mod targets;
mod trail;
mod values;

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

pub(crate) use calendar::local_zone;
use guest::Guest;
use refrain_compiler::Script;
use refrain_language::{Code, Error, Manifest, Result, Value, shorten};
use tokio::sync::mpsc;
pub(crate) use trail::{Frame, Trail};
pub(crate) use values::check_value;
use wasmtime::component::{HasSelf, Linker};
use wasmtime::{Config, Engine, Store};

use crate::Macro;
use crate::call::CallHandler;
use crate::store::Inputs;

/// How often a computing guest yields, so that its time limit and Ctrl-C can take effect.
const EPOCH: Duration = Duration::from_millis(20);
/// The version under which wasmtime-wasi defines its interfaces.
const WASI_VERSION: &str = "0.2.12";

mod bindings {
    wasmtime::component::bindgen!({
        path: "wit",
        world: "macro",
        imports: {
            "refrain:browser/page": async | trappable,
            "refrain:browser/tabs": async | trappable,
            "refrain:browser/files": async | trappable,
            "refrain:browser/invocation": async | trappable,
            "refrain:browser/macros": async | trappable,
            default: trappable,
        },
        exports: { default: async },
        with: {
            "refrain:browser/errors.error": refrain_language::Error,
            "refrain:browser/values.value": refrain_language::Value,
            "refrain:browser/targets.target": refrain_language::Target,
            "refrain:browser/targets.elements": super::targets::Elements,
            "refrain:browser/secrets.secret": super::steps::SecretName,
            "refrain:browser/steps.options": refrain_language::StepOptions,
        },
    });
}

pub(crate) struct Sandbox {
    engine: Engine,
    pub cache: PathBuf,
}

/// A macro that is compiled, and whose imports and export are known to fit.
#[derive(Clone)]
pub(crate) struct Loaded {
    linked: bindings::MacroPre<Guest>,
    manifest: Arc<Manifest>,
    script: Option<Arc<Script>>,
    callees: Arc<HashMap<String, Loaded>>,
    pub trail: Trail,
}

impl Sandbox {
    pub fn new(cache: PathBuf) -> Result<Self> {
        let mut config = Config::new();
        // A replay must compute the same bits on any machine.
        config
            .epoch_interruption(true)
            .cranelift_nan_canonicalization(true)
            .relaxed_simd_deterministic(true);
        let engine = Engine::new(&config).map_err(|error| {
            Error::new(Code::Sandbox, format!("the sandbox cannot start: {error:#}"))
        })?;
        let weak = engine.weak();
        std::thread::spawn(move || {
            while weak.upgrade().map(|engine| engine.increment_epoch()).is_some() {
                std::thread::sleep(EPOCH);
            }
        });
        Ok(Self { engine, cache })
    }

    pub fn load(&self, code: &Macro) -> Result<Loaded> {
        let describe = |error: wasmtime::Error| shorten(&format!("{error:#}"), 400);
        let unusable = |error| {
            Error::new(
                Code::NotAMacro,
                format!("the component is not a macro: {}", describe(error)),
            )
            .hint("Compile it again from its source.")
        };
        let component = cache::compile(&self.engine, &self.cache, code.code()).map_err(unusable)?;
        let mut linker = Linker::new(&self.engine);
        let linked = wasmtime_wasi::p2::add_to_linker_async(&mut linker)
            .and_then(|()| refuse_sockets(&mut linker))
            .and_then(|()| {
                bindings::Macro::add_to_linker::<_, HasSelf<_>>(&mut linker, |guest| guest)
            })
            .and_then(|()| linker.instantiate_pre(&component))
            .map_err(|error| {
                Error::new(
                    Code::Sandbox,
                    format!(
                        "the macro imports something that the sandbox does not offer: {}",
                        describe(error)
                    ),
                )
                .hint("If it was made for a newer Refrain, upgrade.")
            })?;
        let callees =
            code.callees.iter().map(|(name, callee)| Ok((name.clone(), self.load(callee)?)));
        Ok(Loaded {
            linked: bindings::MacroPre::new(linked).map_err(unusable)?,
            manifest: code.manifest.clone(),
            script: code.script.clone(),
            callees: Arc::new(callees.collect::<Result<_>>()?),
            trail: Trail::default(),
        })
    }
}

impl Loaded {
    /// A copy with a trail of its own, as the rows of a batch run the same code at once.
    pub fn for_one_run(&self) -> Self {
        Self { trail: Trail::default(), ..self.clone() }
    }

    /// The guest is suspended while a call is handled, and dropped if the handler fails.
    pub async fn run(&self, inputs: &Inputs, handler: &mut dyn CallHandler) -> Result<()> {
        let (calls, mut made) = mpsc::channel(1);
        let running = execute(Guest::new(self, inputs, calls));
        tokio::pin!(running);
        loop {
            let (call, reply) = tokio::select! {
                ended = &mut running => return ended.map(drop).inspect_err(|error| self.trail.fail(error)),
                Some(call) = made.recv() => call,
                () = tokio::time::sleep(limits::TIME_BETWEEN_CALLS) => return Err(limits::out_of_time()),
            };
            let _ = reply.send(handler.answer(call).await?);
        }
    }
}

/// Runs a guest to its end. If it is a callee, this returns its outputs.
async fn execute(guest: Guest) -> Result<Value> {
    let linked = guest.code.linked.clone();
    let mut store = Store::new(linked.engine(), guest);
    limits::apply(&mut store);
    let running = async {
        match linked.instantiate_async(&mut store).await?.call_run(&mut store).await? {
            Ok(()) => wasmtime::Result::<_>::Ok(()),
            Err(error) => Err(store.data().table.get(&error)?.clone().into()),
        }
    };
    match (running.await, store.into_data()) {
        (Err(trap), guest) if !guest.is_skipped => {
            let error = lost::cause_of(&trap).unwrap_or_else(|| limits::cause_of(trap));
            if let Some((_, frames)) = guest.failing.filter(|(code, _)| *code == error.code) {
                guest.trail.restore(frames);
            }
            Err(error)
        }
        (_, guest) => Ok(guest.outputs.into()),
    }
}

/// WASI would only answer that access is denied. No language needs a socket to start, so asking for
/// one can end the run.
fn refuse_sockets(linker: &mut Linker<Guest>) -> wasmtime::Result<()> {
    linker.allow_shadowing(true);
    for protocol in ["tcp", "udp"] {
        let mut interface =
            linker.instance(&format!("wasi:sockets/{protocol}-create-socket@{WASI_VERSION}"))?;
        interface.func_new(&format!("create-{protocol}-socket"), |_, _, _, _| {
            Err(Error::new(
                Code::Sandbox,
                "the macro tried to open a socket, and may reach sites only through the browser",
            )
            .into())
        })?;
    }
    Ok(())
}
