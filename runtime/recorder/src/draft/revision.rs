//! What a rehearsal can change in a draft, and which steps it should warn of.

use std::collections::{BTreeMap, BTreeSet};

use refrain_language::http::address::decoded;
use refrain_language::{Action, Flow, Input, Target};

use super::assemble::{self, StepSource};
use super::replacing::Replacer;
use super::rows::is_row;
use super::{Choice, Draft, Millis};

/// How a draft's flow departs from the first proposal. Steps are known by their index.
#[derive(Clone, Default)]
pub struct Revision {
    /// The index of the alternative target that replaces a step's first one.
    pub(super) spares: BTreeMap<usize, usize>,
    /// The steps whose confirmation is not checked.
    pub(super) unchecked: BTreeSet<usize>,
    /// Text that was typed key by key is replayed with `type`, not `fill`.
    pub(super) types_keys: bool,
}

/// The input that a step of the flow was recorded from.
#[non_exhaustive]
pub struct StepInput {
    pub at: Millis,
    pub until: Millis,
    /// It is input to a page, and no move between pages.
    pub is_on_page: bool,
    /// It passes through states on its way, as typing and dragging do.
    pub is_gradual: bool,
    /// It may be a secret.
    pub typed: Option<String>,
}

impl Draft {
    /// One for each step of the flow.
    pub fn step_inputs(&self) -> Vec<StepInput> {
        let (_, origins) = assemble::flow(self, "");
        let steps = origins.iter().filter_map(|origin| self.observed.steps.get(origin.index));
        let inputs = steps.map(|step| StepInput {
            at: step.at,
            until: step.until,
            is_on_page: step.is_input(),
            is_gradual: matches!(
                step.action,
                Action::Fill { .. }
                    | Action::Type { .. }
                    | Action::Drag { .. }
                    | Action::Scroll { .. }
            ),
            typed: step.typed().map(str::to_owned),
        });
        inputs.collect()
    }

    /// When each step of the flow began in the recording.
    pub fn step_times(&self) -> Vec<Millis> {
        self.step_inputs().iter().map(|input| input.at).collect()
    }

    /// Gives the flow's step with this number another target, or drops it if it is a proposed check.
    /// It is `false` if there is nothing left to try.
    pub fn revise_step(&mut self, number: u32) -> bool {
        let (_, origins) = assemble::flow(self, "");
        let Some(&StepSource { index, is_check }) = origins.get((number as usize).wrapping_sub(1))
        else {
            return false;
        };
        if is_check {
            return self.revision.unchecked.insert(index);
        }
        let (step, values) = (&self.observed.steps[index], Replacer::before(&self.values, index));
        let Some(first) = step.action.target() else { return false };
        let has_value = |target: &Target| {
            target.chain().filter_map(|link| link.text.as_ref()).any(|text| values.is_in(text))
        };
        let names_row = |target: &Target| target.chain().any(is_row);
        let needs_value = has_value(first) || step.spares.iter().any(has_value);
        let commits =
            self.proposals.iter().any(|own| own.step == Some(index) && own.choice == Choice::Ask);
        // Skip targets that could select the wrong record, which is worse than failing.
        let is_sound = |spare: &Target| {
            spare.chain().all(|link| link.nth.is_none())
                && (spare.text == first.text || !(commits || step.is_marked))
                && (has_value(spare) || !needs_value)
                && (names_row(spare) || !names_row(first))
        };
        let untried = self.revision.spares.get(&index).map_or(0, |tried| tried + 1);
        let next = (untried..step.spares.len()).find(|spare| is_sound(&step.spares[*spare]));
        next.map(|spare| self.revision.spares.insert(index, spare)).is_some()
    }

    /// The numbers of the flow's steps that have been given another target.
    pub fn revised_steps(&self) -> Vec<u32> {
        let (_, origins) = assemble::flow(self, "");
        let is_revised = |origin: &StepSource| {
            !origin.is_check && self.revision.spares.contains_key(&origin.index)
        };
        (1..)
            .zip(origins)
            .filter(|(_, origin)| is_revised(origin))
            .map(|(number, _)| number)
            .collect()
    }

    /// The numbers of the flow's steps that hold a named value as it was recorded.
    pub fn tied_steps(&self, flow: &Flow) -> Vec<u32> {
        let named = self
            .values
            .iter()
            .filter(|value| value.is_named && value.is_parameter && !value.is_file);
        let values: Vec<_> =
            named.map(|value| value.text.to_lowercase()).filter(|text| text.len() > 3).collect();
        let is_tied = |step: &refrain_language::FlowStep| {
            let links = step.action.target().into_iter().flat_map(Target::chain);
            let texts = links.filter_map(|link| Some(link.text.as_ref()?.literals().join(" ")));
            let writes = step.writes.iter().map(|own| decoded(&own.write.to_string()));
            let said = texts
                .chain(writes.filter(|own| !own.contains("${")))
                .collect::<String>()
                .to_lowercase();
            values.iter().any(|value| said.contains(value))
        };
        flow.numbered_acts()
            .into_iter()
            .filter(|(_, step)| is_tied(step))
            .map(|own| own.0)
            .collect()
    }

    /// Has text typed key by key, for a page that follows the keys and not the field's value.
    /// It is `false` if that changes nothing.
    pub fn revise_typing(&mut self) -> bool {
        let mut fills = (self.observed.steps.iter())
            .filter(|step| matches!(step.action, Action::Fill { input: Input::Text(_), .. }));
        fills.any(|step| self.notes.is_keyed(step))
            && !std::mem::replace(&mut self.revision.types_keys, true)
    }
}

/// The steps that a small change of the page or its data would break, each with the reason.
pub fn weak_steps(flow: &Flow) -> Vec<(u32, &'static str)> {
    let weak = |(number, step): (u32, &refrain_language::FlowStep)| {
        let target = step.action.target()?;
        let is_by_look = |text: String| !text.contains(['#', '[']);
        let reason = if target.chain().any(|link| link.nth.is_some()) {
            "is found by its position"
        } else if target.at.is_some() && !matches!(step.action, Action::Drag { .. }) {
            "presses at a point"
        } else if target.kind == "css"
            && target.within.is_none()
            && target.text.as_ref().is_some_and(|text| is_by_look(text.to_string()))
        {
            "is found only by its tag or class"
        } else {
            return None;
        };
        Some((number, reason))
    };
    flow.numbered_acts().into_iter().filter_map(weak).collect()
}
