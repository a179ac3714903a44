//! Raw input: keys and buttons that stay down from one command to the next.

use std::time::Duration;

use refrain_language::key::{Chord, Key};
use refrain_language::session::operation::Button;
use refrain_language::{Code, Error, Target};

use crate::context::{RawInput, timeout_error};
use crate::locate::{Attempt, RetryReason, ask_every_frame};
use crate::protocol::{DragPhase, MouseEvent, Point, Press, drag_data, modifier_mask};
use crate::step::{DROPPING, Execution, acknowledged, check_length};

/// How long a page may take to turn a move with the button down into a drag.
const DRAG_START: Duration = Duration::from_millis(30);

impl Execution<'_> {
    pub(super) async fn click_holding(
        &mut self,
        target: &Target,
        button: Button,
        count: u8,
        modifiers: &[String],
    ) -> Attempt {
        let keys = modifiers.iter().map(|name| Ok(name.parse::<Chord>()?.key));
        let modifiers = modifier_mask(&keys.collect::<Result<Vec<_>, Error>>()?);
        if button == Button::Middle {
            self.refuse_near_secret(button).await?;
        }
        self.click(target, Press { button, count, modifiers }).await
    }

    /// Like a keyboard, it follows the focus wherever the page moves it.
    pub(super) async fn type_at_focus(&mut self, text: &str) -> Attempt {
        check_length(text)?;
        let deadline = self.deadline;
        let _pause = deadline.pause();
        for (index, character) in text.char_indices() {
            let typing = async {
                let (found, element) = self.find(&Target::new("focus", None), false).await?;
                element.refuse_keys()?;
                self.ask_hook(Some((&found, &element))).await?;
                self.is_partway = index + character.len_utf8() < text.len();
                self.begin_input(&found);
                let chord = Chord { modifiers: Vec::new(), key: Key::typing(character) };
                Ok::<_, RetryReason>(acknowledged(self.press_chord(&chord)?.await)?)
            };
            let typed = tokio::time::timeout(deadline.limit(), typing).await;
            match typed.map_err(|_| timeout_error(deadline))? {
                // A retry would type the first characters twice.
                Err(RetryReason::LookAgain) if index > 0 => {
                    let why = "the typing was interrupted by a write that was allowed meanwhile";
                    return Err(Error::new(Code::Value, why).into());
                }
                other => other?,
            }
        }
        Ok(())
    }

    pub(super) async fn move_key(&mut self, name: &str, is_down: bool) -> Attempt {
        let key = match name.parse()? {
            Chord { modifiers, key } if modifiers.is_empty() => key,
            _ => Err(Error::input("one key goes down or up at a time").hint("Use `press`."))?,
        };
        let (found, element) = self.find(&Target::new("focus", None), false).await?;
        if is_down && modifier_mask(std::slice::from_ref(&key)) == 0 {
            element.refuse_keys()?;
        }
        self.ask_hook(Some((&found, &element))).await?;
        self.begin_input(&found);
        let held = self.change_input(|input| {
            input.keys.retain(|held| held.code != key.code);
            input.keys.extend(is_down.then(|| key.clone()));
        });
        Ok(acknowledged(
            self.context.tab()?.send_key(&key, is_down, modifier_mask(&held.keys)).await,
        )?)
    }

    pub(super) async fn move_mouse(&mut self, x: f64, y: f64) -> Attempt {
        self.begin_on_tab().await?;
        let at = Point { x, y };
        let (tab, input) = (self.context.tab()?, self.change_input(|input| input.at = at));
        if let Some(data) = input.drag {
            return self.send_drag(&[DragPhase::Over], at, &data).await;
        }
        let is_held = input.buttons & 1 == 1;
        drop(tab.intercept_drags(is_held));
        let event = MouseEvent::moved(at, is_held).holding(input.buttons, &input.keys);
        acknowledged(tab.send_mouse(event).await)?;
        let limit = if is_held { DRAG_START } else { Duration::ZERO };
        let drag = self.context.wait_at_most(limit, |state| state.step.drag.take()).await?;
        drop(tab.intercept_drags(false));
        let Some(data) = self.change_input(|input| input.drag = drag).drag else { return Ok(()) };
        self.send_drag(&[DragPhase::Enter], at, &data).await
    }

    pub(super) async fn move_button(&mut self, button: Button, is_down: bool) -> Attempt {
        if is_down {
            self.refuse_near_secret(button).await?;
        }
        self.begin_on_tab().await?;
        let (press, mut drag) = (Press { button, ..Press::SINGLE }, None);
        let input = self.change_input(|input| {
            input.buttons = input.buttons & !press.mask() | if is_down { press.mask() } else { 0 };
            drag = input.drag.take_if(|_| !is_down);
        });
        if let Some(data) = drag {
            return self.send_drag(&[DragPhase::Over, DragPhase::Drop], input.at, &data).await;
        }
        let event =
            MouseEvent::button(input.at, press, is_down, 1).holding(input.buttons, &input.keys);
        Ok(acknowledged(self.context.tab()?.send_mouse(event).await)?)
    }

    pub(super) async fn turn_wheel(&mut self, x: f64, y: f64) -> Attempt {
        let (world, input) = (self.begin_on_tab().await?, self.change_input(|_| ()));
        let event = MouseEvent::wheel(input.at, Point { x, y }, &input.keys);
        acknowledged(self.context.tab()?.send_mouse(event).await)?;
        Ok(acknowledged(world.call::<()>("drawn", ()).await)?)
    }

    pub(super) async fn drop_on(
        &mut self,
        target: &Target,
        files: &[String],
        data: &[(String, String)],
    ) -> Attempt {
        let (found, element) = self.find(target, false).await?;
        element.refuse_secret("drop on")?;
        let point = self.aim(target, &found, &element).await?;
        self.ask_hook(Some((&found, &element))).await?;
        self.begin_input(&found);
        self.send_drag(DROPPING, point, &drag_data(data, files)).await
    }

    /// A press with no target could drag a part of a secret elsewhere, and the middle button paste one.
    async fn refuse_near_secret(&self, button: Button) -> Result<(), Error> {
        // What it pastes may have been selected on an earlier page.
        if button == Button::Middle && !self.context.state.lock().secrets.is_empty() {
            let why = "a secret has been entered, and the middle button could paste it";
            return Err(Error::new(Code::Sandbox, why).hint("Click with `--modifiers Control`."));
        }
        let shows_secret =
            ask_every_frame(self.context, "showsAnySecret", ()).await.contains(&true);
        let why = "the page holds a secret, so it takes only a plain `click`";
        if shows_secret { Err(Error::new(Code::Sandbox, why)) } else { Ok(()) }
    }

    fn change_input(&self, change: impl FnOnce(&mut RawInput)) -> RawInput {
        let input = &mut self.context.state.lock().input;
        change(input);
        input.clone()
    }
}
