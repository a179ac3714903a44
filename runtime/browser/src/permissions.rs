//! Denies a page what a window would prompt for, as no one may be there to see the prompt.

use chromiumoxide_cdp::cdp::browser_protocol::browser::{
    PermissionDescriptor, PermissionSetting, SetPermissionParams,
};

use crate::context::Shared;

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
        context.browser.fire(SetPermissionParams {
            browser_context_id: context.id.clone(),
            ..SetPermissionParams::new(PermissionDescriptor::new(*name), PermissionSetting::Denied)
        });
    }
}
