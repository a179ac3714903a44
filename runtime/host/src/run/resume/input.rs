//! Works out from a run's steps which input its next write depends on, and whether that is lost.

use refrain_browser::{Checkpoint, Context, Deadline, InputState};
use refrain_language::{Action, Result, Step, Ticket};

use super::not_enough;
use crate::step_runner::RESTORE_TIMEOUT;
use crate::store::WriteRecord;

/// A click on one of these makes a choice.
const CHOICE_ROLES: &[&str] =
    &["checkbox", "menuitemcheckbox", "menuitemradio", "option", "radio", "switch"];

/// The input since the macro last loaded a page.
#[derive(Default)]
pub(super) struct EnteredInput {
    /// No write has submitted these, so the restored page must hold them.
    pending: Vec<Step>,
    /// The site may have kept these for another write, or cleared them.
    submitted: Vec<Step>,
    /// A write has loaded a page since the latest entry, so no field is still as a step left it.
    has_left_page: bool,
    /// A click, key or script on this page may have set any field.
    has_other_input: bool,
    /// The pending steps that the restored page turned out to lack.
    lost: Vec<(Step, InputState)>,
}

impl EnteredInput {
    /// Takes in a step from the journal, with the writes that it made.
    pub fn record(&mut self, step: &Step, writes: &[&WriteRecord]) {
        let action = &step.action;
        if action.loads_page() {
            *self = Self::default();
        } else if is_entry(action) {
            // An entry's own write may just redraw the form, so it does not count as a submit.
            self.pending.retain(|earlier| !replaces(action, &earlier.action));
            self.submitted.retain(|earlier| earlier.action.target() != action.target());
            self.pending.push(step.clone());
            self.has_left_page = false;
        } else if action.may_submit() {
            // Nor does a pass's write, unless it navigated.
            let is_pass = matches!(step.options.ticket, Some(Ticket::Pass(_)));
            let is_navigation = writes.iter().any(|write| write.is_navigation);
            self.has_left_page |= is_navigation;
            let submits = !writes.is_empty() && (is_navigation || !is_pass);
            // A write that stays on the page may have sent other fields than those that a click has set.
            self.has_other_input = !is_navigation && (self.has_other_input || !submits);
            if submits {
                self.submitted.append(&mut self.pending);
            }
        }
    }

    /// Looks at the restored page, before `next` acts on it.
    pub async fn compare(
        &mut self,
        context: &Context,
        checkpoint: &Checkpoint,
        next: &Step,
    ) -> Result<()> {
        let (target, deadline) = (next.action.target(), Deadline::after(RESTORE_TIMEOUT));
        context.mark_lost_fields(checkpoint, target, self.has_other_input, &deadline).await?;
        for step in self.submitted.drain(..) {
            match context.mark_if_changed(checkpoint, &step).await? {
                Some(true) => self.lost.push((step, InputState::Changed)),
                // Where the checkpoint cannot say that the site cleared a field, it may not have.
                None if !self.has_left_page => self.pending.push(step),
                _ => {}
            }
        }
        for step in self.pending.drain(..) {
            match context.input_state(checkpoint, &step).await? {
                InputState::Kept => {}
                state => self.lost.push((step, state)),
            }
        }
        Ok(())
    }

    /// Refuses a step that may depend on lost input.
    pub fn check(&mut self, step: &Step) -> Result<()> {
        let (action, ticket) = (&step.action, &step.options.ticket);
        self.lost.retain(|(earlier, _)| !action.loads_page() && !replaces(action, &earlier.action));
        let is_needed = |(earlier, state): &&(Step, InputState)| match action {
            Action::Fetch { .. } => false,
            Action::Read { target, .. } => earlier.action.target() == Some(target),
            // A loop's next round does not need the write of the round before.
            _ if ticket.is_some() => earlier.options.ticket != *ticket,
            // It may send an allowed write, or open the part of the page that has the field.
            _ => action.may_submit() && *state == InputState::Changed,
        };
        self.lost.iter().find(is_needed).map_or(Ok(()), |(earlier, _)| {
            Err(not_enough(&format!(
                "the restored page lacks the input of `{}`, which `{}` may need",
                earlier.action.outline(),
                action.outline()
            )))
        })
    }
}

fn is_entry(action: &Action) -> bool {
    action.changes_input()
        || matches!(action, Action::Click { target } if CHOICE_ROLES.contains(&target.kind.as_str()))
}

/// Typing adds to what a field holds.
fn replaces(action: &Action, earlier: &Action) -> bool {
    is_entry(action)
        && !matches!(action, Action::Type { .. })
        && action.target() == earlier.target()
}
