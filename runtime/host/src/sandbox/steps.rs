//! The `steps` and `secrets` interfaces: what a step is given besides its target.

use refrain_language::{Dialog, OptionKey, StepOptions, Target, Ticket, Value};
use serde::Serialize;
use wasmtime::Result;
use wasmtime::component::Resource;

use super::bindings::refrain::browser::{secrets, steps};
use super::guest::Guest;
use super::invocation::unlisted;

type Handle = Resource<StepOptions>;

/// All that a guest ever holds of a secret.
#[derive(Serialize)]
pub struct SecretName(pub String);

impl secrets::Host for Guest {}

impl secrets::HostSecret for Guest {
    fn new(&mut self, name: String) -> Result<Resource<SecretName>> {
        self.code.manifest.secret(&name).ok_or_else(|| unlisted("secret", &name))?;
        self.hold(SecretName(name))
    }

    fn drop(&mut self, secret: Resource<SecretName>) -> Result<()> {
        self.release(secret)
    }
}

impl steps::Host for Guest {}

impl steps::HostOptions for Guest {
    fn new(&mut self) -> Result<Handle> {
        self.hold(StepOptions::default())
    }

    fn number(&mut self, options: Handle, step: u32) -> Result<()> {
        self.set(&options, |options| options.number = Some(step))
    }

    fn timeout(&mut self, options: Handle, milliseconds: u32) -> Result<()> {
        self.set(&options, |options| options.timeout_ms = Some(milliseconds))
    }

    fn optional(&mut self, options: Handle) -> Result<()> {
        self.set(&options, |options| options.is_optional = true)
    }

    fn gate(&mut self, options: Handle, name: String) -> Result<()> {
        self.set(&options, |options| options.ticket = Some(Ticket::Gate(name)))
    }

    fn pass(&mut self, options: Handle, name: String) -> Result<()> {
        self.set(&options, |options| options.ticket = Some(Ticket::Pass(name)))
    }

    fn bind(&mut self, options: Handle, name: String, data: Resource<Value>) -> Result<()> {
        let data = self.table.get(&data)?.clone();
        self.set(&options, |options| drop(options.bindings.insert(name, data)))
    }

    fn show(&mut self, options: Handle, part: Resource<Target>) -> Result<()> {
        let part = self.table.get(&part)?.clone();
        self.set(&options, |options| options.show = Some(part))
    }

    fn accept_dialog(&mut self, options: Handle, answer: Option<String>) -> Result<()> {
        self.set(&options, |options| options.dialog = Some(Dialog::Accept(answer)))
    }

    fn dismiss_dialog(&mut self, options: Handle) -> Result<()> {
        self.set(&options, |options| options.dialog = Some(Dialog::Dismiss))
    }

    fn opens_tab(&mut self, options: Handle) -> Result<()> {
        self.set(&options, |options| options.opens_tab = true)
    }

    fn downloads(&mut self, options: Handle) -> Result<()> {
        self.set(&options, |options| options.downloads = true)
    }

    fn by_label(&mut self, options: Handle) -> Result<()> {
        self.set(&options, |options| options.by = Some(OptionKey::Label))
    }

    fn by_value(&mut self, options: Handle) -> Result<()> {
        self.set(&options, |options| options.by = Some(OptionKey::Value))
    }

    fn drop(&mut self, options: Handle) -> Result<()> {
        self.release(options)
    }
}

impl Guest {
    fn set(&mut self, handle: &Handle, set: impl FnOnce(&mut StepOptions)) -> Result<()> {
        self.change(handle, |options| {
            set(options);
            Ok(())
        })
    }
}
