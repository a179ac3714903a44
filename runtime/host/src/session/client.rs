//! Sends a request to a session's daemon, and starts the daemon if the request opens the session.

use std::fs::{File, Permissions};
use std::io::{BufRead, BufReader, Write};
use std::os::fd::OwnedFd;
use std::os::unix::fs::PermissionsExt;
use std::os::unix::net::{UnixListener, UnixStream};
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use refrain_language::{Code, Error, Result};

use super::handle::{POLL, SessionHandle};
use super::protocol::{self, DAEMON_ARGUMENT, Greeting, Request, RequestKind, Response};
use super::reply::Reply;

/// How long a daemon may be starting or ending.
const TIMEOUT: Duration = Duration::from_secs(60);
/// Each `open` that races ours with other options can cost us one daemon.
const MAX_STARTS: u32 = 50;

impl SessionHandle {
    /// Blocks until the daemon replies. It changes the current folder, to keep the socket's path short.
    pub fn send(&self, request: &Request) -> Result<Reply> {
        exchange(self, request, &|_| true)
    }
}

/// `may_send` gets the connection just before the request is sent, and can still withdraw it.
pub(super) fn exchange(
    handle: &SessionHandle,
    request: &Request,
    may_send: &dyn Fn(&UnixStream) -> bool,
) -> Result<Reply> {
    let opens = matches!(request.kind, RequestKind::Open(_)) || request.agent.is_some();
    let socket = handle.enter()?;
    let (mut heard, mut starts) = (Instant::now(), 0);
    while heard.elapsed() < TIMEOUT && starts < MAX_STARTS {
        let Ok(stream) = UnixStream::connect(&socket) else {
            match opens.then(|| handle.claim()).transpose()?.flatten() {
                Some(lock) => {
                    starts += 1;
                    start_daemon(handle, &socket, lock).map_err(|error| handle.failure(error))?;
                }
                None if opens || handle.is_alive() => std::thread::sleep(POLL),
                None => return Err(handle.not_open()),
            }
            continue;
        };
        let mut lines = BufReader::new(&stream).lines().map_while(std::io::Result::ok);
        let greeting = lines.next().and_then(|line| serde_json::from_str::<Greeting>(&line).ok());
        heard = Instant::now();
        match greeting {
            None => continue,
            Some(Greeting { build }) if build == protocol::build() => {}
            Some(_) if opens => {
                drop(lines);
                drop(stream);
                handle.close()?;
                continue;
            }
            Some(_) => {
                return Err(Error::new(Code::NotOpen, format!("The browser '{}' was opened by another version of Refrain", handle.name))
                    .hint("`open` replaces it, and `close` ends it. A profile keeps its login through both."));
            }
        }
        if !may_send(&stream) {
            return Err(Error::new(Code::Interrupted, "the command was withdrawn"));
        }
        if protocol::line(request).and_then(|line| (&stream).write_all(&line)).is_err() {
            return Err(Error::input("the session did not take the command")
                .hint("It may be larger than 64 MB."));
        }
        match lines.next().and_then(|line| serde_json::from_str(&line).ok()) {
            Some(Response::Done(reply)) => return Ok(*reply),
            Some(Response::StartAnew) => {}
            None => return Err(protocol::cut_off("the session's daemon ended")),
        }
    }
    Err(handle.failure("its daemon does not respond").hint("End it with `refrain kill-all`."))
}

/// The socket listens before the daemon runs, so that racing commands simply queue. The daemon
/// gets it as its input, and the lock as its output.
fn start_daemon(handle: &SessionHandle, socket: &Path, lock: File) -> std::io::Result<()> {
    let listener = bind(socket)?;
    let log =
        std::env::var_os("REFRAIN_LOG").map(|_| File::create(handle.file("log"))).transpose()?;
    let mut command = Command::new(std::env::current_exe()?);
    refrain_browser::without_secrets(&mut command)
        .args([DAEMON_ARGUMENT, &handle.name])
        .env("REFRAIN_HOME", &handle.home);
    command
        .stdin(OwnedFd::from(listener))
        .stdout(lock)
        .stderr(log.map_or(Stdio::null(), Stdio::from));
    // A pipe or a lock of the caller's shell would otherwise stay open for as long as the daemon lives.
    close_fds::set_fds_cloexec(3, &[]);
    // A server may outlive its program's file, as when the cache of `npx` is cleared.
    command.spawn().map(drop).map_err(|error| {
        std::io::Error::other(format!("{} cannot start: {error}", command.get_program().display()))
    })
}

/// The caller holds the session's lock, so a socket that is there is a dead daemon's.
pub(super) fn bind(socket: &Path) -> std::io::Result<UnixListener> {
    let _ = std::fs::remove_file(socket);
    let listener = UnixListener::bind(socket)?;
    std::fs::set_permissions(socket, Permissions::from_mode(0o600)).map(|()| listener)
}
