//! One session's daemon: it holds the browser, and serves one client at a time.

use std::fs::File;
use std::os::fd::AsFd;
use std::process::ExitCode;
use std::time::Duration;

use refrain_host::Viewer;
use refrain_language::{Code, Error, Result};
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::net::{UnixListener, UnixStream};
use tokio::sync::watch;
use tokio_util::sync::CancellationToken;

use super::commands::PageCommand;
use super::place::{Info, Place};
use super::reply::Reply;
use super::session::Session;
use super::wire::{self, Greeting, Order, Request, Response};

/// The first argument of a daemon's command line, before its session's name.
pub const ARGUMENT: &str = "--session-daemon";
/// A client that has been suspended must not keep the others waiting, nor a new daemon alive.
const CLIENT_TIMEOUT: Duration = Duration::from_secs(20);

struct Daemon {
    place: Place,
    lock: File,
    info: Info,
    session: Option<Session>,
    viewer: watch::Sender<Option<Viewer>>,
    /// Closing it is what a signal asks for.
    stop: CancellationToken,
}

pub fn main(name: &str) -> ExitCode {
    // It outlives its terminal.
    let _ = rustix::process::setsid();
    crate::output::show_warnings();
    let running = || {
        let listener =
            std::os::unix::net::UnixListener::from(std::io::stdin().as_fd().try_clone_to_owned()?);
        listener.local_addr().and(listener.set_nonblocking(true))?;
        let lock = File::from(std::io::stdout().as_fd().try_clone_to_owned()?);
        let place = Place::new(name.to_owned()).map_err(std::io::Error::other)?;
        let info = Info { pid: std::process::id() as i32, build: wire::build(), ..Info::default() };
        let (viewer, stop) = Default::default();
        let daemon = Daemon { place, lock, info, session: None, viewer, stop };
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
        let ended = runtime.block_on(async { daemon.run(UnixListener::from_std(listener)?).await });
        runtime.shutdown_background();
        ended
    };
    match running() {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            tracing::warn!("the daemon cannot run: {error}");
            ExitCode::FAILURE
        }
    }
}

impl Daemon {
    async fn run(mut self, mut listener: UnixListener) -> std::io::Result<()> {
        crate::run::flags::cancel_on_signals(&self.stop);
        Info::write(Some(&self.info), &self.lock)?;
        super::cast::serve(&self.place, self.viewer.subscribe())?;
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
                // Unlike the listener's own, this waits after an error and tries again.
                (client, _) = axum::serve::Listener::accept(&mut listener) => client,
                () = tokio::time::sleep(idle.unwrap_or_default()), if idle.is_some() => {
                    break Some(Error::new(Code::NotOpen, "it had been idle for too long"));
                }
            };
            self.serve(client).await;
        };
        self.place.remove_sockets();
        let ending = match self.session.take() {
            Some(session) => session
                .close(cause.clone().filter(|cause| cause.code != Code::NotOpen))
                .await
                .or(cause),
            None => None,
        };
        self.info.ending = ending.map(|error| (error.code.to_string(), error.message));
        Info::write(self.info.ending.is_some().then_some(&self.info), &self.lock)
    }

    async fn serve(&mut self, mut client: UnixStream) -> Option<()> {
        wire::is_own_user(&client).then_some(())?;
        let (reader, mut writer) = client.split();
        let (mut reader, mut line) =
            (BufReader::new(reader.take(wire::MAX_REQUEST)), String::new());
        let hearing = async {
            writer.write_all(&wire::line(&Greeting { build: self.info.build.clone() })).await?;
            reader.read_line(&mut line).await
        };
        tokio::time::timeout(CLIENT_TIMEOUT, hearing).await.ok()?.ok()?;
        let request: Request = serde_json::from_str(&std::mem::take(&mut line)).ok()?;
        // Input that has begun is carried through, so only a wait ends with its client.
        let command = if let Order::Page(command) = &request.order { Some(command) } else { None };
        let only_waits = command.is_some_and(PageCommand::only_waits);
        let cut_off = match command.is_none_or(PageCommand::only_looks) {
            true => Error::new(Code::Interrupted, "the session was closed during the command"),
            false => wire::cut_off("the session was closed"),
        };
        let stop = self.stop.clone();
        let response = tokio::select! {
            biased;
            response = self.respond(request) => response,
            _ = reader.read_u8(), if only_waits => return None,
            () = stop.cancelled() => Response::Done(Box::new(cut_off.into())),
        };
        tokio::time::timeout(CLIENT_TIMEOUT, writer.write_all(&wire::line(&response)))
            .await
            .ok()?
            .ok()
    }

    async fn respond(&mut self, request: Request) -> Response {
        let opened = match (&request.order, &request.agent, self.session.take()) {
            (Order::Open(opening), _, Some(session)) if session.suits(opening) => {
                session.renew(opening).await
            }
            (Order::Open(opening), _, None) => Session::open(&self.place, opening).await,
            (Order::Page(_), None, Some(session)) => Ok(session),
            (Order::Page(_), None, None) => {
                let why =
                    format!("The browser '{}' is not open, please run open first", self.place.name);
                return Response::Done(Box::new(Error::new(Code::NotOpen, why).into()));
            }
            (Order::Page(_), Some(visit), None) => Session::open(&self.place, &visit.opening).await,
            (Order::Page(command), Some(visit), Some(session))
                if session.serves(&visit.opening, command) =>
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
        let reply = match (self.keep(opened, &request), &request.order) {
            (Ok(session), Order::Page(command)) => session.carry_out(command, &request).await,
            (Ok(session), Order::Open(opening)) => {
                Reply { pid, ..session.begin(opening.url.as_deref(), &request).await }
            }
            (Err(error), _) => error.into(),
        };
        Response::Done(reply.into())
    }

    /// Takes a session in, and makes it known if it is new. Without one, the daemon ends.
    fn keep(&mut self, opened: Result<Session>, request: &Request) -> Result<&mut Session> {
        let session = self.session.insert(opened.inspect_err(|_| self.stop.cancel())?);
        if session.live.run() != self.info.run {
            self.info.workspace.clone_from(&request.here);
            session.describe(&mut self.info);
            self.viewer.send_replace(Some(session.live.viewer()));
            let _ = Info::write(Some(&self.info), &self.lock);
        }
        Ok(session)
    }
}
