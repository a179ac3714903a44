//! Takes a message that the page script holds to the interceptor, and carries out the verdict.

use std::sync::Arc;
use std::time::Duration;

use refrain_language::http::request::MessageCause;
use serde::Deserialize;
use serde_json::json;
use tokio::time::Instant;
use tokio_util::sync::{CancellationToken, DropGuard};
use url::Url;

use super::{QUIET, Socket};
use crate::context::state::InFlight;
use crate::context::{Shared, State};
use crate::interceptor::{Outcome, Paused, Release, Response, Verdict};
use crate::protocol::CdpSession;

/// How long an approved message waits for the one before it, so that they leave in order.
const TURN: Duration = Duration::from_millis(500);
/// The status reported for a delivered message, which has no response. It is the handshake's.
const DELIVERED: u16 = 101;

/// Verdicts can come in any order, but messages must leave in the order in which they were sent.
#[derive(Default)]
pub(super) struct SendOrder {
    /// Fires when the latest message has left, has been refused, or has begun to wait for a person.
    judged: Option<CancellationToken>,
    /// Fires when the latest message has left or been refused.
    finished: Option<CancellationToken>,
}

/// Puts a new token in the slot. Returns the previous token, and a guard that fires the new one.
fn queue(slot: &mut Option<CancellationToken>) -> (Option<CancellationToken>, DropGuard) {
    let own = CancellationToken::new();
    (slot.replace(own.clone()), own.drop_guard())
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Reported {
    number: u64,
    url: String,
    is_binary: bool,
    payload: String,
}

struct HeldMessage {
    context: Arc<Shared>,
    session: CdpSession,
    world: i64,
    socket: Url,
    reported: Reported,
    /// It is the first since a press.
    is_pressed: bool,
}

pub(super) fn begin(
    context: &Arc<Shared>,
    session: &CdpSession,
    world: i64,
    report: &str,
) -> Option<()> {
    let mut reported: Reported = serde_json::from_str(report).ok()?;
    let socket: Url = reported.url.parse().ok()?;
    let (paused, turns) = context.update(|state| {
        let paused = state.sockets.describe(&socket, &reported.payload, reported.is_binary)?;
        // A heartbeat skips the queue, or the socket would time out while a person is asked.
        if paused.request.message_cause() == Some(MessageCause::Heartbeat) {
            return Some((paused, (queue(&mut None), queue(&mut None))));
        }
        // A step waits for the verdict, as it does for a request.
        state.activity += 1;
        let (began, address, last_data) = (state.activity, socket.to_string(), Instant::now());
        let waited_for =
            InFlight { began, address, frame: None, session: None, last_data, has_response: false };
        state.requests.insert(paused.id.clone(), waited_for);
        let SendOrder { judged, finished } = &mut state.sockets.order;
        Some((paused, (queue(judged), queue(finished))))
    })?;
    context.report_message(&paused);
    if reported.is_binary {
        reported.payload = paused.request.body().bytes.iter().copied().map(char::from).collect();
    }
    let is_pressed = paused.request.message_cause() == Some(MessageCause::Press)
        && std::mem::take(&mut context.state.lock().sockets.awaits_message);
    let (context, session, closed) = (context.clone(), session.clone(), context.closed.clone());
    let message = HeldMessage { context, session, world, socket, reported, is_pressed };

    tokio::spawn(async move { closed.run_until_cancelled(message.decide(paused, turns)).await });
    Some(())
}

/// However long the messages take, the next step must not act on the page that is being left.
pub(super) fn note_navigation(context: &Arc<Shared>) {
    let judged = context.update(|state| {
        state.sockets.held_navigations += 1;
        state.sockets.order.judged.clone()
    });
    let context = context.clone();
    tokio::spawn(async move {
        fired(judged).await;
        context.update(|state| state.sockets.held_navigations -= 1);
    });
}

type Turn = (Option<CancellationToken>, DropGuard);

async fn fired(token: Option<CancellationToken>) {
    if let Some(token) = token {
        token.cancelled().await;
    }
}

impl HeldMessage {
    async fn decide(self, paused: Paused, (judging, finishing): (Turn, Turn)) {
        let (id, mut turn) = (paused.id.clone(), Some(judging.1));
        let stop_waiting = || drop(self.context.update(|state| state.requests.remove(&id)));
        let mut verdict = self.context.config.interceptor.judge(paused).await;
        fired(judging.0).await;
        if let Verdict::Later(later) = verdict {
            turn = None;
            stop_waiting();
            verdict = tokio::select! {
                verdict = later => verdict,
                _ = self.context.wait(|state| self.own_socket(state).is_none().then_some(())) => Verdict::Refuse,
            };
            let _ = tokio::time::timeout(TURN, fired(finishing.0)).await;
        }
        let has_left = || {
            stop_waiting();
            drop((turn, finishing.1));
        };
        match verdict {
            Verdict::Send(release) => self.send(release, has_left).await,
            _ => {
                self.release(None).await;
                has_left();
            }
        }
    }

    fn own_socket<'a>(&self, state: &'a State) -> Option<&'a Socket> {
        let is_own = |socket: &&Socket| {
            socket.url == self.socket && socket.session.as_deref() == self.session.id()
        };
        state.sockets.open.values().filter(is_own).max_by_key(|socket| socket.sent)
    }

    async fn send(&self, mut release: Release, has_left: impl FnOnce()) {
        let mut may_leave = true;
        for watcher in &mut release.watchers {
            may_leave = may_leave && watcher.before_leaving().await;
        }
        let began = Instant::now();
        self.context.state.lock().sockets.released += u32::from(may_leave);
        let reply = self.release(may_leave.then_some(&self.reported.payload)).await;
        // If the page is leaving, its navigation waits for this message, so the step must keep waiting.
        let mut has_left = Some(has_left);
        if let Some(tell) = has_left.take_if(|_| reply.as_deref() != Some("leaving")) {
            tell();
        }
        let delivered = Outcome::Answered(Response { status: DELIVERED, ..Response::default() });
        if may_leave && !matches!(reply.as_deref(), Some("sent" | "last" | "leaving")) {
            let sockets = &mut self.context.state.lock().sockets;
            sockets.released = sockets.released.saturating_sub(1);
        }
        // Losing a message caused by a press fails the step. A page resends its other messages itself.
        let is_once = release.once.is_some();
        let outcome = match reply.as_deref() {
            _ if !may_leave => Outcome::NotSent("the run had stopped".into()),
            Some("closed") if is_once || self.is_pressed => {
                Outcome::NotSent("its socket had closed".into())
            }
            None if !is_once && self.is_pressed => Outcome::NotSent("its page went away".into()),
            Some("closed") | None => Outcome::Unknown("its page went away".into()),
            Some("sent" | "leaving") if is_once && self.is_cut_off(began).await => {
                Outcome::Unknown("the socket closed before any reply came".into())
            }
            Some(_) => delivered,
        };
        if let Some(tell) = has_left {
            self.release(None).await;
            tell();
        }
        release.watchers.into_iter().for_each(|watcher| watcher.settled(&outcome));
    }

    /// Whether the socket closed with no reply. One that stays open counts as delivered, as many servers never reply.
    async fn is_cut_off(&self, since: Instant) -> bool {
        let news = |state: &mut State| match self.own_socket(state) {
            Some(socket) => (socket.last_data >= Some(since)).then_some(false),
            None => Some(state.sockets.last_received < Some(since)),
        };
        self.context.wait_at_most(QUIET, news).await.map_or(true, |is_cut| is_cut == Some(true))
    }

    /// Has the page script send this payload in the message's place, or discard it.
    async fn release(&self, payload: Option<&String>) -> Option<String> {
        let Reported { number, url, is_binary, .. } = &self.reported;
        let arguments =
            json!([self.context.message_token, number, url, payload, is_binary]).to_string();
        // No spread syntax: a page that patches the array iterator would see the token.
        let call = format!("refrainRelease({})", &arguments[1..arguments.len() - 1]);
        let reply = self.session.evaluate(call, Some(self.world)).await.ok()?;
        reply["result"]["value"].as_str().map(str::to_owned)
    }
}
