//! Commands for a page: its scripts, navigation, dialogs and pictures.

use chromiumoxide_cdp::cdp::browser_protocol::page;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::transport::Reply;
use super::{Ack, CdpResult, CdpSession};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Navigation {
    /// `None` within a document.
    pub loader_id: Option<String>,
    pub error_text: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct History {
    pub current_index: i64,
    entries: Vec<HistoryEntry>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct HistoryEntry {
    pub id: i64,
    pub url: String,
    pub transition_type: String,
}

impl History {
    /// The entry that is `offset` places after the current one.
    pub fn entry(&self, offset: i64) -> Option<&HistoryEntry> {
        self.entries.get(usize::try_from(self.current_index + offset).ok()?)
    }
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Rect {
    x: f64,
    y: f64,
    width: f64,
    height: f64,
}

#[derive(Deserialize)]
pub(crate) struct Base64File {
    pub data: String,
}

impl CdpSession {
    pub fn enable_page(&self) {
        self.fire(page::EnableParams::default());
    }

    /// Reports file choosers even when they are not intercepted.
    pub fn report_file_choosers(&self) {
        self.fire(page::EnableParams { enable_file_chooser_opened_event: Some(true) });
    }

    pub fn intercept_file_choosers(&self, is_on: bool) {
        self.fire(page::SetInterceptFileChooserDialogParams::new(is_on));
    }

    /// Runs a script now and in each new document, in the named world or else the page's own.
    pub fn add_script(&self, source: &str, world: Option<&str>) {
        self.fire(page::AddScriptToEvaluateOnNewDocumentParams {
            world_name: world.map(str::to_owned),
            run_immediately: Some(true),
            ..page::AddScriptToEvaluateOnNewDocumentParams::new(source)
        });
    }

    pub fn frame_tree(&self) -> Reply<Value> {
        self.send(page::GetFrameTreeParams::default())
    }

    pub fn navigate(&self, url: &str) -> Reply<Navigation> {
        self.send(page::NavigateParams::new(url))
    }

    pub fn reload(&self) {
        self.fire(page::ReloadParams::default());
    }

    pub fn history(&self) -> Reply<History> {
        self.send(page::GetNavigationHistoryParams::default())
    }

    pub fn go_to_history_entry(&self, entry: &HistoryEntry) {
        self.fire(page::NavigateToHistoryEntryParams::new(entry.id));
    }

    pub fn bring_to_front(&self) {
        self.fire(page::BringToFrontParams::default());
    }

    pub fn handle_dialog(&self, accept: bool, prompt_text: Option<String>) -> Ack {
        self.send(page::HandleJavaScriptDialogParams { accept, prompt_text })
    }

    /// `clip` is an area, its scale, and whether it reaches beyond the viewport.
    pub async fn screenshot(
        &self,
        format: &str,
        quality: Option<i64>,
        clip: Option<(Rect, f64, bool)>,
    ) -> CdpResult<Base64File> {
        let capture = page::CaptureScreenshotParams {
            format: format.parse().ok(),
            quality,
            clip: clip.map(|(Rect { x, y, width, height }, scale, _)| {
                let (width, height) = (width.max(1.0), height.max(1.0));
                page::Viewport { x, y, width, height, scale }
            }),
            capture_beyond_viewport: clip.map(|(.., is_beyond)| is_beyond),
            ..Default::default()
        };
        self.send(capture).await
    }

    pub async fn print_to_pdf(&self) -> CdpResult<Base64File> {
        self.send(page::PrintToPdfParams::default()).await
    }

    pub fn start_screencast(&self, longest_side: i64) {
        self.fire(page::StartScreencastParams {
            format: Some(page::StartScreencastFormat::Jpeg),
            quality: Some(70),
            max_width: Some(longest_side),
            max_height: Some(longest_side),
            every_nth_frame: None,
        });
    }

    pub fn acknowledge_screencast_frame(&self, number: i64) {
        self.fire(page::ScreencastFrameAckParams::new(number));
    }

    pub fn stop_screencast(&self) {
        self.fire(page::StopScreencastParams::default());
    }
}
