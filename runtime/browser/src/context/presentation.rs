//! Shows a site the language, time zone, size and identity that a macro was recorded with.

use refrain_language::{Error, Presentation, Result};

use crate::protocol::{CdpError, CdpSession};

/// For a tab or a frame that is still paused.
pub(crate) fn apply(presentation: &Presentation, session: &CdpSession, is_tab: bool) {
    let Presentation { languages, timezone, viewport, agent, .. } = presentation;
    if agent.is_some() || !languages.is_empty() {
        session.set_user_agent(agent.as_deref(), languages);
    }
    languages.first().into_iter().for_each(|first| session.set_locale(first));
    timezone.iter().for_each(|zone| drop(session.set_timezone(zone)));
    if let Some(size) = viewport.filter(|_| is_tab) {
        drop(session.set_viewport(size, 0.0, false));
    }
}

/// Only the browser knows the zones, and a date in the wrong one would go unnoticed.
pub(crate) async fn check_timezone(presentation: &Presentation, tab: &CdpSession) -> Result<()> {
    let Some(zone) = &presentation.timezone else { return Ok(()) };
    match tab.set_timezone(zone).await {
        Err(CdpError::Refused(_)) => Err(Error::input(format!("there is no time zone `{zone}`"))
            .hint("Write `browser.timezone` as in `Europe/Oslo`.")),
        other => Ok(other.map(drop)?),
    }
}
