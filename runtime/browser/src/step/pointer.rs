//! Steps that use the mouse.

use std::time::Duration;

use chromiumoxide_cdp::cdp::browser_protocol::dom_debugger::GetEventListenersParams;
use chromiumoxide_cdp::cdp::browser_protocol::input::{
    DispatchDragEventType, DispatchMouseEventParams, DispatchMouseEventType, MouseButton,
    SetInterceptDragsParams,
};
use futures_util::future::try_join_all;
use refrain_language::operation::Button;
use refrain_language::{Action, Code, Error, Target};
use serde::{Deserialize, Serialize};

use super::guard::Guard;
use super::{Element, Performance, Setback, acknowledged};
use crate::locate::{Found, Search};
use crate::transport::Fault;

const PRESS_EVENTS: &[&str] =
    &["click", "mousedown", "mouseup", "pointerdown", "pointerup", "dblclick", "contextmenu"];
/// Drag libraries wait for several moves before they believe in a drag.
const DRAG_MOVES: u32 = 8;
/// How long a cover may take to go by itself, before the pointer is moved off it.
const COVER_PATIENCE: Duration = Duration::from_millis(600);

pub(super) const DROPPING: &[DispatchDragEventType] = &[
    DispatchDragEventType::DragEnter,
    DispatchDragEventType::DragOver,
    DispatchDragEventType::Drop,
];

#[derive(Clone, Copy)]
pub(super) struct Press {
    pub button: Button,
    pub count: u8,
    /// The mask of the modifier keys.
    pub modifiers: i64,
}

impl Press {
    pub const SINGLE: Self = Self { button: Button::Left, count: 1, modifiers: 0 };
    pub const DOUBLE: Self = Self { count: 2, ..Self::SINGLE };
    pub const RIGHT: Self = Self { button: Button::Right, ..Self::SINGLE };

    pub fn mask(self) -> i64 {
        match self.button {
            Button::Left => 1,
            Button::Right => 2,
            Button::Middle => 4,
        }
    }
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Point {
    pub x: f64,
    pub y: f64,
}

#[derive(Deserialize)]
#[serde(untagged)]
enum Aimed {
    At { point: Point, scrolled: bool },
    Not { problem: String, away: Option<Point> },
}

pub(super) fn moved(Point { x, y }: Point, is_held: bool) -> DispatchMouseEventParams {
    let event = DispatchMouseEventParams::new(DispatchMouseEventType::MouseMoved, x, y);
    if is_held {
        DispatchMouseEventParams { button: Some(MouseButton::Left), buttons: Some(1), ..event }
    } else {
        event
    }
}

pub(super) fn button_event(
    Point { x, y }: Point,
    press: Press,
    is_down: bool,
    count: i64,
) -> DispatchMouseEventParams {
    let button = match press.button {
        Button::Left => MouseButton::Left,
        Button::Right => MouseButton::Right,
        Button::Middle => MouseButton::Middle,
    };
    let kind = if is_down {
        DispatchMouseEventType::MousePressed
    } else {
        DispatchMouseEventType::MouseReleased
    };
    DispatchMouseEventParams {
        button: Some(button),
        buttons: Some(if is_down { press.mask() } else { 0 }),
        modifiers: Some(press.modifiers),
        click_count: Some(count),
        ..DispatchMouseEventParams::new(kind, x, y)
    }
}

impl Performance<'_> {
    pub(super) async fn click(&mut self, target: &Target, press: Press) -> Result<(), Setback> {
        let (found, element) = self.find(target, false).await?;
        if element.is_in_drop_down && matches!(self.step.action, Action::Click { .. }) {
            element.require_enabled()?;
            self.clear(Some((&found, &element))).await?;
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
    ) -> Result<(), Setback> {
        // Some forms enable their button only once the field is left, as a person's press on it does.
        if element.is_disabled && element.follows_edit && self.deadline.elapsed() >= COVER_PATIENCE
        {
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
        self.context.state.lock().live.hand.at = (point.x, point.y);
        self.clear(Some((found, element))).await?;
        self.context.state.lock().live.is_expecting = element.is_download_link && press.mask() == 1;
        // The reply to a move takes a whole frame, so all of the input goes at once.
        let mut events = vec![moved(point, false)];
        let press = Press { modifiers: press.modifiers | self.held_modifiers(), ..press };
        for count in 1..=press.count.into() {
            events.extend([true, false].map(|is_down| button_event(point, press, is_down, count)));
        }
        let tab = self.tab()?;
        let guard = Guard { is_armed: found.point.is_some(), ..Guard::last("pointerdown") };
        self.guarded(found, element, guard, async {
            try_join_all(events.into_iter().map(|event| tab.send(event))).await
        })
        .await
    }

    /// The point of the window at which the pointer reaches the element, through every frame around it.
    pub(super) async fn aim(
        &mut self,
        target: &Target,
        found: &Found,
        element: &Element,
    ) -> Result<Point, Setback> {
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
            self.context.state.lock().live.hand.at = (point.x, point.y);
            return Ok(point);
        }
        Err(element.not_yet(&problem))
    }

    /// A toast or a tooltip stays for as long as the pointer rests on it.
    fn move_off_cover(&self, away: Point) -> Result<(), Error> {
        let is_dragging =
            self.acted_in.is_some() || self.context.state.lock().live.hand.buttons != 0;
        if !is_dragging && self.deadline.elapsed() >= COVER_PATIENCE {
            self.tab()?.fire(moved(away, false));
            self.context.state.lock().live.hand.at = (away.x, away.y);
        }
        Ok(())
    }

    pub(super) async fn hover(&mut self, target: &Target) -> Result<(), Setback> {
        let (found, element) = self.find(target, false).await?;
        let point = self.aim(target, &found, &element).await?;
        self.clear(Some((&found, &element))).await?;
        self.begin_input(&found);
        Ok(acknowledged(self.tab()?.send(moved(point, false)).await)?)
    }

    pub(super) async fn scroll(&mut self, target: &Target, to: &str) -> Result<(), Setback> {
        let top = match to {
            "start" => 0,
            "end" => i32::MAX,
            pixels => pixels.parse().map_err(|_| {
                Error::new(Code::Value, format!("`{pixels}` is no place to scroll to"))
                    .hint("Write `start`, `end` or a number of pixels.")
            })?,
        };
        let (found, element) = self.find(target, false).await?;
        self.clear(Some((&found, &element))).await?;
        self.begin_input(&found);
        Ok(acknowledged(found.world.call::<()>("scroll", (found.handle, top)).await)?)
    }

    pub(super) async fn drag(&mut self, target: &Target, to: &Target) -> Result<(), Setback> {
        let destination = self.seek(to, Search::new("to")).await?;
        let place: Element = destination.ask("inspect").await?;
        let (found, element) = self.find(target, false).await?;
        element.refuse_secret("drag from")?;
        place.refuse_secret("drop on")?;
        self.destination = Some(destination.clone());
        let planned = self.aim(to, &destination, &place).await?;
        let start = self.aim(target, &found, &element).await?;
        self.clear(Some((&found, &element))).await?;

        let tab = self.tab()?;
        // A native drag would otherwise be handed to the desktop, where we cannot steer it.
        tab.send(SetInterceptDragsParams::new(true)).await?;
        self.guarded(&found, &element, Guard::on("pointerdown"), async {
            tokio::try_join!(
                tab.send(moved(start, false)),
                tab.send(button_event(start, Press::SINGLE, true, 1))
            )
        })
        .await?;
        // What is being dragged may now cover the place, and then the earlier aim stands.
        let end = self.aim(to, &destination, &place).await.unwrap_or(planned);
        let mut data = None;
        for part in 1..=DRAG_MOVES + 1 {
            let share = (f64::from(part) / f64::from(DRAG_MOVES)).min(1.0);
            tab.send(moved(
                Point {
                    x: start.x + (end.x - start.x) * share,
                    y: start.y + (end.y - start.y) * share,
                },
                true,
            ))
            .await?;
            data = self
                .context
                .wait_at_most(
                    Duration::from_millis(if part > DRAG_MOVES { 50 } else { 0 }),
                    |state| state.step.drag.take(),
                )
                .await?;
            if data.is_some() {
                break;
            }
        }
        tab.fire(SetInterceptDragsParams::new(false));
        let Some(data) = data else {
            return Ok(acknowledged(tab.send(button_event(end, Press::SINGLE, false, 1)).await)?);
        };
        self.send_drag(DROPPING, end, &data).await
    }
}

/// Whether the element or one of its ancestors listens for presses.
async fn has_listener(found: &Found, nodes: usize) -> Result<bool, Fault> {
    #[derive(Deserialize)]
    struct Listeners {
        listeners: Vec<Listener>,
    }
    #[derive(Deserialize)]
    struct Listener {
        #[serde(rename = "type")]
        event: String,
    }
    let listens = async |height: usize| {
        // Asked from our own world with `pierce`, Chromium 156 crashes at a later garbage collection.
        let node = found.world.page_node("ancestor", (found.handle, height)).await?;
        let all: Listeners =
            found.world.session.send_as(GetEventListenersParams::new(node)).await?;
        Ok::<_, Fault>(
            all.listeners.iter().any(|listener| PRESS_EVENTS.contains(&listener.event.as_str())),
        )
    };
    Ok(listens(0).await? || try_join_all((1..nodes).map(listens)).await?.contains(&true))
}
