//! Executes the commands that change the screen and the preferences that pages see.

use refrain_language::{Action, Operation, Result};

use crate::session::command::EmulationCommand;
use crate::session::context::CommandContext;

impl EmulationCommand {
    pub(super) async fn execute(&self, cx: &mut CommandContext<'_>) -> Result<()> {
        let (feature, value) = match self {
            Self::Resize { width, height } => {
                return cx.act(Action::Resize { width: *width, height: *height }).await.map(drop);
            }
            Self::SetColorScheme { scheme } => ("prefers-color-scheme", Some(scheme)),
            Self::SetReducedMotion { motion } => ("prefers-reduced-motion", Some(motion)),
            Self::SetForcedColors { colors } => ("forced-colors", Some(colors)),
            Self::SetContrast { contrast } => ("prefers-contrast", Some(contrast)),
            Self::SetMedia { media } => ("media", Some(media)),
            Self::ClearColorScheme => ("prefers-color-scheme", None),
            Self::ClearReducedMotion => ("prefers-reduced-motion", None),
            Self::ClearForcedColors => ("forced-colors", None),
            Self::ClearContrast => ("prefers-contrast", None),
            Self::ClearMedia => ("media", None),
        };
        cx.operate(Operation::Emulate { feature: feature.into(), value: value.cloned() })
            .await
            .map(drop)
    }
}
