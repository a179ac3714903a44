//! Input as a hand gives it: keys and buttons that stay down from one command to the next.

use std::time::Duration;

use chromiumoxide_cdp::cdp::browser_protocol::input::{
    DispatchDragEventParams, DispatchDragEventType, DispatchMouseEventParams,
    DispatchMouseEventType, DragData, DragDataItem, SetInterceptDragsParams,
};
use refrain_language::key::{Chord, Key};
use refrain_language::operation::Button;
use refrain_language::{Code, Error, Target};

use crate::diagnose::ask_every_frame;
use crate::live::Hand;
use crate::step::keyboard::{key_event, modifier_mask};
use crate::step::pointer::{Point, Press, button_event, moved};
use crate::step::{Performance, Setback, acknowledged};

/// How long a page may take to turn a move with the button down into a drag.
const DRAG_START: Duration = Duration::from_millis(30);

impl Performance<'_> {
    pub(super) async fn click_holding(
        &mut self,
        target: &Target,
        button: Button,
        count: u8,
        modifiers: &[String],
    ) -> Result<(), Setback> {
        let keys = modifiers.iter().map(|name| Ok(name.parse::<Chord>()?.key));
        let modifiers = modifier_mask(&keys.collect::<Result<Vec<_>, Error>>()?);
        if button == Button::Middle {
            self.refuse_near_secret(button).await?;
        }
        self.click(target, Press { button, count, modifiers }).await
    }

    /// Like a keyboard, it follows the focus wherever the page moves it.
    pub(super) async fn type_at_focus(&mut self, text: &str) -> Result<(), Setback> {
        crate::step::keyboard::check_length(text)?;
        let deadline = self.deadline;
        let _pause = deadline.pause();
        for (index, character) in text.char_indices() {
            let typing = async {
                let (found, element) = self.find(&Target::new("focus", None), false).await?;
                element.refuse_keys()?;
                self.clear(Some((&found, &element))).await?;
                self.is_partway = index + character.len_utf8() < text.len();
                self.begin_input(&found);
                let chord = Chord { modifiers: Vec::new(), key: Key::typing(character) };
                Ok::<_, Setback>(acknowledged(self.strike(&chord)?.await)?)
            };
            let typed = tokio::time::timeout(deadline.limit(), typing).await;
            match typed.map_err(|_| crate::settle::too_slow(deadline))? {
                // To look again would type the start again.
                Err(Setback::LookAgain) if index > 0 => {
                    let why = "the typing was broken off by a write that was let out meanwhile";
                    return Err(Error::new(Code::Value, why).into());
                }
                other => other?,
            }
        }
        Ok(())
    }

    pub(super) async fn move_key(&mut self, name: &str, is_down: bool) -> Result<(), Setback> {
        let key = match name.parse()? {
            Chord { modifiers, key } if modifiers.is_empty() => key,
            _ => Err(Error::input("one key goes down or up at a time").hint("Use `press`."))?,
        };
        let (found, element) = self.find(&Target::new("focus", None), false).await?;
        if is_down && modifier_mask(std::slice::from_ref(&key)) == 0 {
            element.refuse_keys()?;
        }
        self.clear(Some((&found, &element))).await?;
        self.begin_input(&found);
        let held = self.change_hand(|hand| {
            hand.keys.retain(|held| held.code != key.code);
            hand.keys.extend(is_down.then(|| key.clone()));
        });
        Ok(acknowledged(
            self.tab()?.send(key_event(&key, is_down, modifier_mask(&held.keys))).await,
        )?)
    }

    pub(super) async fn move_mouse(&mut self, x: f64, y: f64) -> Result<(), Setback> {
        self.begin_on_tab().await?;
        let (tab, hand) = (self.tab()?, self.change_hand(|hand| hand.at = (x, y)));
        if let Some(data) = hand.drag {
            return self.send_drag(&[DispatchDragEventType::DragOver], Point { x, y }, &data).await;
        }
        let is_held = hand.buttons & 1 == 1;
        // A native drag would otherwise be handed to the desktop, where we cannot steer it.
        tab.fire(SetInterceptDragsParams::new(is_held));
        let event = DispatchMouseEventParams {
            buttons: Some(hand.buttons),
            modifiers: Some(modifier_mask(&hand.keys)),
            ..moved(Point { x, y }, is_held)
        };
        acknowledged(tab.send(event).await)?;
        let patience = if is_held { DRAG_START } else { Duration::ZERO };
        let drag = self.context.wait_at_most(patience, |state| state.step.drag.take()).await?;
        tab.fire(SetInterceptDragsParams::new(false));
        let Some(data) = self.change_hand(|hand| hand.drag = drag).drag else { return Ok(()) };
        self.send_drag(&[DispatchDragEventType::DragEnter], Point { x, y }, &data).await
    }

    pub(super) async fn move_button(
        &mut self,
        button: Button,
        is_down: bool,
    ) -> Result<(), Setback> {
        if is_down {
            self.refuse_near_secret(button).await?;
        }
        self.begin_on_tab().await?;
        let (press, mut drag) = (Press { button, ..Press::SINGLE }, None);
        let hand = self.change_hand(|hand| {
            hand.buttons = hand.buttons & !press.mask() | if is_down { press.mask() } else { 0 };
            drag = hand.drag.take_if(|_| !is_down);
        });
        let point = Point { x: hand.at.0, y: hand.at.1 };
        if let Some(data) = drag {
            let kinds = [DispatchDragEventType::DragOver, DispatchDragEventType::Drop];
            return self.send_drag(&kinds, point, &data).await;
        }
        let event = DispatchMouseEventParams {
            buttons: Some(hand.buttons),
            modifiers: Some(modifier_mask(&hand.keys)),
            ..button_event(point, press, is_down, 1)
        };
        Ok(acknowledged(self.tab()?.send(event).await)?)
    }

    pub(super) async fn turn_wheel(&mut self, x: f64, y: f64) -> Result<(), Setback> {
        let (world, hand) = (self.begin_on_tab().await?, self.change_hand(|_| ()));
        let event = DispatchMouseEventParams {
            delta_x: Some(x),
            delta_y: Some(y),
            modifiers: Some(modifier_mask(&hand.keys)),
            ..DispatchMouseEventParams::new(
                DispatchMouseEventType::MouseWheel,
                hand.at.0,
                hand.at.1,
            )
        };
        acknowledged(self.tab()?.send(event).await)?;
        Ok(acknowledged(world.call::<()>("drawn", ()).await)?)
    }

    pub(super) async fn drop_on(
        &mut self,
        target: &Target,
        files: &[String],
        data: &[(String, String)],
    ) -> Result<(), Setback> {
        let (found, element) = self.find(target, false).await?;
        element.refuse_secret("drop on")?;
        let point = self.aim(target, &found, &element).await?;
        self.clear(Some((&found, &element))).await?;
        self.begin_input(&found);
        let items = data.iter().map(|(kind, value)| DragDataItem::new(kind, value)).collect();
        let files = Some(files.to_vec()).filter(|files| !files.is_empty());
        let data = DragData { items, files, drag_operations_mask: 1 };
        self.send_drag(crate::step::pointer::DROPPING, point, &data).await
    }

    /// A press with no target could drag a part of a secret elsewhere, and the middle button paste one.
    async fn refuse_near_secret(&self, button: Button) -> Result<(), Error> {
        // What it pastes may have been selected on an earlier page.
        if button == Button::Middle && !self.context.state.lock().entered.is_empty() {
            let why = "a secret has been entered, and the middle button could paste it";
            return Err(Error::new(Code::Sandbox, why).hint("Click with `--modifiers Control`."));
        }
        match ask_every_frame(self.context, "showsAnySecret", ()).await.contains(&true) {
            true => Err(Error::new(
                Code::Sandbox,
                "the page holds a secret, so it takes only a plain `click`",
            )),
            false => Ok(()),
        }
    }

    fn change_hand(&self, change: impl FnOnce(&mut Hand)) -> Hand {
        let hand = &mut self.context.state.lock().live.hand;
        change(hand);
        hand.clone()
    }

    pub(in crate::step) async fn send_drag(
        &self,
        kinds: &[DispatchDragEventType],
        Point { x, y }: Point,
        data: &DragData,
    ) -> Result<(), Setback> {
        let mut data = data.clone();
        // The generated type leaves out an empty list, and the browser refuses data without one.
        if data.items.is_empty() {
            data.items.push(DragDataItem::new("application/x-empty", ""));
        }
        for kind in kinds {
            let event = DispatchDragEventParams::new(kind.clone(), x, y, data.clone());
            let reply = self.tab()?.send(event).await;
            if *kind == DispatchDragEventType::Drop {
                acknowledged(reply)?;
            } else {
                reply?;
            }
        }
        Ok(())
    }
}
