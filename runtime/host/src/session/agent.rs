//! An agent's client, which opens its session on demand under the rules that a person set.

use std::os::unix::net::UnixStream;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use refrain_language::{Code, Error, Result};
use tokio_util::sync::CancellationToken;

use super::client;
use super::command::PageCommand;
use super::handle::SessionHandle;
use super::protocol::{AgentScope, Request, RequestKind};
use super::reply::Reply;

pub struct AgentClient {
    pub handle: SessionHandle,
    pub scope: AgentScope,
    /// Where its files go.
    pub folder: PathBuf,
}

impl AgentClient {
    /// A cancelled wait ends at once. Input that has begun still finishes, but its reply is lost.
    pub async fn execute(
        &self,
        command: PageCommand,
        timeout: Option<Duration>,
        cancel: &CancellationToken,
    ) -> Result<Reply> {
        let mut request = Request::new(RequestKind::Page(command), self.folder.clone());
        (request.timeout, request.agent) = (timeout, Some(self.scope.clone().into()));
        let handle = self.handle.clone();
        let connection = Arc::new(Mutex::new(None::<UnixStream>));
        let (shared, cancelled) = (connection.clone(), cancel.clone());
        let exchanging = tokio::task::spawn_blocking(move || {
            client::exchange(&handle, &request, &|stream| {
                *shared.lock() = stream.try_clone().ok();
                !cancelled.is_cancelled()
            })
        });
        let interrupted = || Error::new(Code::Interrupted, "the call was cancelled");
        let ended = cancel.run_until_cancelled(exchanging).await;
        if let Some(stream) = connection.lock().take() {
            let _ = stream.shutdown(std::net::Shutdown::Both);
        }
        ended.and_then(|joined| joined.ok()).ok_or_else(interrupted)?
    }

    pub fn is_open(&self) -> bool {
        self.handle.is_alive()
    }

    pub async fn close(&self) -> Result<()> {
        let handle = self.handle.clone();
        let stopping = tokio::task::spawn_blocking(move || handle.close().map(drop));
        stopping.await.unwrap_or_else(|error| Err(Error::new(Code::Browser, error.to_string())))
    }
}
