//! Answers a page's requests for permission beforehand, as no one may be there to see a prompt.

use chromiumoxide_cdp::cdp::browser_protocol::browser::{
    PermissionDescriptor, PermissionSetting, SetPermissionParams,
};

use crate::context::Shared;

/// A window prompts for these, and the headless shell denies them.
const DENIED: &[&str] =
    &["geolocation", "notifications", "camera", "microphone", "midi", "clipboard-read"];
/// A window grants these unasked, and the headless shell denies them.
const GRANTED: &[&str] = &["clipboard-write"];

/// The answers last as long as the context, and a saved profile does not keep them.
pub(crate) fn answer(context: &Shared) {
    // In a session with a window, the person can answer.
    if context.is_headed && context.live.is_some() {
        return;
    }
    for (names, setting) in
        [(DENIED, PermissionSetting::Denied), (GRANTED, PermissionSetting::Granted)]
    {
        for name in names {
            context.browser.fire(SetPermissionParams {
                browser_context_id: context.id.clone(),
                ..SetPermissionParams::new(PermissionDescriptor::new(*name), setting.clone())
            });
        }
    }
}
