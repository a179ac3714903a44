//! What a browser session can do beyond a macro's actions. These have no WIT function.

use serde::{Deserialize, Serialize};

use crate::session::storage::{Cookie, StorageState};
use crate::{Dialog, Target};

#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Operation {
    /// Gives a list of [`snapshot::Node`](crate::session::snapshot::Node).
    Snapshot {
        target: Option<Target>,
        has_boxes: bool,
    },
    /// Gives the `scene` around the element, and whether it `is_secret`.
    Describe {
        target: Target,
    },
    /// Gives the targets that find the element alone, best first.
    Name {
        target: Target,
    },
    /// Gives the picture as the step's file.
    Picture(Picture),
    Pdf,
    Highlight {
        target: Target,
        style: Option<String>,
    },
    Unhighlight {
        target: Option<Target>,
    },
    /// Gives the result as JSON text, or nothing for `undefined`.
    Evaluate {
        script: String,
        target: Option<Target>,
    },

    Click {
        target: Target,
        button: Button,
        count: u8,
        modifiers: Vec<String>,
    },
    /// `data` holds media types with their values.
    Drop {
        target: Target,
        files: Vec<String>,
        data: Vec<(String, String)>,
    },
    /// Strikes keys wherever the focus is.
    TypeKeys {
        text: String,
    },
    Key {
        key: String,
        is_down: bool,
    },
    MouseMove {
        x: f64,
        y: f64,
    },
    MouseButton {
        button: Button,
        is_down: bool,
    },
    Wheel {
        x: f64,
        y: f64,
    },
    AnswerDialog(Dialog),
    /// With no files, it cancels the chooser.
    ChooseFiles {
        files: Vec<String>,
    },

    OpenTab,
    /// Counts from 0. `None` is the current tab.
    CloseTab {
        index: Option<usize>,
    },
    /// Waits for all that the tab has begun.
    Settle,

    /// Gives a list of [`Cookie`].
    Cookies,
    /// An empty domain is that of the page.
    SetCookie(Cookie),
    /// `None` deletes them all.
    DeleteCookies {
        name: Option<String>,
    },
    /// Gives the keys and values, as pairs.
    ReadStorage {
        area: Area,
    },
    /// With no value it removes the key, and with no key all of them.
    WriteStorage {
        area: Area,
        key: Option<String>,
        value: Option<String>,
    },
    /// Gives a [`StorageState`].
    SaveState,
    LoadState(StorageState),

    /// `feature` is a CSS media feature, or `media` for the type. `None` clears it.
    Emulate {
        feature: String,
        value: Option<String>,
    },
    SetOffline(bool),
    /// Gives a list of [`ConsoleMessage`].
    Console {
        clears: bool,
    },
    /// Gives a list of [`Exchange`].
    Requests {
        clears: bool,
    },
    /// Gives the body as text or, if it is none, as the step's file.
    ResponseBody {
        number: usize,
    },
    AddRoute(Route),
    /// Gives how many there were. `None` removes them all.
    RemoveRoutes {
        pattern: Option<String>,
    },
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Button {
    #[default]
    Left,
    Middle,
    Right,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum Area {
    LocalStorage,
    SessionStorage,
}

#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Picture {
    pub target: Option<Target>,
    /// `png`, `jpeg` or `webp`.
    pub format: String,
    pub is_full_page: bool,
    /// In the device's pixels, and not those of CSS.
    pub is_sharp: bool,
    /// The refs to draw beside their elements.
    pub labels: Vec<String>,
}

/// Answers the requests whose address fits a glob or, with no status and no body, changes their headers.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Route {
    pub pattern: String,
    pub status: Option<u16>,
    pub body: Option<String>,
    pub content_type: Option<String>,
    pub added_headers: Vec<(String, String)>,
    pub removed_headers: Vec<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct ConsoleMessage {
    /// The console's method, such as `log` or `error`.
    pub level: String,
    pub text: String,
    /// `URL:LINE`, where it is known.
    pub place: String,
}

/// A request, and as much of its response as has come.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Exchange {
    /// Counts from 1.
    pub number: usize,
    pub method: String,
    pub url: String,
    /// What asked for it, such as `document`, `fetch` or `image`.
    pub kind: String,
    pub request_headers: Vec<(String, String)>,
    pub request_body: Option<String>,
    pub status: Option<u16>,
    pub status_text: String,
    pub media_type: String,
    pub response_headers: Vec<(String, String)>,
    pub failure: Option<String>,
    pub milliseconds: Option<u64>,
}

impl Operation {
    /// Its name in a journal, which holds none of its data.
    pub fn name(&self) -> &'static str {
        match self {
            Self::Snapshot { .. } => "snapshot",
            Self::Describe { .. } => "describe",
            Self::Name { .. } => "generate-locator",
            Self::Picture(_) => "screenshot",
            Self::Pdf => "pdf",
            Self::Highlight { .. } | Self::Unhighlight { .. } => "highlight",
            Self::Evaluate { .. } => "eval",
            Self::Click { .. } => "click",
            Self::Drop { .. } => "drop",
            Self::TypeKeys { .. } => "type",
            Self::Key { is_down: true, .. } => "keydown",
            Self::Key { .. } => "keyup",
            Self::MouseMove { .. } => "mousemove",
            Self::MouseButton { is_down: true, .. } => "mousedown",
            Self::MouseButton { .. } => "mouseup",
            Self::Wheel { .. } => "mousewheel",
            Self::AnswerDialog(Dialog::Accept(_)) => "dialog-accept",
            Self::AnswerDialog(Dialog::Dismiss) => "dialog-dismiss",
            Self::ChooseFiles { .. } => "upload",
            Self::OpenTab => "tab-new",
            Self::CloseTab { .. } => "tab-close",
            Self::Settle => "wait",
            Self::Cookies => "cookie-list",
            Self::SetCookie(_) => "cookie-set",
            Self::DeleteCookies { .. } => "cookie-delete",
            Self::ReadStorage { .. } => "storage-list",
            Self::WriteStorage { .. } => "storage-set",
            Self::SaveState => "state-save",
            Self::LoadState(_) => "state-load",
            Self::Emulate { .. } => "emulate",
            Self::SetOffline(_) => "network-state-set",
            Self::Console { .. } => "console",
            Self::Requests { .. } => "requests",
            Self::ResponseBody { .. } => "response-body",
            Self::AddRoute(_) => "route",
            Self::RemoveRoutes { .. } => "unroute",
        }
    }

    pub fn target(&self) -> Option<&Target> {
        match self {
            Self::Describe { target }
            | Self::Name { target }
            | Self::Highlight { target, .. }
            | Self::Click { target, .. }
            | Self::Drop { target, .. } => Some(target),
            Self::Snapshot { target, .. }
            | Self::Picture(Picture { target, .. })
            | Self::Unhighlight { target }
            | Self::Evaluate { target, .. } => target.as_ref(),
            _ => None,
        }
    }

    /// Whether it is raw input, with no element that a flow could name.
    pub fn is_raw_input(&self) -> bool {
        matches!(
            self,
            Self::TypeKeys { .. }
                | Self::Key { .. }
                | Self::MouseMove { .. }
                | Self::MouseButton { .. }
                | Self::Wheel { .. }
        )
    }

    /// Whether the page has nothing to react to.
    pub fn is_observation(&self) -> bool {
        matches!(
            self,
            Self::Snapshot { .. }
                | Self::Describe { .. }
                | Self::Name { .. }
                | Self::Picture(_)
                | Self::Pdf
                | Self::Highlight { .. }
                | Self::Unhighlight { .. }
                | Self::Cookies
                | Self::ReadStorage { .. }
                | Self::SaveState
                | Self::Console { .. }
                | Self::Requests { .. }
                | Self::ResponseBody { .. }
        )
    }
}

impl ConsoleMessage {
    /// From 0 for an error to 3 for debugging.
    pub fn severity(level: &str) -> u8 {
        match level {
            "error" | "assert" => 0,
            "warning" => 1,
            "log" | "info" | "count" | "dir" | "dirxml" | "table" | "timeEnd" => 2,
            _ => 3,
        }
    }
}
