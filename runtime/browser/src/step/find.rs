//! Finds the one element that a step means: by its target, by scrolling, or by its fingerprint.

use std::collections::VecDeque;
use std::time::Duration;

use refrain_language::session::selector::REF;
use refrain_language::target::Comparison;
use refrain_language::{Action, Code, Error, Target};
use serde::Deserialize;
use tokio::time::Instant;

use super::{Execution, Repair};
use crate::context::{Pending, Shared, State};
use crate::locate::{
    Attempt, Element, Found, Link, Matches, RetryReason, Search, add_near_misses, ask_every_frame,
    chain_of,
};

/// How long a target may be missing before a quiet page is scrolled and a repair is tried.
const SWEEP_DELAY: Duration = Duration::from_millis(600);
/// Scrolling through a list does not count against a step, for up to this many times its timeout.
const SWEEP_ALLOWANCE: u32 = 6;

#[derive(Default)]
pub(super) struct SearchProgress {
    /// The target that the latest attempt did not find.
    pub missing: Option<Target>,
    sweep: Option<Sweep>,
}

struct Sweep {
    /// The frames that are still to be scrolled through.
    frames: VecDeque<String>,
    is_at_start: bool,
    began: Instant,
}

impl SearchProgress {
    pub async fn explain(&self, context: &Shared, error: Error) -> Error {
        match &self.missing {
            Some(target) if matches!(error.code, Code::NotFound | Code::Expect) => {
                add_near_misses(context, target, error).await
            }
            _ => error,
        }
    }
}

impl Execution<'_> {
    /// Finds the step's own element. With `wants_control`, a label stands for its field.
    pub async fn find(
        &mut self,
        target: &Target,
        wants_control: bool,
    ) -> Attempt<(Found, Element)> {
        self.done.repair = None;
        let hidden = matches!(self.step.action, Action::Upload { .. });
        let wants_fingerprint = self.hook.wants_fingerprints()
            && !self.step.action.is_observation()
            && target.kind != "focus";
        // The fingerprint must be of the match itself, so it is taken before a label is swapped for its field.
        let inspects = (!wants_fingerprint && target.nth.is_none()).then_some(if wants_control {
            "control"
        } else {
            "element"
        });
        // Arm the guard early only if no person will be asked, as they may use the window meanwhile.
        let presses = self.step.action.is_click()
            && target.at.is_none()
            && self.step.options.ticket.is_none()
            && !self.extension.is_some_and(|extension| extension.inspects_input())
            && self.context.state.lock().held.is_empty()
            && !self.hook.wants_scene();
        let print = target.fingerprint.as_ref();
        let mut found = self
            .seek(target, Search { print, hidden, inspects, presses, ..Search::new("target") })
            .await?;
        if let Some(element) = found.element.take() {
            return Ok((found, element));
        }
        if wants_fingerprint {
            self.done.fingerprint =
                Some(found.world.call("fingerprint", (found.handle, &found.chain)).await?);
        }
        if wants_fingerprint && target.comparison == Some(Comparison::Part) && target.nth.is_none()
        {
            self.done.whole_name = unique_name(&found).await?;
        }
        if wants_control {
            found.ask::<()>("useControl").await?;
        }
        let element = found.ask("inspect").await?;
        Ok((found, element))
    }

    pub(super) async fn expect(&mut self, target: &Target) -> Attempt {
        let found = self.matches(&chain_of(target, true), Search::new("target")).await?.found;
        if self.shows(target, &found).await? {
            return self.ask_hook(None).await;
        }
        self.search.missing = Some(target.clone());
        Err(RetryReason::not_yet(Code::Expect, format!("{target} did not appear")))
    }

    pub(super) async fn seek(&mut self, target: &Target, search: Search<'_>) -> Attempt<Found> {
        let chain = chain_of(target, false);
        let Matches { mut found, mut stranger } = self.matches(&chain, search).await?;
        match (target.nth, found.len()) {
            (None, 1) => return Ok(found.swap_remove(0)),
            (None, 2..) => return Err(ambiguous(target, &found)),
            (Some(nth), count) if nth as usize <= count => {
                let chosen = found.swap_remove(nth as usize - 1);
                // Only here is it known which of all the frames' matches has that position.
                if let Some(print) = search.print {
                    let arguments = (chosen.handle, &chosen.chain, print);
                    stranger = chosen.world.call("stranger", arguments).await?;
                }
                if stranger.is_none() {
                    return Ok(chosen);
                }
            }
            _ => {}
        }
        // If the target's text matches a different element, only a person can say which is meant.
        let may_repair = stranger.is_none() || matches!(target.kind.as_str(), "css" | "xpath");
        if search.print.is_some() && may_repair && target.nth.is_none() && self.is_quiet() {
            let repairing = Search { repair: true, inspects: None, ..search };
            let successors = repairing.run(self.context, chain).await?.found;
            if let [successor] = &successors[..] {
                let description = successor.ask::<Element>("inspect").await?.description;
                self.done.repair =
                    Some(Repair { description, target: unique_name(successor).await? });
                return Ok(successor.clone());
            }
        }
        self.search.missing = Some(target.clone());
        Err(RetryReason::NotYet(match stranger {
            Some(stranger) => Error::new(Code::Stale, format!("{target} now matches {stranger}, which is not the element that was recorded"))
                .hint("Name the element by its role and text or, if it is the right one, delete the step's fingerprint."),
            None if target.chain().any(|link| link.pick.is_some()) => Error::new(Code::NotFound, format!("nothing matches {target}"))
                .hint("An element of a loop is known by its row's text. If that changes, collect the names first, and loop over that list."),
            None if found.is_empty() => Error::new(Code::NotFound, format!("nothing matches {target}")).hint("Texts match whole. If the page has changed, change the target to fit."),
            None => Error::new(Code::NotFound, format!("{target} has only {} to choose from", found.len())),
        }))
    }

    /// If nothing matches, it also searches closed shadow roots, and then scrolls through the page.
    async fn matches(&mut self, chain: &[Link], search: Search<'_>) -> Attempt<Matches> {
        let mut matches = search.run(self.context, chain.to_vec()).await?;
        if matches.found.is_empty() {
            if let Some(link) = chain.iter().find(|link| link.kind == REF) {
                self.refuse_stale_ref(link.text.as_deref().unwrap_or_default()).await?;
            }
            matches =
                Search { is_thorough: true, ..search }.run(self.context, chain.to_vec()).await?;
        }
        while matches.found.is_empty() && self.is_quiet() && self.may_sweep() {
            let _pause = self.deadline.pause();
            let sweeping = async {
                self.sweep_on().await;
                // A list that loads as it scrolls needs its response first.
                let is_idle = |state: &mut State| {
                    (state.pending(state.step.began) == Pending::Nothing).then_some(())
                };
                let _ = self.context.wait_at_most(Duration::from_secs(5), is_idle).await;
                search.run(self.context, chain.to_vec()).await
            };
            let Ok(result) = tokio::time::timeout(Duration::from_secs(10), sweeping).await else {
                break;
            };
            matches = result?;
        }
        Ok(matches)
    }

    /// A ref that has gone or changed its name never comes back, so it is not waited for.
    async fn refuse_stale_ref(&self, name: &str) -> Result<(), Error> {
        #[derive(Deserialize)]
        struct RefStatus {
            was: String,
            now: Option<String>,
        }
        let statuses: Vec<Option<RefStatus>> =
            ask_every_frame(self.context, "fateOfRef", (name,)).await;
        let why = match statuses.into_iter().flatten().next() {
            None => "is in no snapshot of this page".to_owned(),
            Some(RefStatus { was, now: None }) => format!("was {was}, which has left the page"),
            Some(RefStatus { was, now: Some(now) }) if was != now => {
                format!("was {was}, and is now {now}")
            }
            Some(_) => return Ok(()),
        };
        Err(Error::new(Code::Stale, format!("the ref {name} {why}")).hint("Take a new `snapshot`."))
    }

    fn is_quiet(&self) -> bool {
        let has_waited = self.deadline.elapsed() >= SWEEP_DELAY.min(self.deadline.limit() / 2);
        has_waited && self.context.state.lock().pending(0) == Pending::Nothing
    }

    fn may_sweep(&mut self) -> bool {
        let sweep = self.search.sweep.get_or_insert_with(|| {
            let frames = self.context.state.lock().frames_of_tab();
            Sweep { frames: frames.into(), is_at_start: true, began: Instant::now() }
        });
        !sweep.frames.is_empty() && sweep.began.elapsed() < self.deadline.limit() * SWEEP_ALLOWANCE
    }

    async fn sweep_on(&mut self) {
        let Some(sweep) = &mut self.search.sweep else { return };
        let world = sweep.frames.front().and_then(|frame| self.context.state.lock().world(frame));
        let has_more = match world {
            Some(world) => world.call("sweepOn", (sweep.is_at_start,)).await.unwrap_or(false),
            None => false,
        };
        sweep.is_at_start = !has_more;
        if !has_more {
            sweep.frames.pop_front();
        }
    }
}

/// A kind and a whole text that find only this element, within the same containers.
async fn unique_name(found: &Found) -> Attempt<Option<Target>> {
    let link: Option<Link> = found.world.call("renamed", (found.handle, &found.chain)).await?;
    Ok(link.map(|link| Target::new(link.kind, link.text)))
}

/// One of the matches may be about to disappear, so the step retries.
fn ambiguous(target: &Target, found: &[Found]) -> RetryReason {
    let listed: Vec<_> = found.iter().filter_map(|other| other.listed.as_deref()).take(5).collect();
    let why = format!("{} elements match {target}: {}", found.len(), listed.join("; "));
    let hint =
        "Tell them apart with `in: row \"…\"`, `under: heading \"…\"` or, last of all, `nth:`.";
    RetryReason::NotYet(Error::new(Code::Ambiguous, why).hint(hint))
}
