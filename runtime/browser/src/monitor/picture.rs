//! Pictures that no step has to wait for.
//!
//! The page may change while one is taken. So its secrets are covered first, and the picture is
//! discarded unless the same pages, with no other secret, are there afterwards.

use std::collections::BTreeSet;
use std::sync::Arc;

use base64::prelude::{BASE64_STANDARD, Engine};
use futures_util::future::{join_all, try_join_all};
use regex::bytes::Regex;

use super::{PAGE_TIMEOUT, now_ms, responsive_tab};
use crate::context::{Context, Driver, Shared, State, World};
use crate::locate::tell_secrets;

const QUALITY: i64 = 60;

#[non_exhaustive]
pub struct PagePicture {
    pub at_ms: f64,
    pub tab: String,
    pub size: (u32, u32),
    pub jpeg: Vec<u8>,
}

impl Context {
    /// The current tab with `secrets` covered, or nothing if it cannot be had safely. It needs a
    /// [`Monitor`](super::Monitor), and only one may be under way.
    pub fn picture(
        &self,
        secrets: Vec<Regex>,
    ) -> impl Future<Output = Option<PagePicture>> + Send + use<> {
        let (context, at_ms) = (Arc::clone(&self.shared), now_ms());
        async move { tokio::time::timeout(PAGE_TIMEOUT, take(&context, &secrets, at_ms)).await.ok()? }
    }

    /// Whether input may be sent during a [`picture`](Self::picture). On a real screen or an
    /// emulated phone, Chromium may rescale the page for it.
    pub fn takes_input_during_pictures(&self) -> bool {
        !self.shared.is_headed && self.shared.config.driver == Driver::Program
    }
}

/// Restores the pages' appearance, even if the picture is cancelled.
struct Covered<'a>(&'a [(String, World)]);

impl Drop for Covered<'_> {
    fn drop(&mut self) {
        self.0.iter().for_each(|(_, world)| world.fire("uncover", ()));
    }
}

async fn take(context: &Shared, secrets: &[Regex], at_ms: f64) -> Option<PagePicture> {
    let tab = responsive_tab(&context.state.lock())?;
    let (session, frames) = (context.tab().ok()?, frames_of(context));
    frames.first().filter(|(frame, _)| *frame == tab)?;
    let covered = Covered(&frames);
    let covering = frames.iter().map(|(frame, world)| cover(context, frame, world, secrets));
    let covers = join_all(covering).await.into_iter().collect::<Option<Vec<_>>>()?;

    let watching = frames.iter().zip(&covers).map(|((_, world), (shown, _))| {
        world.call::<Option<String>>("watchCovers", (shown, !secrets.is_empty()))
    });
    let watching = try_join_all(watching.collect::<Vec<_>>());
    let capturing = async {
        let image = session.screenshot("jpeg", Some(QUALITY), None).await.ok();
        let (now, _covered) = (frames_of(context), covered);
        let is_same =
            |(new, old): (&(String, World), &(String, World))| new.1.unique_id == old.1.unique_id;
        image.filter(|_| now.len() == frames.len() && now.iter().zip(&frames).all(is_same))
    };
    // Chromium may never answer for a page that has been left.
    let has_left = |state: &mut State| {
        state.world(&tab).is_none_or(|now| now.unique_id != frames[0].1.unique_id).then_some(())
    };
    let (texts, image) = tokio::select! {
        biased;
        both = async { tokio::join!(biased; watching, capturing) } => both,
        _ = context.wait(has_left) => return None,
    };
    for (text, (shown, _)) in texts.ok()?.into_iter().zip(&covers) {
        echoes(&text?, secrets).is_subset(shown).then_some(())?;
    }
    let jpeg = BASE64_STANDARD.decode(image?.data).ok()?;
    Some(PagePicture { at_ms, tab, size: covers.first()?.1, jpeg })
}

fn frames_of(context: &Shared) -> Vec<(String, World)> {
    let state = context.state.lock();
    let with_world = |frame: String| state.world(&frame).map(|world| (frame, world));
    state.frames_of_tab().into_iter().filter_map(with_world).collect()
}

/// Returns the secrets that the frame shows, which are all that it is told of, and its size.
async fn cover(
    context: &Shared,
    frame: &str,
    world: &World,
    secrets: &[Regex],
) -> Option<(BTreeSet<String>, (u32, u32))> {
    let mut shown = BTreeSet::new();
    if !secrets.is_empty() {
        tell_secrets(context, frame, world).await.ok()?;
        shown = echoes(&world.call::<String>("shownText", ()).await.ok()?, secrets);
    }
    let size: Option<(u32, u32)> = world.call("cover", (&shown,)).await.ok()?;
    Some((shown, size?))
}

fn echoes(text: &str, secrets: &[Regex]) -> BTreeSet<String> {
    let found = secrets.iter().flat_map(|secret| secret.find_iter(text.as_bytes()));
    found.map(|echo| String::from_utf8_lossy(echo.as_bytes()).into_owned()).collect()
}
