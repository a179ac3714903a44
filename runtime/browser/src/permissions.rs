//! Denies a page what a window would prompt for, as no one may be there to see the prompt.

use chromiumoxide_cdp::cdp::browser_protocol::browser::{
    PermissionDescriptor, PermissionSetting, SetPermissionParams,
};

use crate::context::Shared;
use crate::transport::Fault;

/// The headless shell denies these by itself.
const DENIED: &[&str] =
    &["geolocation", "notifications", "camera", "microphone", "midi", "clipboard-read"];

/// The denials last as long as the context, and a saved profile does not keep them.
pub(crate) fn deny_prompts(context: &Shared) {
    // In a session with a window, the person can answer.
    if context.is_headed && context.live.is_some() {
        return;
    }
    for name in DENIED {
        context.browser.fire(setting(context, name, PermissionSetting::Denied));
    }
}

/// A window lets a page write to the clipboard, and the shell does not. While a field holds a
/// secret, neither may: a macro could press the page's Copy button, and paste the secret elsewhere.
pub(crate) fn allow_copying(
    context: &Shared,
    is_allowed: bool,
) -> impl Future<Output = Result<impl Sized + use<>, Fault>> + use<> {
    context.state.lock().is_copying_denied = !is_allowed;
    let allowed = if is_allowed { PermissionSetting::Granted } else { PermissionSetting::Denied };
    context.browser.send(setting(context, "clipboard-write", allowed))
}

fn setting(context: &Shared, name: &str, setting: PermissionSetting) -> SetPermissionParams {
    SetPermissionParams {
        browser_context_id: context.id.clone(),
        ..SetPermissionParams::new(PermissionDescriptor::new(name), setting)
    }
}
