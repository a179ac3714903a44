//! Steps that move between pages.

use std::time::Duration;

use refrain_language::action::LoadState;
use refrain_language::{Code, Error, Result};

use super::Execution;
use crate::context::{Pending, Shared, State, gone, load_error, settle, timeout_error};
use crate::deadline::Deadline;
use crate::locate::{Attempt, RetryReason};
use crate::protocol::CdpSession;

/// How long a navigation may take to start after its command.
const START_TIMEOUT: Duration = Duration::from_secs(2);
/// How long the network must be quiet to count as idle, as in Playwright.
const IDLE_TIME: Duration = Duration::from_millis(500);

/// Loads a page outside any step.
pub(crate) async fn load_page(context: &Shared, url: &str, deadline: &Deadline) -> Result<()> {
    navigate(context, url, deadline).await?;
    settle(context, None, deadline).await
}

async fn navigate(context: &Shared, url: &str, deadline: &Deadline) -> Result<()> {
    let (tab, since) = begin(context)?;
    let reply = tokio::select! {
        reply = tab.navigate(url) => reply?,
        () = deadline.passed() => return Err(timeout_error(deadline)),
    };
    match reply.error_text.as_deref() {
        None if reply.loader_id.is_some() => await_start(context, since).await,
        // A download, a 204 and a refusal by the gate all leave the old page in place.
        None | Some("net::ERR_ABORTED") => Ok(()),
        Some(error) => Err(load_error(context, url, error)),
    }
}

fn begin(context: &Shared) -> Result<(CdpSession, u64)> {
    context.update(|state| {
        state.step.began = state.activity;
        Ok((state.current()?.session.clone(), state.activity))
    })
}

async fn await_start(context: &Shared, since: u64) -> Result<()> {
    context.wait_at_most(START_TIMEOUT, |state| (state.activity > since).then_some(())).await?;
    Ok(())
}

impl Execution<'_> {
    pub(super) async fn expect_load(&mut self, wanted: LoadState) -> Attempt {
        let context = self.context;
        let (world, pending, activity) =
            context.update(|state| (state.main_world(), state.pending(0), state.activity));
        let not_yet = |why: &str| Err(RetryReason::not_yet(Code::Timeout, why));
        if pending == Pending::Page
            || !world.ok_or_else(gone)?.call::<bool>("hasLoaded", (wanted,)).await?
        {
            return not_yet("the page has not finished loading");
        }
        let is_busy = |state: &mut State| {
            (state.activity != activity || pending != Pending::Nothing).then_some(())
        };
        if wanted == LoadState::NetworkIdle
            && context.wait_at_most(IDLE_TIME, is_busy).await?.is_some()
        {
            return not_yet("the page keeps making requests");
        }
        Ok(())
    }

    pub(super) async fn goto(&mut self, url: &str) -> Attempt {
        if let Some(extension) = self.extension {
            extension.before_goto(self).await?;
        }
        self.ask_hook(None).await?;
        self.context.relay.note_opened(url);
        Ok(navigate(self.context, url, self.deadline).await?)
    }

    pub(super) async fn reload(&mut self) -> Attempt {
        self.ask_hook(None).await?;
        let (tab, since) = begin(self.context)?;
        tab.reload();
        Ok(await_start(self.context, since).await?)
    }

    pub(super) async fn go_in_history(&mut self, offset: i64) -> Attempt {
        self.ask_hook(None).await?;
        let (tab, since) = begin(self.context)?;
        let way = if offset < 0 { "back" } else { "forward" };
        let none = || Error::new(Code::Navigation, format!("there is no page to go {way} to"));
        tab.go_to_history_entry(tab.history().await?.entry(offset).ok_or_else(none)?);
        Ok(await_start(self.context, since).await?)
    }
}
