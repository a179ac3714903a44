//! The parameters of events, with only the fields that we use.
//!
//! The generated types reject a whole event for one value that a newer browser has added.

use std::collections::BTreeMap;

use base64::prelude::{BASE64_STANDARD, Engine};
use chromiumoxide_cdp::cdp::browser_protocol::fetch::HeaderEntry;
use refrain_language::Body;
use serde::Deserialize;
use url::Url;

use super::DragData;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Attached {
    pub session_id: String,
    pub target_info: TargetInfo,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct TargetInfo {
    pub target_id: String,
    #[serde(rename = "type")]
    pub kind: String,
    #[serde(default)]
    pub url: String,
    pub browser_context_id: Option<String>,
    pub opener_id: Option<String>,
    pub opener_frame_id: Option<String>,
}

impl TargetInfo {
    pub fn has_document(&self) -> bool {
        matches!(self.kind.as_str(), "page" | "iframe")
    }
}

/// The ids that say what an event is about.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct EventIds {
    pub session_id: Option<String>,
    pub frame_id: Option<String>,
    /// Of a download.
    pub guid: Option<String>,
    pub request_id: Option<String>,
}

/// Most `Page` events. Each has only some of the fields.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct FrameEvent {
    pub frame_id: String,
    pub parent_frame_id: Option<String>,
    pub reason: String,
    pub disposition: String,
    pub url: String,
    pub navigation_type: String,
    pub backend_node_id: Option<i64>,
}

#[derive(Deserialize)]
pub(crate) struct FrameNavigated {
    pub frame: NavigatedFrame,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct NavigatedFrame {
    pub id: String,
    pub parent_id: Option<String>,
    pub url: String,
    pub url_fragment: Option<String>,
    pub unreachable_url: Option<String>,
    pub security_origin: String,
}

/// `Page.javascriptDialogOpening` and `Page.javascriptDialogClosed`.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct DialogEvent {
    #[serde(rename = "type")]
    pub kind: String,
    pub message: String,
    pub default_prompt: Option<String>,
    pub result: bool,
    pub user_input: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct ScreencastFrame {
    pub data: String,
    pub session_id: i64,
}

#[derive(Deserialize)]
pub(crate) struct DragIntercepted {
    pub data: DragData,
}

/// `Browser.downloadWillBegin` and `Browser.downloadProgress`.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct DownloadEvent {
    pub guid: String,
    pub frame_id: Option<String>,
    pub suggested_filename: Option<String>,
    pub state: Option<String>,
}

#[derive(Deserialize)]
pub(crate) struct WorldCreated {
    pub context: WorldDescription,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct WorldDescription {
    pub id: i64,
    pub name: String,
    pub unique_id: String,
    pub aux_data: EventIds,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct WorldDestroyed {
    pub execution_context_unique_id: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct BindingCalled {
    pub name: String,
    pub payload: String,
    pub execution_context_id: i64,
}

/// The `Network.webSocket*` events.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct SocketEvent {
    pub request_id: String,
    pub url: Option<Url>,
    pub response: SocketFrame,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct SocketFrame {
    pub opcode: u8,
    pub payload_data: String,
}

/// A `Network` event about a request. `M` is how much of the request and response to read.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct RequestEvent<M: Default> {
    pub request_id: String,
    pub frame_id: Option<String>,
    pub timestamp: f64,
    #[serde(rename = "type")]
    pub kind: String,
    pub request: Option<M>,
    #[serde(alias = "redirectResponse")]
    pub response: Option<M>,
    pub error_text: Option<String>,
}

/// A request or a response, without its headers and body.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct HttpSummary {
    pub url: String,
    pub method: String,
    pub status: u16,
    pub protocol: String,
}

/// A request or a response.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct HttpMessage {
    pub url: String,
    pub method: String,
    pub headers: BTreeMap<String, String>,
    pub post_data: Option<String>,
    pub has_post_data: bool,
    pub status: u16,
    pub status_text: String,
    pub mime_type: String,
}

/// A request's first pause, before it is sent, or its second, with the response or error.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct RequestPaused {
    pub request_id: String,
    pub request: RawRequest,
    pub frame_id: String,
    pub resource_type: String,
    pub network_id: Option<String>,
    pub redirected_request_id: Option<String>,
    pub response_error_reason: Option<String>,
    pub response_status_code: Option<u16>,
    #[serde(default)]
    pub response_headers: Vec<HeaderEntry>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct RawRequest {
    pub url: Url,
    pub method: String,
    pub headers: BTreeMap<String, String>,
    #[serde(default)]
    has_post_data: bool,
    #[serde(default)]
    post_data_entries: Vec<BodyPart>,
}

#[derive(Deserialize)]
struct BodyPart {
    bytes: Option<String>,
}

impl RawRequest {
    pub fn take_body(&mut self) -> Body {
        let mut body = Body {
            bytes: Vec::new(),
            is_partial: self.has_post_data && self.post_data_entries.is_empty(),
        };
        for part in self.post_data_entries.drain(..) {
            body.is_partial |= part
                .bytes
                .is_none_or(|bytes| BASE64_STANDARD.decode_vec(bytes, &mut body.bytes).is_err());
        }
        body
    }
}
