//! Commands that change the screen and the preferences that pages are shown.

use refrain_language::{Action, Operation, Result};
use serde::{Deserialize, Serialize};

use crate::browse::session::Turn;

#[derive(clap::Subcommand, Serialize, Deserialize)]
#[serde(tag = "command", rename_all = "kebab-case")]
pub enum Command {
    /// Set the size of the tab's page, in pixels
    Resize {
        #[arg(value_parser = clap::value_parser!(u32).range(1..=10_000))]
        width: u32,
        #[arg(value_parser = clap::value_parser!(u32).range(1..=10_000))]
        height: u32,
    },
    /// Prefer light or dark colours
    SetColorScheme {
        #[arg(value_parser = ["light", "dark", "no-preference"])]
        scheme: String,
    },
    /// Prefer less motion
    SetReducedMotion {
        #[arg(value_parser = ["reduce", "no-preference"])]
        motion: String,
    },
    /// Force the system's colours
    SetForcedColors {
        #[arg(value_parser = ["active", "none"])]
        colors: String,
    },
    /// Prefer more contrast
    SetContrast {
        #[arg(value_parser = ["more", "less", "no-preference"])]
        contrast: String,
    },
    /// Use the styles for a screen or for print
    SetMedia {
        #[arg(value_parser = ["screen", "print"])]
        media: String,
    },
    /// Undo `set-color-scheme`
    ClearColorScheme,
    /// Undo `set-reduced-motion`
    ClearReducedMotion,
    /// Undo `set-forced-colors`
    ClearForcedColors,
    /// Undo `set-contrast`
    ClearContrast,
    /// Undo `set-media`
    ClearMedia,
}

impl Command {
    pub async fn perform(&self, turn: &mut Turn<'_>) -> Result<()> {
        let (feature, value) = match self {
            Self::Resize { width, height } => {
                return turn.act(Action::Resize { width: *width, height: *height }).await.map(drop);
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
        turn.operate(Operation::Emulate { feature: feature.into(), value: value.cloned() })
            .await
            .map(drop)
    }
}
