//! The options that every browser command takes.

use std::time::Duration;

use clap::Args;
use refrain_host::session::{SessionHandle, parse_duration};
use refrain_language::Result;

use super::print::Style;

#[derive(Args)]
#[command(next_help_heading = "For every browser command")]
pub struct Flags {
    /// The browser session [default: REFRAIN_SESSION, or `default`]
    #[arg(short, long, global = true, value_name = "NAME")]
    session: Option<String>,
    /// Print one JSON object
    #[arg(long, global = true)]
    pub json: bool,
    /// Print only the result
    #[arg(long, global = true)]
    pub raw: bool,
    /// How long to wait, as in `500ms` or `10s` [default: 5s, 30s for `wait`, and 60s for a page]
    #[arg(long, global = true, value_name = "TIME", value_parser = parse_duration)]
    pub timeout: Option<Duration>,
    /// Wait at a question for `refrain approve`, instead of ending with status 3
    #[arg(long, global = true)]
    pub wait: bool,
    /// Save no snapshot after an action, which on a large page is most of its time
    #[arg(long, global = true)]
    pub no_snapshot: bool,
    /// Put a longer result in a file; 0 never does [default: 50000, and 0 with --raw or --json]
    #[arg(long, global = true, value_name = "BYTES")]
    pub max_output: Option<usize>,
}

impl Flags {
    pub fn parser() -> clap::Command {
        Self::augment_args(clap::Command::new("refrain")).next_help_heading(None)
    }

    pub fn style(&self) -> Style {
        Style { is_json: self.json, is_raw: self.raw }
    }

    pub fn session(&self) -> Result<SessionHandle> {
        session_named(self.session.clone())
    }
}

/// Without a name, the session that the environment names, or the default one.
pub fn session_named(name: Option<String>) -> Result<SessionHandle> {
    let named = |variable| std::env::var(variable).ok().filter(|name| !name.is_empty());
    let name = name.or(named("REFRAIN_SESSION")).or(named("PLAYWRIGHT_CLI_SESSION"));
    let name = name.unwrap_or("default".into());
    refrain_host::check_name(&name, "session")?;
    Ok(SessionHandle::new(&crate::home()?, &name))
}
