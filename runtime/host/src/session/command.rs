//! The browser commands. These definitions feed the parser, `--help`, MCP, policies and the
//! daemon's protocol, so a doc comment on a command or an argument is text that users see.

mod agent;
mod emulation;
mod input;
mod json;
mod navigation;
mod network;
mod raw_input;
mod reading;
mod storage;
mod tools;

use std::sync::LazyLock;

pub use agent::agent_actions;
pub(crate) use agent::agent_may_use;
use clap::Subcommand;
pub use emulation::EmulationCommand;
pub use input::{Click, InputCommand, TextEntry};
pub use json::{JsonType, definition};
pub use navigation::NavigationCommand;
pub use network::{FetchArguments, NetworkCommand, NewRoute, RequestNumber};
pub use raw_input::RawInputCommand;
pub use reading::{ReadingCommand, ScreenshotArguments, SnapshotArguments};
use serde::{Deserialize, Serialize};
pub use storage::{NewCookie, StorageCommand};
pub use tools::{Condition, ContinueArguments, RecordingOptions, ToolCommand};

// As JSON, it is an object with the command's name under `command`, beside its arguments.
#[derive(Subcommand, Serialize, Deserialize)]
#[serde(untagged)]
#[non_exhaustive]
pub enum PageCommand {
    #[command(flatten)]
    Navigation(NavigationCommand),
    #[command(flatten)]
    Input(InputCommand),
    #[command(flatten)]
    RawInput(RawInputCommand),
    #[command(flatten)]
    Reading(ReadingCommand),
    #[command(flatten)]
    Storage(StorageCommand),
    #[command(flatten)]
    Emulation(EmulationCommand),
    #[command(flatten)]
    Network(NetworkCommand),
    #[command(flatten)]
    Tools(ToolCommand),
}

/// The commands under one heading of `--help`. The command line builds only the parser of the group
/// that it needs, because building all of them would take a third of a command's time.
pub struct Group {
    pub title: &'static str,
    pub has: fn(&str) -> bool,
    pub add_to: fn(clap::Command) -> clap::Command,
}

pub const GROUPS: [Group; 8] = [
    Group::of::<NavigationCommand>("Pages"),
    Group::of::<InputCommand>("Input"),
    Group::of::<RawInputCommand>("Raw input"),
    Group::of::<ReadingCommand>("Reading"),
    Group::of::<StorageCommand>("Storage"),
    Group::of::<EmulationCommand>("Emulation"),
    Group::of::<NetworkCommand>("Network"),
    Group::of::<ToolCommand>("Tools"),
];

impl Group {
    pub const fn of<Commands: Subcommand>(title: &'static str) -> Self {
        Self { title, has: Commands::has_subcommand, add_to: Commands::augment_subcommands }
    }

    pub fn names(&self) -> Vec<String> {
        let parser = (self.add_to)(clap::Command::new("group"));
        parser.get_subcommands().map(|command| command.get_name().to_owned()).collect()
    }
}

/// The name of every [`PageCommand`]. A policy may list only these.
pub fn names() -> &'static [String] {
    static NAMES: LazyLock<Vec<String>> =
        LazyLock::new(|| GROUPS.iter().flat_map(Group::names).collect());
    &NAMES
}

impl PageCommand {
    /// `wait` without a condition, which waits for held writes and a quiet page.
    pub fn wait() -> Self {
        Self::Tools(ToolCommand::Wait(Condition::default()))
    }

    pub(crate) fn only_waits(&self) -> bool {
        matches!(self, Self::Tools(ToolCommand::Wait(_) | ToolCommand::Expect(_)))
    }

    pub(crate) fn only_looks(&self) -> bool {
        self.only_waits() || matches!(self, Self::Reading(_))
    }

    /// The name of the secret that it enters.
    pub fn secret(&self) -> Option<&str> {
        if let Self::Input(command) = self { command.entry()?.secret.as_deref() } else { None }
    }
}
