//! A session as an agent has it: opened on demand under the person's rules, with fewer commands.

use std::os::unix::net::UnixStream;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use refrain_language::{Code, Error, Result};
use rustix::process::Signal;
use tokio_util::sync::CancellationToken;

use super::client;
use super::commands::PageCommand;
use super::place::Place;
use super::reply::Reply;
use super::wire::{Order, Request, Visit};

/// What an agent may do to a page. Left out are all that read or set a login, and all that could
/// put a script into a page, which might read a secret or change what a question shows.
#[rustfmt::skip]
pub const ACTIONS: &[&str] = &[
    "goto", "go-back", "go-forward", "reload", "click", "dblclick", "fill", "type", "press", "hover",
    "select", "check", "uncheck", "drag", "upload", "dialog-accept", "dialog-dismiss", "mousemove",
    "mousedown", "mouseup", "mousewheel", "resize", "tab-list", "tab-new", "tab-select", "tab-close",
    "wait", "expect", "fetch",
];
/// What its other tools use.
#[rustfmt::skip]
const OTHERS: &[&str] = &[
    "snapshot", "markdown", "screenshot", "pdf", "console", "requests", "response-body", "run-code",
    "recording-start", "recording-stop",
];

pub(super) fn may_use(command: &str) -> bool {
    ACTIONS.contains(&command) || OTHERS.contains(&command)
}

pub struct Driver {
    pub session: String,
    pub visit: Visit,
    /// Where its files go.
    pub folder: PathBuf,
}

impl Driver {
    /// A cancelled wait ends at once. Input that has begun is carried through, unseen.
    pub async fn carry_out(
        &self,
        command: PageCommand,
        timeout: Option<Duration>,
        cancel: &CancellationToken,
    ) -> Result<Reply> {
        let place = Place::new(self.session.clone())?;
        let request = Request {
            order: Order::Page(command),
            here: self.folder.clone(),
            timeout,
            wants_json: false,
            wants_snapshot: false,
            max_output: None,
            secret: None,
            agent: Some(self.visit.clone().into()),
        };
        let line = Arc::new(Mutex::new(None::<UnixStream>));
        let (shared, cancelled) = (line.clone(), cancel.clone());
        let exchanging = tokio::task::spawn_blocking(move || {
            client::exchange(&place, &request, &|stream| {
                shared.lock().into_iter().for_each(|mut line| *line = stream.try_clone().ok());
                !cancelled.is_cancelled()
            })
        });
        let interrupted = || Error::new(Code::Interrupted, "the call was cancelled");
        let ended = cancel.run_until_cancelled(exchanging).await;
        if let Some(stream) = line.lock().ok().and_then(|mut line| line.take()) {
            let _ = stream.shutdown(std::net::Shutdown::Both);
        }
        ended.and_then(|joined| joined.ok()).ok_or_else(interrupted)?
    }

    pub fn is_open(&self) -> bool {
        Place::new(self.session.clone()).is_ok_and(|place| place.is_alive())
    }

    pub async fn close(&self) -> Result<()> {
        let place = Place::new(self.session.clone())?;
        let stopping = tokio::task::spawn_blocking(move || place.stop(Signal::TERM).map(drop));
        stopping.await.unwrap_or_else(|error| Err(Error::new(Code::Browser, error.to_string())))
    }
}
