//! Commands that send mouse, keyboard and drag input.

use chromiumoxide_cdp::cdp::browser_protocol::input::{
    self, DispatchDragEventType, DispatchKeyEventType, DispatchMouseEventParams,
    DispatchMouseEventType, DragData, DragDataItem, MouseButton,
};
use refrain_language::key::Key;
use refrain_language::session::operation::Button;
use serde::{Deserialize, Serialize};

use super::{Ack, CdpResult, CdpSession};

/// In the order of their bits in a mask.
const MODIFIERS: [&str; 4] = ["Alt", "Control", "Meta", "Shift"];
const META: i64 = 4;
const SHIFT: i64 = 8;

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub(crate) struct Point {
    pub x: f64,
    pub y: f64,
}

#[derive(Clone, Copy)]
pub(crate) struct Press {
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

pub(crate) struct MouseEvent(DispatchMouseEventParams);

impl MouseEvent {
    /// With `is_held`, the left button is down during the move.
    pub fn moved(Point { x, y }: Point, is_held: bool) -> Self {
        Self(DispatchMouseEventParams {
            button: is_held.then_some(MouseButton::Left),
            buttons: is_held.then_some(1),
            ..DispatchMouseEventParams::new(DispatchMouseEventType::MouseMoved, x, y)
        })
    }

    pub fn button(Point { x, y }: Point, press: Press, is_down: bool, count: i64) -> Self {
        use DispatchMouseEventType::{MousePressed, MouseReleased};
        let kind = if is_down { MousePressed } else { MouseReleased };
        Self(DispatchMouseEventParams {
            button: Some(match press.button {
                Button::Left => MouseButton::Left,
                Button::Right => MouseButton::Right,
                Button::Middle => MouseButton::Middle,
            }),
            buttons: Some(if is_down { press.mask() } else { 0 }),
            modifiers: Some(press.modifiers),
            click_count: Some(count),
            ..DispatchMouseEventParams::new(kind, x, y)
        })
    }

    pub fn wheel(at: Point, by: Point, keys: &[Key]) -> Self {
        let mut event =
            DispatchMouseEventParams::new(DispatchMouseEventType::MouseWheel, at.x, at.y);
        (event.delta_x, event.delta_y) = (Some(by.x), Some(by.y));
        event.modifiers = Some(modifier_mask(keys));
        Self(event)
    }

    /// Sets the mask of the buttons, and the keys, that are down.
    pub fn holding(mut self, buttons: i64, keys: &[Key]) -> Self {
        (self.0.buttons, self.0.modifiers) = (Some(buttons), Some(modifier_mask(keys)));
        self
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum DragPhase {
    Enter,
    Over,
    Drop,
}

/// `items` are pairs of a MIME type and a value.
pub(crate) fn drag_data(items: &[(String, String)], files: &[String]) -> DragData {
    let items = items.iter().map(|(kind, value)| DragDataItem::new(kind, value)).collect();
    let files = Some(files.to_vec()).filter(|files| !files.is_empty());
    DragData { items, files, drag_operations_mask: 1 }
}

pub(crate) fn modifier_mask(keys: &[Key]) -> i64 {
    let bit = |key: &Key| MODIFIERS.iter().position(|name| *name == key.name);
    keys.iter().filter_map(bit).fold(0, |mask, index| mask | 1 << index)
}

/// On macOS these shortcuts belong to the menu bar, which a key event sent to the page never reaches.
fn editing_command(key: &Key, modifiers: i64, is_macos: bool) -> Option<&'static str> {
    if !is_macos || modifiers & !SHIFT != META {
        return None;
    }
    match (key.code.as_str(), modifiers & SHIFT != 0) {
        ("KeyA", false) => Some("selectAll"),
        ("KeyC", false) => Some("copy"),
        ("KeyV", false) => Some("paste"),
        ("KeyX", false) => Some("cut"),
        ("KeyZ", false) => Some("undo"),
        ("KeyZ", true) => Some("redo"),
        _ => None,
    }
}

impl CdpSession {
    pub fn send_mouse(&self, event: MouseEvent) -> Ack {
        self.send(event.0)
    }

    pub fn send_key(&self, key: &Key, is_down: bool, modifiers: i64) -> Ack {
        let mask = modifiers | if key.is_shifted { SHIFT } else { 0 };
        // With any modifier but Shift, a key is a shortcut and types nothing.
        let text = key.text.filter(|_| is_down && mask & !SHIFT == 0).map(String::from);
        let kind = match (is_down, &text) {
            (false, _) => DispatchKeyEventType::KeyUp,
            (true, Some(_)) => DispatchKeyEventType::KeyDown,
            (true, None) => DispatchKeyEventType::RawKeyDown,
        };
        let command = editing_command(key, mask, cfg!(target_os = "macos")).filter(|_| is_down);
        self.send(input::DispatchKeyEventParams {
            commands: command.map(|command| vec![command.to_owned()]),
            modifiers: Some(mask),
            key: Some(key.name.clone()),
            code: Some(key.code.clone()),
            windows_virtual_key_code: Some(key.key_code.into()),
            text,
            ..input::DispatchKeyEventParams::new(kind)
        })
    }

    /// Presses or releases each modifier of `mask`, on top of those that are `held`.
    pub fn send_modifiers(&self, mask: i64, is_down: bool, held: i64) -> Vec<Ack> {
        let keys = MODIFIERS.iter().filter_map(|name| Key::modifier(name).ok());
        let mut down = if is_down { 0 } else { mask };
        keys.filter_map(|key| {
            let bit = modifier_mask(std::slice::from_ref(&key)) & mask;
            down ^= bit;
            (bit != 0).then(|| self.send_key(&key, is_down, held | down))
        })
        .collect()
    }

    pub async fn insert_text(&self, text: impl Into<String>) -> CdpResult<()> {
        let reply: Ack = self.send(input::InsertTextParams::new(text));
        reply.await.map(drop)
    }

    /// Reports native drags to us. Otherwise the desktop takes them, and we cannot steer them.
    pub fn intercept_drags(&self, is_on: bool) -> Ack {
        self.send(input::SetInterceptDragsParams::new(is_on))
    }

    pub fn send_drag(&self, phase: DragPhase, Point { x, y }: Point, mut data: DragData) -> Ack {
        // The generated type leaves out an empty list, and the browser refuses data without one.
        if data.items.is_empty() {
            data.items.push(DragDataItem::new("application/x-empty", ""));
        }
        let kind = match phase {
            DragPhase::Enter => DispatchDragEventType::DragEnter,
            DragPhase::Over => DispatchDragEventType::DragOver,
            DragPhase::Drop => DispatchDragEventType::Drop,
        };
        self.send(input::DispatchDragEventParams::new(kind, x, y, data))
    }
}

#[cfg(test)]
mod tests {
    use refrain_language::key::Chord;

    use super::*;

    #[test]
    fn editing_shortcuts_carry_their_command_only_on_macos() {
        for (chord, command) in [
            ("Meta+a", Some("selectAll")),
            ("Meta+C", Some("copy")),
            ("Meta+KeyV", Some("paste")),
            ("Meta+x", Some("cut")),
            ("Meta+z", Some("undo")),
            ("Shift+Meta+z", Some("redo")),
            ("Shift+Meta+a", None),
            ("Alt+Meta+c", None),
            ("Control+a", None),
            ("a", None),
        ] {
            let Chord { modifiers, key } = chord.parse().unwrap();
            let on = |is_macos| editing_command(&key, modifier_mask(&modifiers), is_macos);
            assert_eq!([on(true), on(false)], [command, None], "{chord}");
        }
    }
}
