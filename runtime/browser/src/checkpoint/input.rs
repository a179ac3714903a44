//! Finds out whether a restored page still holds what a run's steps had entered.

use std::time::Duration;

use refrain_language::{Action, Input, Result, Step, Target};
use serde::Deserialize;

use super::Checkpoint;
use crate::context::Context;
use crate::deadline::Deadline;
use crate::locate::{Found, RetryReason, Search, chain_of};
use crate::step::is_kept;

/// How long a page may take to draw the next step's element, and with it the fields around that.
const DRAWING_TIME: Duration = Duration::from_secs(5);
const POLL_INTERVAL: Duration = Duration::from_millis(100);

/// What has become of one step's input.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum InputState {
    Kept,
    Changed,
    /// The page has no such field.
    Absent,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Restored {
    /// `None` for a field whose value must stay in the page.
    value: Option<String>,
    /// `None` unless it is a `<select>`.
    has_choices: Option<bool>,
    /// `None` if the checkpoint does not know the field.
    is_as_saved: Option<bool>,
}

impl Context {
    /// Waits for the page to be drawn, and marks the edited fields that differ from the checkpoint as
    /// lost. With `compares_all`, that goes for every field, hidden ones too.
    pub async fn mark_lost_fields(
        &self,
        checkpoint: &Checkpoint,
        next: Option<&Target>,
        compares_all: bool,
        deadline: &Deadline,
    ) -> Result<()> {
        self.settle(deadline).await?;
        let drawing = Deadline::after(DRAWING_TIME);
        while let Some(target) = next
            && !drawing.has_passed()
            && self.only_match(target).await?.is_none()
        {
            tokio::time::sleep(POLL_INTERVAL).await;
        }
        let others = checkpoint.page.fields.iter().flatten().filter(|_| compares_all);
        let saved: Vec<_> = checkpoint.page.edited.iter().chain(others).collect();
        Ok(self.main_world()?.call("noteLostFields", (saved,)).await?)
    }

    /// Marks the step's field as lost if it differs from the checkpoint, and says whether it does.
    /// Returns `None` for a field of a sort that checkpoints leave out, such as an editor or one in a frame.
    pub async fn mark_if_changed(
        &self,
        checkpoint: &Checkpoint,
        step: &Step,
    ) -> Result<Option<bool>> {
        if checkpoint.page.fields.is_none() {
            return Ok(Some(false));
        }
        let Some((found, field)) = self.restored_field(checkpoint, step).await? else {
            return Ok(Some(false));
        };
        let is_changed = field.is_as_saved == Some(false);
        if is_changed {
            found.ask::<()>("markLost").await?;
        }
        Ok((field.is_as_saved.is_some() || field.value.is_none()).then_some(is_changed))
    }

    /// Compares the step's field with what the step entered.
    pub async fn input_state(&self, checkpoint: &Checkpoint, step: &Step) -> Result<InputState> {
        let Some((_, field)) = self.restored_field(checkpoint, step).await? else {
            return Ok(InputState::Absent);
        };
        let holds = |text: &str| field.value.as_ref().is_some_and(|value| is_kept(text, value));
        let is_kept = match &step.action {
            Action::Fill { input: Input::Text(text), .. }
            | Action::Type { input: Input::Text(text), .. } => {
                field.has_choices.unwrap_or_else(|| holds(text))
            }
            Action::Select { .. } => field.has_choices == Some(true),
            Action::Check { .. } => holds("true"),
            Action::Uncheck { .. } => holds("false"),
            // A click does not say which state it left.
            Action::Click { .. } => field.is_as_saved == Some(true),
            // Secrets and files are never restored.
            _ => false,
        };
        Ok(if is_kept { InputState::Kept } else { InputState::Changed })
    }

    async fn restored_field(
        &self,
        checkpoint: &Checkpoint,
        step: &Step,
    ) -> Result<Option<(Found, Restored)>> {
        let Some(target) = step.action.target() else { return Ok(None) };
        let Some(found) = self.only_match(target).await? else { return Ok(None) };
        let choices = match &step.action {
            Action::Select { choices, .. } => &choices[..],
            Action::Fill { input: Input::Text(text), .. } => std::slice::from_ref(text),
            _ => &[],
        };
        found.ask::<()>("useControl").await?;
        let arguments = (found.handle, &checkpoint.page.fields, choices, step.options.by);
        let field = found.world.call("restoredField", arguments).await?;
        Ok(Some((found, field)))
    }

    async fn only_match(&self, target: &Target) -> Result<Option<Found>> {
        let search = Search::new("restored").run(&self.shared, chain_of(target, false));
        let mut found = match search.await {
            Ok(matches) => matches.found,
            Err(RetryReason::Final(error)) => return Err(error),
            Err(_) => Vec::new(),
        };
        Ok(match target.nth {
            Some(nth) => found.into_iter().nth(nth as usize - 1),
            None => found.pop().filter(|_| found.is_empty()),
        })
    }
}
