//! What the page scripts report about an element and its surroundings.

use refrain_language::{Code, Error, Result};
use serde::{Deserialize, Serialize};

use super::{Attempt, RetryReason};

/// What a step needs to know about an element before it acts on it.
#[derive(Clone, Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Element {
    /// The origin of its frame.
    pub origin: String,
    pub description: String,
    /// A password or one-time-code field.
    pub is_meant_for_secrets: bool,
    /// The fields that it would submit whose input was lost when the run resumed.
    pub lost_input: Vec<String>,
    pub(crate) is_disabled: bool,
    pub(crate) why_not_editable: Option<String>,
    /// Its value must never be read out of the page.
    pub(crate) is_confidential: bool,
    pub(crate) holds_secret: bool,
    /// A secret was entered into this very field.
    pub(crate) took_secret: bool,
    /// The focus is inside it, on a field that holds a secret.
    pub(crate) keys_reach_secret: bool,
    pub(crate) is_set_by_value: bool,
    /// If it is the first of several one-character boxes for a code, how many there are.
    pub(crate) code_length: Option<usize>,
    pub(crate) is_rich_text: bool,
    pub(crate) has_edit_context: bool,
    /// Another field has the focus, and has not fired its `change` event yet.
    pub(crate) follows_edit: bool,
    pub(crate) is_file_input: bool,
    pub(crate) is_select: bool,
    /// It is an option of a list that the browser itself draws, where no pointer can reach it.
    pub(crate) is_in_drop_down: bool,
    pub(crate) is_download_link: bool,
    pub(crate) checked: Option<bool>,
    /// On a new page that may not be ready: how many nodes, from it upwards, to check for a click listener.
    pub(crate) awaits_listener: usize,
}

impl Element {
    pub(crate) fn error(&self, code: Code, problem: &str) -> Error {
        Error::new(code, format!("{} {problem}", self.description))
    }

    pub(crate) fn not_yet(&self, problem: &str) -> RetryReason {
        let error = self.error(Code::NotActionable, problem);
        RetryReason::NotYet(if problem.starts_with("is covered") {
            error.hint("Add a step that closes what covers it.")
        } else {
            error
        })
    }

    pub(crate) fn require_enabled(&self) -> Attempt {
        if self.is_disabled { Err(self.not_yet("is disabled")) } else { Ok(()) }
    }

    pub(crate) fn refuse_keys(&self) -> Result<()> {
        self.refuse_if(self.holds_secret || self.keys_reach_secret, "edit or copy")
    }

    pub(crate) fn refuse_secret(&self, verb: &str) -> Result<()> {
        self.refuse_if(self.holds_secret, verb)
    }

    pub(crate) fn refuse_if(&self, holds_secret: bool, verb: &str) -> Result<()> {
        let problem = format!("holds a secret, so a macro may not {verb} it");
        if holds_secret { Err(self.error(Code::Sandbox, &problem)) } else { Ok(()) }
    }
}

/// The element that a step will act on, with its row or form.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct ElementContext {
    pub element: String,
    /// A few words on what it is about: its row, its dialog or the heading above it.
    pub record: String,
    /// The text of its row, form or panel.
    pub context: String,
    pub fields: Vec<FormField>,
    /// How many fields were left out.
    #[serde(alias = "moreFields")]
    pub more_fields: usize,
    /// A hash that also covers the text that was truncated.
    pub digest: u32,
    /// The text of the step's `show`.
    pub shown: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct FormField {
    pub label: String,
    pub value: String,
    #[serde(alias = "isHidden")]
    pub is_hidden: bool,
    /// It has been edited. Other fields still hold what the page put there.
    #[serde(default, alias = "isEdited")]
    pub is_edited: bool,
}
