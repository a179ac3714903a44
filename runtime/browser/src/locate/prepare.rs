//! Tells the page scripts what they cannot find out: frame owners, closed shadow roots and secrets.

use std::time::Duration;

use futures_util::future::join_all;
use tokio::time::Instant;

use crate::context::{Shared, World, gone};
use crate::protocol::{CdpResult, NodeRef};

/// A larger page is searched for closed shadow roots only when nothing else matches.
const SMALL_PAGE: usize = 1500;
const RESCAN_INTERVAL: Duration = Duration::from_secs(1);
/// Deeper trees are read in parts, as both the browser and serde limit nesting.
const SCAN_DEPTH: i64 = 24;

/// Returns a frame's scripts what only CDP can find out, and returns its world and child frames.
pub(crate) async fn prepare_frame(
    context: &Shared,
    frame: &str,
    is_thorough: bool,
) -> CdpResult<(World, Vec<String>)> {
    let (world, children) = {
        let state = context.state.lock();
        (state.world(frame).ok_or_else(gone)?, state.children(frame))
    };
    let adopting = join_all(children.iter().map(|child| adopt_frame(context, &world, child)));
    tokio::join!(adopting, scan_for_closed_roots(context, frame, &world, is_thorough)).1?;
    tell_secrets(context, frame, &world).await?;
    Ok((world, children))
}

/// Tells a page's scripts which element holds a frame. Across sites, only CDP knows that.
pub(crate) async fn adopt_frame(context: &Shared, parent: &World, frame: &str) -> CdpResult<()> {
    let registered_in =
        context.state.lock().frames.get(frame).and_then(|it| it.registered_in.clone());
    if registered_in.as_ref() == Some(&parent.unique_id) {
        return Ok(());
    }
    parent.call_with_node("adoptFrame", (frame,), parent.session.frame_owner(frame).await?).await?;
    context.state.lock().frames.get_mut(frame).ok_or_else(gone)?.registered_in =
        Some(parent.unique_id.clone());
    Ok(())
}

/// A site may show a secret again on a later page. Its scripts learn only the secrets entered on it.
pub(crate) async fn tell_secrets(context: &Shared, frame: &str, world: &World) -> CdpResult<()> {
    let (known, known_secrets) = {
        let state = context.state.lock();
        let origin = state
            .site_of(frame)
            .and_then(|site| url::Url::parse(&site).ok())
            .map(|url| url.origin().ascii_serialization());
        let own: Vec<_> =
            state.secrets.iter().filter(|entry| Some(&entry.origin) == origin.as_ref()).collect();
        let known_secrets = Some((world.unique_id.clone(), own.len()));
        if own.is_empty()
            || state.frames.get(frame).is_some_and(|frame| frame.known_secrets == known_secrets)
        {
            return Ok(());
        }
        let secrets: Vec<_> = own.iter().filter_map(|entry| entry.secret.clone()).collect();
        let places: Vec<_> = own.iter().flat_map(|entry| entry.places.clone()).collect();
        ((secrets, places), known_secrets)
    };
    world.call::<()>("knowSecrets", known).await?;
    context.state.lock().frames.get_mut(frame).ok_or_else(gone)?.known_secrets = known_secrets;
    Ok(())
}

async fn scan_for_closed_roots(
    context: &Shared,
    frame: &str,
    world: &World,
    is_thorough: bool,
) -> CdpResult<()> {
    let scanned = context.state.lock().frames.get(frame).and_then(|frame| frame.scanned);
    if scanned.is_some() && !is_thorough {
        return Ok(());
    }
    let size: usize = world.call("size", ()).await?;
    let is_due = match scanned {
        // A page that was too large to read at first has a size of 0 here.
        Some((before, at)) => {
            (before != size && size <= SMALL_PAGE) || before == 0 || at.elapsed() > RESCAN_INTERVAL
        }
        None => is_thorough || size <= SMALL_PAGE,
    };
    if is_due {
        adopt_closed_roots(world, world.node("root", ()).await?).await?;
    }
    if let Some(frame) =
        context.state.lock().frames.get_mut(frame).filter(|_| is_due || scanned.is_none())
    {
        frame.scanned = Some((if is_due { size } else { 0 }, Instant::now()));
    }
    Ok(())
}

/// Hands the page scripts every closed shadow root at or below a node.
pub(crate) async fn adopt_closed_roots(world: &World, below: String) -> CdpResult<()> {
    let mut unread = vec![NodeRef::Object(below)];
    while !unread.is_empty() {
        let parts = unread.drain(..).map(|node| world.session.describe_node(node, SCAN_DEPTH));
        let parts = join_all(parts).await;
        let mut nodes: Vec<_> = parts.into_iter().flatten().map(|part| part.node).collect();
        while let Some(node) = nodes.pop() {
            match node.shadow_root_type.as_deref() {
                Some("user-agent") => continue,
                Some("closed") => {
                    world.call_with_node("adoptRoot", (), node.backend_node_id).await?
                }
                _ => {}
            }
            if node.children.is_none() && node.child_node_count > Some(0) {
                unread.push(NodeRef::Backend(node.backend_node_id));
            } else {
                nodes.extend(node.children.into_iter().chain(node.shadow_roots).flatten());
            }
        }
    }
    Ok(())
}
