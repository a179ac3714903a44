//! A command in the background.

use std::path::PathBuf;

use rustix::process::Signal;
use serde_json::Value;

use super::{Outcome, Refrain, id_of};
use crate::{Process, wait_for, wait_until};

/// Dropping it terminates the command.
pub struct Running<'a> {
    refrain: &'a Refrain,
    arguments: Vec<String>,
    process: Process,
    output: PathBuf,
    asked: Vec<Value>,
}

impl<'a> Running<'a> {
    pub(super) fn new(
        refrain: &'a Refrain,
        arguments: &[&str],
        process: Process,
        output: PathBuf,
    ) -> Self {
        let arguments = arguments.iter().map(ToString::to_string).collect();
        Self { refrain, arguments, process, output, asked: Vec::new() }
    }

    #[track_caller]
    pub fn wait(mut self) -> Outcome {
        let status = wait_for("refrain to end", || self.process.0.try_wait().unwrap());
        let outcome = Outcome::read(status.code(), &self.output);
        self.refrain.check_replay(&self.arguments, &outcome);
        outcome
    }

    pub fn has_ended(&mut self) -> bool {
        self.process.has_ended()
    }

    pub fn signal(&mut self, signal: Signal) {
        self.process.signal(signal);
    }

    /// Sends SIGINT, and waits.
    #[track_caller]
    pub fn interrupt(mut self) -> Outcome {
        self.process.signal(Signal::INT);
        self.wait()
    }

    /// Sends SIGKILL, and waits. The browser may live a moment longer.
    #[track_caller]
    pub fn kill(mut self) -> Outcome {
        self.process.signal(Signal::KILL);
        self.wait()
    }

    /// Waits until its stdout or stderr has this text.
    #[track_caller]
    pub fn wait_for_text(&mut self, text: &str) {
        wait_until(&format!("refrain to print {text:?}"), || {
            let had_ended = self.process.has_ended();
            let Outcome { stdout, stderr, .. } = Outcome::read(None, &self.output);
            let is_there = stdout.contains(text) || stderr.contains(text);
            assert!(is_there || !had_ended, "refrain ended and never printed {text:?}");
            is_there
        });
    }

    /// Waits for the object that a server prints once it listens.
    #[track_caller]
    pub fn first_json(&mut self) -> Value {
        self.wait_for_text("}\n");
        Outcome::read(None, &self.output).json()
    }

    /// Under `--wait`, waits for a question that this has not returned before.
    #[track_caller]
    pub fn question(&mut self) -> Value {
        let question = wait_for("a question", || {
            assert!(!self.process.has_ended(), "the run ended and did not ask");
            self.refrain
                .approvals()
                .into_iter()
                .find(|question| !self.asked.contains(&question["id"]))
        });
        self.asked.push(question["id"].clone());
        question
    }

    /// Approves the next question, and returns it.
    #[track_caller]
    pub fn approve(&mut self) -> Value {
        self.decide("approve")
    }

    /// Denies the next question, and returns it.
    #[track_caller]
    pub fn deny(&mut self) -> Value {
        self.decide("deny")
    }

    #[track_caller]
    fn decide(&mut self, command: &str) -> Value {
        let question = self.question();
        self.refrain.call(&[command, &id_of(&question["id"])]).succeeds();
        question
    }
}
