//! The commands that drive a live browser. Each is a short-lived client of its session's daemon.

mod agent;
mod cast;
mod client;
mod commands;
mod daemon;
mod folder;
mod opening;
mod place;
mod policy;
mod reply;
mod session;
mod sessions;
mod unsupported;
mod wire;

use std::ffi::OsString;
use std::process::ExitCode;
use std::time::Duration;

pub use agent::{ACTIONS, Driver};
pub use cast::frame;
use clap::{Args, FromArgMatches, Parser, Subcommand};
pub use commands::{PageCommand, policy_names};
pub use folder::Folder;
pub use opening::Options;
use refrain_language::{Error, Result};
pub use reply::Reply;
use reply::Style;
use sessions::SessionCommand;
pub use sessions::open_sessions;
pub use wire::{Lent, Visit};

use crate::output::Output;

/// Some of the commands. Only one group's parser is built, as all would take a third of a command's time.
struct Group {
    title: &'static str,
    has: fn(&str) -> bool,
    add_to: fn(clap::Command) -> clap::Command,
}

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

#[derive(Args)]
#[command(next_help_heading = "For every browser command")]
struct Flags {
    /// The browser session [default: REFRAIN_SESSION, or `default`]
    #[arg(short, long, global = true, value_name = "NAME")]
    session: Option<String>,
    /// Print one JSON object
    #[arg(long, global = true)]
    json: bool,
    /// Print only the result
    #[arg(long, global = true)]
    raw: bool,
    /// How long to wait, as in `500ms` or `10s` [default: 5s, 30s for `wait`, and 60s for a page]
    #[arg(long, global = true, value_name = "TIME", value_parser = duration)]
    timeout: Option<Duration>,
    /// Wait at a question for `refrain approve`, instead of ending with status 3
    #[arg(long, global = true)]
    wait: bool,
    /// Save no snapshot after an action, which on a large page is most of its time
    #[arg(long, global = true)]
    no_snapshot: bool,
    /// Put a longer result in a file; 0 never does [default: 50000, and 0 with --raw or --json]
    #[arg(long, global = true, value_name = "BYTES")]
    max_output: Option<usize>,
}

/// A bare number is milliseconds.
fn duration(text: &str) -> Result<Duration, String> {
    let parsed =
        text.parse().map(Duration::from_millis).or_else(|_| humantime::parse_duration(text));
    let in_range = parsed.ok().filter(|time| *time <= Duration::from_secs(24 * 3600));
    in_range.ok_or_else(|| "write a time of up to 24h, as in `500ms` or `10s`".to_owned())
}

/// Carries out the command line if it is a browser command's.
pub fn main() -> Option<ExitCode> {
    let mut words: Vec<OsString> = std::env::args_os().collect();
    if words.get(1).is_some_and(|word| word == daemon::ARGUMENT) {
        return Some(daemon::main(words.get(2)?.to_str()?));
    }
    // `help click` and `--help click` mean `click --help`.
    if words.len() > 2 && ["help", "--help", "-h"].iter().any(|word| words[1] == *word) {
        words.remove(1);
        words.push("--help".into());
    }
    let (name, has_session) = command_word(&words)?;
    let style = Style { is_json: words.iter().any(|word| word == "--json"), is_raw: false };
    if let Some(error) = unsupported::explain(name, has_session) {
        return Some(Reply::from(error).print(style));
    }
    let group = groups().find(|group| (group.has)(name))?;
    let parser = (group.add_to)(Flags::parser()).max_term_width(100).disable_help_subcommand(true);
    let cli =
        match parser.try_get_matches_from(&words).and_then(|found| Cli::from_arg_matches(&found)) {
            Ok(cli) => cli,
            Err(error) if error.use_stderr() && style.is_json => {
                return Some(Reply::from(crate::usage_error(&error)).print(style));
            }
            Err(error) => {
                let _ = error.print();
                return Some(ExitCode::from(u8::from(error.use_stderr())));
            }
        };
    let style = Style { is_json: cli.flags.json, is_raw: cli.flags.raw };
    Some(cli.execute(style).unwrap_or_else(|error| Reply::from(error).print(style)))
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
            Command::Page(command) => Ok(client::carry_out(command, &self.flags)?.print(style)),
        }
    }
}

impl Flags {
    fn parser() -> clap::Command {
        Self::augment_args(clap::Command::new("refrain")).next_help_heading(None)
    }

    fn session_name(&self) -> Result<String> {
        let named = |variable| std::env::var(variable).ok().filter(|name| !name.is_empty());
        let name =
            self.session.clone().or(named("REFRAIN_SESSION")).or(named("PLAYWRIGHT_CLI_SESSION"));
        let name = name.unwrap_or("default".into());
        refrain_host::check_name(&name, "session").map(|()| name)
    }
}

impl Group {
    const fn of<Commands: Subcommand>(title: &'static str) -> Self {
        Self { title, has: Commands::has_subcommand, add_to: Commands::augment_subcommands }
    }

    fn names(&self) -> Vec<String> {
        let parser = (self.add_to)(clap::Command::new("group"));
        parser.get_subcommands().map(|command| command.get_name().to_owned()).collect()
    }
}

fn groups() -> impl Iterator<Item = Group> {
    [Group::of::<SessionCommand>("Sessions")].into_iter().chain(commands::GROUPS)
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

/// The error for a word that is a slip for a browser command.
pub fn slip(word: &str) -> Option<Error> {
    let names: Vec<_> = groups().flat_map(|group| group.names()).collect();
    let hint = refrain_language::did_you_mean(word, names.iter().map(String::as_str))?;
    Some(Error::input(format!("there is no command `{word}`")).hint(hint))
}
