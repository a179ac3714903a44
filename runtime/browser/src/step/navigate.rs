//! Steps that move between pages and tabs.

use std::time::Duration;

use chromiumoxide_cdp::cdp::browser_protocol::page::{
    BringToFrontParams, CloseParams, GetNavigationHistoryParams, NavigateParams,
    NavigateToHistoryEntryParams, ReloadParams,
};
use refrain_flow::{Code, Error, Result};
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
        self.clear(None).await?;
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

    pub(super) async fn switch_tab(&mut self, position: u32) -> Result<(), Setback> {
        self.clear(None).await?;
        self.context.update(|state| {
            let missing = Error::new(
                Code::NotFound,
                format!("there is no tab {position}; {} are open", state.tabs.len()),
            );
            let tab = (position as usize)
                .checked_sub(1)
                .and_then(|index| state.tabs.get(index))
                .ok_or(Setback::NotYet(missing))?;
            tab.session.fire(BringToFrontParams::default());
            state.switch_to(tab.id.clone());
            Ok(())
        })
    }

    pub(super) async fn close_tab(&mut self) -> Result<(), Setback> {
        self.clear(None).await?;
        let (tab, _) = begin(self.context)?;
        if self.context.state.lock().tabs.len() == 1 {
            return Err(Error::new(Code::Navigation, "the last tab cannot be closed")
                .hint("Leave the step out: the run closes it.")
                .into());
        }
        tab.fire(CloseParams::default());
        let has_closed = |state: &mut crate::state::State| {
            state.tabs.iter().all(|open| open.session.id() != tab.id()).then_some(())
        };
        self.context
            .wait_at_most(self.deadline.limit(), has_closed)
            .await?
            .ok_or_else(|| Error::new(Code::Navigation, "the tab did not close"))?;
        self.context.update(|state| {
            let next = state.current().ok().or(state.tabs.first()).map(|tab| tab.id.clone());
            next.into_iter().for_each(|tab| state.switch_to(tab));
        });
        Ok(())
    }
}
