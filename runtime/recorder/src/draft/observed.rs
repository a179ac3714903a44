//! What a recorder saw. It holds secrets, so none of it can be printed or serialised.

use refrain_language::{Action, Dialog, Input, Request, SitePattern, Target};
use url::Url;

use super::Secrets;

/// Milliseconds on the clock that pages and the recorder share.
pub type Millis = u64;

pub struct Observed {
    /// The address at which the recording began.
    pub start: Url,
    pub steps: Vec<ObservedStep>,
    /// Every request for a page or for data, and every WebSocket message.
    pub writes: Vec<ObservedWrite>,
    /// When messages were sent that are too large to be kept in `writes`.
    pub messages: Vec<Millis>,
    /// The pages that tabs loaded.
    pub pages: Vec<(Millis, Url)>,
    /// The sites that were read from.
    pub sites: Vec<SitePattern>,
    pub uses_websocket: bool,
    pub secrets: Secrets,
}

#[derive(Clone)]
pub struct ObservedStep {
    /// When its input began.
    pub at: Millis,
    /// When its input ended: the last key, the drop, or the answer to its dialog.
    pub until: Millis,
    /// A secret is still text here, and `field` says that it is one.
    pub action: Action,
    /// Other targets for the same element, best first.
    pub spares: Vec<Target>,
    /// The same, for where a drag ends.
    pub spare_ends: Vec<Target>,
    pub field: FieldNote,
    /// The site of the frame that it acted in.
    pub site: Option<SitePattern>,
    pub dialog: Option<Dialog>,
    pub opens_tab: bool,
    /// The name of the file that it downloaded.
    pub download: Option<String>,
    /// The person asked for a gate here.
    pub is_marked: bool,
}

/// What is known of the element that a step fills or reads.
#[derive(Clone, Default, serde::Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct FieldNote {
    /// What the page calls it.
    pub name: String,
    pub is_secret: bool,
    /// It takes a password that is being chosen, and not one that signs in.
    pub is_new: bool,
    /// It is neither a password field nor a one-time-code field.
    pub is_plain: bool,
}

pub struct ObservedWrite {
    pub at: Millis,
    pub request: Request,
    /// The status, and when it came.
    pub answer: Option<(u16, Millis)>,
    /// It is a beacon, or was sent as its window closed.
    pub is_beacon: bool,
    /// It follows a redirect; for a write, one within its origin.
    pub is_hop: bool,
}

impl Observed {
    pub fn new(start: Url) -> Self {
        Self {
            start,
            steps: Vec::new(),
            writes: Vec::new(),
            messages: Vec::new(),
            pages: Vec::new(),
            sites: Vec::new(),
            uses_websocket: false,
            secrets: Secrets::default(),
        }
    }

    /// The latest step that had acted by this time.
    pub(super) fn step_at(&self, time: Millis) -> Option<usize> {
        self.steps.iter().rposition(|step| step.at <= time && !step.action.is_observation())
    }
}

impl ObservedStep {
    pub fn new(action: Action, at: Millis) -> Self {
        Self {
            at,
            until: at,
            action,
            spares: Vec::new(),
            spare_ends: Vec::new(),
            field: FieldNote::default(),
            site: None,
            dialog: None,
            opens_tab: false,
            download: None,
            is_marked: false,
        }
    }

    /// The text that it enters into a field.
    pub fn typed(&self) -> Option<&str> {
        match &self.action {
            Action::Fill { input: Input::Text(text), .. }
            | Action::Type { input: Input::Text(text), .. } => Some(text),
            _ => None,
        }
    }

    /// Whether it is input to a page, as opposed to a move between pages.
    pub(super) fn is_input(&self) -> bool {
        self.action.target().is_some() || matches!(self.action, Action::Press { .. })
    }
}

/// An action's own target, and where it ends if it is a drag.
pub(super) fn targets_of<T>(
    action: &mut Action<T>,
) -> (Option<&mut Target<T>>, Option<&mut Target<T>>) {
    match action {
        Action::Drag { target, to } => (Some(target), Some(to)),
        other => (other.target_mut(), None),
    }
}
