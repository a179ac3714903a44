//! Commands that move between pages and tabs.

use refrain_language::Result;
use refrain_language::http::site::parse_base;
use serde::{Deserialize, Serialize};

use super::PageCommand;
use crate::{Host, RunOptions};

#[derive(clap::Subcommand, Serialize, Deserialize)]
#[serde(tag = "command", rename_all = "kebab-case")]
#[non_exhaustive]
pub enum NavigationCommand {
    /// Go to an address, or to a path of the current site
    Goto { url: String },
    /// Go to an address signed in, with the person's sign-in flow for its site
    SignIn {
        url: String,
        // The login as JSON, which the client gets, because the daemon has no secrets.
        #[arg(skip)]
        #[serde(default)]
        state: String,
    },
    /// Go to the page before
    GoBack,
    /// Go to the page after
    GoForward,
    /// Load the page again
    Reload,
    /// List the tabs
    TabList,
    /// Open a tab, and make it the current one
    TabNew { url: Option<String> },
    /// Close a tab, by default the current one
    TabClose { index: Option<usize> },
    /// Make a tab the current one, counting from 0
    TabSelect { index: usize },
}

impl PageCommand {
    /// If this is `sign-in`, gets the login that it carries to the session.
    #[doc(hidden)]
    pub async fn fetch_login(&mut self, host: &Host, options: &RunOptions) -> Result<()> {
        if let Self::Navigation(NavigationCommand::SignIn { url, state }) = self {
            *state = serde_json::json!(host.login(&parse_base(url)?, options).await?).to_string();
        }
        Ok(())
    }
}
