//! Where in its source a running macro is, and each macro that it has called.
//!
//! None of this is journalled or shown to the guest, so a moved line never changes a replay.

use std::sync::Arc;

use parking_lot::Mutex;
use refrain_language::{Code, Error, shorten};

const MAX_PLACE: usize = 200;

/// One macro of a chain of calls.
#[derive(Clone, Debug, Default)]
pub(crate) struct Frame {
    /// As its caller's manifest lists it. It is empty for the run's own macro.
    pub name: String,
    /// The step of a flow.
    pub step: Option<u32>,
    /// The place in a program, such as `orders.ts:12`.
    pub place: Option<String>,
    /// The macro has put `place` into its error's message itself.
    pub is_in_message: bool,
}

#[derive(Clone, Default)]
pub(crate) struct Trail(Arc<Mutex<State>>);

#[derive(Default)]
struct State {
    /// The outermost comes first. A callee that failed stays until its caller goes on.
    frames: Vec<Frame>,
    /// The code of the failure that came out of the guest, and not from the host.
    failure: Option<Code>,
}

impl Trail {
    pub(super) fn enter(&self, depth: usize, name: &str) {
        let mut state = self.0.lock();
        state.frames.truncate(depth);
        state.frames.push(Frame { name: name.into(), ..Frame::default() });
        state.failure = None;
    }

    /// The macro at this depth goes on, so whatever it has called is over.
    pub(super) fn return_to(&self, depth: usize) {
        self.0.lock().frames.truncate(depth + 1);
    }

    pub(super) fn reach_step(&self, depth: usize, step: u32) {
        self.return_to(depth);
        self.change(depth, |frame| frame.step = Some(step));
    }

    pub(super) fn reach_place(&self, depth: usize, place: &str, is_in_message: bool) {
        self.change(depth, |frame| {
            (frame.place, frame.is_in_message) = (Some(shorten(place, MAX_PLACE)), is_in_message);
        });
    }

    fn change(&self, depth: usize, change: impl FnOnce(&mut Frame)) {
        if let Some(frame) = self.0.lock().frames.get_mut(depth) {
            change(frame);
        }
    }

    /// Goes back to where a failure was, after the steps that cleaned up.
    pub(super) fn restore(&self, frames: Vec<Frame>) {
        self.0.lock().frames = frames;
    }

    pub(super) fn fail(&self, error: &Error) {
        self.0.lock().failure = Some(error.code);
    }

    pub fn frames(&self) -> Vec<Frame> {
        self.0.lock().frames.clone()
    }

    pub fn has_failed_with(&self, error: &Error) -> bool {
        self.0.lock().failure == Some(error.code)
    }
}
