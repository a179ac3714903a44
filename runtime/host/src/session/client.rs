//! Takes a command to its session's daemon, starting one for `open`, and puts its questions to the person.

use std::fs::{File, Permissions};
use std::io::{BufRead, BufReader, Write};
use std::os::fd::OwnedFd;
use std::os::unix::fs::PermissionsExt;
use std::os::unix::net::{UnixListener, UnixStream};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use refrain_host::{Answer, Approver, Question, Store, Subject};
use refrain_language::{Code, Error, Result};
use rustix::process::Signal;
use secrecy::ExposeSecret;

use super::commands::PageCommand;
use super::place::{POLL, Place};
use super::reply::Reply;
use super::wire::{self, Greeting, Order, Request, Response};
use super::{Flags, daemon};
use crate::output::{Tone, say};
use crate::prompt::{Person, has_terminal, secret_sources};

const DEFAULT_MAX_OUTPUT: usize = 50_000;
/// How long a daemon may be starting or ending.
const PATIENCE: Duration = Duration::from_secs(60);
/// Each `open` that races ours with other options can cost us one daemon.
const MAX_STARTS: u32 = 50;

pub fn carry_out(mut command: PageCommand, flags: &Flags) -> Result<Reply> {
    let place = Place::new(flags.session_name()?)?;
    let mut flow_file = command.read_inputs()?;
    let secret = command.secret().map(fetch_secret).transpose()?;
    let mut request = Request { secret, ..request(Order::Page(command), flags)? };
    let mut reply = ask_until_answered(&place, &mut request, flags)?;
    if let (Some(file), Some(flow)) = (&mut flow_file, reply.flow.take()) {
        std::env::set_current_dir(&request.here).map_err(no_folder)?;
        file.save(&flow)?;
    }
    Ok(reply)
}

pub fn request(order: Order, flags: &Flags) -> Result<Request> {
    let for_reading = (!flags.json && !flags.raw).then_some(DEFAULT_MAX_OUTPUT);
    let here: PathBuf = std::env::current_dir().map_err(no_folder)?;
    Ok(Request {
        order,
        here,
        timeout: flags.timeout,
        wants_json: flags.json,
        wants_snapshot: !flags.no_snapshot,
        max_output: flags.max_output.or(for_reading).filter(|bytes| *bytes > 0),
        secret: None,
        agent: None,
    })
}

fn no_folder(error: std::io::Error) -> Error {
    Error::input(format!("the current folder cannot be found: {error}"))
}

/// Here, and not in the daemon, are the person's environment and terminal.
fn fetch_secret(name: &str) -> Result<String> {
    let sources = secret_sources(&crate::open_host()?);
    let secret =
        crate::block_on(sources.get(name))??.ok_or_else(|| refrain_host::missing_secret(name))?;
    Ok(secret.expose_secret().to_owned())
}

pub fn ask_until_answered(place: &Place, request: &mut Request, flags: &Flags) -> Result<Reply> {
    let mut reply = exchange(place, request, &|_| true)?;
    while let Some(question) = reply.question.take().filter(|_| flags.wait || has_terminal()) {
        if !crate::block_on(await_answer(place, &question))?? {
            break;
        }
        // A command that was asked about has not been carried out. One whose write is held has.
        if !matches!(question.subject, Subject::Command { .. }) {
            // Another held write is then the next question at once.
            (request.order, request.timeout) =
                (Order::Page(PageCommand::wait()), Some(Duration::ZERO));
        }
        let earlier = reply
            .events
            .drain(..)
            .filter(|event| !event.contains(&question.id))
            .collect::<Vec<_>>();
        reply = exchange(place, request, &|_| true)?;
        reply.events.splice(..0, earlier);
    }
    Ok(reply)
}

/// Gives whether the question has been closed, here or by another process.
async fn await_answer(place: &Place, question: &Question) -> Result<bool> {
    let store = Store::open(&place.home)?;
    let elsewhere = async {
        while store.open_questions()?.iter().any(|open| open.id == question.id) {
            tokio::time::sleep(Duration::from_millis(50)).await;
        }
        Ok(true)
    };
    let here = async {
        match (Person { waiting: None }).ask(question).await? {
            Answer::Absent if has_terminal() => Ok(false),
            Answer::Absent => {
                let id = &question.id;
                say(
                    Tone::Notable,
                    &format!(
                        "Waiting until {} for `refrain approve {id}` or `refrain deny {id}`.",
                        question.expires_at
                    ),
                );
                std::future::pending().await
            }
            // The session may have seen the rule, and withdrawn its question.
            answer @ Answer::Rule(_) => {
                let _ = store.answer(&question.id, &answer);
                Ok(true)
            }
            answer => store.answer(&question.id, &answer).map(|_| true),
        }
    };
    tokio::select! {
        biased;
        closed = here => closed,
        closed = elsewhere => closed,
    }
}

/// `may_send` is shown the connection when the request's turn has come.
pub fn exchange(
    place: &Place,
    request: &Request,
    may_send: &dyn Fn(&UnixStream) -> bool,
) -> Result<Reply> {
    let is_opening = matches!(request.order, Order::Open(_)) || request.agent.is_some();
    let socket = place.enter()?;
    let (mut heard, mut starts) = (Instant::now(), 0);
    while heard.elapsed() < PATIENCE && starts < MAX_STARTS {
        let Ok(stream) = UnixStream::connect(&socket) else {
            match is_opening.then(|| place.claim()).transpose()?.flatten() {
                Some(lock) => {
                    starts += 1;
                    start_daemon(place, &socket, lock).map_err(|error| place.failure(error))?;
                }
                None if is_opening || place.is_alive() => std::thread::sleep(POLL),
                None => return Err(place.not_open()),
            }
            continue;
        };
        let mut lines = BufReader::new(&stream).lines().map_while(std::io::Result::ok);
        let greeting = lines.next().and_then(|line| serde_json::from_str::<Greeting>(&line).ok());
        heard = Instant::now();
        match greeting {
            None => continue,
            Some(Greeting { build }) if build == wire::build() => {}
            Some(_) if is_opening => {
                drop(lines);
                drop(stream);
                place.stop(Signal::TERM)?;
                continue;
            }
            Some(_) => {
                return Err(Error::new(Code::NotOpen, format!("The browser '{}' was opened by another version of Refrain", place.name))
                    .hint("`open` replaces it, and `close` ends it. A profile keeps its login through both."));
            }
        }
        if !may_send(&stream) {
            return Err(Error::new(Code::Interrupted, "the command was withdrawn"));
        }
        if (&stream).write_all(&wire::line(request)).is_err() {
            return Err(Error::input("the session did not take the command")
                .hint("It may be larger than 64 MB."));
        }
        match lines.next().and_then(|line| serde_json::from_str(&line).ok()) {
            Some(Response::Done(reply)) => return Ok(*reply),
            Some(Response::StartAnew) => {}
            None => return Err(wire::cut_off("the session's daemon ended")),
        }
    }
    Err(place.failure("its daemon does not answer").hint("End it with `refrain kill-all`."))
}

/// The socket listens before the daemon runs, so that racing commands simply queue. The daemon
/// gets it as its input, and the lock as its output.
fn start_daemon(place: &Place, socket: &Path, lock: File) -> std::io::Result<()> {
    let _ = std::fs::remove_file(socket);
    let listener = UnixListener::bind(socket)?;
    std::fs::set_permissions(socket, Permissions::from_mode(0o600))?;
    let log =
        std::env::var_os("REFRAIN_LOG").map(|_| File::create(place.file("log"))).transpose()?;
    let mut command = Command::new(std::env::current_exe()?);
    refrain_browser::without_secrets(&mut command)
        .args([daemon::ARGUMENT, &place.name])
        .env("REFRAIN_HOME", &place.home);
    command
        .stdin(OwnedFd::from(listener))
        .stdout(lock)
        .stderr(log.map_or(Stdio::null(), Stdio::from));
    // A pipe or a lock of the caller's shell would otherwise stay open for as long as the daemon lives.
    close_fds::set_fds_cloexec(3, &[]);
    command.spawn().map(drop)
}
