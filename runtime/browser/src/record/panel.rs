//! The bar that the page scripts draw: its state, and what its buttons do.

use refrain_language::Action;
use serde::{Deserialize, Serialize};

use super::{Progress, Recorder};

const RECORDER_TOOLS: [Tool; 7] =
    [Tool::Undo, Tool::Pause, Tool::Check, Tool::Read, Tool::Table, Tool::Pages, Tool::Gate];

/// What a person's input to the page is taken for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub enum Mode {
    #[default]
    Record,
    /// It reaches the page, and is not recorded.
    Pause,
    /// In this and the rest, the next click only points at an element, which is recorded as a reading or a check.
    Check,
    Read,
    Table,
    Pick,
}

/// A button of the bar. `page/recorder/tools.js` has its label and its icon.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub enum Tool {
    Undo,
    Pause,
    Check,
    Read,
    Table,
    Pages,
    Gate,
    Run,
    Step,
    Skip,
    Pick,
    Record,
    Stop,
    Fewer,
    More,
    Keep,
    /// Also reported when an element has been picked.
    Done,
    /// Also reported when Esc ends the picking.
    Cancel,
}

/// The bar of a paused run. One without tools is not shown.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Bar {
    pub mode: Mode,
    pub tools: Vec<Tool>,
    /// Shown in place of the count of steps.
    pub caption: String,
    /// Shown above it, in lines.
    pub note: String,
}

#[derive(Clone, Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Panel {
    #[serde(flatten)]
    pub bar: Bar,
    /// It is the bar of a paused run, whose buttons are reported.
    pub is_debugger: bool,
    pub steps: usize,
    message: String,
    is_warning: bool,
    /// Pixels from the window's bottom right corner.
    pub corner: (i32, i32),
}

impl Default for Panel {
    fn default() -> Self {
        let (is_debugger, steps, message, is_warning) = Default::default();
        let bar = Bar { tools: RECORDER_TOOLS.into(), ..Bar::default() };
        Self { bar, is_debugger, steps, message, is_warning, corner: (16, 16) }
    }
}

impl Panel {
    pub fn is_paused(&self) -> bool {
        self.bar.mode == Mode::Pause
    }
}

impl Recorder<'_> {
    /// Of the recordings in a session, only that of a paused run's window has one.
    pub fn has_bar(&self) -> bool {
        self.panel.is_debugger
    }

    pub(super) fn use_tool(&mut self, tool: Tool) {
        match tool {
            Tool::Gate => self.mark_gate(),
            Tool::Pages => self.mark_pager(),
            Tool::Undo => self.undo(),
            // Only the first press is reported.
            _ => {
                let _ = self.presses.take().map(|presses| presses.send(tool));
            }
        }
    }

    pub(super) fn set_mode(&mut self, mode: Mode) {
        let was_paused = self.panel.is_paused();
        self.panel.bar.mode = mode;
        if was_paused != self.panel.is_paused() {
            self.show_steps(true);
            let notice = if was_paused { "Recording again." } else { "Paused." };
            (self.report)(Progress::Notice(notice.to_owned()));
        }
        self.update_panels("", false);
    }

    fn mark_pager(&mut self) {
        match self.notes.mark_pager(self.steps.latest_first()) {
            Ok(()) => {
                let text = "A replay will read every page of the table.";
                (self.report)(Progress::Notice(text.into()));
                self.update_panels(text, false);
            }
            Err(why) => self.warn(why),
        }
    }

    /// Takes back the last step, with the requests and the remarks that came of it.
    fn undo(&mut self) {
        self.show_steps(true);
        let Some(step) = self.steps.last().filter(|_| self.steps.len() > 1) else {
            return self.update_panels("There is no step to take back.", false);
        };
        if matches!(step.action, Action::SwitchTab { .. } | Action::CloseTab)
            || self.tabs.has_opened_since(self.steps.len())
        {
            return self.warn("A step that opens or changes a tab cannot be taken back.");
        }
        let (number, began) = (self.steps.len(), self.steps.take_back());
        self.notes.remarks.retain(|(at, _)| *at < began);
        self.observed.pages.retain(|(at, _)| *at < began);
        self.tabs.lose_pages_since(began);
        let has_written = self.forget_requests_since(began);
        self.close_steps(|_| true);
        let text = match has_written {
            true => format!("Step {number} is taken back. What it sent to the site is not."),
            false => format!("Step {number} is taken back. The page stays as it is."),
        };
        (self.report)(Progress::Notice(text.clone()));
        self.show_steps(true);
        self.update_panels(&text, has_written);
    }

    /// Says something in the terminal and on the page.
    pub(super) fn warn(&mut self, text: &str) {
        (self.report)(Progress::Notice(text.to_owned()));
        self.update_panels(text, true);
    }

    /// `message` goes only to the frames that draw the control.
    pub(super) fn update_panels(&self, message: &str, is_warning: bool) {
        for frame in self.context.state.lock().frames.values() {
            let message = if frame.parent.is_none() { message.to_owned() } else { String::new() };
            if let Some(world) = &frame.world {
                world.fire("showState", (Panel { message, is_warning, ..self.panel.clone() },));
            }
        }
    }
}
