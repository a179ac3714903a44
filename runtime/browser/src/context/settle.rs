//! Waits until a step's effects have ended: its navigation, its requests and the page's reaction.

use std::time::Duration;

use refrain_language::{Code, Error, Result};
use tokio::time::Instant;
use url::Url;

use super::state::InFlight;
use super::{Context, Driver, Load, Shared, State, World};
use crate::deadline::Deadline;
use crate::protocol::CdpError;
use crate::relay::BYPASS_HINT;

/// How long an unanswered request is waited for before it counts as a long poll.
const RESPONSE_CAP: Duration = Duration::from_secs(5);
/// How long a response may go without data before it counts as a stream.
const STREAM_CAP: Duration = Duration::from_millis(500);
/// How long a navigation that the page asked for may take to begin.
const BEGIN_CAP: Duration = Duration::from_secs(1);
/// How long to wait for a page that never goes idle, once it has loaded.
const BUSY_CAP: Duration = Duration::from_secs(6);

/// What a page is waiting for.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Pending {
    Nothing,
    /// Something that stops counting at this time.
    Until(Instant),
    /// The server's response to the tab's navigation, or the messages that hold it back.
    Page,
}

impl State {
    /// What the current tab still waits for, of all that began after `since`.
    pub fn pending(&mut self, since: u64) -> Pending {
        let Ok(tab) = self.current().map(|tab| tab.id.clone()) else { return Pending::Nothing };
        if self.sockets.held_navigations > 0 {
            return Pending::Page;
        }
        let (frames, now) = (self.subtree(&tab), Instant::now());
        let loads = frames
            .iter()
            .filter_map(|id| self.frames.get(id))
            .filter(|frame| frame.load_began > since && frame.holds == 0)
            .map(|frame| match frame.load {
                Load::Idle => Pending::Nothing,
                Load::Requested(at) => Pending::Until(at + BEGIN_CAP),
                Load::Started if frame.parent.is_none() => Pending::Page,
                Load::Started => Pending::Until(now + RESPONSE_CAP),
                Load::Committed(at) => Pending::Until(at + RESPONSE_CAP),
            });
        let loads = loads.max().unwrap_or(Pending::Nothing);
        let end_of = |request: &InFlight| {
            request.last_data + if request.has_response { STREAM_CAP } else { RESPONSE_CAP }
        };
        let overdue = self
            .requests
            .extract_if(|id, request| end_of(request) <= now && !self.held.contains(id));
        let long_polls =
            overdue.filter(|(_, request)| !request.has_response && request.began > since);
        self.long_polls.extend(long_polls.map(|(_, request)| request.address));
        let requests = self.requests.iter().filter(|(id, request)| {
            request.began > since
                && !self.held.contains(*id)
                && request.frame.as_ref().is_none_or(|frame| frames.contains(frame))
        });
        match requests.map(|(_, request)| Pending::Until(end_of(request))).fold(loads, Ord::max) {
            Pending::Until(at) if at <= now => Pending::Nothing,
            pending => pending,
        }
    }
}

impl Context {
    /// Waits again for the latest step's effects, after more of them have come.
    pub async fn settle(&self, deadline: &Deadline) -> Result<()> {
        settle(&self.shared, None, deadline).await
    }
}

/// `acted_in` is the frame that took the input, if it may not be the main one.
pub(crate) async fn settle(
    context: &Shared,
    acted_in: Option<&World>,
    deadline: &Deadline,
) -> Result<()> {
    let since = context.state.lock().step.began;
    let mut give_up = deadline.elapsed() + BUSY_CAP;
    loop {
        let (pending, activity, main) = {
            let mut state = context.state.lock();
            (state.pending(since), state.activity, state.world(&state.current()?.id))
        };
        let changes = context.wait(|state| (state.pending(since) != pending).then_some(()));
        match pending {
            Pending::Page => {
                tokio::select! {
                    changed = changes => changed?,
                    () = deadline.passed() => return Err(timeout_error(deadline)),
                }
                give_up = deadline.elapsed() + BUSY_CAP;
            }
            Pending::Until(cap) => {
                // A loading frame's cap keeps moving forward, so only a decrease or new activity is a change.
                let changes = context.wait(|state| {
                    (state.pending(since) < pending || state.activity != activity).then_some(())
                });
                tokio::select! {
                    changed = tokio::time::timeout_at(cap, changes) => changed.unwrap_or(Ok(()))?,
                    () = deadline.reaches(give_up) => break,
                }
            }
            Pending::Nothing => {
                let inner = acted_in.filter(|world| {
                    main.as_ref().is_none_or(|main| main.unique_id != world.unique_id)
                });
                let reactions = futures_util::future::join_all(
                    main.iter()
                        .chain(inner)
                        .map(|world| world.call::<()>("reacted", (activity > since,))),
                );
                let replies = tokio::select! {
                    replies = reactions => replies,
                    // A navigation holds up every call into the page until it ends.
                    changed = changes => changed.map(|()| Vec::new())?,
                    () = deadline.reaches(give_up) => break,
                };
                if let Some(error) = replies.into_iter().find_map(|reply| {
                    reply.err().filter(|error| !matches!(error, CdpError::Refused(_)))
                }) {
                    return Err(error.into());
                }
                if context.state.lock().activity == activity || deadline.elapsed() > give_up {
                    break;
                }
            }
        }
    }
    load_failure(context, since).map_or(Ok(()), Err)
}

pub(crate) fn timeout_error(deadline: &Deadline) -> Error {
    Error::new(Code::Timeout, format!("the page did not respond within {:?}", deadline.limit()))
        .hint("If the site is slow, give the step a longer `timeout:`.")
}

/// The error for a tab whose page has failed to load since `since`.
fn load_failure(context: &Shared, since: u64) -> Option<Error> {
    let state = context.state.lock();
    let frame = state.main_frame().filter(|frame| frame.load_began > since)?;
    // If the browser's network process dies, the old page stays and must not be taken for the new
    // one. Other aborts are not failures here: a download or a 204 has a response, and the gate
    // reports a failed write, and whatever it refuses in a session.
    let document = &frame.document;
    let is_aborted = document.failed_at > since
        && document.is_get
        && context.driver() != Driver::Commands
        && state.step.downloads.is_empty();
    let aborted = document.unanswered.as_ref().filter(|url| is_aborted && url.starts_with("http"));
    let why = document.error.as_deref().unwrap_or("the server sent no page");
    Some(load_error(context, frame.unreachable.as_ref().or(aborted)?, why))
}

pub(crate) fn load_error(context: &Shared, url: &str, browser_says: &str) -> Error {
    let relay_says =
        Url::parse(url).ok().and_then(|url| context.relay.site_of(&url).connection_error());
    let why = relay_says.as_deref().unwrap_or(browser_says);
    // The relay resolves every name, so the browser tries only when it goes round the relay.
    let hint = if browser_says.contains("ERR_NAME_NOT_RESOLVED") {
        BYPASS_HINT
    } else if ["CLIENT_AUTH", "SOCKET_NOT_CONNECTED"].iter().any(|own| browser_says.contains(own)) {
        "The site may want a client certificate. If you have one, pass the site to --client-certificate."
    } else if browser_says.contains("ERR_CERT") {
        "The site's certificate is not valid. If you trust its key, pass it to --trust-key."
    } else {
        "Check that the site is up and that the address is right; --base names another deployment."
    };
    Error::new(Code::Navigation, format!("{url} could not be loaded: {why}")).hint(hint)
}
