//! Commands that show the page as an outline, as text or as a picture.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::input::TARGET;

#[derive(clap::Subcommand, Serialize, Deserialize)]
#[serde(tag = "command", rename_all = "kebab-case")]
#[non_exhaustive]
pub enum ReadingCommand {
    /// Show the page's roles and names, with the refs that other commands take
    Snapshot(SnapshotArguments),
    /// Show the lines of the snapshot that hold a text, in any case
    Find {
        #[arg(required_unless_present = "regex", conflicts_with = "regex")]
        text: Option<String>,
        /// A regular expression in place of the text, as in `ok|done` or `/ok/i`
        #[arg(long)]
        regex: Option<String>,
        /// Save the result there
        #[arg(long)]
        filename: Option<PathBuf>,
    },
    /// Show the page, or an element, as Markdown
    Markdown {
        #[arg(help = TARGET)]
        target: Option<String>,
        /// Save the result there
        #[arg(long)]
        filename: Option<PathBuf>,
    },
    /// Show an element's text, a field's value or a table's rows; a recording keeps it as an output
    Read {
        #[arg(help = TARGET)]
        target: String,
        /// text, value or table
        #[arg(long, default_value = "text", value_parser = ["text", "value", "table"], hide_possible_values = true)]
        what: String,
        /// The output's name [default: from the page]
        #[arg(long)]
        name: Option<String>,
    },
    /// Save a picture of the page or of an element
    Screenshot(ScreenshotArguments),
    /// Save the page as a PDF
    Pdf {
        #[arg(long)]
        filename: Option<PathBuf>,
    },
    /// List the console's messages since the page loaded
    Console {
        /// The least severe to show
        #[arg(default_value = "info", value_parser = ["error", "warning", "info", "debug"])]
        min_level: String,
        /// Forget them instead
        #[arg(long)]
        clear: bool,
    },
}

#[derive(clap::Args, Default, Serialize, Deserialize)]
pub struct SnapshotArguments {
    /// Only this element and what is in it
    pub target: Option<String>,
    /// Only this many levels below the first
    #[arg(long)]
    pub depth: Option<usize>,
    /// Only what takes input, as a flat list
    #[arg(short, long)]
    pub interactive: bool,
    /// Only what has changed since the last `snapshot` with the same options
    #[arg(long, alias = "diff")]
    pub changed: bool,
    /// Add each element's place in its frame, as [box=x,y,width,height]
    #[arg(long)]
    pub boxes: bool,
    /// Save it there
    #[arg(long)]
    pub filename: Option<PathBuf>,
}

#[derive(clap::Args, Default, Serialize, Deserialize)]
pub struct ScreenshotArguments {
    #[arg(help = TARGET)]
    pub target: Option<String>,
    #[arg(long)]
    pub filename: Option<PathBuf>,
    /// [default: by the file's name, or png]
    #[arg(long = "type", value_name = "FORMAT", value_parser = ["png", "jpeg", "webp"])]
    pub format: Option<String>,
    /// All of the page, and not only what is in view
    #[arg(long, conflicts_with = "target")]
    pub full_page: bool,
    /// In the device's pixels
    #[arg(long)]
    pub hires: bool,
    /// Draw the ref of all that takes input, and list those
    #[arg(long)]
    pub annotate: bool,
}
