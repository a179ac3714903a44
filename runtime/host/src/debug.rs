//! Pauses a run at a failure or at a chosen step, and lends its page to a person or an agent.
//!
//! During a [`Pause`] the page is a session with a gate of its own, which asks about every write
//! and journals it with the run. A [`Debugger`] then says how the run goes on. After a patch, the
//! new component is brought to the same place from the replies that the old one got.

// Imports point one way: flow_file, mend, recorded, catch_up, pause, switch, handler, window.
mod catch_up;
mod flow_file;
mod handler;
mod mend;
mod pause;
mod recorded;
mod switch;
mod window;

use std::sync::Arc;

use async_trait::async_trait;
pub use flow_file::FlowFile;
pub(crate) use handler::execute;
pub(crate) use pause::{Decision, Pause, PausedStep};
use refrain_language::{Error, Result};
pub(crate) use switch::Switch;

use crate::session::HandOver;
use crate::{Approver, Writes};

/// Has a run pause. See [`RunOptions::debug`](crate::RunOptions::debug).
#[derive(Clone)]
pub struct DebugOptions {
    /// The flow that patches are written into. Without one, a step can only be repeated or skipped.
    pub flow: Option<FlowFile>,
    /// The numbers of the steps to pause before.
    pub pause_at: Vec<u32>,
    debugger: Arc<dyn Debugger>,
    /// Asked about the writes that are made during a pause.
    approver: Arc<dyn Approver>,
    writes: Writes,
    /// A person mends their own flow. Anyone else's patch is put to a person, and may add no right.
    is_for_person: bool,
    hides_questions: bool,
}

#[async_trait]
pub(crate) trait Debugger: Send + Sync {
    /// Gives the pause back, unless its page is gone.
    async fn decide(&self, pause: Pause) -> Option<(Pause, Decision)>;
}

impl DebugOptions {
    /// A person decides with a bar in the browser's window, which must be a visible one.
    pub fn in_window(approver: Arc<dyn Approver>) -> Self {
        Self {
            flow: None,
            pause_at: Vec::new(),
            debugger: Arc::new(window::Window),
            approver,
            writes: Writes::Ask,
            is_for_person: true,
            hides_questions: false,
        }
    }

    /// The page becomes a session, whose `continue` command decides.
    pub fn handing_over(hand_over: Arc<HandOver>, approver: Arc<dyn Approver>) -> Self {
        let rules = &hand_over.settings().rules;
        Self {
            writes: if rules.writes == Writes::Deny { Writes::Deny } else { Writes::Ask },
            hides_questions: rules.is_for_agent,
            is_for_person: false,
            debugger: hand_over,
            ..Self::in_window(approver)
        }
    }

    /// Refuses a pause that would never come.
    pub(crate) fn check(&self) -> Result<()> {
        let Some(file) = &self.flow else { return Ok(()) };
        let flow = file.flow()?;
        let is_action = |number: u32| !flow.actions_from(number).is_empty();
        match self.pause_at.iter().find(|number| !is_action(**number)) {
            None => Ok(()),
            Some(number) => Err(Error::input(format!("the flow has no action as step {number}"))
                .hint("Give the number that a run prints before the step.")),
        }
    }
}
