//! Turns what was recorded during a pause into steps that fit the paused flow.

use refrain_browser::Capture;
use refrain_language::template::text_of;
use refrain_language::{Action, Flow, Input, Result, Statement};
use refrain_recorder::draft::{Draft, Observed, Remark};
use url::{Position, Url};

use super::mend::{Mender, refusal, variables_of};
use crate::store::Journal;

pub(super) fn to_flow(capture: Capture, mender: &Mender<'_>, journal: &Journal) -> Result<Flow> {
    let Capture { mut observed, mut notes, .. } = capture;
    mender.base.into_iter().for_each(|base| rebase(&mut observed, base));
    // A banner's steps would go into the header, and be missing here.
    notes.remarks.retain(|(_, own)| !matches!(own, Remark::InBanner { .. } | Remark::BannerClosed));
    let mut draft = journal.store.propose(observed).with_notes(notes);
    use_variables(&mut draft, mender);
    let mut flow = draft.to_flow("patch");
    if let Some(Statement::Fail(why)) = flow.steps.first() {
        return Err(refusal(why.to_string(), "Edit the flow."));
    }
    for step in flow.acts_mut() {
        // Its writes were held, so their time is that of the person's answer.
        step.timeout_ms = None;
        if let Action::Fill { input: Input::Secret(name), .. }
        | Action::Type { input: Input::Secret(name), .. } = &mut step.action
        {
            *name = secret_for(name, mender)?;
        }
    }
    flow.steps.retain(|step| step.as_act().is_some_and(|step| step.store_as.is_none()));
    Ok(flow)
}

/// A recording's addresses are relative to the page that it began on, and the flow's to its base.
fn rebase(observed: &mut Observed, base: &Url) {
    let start = std::mem::replace(&mut observed.start, base.clone());
    for step in &mut observed.steps {
        if let Action::Goto { url } = &mut step.action
            && let Ok(whole) = start.join(url)
        {
            let is_own = whole.origin() == base.origin() && !whole.path().starts_with("//");
            *url = if is_own { whole[Position::BeforePath..].into() } else { whole.into() };
        }
    }
}

/// A value of this run becomes its variable where it was typed, and in targets too if the flow
/// uses it in one. Any other text is fixed.
fn use_variables(draft: &mut Draft, mender: &Mender<'_>) {
    let targets = mender.flow.acts().into_iter().filter_map(|step| step.action.target().cloned());
    let naming: Vec<_> =
        targets.flat_map(|target| variables_of(&Action::Click { target })).collect();
    draft.values.iter_mut().for_each(|value| value.is_parameter = false);
    let known = mender.flow.actions_from(mender.number).into_iter();
    let nearest: Vec<_> = known.flat_map(|step| variables_of(&step.action)).collect();
    let mut variables: Vec<_> = mender.variables.iter().collect();
    // Of two with one value the later wins, so let that be the one which these steps use.
    variables.sort_by_key(|(name, _)| {
        std::cmp::Reverse(nearest.iter().position(|own| own == *name).unwrap_or(usize::MAX))
    });
    for (name, value) in variables {
        let value = text_of(value);
        let is_typed = draft.values.iter().any(|typed| typed.is_file || typed.text == value);
        if is_typed || naming.contains(name) || nearest.contains(name) {
            // It fails for a value that is in no recorded step.
            let _ = draft.name_value(name, &value);
        }
    }
}

/// The flow's own name for a secret that was entered by hand.
fn secret_for(recorded: &str, mender: &Mender<'_>) -> Result<String> {
    let (header, steps) = (&mender.flow.header, mender.flow.actions_from(mender.number));
    let only = if let [only] = &header.secrets[..] { Some(&*only.name) } else { None };
    let same = header.secret(recorded).map(|own| &*own.name);
    let paused = steps.first().and_then(|step| step.action.secret());
    same.or(paused).or(only).map(str::to_owned).ok_or_else(|| {
        let why = format!("the flow lists no secret `{recorded}` for a recorded step to enter");
        refusal(why, "Add it to the flow's `secrets`, and run again.")
    })
}
