//! Commands that press one key or move the mouse, without naming an element.

use serde::{Deserialize, Serialize};

pub(super) const BUTTONS: [&str; 3] = ["left", "right", "middle"];
pub(super) const MAX_PIXELS: f64 = 1e7;

#[derive(clap::Subcommand, Serialize, Deserialize)]
#[serde(tag = "command", rename_all = "kebab-case")]
#[non_exhaustive]
pub enum RawInputCommand {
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

fn pixels(text: &str) -> Result<f64, &'static str> {
    text.parse()
        .ok()
        .filter(|pixels: &f64| pixels.abs() <= MAX_PIXELS)
        .ok_or("write a number of pixels")
}
