//! Denies a page what a window would prompt for, as no one may be there to see the prompt.

use refrain_language::{Code, Error, Result};

use super::{Context, Shared};
use crate::protocol::Ack;

/// The headless shell denies these by itself.
const DENIED: &[&str] =
    &["geolocation", "notifications", "camera", "microphone", "midi", "clipboard-read"];

/// The denials last as long as the context, and a saved profile does not keep them.
pub(crate) fn deny_prompts(context: &Shared) {
    // In a session with a window, the person can answer.
    if context.is_shared_with_person() {
        return;
    }
    for name in DENIED {
        drop(context.browser.set_permission(context.id.as_deref(), name, false));
    }
}

/// A window lets a page write to the clipboard, and the shell does not. While a field holds a
/// secret, neither may: a macro could press the page's Copy button, and paste the secret elsewhere.
pub(crate) fn allow_copying(context: &Shared, is_allowed: bool) -> Ack {
    context.state.lock().is_copying_denied = !is_allowed;
    context.browser.set_permission(context.id.as_deref(), "clipboard-write", is_allowed)
}

impl Context {
    /// Empties the clipboard, which all contexts of a browser share. Call it while the tab is blank.
    /// With a window it does nothing, as the clipboard is then the person's.
    pub async fn clear_clipboard(&self) -> Result<()> {
        if self.shared.is_headed {
            return Ok(());
        }
        let script = include_str!("../page/main_world/clear_clipboard.js");
        let copied = self.shared.tab()?.evaluate_with_gesture(script).await?.result.value;
        let failed = || Error::new(Code::Browser, "the browser did not empty its clipboard");
        copied.filter(|copied| *copied == true).map(drop).ok_or_else(failed)
    }
}
