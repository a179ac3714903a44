//! Commands that act on an element, or answer the dialog that it opened.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::raw_input::BUTTONS;

#[derive(clap::Subcommand, Serialize, Deserialize)]
#[serde(tag = "command", rename_all = "kebab-case")]
#[non_exhaustive]
pub enum InputCommand {
    /// Click an element
    Click(Click),
    /// Double-click an element
    Dblclick(Click),
    /// Replace the text of a field
    Fill {
        #[arg(help = TARGET)]
        target: String,
        #[command(flatten)]
        #[serde(flatten)]
        entry: TextEntry,
    },
    /// Type key by key, wherever the focus is
    Type(TextEntry),
    /// Press a key, such as `Enter` or `Control+a`
    Press { key: String },
    /// Move the mouse onto an element
    Hover {
        #[arg(help = TARGET)]
        target: String,
    },
    /// Choose options of a list, by their labels or values
    Select {
        #[arg(help = TARGET)]
        target: String,
        #[arg(required = true, allow_negative_numbers = true)]
        values: Vec<String>,
    },
    /// Tick a checkbox or a radio button
    Check {
        #[arg(help = TARGET)]
        target: String,
    },
    /// Clear a checkbox
    Uncheck {
        #[arg(help = TARGET)]
        target: String,
    },
    /// Drag one element onto another
    Drag {
        #[arg(help = TARGET)]
        target: String,
        /// Where it is dropped
        end: String,
    },
    /// Drop files or data onto an element
    Drop {
        #[arg(help = TARGET)]
        target: String,
        /// A file to drop (repeatable)
        #[arg(long, value_name = "FILE", required_unless_present = "data")]
        path: Vec<PathBuf>,
        /// Data to drop, as in `text/plain=hello` (repeatable)
        #[arg(long, value_name = "TYPE=VALUE")]
        data: Vec<String>,
    },
    /// Give files to the open file chooser, or with none cancel it
    Upload { files: Vec<PathBuf> },
    /// Accept the open dialog
    DialogAccept {
        /// The answer to a prompt
        #[arg(allow_negative_numbers = true)]
        prompt: Option<String>,
    },
    /// Dismiss the open dialog
    DialogDismiss,
}

pub(super) const TARGET: &str = "A ref such as `e3`, CSS, `text=…`, `label=…`, `role=…`, `xpath=…`, a locator, or `button \"Save\"`";

#[derive(clap::Args, Serialize, Deserialize)]
pub struct Click {
    #[arg(help = TARGET)]
    pub target: String,
    #[arg(value_parser = BUTTONS)]
    pub button: Option<String>,
    /// A key to hold (repeatable)
    #[arg(long, value_name = "KEY", value_delimiter = ',', value_parser = ["Alt", "Control", "ControlOrMeta", "Meta", "Shift"], ignore_case = true)]
    pub modifiers: Vec<String>,
}

#[derive(clap::Args, Serialize, Deserialize)]
pub struct TextEntry {
    #[arg(allow_hyphen_values = true, value_parser = no_option, required_unless_present_any = ["stdin", "secret"])]
    pub text: Option<String>,
    /// Take the text from standard input, less its last line break
    #[arg(long, conflicts_with_all = ["text", "secret"])]
    pub stdin: bool,
    /// Enter the secret of this name, which is then masked wherever it shows
    #[arg(long, value_name = "NAME", conflicts_with = "text")]
    pub secret: Option<String>,
    /// Let the secret go into a field that is no password or one-time-code field
    #[arg(long, requires = "secret")]
    pub any_field: bool,
    /// Press Enter afterwards
    #[arg(long)]
    pub submit: bool,
}

/// A text may start with a dash, but a misspelt option must not be typed into the page.
fn no_option(text: &str) -> Result<String, &'static str> {
    match text.strip_prefix("--") {
        Some(rest) if rest.starts_with(char::is_alphabetic) && !rest.contains(' ') => {
            Err("there is no such option; to enter that very text, use --stdin")
        }
        _ => Ok(text.to_owned()),
    }
}

impl InputCommand {
    pub(crate) fn entry(&self) -> Option<&TextEntry> {
        if let Self::Fill { entry, .. } | Self::Type(entry) = self { Some(entry) } else { None }
    }
}
