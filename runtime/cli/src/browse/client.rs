//! Sends a command to its session, and puts the session's questions to the person.

use std::time::Duration;

use refrain_host::session::command::NavigationCommand;
use refrain_host::session::{PageCommand, Reply, Request, RequestKind, SessionHandle};
use refrain_host::{Answer, Approver, Proxies, Question, RunOptions, Store, Subject};
use refrain_language::{Error, Result};
use secrecy::ExposeSecret;

use super::flags::Flags;
use super::inputs::read_inputs;
use crate::prompt::{Person, has_terminal, say_waiting, secret_sources};

const DEFAULT_MAX_OUTPUT: usize = 50_000;

pub fn execute(mut command: PageCommand, flags: &Flags) -> Result<Reply> {
    let handle = flags.session()?;
    let mut flow_file = read_inputs(&mut command)?;
    if matches!(command, PageCommand::Navigation(NavigationCommand::SignIn { .. })) {
        let (host, mut options) = (crate::open_host()?, RunOptions::default());
        (options.secrets, options.proxies) = (secret_sources(&host), Proxies::from_environment()?);
        crate::block_on(command.fetch_login(&host, &options))??;
    }
    let secret = command.secret().map(fetch_secret).transpose()?;
    let mut request = request(RequestKind::Page(command), flags)?;
    request.secret = secret;
    let mut reply = ask_until_answered(&handle, &mut request, flags)?;
    if let (Some(file), Some(flow)) = (&mut flow_file, reply.flow.take()) {
        std::env::set_current_dir(&request.here).map_err(no_folder)?;
        file.save(&flow)?;
    }
    Ok(reply)
}

pub fn request(kind: RequestKind, flags: &Flags) -> Result<Request> {
    let for_reading = (!flags.json && !flags.raw).then_some(DEFAULT_MAX_OUTPUT);
    let mut request = Request::new(kind, std::env::current_dir().map_err(no_folder)?);
    (request.timeout, request.wants_json) = (flags.timeout, flags.json);
    request.wants_snapshot = !flags.no_snapshot;
    request.max_output = flags.max_output.or(for_reading).filter(|bytes| *bytes > 0);
    Ok(request)
}

fn no_folder(error: std::io::Error) -> Error {
    Error::input(format!("the current folder cannot be found: {error}"))
}

/// The client fetches it, because the daemon has neither the person's environment nor their terminal.
fn fetch_secret(name: &str) -> Result<String> {
    let sources = secret_sources(&crate::open_host()?);
    let secret =
        crate::block_on(sources.get(name))??.ok_or_else(|| refrain_host::missing_secret(name))?;
    Ok(secret.expose_secret().to_owned())
}

pub fn ask_until_answered(
    handle: &SessionHandle,
    request: &mut Request,
    flags: &Flags,
) -> Result<Reply> {
    let mut reply = handle.send(request)?;
    while let Some(question) = reply.question.take().filter(|_| flags.wait || has_terminal()) {
        if !crate::block_on(await_answer(handle, &question))?? {
            break;
        }
        // Repeat a command that the policy asked about. A command whose write was held has already
        // run, so only wait for its outcome.
        if !matches!(question.subject, Subject::Command { .. }) {
            // With no timeout, another held write comes back at once as the next question.
            (request.kind, request.timeout) =
                (RequestKind::Page(PageCommand::wait()), Some(Duration::ZERO));
        }
        let earlier = reply
            .events
            .drain(..)
            .filter(|event| !event.contains(&question.id))
            .collect::<Vec<_>>();
        reply = handle.send(request)?;
        reply.events.splice(..0, earlier);
    }
    Ok(reply)
}

/// Returns whether the question has been closed, here or by another process.
async fn await_answer(handle: &SessionHandle, question: &Question) -> Result<bool> {
    let store = Store::open(&handle.home)?;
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
                say_waiting(question);
                std::future::pending().await
            }
            // This may fail, as the session withdraws its question once it sees the rule.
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
