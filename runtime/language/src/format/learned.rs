//! What a run learned, and the flow that follows from it.

use std::collections::BTreeMap;

use super::{Flow, FlowStep};
use crate::{
    Code, Error, ExpectedWrite, Fingerprint, Result, SitePattern, Target, Template, WritePattern,
};

/// What `run --update` writes into a flow. The keys are step numbers, counted from 1.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Learned {
    pub fingerprints: BTreeMap<u32, Fingerprint>,
    /// Of each, only the kind and the text are taken.
    pub repairs: BTreeMap<u32, Target>,
    pub sites: Vec<SitePattern>,
    /// Approved writes, which become gates.
    pub writes: BTreeMap<u32, Vec<WritePattern>>,
}

impl Learned {
    pub(super) fn applied_to(&self, flow: &Flow) -> Result<Flow> {
        let mut flow = flow.clone();
        for site in &self.sites {
            if !flow.header.sites.contains(site) {
                flow.header.sites.push(site.clone());
            }
        }
        let numbers: Vec<_> = flow.numbered_acts().iter().map(|(number, _)| *number).collect();
        let count = flow.statements().len() as u32;
        // The action with this number or, for another statement, the last one before it.
        let index_of = |number: &u32| match (1..=count).contains(number) {
            true => Ok(numbers.partition_point(|known| known <= number).checked_sub(1)),
            false => {
                Err(Error::new(Code::Flow, format!("the flow has no step {number} to update"))
                    .hint("If it was edited during the run, run it again."))
            }
        };
        let own_index =
            |number| index_of(number).map(|index| index.filter(|index| numbers[*index] == *number));
        let in_header: Vec<_> = flow.header.gates.keys().cloned().collect();
        let mut steps = flow.acts_mut();
        for (number, repair) in &self.repairs {
            if let Some(target) = own_index(number)?.and_then(|index| repairable(steps[index])) {
                target.kind.clone_from(&repair.kind);
                target.text = repair.text.as_ref().map(Template::literal);
                target.comparison = None;
            }
        }
        for (number, fingerprint) in &self.fingerprints {
            if let Some(target) = own_index(number)?.and_then(|index| repairable(steps[index])) {
                target.set_fingerprint(fingerprint.clone());
            }
        }
        for (number, writes) in self.writes.iter().filter(|(_, writes)| !writes.is_empty()) {
            // An observing step sends nothing, so attribute the write to the last step that acted.
            let so_far = &steps[..index_of(number)?.map_or(0, |index| index + 1)];
            if let Some(index) = so_far.iter().rposition(|step| !step.action.is_observation()) {
                add_writes(&mut steps, index, writes, &in_header);
            }
        }
        Ok(flow)
    }
}

fn repairable(step: &mut FlowStep) -> Option<&mut Target<Template>> {
    step.action.target_mut().filter(|target| target.is_repairable())
}

fn add_writes(
    steps: &mut [&mut FlowStep],
    index: usize,
    writes: &[WritePattern],
    in_header: &[String],
) {
    let own = &mut steps[index].writes;
    let known = own.len();
    for write in writes {
        match own.iter().position(|expected| expected.write == *write) {
            Some(position) if position >= known => own[position].max += 1,
            Some(_) => {}
            None => own.push(ExpectedWrite::once(write.clone())),
        }
    }
    let step = &steps[index];
    let uses = |name: &str| {
        let gates = steps.iter().filter_map(|other| other.gate.as_ref()).chain(in_header);
        gates.filter(|gate| *gate == name).count()
    };
    let stem = match &step.gate {
        None => gate_stem(step),
        // A gate's name must not be shared by different lists of writes.
        Some(shared) if step.writes.len() > known && uses(shared) > 1 => {
            shared.chars().take(56).collect()
        }
        Some(_) => return,
    };
    let numbered = (2..).map(|count| format!("{stem}-{count}"));
    steps[index].gate = std::iter::once(stem.clone()).chain(numbered).find(|name| uses(name) == 0);
}

/// The first words of the step's target, such as `place-order`, or else its verb.
fn gate_stem(step: &FlowStep) -> String {
    let target = step.action.target().filter(|target| !target.is_selector());
    let text = target
        .and_then(|target| target.text.as_ref())
        .map(|text| text.literals().join(" "))
        .unwrap_or_default();
    let text = text.to_lowercase().replace(['\'', '’'], "");
    let is_plain =
        |word: &&str| word.len() <= 16 && word.is_ascii() && word.starts_with(char::is_alphabetic);
    let words: Vec<_> = text
        .split(|character: char| !character.is_alphanumeric())
        .filter(is_plain)
        .take(3)
        .collect();
    if words.is_empty() { step.action.call().0.to_owned() } else { words.join("-") }
}
