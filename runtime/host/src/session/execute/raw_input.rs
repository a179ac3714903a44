//! Commands for one movement of a key or the mouse, with no element named.

use refrain_language::key::Key;
use refrain_language::operation::Button;
use refrain_language::{Operation, Result};
use serde::{Deserialize, Serialize};

use crate::browse::session::Turn;

pub const BUTTONS: [&str; 3] = ["left", "right", "middle"];

#[derive(clap::Subcommand, Serialize, Deserialize)]
#[serde(tag = "command", rename_all = "kebab-case")]
pub enum Command {
    /// Press a key, and keep it down
    Keydown { key: String },
    /// Let a key go
    Keyup { key: String },
    /// Move the mouse to a point of the window
    #[command(allow_negative_numbers = true)]
    Mousemove {
        #[arg(value_parser = pixels)]
        x: f64,
        #[arg(value_parser = pixels)]
        y: f64,
    },
    /// Press a button of the mouse, and keep it down
    Mousedown {
        #[arg(value_parser = BUTTONS)]
        button: Option<String>,
    },
    /// Let a button of the mouse go
    Mouseup {
        #[arg(value_parser = BUTTONS)]
        button: Option<String>,
    },
    /// Turn the mouse's wheel, by pixels
    #[command(allow_negative_numbers = true)]
    Mousewheel {
        #[arg(value_parser = pixels)]
        dx: f64,
        #[arg(value_parser = pixels)]
        dy: f64,
    },
}

impl Command {
    pub async fn perform(&self, turn: &mut Turn<'_>) -> Result<()> {
        let is_down = matches!(self, Self::Keydown { .. } | Self::Mousedown { .. });
        let operation = match self {
            Self::Keydown { key } | Self::Keyup { key } => {
                Operation::Key { key: own_key(key), is_down }
            }
            Self::Mousemove { x, y } => Operation::MouseMove { x: *x, y: *y },
            Self::Mousedown { button } | Self::Mouseup { button } => {
                Operation::MouseButton { button: button_named(button), is_down }
            }
            Self::Mousewheel { dx, dy } => Operation::Wheel { x: *dx, y: *dy },
        };
        turn.operate(operation).await.map(drop)
    }
}

pub fn button_named(name: &Option<String>) -> Button {
    match name.as_deref() {
        Some("right") => Button::Right,
        Some("middle") => Button::Middle,
        _ => Button::Left,
    }
}

/// Playwright also names a key by its code, and has one name for the platform's command key.
pub fn own_key(chord: &str) -> String {
    let own = |name: &str| {
        let name = name
            .strip_prefix("Numpad")
            .filter(|key| key.len() == 1 || *key == "Enter")
            .unwrap_or(name);
        let by_code = ('!'..='~').map(Key::typing).find(|key| key.code == name && !key.is_shifted);
        let unsided =
            name.strip_suffix("Left").or(name.strip_suffix("Right")).filter(|key| *key != "Arrow");
        match by_code {
            Some(key) => key.name,
            None if !name.eq_ignore_ascii_case("ControlOrMeta") => unsided.unwrap_or(name).into(),
            None => if cfg!(target_os = "macos") { "Meta" } else { "Control" }.into(),
        }
    };
    chord.split('+').map(own).collect::<Vec<_>>().join("+")
}

fn pixels(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|pixels: &f64| pixels.abs() <= 1e7).ok_or("write a number of pixels")
}
