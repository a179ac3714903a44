//! Tells the relay's [`LocalNetwork`] how public the page behind each request and WebSocket is.
//!
//! DevTools names a request's frame, which may show another page than the one that made it. So
//! the headers that a page cannot forge come first.

use std::collections::BTreeMap;
use std::time::Duration;

use url::Url;

use super::{Frame, Load, Shared, State};
use crate::interceptor::Purpose;
use crate::protocol::{Event, EventIds, FrameNavigated, SocketEvent};
use crate::relay::{LocalNetwork, Space, address_of};

/// A new page's first requests can be paused before the page is reported.
const COMMIT_TIMEOUT: Duration = Duration::from_secs(1);

/// Whether the page that made a request may reach its address.
pub(crate) async fn may_reach(
    context: &Shared,
    (method, url, headers): (&str, &Url, &BTreeMap<String, String>),
    frame: &str,
    purpose: Purpose,
) -> bool {
    let (Some(network), Some(address)) = (&context.relay.local_network, address_of(url.as_str()))
    else {
        return true;
    };
    let is_get = method == "GET";
    // As in Chromium, a link or a sign-in's redirect may take a tab anywhere.
    if is_get && purpose == Purpose::Navigation {
        return true;
    }
    let named = ["origin", "referer"].into_iter().find_map(|wanted| {
        let (_, value) = headers.iter().find(|(name, _)| name.eq_ignore_ascii_case(wanted))?;
        address_of(value).map(|_| network.space_of_page(value))
    });
    let from = match named {
        Some(space) => space,
        None if is_get => space_of_frame(context, network, frame, purpose).await,
        // A form can target another page's frame, and a beacon can outlive its page.
        None => network.most_public_page(),
    };
    network.admit(&address, from)
}

/// The most public of a frame and those around it.
async fn space_of_frame(
    context: &Shared,
    network: &LocalNetwork,
    id: &str,
    purpose: Purpose,
) -> Space {
    if purpose != Purpose::Frame {
        let is_loading = |frame: &Frame| frame.load == Load::Started;
        let has_page =
            |state: &mut State| (!state.frames.get(id).is_some_and(is_loading)).then_some(());
        let _ = context.wait_at_most(COMMIT_TIMEOUT, has_page).await;
    }
    let state = context.state.lock();
    let around = |frame: &&Frame| state.frames.get(frame.parent.as_ref()?);
    most_public(network, std::iter::successors(state.frames.get(id), around))
}

/// A worker has no frame, and so counts as any page might.
fn most_public<'a>(network: &LocalNetwork, frames: impl Iterator<Item = &'a Frame>) -> Space {
    // A blank inner frame is written by one of the others.
    let is_blank = |frame: &Frame| {
        frame.parent.is_some() && (frame.url.is_empty() || frame.url.starts_with("about:"))
    };
    let pages = frames.filter(|frame| !is_blank(frame));
    let spaces = pages.map(|frame| network.space_of_page(&frame.url));
    spaces.max().unwrap_or_else(|| network.most_public_page())
}

/// Follows the pages that are shown, and the WebSockets that they open.
pub(crate) fn apply(context: &Shared, event: &Event<'_>) -> Option<()> {
    let network = context.relay.local_network.as_ref()?;
    match event.method {
        "Page.frameNavigated" => network.note_page(&event.read::<FrameNavigated>()?.frame.url),
        "Network.webSocketCreated" => {
            let SocketEvent { request_id, url, .. } = event.read()?;
            // The event names no frame, so it may be from any that shares the session.
            let state = context.state.lock();
            let frames = state.frames.values().filter(|frame| {
                frame.world.as_ref().is_some_and(|world| world.session.id() == event.session.id())
            });
            let from = most_public(network, frames);
            network.note_socket(request_id, address_of(url?.as_str())?, from);
        }
        "Network.webSocketWillSendHandshakeRequest" | "Network.webSocketClosed" => {
            network.forget_socket(&event.read::<EventIds>()?.request_id?);
        }
        _ => {}
    }
    Some(())
}
