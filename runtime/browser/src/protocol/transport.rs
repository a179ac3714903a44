//! The DevTools connection: flat sessions over a pipe of NUL-ended JSON messages.

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use chromiumoxide_types::Command;
use futures_util::future::BoxFuture;
use parking_lot::Mutex;
use refrain_language::{Code, Error};
use serde::de::{DeserializeOwned, IgnoredAny};
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use tokio::io::{AsyncBufReadExt, AsyncRead, AsyncWrite, AsyncWriteExt, BufReader};
use tokio::sync::{mpsc, oneshot};

pub(crate) type CdpResult<T> = Result<T, CdpError>;
/// The reply to a command that has been sent. Dropping it does not cancel the command.
pub(crate) type Reply<T> = BoxFuture<'static, CdpResult<T>>;
/// A reply that only says whether the command succeeded.
pub(crate) type Ack = Reply<IgnoredAny>;

/// A target's end of the connection or, without an id, the browser's own.
#[derive(Clone)]
pub(crate) struct CdpSession {
    connection: Arc<Connection>,
    id: Option<Arc<str>>,
}

/// Why a command has no result.
#[derive(Clone, Debug)]
pub(crate) enum CdpError {
    /// The browser has gone.
    Closed,
    /// The browser said no, most often because the page has moved on.
    Refused(String),
    /// The reply or one of our page scripts is at fault.
    Broken(String),
}

/// Is given events in order, each before any later reply reaches its caller.
pub(crate) trait EventHandler: Send + Sync + 'static {
    fn event(&self, event: &Event<'_>);
    fn closed(&self);
}

pub(crate) struct Event<'a> {
    pub session: CdpSession,
    pub method: &'a str,
    pub params: &'a RawValue,
}

struct Connection {
    outgoing: mpsc::UnboundedSender<Vec<u8>>,
    next_id: AtomicU64,
    /// `None` once the connection has closed.
    waiting: Mutex<Option<HashMap<u64, Waiter>>>,
}

struct Waiter {
    session: Option<Arc<str>>,
    reply: oneshot::Sender<Result<Box<RawValue>, CdpError>>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Outgoing<'a, C> {
    id: u64,
    method: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    session_id: Option<&'a str>,
    params: &'a C,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Incoming<'a> {
    id: Option<u64>,
    method: Option<&'a str>,
    session_id: Option<&'a str>,
    #[serde(borrow)]
    params: Option<&'a RawValue>,
    result: Option<Box<RawValue>>,
    error: Option<Refusal>,
}

#[derive(Deserialize)]
struct Refusal {
    message: String,
}

impl CdpSession {
    /// Starts talking to a browser, and returns its own session.
    pub fn connect(
        reader: impl AsyncRead + Send + Unpin + 'static,
        mut writer: impl AsyncWrite + Send + Unpin + 'static,
        handler: Arc<dyn EventHandler>,
    ) -> Self {
        let (outgoing, mut queue) = mpsc::unbounded_channel::<Vec<u8>>();
        let connection = Connection {
            outgoing,
            next_id: AtomicU64::new(1),
            waiting: Mutex::new(Some(HashMap::new())),
        };
        let root = Self { connection: Arc::new(connection), id: None };
        tokio::spawn(async move {
            while let Some(mut bytes) = queue.recv().await {
                while let Ok(more) = queue.try_recv() {
                    bytes.extend(more);
                }
                if writer.write_all(&bytes).await.is_err() {
                    break;
                }
            }
        });
        tokio::spawn(root.clone().read(BufReader::with_capacity(1 << 16, reader), handler));
        root
    }

    async fn read(
        self,
        mut reader: BufReader<impl AsyncRead + Unpin>,
        handler: Arc<dyn EventHandler>,
    ) {
        loop {
            let mut bytes = Vec::new();
            if reader.read_until(0, &mut bytes).await.is_err() || bytes.pop() != Some(0) {
                break;
            }
            // Skipping a message could lose a paused request, so a malformed one ends the connection.
            let text = String::from_utf8_lossy(&bytes);
            let Ok(message) = serde_json::from_str::<Incoming<'_>>(&text) else { break };
            if let (Some(method), Some(params)) = (message.method, message.params) {
                tracing::trace!(method, session = message.session_id, "event");
                let session = Self {
                    connection: self.connection.clone(),
                    id: message.session_id.map(Arc::from),
                };
                handler.event(&Event { session, method, params });
            } else if let Some(waiter) =
                message.id.and_then(|id| self.connection.waiting.lock().as_mut()?.remove(&id))
            {
                let refusal = || {
                    CdpError::Refused(message.error.map(|error| error.message).unwrap_or_default())
                };
                let _ = waiter.reply.send(message.result.ok_or_else(refusal));
            }
        }
        self.connection.waiting.lock().take();
        handler.closed();
    }

    pub fn id(&self) -> Option<&str> {
        self.id.as_deref()
    }

    pub fn child(&self, id: &str) -> Self {
        Self { connection: self.connection.clone(), id: Some(id.into()) }
    }

    /// Sends at once, so that commands can be queued before any reply is awaited.
    pub(super) fn send<R: DeserializeOwned>(&self, command: impl Command) -> Reply<R> {
        let (reply, replied) = oneshot::channel();
        let (id, method) =
            (self.connection.next_id.fetch_add(1, Ordering::Relaxed), command.identifier());
        tracing::trace!(%method, session = self.id(), "command");
        let message = Outgoing { id, method: &method, session_id: self.id(), params: &command };
        let queued = serde_json::to_vec(&message).map(|mut bytes| {
            if let Some(waiting) = self.connection.waiting.lock().as_mut() {
                waiting.insert(id, Waiter { session: self.id.clone(), reply });
                bytes.push(0);
                // If the pipe has broken, the reader sees its end and fails every waiter.
                let _ = self.connection.outgoing.send(bytes);
            }
        });
        Box::pin(async move {
            let broken = |error| CdpError::Broken(format!("{method}: {error}"));
            queued.map_err(broken)?;
            let result = replied.await.map_err(|_| CdpError::Closed)??;
            serde_json::from_str(result.get()).map_err(broken)
        })
    }

    /// Sends a command whose reply does not matter.
    pub(super) fn fire(&self, command: impl Command) {
        drop(self.send::<IgnoredAny>(command));
    }

    /// Fails the commands of a target that has detached or crashed, as it will answer none.
    pub fn abandon(&self) {
        let mut waiting = self.connection.waiting.lock();
        for (_, waiter) in
            waiting.iter_mut().flat_map(|all| all.extract_if(|_, waiter| waiter.session == self.id))
        {
            let _ = waiter.reply.send(Err(CdpError::Refused("the tab or frame has gone".into())));
        }
    }
}

impl Event<'_> {
    pub fn read<T: DeserializeOwned>(&self) -> Option<T> {
        serde_json::from_str(self.params.get())
            .inspect_err(|_| tracing::debug!(self.method, "unreadable event"))
            .ok()
    }
}

impl From<CdpError> for Error {
    fn from(error: CdpError) -> Self {
        match error {
            CdpError::Closed => Error::new(Code::Browser, "the browser crashed or was closed")
                .hint("Check that the machine has memory to spare."),
            CdpError::Refused(why) => {
                Error::new(Code::Browser, format!("the browser refused a command: {why}"))
            }
            CdpError::Broken(why) => {
                Error::new(Code::Browser, format!("the browser's response cannot be used: {why}"))
            }
        }
    }
}

#[cfg(test)]
mod tests;
