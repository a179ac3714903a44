//! What a client and a daemon say to each other, as one line of JSON each.
//!
//! The daemon greets a client when its turn has come. Until then nothing has been asked of it, so
//! a client that is hung up on can safely try again.

use std::os::unix::fs::MetadataExt;
use std::path::PathBuf;
use std::time::Duration;

use refrain_language::{Code, Error, SitePattern};
use serde::{Deserialize, Serialize};

use super::commands::PageCommand;
use super::opening::Opening;
use super::reply::Reply;

pub const MAX_REQUEST: u64 = 64 << 20;

/// The one message that every version must read.
#[derive(Serialize, Deserialize)]
pub struct Greeting {
    pub build: String,
}

#[derive(Serialize, Deserialize)]
pub struct Request {
    pub order: Order,
    /// The client's current folder.
    pub here: PathBuf,
    pub timeout: Option<Duration>,
    pub wants_json: bool,
    /// Whether an action is followed by a snapshot.
    pub wants_snapshot: bool,
    pub max_output: Option<usize>,
    /// The value of the secret that the command names.
    pub secret: Option<String>,
    pub agent: Option<Box<Visit>>,
}

/// What comes with each of an agent's commands, so that none runs under other rules than its server's.
#[derive(Clone, Serialize, Deserialize)]
pub struct Visit {
    pub opening: Opening,
    pub secrets: Vec<Lent>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Lent {
    pub name: String,
    pub value: String,
    pub sites: Vec<SitePattern>,
}

#[derive(Serialize, Deserialize)]
pub enum Order {
    Open(Box<Opening>),
    Page(PageCommand),
}

#[derive(Serialize, Deserialize)]
pub enum Response {
    Done(Box<Reply>),
    /// This daemon is ending, as its browser does not suit the `open`. A new one will.
    StartAnew,
}

/// Tells this program from one that it has replaced, even within a version.
pub fn build() -> String {
    let file = std::env::current_exe().and_then(|path| path.metadata());
    let stamp = file.map(|file| (file.len(), file.mtime(), file.mtime_nsec())).unwrap_or_default();
    format!("{} {stamp:?}", env!("CARGO_PKG_VERSION"))
}

pub fn is_own_user(client: &tokio::net::UnixStream) -> bool {
    client.peer_cred().is_ok_and(|peer| peer.uid() == rustix::process::geteuid().as_raw())
}

pub fn line(message: &impl Serialize) -> Vec<u8> {
    let mut line = serde_json::to_vec(message).unwrap_or_default();
    line.push(b'\n');
    line
}

/// The error for a command that was under way when its session ended.
pub fn cut_off(cause: &str) -> Error {
    Error::new(Code::InDoubt, format!("{cause} during the command, which may have been carried out"))
        .hint("Look on the site before you repeat it. `refrain runs` lists the session, and `report` its writes.")
}
