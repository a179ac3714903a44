//! Hands a context from one run to the next, in the steps that [`Reuse`](refrain_gate::Reuse) gives.

use std::collections::BTreeMap;
use std::time::Duration;

use refrain_gate::Takeover;
use url::Url;

use super::{Context, Load, Shared, State, gone};
use crate::protocol::CdpResult;

/// The old page may hang, and a new context then is the quicker way.
const TIMEOUT: Duration = Duration::from_secs(3);

/// A context whose run has ended, and which sends nothing any more. Dropping it closes it.
pub struct KeptContext(pub(crate) Context);

impl Context {
    /// Ends its run like dropping does, but keeps it for `ContextOptions::reuses`
    /// if all that the run has left can be wiped.
    pub fn keep(self) -> Option<KeptContext> {
        self.shared.closed.cancel();
        let can_be_wiped = self.shared.state.lock().reuse.origin_to_wipe().is_some();
        (can_be_wiped && self.ports.is_some()).then_some(KeptContext(self))
    }

    /// Returns whether it now has the browser's context to itself, wiped and with one blank tab.
    pub(crate) async fn take_over(&self, KeptContext(mut old): KeptContext) -> bool {
        let result = tokio::time::timeout(TIMEOUT, self.follow_takeover(&old.shared)).await;
        old.is_taken_over = matches!(result, Ok(Ok(true)));
        match old.is_taken_over {
            true => tracing::debug!("took over a kept context"),
            false => tracing::debug!(?result, "discarded a kept context"),
        }
        old.is_taken_over
    }

    async fn follow_takeover(&self, old: &Shared) -> CdpResult<bool> {
        let new = &self.shared;
        let (earlier_world, earlier_tab) = {
            let state = old.state.lock();
            (state.main_world().ok_or_else(gone)?, state.current().map_err(|_| gone())?.id.clone())
        };
        loop {
            let earlier = old.state.lock().reuse.clone();
            match new.update(|state| state.reuse.take_over(&earlier)) {
                Takeover::Claim => new.id.iter().for_each(|id| self.router.claim(id, new)),
                Takeover::OpenTab => earlier_world.call("openTab", ()).await?,
                Takeover::CloseOldTab => {
                    let world = new.wait(|state| state.main_world()).await?;
                    new.browser.close_tab(&earlier_tab);
                    world.call::<()>("outliveOpener", ()).await?;
                }
                Takeover::Wipe => wipe(new, earlier.origin_to_wipe().ok_or_else(gone)?).await?,
                Takeover::Begin => return Ok(true),
                Takeover::Discard => return Ok(false),
            }
        }
    }
}

async fn wipe(context: &Shared, origin: &str) -> CdpResult<()> {
    let world = context.state.lock().main_world().ok_or_else(gone)?;
    // A language and a time zone hold for a whole renderer, and have ended with the old tab.
    super::presentation::apply(&context.config.presentation, &world.session, true);
    tokio::try_join!(
        world.call::<()>("clearStorage", ()),
        world.session.clear_storage(origin),
        world.session.clear_cache(),
        context.browser.clear_cookies(context.id.as_deref()),
    )?;
    // A tab that a page has opened would let itself be closed, and have no page to go back to.
    world.session.add_script(include_str!("../page/main_world/staying_open.js"), None);
    world.session.navigate("about:blank").await?;
    let is_loaded = |state: &mut State| {
        let is_idle = state.main_frame()?.load == Load::Idle;
        state.main_world().filter(|new| is_idle && new.unique_id != world.unique_id)
    };
    context.wait(is_loaded).await.map(drop)
}

/// Chromium remembers a login that an address holds, and has no command to forget it.
pub(super) fn note_address(state: &mut State, url: &Url) {
    if !url.username().is_empty() || url.password().is_some() {
        state.reuse.note_leftover();
    }
}

/// Notes a page's headers that outlast it: a sandbox passes to the tab that it opens, and Chromium keeps client hints.
pub(super) fn note_headers(state: &mut State, headers: &BTreeMap<String, String>) {
    let is_lasting = |(name, value): (&String, &String)| match &*name.to_ascii_lowercase() {
        "content-security-policy" => value.to_ascii_lowercase().contains("sandbox"),
        name => name == "accept-ch",
    };
    if headers.iter().any(is_lasting) {
        state.reuse.note_leftover();
    }
}
