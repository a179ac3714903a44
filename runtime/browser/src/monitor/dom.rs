//! Snapshots of the DOM of a tab and its frames.

use futures_util::FutureExt;
use futures_util::future::join_all;
use serde::Deserialize;
use serde_json::value::RawValue;

use super::{Monitor, Monitored, PAGE_TIMEOUT, now_ms, responsive_tab};
use crate::context::{Context, Shared, World};
use crate::locate::prepare_frame;

#[non_exhaustive]
pub struct DomSnapshot {
    pub at_ms: f64,
    pub tab: String,
    /// Each with its id. The main frame's is the tab's.
    pub frames: Vec<(String, FrameSnapshot)>,
}

#[derive(Deserialize)]
#[non_exhaustive]
pub struct FrameSnapshot {
    pub url: String,
    pub doctype: Option<String>,
    pub viewport: (u32, u32),
    /// A JSON list in document order: a text, `[name, attributes]` for an element's start, or 0
    /// for its end.
    pub tokens: Box<RawValue>,
}

impl Context {
    /// The current tab's DOM, without what its secret fields hold. It needs a [`Monitor`].
    pub async fn dom_snapshot(&self) -> Option<DomSnapshot> {
        let context = &*self.shared;
        let (tab, frames) = {
            let state = context.state.lock();
            (responsive_tab(&state)?, state.frames_of_tab())
        };
        let reads = frames.into_iter().map(|frame| async move {
            let reading = async {
                // A new page must first learn which of its fields took a secret.
                let (world, _) = prepare_frame(context, &frame, false).await.ok()?;
                read_frame(frame, world, None).await
            };
            tokio::time::timeout(PAGE_TIMEOUT, reading).await.ok()?
        });
        let frames = join_all(reads).await.into_iter().flatten().collect();
        Some(DomSnapshot { at_ms: now_ms(), tab, frames })
    }
}

impl Monitor {
    /// The search for the element has prepared the frames.
    pub(super) fn report_input(
        &self,
        context: &Shared,
        own: &World,
        element: (&'static str, usize),
    ) -> Option<()> {
        let (tab, reads) = {
            let state = context.state.lock();
            let reads = state.frames_of_tab().into_iter().filter_map(|frame| {
                let world = state.world(&frame)?;
                let target = (world.unique_id == own.unique_id).then_some(element);
                Some(read_frame(frame, world, target))
            });
            (responsive_tab(&state)?, reads.collect::<Vec<_>>())
        };
        let (monitor, at_ms) = (self.clone(), now_ms());
        let mut reporting = Box::pin(async move {
            let reads = reads.into_iter().map(|read| tokio::time::timeout(PAGE_TIMEOUT, read));
            let frames = join_all(reads).await.into_iter().flatten().flatten().collect();
            (monitor.0.report)(Monitored::Input(DomSnapshot { at_ms, tab, frames }));
        });
        // The first poll sends the calls, so that they go ahead of the input and do not delay it.
        if reporting.as_mut().now_or_never().is_none() {
            self.0.reads.spawn(reporting);
        }
        Some(())
    }
}

async fn read_frame(
    frame: String,
    world: World,
    target: Option<(&'static str, usize)>,
) -> Option<(String, FrameSnapshot)> {
    let snapshot: Option<FrameSnapshot> = world.call("domSnapshot", (target,)).await.ok()?;
    Some((frame, snapshot?))
}
