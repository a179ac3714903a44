//! Steps that use the mouse.

use std::time::Duration;

use futures_util::future::try_join_all;
use refrain_language::{Action, Code, Error, Target};
use serde::Deserialize;

use super::guard::Guard;
use super::{Execution, acknowledged};
use crate::context::World;
use crate::locate::{Attempt, Element, Found, Search};
use crate::protocol::{CdpResult, CdpSession, DragData, DragPhase, MouseEvent, Point, Press};

const PRESS_EVENTS: &[&str] =
    &["click", "mousedown", "mouseup", "pointerdown", "pointerup", "dblclick", "contextmenu"];
/// A page may draw, or run a timer, between the clicks of a person's double click.
const CLICK_GAP: Duration = Duration::from_millis(50);
/// Drag libraries start a drag only after several moves.
const DRAG_MOVES: u32 = 8;
/// How long to wait for a covering element to go, before moving the pointer off it.
const COVER_WAIT: Duration = Duration::from_millis(600);

pub(super) const DROPPING: &[DragPhase] = &[DragPhase::Enter, DragPhase::Over, DragPhase::Drop];

#[derive(Deserialize)]
#[serde(untagged)]
enum Aimed {
    At { point: Point, scrolled: bool },
    Not { problem: String, away: Option<Point> },
}

impl Execution<'_> {
    pub async fn click(&mut self, target: &Target, press: Press) -> Attempt {
        let (found, element) = self.find(target, false).await?;
        if element.is_in_drop_down && matches!(self.step.action, Action::Click { .. }) {
            element.require_enabled()?;
            self.ask_hook(Some((&found, &element))).await?;
            self.commit_edit(&found, &element, "keep").await?;
            self.begin_input(&found);
            found.ask::<()>("chooseOption").await?;
            return self.check_choice(&found, &element).await;
        }
        let pressed = self.press_on(target, &found, &element, press).await;
        if found.point.is_some() && pressed.is_err() {
            found.world.fire("disarm", ());
        }
        pressed
    }

    pub(super) async fn press_on(
        &mut self,
        target: &Target,
        found: &Found,
        element: &Element,
        press: Press,
    ) -> Attempt {
        // Some forms enable their button only once the field is left, as a person's press on it does.
        if element.is_disabled && element.follows_edit && self.deadline.elapsed() >= COVER_WAIT {
            found.world.call::<()>("leaveEdit", ()).await?;
        }
        element.require_enabled()?;
        if element.awaits_listener > 0
            && self.deadline.elapsed() < self.deadline.limit() / 2
            && !has_listener(found, element.awaits_listener).await?
        {
            return Err(element.not_yet("does not listen for clicks yet"));
        }
        let point = match found.point {
            Some(point) => point,
            None => self.aim(target, found, element).await?,
        };
        self.context.state.lock().input.at = point;
        self.ask_hook(Some((found, element))).await?;
        self.context.state.lock().expects_opening = element.is_download_link && press.mask() == 1;
        let (tab, held) = (self.context.tab()?, self.held_modifiers());
        let (keys, press) =
            (press.modifiers & !held, Press { modifiers: press.modifiers | held, ..press });
        let guard = Guard { is_armed: found.point.is_some(), ..Guard::last("pointerdown") };
        self.guarded(found, element, guard, async {
            // Some pages follow the modifiers by their key events.
            try_join_all(tab.send_modifiers(keys, true, held)).await?;
            let clicked = send_clicks(&tab, &found.world, point, press).await;
            drop(tab.send_modifiers(keys, false, held));
            clicked
        })
        .await
    }

    /// The point of the window at which the pointer reaches the element, through every frame around it.
    pub async fn aim(
        &mut self,
        target: &Target,
        found: &Found,
        element: &Element,
    ) -> Attempt<Point> {
        let mut problem = String::new();
        // If a frame around it is in the way, the element is scrolled elsewhere and tried again.
        'attempts: for attempt in 0..if found.frames.is_empty() { 1 } else { 4 } {
            let (mut point, scrolled) =
                match found.world.call("aim", (found.handle, target.at, attempt)).await? {
                    Aimed::At { point, scrolled } => (point, scrolled),
                    Aimed::Not { problem, away } => {
                        if let Some(away) = away.filter(|_| found.frames.is_empty()) {
                            self.move_off_cover(away)?;
                        }
                        return Err(element.not_yet(&problem));
                    }
                };
            // The browser routes input by what was last drawn, and scrolls other sites' frames late.
            if let Some((_, top)) = found.frames.last().filter(|_| scrolled || self.misses > 0) {
                found.world.call::<()>("drawn", ()).await?;
                top.call::<()>("drawn", ()).await?;
            }
            for (frame, parent) in &found.frames {
                match parent.call("aimOutside", (frame, point)).await? {
                    Aimed::At { point: outside, .. } => point = outside,
                    Aimed::Not { problem: why, .. } => {
                        problem = why;
                        continue 'attempts;
                    }
                }
            }
            self.context.state.lock().input.at = point;
            return Ok(point);
        }
        Err(element.not_yet(&problem))
    }

    /// A toast or a tooltip stays for as long as the pointer rests on it.
    fn move_off_cover(&self, away: Point) -> Result<(), Error> {
        let is_dragging = self.acted_in.is_some() || self.context.state.lock().input.buttons != 0;
        if !is_dragging && self.deadline.elapsed() >= COVER_WAIT {
            drop(self.context.tab()?.send_mouse(MouseEvent::moved(away, false)));
            self.context.state.lock().input.at = away;
        }
        Ok(())
    }

    pub(super) async fn hover(&mut self, target: &Target) -> Attempt {
        let (found, element) = self.find(target, false).await?;
        let point = self.aim(target, &found, &element).await?;
        self.ask_hook(Some((&found, &element))).await?;
        self.begin_input(&found);
        Ok(acknowledged(self.context.tab()?.send_mouse(MouseEvent::moved(point, false)).await)?)
    }

    pub(super) async fn scroll(&mut self, target: &Target, to: &str) -> Attempt {
        let top = match to {
            "view" => None,
            "start" => Some(0),
            "end" => Some(i32::MAX),
            pixels => pixels.parse().map(Some).map_err(|_| {
                Error::new(Code::Value, format!("`{pixels}` is not a valid scroll position"))
                    .hint("Write `start`, `end` or a number of pixels.")
            })?,
        };
        let (found, element) = self.find(target, false).await?;
        self.ask_hook(Some((&found, &element))).await?;
        self.begin_input(&found);
        Ok(acknowledged(found.world.call::<()>("scroll", (found.handle, top)).await)?)
    }

    pub(super) async fn drag(&mut self, target: &Target, to: &Target) -> Attempt {
        let destination = self.seek(to, Search::new("to")).await?;
        let place: Element = destination.ask("inspect").await?;
        let (found, element) = self.find(target, false).await?;
        element.refuse_secret("drag from")?;
        place.refuse_secret("drop on")?;
        self.destination = Some(destination.clone());
        let planned = self.aim(to, &destination, &place).await?;
        let start = self.aim(target, &found, &element).await?;
        self.ask_hook(Some((&found, &element))).await?;

        let tab = self.context.tab()?;

        tab.intercept_drags(true).await?;
        self.guarded(&found, &element, Guard::on("pointerdown"), async {
            tokio::try_join!(
                tab.send_mouse(MouseEvent::moved(start, false)),
                tab.send_mouse(MouseEvent::button(start, Press::SINGLE, true, 1))
            )
        })
        .await?;
        // The dragged element may now cover the destination. Then the point found earlier is used.
        let end = self.aim(to, &destination, &place).await.unwrap_or(planned);
        let mut data = None;
        for part in 1..=DRAG_MOVES + 1 {
            let share = (f64::from(part) / f64::from(DRAG_MOVES)).min(1.0);
            let (x, y) = (start.x + (end.x - start.x) * share, start.y + (end.y - start.y) * share);
            tab.send_mouse(MouseEvent::moved(Point { x, y }, true)).await?;
            let limit = Duration::from_millis(if part > DRAG_MOVES { 50 } else { 0 });
            data = self.context.wait_at_most(limit, |state| state.step.drag.take()).await?;
            if data.is_some() {
                break;
            }
        }
        drop(tab.intercept_drags(false));
        let Some(data) = data else {
            let release = MouseEvent::button(end, Press::SINGLE, false, 1);
            return Ok(acknowledged(tab.send_mouse(release).await)?);
        };
        self.send_drag(DROPPING, end, &data).await
    }

    pub async fn send_drag(&self, phases: &[DragPhase], at: Point, data: &DragData) -> Attempt {
        for phase in phases {
            let reply = self.context.tab()?.send_drag(*phase, at, data.clone()).await;
            if *phase == DragPhase::Drop { acknowledged(reply)? } else { reply.map(drop)? }
        }
        Ok(())
    }
}

pub(super) async fn send_clicks(
    tab: &CdpSession,
    world: &World,
    point: Point,
    press: Press,
) -> CdpResult<()> {
    // The reply to a move takes a whole frame, so it goes together with the first click.
    let mut sent = vec![tab.send_mouse(MouseEvent::moved(point, false))];
    for count in 1..=press.count.into() {
        if count > 1 {
            try_join_all(sent.drain(..)).await?;
            tokio::time::sleep(CLICK_GAP).await;
            // This fails if the page has gone, so that the next page gets no click.
            world.call::<()>("drawn", ()).await?;
        }
        let event = |is_down| MouseEvent::button(point, press, is_down, count);
        sent.extend([true, false].map(|is_down| tab.send_mouse(event(is_down))));
    }
    try_join_all(sent).await.map(drop)
}

/// Whether the element or one of its ancestors listens for presses.
async fn has_listener(found: &Found, nodes: usize) -> CdpResult<bool> {
    let listens = async |height: usize| {
        // Asked from our own world with `pierce`, Chromium 156 crashes at a later garbage collection.
        let node = found.world.page_node("ancestor", (found.handle, height)).await?;
        found.world.session.listens_for(node, PRESS_EVENTS).await
    };
    Ok(listens(0).await? || try_join_all((1..nodes).map(listens)).await?.contains(&true))
}
