//! Steps that open, close and switch tabs.

use std::time::Duration;

use refrain_language::{Code, Error, Result};

use super::Execution;
use crate::context::{Driver, State};
use crate::locate::{Attempt, RetryReason};

impl Execution<'_> {
    pub(super) async fn switch_tab(&mut self, position: u32) -> Attempt {
        self.ask_hook(None).await?;
        self.context.update(|state| {
            let why = format!("there is no tab {position}; {} are open", state.tabs.len());
            let tab = (position as usize).checked_sub(1).and_then(|index| state.tabs.get(index));
            let tab = tab.ok_or(RetryReason::not_yet(Code::NotFound, why))?;
            // In a visible window, this would take the person's keyboard.
            if !self.context.is_headed {
                tab.session.bring_to_front();
            }
            state.switch_to(tab.id.clone());
            Ok(())
        })
    }

    pub async fn open_tab(&mut self) -> Attempt {
        self.ask_hook(None).await?;
        let _pause = self.deadline.pause();
        Ok(self.context.open_tab().await.map(drop)?)
    }

    pub(super) async fn close_tab(&mut self) -> Attempt {
        if self.context.state.lock().tabs.len() == 1 && self.context.driver() != Driver::Commands {
            return Err(Error::new(Code::Navigation, "the last tab cannot be closed")
                .hint("Leave the step out: the run closes it.")
                .into());
        }
        self.close_tab_at(None).await
    }

    /// If it is the last tab, a blank one is opened first.
    pub async fn close_tab_at(&mut self, index: Option<usize>) -> Attempt {
        self.ask_hook(None).await?;
        let (tab, count) = self.context.update(|state| {
            state.step.began = state.activity;
            let tab = index.map_or(state.current_or_crashed(), |index| state.tabs.get(index));
            (tab.map(|tab| tab.id.clone()), state.tabs.len())
        });
        let tab = tab.ok_or_else(|| {
            Error::new(Code::NotFound, format!("there is no such tab; {count} are open"))
        })?;
        if count == 1 {
            self.context.open_tab().await?;
        }
        self.context.browser.close_tab(&tab);
        let has_closed =
            |state: &mut State| state.tabs.iter().all(|open| open.id != tab).then_some(());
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

    pub(super) async fn follow_new_tab(&mut self) -> Result<()> {
        if !self.step.options.opens_tab {
            return Ok(());
        }
        let opened = self.context.wait(|state| state.step.new_tabs.first().cloned());
        let tab = tokio::select! {
            biased;
            tab = opened => tab?,
            () = self.deadline.passed() => return Err(Error::new(Code::Expect, "no new tab opened").hint("If the page now opens it in place, remove `opens: tab`.")),
        };
        self.context.update(|state| state.switch_to(tab.clone()));
        // A new tab begins blank, and its navigation follows a moment later.
        self.context
            .wait_at_most(Duration::from_secs(1), |state| {
                state.frames.get(&tab).is_none_or(|frame| frame.load_began > 0).then_some(())
            })
            .await?;
        (self.acted_in, self.settled) = (None, None);
        self.settle().await
    }
}
