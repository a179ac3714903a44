//! Sends input that the page scripts check on arrival, and block if it would hit the wrong element.

use futures_util::future::join_all;
use refrain_language::Action;
use refrain_language::key::Key;

use super::{Execution, Settled, acknowledged};
use crate::locate::{Attempt, Element, Found};
use crate::protocol::CdpResult;

/// How to guard one input. The options let calls be sent together, which saves round trips.
#[derive(Clone, Copy)]
pub(super) struct Guard {
    /// The event that decides whether the input has hit.
    pub first_event: &'static str,
    /// The element is given the focus first, with all its text selected.
    pub selects_all: bool,
    /// No input follows, so the wait for the page's reaction can begin.
    pub is_last: bool,
    /// The search that found the element has armed it.
    pub is_armed: bool,
}

impl Guard {
    pub fn on(first_event: &'static str) -> Self {
        Self { first_event, selects_all: false, is_last: false, is_armed: false }
    }

    /// A character that has no key is inserted as text.
    pub fn on_key(key: &Key) -> Self {
        Self::on(if key.code.is_empty() { "beforeinput" } else { "keydown" })
    }

    pub fn last(first_event: &'static str) -> Self {
        Self { is_last: true, ..Self::on(first_event) }
    }
}

impl Execution<'_> {
    pub(super) async fn guarded<T>(
        &mut self,
        found: &Found,
        element: &Element,
        guard: Guard,
        input: impl Future<Output = CdpResult<T>>,
    ) -> Attempt {
        let worlds =
            || std::iter::once(&found.world).chain(found.frames.iter().map(|(_, world)| world));
        // A fill replaces the whole value, so it cannot reveal a part of a secret.
        let may_edit_secret =
            self.step.action.secret().is_some() || matches!(self.step.action, Action::Fill { .. });
        let arming = worlds().enumerate().filter(|_| !guard.is_armed).map(|(height, world)| {
            let own = (height == 0).then_some(found.handle);
            world.call::<()>("arm", (own, guard.first_event, may_edit_secret))
        });
        // A separate call, so that a page that redraws the field on focus does so before `arm`.
        let focusing = async {
            if guard.selects_all { self.focus(found, element, "all").await } else { Ok(()) }
        };
        let (focused, armed) = tokio::join!(biased; focusing, join_all(arming.collect::<Vec<_>>()));
        let ready = focused.and(armed.into_iter().try_for_each(|armed| Ok(armed?)));
        let earlier = self.acted_in.clone();
        if ready.is_ok() {
            self.begin_input(found);
            acknowledged(input.await)?;
        }
        // A page that has gone returns no verdict. That counts as a hit, as only a hit can make it go.
        let disarming = join_all(worlds().map(|world| world.call::<String>("disarm", ())));
        let may_settle = guard.is_last && ready.is_ok() && found.frames.is_empty();
        let settling = async { if may_settle { self.settle_at_once(found).await } else { None } };
        let (verdicts, settled) = tokio::join!(biased; disarming, settling);
        ready?;
        let is_judged = |verdict: &str| verdicts.iter().flatten().any(|given| given == verdict);
        if is_judged("strayed") || (is_judged("hit") && is_judged("miss")) {
            return Err(element.not_yet("took a part of the input, and the rest was withheld, as something else had taken its place"));
        }
        if is_judged("lost") && !is_judged("miss") {
            return Err(element.not_yet(
                "did not report the press, which was not repeated, as it may have landed",
            ));
        }
        if is_judged("miss") {
            (self.acted_in, self.misses) = (earlier, self.misses + 1);
            return Err(element.not_yet("did not get the input, as something else was in the way"));
        }
        self.settled = settled;
        Ok(())
    }

    /// Settles input that sets off no request and no navigation. It gives up at the first of those.
    async fn settle_at_once(&self, found: &Found) -> Option<Settled> {
        let activity = self.context.state.lock().step.began;
        let reacting = async {
            match self.step.action {
                Action::Fill { .. } => found.ask("valueAtRest").await,
                _ => found.world.call("reacted", (false,)).await,
            }
        };
        tokio::select! {
            biased;
            _ = self.context.wait(|state| (state.activity != activity).then_some(())) => None,
            () = self.deadline.passed() => None,
            value = reacting => Some(Settled { activity, value: value.ok()? }),
        }
    }
}
