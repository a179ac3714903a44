//! Commands that wait, check, run scripts, make locators, record and trace.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::input::TARGET;

#[derive(clap::Subcommand, Serialize, Deserialize)]
#[serde(tag = "command", rename_all = "kebab-case")]
#[non_exhaustive]
pub enum ToolCommand {
    /// Wait for an element, a text, an address or a time; with none, for held writes and a quiet page
    Wait(Condition),
    /// Fail unless an element, a text or an address is there
    Expect(Condition),
    /// Evaluate JavaScript in the page, and call it if it is a function
    Eval {
        /// As in `document.title`, or `element => element.id` with a target
        #[arg(allow_negative_numbers = true)]
        func: String,
        #[arg(help = TARGET)]
        target: Option<String>,
        /// Save the result there
        #[arg(long)]
        filename: Option<PathBuf>,
    },
    /// Run a function in the sandbox, with the `page` of a JavaScript macro
    RunCode {
        /// As in `async page => page.title()`
        #[arg(required_unless_present = "filename", conflicts_with = "filename")]
        code: Option<String>,
        /// Take the function from this file
        #[arg(long)]
        filename: Option<PathBuf>,
    },
    /// Print a locator that finds an element alone
    GenerateLocator {
        #[arg(help = TARGET)]
        target: String,
    },
    /// Draw a box over an element
    Highlight {
        #[arg(help = TARGET, required_unless_present = "hide")]
        target: Option<String>,
        /// Remove its box or, with no target, every one
        #[arg(long)]
        hide: bool,
        /// More CSS for the box
        #[arg(long, value_name = "CSS")]
        style: Option<String>,
    },
    /// Begin to record the commands, and what a person does in the window
    RecordingStart,
    /// End the recording, and save it as a flow with gates
    RecordingStop {
        /// Where to save the flow [default: print it]
        #[arg(short, long, value_name = "FLOW")]
        output: Option<PathBuf>,
        #[command(flatten)]
        #[serde(flatten)]
        options: RecordingOptions,
        /// Replace the file if it exists
        #[arg(long)]
        force: bool,
    },
    /// Begin a trace for Playwright's viewer: steps, pictures, DOM, console and requests
    TracingStart,
    /// End the trace, and save it
    TracingStop {
        /// A .zip file [default: in .refrain/]
        #[arg(long)]
        filename: Option<PathBuf>,
    },
    /// Carry on a run that `run --keep-open` has paused, and patch its flow
    Continue(ContinueArguments),
}

#[derive(clap::Args, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct ContinueArguments {
    /// Give the paused step this element, which the run then acts on
    #[arg(long, group = "how")]
    pub target: Option<String>,
    /// Put what you have done since the pause, or since `recording-start`, into the flow
    #[arg(long, group = "how")]
    pub recorded: bool,
    /// How many of the flow's steps that replaces [default: the missing one, and any whose write you sent]
    #[arg(long, value_name = "COUNT", requires = "recorded")]
    pub replace: Option<usize>,
    /// Go on after the step, which you have done by hand, and leave the flow as it is
    #[arg(long, group = "how")]
    pub skip: bool,
}

#[derive(clap::Args, Default, Serialize, Deserialize)]
pub struct Condition {
    /// An element, as for `click`, or a time such as `500` or `2s`
    #[arg(group = "what")]
    pub target: Option<String>,
    /// A part of the page's text
    #[arg(long, group = "what")]
    pub text: Option<String>,
    /// A pattern for the address, as in `/orders/*`
    #[arg(long, group = "what", conflicts_with = "gone")]
    pub url: Option<String>,
    /// Until the element or the text is not there
    #[arg(long, requires = "what")]
    pub gone: bool,
}

/// What becomes of a recording, whether it was made in a window or by commands.
#[derive(clap::Args, Default, Serialize, Deserialize)]
pub struct RecordingOptions {
    /// Name the parameter for a value that is typed, chosen or clicked, or is a part of one
    #[arg(short = 'p', long = "param", value_name = "NAME=VALUE")]
    #[serde(default)]
    pub params: Vec<String>,
    /// Let a run go without this parameter, and leave out the step that enters it
    #[arg(long, value_name = "NAME")]
    #[serde(default)]
    pub optional: Vec<String>,
    /// Do not replay the flow against the responses just seen
    #[arg(long)]
    #[serde(default)]
    pub no_rehearsal: bool,
}
