//! The `targets` interface.

use refrain_language::target::{ELEMENT, Filter};
use refrain_language::{Error, Pick, Target, Value};
use serde::{Deserialize, Serialize};
use wasmtime::Result;
use wasmtime::component::Resource;

use super::bindings::refrain::browser::targets;
use super::guest::{Guest, misuse};

type Handle = Resource<Target>;

#[derive(Serialize)]
pub struct Elements {
    target: Target,
    matches: Vec<Match>,
}

#[derive(Serialize, Deserialize)]
struct Match {
    text: String,
    pick: Pick,
}

impl Elements {
    /// `found` is the result of a `find-all` of `target`.
    pub(super) fn new(mut target: Target, found: Value) -> Result<Self> {
        (target.nth, target.fingerprint) = (None, None);
        Ok(Self { target, matches: serde_json::from_value(found)? })
    }
}

impl targets::Host for Guest {}

impl targets::HostElements for Guest {
    fn item(&mut self, elements: Resource<Elements>, index: u32) -> Result<Option<Handle>> {
        let Elements { target, matches } = self.table.get(&elements)?;
        let Some(found) = matches.get(index as usize) else { return Ok(None) };
        let mut target = target.clone();
        target.pick = Some(found.pick.clone());
        self.hold(target).map(Some)
    }

    fn text(
        &mut self,
        elements: Resource<Elements>,
        index: u32,
    ) -> Result<Option<Resource<Value>>> {
        let text =
            self.table.get(&elements)?.matches.get(index as usize).map(|found| found.text.clone());
        text.map(|text| self.hold(text.into())).transpose()
    }

    fn drop(&mut self, elements: Resource<Elements>) -> Result<()> {
        self.release(elements)
    }
}

impl targets::HostTarget for Guest {
    fn new(&mut self, kind: String, text: Option<String>) -> Result<Handle> {
        if kind == ELEMENT {
            return Err(
                misuse(Error::input(format!("`{ELEMENT}` is not a valid kind of target"))).into()
            );
        }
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

    fn compare_as(&mut self, target: Handle, comparison: String) -> Result<()> {
        let comparison = comparison.parse().map_err(misuse)?;
        self.edit(&target, |target| target.comparison = Some(comparison))
    }

    fn with_text(
        &mut self,
        target: Handle,
        text: String,
        comparison: String,
        is_wanted: bool,
    ) -> Result<()> {
        let comparison = comparison.parse().map_err(misuse)?;
        self.filter(&target, Filter::Text { text, comparison, is_wanted })
    }

    fn with_inner(&mut self, target: Handle, inner: Handle, is_wanted: bool) -> Result<()> {
        let inner = Box::new(self.table.get(&inner)?.clone());
        self.filter(&target, Filter::Has { target: inner, is_wanted })
    }

    fn with_state(&mut self, target: Handle, state: String, is_wanted: bool) -> Result<()> {
        self.filter(&target, Filter::State { state, is_wanted })
    }

    fn with_level(&mut self, target: Handle, level: u32) -> Result<()> {
        self.filter(&target, Filter::Level { level })
    }

    fn drop(&mut self, target: Handle) -> Result<()> {
        self.release(target)
    }
}

impl Guest {
    fn filter(&mut self, handle: &Handle, filter: Filter) -> Result<()> {
        self.edit(handle, |target| target.filters.push(filter))
    }

    fn edit(&mut self, handle: &Handle, edit: impl FnOnce(&mut Target)) -> Result<()> {
        self.change(handle, |target| {
            edit(target);
            target.validate()
        })
    }
}
