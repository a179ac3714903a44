//! One session's daemon: it holds the browser, and serves one client at a time.

use std::fs::File;
use std::os::fd::AsFd;
use std::time::Duration;

use refrain_language::{Code, Error, Result};
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::net::{UnixListener, UnixStream};
use tokio::sync::watch;
use tokio_util::sync::CancellationToken;

use super::command::PageCommand;
use super::handle::{SessionHandle, SessionInfo};
use super::protocol::{self, Greeting, Request, RequestKind, Response};
use super::reply::Reply;
use super::state::Session;
use crate::Viewer;

/// A client that has been suspended must not keep the others waiting, nor a new daemon alive.
const CLIENT_TIMEOUT: Duration = Duration::from_secs(20);

struct Daemon {
    handle: SessionHandle,
    lock: File,
    info: SessionInfo,
    session: Option<Session>,
    viewer: watch::Sender<Option<Viewer>>,
    stop: CancellationToken,
}

/// Serves a session until it is closed or `stop` is cancelled. A client starts the daemon by running
/// its own executable with [`DAEMON_ARGUMENT`](super::DAEMON_ARGUMENT), which must then call this.
pub async fn run_daemon(handle: SessionHandle, stop: CancellationToken) -> std::io::Result<()> {
    // The client passes the listening socket as standard input, and the lock as standard output.
    let listener =
        std::os::unix::net::UnixListener::from(std::io::stdin().as_fd().try_clone_to_owned()?);
    listener.local_addr().and(listener.set_nonblocking(true))?;
    let lock = File::from(std::io::stdout().as_fd().try_clone_to_owned()?);
    let info = SessionInfo {
        pid: std::process::id() as i32,
        build: protocol::build(),
        ..SessionInfo::default()
    };
    let daemon = Daemon { handle, lock, info, session: None, viewer: Default::default(), stop };
    daemon.run(UnixListener::from_std(listener)?).await
}

impl Daemon {
    async fn run(mut self, listener: UnixListener) -> std::io::Result<()> {
        SessionInfo::write(Some(&self.info), &self.lock)?;
        super::screencast::serve(&self.handle, self.viewer.subscribe())?;
        let cause = loop {
            let idle = self.session.as_ref().map_or(Some(CLIENT_TIMEOUT), Session::idle_timeout);
            let lost = async {
                self.session.as_ref()?.live.lost().await;
                Some(())
            };
            let client = tokio::select! {
                biased;
                () = self.stop.cancelled() => break None,
                Some(()) = lost => break Some(Error::new(Code::Browser, "the browser crashed or was closed")),
                client = protocol::accept(&listener) => client,
                () = tokio::time::sleep(idle.unwrap_or_default()), if idle.is_some() => {
                    break Some(Error::new(Code::NotOpen, "it had been idle for too long"));
                }
            };
            let (build, stop) = (self.info.build.clone(), self.stop.clone());
            serve_client(client, &build, &stop, async |request| {
                Box::pin(self.respond(request)).await
            })
            .await;
        };
        self.handle.remove_sockets();
        let ending = match self.session.take() {
            Some(session) => session
                .close(cause.clone().filter(|cause| cause.code != Code::NotOpen))
                .await
                .or(cause),
            None => None,
        };
        self.info.ending = ending.map(|error| (error.code.to_string(), error.message));
        SessionInfo::write(self.info.ending.is_some().then_some(&self.info), &self.lock)
    }

    async fn respond(&mut self, request: Request) -> Response {
        let opened = match (&request.kind, &request.agent, self.session.take()) {
            (RequestKind::Open(settings), _, Some(session)) if session.can_reopen(settings) => {
                session.renew(settings).await
            }
            (RequestKind::Open(settings), _, None) => Session::open(&self.handle, settings).await,
            (RequestKind::Page(_), None, Some(session)) => Ok(session),
            (RequestKind::Page(_), None, None) => {
                let why = format!(
                    "The browser '{}' is not open, please run open first",
                    self.handle.name
                );
                return Response::Done(Box::new(Error::new(Code::NotOpen, why).into()));
            }
            (RequestKind::Page(_), Some(scope), None) => {
                Session::open(&self.handle, &scope.settings).await
            }
            (RequestKind::Page(command), Some(scope), Some(session))
                if session.can_serve(&scope.settings, command) =>
            {
                session.recover(command).await
            }
            (.., session) => {
                self.session = session;
                self.stop.cancel();
                return Response::StartAnew;
            }
        };
        let pid = Some(self.info.pid);
        let reply = match (self.keep(opened, &request), &request.kind) {
            (Ok(session), RequestKind::Page(command)) => session.execute(command, &request).await,
            (Ok(session), RequestKind::Open(settings)) => {
                Reply { pid, ..session.begin(settings.url.as_deref(), &request).await }
            }
            (Err(error), _) => error.into(),
        };
        Response::Done(reply.into())
    }

    /// Stores the session, and publishes it in the lock file if it is new. If it failed to open, the
    /// daemon ends.
    fn keep(&mut self, opened: Result<Session>, request: &Request) -> Result<&mut Session> {
        let session = self.session.insert(opened.inspect_err(|_| self.stop.cancel())?);
        if session.live.run() != self.info.run {
            self.info.workspace.clone_from(&request.here);
            session.describe(&mut self.info);
            self.viewer.send_replace(Some(session.live.viewer()));
            if let Err(error) = SessionInfo::write(Some(&self.info), &self.lock) {
                tracing::warn!("the session cannot be listed: {error}");
            }
        }
        Ok(session)
    }
}

/// Takes one request from a client, and gives it the response.
pub(super) async fn serve_client(
    mut client: UnixStream,
    build: &str,
    stop: &CancellationToken,
    respond: impl AsyncFnOnce(Request) -> Response,
) -> Option<()> {
    protocol::is_own_user(&client).then_some(())?;
    let (reader, mut writer) = client.split();
    let (mut reader, mut line) =
        (BufReader::new(reader.take(protocol::MAX_REQUEST)), String::new());
    let receiving = async {
        writer.write_all(&protocol::line(&Greeting { build: build.into() })?).await?;
        reader.read_line(&mut line).await
    };
    tokio::time::timeout(CLIENT_TIMEOUT, receiving).await.ok()?.ok()?;
    let request: Request = serde_json::from_str(&std::mem::take(&mut line)).ok()?;
    // Input that has begun must finish, so only a wait is cancelled when its client disconnects.
    let command = if let RequestKind::Page(command) = &request.kind { Some(command) } else { None };
    let only_waits = command.is_some_and(PageCommand::only_waits);
    let cut_off = match command.is_none_or(PageCommand::only_looks) {
        true => Error::new(Code::Interrupted, "the session was closed during the command"),
        false => protocol::cut_off("the session was closed"),
    };
    let response = tokio::select! {
        biased;
        response = respond(request) => response,
        _ = reader.read_u8(), if only_waits => return None,
        () = stop.cancelled() => Response::Done(Box::new(cut_off.into())),
    };
    tokio::time::timeout(CLIENT_TIMEOUT, writer.write_all(&protocol::line(&response).ok()?))
        .await
        .ok()?
        .ok()
}
