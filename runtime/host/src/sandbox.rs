//! Runs a component with limits on its time and memory, and a WASI that reaches nothing.

mod cache;
mod clock;
mod guest;
mod invocation;
mod limits;
mod page;
mod steps;
mod targets;
mod values;

use std::path::PathBuf;
use std::time::Duration;

use guest::Guest;
use refrain_flow::{Code, Error, Manifest, Result, shorten};
use tokio::sync::mpsc;
use wasmtime::component::{HasSelf, Linker};
use wasmtime::{Config, Engine, Store};

use crate::Macro;
use crate::call::Answerer;
use crate::store::Inputs;

/// How often a computing guest yields, so that its time limit and Ctrl-C can take effect.
const EPOCH: Duration = Duration::from_millis(20);

mod bindings {
    wasmtime::component::bindgen!({
        path: "wit",
        world: "macro",
        imports: {
            "refrain:browser/page": async | trappable,
            "refrain:browser/tabs": async | trappable,
            "refrain:browser/files": async | trappable,
            "refrain:browser/invocation": async | trappable,
            default: trappable,
        },
        exports: { default: async },
        with: {
            "refrain:browser/errors.error": refrain_flow::Error,
            "refrain:browser/values.value": refrain_flow::Value,
            "refrain:browser/targets.target": refrain_flow::Target,
            "refrain:browser/secrets.secret": super::steps::SecretName,
            "refrain:browser/steps.options": refrain_flow::StepOptions,
        },
    });
}

pub(crate) struct Sandbox {
    engine: Engine,
    cache: PathBuf,
}

/// A macro that is compiled, and whose imports and export are known to fit.
pub(crate) struct Loaded(bindings::MacroPre<Guest>);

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
            Error::new(Code::NotAMacro, format!("the component is no macro: {}", describe(error)))
                .hint("Compile it again from its source.")
        };
        let component = cache::compile(&self.engine, &self.cache, code).map_err(unusable)?;
        let mut linker = Linker::new(&self.engine);
        let linked = wasmtime_wasi::p2::add_to_linker_async(&mut linker)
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
        bindings::MacroPre::new(linked).map(Loaded).map_err(unusable)
    }
}

impl Loaded {
    /// The guest stands still while its call is answered, and is dropped where it stands if that fails.
    pub async fn run(
        &self,
        manifest: &Manifest,
        inputs: &Inputs,
        answerer: &mut dyn Answerer,
    ) -> Result<()> {
        let (calls, mut made) = mpsc::channel(1);
        let mut store = Store::new(self.0.engine(), Guest::new(manifest, inputs, calls));
        limits::apply(&mut store);
        let running = async {
            let result = self.0.instantiate_async(&mut store).await?.call_run(&mut store).await?;
            wasmtime::Result::<_>::Ok(match result {
                Ok(()) => Ok(()),
                Err(error) => Err(store.data().table.get(&error)?.clone()),
            })
        };
        tokio::pin!(running);
        loop {
            let (call, reply) = tokio::select! {
                ended = &mut running => return ended.unwrap_or_else(|trap| Err(limits::cause_of(trap))),
                Some(call) = made.recv() => call,
                () = tokio::time::sleep(limits::THINKING_TIME) => return Err(limits::out_of_time()),
            };
            let _ = reply.send(answerer.answer(call).await?);
        }
    }
}
