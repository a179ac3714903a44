//! The Chrome DevTools Protocol (CDP): the connection, its commands and its events.
//!
//! Each command is a method of [`CdpSession`]. One that is not `async` is sent at once, so its
//! caller can queue several before it awaits a reply. Only this layer names the generated types.

mod emulation;
mod events;
mod input;
mod network;
mod page;
mod remote;
mod runtime;
mod target;
mod transport;

// The only generated types that higher layers hold. They store them and hand them back.
pub(crate) use chromiumoxide_cdp::cdp::browser_protocol::input::DragData;
pub(crate) use chromiumoxide_cdp::cdp::browser_protocol::network::CookieParam;

pub(crate) use events::{
    Attached, BindingCalled, DialogEvent, DownloadEvent, DragIntercepted, EventIds, FrameEvent,
    FrameNavigated, HttpMessage, HttpSummary, NavigatedFrame, RequestEvent, RequestPaused,
    ScreencastFrame, SocketEvent, TargetInfo, WorldCreated, WorldDescription, WorldDestroyed,
};
pub(crate) use input::{DragPhase, MouseEvent, Point, Press, drag_data, modifier_mask};
pub(crate) use network::{Headers, cookie_param};
pub(crate) use page::{Base64File, History, Rect};
pub(crate) use remote::connect_remote;
pub(crate) use runtime::{Evaluated, NodeRef, RemoteObject};
pub(crate) use transport::{Ack, CdpError, CdpResult, CdpSession, Event, EventHandler};
