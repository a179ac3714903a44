//! Commands that move between pages and tabs.

use std::time::Duration;

use refrain_language::{Action, Code, Error, Operation, Result, printable};
use serde::{Deserialize, Serialize};

use crate::browse::session::{Turn, tab_lines};

const PAGE_TIMEOUT: Duration = Duration::from_secs(60);

#[derive(clap::Subcommand, Serialize, Deserialize)]
#[serde(tag = "command", rename_all = "kebab-case")]
pub enum Command {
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

impl Command {
    pub async fn perform(&self, turn: &mut Turn<'_>) -> Result<()> {
        match self {
            Self::Goto { url } => return turn.goto(url).await,
            Self::GoBack => return turn.travel(Action::Back).await,
            Self::GoForward => return turn.travel(Action::Forward).await,
            Self::Reload => return turn.travel(Action::Reload).await,
            Self::TabList => {}
            Self::TabNew { url } => {
                turn.operate(Operation::OpenTab).await?;
                if let Some(url) = url {
                    turn.goto(url).await?;
                }
            }
            Self::TabClose { index } => {
                drop(turn.operate(Operation::CloseTab { index: *index }).await?)
            }
            Self::TabSelect { index } if *index >= turn.session.live.tabs(false).await.len() => {
                return Err(Error::new(Code::NotFound, format!("there is no tab {index}"))
                    .hint("`tab-list` lists them."));
            }
            Self::TabSelect { index } => {
                drop(turn.act(Action::SwitchTab { position: *index as u32 + 1 }).await?)
            }
        }
        let lines = tab_lines(&turn.session.live.tabs(true).await);
        turn.say(
            lines
                .iter()
                .map(|line| format!("- {}", printable(line)))
                .collect::<Vec<_>>()
                .join("\n"),
        )
    }
}

impl Turn<'_> {
    pub async fn goto(&mut self, url: &str) -> Result<()> {
        self.travel(Action::Goto { url: completed(url) }).await
    }

    async fn travel(&mut self, action: Action) -> Result<()> {
        self.shows_page = true;
        self.act_within(action, PAGE_TIMEOUT).await.map(drop)
    }
}

/// Gives a bare host its scheme, as an address bar does.
pub fn completed(address: &str) -> String {
    let address = address.trim();
    let (first, rest) = address.split_once(':').unwrap_or_default();
    let has_scheme = !first.is_empty()
        && first.bytes().all(|byte| byte.is_ascii_alphabetic() || byte == b'-')
        && !rest.starts_with(|next: char| next.is_ascii_digit());
    let host = address.split(['/', '?', '#']).next().unwrap_or_default();
    let host = host
        .rsplit_once(':')
        .filter(|(_, port)| port.parse::<u16>().is_ok())
        .map_or(host, |(host, _)| host);
    match host {
        _ if has_scheme || address.starts_with(['/', '.', '?', '#']) => address.to_owned(),
        "localhost" | "127.0.0.1" | "[::1]" => format!("http://{address}"),
        _ => format!("https://{address}"),
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_bare_host_gets_a_scheme() {
        for (given, meant) in [
            ("example.com/a?b=http://c", "https://example.com/a?b=http://c"),
            ("localhost:3000/a", "http://localhost:3000/a"),
            ("localhost.example.com", "https://localhost.example.com"),
            ("127.0.0.1:8000", "http://127.0.0.1:8000"),
            ("[::1]", "http://[::1]"),
            ("/admin/", "/admin/"),
            ("about:blank", "about:blank"),
            ("file:///etc/hosts", "file:///etc/hosts"),
        ] {
            assert_eq!(super::completed(given), meant);
        }
    }
}
