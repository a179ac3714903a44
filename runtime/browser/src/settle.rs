//! Waits until a step's effects have ended: its navigation, its requests and the page's reaction.

use std::time::Duration;

use refrain_language::{Code, Error, Result};
use tokio::time::Instant;
use url::Url;

use crate::context::Shared;
use crate::state::{Load, State};
use crate::transport::Fault;
use crate::world::World;
use crate::{Context, Deadline};

/// How long an unanswered request is waited for before it counts as a long poll.
const ANSWER_CAP: Duration = Duration::from_secs(5);
/// How long an answer may go without data before it counts as a stream.
const STREAM_CAP: Duration = Duration::from_millis(500);
/// How long a navigation that the page asked for may take to begin.
const BEGIN_CAP: Duration = Duration::from_secs(1);
/// A page that never rests is given this long, once it has loaded.
const RESTLESS_CAP: Duration = Duration::from_secs(6);

/// What a page is waiting for.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Pending {
    Nothing,
    /// Something that stops counting at this time.
    Until(Instant),
    /// The server's answer to the tab's navigation.
    Page,
}

impl State {
    /// What the current tab still waits for, of all that began after `since`.
    pub fn pending(&mut self, since: u64) -> Pending {
        let Ok(tab) = self.current().map(|tab| tab.id.clone()) else { return Pending::Nothing };
        let (frames, now) = (self.subtree(&tab), Instant::now());
        let loads = frames
            .iter()
            .filter_map(|id| self.frames.get(id))
            .filter(|frame| frame.load_began > since && frame.holds == 0)
            .map(|frame| match frame.load {
                Load::Idle => Pending::Nothing,
                Load::Requested(at) => Pending::Until(at + BEGIN_CAP),
                Load::Started if frame.parent.is_none() => Pending::Page,
                Load::Started => Pending::Until(now + ANSWER_CAP),
                Load::Committed(at) => Pending::Until(at + ANSWER_CAP),
            });
        let loads = loads.max().unwrap_or(Pending::Nothing);
        let overdue = self.requests.extract_if(|id, request| {
            let cap = if request.is_answered { STREAM_CAP } else { ANSWER_CAP };
            request.heard + cap <= now && !self.held.contains(id)
        });
        self.long_polls.extend(
            overdue
                .filter(|(_, request)| !request.is_answered && request.began > since)
                .map(|(_, request)| request.address),
        );
        let requests = self.requests.iter().filter(|(id, request)| {
            request.began > since
                && !self.held.contains(*id)
                && request.frame.as_ref().is_none_or(|frame| frames.contains(frame))
        });
        let requests = requests.map(|(_, request)| {
            Pending::Until(
                request.heard + if request.is_answered { STREAM_CAP } else { ANSWER_CAP },
            )
        });
        requests
            .chain([loads])
            .max()
            .filter(|pending| !matches!(pending, Pending::Until(at) if *at <= now))
            .unwrap_or(Pending::Nothing)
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
    let mut give_up = deadline.elapsed() + RESTLESS_CAP;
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
                    () = deadline.passed() => return Err(too_slow(deadline)),
                }
                give_up = deadline.elapsed() + RESTLESS_CAP;
            }
            Pending::Until(cap) => {
                // The cap of a frame that waits for its server moves with the clock.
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
                if let Some(fault) = replies.into_iter().find_map(|reply| {
                    reply.err().filter(|fault| !matches!(fault, Fault::Refused(_)))
                }) {
                    return Err(fault.into());
                }
                if context.state.lock().activity == activity || deadline.elapsed() > give_up {
                    break;
                }
            }
        }
    }
    load_failure(context, since).map_or(Ok(()), Err)
}

pub(crate) fn too_slow(deadline: &Deadline) -> Error {
    Error::new(Code::Timeout, format!("the page did not respond within {:?}", deadline.limit()))
        .hint("If the site is slow, give the step a longer `timeout:`.")
}

/// The error for a tab whose page has failed to load since `since`.
fn load_failure(context: &Shared, since: u64) -> Option<Error> {
    let state = context.state.lock();
    let frame =
        state.frames.get(&state.current().ok()?.id).filter(|frame| frame.load_began > since)?;
    // When the browser's network process dies, the old page stays, and must not pass for the new
    // one. A download and a 204 have a response. The gate tells of a write, and of what it refuses
    // in a live session.
    let document = &frame.document;
    let is_aborted = document.failed_at > since
        && document.is_get
        && context.live.is_none()
        && state.step.downloads.is_empty();
    let aborted = document.unanswered.as_ref().filter(|url| is_aborted && url.starts_with("http"));
    Some(unreachable(
        context,
        frame.unreachable.as_ref().or(aborted)?,
        document.error.as_deref().unwrap_or("the server sent no page"),
    ))
}

pub(crate) fn unreachable(context: &Shared, url: &str, browser_says: &str) -> Error {
    let relay_says =
        Url::parse(url).ok().and_then(|url| context.relay.site_of(&url).connection_error());
    let error = Error::new(
        Code::Navigation,
        format!("{url} could not be loaded: {}", relay_says.as_deref().unwrap_or(browser_says)),
    );
    // The relay resolves every name, so the browser tries only when it goes round the relay.
    if browser_says.contains("ERR_NAME_NOT_RESOLVED") {
        return error.hint(crate::relay::BYPASS_HINT);
    }
    if browser_says.contains("ERR_CERT") {
        return error.hint(
            "The site's certificate is not valid. If you trust its key, pass it to --trust-key.",
        );
    }
    error.hint(
        "Check that the site is up and that the address is right; --base names another deployment.",
    )
}
