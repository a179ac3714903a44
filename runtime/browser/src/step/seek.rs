//! Finds the one element that a step means: by its target, by scrolling, or by its fingerprint.

use std::collections::VecDeque;
use std::time::Duration;

use refrain_language::selector::REF;
use refrain_language::{Action, Code, Error, Target};
use tokio::time::Instant;

use super::{Element, Performance, Repair, Setback};
use crate::context::Shared;
use crate::diagnose;
use crate::locate::{Found, Link, Matches, Search, chain_of};
use crate::settle::Pending;

/// How long a target may be missing before a quiet page is scrolled and a repair is tried.
const PATIENCE: Duration = Duration::from_millis(600);
/// Scrolling through a list does not count against a step, for up to this many times its timeout.
const SWEEP_ALLOWANCE: u32 = 6;

#[derive(Default)]
pub(super) struct Seeker {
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

impl Seeker {
    pub async fn explain(&self, context: &Shared, error: Error) -> Error {
        match &self.missing {
            Some(target) if matches!(error.code, Code::NotFound | Code::Expect) => {
                diagnose::add_near_misses(context, target, error).await
            }
            _ => error,
        }
    }
}

impl Performance<'_> {
    /// Finds the step's own element. With `wants_control`, a label stands for its field.
    pub(super) async fn find(
        &mut self,
        target: &Target,
        wants_control: bool,
    ) -> Result<(Found, Element), Setback> {
        self.done.repair = None;
        let hidden = matches!(self.step.action, Action::Upload { .. });
        let is_printed = self.overseer.wants_fingerprints()
            && !self.step.action.is_observation()
            && target.kind != "focus";
        // A fingerprint is that of the match itself, so its control must not take its place first.
        let inspects = (!is_printed && target.nth.is_none()).then_some(if wants_control {
            "control"
        } else {
            "element"
        });
        // The guard must not stay armed while a person is asked, who may use the window meanwhile.
        let presses = matches!(
            self.step.action,
            Action::Click { .. } | Action::DoubleClick { .. } | Action::RightClick { .. }
        ) && target.at.is_none()
            && self.step.options.ticket.is_none()
            && self.take.is_none()
            && self.context.state.lock().held.is_empty()
            && !self.overseer.wants_scene();
        let print = target.fingerprint.as_ref();
        let mut found = self
            .seek(target, Search { print, hidden, inspects, presses, ..Search::new("target") })
            .await?;
        if let Some(element) = found.element.take() {
            return Ok((found, element));
        }
        if is_printed {
            self.done.fingerprint =
                Some(found.world.call("fingerprint", (found.handle, &found.chain)).await?);
        }
        if wants_control {
            found.ask::<()>("useControl").await?;
        }
        let element = found.ask("inspect").await?;
        Ok((found, element))
    }

    pub(super) async fn expect(&mut self, target: &Target) -> Result<(), Setback> {
        let found = self.matches(&chain_of(target, true), Search::new("target")).await?.found;
        if self.shows(target, &found).await? {
            return self.clear(None).await;
        }
        self.seeker.missing = Some(target.clone());
        Err(Setback::NotYet(Error::new(Code::Expect, format!("{target} did not appear"))))
    }

    pub(super) async fn seek(
        &mut self,
        target: &Target,
        search: Search<'_>,
    ) -> Result<Found, Setback> {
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
        // Where the target's own words fit a stranger, only a person can say which is meant.
        let may_repair = stranger.is_none() || matches!(target.kind.as_str(), "css" | "xpath");
        if search.print.is_some() && may_repair && target.nth.is_none() && self.is_quiet() {
            let successors = Search { repair: true, inspects: None, ..search }
                .run(self.context, chain)
                .await?
                .found;
            if let [successor] = &successors[..] {
                let renamed: Option<Link> =
                    successor.world.call("renamed", (successor.handle, &successor.chain)).await?;
                let description = successor.ask::<Element>("inspect").await?.description;
                self.done.repair = Some(Repair {
                    description,
                    target: renamed.map(|link| Target::new(link.kind, link.text)),
                });
                return Ok(successor.clone());
            }
        }
        self.seeker.missing = Some(target.clone());
        Err(Setback::NotYet(match stranger {
            Some(stranger) => Error::new(Code::Stale, format!("{target} now matches {stranger}, which is not the element that was recorded"))
                .hint("Name the element by its role and text or, if it is the right one, delete the step's fingerprint."),
            None if target.chain().any(|link| link.pick.is_some()) => Error::new(Code::NotFound, format!("nothing matches {target}"))
                .hint("An element of a loop is known by its row's text. If that changes, collect the names first, and loop over that list."),
            None if found.is_empty() => Error::new(Code::NotFound, format!("nothing matches {target}")).hint("Texts match whole. If the page has changed, change the target to fit."),
            None => Error::new(Code::NotFound, format!("{target} has only {} to choose from", found.len())),
        }))
    }

    /// Looks harder the longer nothing matches.
    async fn matches(&mut self, chain: &[Link], search: Search<'_>) -> Result<Matches, Setback> {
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
                // A list that fetches as it scrolls needs its answer first.
                let _ = self
                    .context
                    .wait_at_most(Duration::from_secs(5), |state| {
                        (state.pending(state.step.began) == Pending::Nothing).then_some(())
                    })
                    .await;
                search.run(self.context, chain.to_vec()).await
            };
            let Ok(result) = tokio::time::timeout(Duration::from_secs(10), sweeping).await else {
                break;
            };
            matches = result?;
        }
        Ok(matches)
    }

    fn is_quiet(&self) -> bool {
        let has_waited = self.deadline.elapsed() >= PATIENCE.min(self.deadline.limit() / 2);
        has_waited && self.context.state.lock().pending(0) == Pending::Nothing
    }

    fn may_sweep(&mut self) -> bool {
        let sweep = self.seeker.sweep.get_or_insert_with(|| {
            let frames = self.context.state.lock().frames_of_tab();
            Sweep { frames: frames.into(), is_at_start: true, began: Instant::now() }
        });
        !sweep.frames.is_empty() && sweep.began.elapsed() < self.deadline.limit() * SWEEP_ALLOWANCE
    }

    async fn sweep_on(&mut self) {
        let Some(sweep) = &mut self.seeker.sweep else { return };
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

/// One of the twins may be on its way out, so this is worth waiting on.
fn ambiguous(target: &Target, found: &[Found]) -> Setback {
    let listed: Vec<_> = found.iter().filter_map(|twin| twin.listed.as_deref()).take(5).collect();
    Setback::NotYet(
        Error::new(
            Code::Ambiguous,
            format!("{} elements match {target}: {}", found.len(), listed.join("; ")),
        )
        .hint(
            "Tell them apart with `in: row \"…\"`, `under: heading \"…\"` or, last of all, `nth:`.",
        ),
    )
}
