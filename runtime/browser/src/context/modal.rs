//! What blocks a page until a command deals with it: dialogs, file choosers and held navigations.

use super::{Context, State};
use crate::protocol::CdpSession;

/// What must be dealt with before the page takes more input.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Modal {
    Dialog {
        kind: String,
        message: String,
    },
    FileChooser,
    /// The tab's navigation waits for the interceptor.
    HeldNavigation,
}

pub(crate) struct OpenDialog {
    pub session: CdpSession,
    pub kind: String,
    pub message: String,
    pub default_prompt: Option<String>,
}

impl State {
    pub fn modals(&self) -> Vec<Modal> {
        let dialogs = self.dialogs.iter().map(|dialog| Modal::Dialog {
            kind: dialog.kind.clone(),
            message: dialog.message.clone(),
        });
        let held = self.main_frame().filter(|frame| frame.holds > 0).map(|_| Modal::HeldNavigation);
        dialogs.chain(held).chain(self.chooser.as_ref().map(|_| Modal::FileChooser)).collect()
    }

    /// Whether the page is blocked, so that it would not reply to a call.
    pub fn is_stalled(&self) -> bool {
        self.modals().iter().any(|modal| *modal != Modal::FileChooser)
    }
}

impl Context {
    pub fn modals(&self) -> Vec<Modal> {
        self.shared.state.lock().modals()
    }
}
