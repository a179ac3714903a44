//! The browser commands. Each is a short-lived client of its session's daemon.

mod client;
mod flags;
mod inputs;
mod print;
mod sessions;
mod unsupported;

use std::ffi::OsString;
use std::process::ExitCode;

use clap::{FromArgMatches, Parser, Subcommand};
use flags::Flags;
pub use flags::session_named;
pub use print::{Style, print};
use refrain_host::CancellationToken;
use refrain_host::session::command::{GROUPS, Group};
use refrain_host::session::{self, DAEMON_ARGUMENT, PageCommand, SessionHandle};
use refrain_language::{Error, Result};
use sessions::SessionCommand;

use crate::output::Output;

#[derive(Parser)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    flags: Flags,
}

#[derive(Subcommand)]
enum Command {
    #[command(flatten)]
    Session(SessionCommand),
    #[command(flatten)]
    Page(PageCommand),
}

/// Carries out the command line if it is a browser command's.
pub fn main() -> Option<ExitCode> {
    let mut words: Vec<OsString> = std::env::args_os().collect();
    if words.get(1).is_some_and(|word| word == DAEMON_ARGUMENT) {
        return Some(run_daemon(words.get(2)?.to_str()?));
    }
    // `help click` and `--help click` mean `click --help`.
    if words.len() > 2 && ["help", "--help", "-h"].iter().any(|word| words[1] == *word) {
        words.remove(1);
        words.push("--help".into());
    }
    let (name, has_session) = command_word(&words)?;
    let style = Style { is_json: words.iter().any(|word| word == "--json"), is_raw: false };
    if let Some(error) = unsupported::explain(name, has_session) {
        return Some(print(&error.into(), style));
    }
    let group = groups().find(|group| (group.has)(name))?;
    let parser = (group.add_to)(Flags::parser()).max_term_width(100).disable_help_subcommand(true);
    let cli =
        match parser.try_get_matches_from(&words).and_then(|found| Cli::from_arg_matches(&found)) {
            Ok(cli) => cli,
            Err(error) if error.use_stderr() && style.is_json => {
                return Some(print(&crate::usage_error(&error).into(), style));
            }
            Err(error) => {
                let _ = error.print();
                return Some(ExitCode::from(u8::from(error.use_stderr())));
            }
        };
    let style = cli.flags.style();
    Some(cli.execute(style).unwrap_or_else(|error| print(&error.into(), style)))
}

fn run_daemon(name: &str) -> ExitCode {
    // Leave the terminal's session, so that the daemon outlives it.
    let _ = rustix::process::setsid();
    crate::output::show_warnings();
    let running = || {
        let handle = SessionHandle::new(&crate::home().map_err(std::io::Error::other)?, name);
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
        let ended = runtime.block_on(async {
            let stop = CancellationToken::new();
            crate::run::flags::cancel_on_signals(&stop);
            session::run_daemon(handle, stop).await
        });
        runtime.shutdown_background();
        ended
    };
    if let Err(error) = running() {
        tracing::warn!("the daemon cannot run: {error}");
        return ExitCode::FAILURE;
    }
    ExitCode::SUCCESS
}

/// The first word that is no option, and whether a session is named before it.
fn command_word(words: &[OsString]) -> Option<(&str, bool)> {
    let (mut rest, mut has_session) = (words.iter().skip(1), false);
    loop {
        let word = rest.next()?.to_str()?;
        has_session |= word.starts_with("-s") || word.starts_with("--session");
        if ["-s", "--session", "--timeout", "--max-output"].contains(&word) {
            rest.next();
        } else if !word.starts_with('-') {
            return Some((word, has_session));
        }
    }
}

impl Cli {
    fn execute(self, style: Style) -> Result<ExitCode> {
        match self.command {
            Command::Session(command) => command.execute(&self.flags, Output::new(style.is_json)),
            Command::Page(command) => Ok(print(&client::execute(command, &self.flags)?, style)),
        }
    }
}

fn groups() -> impl Iterator<Item = Group> {
    [Group::of::<SessionCommand>("Sessions")].into_iter().chain(GROUPS)
}

/// Every browser command, and the options that they share.
pub fn parser() -> clap::Command {
    groups().fold(Flags::parser(), |parser, group| (group.add_to)(parser))
}

/// The browser commands by name alone, for the end of `refrain --help`.
pub fn overview() -> String {
    const WIDTH: usize = 84;
    let mut text = String::from(
        "Browser commands, as playwright-cli's (`refrain COMMAND --help` explains one):\n",
    );
    for group in groups() {
        let mut lines = vec![String::new()];
        for name in group.names() {
            match lines.last_mut() {
                Some(line) if line.len() + name.len() < WIDTH => *line += &format!(" {name}"),
                _ => lines.push(format!(" {name}")),
            }
        }
        text += &format!("  {:<10}{}\n", group.title, lines.join("\n            "));
    }
    text
}

/// The error for a word that is a misspelling of a browser command.
pub fn misspelling(word: &str) -> Option<Error> {
    let names: Vec<_> = groups().flat_map(|group| group.names()).collect();
    let hint = refrain_language::did_you_mean(word, names.iter().map(String::as_str))?;
    Some(Error::input(format!("there is no command `{word}`")).hint(hint))
}
