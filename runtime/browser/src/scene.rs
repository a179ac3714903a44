//! What the live page shows a person at a gate: its facts, and a screenshot.

use std::collections::BTreeSet;
use std::time::Duration;

use base64::prelude::{BASE64_STANDARD, Engine};
use chromiumoxide_cdp::cdp::browser_protocol::page::{
    CaptureScreenshotFormat, CaptureScreenshotParams,
};
use futures_util::future::try_join_all;
use regex::bytes::Regex;
use serde::{Deserialize, Serialize};

use crate::Context;
use crate::context::Shared;
use crate::locate::Found;
use crate::state::Load;
use crate::transport::Fault;
use crate::world::World;

const SCREENSHOT_TIMEOUT: Duration = Duration::from_secs(5);

/// The element that a step will act on, with its row or form.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Scene {
    pub element: String,
    /// A few words on what it is about: its row, its dialog or the heading above it.
    pub record: String,
    /// The text of its row, form or panel.
    pub context: String,
    pub fields: Vec<SceneField>,
    /// How many fields were left out.
    #[serde(alias = "moreFields")]
    pub more_fields: usize,
    /// Changes with the parts that were cut short.
    pub digest: u32,
    /// The text of the step's `show`.
    pub shown: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct SceneField {
    pub label: String,
    pub value: String,
    #[serde(alias = "isHidden")]
    pub is_hidden: bool,
    /// Input has gone into it, where other fields hold what the page put there.
    #[serde(default, alias = "isEdited")]
    pub is_edited: bool,
}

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
            .frames
            .get(&tab.id)
            .filter(|frame| !matches!(frame.load, Load::Started | Load::Requested(_)))?;
        (tab.session.clone(), state.worlds_of_tab())
    };
    let capture = CaptureScreenshotParams {
        format: Some(CaptureScreenshotFormat::Jpeg),
        quality: Some(70),
        ..Default::default()
    };
    let capturing =
        with_secrets_hidden(&worlds, marked, secrets, async { session.send(capture).await });
    let image = tokio::time::timeout(SCREENSHOT_TIMEOUT, capturing).await;
    BASE64_STANDARD.decode(String::from(image.ok()?.ok()?.data)).ok()
}

/// `capture` runs only if every frame has hidden its secrets.
pub(crate) async fn with_secrets_hidden<T>(
    worlds: &[World],
    marked: Option<&Found>,
    secrets: &[Regex],
    capture: impl Future<Output = Result<T, Fault>>,
) -> Result<T, Fault> {
    /// The page gets its looks back even if the capture is given up.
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

async fn decorate(world: &World, marked: Option<&Found>, secrets: &[Regex]) -> Result<(), Fault> {
    // A frame is told only of the secrets that it already shows.
    let text: String =
        if secrets.is_empty() { String::new() } else { world.call("shownText", ()).await? };
    let echoes = secrets.iter().flat_map(|secret| secret.find_iter(text.as_bytes()));
    let shown: BTreeSet<_> = echoes.map(|echo| String::from_utf8_lossy(echo.as_bytes())).collect();
    let marked =
        marked.filter(|found| found.world.unique_id == world.unique_id).map(|found| found.handle);
    world.call("decorate", (marked, shown)).await
}
