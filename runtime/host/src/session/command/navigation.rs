//! Commands that move between pages and tabs.

use serde::{Deserialize, Serialize};

#[derive(clap::Subcommand, Serialize, Deserialize)]
#[serde(tag = "command", rename_all = "kebab-case")]
#[non_exhaustive]
pub enum NavigationCommand {
    /// Go to an address, or to a path of the current site
    Goto { url: String },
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
