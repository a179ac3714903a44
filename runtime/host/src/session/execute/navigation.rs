//! Executes the commands that move between pages and tabs.

use std::time::Duration;

use refrain_language::{Action, Code, Error, Operation, Result, printable};

use super::arguments::with_scheme;
use crate::session::command::NavigationCommand;
use crate::session::context::CommandContext;
use crate::session::report::tab_lines;

const PAGE_TIMEOUT: Duration = Duration::from_secs(60);

impl NavigationCommand {
    pub(super) async fn execute(&self, cx: &mut CommandContext<'_>) -> Result<()> {
        match self {
            Self::Goto { url } => return cx.goto(url).await,
            Self::SignIn { url, state } => {
                cx.session.live.sign_in(url, state).await?;
                return cx.goto(url).await;
            }
            Self::GoBack => return cx.navigate(Action::Back).await,
            Self::GoForward => return cx.navigate(Action::Forward).await,
            Self::Reload => return cx.navigate(Action::Reload).await,
            Self::TabList => {}
            Self::TabNew { url } => {
                cx.operate(Operation::OpenTab).await?;
                if let Some(url) = url {
                    cx.goto(url).await?;
                }
            }
            Self::TabClose { index } => {
                drop(cx.operate(Operation::CloseTab { index: *index }).await?)
            }
            Self::TabSelect { index } if *index >= cx.session.live.tabs(false).await.len() => {
                return Err(Error::new(Code::NotFound, format!("there is no tab {index}"))
                    .hint("`tab-list` lists them."));
            }
            Self::TabSelect { index } => {
                drop(cx.act(Action::SwitchTab { position: *index as u32 + 1 }).await?)
            }
        }
        let lines = tab_lines(&cx.session.live.tabs(true).await);
        cx.say(
            lines
                .iter()
                .map(|line| format!("- {}", printable(line)))
                .collect::<Vec<_>>()
                .join("\n"),
        )
    }
}

impl CommandContext<'_> {
    pub async fn goto(&mut self, url: &str) -> Result<()> {
        self.navigate(Action::Goto { url: with_scheme(url) }).await
    }

    async fn navigate(&mut self, action: Action) -> Result<()> {
        self.shows_page = true;
        self.act_within(action, PAGE_TIMEOUT).await.map(drop)
    }
}
