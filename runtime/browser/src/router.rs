//! Takes each of a browser's events to the context that it belongs to.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use chromiumoxide_cdp::cdp::js_protocol::runtime::RunIfWaitingForDebuggerParams;
use parking_lot::Mutex;
use serde::Deserialize;
use tokio::sync::Notify;
use tokio_util::sync::CancellationToken;

use crate::attach::{self, Attached};
use crate::context::Shared;
use crate::remote::{self, Strangers};
use crate::transport::{Event, Listener};
use crate::wire::Wire;

/// A request can be paused before its frame has been announced.
const ATTRIBUTION_TIMEOUT: Duration = Duration::from_secs(3);

#[derive(Default)]
pub(crate) struct Router {
    /// Each context under its own id, and those of its sessions, targets, frames and downloads.
    owners: Mutex<HashMap<String, Arc<Shared>>>,
    /// With a saved profile, the context that every target belongs to.
    pub sole: Mutex<Option<Arc<Shared>>>,
    /// Only a browser that we did not start has any.
    strangers: Option<Strangers>,
    claimed: Notify,
    pub wire: Wire,
    /// Ends every relay.
    pub closed: CancellationToken,
}

pub(crate) enum Owner {
    Context(Arc<Shared>),
    /// The person's own, in a browser that we did not start.
    Stranger,
}

impl Router {
    pub fn new(has_strangers: bool) -> Self {
        Self { strangers: has_strangers.then(Strangers::default), ..Self::default() }
    }

    pub fn claim(&self, id: &str, context: &Arc<Shared>) {
        self.owners.lock().insert(id.to_owned(), context.clone());
        self.claimed.notify_waiters();
    }

    pub fn disown(&self, ids: impl IntoIterator<Item = String>) {
        if let Some(strangers) = &self.strangers {
            strangers.lock().extend(ids);
            self.claimed.notify_waiters();
        }
    }

    fn is_stranger(&self, id: Option<&str>) -> bool {
        self.strangers.as_ref().zip(id).is_some_and(|(strangers, id)| strangers.lock().contains(id))
    }

    pub fn forget(&self, context: &Arc<Shared>) {
        self.sole.lock().take();
        self.owners.lock().retain(|_, owner| !Arc::ptr_eq(owner, context));
    }

    fn owner(&self, id: Option<&str>) -> Option<Arc<Shared>> {
        self.owners.lock().get(id?).cloned()
    }

    /// Whose a frame or a worker is.
    pub async fn attribute(&self, frame: &str) -> Option<Owner> {
        let waiting = async {
            loop {
                let claimed = self.claimed.notified();
                if let Some(owner) = self.owner(Some(frame)) {
                    return Owner::Context(owner);
                }
                if self.is_stranger(Some(frame)) {
                    return Owner::Stranger;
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
                attach::set_up(&context, &event.session, &session, &attached.target_info);
                self.claim(&attached.session_id, &context);
                self.claim(&attached.target_info.target_id, &context);
            }
            None if self.strangers.is_some() => remote::leave_alone(self, session, attached),
            // The browser's own pages. Their requests belong to no context, and are refused.
            None => session.fire(RunIfWaitingForDebuggerParams::default()),
        }
    }
}

/// The ids by which an event says whose it is.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Ids {
    session_id: Option<String>,
    frame_id: Option<String>,
    guid: Option<String>,
}

impl Listener for Arc<Router> {
    fn event(&self, event: &Event<'_>) {
        let context = match event.method {
            "Fetch.requestPaused" => return self.wire.paused(self, event),
            "Target.attachedToTarget" => {
                return event
                    .read()
                    .into_iter()
                    .for_each(|attached| self.attached(event, &attached));
            }
            "Target.detachedFromTarget"
            | "Page.frameAttached"
            | "Browser.downloadWillBegin"
            | "Browser.downloadProgress" => {
                let Some(Ids { session_id, frame_id, guid }) = event.read() else { return };
                if self.is_stranger(event.session.id()) {
                    return self.disown(frame_id);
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
            crate::events::apply(&context, event);
        }
    }

    fn closed(&self) {
        self.closed.cancel();
    }
}
