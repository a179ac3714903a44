//! Serves a paused run to the shell, from the process that runs it, as a session's daemon would.

use std::fs::File;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use refrain_language::{Error, Result};
use tokio::net::UnixListener;
use tokio::sync::watch;
use tokio_util::sync::CancellationToken;

use super::{DEFAULT_IDLE, HandOver};
use crate::gate::held;
use crate::session::client::bind;
use crate::session::command::PageCommand;
use crate::session::daemon::serve_client;
use crate::session::handle::SessionInfo;
use crate::session::protocol::{self, Request, RequestKind, Response};
use crate::session::reply::Reply;
use crate::{Finished, Store, describe};

/// How long a `wait` gives a person to answer, unless it has a timeout.
const USUAL_WAIT: Duration = Duration::from_secs(30);
const POLL: Duration = Duration::from_millis(50);

/// It holds the session's name from before the run begins.
pub struct HandOverDaemon {
    hand_over: Arc<HandOver>,
    store: Store,
    lock: File,
    listener: UnixListener,
    info: SessionInfo,
    /// The last reply was a question of the run's, so the client does not know of a pause since.
    has_told_question: AtomicBool,
}

impl HandOverDaemon {
    pub fn claim(hand_over: Arc<HandOver>, store: Store) -> Result<Self> {
        let handle = &hand_over.handle;
        let here = std::env::current_dir().map_err(|error| handle.failure(error))?;
        let socket = handle.enter()?;
        let claimed = handle.claim()?.map(|lock| (bind(&socket), lock));
        // The run's paths are relative to where it was started.
        std::env::set_current_dir(&here).map_err(|error| handle.failure(error))?;
        let (listener, lock) = claimed.ok_or_else(|| {
            Error::input(format!("the browser session `{}` is open already", handle.name))
                .hint("Close it, or name another with --keep-open=NAME.")
        })?;
        let (pid, build) = (std::process::id() as i32, protocol::build());
        let info = SessionInfo { pid, build, workspace: here, ..SessionInfo::default() };
        let listener = SessionInfo::write(Some(&info), &lock).and(listener).and_then(|listener| {
            listener.set_nonblocking(true).and_then(|()| UnixListener::from_std(listener))
        });
        let listener = listener.map_err(|error| handle.failure(error))?;
        Ok(Self { hand_over, store, lock, listener, info, has_told_question: false.into() })
    }

    /// Serves until a client has been told how the run ended, or `stop` is cancelled.
    pub async fn serve(
        &mut self,
        run: &str,
        ended: watch::Receiver<Option<Result<Finished>>>,
        stop: CancellationToken,
    ) {
        self.info.run = run.into();
        if let Err(error) = SessionInfo::write(Some(&self.info), &self.lock) {
            tracing::warn!("the session cannot be listed: {error}");
        }
        let mut is_told = false;
        while !is_told {
            let accepting = tokio::time::timeout(DEFAULT_IDLE, protocol::accept(&self.listener));
            match stop.run_until_cancelled(accepting).await {
                Some(Ok(client)) => {
                    let mut is_last = false;
                    let respond = async |request| {
                        let reply = self.respond(&request, &ended).await;
                        is_last = reply.fields.contains_key("sent");
                        Response::Done(reply.into())
                    };
                    let served = serve_client(client, &self.info.build, &stop, respond).await;
                    is_told = served.is_some() && is_last;
                }
                Some(Err(_)) if ended.borrow().is_none() => {}
                _ => break,
            }
        }
    }

    async fn respond(
        &self,
        request: &Request,
        ended: &watch::Receiver<Option<Result<Finished>>>,
    ) -> Reply {
        let RequestKind::Page(command) = &request.kind else {
            return Error::input("this session holds a run")
                .hint("`continue` carries it on, and `close` ends it.")
                .into();
        };
        let is_wait = serde_json::json!(command) == serde_json::json!(PageCommand::wait());
        let is_following = self.has_told_question.swap(false, Ordering::Relaxed) && is_wait;
        let reply =
            if is_following { None } else { self.hand_over.execute(command, request).await };
        let patience = match reply {
            Some(reply) if self.hand_over.is_paused() => return reply,
            Some(_) => Duration::ZERO,
            None if is_wait => request.timeout.unwrap_or(USUAL_WAIT),
            None => return Error::input("the run is not paused").hint("`wait` follows it.").into(),
        };
        let began = Instant::now();
        loop {
            if let Some(ended) = &*ended.borrow() {
                return report(ended);
            }
            if let Some(reply) = self.hand_over.describe(request).await {
                return with_hint(reply);
            }
            match self.store.open_questions() {
                Ok(open) => {
                    let own = open.into_iter().find(|question| question.run == self.info.run);
                    if let Some(question) = own.filter(|_| began.elapsed() >= patience) {
                        self.has_told_question.store(true, Ordering::Relaxed);
                        let mut reply = Reply::from(held(&question));
                        reply.fields.insert("question".into(), serde_json::json!(question));
                        return Reply { question: Some(question), ..reply };
                    }
                }
                Err(error) => return error.into(),
            }
            tokio::time::sleep(POLL).await;
        }
    }

    /// What the shell is told of the first pause.
    pub async fn describe(&self) -> Option<Reply> {
        let mut request =
            Request::new(RequestKind::Page(PageCommand::wait()), self.info.workspace.clone());
        request.wants_snapshot = true;
        let mut reply = with_hint(self.hand_over.describe(&request).await?);
        reply.fields.insert("session".into(), self.hand_over.handle.name.clone().into());
        Some(reply)
    }
}

impl Drop for HandOverDaemon {
    fn drop(&mut self) {
        self.hand_over.handle.remove_sockets();
        // If this fails, a later command says that the daemon was killed.
        let _ = SessionInfo::write(None, &self.lock);
    }
}

fn with_hint(mut reply: Reply) -> Reply {
    let hint = "The run is paused, and browser commands act on its page. `continue --target TARGET` gives the step \
        another element. Or do the steps yourself, and `continue --recorded` puts them into the flow. `close` ends the run.";
    reply.error =
        reply.error.map(|error| match error.hint.clone().filter(|_| !error.code.is_catchable()) {
            Some(own) => error.hint(format!("{own} {hint}")),
            None => error.hint(hint),
        });
    reply
}

fn report(ended: &Result<Finished>) -> Reply {
    let mut reply = Reply::default();
    reply.fields.insert("sent".into(), serde_json::Value::Null);
    let finished = match ended {
        Ok(finished) => finished,
        Err(error) => return Reply { error: Some(error.clone()), ..reply },
    };
    let Finished { run, outputs, sent, step, needs_resume, .. } = finished;
    let known = (!finished.is_sent_unknown).then_some(sent);
    let fields = serde_json::json!({ "run": run, "outputs": outputs, "sent": known, "step": step, "needs_resume": needs_resume });
    reply.fields.extend(fields.as_object().cloned().into_iter().flatten());
    let status = if finished.error.is_some() { "has failed" } else { "is done" };
    let writes = sent.iter().filter(|write| write.may_have_changed).map(|write| {
        let status = write.status.map_or("unknown".into(), |status| status.to_string());
        format!("Sent {} {} -> {status}", write.method, write.url)
    });
    let lines = [format!("The run {run} {status}.")].into_iter().chain(writes);
    let lines: Vec<_> =
        lines.chain(describe::output_lines(outputs, &finished.lost_outputs)).collect();
    Reply { error: finished.error.clone(), result: Some(lines.join("\n")), ..reply }
}
