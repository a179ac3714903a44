//! Executes a command in a session. Each group of commands has a file here, as in `command`.

mod arguments;
mod emulation;
mod input;
mod navigation;
mod network;
mod paused;
mod permission;
mod raw_input;
mod reading;
mod storage;
mod tools;

use refrain_language::Result;

use super::command::PageCommand;
use super::context::CommandContext;
use super::protocol::{LentSecret, Request};
use super::reply::Reply;
use super::state::Session;

impl Session {
    /// Finishes an `open` by going to its first page.
    pub(super) async fn begin(&mut self, url: Option<&str>, request: &Request) -> Reply {
        let mut cx = CommandContext::new(self, request);
        cx.shows_page = true;
        let going = async {
            let Some(url) = url else { return Ok(()) };
            permission::permit_first_page(url, &cx.session.handle.home)?;
            cx.goto(url).await
        };
        let result = going.await;
        cx.finish(result).await
    }

    /// Checks a command against the policies, executes it, and reports on the page.
    pub async fn execute(&mut self, command: &PageCommand, request: &Request) -> Reply {
        self.is_untouched = false;
        let mut cx = CommandContext::new(self, request);
        let result = async {
            for LentSecret { name, value, sites } in
                request.agent.iter().flat_map(|scope| &scope.secrets)
            {
                cx.session.live.lend_secret_to(name, value.as_str().into(), sites)?;
            }
            cx.session.live.catch_up().await?;
            permission::permit(command, &mut cx).await?;
            dispatch(command, &mut cx).await
        };
        let result = result.await;
        cx.finish(result).await
    }
}

async fn dispatch(command: &PageCommand, cx: &mut CommandContext<'_>) -> Result<()> {
    match command {
        PageCommand::Navigation(command) => command.execute(cx).await,
        PageCommand::Input(command) => command.execute(cx).await,
        PageCommand::RawInput(command) => command.execute(cx).await,
        PageCommand::Reading(command) => command.execute(cx).await,
        PageCommand::Storage(command) => command.execute(cx).await,
        PageCommand::Emulation(command) => command.execute(cx).await,
        PageCommand::Network(command) => command.execute(cx).await,
        PageCommand::Tools(command) => command.execute(cx).await,
    }
}
