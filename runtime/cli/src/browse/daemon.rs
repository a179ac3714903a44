//! One session's daemon: it holds the browser, and serves one client at a time.

use std::fs::File;
use std::os::fd::AsFd;
use std::process::ExitCode;
use std::time::Duration;

use refrain_flow::{Code, Error};
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::net::{UnixListener, UnixStream};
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
        let daemon = Daemon { place, lock, info, session: None, stop: CancellationToken::new() };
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
    async fn run(mut self, listener: UnixListener) -> std::io::Result<()> {
        crate::run::flags::cancel_on_signals(&self.stop);
        Info::write(Some(&self.info), &self.lock)?;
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
                accepted = listener.accept() => accepted?.0,
                () = tokio::time::sleep(idle.unwrap_or_default()), if idle.is_some() => {
                    break Some(Error::new(Code::NotOpen, "it had been idle for too long"));
                }
            };
            self.serve(client).await;
        };
        let _ = std::fs::remove_file(self.place.file("sock"));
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
        client.peer_cred().ok().filter(|peer| peer.uid() == rustix::process::geteuid().as_raw())?;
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
        let opening = match (&request.order, &mut self.session) {
            (Order::Page(command), Some(session)) => {
                return Response::Done(session.carry_out(command, &request).await.into());
            }
            (Order::Page(_), None) => {
                let error = Error::new(
                    Code::NotOpen,
                    format!("The browser '{}' is not open, please run open first", self.place.name),
                );
                return Response::Done(Box::new(error.into()));
            }
            (Order::Open(opening), _) => opening,
        };
        let opened = match self.session.take() {
            Some(session) if !session.suits(opening) => {
                self.session = Some(session);
                self.stop.cancel();
                return Response::StartAnew;
            }
            Some(session) => session.renew(opening).await,
            None => Session::open(&self.place, opening).await,
        };
        let reply = match opened {
            Ok(session) => {
                let session = self.session.insert(session);
                self.info.workspace.clone_from(&request.here);
                session.describe(&mut self.info);
                let _ = Info::write(Some(&self.info), &self.lock);
                Reply {
                    pid: Some(self.info.pid),
                    ..session.begin(opening.url.as_deref(), &request).await
                }
            }
            Err(error) => {
                self.stop.cancel();
                error.into()
            }
        };
        Response::Done(reply.into())
    }
}
