//! What the page scripts reported during a recording, besides its steps.

use refrain_language::Presentation;
use refrain_language::template::is_name;
use serde::Deserialize;

use super::control::{Control, Usage};
use super::{Millis, Observed, ObservedStep};

/// A request this soon after a click is attributed to it.
const REQUEST_TIME: Millis = 600;

/// Like the steps, it may hold secrets.
#[derive(Default)]
#[non_exhaustive]
pub struct PageNotes {
    pub presentation: Presentation,
    /// The user was already signed in when the recording began.
    pub began_signed_in: bool,
    /// Each with the time at which its step began, or at which it was seen.
    pub remarks: Vec<(Millis, Remark)>,
}

#[derive(Clone, Deserialize, PartialEq, Eq)]
#[serde(tag = "kind", rename_all = "camelCase", rename_all_fields = "camelCase")]
#[non_exhaustive]
pub enum Remark {
    /// A text has appeared that reads like a confirmation.
    Confirmation {
        text: String,
        /// The parts that the page emphasises, which are often record names.
        data: Vec<String>,
        /// It stands in a toast, a status line or the like.
        is_notice: bool,
    },
    /// The step opened or closed a panel, or set a toggle button.
    Toggled {
        /// `None` if it has gone back by itself.
        is_on: Option<bool>,
        /// Its markup says that it does nothing else.
        is_disclosure: bool,
    },
    /// Whether the step's text is just the keys that were struck, in a field that was empty.
    Keyed { is_keyed: bool },
    /// The step is in a cookie banner that says this.
    InBanner { text: String, is_unprompted: bool },
    /// The step's `<select>` acts as a menu: it reset itself right after the choice.
    ListWentBlank,
    /// The step's banner went away.
    BannerClosed,
    /// Something that the person entered could not be recorded.
    LostInput { text: String },
    /// The command that made this read gave its output a name.
    Named { name: String },
    /// The step's click shows the next page of the table that was read before it.
    #[serde(skip)]
    TurnsPage,
}

impl PageNotes {
    /// The latest first.
    pub(super) fn about(&self, step: &ObservedStep) -> impl Iterator<Item = &Remark> {
        let at = step.at;
        self.remarks.iter().rev().filter(move |own| own.0 == at).map(|(_, remark)| remark)
    }

    /// The state that the step with this index was for. A button that searches may open a panel
    /// too, and must be pressed even if that is open.
    pub(super) fn toggled(&self, observed: &Observed, index: usize) -> Option<bool> {
        let step = &observed.steps[index];
        let (is_on, is_disclosure) = self.about(step).find_map(|remark| match remark {
            Remark::Toggled { is_on, is_disclosure } => Some((*is_on, *is_disclosure)),
            _ => None,
        })?;
        let follows_entry = Control::of(&observed.steps[..index]).usage == Usage::Edit;
        let soon = step.at..step.at + REQUEST_TIME;
        let has_requested = (observed.writes.iter())
            .any(|write| soon.contains(&write.at) && observed.step_at(write.at) == Some(index));
        is_on.filter(|_| is_disclosure || !(follows_entry || has_requested))
    }

    /// Why the first input that is missing from the steps was not recorded.
    pub(super) fn lost_input(&self) -> Option<&str> {
        self.remarks.iter().find_map(|(_, remark)| match remark {
            Remark::LostInput { text } => Some(text.as_str()),
            _ => None,
        })
    }

    pub(super) fn output_name(&self, step: &ObservedStep) -> Option<&str> {
        self.about(step).find_map(|remark| match remark {
            Remark::Named { name } if is_name(name) => Some(name.as_str()),
            _ => None,
        })
    }

    pub(super) fn is_keyed(&self, step: &ObservedStep) -> bool {
        let latest = self.about(step).find(|remark| matches!(remark, Remark::Keyed { .. }));
        latest == Some(&Remark::Keyed { is_keyed: true })
    }
}
