//! Executes the commands that press one key or move the mouse, without naming an element.

use refrain_language::{Operation, Result};

use super::arguments::{button_named, normalize_key};
use crate::session::command::RawInputCommand;
use crate::session::context::CommandContext;

impl RawInputCommand {
    pub(super) async fn execute(&self, cx: &mut CommandContext<'_>) -> Result<()> {
        let is_down = matches!(self, Self::Keydown { .. } | Self::Mousedown { .. });
        let operation = match self {
            Self::Keydown { key } | Self::Keyup { key } => {
                Operation::Key { key: normalize_key(key), is_down }
            }
            Self::Mousemove { x, y } => Operation::MouseMove { x: *x, y: *y },
            Self::Mousedown { button } | Self::Mouseup { button } => {
                Operation::MouseButton { button: button_named(button), is_down }
            }
            Self::Mousewheel { dx, dy } => Operation::Wheel { x: *dx, y: *dy },
        };
        cx.operate(operation).await.map(drop)
    }
}
