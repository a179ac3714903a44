//! Commands that change the screen and the preferences that pages see.

use serde::{Deserialize, Serialize};

pub(super) const SIZES: std::ops::RangeInclusive<i64> = 1..=10_000;

#[derive(clap::Subcommand, Serialize, Deserialize)]
#[serde(tag = "command", rename_all = "kebab-case")]
#[non_exhaustive]
pub enum EmulationCommand {
    /// Set the size of the tab's page, in pixels
    Resize {
        #[arg(value_parser = clap::value_parser!(u32).range(SIZES))]
        width: u32,
        #[arg(value_parser = clap::value_parser!(u32).range(SIZES))]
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
