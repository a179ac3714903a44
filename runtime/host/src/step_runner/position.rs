//! How far a macro has come, which follows from its calls alone.

use refrain_language::{Error, Manifest, Value};

use crate::call::{Call, Callee};

#[derive(Default)]
pub(crate) struct RunPosition {
    /// How many calls it has made.
    pub next_call: u32,
    /// The number of its latest step.
    pub step: Option<u32>,
    pub outputs: serde_json::Map<String, Value>,
    /// The outputs that are null because a resume lost them.
    pub lost_outputs: Vec<String>,
    /// Why it had nothing to do.
    pub skipped: Option<String>,
    /// A step ended on the page to which the site sends those who are signed out.
    pub may_be_signed_out: bool,
    /// The failure that it is cleaning up after, and its step.
    pub failing: Option<(Error, Option<u32>)>,
    /// The macro that a patch has put in the place of the run's own.
    pub patched: Option<crate::Macro>,
    /// The callees that are running, each with its caller's latest step.
    calls: Vec<(Callee, Option<u32>)>,
}

impl RunPosition {
    /// Counts a call, and returns its position and, for a step, its number.
    pub fn count(&mut self, call: &Call) -> (u32, Option<u32>) {
        self.next_call += 1;
        match call {
            Call::Step(step) => {
                self.step =
                    Some(step.options.number.unwrap_or(self.step.unwrap_or(0).saturating_add(1)))
            }
            Call::Output { name, value, is_lost } => {
                self.outputs.insert(name.clone(), value.clone());
                self.lost_outputs.retain(|lost| lost != name);
                self.lost_outputs.extend(is_lost.then(|| name.clone()));
            }
            Call::Skip(reason) if self.calls.is_empty() => self.skipped = Some(reason.clone()),
            Call::Failing(error) if self.calls.is_empty() => {
                self.failing = Some((error.clone(), self.step))
            }
            Call::Enter(callee) => self.calls.push((callee.clone(), self.step.take())),
            Call::Leave => self.step = self.calls.pop().and_then(|(_, step)| step),
            Call::Log(_)
            | Call::Skip(_)
            | Call::Failing(_)
            | Call::SetUpDone
            | Call::DoneByHand => {}
        }
        (self.next_call - 1, self.step.filter(|_| matches!(call, Call::Step(_))))
    }

    /// The calls that mark as lost each output that the macro has not given.
    pub fn missing_outputs(&self, manifest: &Manifest) -> Vec<Call> {
        let missing = manifest.outputs.iter().filter(|name| !self.outputs.contains_key(*name));
        missing
            .map(|name| Call::Output { name: name.clone(), value: Value::Null, is_lost: true })
            .collect()
    }

    /// The outermost comes first.
    pub fn callees(&self) -> impl DoubleEndedIterator<Item = &Callee> {
        self.calls.iter().map(|(callee, _)| callee)
    }

    /// The step that a run which ends with `error` ended at.
    pub fn step_of(&self, error: Option<&Error>) -> Option<u32> {
        match (&self.failing, error) {
            (Some((failure, step)), Some(error)) if failure.code == error.code => *step,
            _ => self.step,
        }
    }
}
