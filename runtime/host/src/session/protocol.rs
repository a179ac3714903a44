//! The messages between a client and a daemon, each one line of JSON.
//!
//! The daemon greets a client when its turn has come. The client sends nothing before that, so it
//! can safely retry if the connection closes first.

use std::os::unix::fs::MetadataExt;
use std::path::PathBuf;
use std::time::Duration;

use refrain_language::{Code, Error, SitePattern};
use serde::{Deserialize, Serialize};
use tokio::net::{UnixListener, UnixStream};

use super::command::PageCommand;
use super::options::SessionSettings;
use super::reply::Reply;

/// The first argument of a daemon's command line. The session's name follows it.
pub const DAEMON_ARGUMENT: &str = "--session-daemon";
pub const MAX_REQUEST: u64 = 64 << 20;

/// The one message that every version must read.
#[derive(Serialize, Deserialize)]
pub struct Greeting {
    pub build: String,
}

#[derive(Serialize, Deserialize)]
#[non_exhaustive]
pub struct Request {
    pub kind: RequestKind,
    /// The client's current folder.
    pub here: PathBuf,
    pub timeout: Option<Duration>,
    pub wants_json: bool,
    /// Whether an action is followed by a snapshot.
    pub wants_snapshot: bool,
    pub max_output: Option<usize>,
    /// The value of the secret that the command names.
    pub secret: Option<String>,
    pub agent: Option<Box<AgentScope>>,
}

impl Request {
    /// With the usual timeouts, and with no snapshot after an action.
    pub fn new(kind: RequestKind, here: PathBuf) -> Self {
        let (timeout, max_output, secret, agent) = Default::default();
        Self {
            kind,
            here,
            timeout,
            wants_json: false,
            wants_snapshot: false,
            max_output,
            secret,
            agent,
        }
    }
}

/// An agent's rules and secrets. Each of its commands carries them, so that none runs under other rules.
#[derive(Clone, Serialize, Deserialize)]
pub struct AgentScope {
    pub settings: SessionSettings,
    pub secrets: Vec<LentSecret>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct LentSecret {
    pub name: String,
    pub value: String,
    pub sites: Vec<SitePattern>,
}

#[derive(Serialize, Deserialize)]
pub enum RequestKind {
    Open(Box<SessionSettings>),
    Page(PageCommand),
}

#[derive(Serialize, Deserialize)]
pub enum Response {
    Done(Box<Reply>),
    /// This daemon is ending, because its browser cannot serve the request. The client starts another.
    StartAnew,
}

/// Identifies this executable, so that a rebuild of the same version counts as another.
pub fn build() -> String {
    let file = std::env::current_exe().and_then(|path| path.metadata());
    let stamp = file.map(|file| (file.len(), file.mtime(), file.mtime_nsec())).unwrap_or_default();
    format!("{} {stamp:?}", env!("CARGO_PKG_VERSION"))
}

/// Retries after an error. It first waits if the error may last, as when no file descriptor is free.
pub async fn accept(listener: &UnixListener) -> UnixStream {
    use std::io::ErrorKind::{ConnectionAborted, ConnectionRefused, ConnectionReset};
    loop {
        match listener.accept().await.map_err(|error| error.kind()) {
            Ok((client, _)) => return client,
            Err(ConnectionAborted | ConnectionRefused | ConnectionReset) => {}
            Err(_) => tokio::time::sleep(Duration::from_secs(1)).await,
        }
    }
}

pub fn is_own_user(client: &UnixStream) -> bool {
    client.peer_cred().is_ok_and(|peer| peer.uid() == rustix::process::geteuid().as_raw())
}

pub fn line(message: &impl Serialize) -> std::io::Result<Vec<u8>> {
    let mut line = serde_json::to_vec(message)?;
    line.push(b'\n');
    Ok(line)
}

/// The error for a command that was under way when its session ended.
pub fn cut_off(cause: &str) -> Error {
    Error::new(Code::InDoubt, format!("{cause} during the command, which may have been carried out"))
        .hint("Look on the site before you repeat it. `refrain runs` lists the session, and `report` its writes.")
}
