//! Turns what a recorder observed into proposals and, once a person has gone through them, a flow.

mod actions;
mod assemble;
mod banners;
mod calls;
mod confirmation;
mod control;
mod evidence;
mod notes;
mod observed;
mod pages;
mod preparation;
mod proposals;
mod records;
mod replacing;
mod revision;
mod rows;
mod secrets;
mod sign_in;
#[cfg(test)]
mod tests;
mod tidy;
mod values;

pub use notes::{PageNotes, Remark};
pub use observed::{FieldNote, Millis, Observed, ObservedStep, ObservedWrite};
pub use revision::{Revision, StepInput, weak_steps};
pub use secrets::Secrets;
pub use values::TypedValue;

use refrain_language::http::pattern::Signature;
use refrain_language::{Error, Flow, Result, SecretRequest, SiteRules, shorten};

use crate::names::UsedNames;

/// A recording under review.
pub struct Draft {
    /// One for each kind of write, in the order in which they were first seen.
    pub proposals: Vec<Proposal>,
    /// Each distinct value that was typed, or named.
    pub values: Vec<TypedValue>,
    pub revision: Revision,
    observed: Observed,
    notes: PageNotes,
    banners: Vec<banners::Banner>,
    /// The flow's secrets, each with the value that was typed for it.
    secrets: Vec<(SecretRequest, String)>,
    /// The values that a run may go without.
    optional: Vec<String>,
}

/// What to do about one kind of write.
#[derive(Clone, Debug)]
pub struct Proposal {
    pub choice: Choice,
    pub cause: Cause,
    /// The index of the step that sent it.
    pub step: Option<usize>,
    /// If it passes, it is listed under `reads`.
    pub is_read: bool,
    /// `None` if no pattern can describe it, so that only a gate on the step can stop it.
    signature: Option<Signature>,
    status: Option<String>,
    /// The minimum and maximum number of times that a replay may send it.
    times: (u32, u32),
    /// When its last response came.
    answered: Millis,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Choice {
    Ask,
    Pass,
    Drop,
}

/// Why a write was sent, as far as watching can tell.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Cause {
    Step,
    SignIn,
    FollowUp,
    Background,
    Analytics,
}

impl Draft {
    pub fn propose(observed: Observed) -> Self {
        Self::propose_with(observed, &|_| SiteRules::default())
    }

    /// Like [`propose`](Self::propose), but the user's site rules override the heuristics.
    pub fn propose_with(
        mut observed: Observed,
        rules_for: &dyn Fn(&url::Url) -> SiteRules,
    ) -> Self {
        let secrets = tidy::tidy(&mut observed);
        let proposals = proposals::proposals(&observed, rules_for);
        let values = values::typed_values(&observed, &proposals);
        let (revision, notes, banners, optional) = Default::default();
        Self { proposals, values, revision, observed, notes, banners, secrets, optional }
    }

    /// Adds the checks, handlers, toggle states and browser settings that the notes imply.
    #[must_use]
    pub fn with_notes(mut self, notes: PageNotes) -> Self {
        self.notes = notes;
        self.banners = banners::take(&mut self);
        self
    }

    pub fn began_signed_in(&self) -> bool {
        self.notes.began_signed_in
    }

    /// What was entered for one of the flow's secrets.
    pub fn secret(&self, name: &str) -> Option<&str> {
        self.secrets.iter().find(|(request, _)| request.name == name).map(|(_, value)| &**value)
    }

    /// Lets a run go without this parameter.
    pub fn make_optional(&mut self, name: &str) -> Result<()> {
        let value = self.values.iter().find(|value| value.name == name && value.step.is_some());
        let value = value.ok_or_else(|| {
            let name = shorten(name, 64);
            Error::input(format!("no step enters a parameter `{name}`, so it cannot be optional"))
        })?;
        self.optional.push(value.text.clone());
        Ok(())
    }

    /// Names the parameter for a value, in place of the proposed name.
    pub fn name_value(&mut self, name: &str, value: &str) -> Result<()> {
        let is_it = |typed: &TypedValue| {
            typed.text == value || (typed.is_file && value.ends_with(&format!("/{}", typed.text)))
        };
        if !self.values.iter().any(is_it) {
            let picked = values::picked_value(&self.observed, value);
            // A typed text that contains the value now uses this parameter, not its own.
            for whole in self.values.iter_mut().filter(|_| picked.is_some()) {
                whole.is_parameter &= whole.is_named || !replacing::has_part(&whole.text, value);
            }
            self.values.extend(picked);
        }
        let Some(index) = self.values.iter().position(is_it) else {
            let name = shorten(name, 64);
            return Err(Error::input(format!(
                "the value given for `{name}` was never typed or chosen, and is in no target or address"
            ))
            .hint("Give it exactly as it is typed. A secret cannot be a parameter."));
        };
        (self.values[index].is_parameter, self.values[index].is_named) = (true, true);
        self.rename(index, name);
        // Refuse an unused parameter: a run would accept a new value but act on the recorded one.
        if !self.to_flow(name).steps_as_yaml().contains(&format!("${{{name}}}")) {
            self.values[index].is_parameter = false;
            return Err(Error::input(format!(
                "no step can use `{name}`, so it is not a parameter"
            )));
        }
        Ok(())
    }

    /// Renames a value. If another already has the name, that one gets a number appended.
    pub fn rename(&mut self, index: usize, name: &str) {
        let mut taken = UsedNames::default();
        self.values[index].name = taken.claim(name, '_');
        let others = self.values.iter_mut().enumerate().filter(|(other, _)| *other != index);
        let (clashing, apart): (Vec<_>, Vec<_>) = others.partition(|(_, typed)| typed.name == name);
        for (_, typed) in apart.into_iter().chain(clashing) {
            typed.name = taken.claim(&typed.name, '_');
        }
    }

    /// A step as one line, with the values that were typed.
    pub fn describe_step(&self, index: usize) -> String {
        self.observed.steps.get(index).map(|step| step.action.to_string()).unwrap_or_default()
    }

    pub fn to_flow(&self, name: &str) -> Flow {
        assemble::flow(self, name).0
    }

    /// A sentence for each proposal that the flow lacks, as it makes no valid pattern.
    pub fn unwritten_rules(&self) -> Vec<String> {
        assemble::unwritten_rules(self)
    }
}

impl Proposal {
    fn new(
        choice: Choice,
        cause: Cause,
        step: Option<usize>,
        signature: Option<Signature>,
    ) -> Self {
        Self {
            choice,
            cause,
            step,
            is_read: false,
            signature,
            status: None,
            times: (1, 1),
            answered: 0,
        }
    }

    /// The write's pattern, before any parameter is put in.
    pub fn describe(&self) -> String {
        let status = self.status.as_ref().map(|status| format!(" -> {status}")).unwrap_or_default();
        self.signature
            .as_ref()
            .map_or("what the step sends".to_owned(), |own| format!("{own}{status}"))
    }

    /// The choices on offer. A write without a pattern cannot be dropped.
    pub fn choices(&self) -> &'static [Choice] {
        match self.signature {
            Some(_) => &[Choice::Ask, Choice::Pass, Choice::Drop],
            None => &[Choice::Ask, Choice::Pass],
        }
    }
}
