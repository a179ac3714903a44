//! The `targets` interface.

use refrain_flow::Target;
use wasmtime::Result;
use wasmtime::component::Resource;

use super::bindings::refrain::browser::targets;
use super::guest::{Guest, misuse};

type Handle = Resource<Target>;

impl targets::Host for Guest {}

impl targets::HostTarget for Guest {
    fn new(&mut self, kind: String, text: Option<String>) -> Result<Handle> {
        let target = Target::new(kind, text);
        target.validate().map_err(misuse)?;
        self.hold(target)
    }

    fn within(&mut self, target: Handle, container: Handle) -> Result<()> {
        let container = Box::new(self.table.get(&container)?.clone());
        self.edit(&target, |target| target.within = Some(container))
    }

    fn under(&mut self, target: Handle, heading: String) -> Result<()> {
        self.edit(&target, |target| target.under = Some(heading))
    }

    fn nth(&mut self, target: Handle, position: u32) -> Result<()> {
        self.edit(&target, |target| target.nth = Some(position))
    }

    fn at(&mut self, target: Handle, x: i32, y: i32) -> Result<()> {
        self.edit(&target, |target| target.at = Some((x, y)))
    }

    fn remember(&mut self, target: Handle, property: String, value: String) -> Result<()> {
        self.change(&target, |target| {
            target.fingerprint.get_or_insert_default().set(&property, value)
        })
    }

    fn drop(&mut self, target: Handle) -> Result<()> {
        self.release(target)
    }
}

impl Guest {
    fn edit(&mut self, handle: &Handle, edit: impl FnOnce(&mut Target)) -> Result<()> {
        self.change(handle, |target| {
            edit(target);
            target.validate()
        })
    }
}
