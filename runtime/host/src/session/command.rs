//! The commands that a daemon carries out. Each group's file both defines and performs its own.

mod emulation;
mod hand;
mod input;
mod navigation;
mod network;
mod reading;
mod storage;
mod tools;

use std::path::Path;
use std::sync::LazyLock;

use refrain_language::{Error, Result, Target, selector, shorten};
use serde::{Deserialize, Serialize};

use super::Group;
use super::session::Turn;
use crate::record::file::FlowFile;

const MAX_INPUT: u64 = 16 << 20;

#[derive(clap::Subcommand, Serialize, Deserialize)]
#[serde(untagged)]
pub enum PageCommand {
    #[command(flatten)]
    Navigation(navigation::Command),
    #[command(flatten)]
    Input(input::Command),
    #[command(flatten)]
    Hand(hand::Command),
    #[command(flatten)]
    Reading(reading::Command),
    #[command(flatten)]
    Storage(storage::Command),
    #[command(flatten)]
    Emulation(emulation::Command),
    #[command(flatten)]
    Network(network::Command),
    #[command(flatten)]
    Tools(tools::Command),
}

pub const GROUPS: [Group; 8] = [
    Group::of::<navigation::Command>("Pages"),
    Group::of::<input::Command>("Input"),
    Group::of::<hand::Command>("Raw input"),
    Group::of::<reading::Command>("Reading"),
    Group::of::<storage::Command>("Storage"),
    Group::of::<emulation::Command>("Emulation"),
    Group::of::<network::Command>("Network"),
    Group::of::<tools::Command>("Tools"),
];

/// The commands that a policy covers.
pub fn policy_names() -> &'static [String] {
    static NAMES: LazyLock<Vec<String>> =
        LazyLock::new(|| GROUPS.iter().flat_map(Group::names).collect());
    &NAMES
}

impl PageCommand {
    /// `wait`, with nothing named.
    pub fn wait() -> Self {
        Self::Tools(tools::Command::Wait(tools::Condition::default()))
    }

    pub fn only_waits(&self) -> bool {
        matches!(self, Self::Tools(tools::Command::Wait(_) | tools::Command::Expect(_)))
    }

    pub fn only_looks(&self) -> bool {
        self.only_waits() || matches!(self, Self::Reading(_))
    }

    /// The name of the secret that it enters.
    pub fn secret(&self) -> Option<&str> {
        if let Self::Input(command) = self { command.entry()?.secret.as_deref() } else { None }
    }

    /// Reads what only the client can, such as its standard input, and gives the file for a recording.
    pub fn read_inputs(&mut self) -> Result<Option<FlowFile>> {
        match self {
            Self::Input(command) => command.read_inputs().map(|()| None),
            Self::Storage(command) => command.read_inputs().map(|()| None),
            Self::Tools(command) => command.read_inputs(),
            _ => Ok(None),
        }
    }

    pub async fn perform(&self, turn: &mut Turn<'_>) -> Result<()> {
        match self {
            Self::Navigation(command) => command.perform(turn).await,
            Self::Input(command) => command.perform(turn).await,
            Self::Hand(command) => command.perform(turn).await,
            Self::Reading(command) => command.perform(turn).await,
            Self::Storage(command) => command.perform(turn).await,
            Self::Emulation(command) => command.perform(turn).await,
            Self::Network(command) => command.perform(turn).await,
            Self::Tools(command) => command.perform(turn).await,
        }
    }
}

fn optional_target(text: &Option<String>) -> Result<Option<Target>> {
    text.as_deref().map(selector::parse).transpose()
}

fn read_text(path: &Path) -> Result<String> {
    let opening = std::fs::File::open(path);
    read_all(
        opening
            .map_err(|error| Error::input(format!("{} cannot be read: {error}", path.display())))?,
        &path.display().to_string(),
    )
}

fn read_all(source: impl std::io::Read, name: &str) -> Result<String> {
    let text = std::io::read_to_string(source.take(MAX_INPUT + 1)).map_err(|error| {
        Error::input(format!("{name} cannot be read: {error}")).hint("It must be UTF-8 text.")
    })?;
    match text.len() as u64 > MAX_INPUT {
        true => Err(Error::input(format!("{name} is larger than {} MB", MAX_INPUT >> 20))),
        false => Ok(text),
    }
}

/// Splits `name=value` or `name: value`.
fn pair(text: &str, mark: char, option: &str) -> Result<(String, String)> {
    let (name, value) = text.split_once(mark).ok_or_else(|| {
        Error::input(format!("{option} `{}` has no `{mark}`", shorten(text, 20)))
            .hint(format!("Write `{option} 'NAME{mark}VALUE'`."))
    })?;
    Ok((name.trim().to_owned(), if mark == ':' { value.trim() } else { value }.to_owned()))
}
