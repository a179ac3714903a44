//! Follows a context's WebSockets. Where the interceptor holds messages, a page script keeps each one
//! until its verdict, and every frame that the browser reports must be one that was released.

mod holding;

use std::collections::{HashMap, HashSet};
use std::sync::Arc;
use std::time::Duration;

use base64::prelude::{BASE64_STANDARD, Engine};
use holding::SendOrder;
use refrain_language::Request;
use refrain_language::http::request::MessageCause;
use tokio::time::Instant;
use url::Url;

use super::{Context, Shared, State, WORLD_NAME};
use crate::interceptor::{Paused, Purpose};
use crate::protocol::{BindingCalled, CdpSession, Event, FrameNavigated, SocketEvent};

/// The page scripts call it on each input.
pub(crate) const INPUT_BINDING: &str = "refrainInput";
const MESSAGE_BINDING: &str = "refrainMessage";
/// A message counts as caused by a press until the next input, or for this long.
const PRESS_TIME: Duration = Duration::from_secs(3);
/// A server that has been silent for this long is taken to have done its work.
const QUIET: Duration = Duration::from_secs(3);
/// How long to wait for a server's first reply, and for one that never goes quiet.
const EFFECT_CAP: Duration = Duration::from_secs(10);

#[derive(Default)]
pub(crate) struct Sockets {
    /// The open sockets, by network id.
    open: HashMap<String, Socket>,
    /// A service worker has one CDP session under the browser, and one under each of its pages.
    /// These are the latter, whose events are duplicates.
    duplicates: HashSet<String>,
    pressed: Option<Instant>,
    /// No message has come since the latest input.
    awaits_message: bool,
    /// How many messages have been released, and not yet been reported as frames.
    released: u32,
    messages: u64,
    /// When any server last sent a message, even on a socket that has since closed.
    last_received: Option<Instant>,
    order: SendOrder,
    /// How many navigations the page script holds back until the messages before them have left.
    pub held_navigations: u32,
}

struct Socket {
    url: Url,
    session: Option<String>,
    /// Neither counts heartbeats.
    sent: Option<Instant>,
    last_data: Option<Instant>,
}

/// Sets up a tab, frame or worker that is still paused.
pub(crate) fn set_up(
    context: &Shared,
    session: &CdpSession,
    has_document: bool,
    is_duplicate: bool,
) {
    let duplicate = session.id().filter(|_| is_duplicate).map(str::to_owned);
    context.state.lock().sockets.duplicates.extend(duplicate);
    let is_followed = context.config.observer.as_ref().is_some_and(|own| own.follows_input());
    if has_document && (context.message_token.is_some() || is_followed) {
        session.add_binding(INPUT_BINDING, Some(WORLD_NAME));
    }
    let Some(token) = &context.message_token else { return };
    let script = format!("({})({token:?})", include_str!("../page/main_world/sockets.js"));
    session.enable_runtime();
    session.add_binding(MESSAGE_BINDING, None);
    match has_document {
        true => session.add_script(&script, None),
        false => drop(session.evaluate(script, None)),
    }
}

pub(crate) fn apply(context: &Arc<Shared>, event: &Event<'_>) -> Option<()> {
    if event.session.id().is_some_and(|id| context.state.lock().sockets.duplicates.contains(id)) {
        return None;
    }
    let change =
        |change: &mut dyn FnMut(&mut Sockets)| context.update(|state| change(&mut state.sockets));
    match event.method {
        "Runtime.bindingCalled" => match event.read()? {
            BindingCalled { name, payload, .. } if name == INPUT_BINDING => {
                change(&mut |own| {
                    (own.pressed, own.awaits_message) =
                        ((payload == "press").then(Instant::now), true)
                });
            }
            BindingCalled { name, payload, .. }
                if name == MESSAGE_BINDING && payload == "leaving" =>
            {
                holding::note_navigation(context);
            }
            BindingCalled { name, payload, execution_context_id } if name == MESSAGE_BINDING => {
                holding::begin(context, &event.session, execution_context_id, &payload)?;
            }
            _ => {}
        },
        "Page.javascriptDialogClosed" => change(&mut |own| own.pressed = Some(Instant::now())),
        // A new page's messages are not caused by the earlier press.
        "Page.frameNavigated" if event.read::<FrameNavigated>()?.frame.parent_id.is_none() => {
            change(&mut |own| own.pressed = None);
        }
        "Network.webSocketCreated" => {
            let SocketEvent { request_id, url, .. } = event.read()?;
            let session = event.session.id().map(str::to_owned);
            let socket = Socket { url: url?, session, sent: None, last_data: None };
            context.update(|state| {
                super::takeover::note_address(state, &socket.url);
                state.sockets.open.insert(request_id, socket)
            });
        }
        "Network.webSocketClosed" => {
            let SocketEvent { request_id, .. } = event.read()?;
            context.update(|state| state.sockets.open.remove(&request_id));
        }
        "Network.webSocketFrameReceived" => {
            let SocketEvent { request_id, response, .. } = event.read()?;
            let cause = MessageCause::of(response.payload_data.as_bytes(), false);
            (cause != MessageCause::Heartbeat).then_some(())?;
            change(&mut |own| {
                own.last_received = Some(Instant::now());
                if let Some(socket) = own.open.get_mut(&request_id) {
                    socket.last_data = own.last_received;
                }
            });
        }
        "Network.webSocketFrameSent" => note_frame(context, event.read().unwrap_or_default()),
        _ => {}
    }
    Some(())
}

fn note_frame(context: &Shared, SocketEvent { request_id, response, .. }: SocketEvent) {
    let (was_released, paused) = context.update(|state| {
        let own = &mut state.sockets;
        let was_released = own.released.checked_sub(1).map(|rest| own.released = rest).is_some();
        let url = own.open.get(&request_id).map(|socket| socket.url.clone());
        let paused =
            url.and_then(|url| own.describe(&url, &response.payload_data, response.opcode == 2));
        let is_beat =
            |paused: &Paused| paused.request.message_cause() == Some(MessageCause::Heartbeat);
        if let Some(socket) =
            own.open.get_mut(&request_id).filter(|_| !paused.as_ref().is_some_and(is_beat))
        {
            socket.sent = Some(Instant::now());
        }
        (was_released, paused)
    });
    match (&context.message_token, paused) {
        (Some(_), _) if !was_released => context.config.interceptor.message_escaped(),
        (None, Some(paused)) => context.report_message(&paused),
        _ => {}
    }
}

impl Sockets {
    /// `payload` is in base64 if it is binary.
    fn describe(&mut self, url: &Url, payload: &str, is_binary: bool) -> Option<Paused> {
        let payload =
            if is_binary { BASE64_STANDARD.decode(payload).ok()? } else { payload.into() };
        let cause =
            MessageCause::of(&payload, self.pressed.is_some_and(|at| at.elapsed() < PRESS_TIME));
        self.messages += 1;
        Some(Paused {
            id: format!("message {}", self.messages),
            request: Request::message(url, payload, cause),
            purpose: Purpose::Other,
            redirected_from: None,
            is_asset: false,
        })
    }

    pub fn addresses(&self) -> Vec<Url> {
        self.open.values().map(|socket| socket.url.clone()).collect()
    }

    /// A worker or a tab that has gone reports no close.
    pub fn forget_session(&mut self, session: Option<&str>) {
        self.open.retain(|_, socket| socket.session.as_deref() != session);
        self.duplicates.remove(session.unwrap_or_default());
    }

    /// When the servers will have been silent for long enough about what was sent after `since`.
    fn quiet_at(&self, since: Instant) -> Option<Instant> {
        let quiet_at = |socket: &Socket| {
            let sent = socket.sent.filter(|sent| *sent >= since)?;
            let reply = socket.last_data.filter(|reply| *reply >= since);
            Some(reply.map_or(sent + EFFECT_CAP, |reply| reply.max(sent) + QUIET))
        };
        self.open.values().filter_map(quiet_at).max()
    }
}

impl Context {
    /// Waits for the effect of the messages that were sent after `since`. Many servers abandon
    /// their work when the socket closes, or when the next message comes.
    pub async fn await_message_effects(&self, since: std::time::Instant) {
        let (since, end) = (Instant::from_std(since), Instant::now() + EFFECT_CAP);
        let quiet_at = || self.shared.state.lock().sockets.quiet_at(since).map(|at| at.min(end));
        while let Some(at) = quiet_at().filter(|at| *at > Instant::now()) {
            let changes = |state: &mut State| {
                (state.sockets.quiet_at(since).map(|at| at.min(end)) != Some(at)).then_some(())
            };
            if let Ok(Err(_)) = tokio::time::timeout_at(at, self.shared.wait(changes)).await {
                return;
            }
        }
    }
}
