//! Completes a page's names for an element with what one frame cannot know: the frames around it,
//! and other matches in the frames inside it.

use std::collections::HashMap;
use std::sync::Arc;

use parking_lot::Mutex;
use refrain_language::{Fingerprint, Target};
use serde::Deserialize;
use tokio::time::timeout;

use super::PAGE_TIMEOUT;
use super::binding::Source;
use crate::context::{Shared, World, gone};
use crate::locate::{Found, Link, Search, adopt_frame};
use crate::protocol::CdpResult;

/// An element as its page names it. Each chain finds it alone within its frame.
#[derive(Clone, Deserialize)]
pub(crate) struct NamedElement {
    key: u64,
    chains: Vec<Vec<Link>>,
    print: Fingerprint,
    at: Option<(i32, i32)>,
}

impl NamedElement {
    pub fn own_words(&self) -> String {
        self.print.properties().map(|(_, value)| value).collect::<Vec<_>>().join(" ")
    }
}

type Chains = Vec<Vec<Link>>;

#[derive(Default)]
pub(crate) struct Names {
    /// The latest chains for each frame's element, for when a click takes its frame away at once.
    frames: Arc<Mutex<HashMap<String, Chains>>>,
    /// A step that is reported again keeps the chains that were checked before its page reacted.
    checked: HashMap<(String, u64), Chains>,
}

impl Names {
    pub fn prepare(&self, context: &Arc<Shared>, source: &Source) {
        let Some((frame, parent)) = source.around.first().cloned() else { return };
        let (context, frames) = (context.clone(), self.frames.clone());
        tokio::spawn(async move {
            let chains = name_frame(&context, &frame, &parent).await?;
            frames.lock().insert(frame, chains)
        });
    }

    /// The targets that find this element in its tab, best first.
    pub async fn targets(
        &mut self,
        context: &Shared,
        source: &Source,
        named: Option<&NamedElement>,
    ) -> Vec<Target> {
        let Some(named) = named else { return Vec::new() };
        let key = (source.world.unique_id.clone(), named.key);
        if !self.checked.contains_key(&key) {
            let (own, frames) = tokio::join!(
                rank_chains(context, source, &named.chains),
                self.frame_chains(context, source)
            );
            let whole = frames
                .iter()
                .flat_map(|frames| own.iter().map(move |own| [&frames[..], own].concat()));
            self.checked.insert(key.clone(), whole.collect());
        }
        let target = |chain: &Vec<Link>| {
            let mut target = chain.iter().fold(None, |within: Option<Target>, link| {
                let mut target = Target::new(&link.kind, link.text.clone());
                (target.nth, target.under, target.within) =
                    (link.nth, link.under.clone(), within.map(Box::new));
                Some(target)
            })?;
            target.at = named.at;
            target.fingerprint =
                Some(named.print.clone()).filter(|print| *print != Fingerprint::default());
            target.validate().is_ok().then_some(target)
        };
        self.checked[&key].iter().filter_map(target).collect()
    }

    /// Two ways through the frames around a source: by their best names, and by their plainest.
    async fn frame_chains(&self, context: &Shared, source: &Source) -> Chains {
        let (mut best, mut plainest) = (Vec::new(), Vec::new());
        for (frame, parent) in source.around.iter().rev() {
            let fresh =
                timeout(PAGE_TIMEOUT, name_frame(context, frame, parent)).await.ok().flatten();
            let chains =
                fresh.or_else(|| self.frames.lock().get(frame).cloned()).unwrap_or_default();
            best.extend(chains.first().into_iter().flatten().cloned());
            plainest.extend(chains.last().into_iter().flatten().cloned());
        }
        if source.around.is_empty() { vec![best] } else { vec![best, plainest] }
    }
}

async fn name_frame(context: &Shared, frame: &str, parent: &World) -> Option<Chains> {
    adopt_frame(context, parent, frame).await.ok()?;
    let named: Option<NamedElement> = parent.call("nameFrame", (frame,)).await.ok()?;
    named.map(|named| named.chains)
}

/// Puts first the chains that match nothing in the frames inside the source's. The others take
/// `nth 1`, as a frame's own matches come before those of its children.
async fn rank_chains(context: &Shared, source: &Source, chains: &Chains) -> Chains {
    if context.state.lock().children(&source.frame).is_empty() {
        return chains.clone();
    }
    let search = Search::new("twins");
    let has_duplicate = async |chain: &Vec<Link>| {
        if chain.last().is_some_and(|link| link.nth.is_some()) {
            return false;
        }
        let searching = search.in_frame(context, source.frame.clone(), chain.clone(), Vec::new());
        match timeout(PAGE_TIMEOUT, searching).await {
            Ok(Ok(matches)) => matches.found.iter().any(|found| !found.frames.is_empty()),
            // The page has gone. If there was a second match, a replay will report the ambiguity.
            Ok(Err(_)) => false,
            Err(_) => true,
        }
    };
    let verdicts = futures_util::future::join_all(chains.iter().map(has_duplicate)).await;
    let mut ranked: Vec<_> = chains.iter().cloned().zip(verdicts).collect();
    let ambiguous = ranked.iter_mut().filter(|(_, has_duplicate)| *has_duplicate);
    for link in ambiguous.filter_map(|(chain, _)| chain.last_mut()) {
        link.nth.get_or_insert(1);
    }
    // The last chain is by tag alone, and stays last.
    let named = ranked.len().saturating_sub(1);
    ranked[..named].sort_by_key(|(chain, _)| chain.last().is_some_and(|link| link.nth.is_some()));
    ranked.into_iter().map(|(chain, _)| chain).collect()
}

/// The targets that find an element alone in its tab, best first.
pub(crate) async fn targets_for(context: &Shared, found: &Found) -> CdpResult<Vec<Target>> {
    let named: Option<NamedElement> = found.ask("nameElement").await?;
    let source = context.update(|state| {
        let inner = found.frames.first().map(|(frame, _)| frame);
        Source::of(state, inner.or(state.current().ok().map(|tab| &tab.id))?)
    });
    Ok(Names::default().targets(context, &source.ok_or_else(gone)?, named.as_ref()).await)
}
