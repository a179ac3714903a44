//! Makes a patch from a picked element or from recorded steps, and refuses one that would act on
//! the wrong record or lose a write.

#[cfg(test)]
mod tests;

use std::collections::BTreeSet;
use std::convert::Infallible;
use std::ops::Range;

use refrain_language::format::Patch;
use refrain_language::http::pattern::Scope;
use refrain_language::target::ELEMENT;
use refrain_language::template::text_of;
use refrain_language::{
    Action, Code, Error, ExpectedWrite, Flow, FlowStep, Manifest, Params, Result, Target, Template,
    WritePattern,
};
use url::Url;

use crate::gate::SentByHand;

/// Containers that are a part of the page, where any other may be one record of many.
const PAGE_PARTS: [&str; 7] =
    ["dialog", "alertdialog", "menu", "menubar", "navigation", "form", "iframe"];

/// A flow, and what is known at the step where its run has paused.
pub(super) struct Mender<'a> {
    pub flow: Flow,
    pub number: u32,
    pub base: Option<&'a Url>,
    /// The parameters, and the other variables whose values the step shows.
    pub variables: &'a Params,
    /// The writes that were approved during the pause.
    pub sent: &'a [SentByHand],
    /// The step sent its input before it failed.
    pub has_acted: bool,
    /// Its own writes have all been made.
    pub has_written: bool,
    /// The flow may gain writes that it did not declare.
    pub may_widen: bool,
}

impl Mender<'_> {
    /// The steps that can be replaced: the paused one, and the actions that follow it.
    pub fn replaceable(&self) -> Result<Vec<&FlowStep>> {
        Some(self.flow.actions_from(self.number)).filter(|steps| !steps.is_empty()).ok_or_else(
            || {
                let why =
                    format!("step {} is a condition or a loop, and not an action", self.number);
                refusal(why, "Edit it in the flow.")
            },
        )
    }

    /// Gives the step one of these targets, which all name the same element.
    pub fn retarget(&self, names: &[Target]) -> Result<Patch> {
        let old = self.replaceable()?[0];
        let no_target =
            || refusal(format!("step {} has no target", self.number), "Record it anew.");
        let target = old.action.target().ok_or_else(no_target)?;
        let wanted = variables_of(&Action::Click { target: target.clone() });
        let mut own: Vec<_> = names.iter().map(|name| self.with_variables(name, &wanted)).collect();
        // Failing those, the element's own name in the old containers, which say which record it is.
        let worded = own.iter().find(|name| name.text.is_some() && !name.is_selector());
        let inside = worded.or(own.first()).map(|name| {
            let mut link = Target::new(name.kind.clone(), name.text.clone());
            (link.within, link.under) = (target.within.clone(), target.under.clone());
            link
        });
        own.extend(inside);
        let mut steps = own.into_iter().map(|name| {
            let mut step = old.clone();
            step.action.target_mut().into_iter().for_each(|target| *target = name.clone());
            vec![step]
        });
        let best = steps.clone().find(|new| self.check_variables(&[old], new).is_ok());
        let steps = best.or(steps.next()).ok_or_else(no_target)?;
        self.check_variables(&[old], &steps).map(|()| Patch::new(self.number, 1, steps))
    }

    fn with_variables(&self, name: &Target, wanted: &BTreeSet<String>) -> Target<Template> {
        let Ok(target) = name.try_map(&mut |text, _| {
            let written = wanted.iter().fold(Template::literal(text).to_string(), |text, name| {
                let value = self.variables.get(name).map(text_of).filter(|own| !own.is_empty());
                match value.and_then(|value| only_place(&text, &value)) {
                    Some(at) => format!("{}${{{name}}}{}", &text[..at.start], &text[at.end..]),
                    None => text,
                }
            });
            Ok::<_, Infallible>(written.parse().unwrap_or_else(|_| Template::literal(text)))
        });
        // A fingerprint describes this run's record.
        if wanted.is_empty() { target } else { target.without_fingerprint() }
    }

    /// How many steps a recording most likely replaces: the one whose element is missing, and
    /// those up to the last whose write it has sent.
    pub fn likely_count(&self, failure: Option<Code>) -> usize {
        let steps = self.flow.actions_from(self.number);
        let is_missing = matches!(failure, Some(Code::NotFound | Code::Ambiguous))
            && steps.first().is_some_and(|step| !step.action.is_observation());
        let owner = |request| steps.iter().position(|step| self.declares(step, request));
        let last = self.sent.iter().filter_map(owner).max();
        last.filter(|last| *last > 0 || !self.has_acted).map_or(is_missing.into(), |last| last + 1)
    }

    /// Puts the recorded steps in the place of `count` steps. With none, they go before the paused
    /// step, or after it if it has acted.
    pub fn insert(&self, recorded: &Flow, count: usize) -> Result<Patch> {
        let all = self.replaceable()?;
        let is_after = self.has_acted && count == 0;
        let old = all.get(..count.max(is_after.into())).ok_or_else(|| {
            let why = format!("only {} actions follow from step {} on", all.len(), self.number);
            refusal(why, "Replace fewer.")
        })?;
        let is_checked = all.get(old.len()).is_some_and(|next| next.action.is_observation());
        let mut new: Vec<_> = recorded.acts().into_iter().cloned().collect();
        while is_checked && new.pop_if(|step| step.action.is_observation()).is_some() {}
        if new.is_empty() {
            return Err(refusal("no step has been recorded", "Do the steps in the page first."));
        }
        self.check_records(&new)?;
        if old
            .iter()
            .copied()
            .chain(&new)
            .any(|step| step.store_as.is_some() || step.download.is_some())
        {
            let hint = "Replace fewer steps, or give that one a new target.";
            return Err(refusal("a step that gives a value cannot be done by hand", hint));
        }
        new.iter_mut().for_each(|step| self.keep_approved_writes(step));
        let mut taken = vec![None; new.len()];
        let mut kept = is_after.then(|| old[0].clone());
        for (number, step) in (self.number..).zip(old).filter(|_| !(is_after && self.has_written)) {
            if let Some(index) = self.heir_of(number, step, &new, is_after)? {
                if taken[index].replace(*step).is_some() {
                    let why = "one recorded step sends the writes of two of the flow's";
                    return Err(refusal(why, "Edit the flow."));
                }
                kept = kept.map(FlowStep::without_ticket);
            }
        }
        let steps = new.into_iter().zip(taken).map(|(step, old)| self.with_ticket(step, old));
        let steps: Vec<_> = kept.into_iter().chain(steps).collect();
        self.check_variables(old, &steps)?;
        let mut patch = Patch::new(self.number, old.len(), steps);
        let approved = |list: &[WritePattern]| {
            let approved = list.iter().filter(|own| self.may_widen && self.was_sent(own));
            approved.cloned().collect()
        };
        (patch.reads, patch.allow) =
            (approved(&recorded.header.reads), approved(&recorded.header.allow));
        Ok(patch)
    }

    /// The recorded step that takes over this one's gate and writes.
    fn heir_of(
        &self,
        number: u32,
        old: &FlowStep,
        new: &[FlowStep],
        is_kept: bool,
    ) -> Result<Option<usize>> {
        let mut required = old.writes.iter().filter(|expected| expected.min > 0);
        let sends = |step: &FlowStep, pattern| {
            self.sent.iter().any(|sent| self.fits(pattern, sent) && self.declares(step, sent))
        };
        let Some(first) = required.clone().next() else {
            let sender =
                new.iter().position(|step| old.writes.iter().any(|own| sends(step, &own.write)));
            let last = new.iter().rposition(|step| !step.action.is_observation());
            return Ok(sender.or(last.filter(|_| !is_kept && old.ticket(0).is_some())));
        };
        let has_made = |step: &FlowStep, expected: &ExpectedWrite| {
            let made = self.sent.iter().filter(|sent| sent.fulfils(&expected.write, self.scope()));
            made.filter(|sent| self.declares(step, sent)).count() >= expected.min as usize
        };
        let same = new.iter().position(|step| required.clone().all(|own| has_made(step, own)));
        // The site may have moved the write, but not dropped it. Another record's is no such move.
        let is_elsewhere = |sent| required.any(|own| self.fits_any_record(&own.write, sent));
        let may_move = self.may_widen && !self.sent.iter().any(is_elsewhere);
        let moved = new.iter().rposition(|step| may_move && !step.writes.is_empty());
        same.or(moved).map(Some).ok_or_else(|| {
            let write = first.write.display_with(self.variables);
            let why = format!("step {number} sends {write}, and the recorded steps did not");
            refusal(why, "Record up to that write, or replace fewer steps.")
        })
    }

    /// Drops the writes that the flow's rules already let pass.
    fn keep_approved_writes(&self, step: &mut FlowStep) {
        let is_get = |pattern: &WritePattern| pattern.to_string().starts_with("GET ");
        step.writes.retain(|own| self.was_sent(&own.write) || is_get(&own.write));
        step.gate.take_if(|_| step.writes.is_empty());
    }

    fn with_ticket(&self, recorded: FlowStep, old: Option<&FlowStep>) -> FlowStep {
        let mut step = if self.may_widen { recorded } else { recorded.without_ticket() };
        let Some(old) = old else {
            // A name means one list of writes.
            let taken: Vec<_> = self.flow.manifest().gates.into_keys().collect();
            while let Some(name) = step.gate.as_mut().filter(|name| taken.contains(name)) {
                *name += "-2";
            }
            return step;
        };
        let is_old = |pattern: &WritePattern| {
            self.sent.iter().any(|sent| self.fits(pattern, sent) && self.declares(old, sent))
        };
        let has_moved =
            !step.writes.is_empty() && !step.writes.iter().any(|own| is_old(&own.write));
        step.writes.retain(|own| !is_old(&own.write));
        step.writes.splice(..0, old.writes.iter().filter(|_| !has_moved).cloned());
        let is_unchanged = step.writes == old.writes;
        step.gate = old.gate.clone().or(step.gate.filter(|_| !is_unchanged));
        step.timeout_ms = old.timeout_ms.or(step.timeout_ms);
        step
    }

    /// A step that no longer follows its variable would do this run's record on every run.
    fn check_variables(&self, old: &[&FlowStep], new: &[FlowStep]) -> Result<()> {
        let used: BTreeSet<_> = new.iter().flat_map(|step| variables_of(&step.action)).collect();
        let mut wanted = old.iter().flat_map(|step| variables_of(&step.action));
        wanted.find(|name| !used.contains(name)).map_or(Ok(()), |name| {
            let why = format!("the old step follows ${{{name}}}, and the new one would not");
            Err(refusal(why, "Use the record and the values that this run is about."))
        })
    }

    fn check_records(&self, new: &[FlowStep]) -> Result<()> {
        let is_record = |target: &&Target<Template>| {
            target.chain().any(|link| link.nth.is_some())
                || target.chain().skip(1).any(|link| !PAGE_PARTS.contains(&&*link.kind))
        };
        let fixed = new.iter().filter(|step| variables_of(&step.action).is_empty());
        match fixed.filter_map(|step| step.action.target()).find(is_record) {
            Some(target) if self.flow.is_in_loop(self.number) => Err(refusal(
                format!("{target} would be the same record in every round of the loop"),
                "Give the step a new target instead, which keeps its record.",
            )),
            _ => Ok(()),
        }
    }

    /// Whether a recorded step names the paused step's element.
    pub fn is_among(&self, recorded: &Flow) -> Result<bool> {
        let name = |step: &FlowStep| step.action.target().map(|own| own.text.clone());
        let own = name(self.replaceable()?[0]);
        Ok(recorded.acts().into_iter().any(|step| name(step) == own))
    }

    /// Whether the paused step picks a record by a variable that none of its writes has.
    pub fn hides_its_record(&self) -> Result<bool> {
        let step = self.replaceable()?[0];
        let target = step.action.target().cloned();
        let picks =
            target.is_some_and(|target| !variables_of(&Action::Click { target }).is_empty());
        Ok(picks && step.writes.iter().all(|own| own.write.variables().next().is_none()))
    }

    pub fn scope(&self) -> Scope<'_> {
        Scope { base: self.base, variables: self.variables }
    }

    fn declares(&self, step: &FlowStep, sent: &SentByHand) -> bool {
        step.writes.iter().any(|expected| self.fits(&expected.write, sent))
    }

    fn was_sent(&self, pattern: &WritePattern) -> bool {
        self.sent.iter().any(|sent| self.fits(pattern, sent))
    }

    fn fits(&self, pattern: &WritePattern, sent: &SentByHand) -> bool {
        sent.may_match(pattern, self.scope())
    }

    fn fits_any_record(&self, pattern: &WritePattern, sent: &SentByHand) -> bool {
        sent.may_match(pattern, Scope { base: self.base, variables: &Params::new() })
    }
}

/// Where the value stands, if it does so once and not as a part of a word or a number.
fn only_place(text: &str, value: &str) -> Option<Range<usize>> {
    let places = text.match_indices(value).map(|(at, _)| at..at + value.len());
    let mut whole = places.filter(|at| {
        !text[..at.start].ends_with(char::is_alphanumeric)
            && !text[at.end..].starts_with(char::is_alphanumeric)
    });
    whole.next().filter(|_| whole.next().is_none())
}

pub(super) fn variables_of(action: &Action<Template>) -> BTreeSet<String> {
    let mut names = BTreeSet::new();
    action.map(|text| names.extend(text.names().iter().cloned()));
    names
}

/// The values of the variables that are whole texts of a step, as its call shows them.
pub(super) fn values_in(written: &Action<Template>, called: &Action) -> Params {
    let (mut names, mut values) = (Vec::new(), Vec::new());
    written.map(|text| names.push(text.as_variable().map(str::to_owned)));
    called.map(|text| values.push(text.clone()));
    // A loop's element stands for a target with texts of its own.
    let links = written.target().into_iter().flat_map(Target::chain);
    let is_aligned = names.len() == values.len() && { links }.all(|link| link.kind != ELEMENT);
    let pairs = names.into_iter().zip(values).filter(|_| is_aligned);
    pairs.filter_map(|(name, value)| Some((name?, value.into()))).collect()
}

/// Whether two manifests ask for the same. A pass is named by its step's number, which may change.
pub(super) fn has_same_rights(old: &Manifest, new: &Manifest) -> bool {
    let rights = |manifest: &Manifest| {
        let mut rest = manifest.clone();
        let passes: Vec<_> = std::mem::take(&mut rest.passes).into_values().collect();
        rest.files.sort();
        (rest, passes)
    };
    rights(old) == rights(new)
}

pub(super) fn refusal(why: impl Into<String>, hint: &str) -> Error {
    Error::new(Code::Flow, why).hint(hint)
}
