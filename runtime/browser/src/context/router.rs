//! Takes each of a browser's events to the context that it belongs to.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use tokio::sync::Notify;
use tokio_util::sync::CancellationToken;

use super::Shared;
use super::requests::PendingResponses;
use crate::protocol::{Attached, CdpSession, Event, EventHandler, EventIds};

/// A request can be paused before its frame has been announced.
const ATTRIBUTION_TIMEOUT: Duration = Duration::from_secs(3);

#[derive(Default)]
pub(crate) struct Router {
    /// Each context under its own id, and those of its sessions, targets, frames and downloads.
    owners: Mutex<HashMap<String, Arc<Shared>>>,
    /// With a saved profile, the context that every target belongs to.
    pub sole: Mutex<Option<Arc<Shared>>>,
    /// In a browser that we did not start, the CDP sessions, targets and frames that are not ours.
    foreign: Option<Mutex<HashSet<String>>>,
    claimed: Notify,
    pub responses: PendingResponses,
    /// Ends every relay.
    pub closed: CancellationToken,
}

pub(crate) enum Owner {
    Context(Arc<Shared>),
    /// It belongs to the person's own tabs, in a browser that we did not start.
    Foreign,
}

impl Router {
    pub fn new(is_remote: bool) -> Self {
        Self { foreign: is_remote.then(Mutex::default), ..Self::default() }
    }

    pub fn claim(&self, id: &str, context: &Arc<Shared>) {
        self.owners.lock().insert(id.to_owned(), context.clone());
        self.claimed.notify_waiters();
    }

    pub fn mark_foreign(&self, ids: impl IntoIterator<Item = String>) {
        if let Some(foreign) = &self.foreign {
            foreign.lock().extend(ids);
            self.claimed.notify_waiters();
        }
    }

    fn is_foreign(&self, id: Option<&str>) -> bool {
        self.foreign.as_ref().zip(id).is_some_and(|(foreign, id)| foreign.lock().contains(id))
    }

    pub fn forget(&self, context: &Arc<Shared>) {
        self.sole.lock().take();
        self.owners.lock().retain(|_, owner| !Arc::ptr_eq(owner, context));
    }

    fn owner(&self, id: Option<&str>) -> Option<Arc<Shared>> {
        self.owners.lock().get(id?).cloned()
    }

    /// Finds the owner of a frame or worker, waiting briefly for one that is not known yet.
    pub async fn attribute(&self, frame: &str) -> Option<Owner> {
        let waiting = async {
            loop {
                let claimed = self.claimed.notified();
                if let Some(owner) = self.owner(Some(frame)) {
                    return Owner::Context(owner);
                }
                if self.is_foreign(Some(frame)) {
                    return Owner::Foreign;
                }
                claimed.await;
            }
        };
        tokio::time::timeout(ATTRIBUTION_TIMEOUT, waiting).await.ok()
    }

    fn attached(self: &Arc<Self>, event: &Event<'_>, attached: &Attached) {
        let session = event.session.child(&attached.session_id);
        match self
            .owner(event.session.id())
            .or_else(|| self.owner(attached.target_info.browser_context_id.as_deref()))
            .or_else(|| self.sole.lock().clone())
        {
            Some(context) => {
                super::attach::set_up(&context, &event.session, &session, &attached.target_info);
                self.claim(&attached.session_id, &context);
                self.claim(&attached.target_info.target_id, &context);
            }
            None if self.foreign.is_some() => self.leave_alone(&session, attached),
            // The browser's own pages. Their requests belong to no context, and are refused.
            None => session.resume(),
        }
    }

    /// Learns a foreign target's frames, as only a request that is known to be foreign may pass.
    fn leave_alone(self: &Arc<Self>, session: &CdpSession, attached: &Attached) {
        self.mark_foreign([attached.session_id.clone(), attached.target_info.target_id.clone()]);
        session.enable_page();
        let (router, tree) = (self.clone(), session.frame_tree());
        drop(session.auto_attach());
        session.resume();
        tokio::spawn(async move {
            // A worker has no frames, and refuses the command.
            let Ok(tree) = tree.await else { return };
            let mut frames = vec![&tree["frameTree"]];
            while let Some(frame) = frames.pop() {
                router.mark_foreign(frame["frame"]["id"].as_str().map(str::to_owned));
                frames.extend(frame["childFrames"].as_array().into_iter().flatten());
            }
        });
    }
}

impl EventHandler for Arc<Router> {
    fn event(&self, event: &Event<'_>) {
        let context = match event.method {
            "Fetch.requestPaused" => return self.responses.paused(self, event),
            "Target.attachedToTarget" => {
                return event.read().iter().for_each(|attached| self.attached(event, attached));
            }
            "Target.detachedFromTarget"
            | "Page.frameAttached"
            | "Browser.downloadWillBegin"
            | "Browser.downloadProgress" => {
                let Some(EventIds { session_id, frame_id, guid, .. }) = event.read() else {
                    return;
                };
                if self.is_foreign(event.session.id()) {
                    return self.mark_foreign(frame_id);
                }
                let ids = [
                    event.session.id(),
                    session_id.as_deref(),
                    frame_id.as_deref(),
                    guid.as_deref(),
                ];
                let Some(context) = ids.into_iter().find_map(|id| self.owner(id)) else { return };
                frame_id.iter().chain(&guid).for_each(|id| self.claim(id, &context));
                Some(context)
            }
            _ => self.owner(event.session.id()),
        };
        if let Some(context) = context {
            super::events::apply(&context, event);
        }
    }

    fn closed(&self) {
        self.closed.cancel();
    }
}
