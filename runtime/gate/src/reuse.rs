//! Decides whether a run may take over the browser context that another run has finished with.
//!
//! That saves starting a renderer. The new run gets a tab of its own, so whatever the old tab still
//! requests belongs to the old run, which refuses it. The rest is made safe here: the context is
//! wiped only once nothing can write to it any more, and one in which something could is discarded.

use std::collections::BTreeSet;

/// What one run has done to its context.
#[derive(Clone, Debug, Default, Hash)]
pub struct Reuse {
    /// Set if the context is another run's: the latest step of taking it over.
    takeover: Option<Takeover>,
    has_tab: bool,
    /// That of all its pages, and so the only one whose storage needs wiping.
    origin: Option<String>,
    /// Requests that were let out, and whose responses could still set a cookie.
    unanswered: BTreeSet<String>,
    /// It has something that closing its tab and wiping its origin would not remove.
    has_leftover: bool,
}

/// The steps of taking a context over. Each must have ended before the next is asked for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Takeover {
    /// Give the context's new targets to the new run.
    Claim,
    /// Have the old tab open the new one, which then shares its renderer.
    OpenTab,
    /// Close the old tab, and wait until its page is gone.
    CloseOldTab,
    /// Remove all cookies, storage and cached responses.
    Wipe,
    /// Open the relay, and start the run.
    Begin,
    /// Dispose of the context, and make a new one.
    Discard,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum TargetKind {
    Tab,
    /// A frame or a worker that belongs to a page, and ends with it.
    PartOfPage,
    /// A service worker or a shared worker.
    Independent,
}

impl Reuse {
    /// Returns whether the run may go on. A worker that starts before its first page is the earlier run's.
    #[must_use]
    pub fn attached(&mut self, kind: TargetKind) -> bool {
        if kind != TargetKind::Tab || std::mem::replace(&mut self.has_tab, true) {
            self.note_leftover();
        }
        self.takeover.is_none() || kind != TargetKind::Independent || self.origin.is_some()
    }

    pub fn navigated(&mut self, origin: &str) {
        if self.origin.get_or_insert_with(|| origin.to_owned()) != origin {
            self.note_leftover();
        }
    }

    /// Call it before the last check that the run is still open, so that no request leaves uncounted.
    pub fn releasing(&mut self, request: &str) {
        if !self.has_leftover {
            self.unanswered.insert(request.to_owned());
        }
    }

    /// A failure does not count, as a page also reports one for a keepalive request that goes on.
    pub fn responded(&mut self, request: &str) {
        self.unanswered.remove(request);
    }

    pub fn note_leftover(&mut self) {
        self.has_leftover = true;
        self.unanswered.clear();
    }

    /// The origin to wipe, if the context may be passed on. The run must have closed its relay.
    pub fn origin_to_wipe(&self) -> Option<&str> {
        self.origin.as_deref().filter(|_| !self.has_leftover && self.unanswered.is_empty())
    }

    /// The next step of taking over the context of `earlier`.
    pub fn take_over(&mut self, earlier: &Self) -> Takeover {
        let next = match self.takeover {
            _ if self.has_leftover || earlier.origin_to_wipe().is_none() => Takeover::Discard,
            None => Takeover::Claim,
            Some(Takeover::Claim) => Takeover::OpenTab,
            Some(Takeover::OpenTab) => Takeover::CloseOldTab,
            Some(Takeover::CloseOldTab) => Takeover::Wipe,
            Some(Takeover::Wipe | Takeover::Begin) => Takeover::Begin,
            Some(Takeover::Discard) => Takeover::Discard,
        };
        *self.takeover.insert(next)
    }
}
