//! Denies a page what a window would prompt for, as no one may be there to see the prompt.

use super::Shared;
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
