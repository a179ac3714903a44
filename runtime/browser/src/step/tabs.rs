//! Steps that open, close and switch tabs.

use std::time::Duration;

use chromiumoxide_cdp::cdp::browser_protocol::page::BringToFrontParams;
use chromiumoxide_cdp::cdp::browser_protocol::target::CloseTargetParams;
use refrain_language::{Code, Error, Result};

use super::{Performance, Setback};
use crate::state::State;

impl Performance<'_> {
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
            // In a visible window, this would take the person's keyboard.
            if !self.context.is_headed {
                tab.session.fire(BringToFrontParams::default());
            }
            state.switch_to(tab.id.clone());
            Ok(())
        })
    }

    pub(super) async fn open_tab(&mut self) -> Result<(), Setback> {
        self.clear(None).await?;
        let _pause = self.deadline.pause();
        Ok(self.context.open_tab().await.map(drop)?)
    }

    pub(super) async fn close_tab(&mut self) -> Result<(), Setback> {
        if self.context.state.lock().tabs.len() == 1 && self.context.live.is_none() {
            return Err(Error::new(Code::Navigation, "the last tab cannot be closed")
                .hint("Leave the step out: the run closes it.")
                .into());
        }
        self.close_tab_at(None).await
    }

    /// A blank tab takes the place of the last.
    pub(super) async fn close_tab_at(&mut self, index: Option<usize>) -> Result<(), Setback> {
        self.clear(None).await?;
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
        self.context.browser.fire(CloseTargetParams::new(tab.clone()));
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

    /// Gives a live context a tab to go on in, after its own has crashed or been closed.
    pub(super) async fn replace_lost_tab(&mut self) -> Result<(), Setback> {
        let crashed = match self.context.state.lock().current_or_crashed() {
            Some(tab) if !tab.has_crashed => return Ok(()),
            lost => lost.map(|tab| tab.id.clone()),
        };
        self.context.open_tab().await?;
        let index =
            self.context.state.lock().tabs.iter().position(|tab| Some(&tab.id) == crashed.as_ref());
        if index.is_some() { self.close_tab_at(index).await } else { Ok(()) }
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
        (self.acted_in, self.rest) = (None, None);
        self.settle().await
    }
}
