//! Steps that move between pages.

use std::time::Duration;

use chromiumoxide_cdp::cdp::browser_protocol::page::{
    GetNavigationHistoryParams, NavigateParams, NavigateToHistoryEntryParams, ReloadParams,
};
use refrain_language::{Code, Error, Result};
use serde::Deserialize;

use super::{Performance, Setback};
use crate::Deadline;
use crate::context::Shared;
use crate::settle::{settle, too_slow, unreachable};
use crate::transport::Session;

/// How long a tab may take to show that it has heard a command.
const ACKNOWLEDGE: Duration = Duration::from_secs(2);

/// Loads a page outside any step.
pub(crate) async fn load(context: &Shared, url: &str, deadline: &Deadline) -> Result<()> {
    navigate(context, url, deadline).await?;
    settle(context, None, deadline).await
}

async fn navigate(context: &Shared, url: &str, deadline: &Deadline) -> Result<()> {
    let (tab, since) = begin(context)?;
    let reply = tokio::select! {
        reply = tab.send(NavigateParams::new(url)) => reply?,
        () = deadline.passed() => return Err(too_slow(deadline)),
    };
    match reply.error_text.as_deref() {
        None if reply.loader_id.is_some() => acknowledged(context, since).await,
        // A download, a 204 and a refusal by the gate all leave the old page in place.
        None | Some("net::ERR_ABORTED") => Ok(()),
        Some(error) => Err(unreachable(context, url, error)),
    }
}

fn begin(context: &Shared) -> Result<(Session, u64)> {
    context.update(|state| {
        state.step.began = state.activity;
        Ok((state.current()?.session.clone(), state.activity))
    })
}

async fn acknowledged(context: &Shared, since: u64) -> Result<()> {
    context.wait_at_most(ACKNOWLEDGE, |state| (state.activity > since).then_some(())).await?;
    Ok(())
}

impl Performance<'_> {
    pub(super) async fn goto(&mut self, url: &str) -> Result<(), Setback> {
        if self.context.live.is_some() {
            self.replace_lost_tab().await?;
            self.context.update(|state| {
                state.live.chooser = None;
                let tab = state.current().ok()?.id.clone();
                state.live.traffic.remove(&tab)
            });
        }
        self.clear(None).await?;
        self.context.relay.note_opened(url);
        Ok(navigate(self.context, url, self.deadline).await?)
    }

    pub(super) async fn reload(&mut self) -> Result<(), Setback> {
        self.clear(None).await?;
        let (tab, since) = begin(self.context)?;
        tab.fire(ReloadParams::default());
        Ok(acknowledged(self.context, since).await?)
    }

    pub(super) async fn travel(&mut self, offset: isize) -> Result<(), Setback> {
        #[derive(Deserialize)]
        #[serde(rename_all = "camelCase")]
        struct History {
            current_index: usize,
            entries: Vec<Entry>,
        }
        #[derive(Deserialize)]
        struct Entry {
            id: i64,
        }
        self.clear(None).await?;
        let (tab, since) = begin(self.context)?;
        let history: History = tab.send_as(GetNavigationHistoryParams::default()).await?;
        let entry = history
            .current_index
            .checked_add_signed(offset)
            .and_then(|index| history.entries.get(index));
        let entry = entry.ok_or_else(|| {
            Error::new(
                Code::Navigation,
                format!(
                    "there is no page to go {} to",
                    if offset < 0 { "back" } else { "forward" }
                ),
            )
        })?;
        tab.fire(NavigateToHistoryEntryParams::new(entry.id));
        Ok(acknowledged(self.context, since).await?)
    }
}
