//! Shows a site the language, time zone, size and identity that a macro was recorded with.

use chromiumoxide_cdp::cdp::browser_protocol::emulation::{
    SetDeviceMetricsOverrideParams, SetLocaleOverrideParams, SetTimezoneOverrideParams,
    SetUserAgentOverrideParams, UserAgentBrandVersion, UserAgentMetadata,
};
use refrain_language::{Error, Presentation, Result};

use crate::transport::{Fault, Session};

/// For a tab or a frame that is still paused.
pub(crate) fn apply(presentation: &Presentation, session: &Session, is_tab: bool) {
    let Presentation { languages, timezone, viewport, agent, .. } = presentation;
    if agent.is_some() || !languages.is_empty() {
        session.fire(SetUserAgentOverrideParams {
            accept_language: Some(languages.join(",")).filter(|tags| !tags.is_empty()),
            user_agent_metadata: agent.as_deref().and_then(client_hints),
            platform: agent.as_deref().map(|agent| platform_of(agent).1.to_owned()),
            // An empty one leaves the browser's own.
            ..SetUserAgentOverrideParams::new(agent.clone().unwrap_or_default())
        });
    }
    if let Some(first) = languages.first() {
        session.fire(SetLocaleOverrideParams { locale: Some(first.replace('-', "_")) });
    }
    timezone.iter().for_each(|zone| session.fire(SetTimezoneOverrideParams::new(zone)));
    if let Some((width, height)) = viewport.filter(|_| is_tab) {
        session.fire(SetDeviceMetricsOverrideParams::new(width, height, 0, false));
    }
}

/// Only the browser knows the zones, and a date in the wrong one would go unnoticed.
pub(crate) async fn check_timezone(presentation: &Presentation, tab: &Session) -> Result<()> {
    let Some(zone) = &presentation.timezone else { return Ok(()) };
    match tab.send(SetTimezoneOverrideParams::new(zone)).await {
        Err(Fault::Refused(_)) => Err(Error::input(format!("there is no time zone `{zone}`"))
            .hint("Write `browser.timezone` as in `Europe/Oslo`.")),
        other => Ok(other.map(drop)?),
    }
}

/// The system's name in client hints, and in `navigator.platform`.
fn platform_of(agent: &str) -> (&'static str, &'static str) {
    let known = [
        ("Windows", ("Windows", "Win32")),
        ("Macintosh", ("macOS", "MacIntel")),
        ("Android", ("Android", "Linux armv81")),
    ];
    let found = known.into_iter().find(|(word, _)| agent.contains(word));
    found.map_or(("Linux", "Linux x86_64"), |(_, names)| names)
}

/// Without these, a browser with another agent sends no `Sec-CH-UA` at all.
fn client_hints(agent: &str) -> Option<UserAgentMetadata> {
    let version = agent.split_once("Chrome/")?.1.split('.').next()?;
    let brands = [("Chromium", version), ("Not A Brand", "99")];
    UserAgentMetadata::builder()
        .brands(brands.map(|(brand, version)| UserAgentBrandVersion::new(brand, version)))
        .platform(platform_of(agent).0)
        .platform_version("")
        .architecture("")
        .model("")
        .mobile(agent.contains("Mobile"))
        .build()
        .ok()
}
