//! Raw input: keys and buttons that stay down from one step to the next.

use std::time::Duration;

use refrain_language::action::RawInput;
use refrain_language::key::{Chord, Key};
use refrain_language::session::operation::Button;
use refrain_language::{Code, Error, Target};
use tokio::time::timeout;

use super::guard::Guard;
use super::keyboard::check_length;
use super::pointer::{DROPPING, send_clicks};
use super::{Execution, acknowledged};
use crate::context::{HeldInput, gone, timeout_error};
use crate::locate::{Attempt, RetryReason, ask_every_frame};
use crate::protocol::{DragPhase, MouseEvent, Point, Press, drag_data, modifier_mask};

/// How long a page may take to turn a move with the button down into a drag.
const DRAG_START: Duration = Duration::from_millis(30);

impl Execution<'_> {
    #[deny(clippy::wildcard_enum_match_arm)]
    pub(super) async fn send_raw(&mut self, input: &RawInput) -> Attempt {
        match *input {
            RawInput::Type { ref text } => {
                self.refuse_shortcuts()?;
                self.type_at_focus(text).await
            }
            RawInput::Key { ref key, is_down } => self.move_key(key, is_down).await,
            RawInput::Move { x, y, moves } => self.move_mouse(x, y, moves).await,
            RawInput::Button { button, is_down } => {
                if is_down {
                    self.require_in_window(self.change_input(|_| ()).at).await?;
                }
                self.move_button(button, is_down).await
            }
            RawInput::Click { x, y, button, count } => {
                self.click_at(Point { x, y }, Press { button, count, modifiers: 0 }).await
            }
            RawInput::Wheel { x, y } => self.turn_wheel(x, y).await,
            // `RawInput` is non-exhaustive. The lint above fails if a variant can reach this arm.
            _ => Err(Error::input(format!("this browser layer cannot {input}")).into()),
        }
    }

    pub async fn click_holding(
        &mut self,
        target: &Target,
        button: Button,
        count: u8,
        modifiers: &[String],
    ) -> Attempt {
        let keys = modifiers.iter().map(|name| Key::modifier(name));
        let modifiers = modifier_mask(&keys.collect::<Result<Vec<_>, Error>>()?);
        if button == Button::Middle {
            self.refuse_near_secret(button).await?;
        }
        self.click(target, Press { button, count, modifiers }).await
    }

    /// Like a keyboard, it follows the focus wherever the page moves it.
    pub async fn type_at_focus(&mut self, text: &str) -> Attempt {
        check_length(text)?;
        let _pause = self.deadline.pause();
        for (index, character) in text.char_indices() {
            let is_last = index + character.len_utf8() == text.len();
            match self.type_one(character, index == 0, is_last).await {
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

    /// The step's timeout applies to each key, and not to the wait for a person.
    async fn type_one(&mut self, character: char, is_first: bool, is_last: bool) -> Attempt {
        let (deadline, focus) = (self.deadline, Target::new("focus", None));
        let finding = timeout(deadline.limit(), self.find(&focus, false));
        let (found, element) = finding.await.map_err(|_| timeout_error(deadline))??;
        element.refuse_keys()?;
        // Each key changes what a question shows, so a gate asks only before the first.
        if is_first || self.step.options.ticket.is_none() {
            self.ask_hook(Some((&found, &element))).await?;
        }
        self.is_partway = !is_last;
        let chord = Chord { modifiers: Vec::new(), key: Key::typing(character) };
        let typing =
            self.guarded(&found, &element, Guard::on_key(&chord.key), self.press_chord(&chord)?);
        timeout(deadline.limit(), typing).await.map_err(|_| timeout_error(deadline))?
    }

    pub async fn move_key(&mut self, name: &str, is_down: bool) -> Attempt {
        let key = match self.parse_chord(name)? {
            Chord { modifiers, key } if modifiers.is_empty() => key,
            _ => Err(Error::input("one key goes down or up at a time").hint("Use `press`."))?,
        };
        let (found, element) = self.find(&Target::new("focus", None), false).await?;
        if is_down && modifier_mask(std::slice::from_ref(&key)) == 0 {
            element.refuse_keys()?;
        }
        self.ask_hook(Some((&found, &element))).await?;
        let (tab, mut held) = (self.context.tab()?, self.change_input(|_| ()).keys);
        held.retain(|held| held.code != key.code);
        held.extend(is_down.then(|| key.clone()));
        let (context, modifiers) = (self.context, modifier_mask(&held));
        let sending = async {
            context.state.lock().input.keys = held;
            tab.send_key(&key, is_down, modifiers).await
        };
        self.guarded(&found, &element, Guard::on("keydown"), sending).await
    }

    pub async fn move_mouse(&mut self, x: f64, y: f64, moves: u32) -> Attempt {
        self.begin_on_tab().await?;
        let from = self.change_input(|_| ()).at;
        for left in (0..moves).rev() {
            let share = f64::from(left) / f64::from(moves);
            self.move_to(Point { x: x + (from.x - x) * share, y: y + (from.y - y) * share })
                .await?;
        }
        Ok(())
    }

    async fn move_to(&self, at: Point) -> Attempt {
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

    pub async fn move_button(&mut self, button: Button, is_down: bool) -> Attempt {
        // The middle button pastes as it comes up.
        if is_down || button == Button::Middle {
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

    async fn click_at(&mut self, at: Point, press: Press) -> Attempt {
        self.refuse_near_secret(press.button).await?;
        self.require_in_window(at).await?;
        let world = self.begin_on_tab().await?;
        let held = self.change_input(|input| input.at = at);
        let press = Press { modifiers: modifier_mask(&held.keys), ..press };
        Ok(acknowledged(send_clicks(&self.context.tab()?, &world, at, press).await)?)
    }

    /// A press elsewhere would reach nothing, and still succeed.
    async fn require_in_window(&self, at: Point) -> Attempt {
        let world = self.context.update(|state| state.main_world()).ok_or_else(gone)?;
        let (width, height): (f64, f64) = world.call("windowSize", ()).await?;
        if (0.0..width).contains(&at.x) && (0.0..height).contains(&at.y) {
            return Ok(());
        }
        let why =
            format!("the point {}, {} is outside the window of {width} by {height}", at.x, at.y);
        Err(Error::new(Code::NotActionable, why)
            .hint("Scroll the element into view, then take its box.")
            .into())
    }

    pub async fn turn_wheel(&mut self, x: f64, y: f64) -> Attempt {
        let (world, input) = (self.begin_on_tab().await?, self.change_input(|_| ()));
        let event = MouseEvent::wheel(input.at, Point { x, y }, &input.keys);
        acknowledged(self.context.tab()?.send_mouse(event).await)?;
        Ok(acknowledged(world.call::<()>("drawn", ()).await)?)
    }

    pub async fn drop_on(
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
    async fn refuse_near_secret(&self, button: Button) -> Attempt {
        // What it pastes may have been selected on an earlier page.
        if button == Button::Middle && !self.context.state.lock().secrets.is_empty() {
            let why = "a secret has been entered, and the middle button could paste it";
            return Err(Error::new(Code::Sandbox, why)
                .hint("Click with `--modifiers Control`.")
                .into());
        }
        self.refuse_with_secret("it takes only a plain `click`").await
    }

    pub(super) async fn refuse_with_secret(&self, consequence: &str) -> Attempt {
        if self.context.state.lock().secrets.is_empty() {
            return Ok(());
        }
        let answers: Vec<bool> = ask_every_frame(self.context, "showsAnySecret", ()).await;
        if answers.contains(&true) {
            Err(Error::new(Code::Sandbox, format!("the page holds a secret, so {consequence}")))?;
        }
        if answers.len() < self.context.update(|state| state.worlds_of_tab().len()) {
            let why = "a frame does not say whether it holds a secret";
            return Err(RetryReason::not_yet(Code::NotActionable, why));
        }
        Ok(())
    }

    fn change_input(&self, change: impl FnOnce(&mut HeldInput)) -> HeldInput {
        let input = &mut self.context.state.lock().input;
        change(input);
        input.clone()
    }
}
