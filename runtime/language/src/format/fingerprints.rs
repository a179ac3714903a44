//! The `fingerprints` block, keyed by the steps' targets. Editing a target thus detaches its
//! fingerprint, which could otherwise lead the step back to the old element.

use std::collections::HashMap;

use serde_json::Map;

use super::reader::Reader;
use super::tree::Node;
use crate::{Error, Fingerprint, Flow, FlowStep, Target, Template, Value};

/// Each step's key in the block, if its target can have a fingerprint.
pub(super) fn keys(steps: &[&FlowStep]) -> Vec<Option<String>> {
    let mut counts = HashMap::new();
    let key = |step: &&FlowStep| {
        let line = step.action.target().filter(|target| target.is_repairable())?.to_string();
        Some(match *counts.entry(line.clone()).and_modify(|count| *count += 1).or_insert(1) {
            1 => line,
            count => format!("{line} ({count})"),
        })
    };
    steps.iter().map(key).collect()
}

/// The block for these steps.
pub(super) fn block(steps: &[&FlowStep]) -> Map<String, Value> {
    let entry = |(key, step): (Option<String>, &&FlowStep)| {
        let fingerprint = step.action.target()?.fingerprint.as_ref()?;
        let properties: Map<_, _> =
            fingerprint.properties().map(|(name, value)| (name.into(), value.into())).collect();
        (!properties.is_empty()).then_some((key?, properties.into()))
    };
    keys(steps).into_iter().zip(steps).filter_map(entry).collect()
}

/// Gives the steps their fingerprints. `is_whole` says that no step is missing.
pub(super) fn attach(reader: &mut Reader<'_>, block: &Node, flow: &mut Flow, is_whole: bool) {
    let keyed = keys(&flow.acts()).into_iter().zip(flow.acts_mut());
    let mut targets: HashMap<_, _> =
        keyed.filter_map(|(key, step)| key.zip(step.action.target_mut())).collect();
    for entry in reader.entries(block, "button \"Save\": { tag: button, id: save }") {
        let mut fingerprint = Fingerprint::default();
        for property in reader.entries(&entry.value, "{ tag: button, id: save }") {
            if let Some(value) = reader.text(&property.value) {
                reader.check(&property.key, fingerprint.set(property.name(), value.to_owned()));
            }
        }
        match targets.get_mut(entry.name()) {
            Some(target) => target.set_fingerprint(fingerprint),
            None if is_whole => {
                let warning = Error::input("this fingerprint belongs to no step, and is ignored");
                reader.warn(
                    &entry.key,
                    warning.hint("Remove it, or learn the fingerprints again with `run --update`."),
                );
            }
            None => {}
        }
    }
}

impl Target<Template> {
    /// Whether it may have a fingerprint. Text from a variable is never repaired, nor is a pattern.
    pub fn is_repairable(&self) -> bool {
        self.text.as_ref().is_none_or(|text| text.names().is_empty())
            && self.comparison != Some(crate::target::Comparison::Regex)
    }

    pub(super) fn set_fingerprint(&mut self, fingerprint: Fingerprint) {
        self.fingerprint = (fingerprint != Fingerprint::default()).then_some(fingerprint);
    }
}
