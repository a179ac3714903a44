//! Takes screenshots with the secrets on the page painted over.

use std::collections::BTreeSet;
use std::time::Duration;

use base64::prelude::{BASE64_STANDARD, Engine};
use futures_util::future::try_join_all;
use regex::bytes::Regex;

use super::Found;
use crate::context::{Context, Load, Shared, World};
use crate::protocol::CdpResult;

const SCREENSHOT_TIMEOUT: Duration = Duration::from_secs(5);

impl Context {
    /// A JPEG of the current tab with `secrets` painted over, or nothing if it cannot be had safely.
    pub async fn screenshot(&self, secrets: &[Regex]) -> Option<Vec<u8>> {
        screenshot(&self.shared, None, secrets).await
    }
}

pub(crate) async fn screenshot(
    context: &Shared,
    marked: Option<&Found>,
    secrets: &[Regex],
) -> Option<Vec<u8>> {
    let (session, worlds) = {
        let state = context.state.lock();
        let tab = state.current().ok()?;
        // The page would answer no call until the navigation ends.
        state
            .main_frame()
            .filter(|frame| !matches!(frame.load, Load::Started | Load::Requested(_)))?;
        (tab.session.clone(), state.worlds_of_tab())
    };
    let capture = session.screenshot("jpeg", Some(70), None);
    let capturing = with_secrets_hidden(&worlds, marked, secrets, capture);
    let image = tokio::time::timeout(SCREENSHOT_TIMEOUT, capturing).await;
    BASE64_STANDARD.decode(image.ok()?.ok()?.data).ok()
}

/// `capture` runs only if every frame has hidden its secrets.
pub(crate) async fn with_secrets_hidden<T>(
    worlds: &[World],
    marked: Option<&Found>,
    secrets: &[Regex],
    capture: impl Future<Output = CdpResult<T>>,
) -> CdpResult<T> {
    /// Restores the page's appearance, even if the capture is cancelled.
    struct Decorated<'a>(&'a [World]);
    impl Drop for Decorated<'_> {
        fn drop(&mut self) {
            self.0.iter().for_each(|world| world.fire("undecorate", ()));
        }
    }
    let _decorated = Decorated(worlds);
    try_join_all(worlds.iter().map(|world| decorate(world, marked, secrets))).await?;
    capture.await
}

async fn decorate(world: &World, marked: Option<&Found>, secrets: &[Regex]) -> CdpResult<()> {
    // A frame is told only of the secrets that it already shows.
    let text: String =
        if secrets.is_empty() { String::new() } else { world.call("shownText", ()).await? };
    let echoes = secrets.iter().flat_map(|secret| secret.find_iter(text.as_bytes()));
    let shown: BTreeSet<_> = echoes.map(|echo| String::from_utf8_lossy(echo.as_bytes())).collect();
    let marked =
        marked.filter(|found| found.world.unique_id == world.unique_id).map(|found| found.handle);
    world.call("decorate", (marked, shown)).await
}
