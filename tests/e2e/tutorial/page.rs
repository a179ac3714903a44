//! Reads the tutorial. Each line of an `sh` block is a command, and other blocks are its output.

use std::collections::VecDeque;

use refrain_tests::{Refrain, checkout};
use regex::Regex;

pub struct Page(VecDeque<Step>);

pub struct Step {
    pub command: String,
    shown: String,
}

impl Page {
    pub fn read() -> Self {
        let text = std::fs::read_to_string(checkout().join("docs/tutorial.md")).unwrap();
        let mut steps = VecDeque::new();
        for block in text.split("```").skip(1).step_by(2) {
            match block.split_once('\n').unwrap() {
                ("sh", commands) => steps.extend(
                    commands
                        .lines()
                        .map(|line| Step { command: line.into(), shown: String::new() }),
                ),
                (_, output) => steps.back_mut().unwrap().shown += output,
            }
        }
        Self(steps)
    }

    /// Takes the next command, which must begin with these words.
    #[track_caller]
    pub fn next(&mut self, words: &str) -> Step {
        let step = self.0.pop_front().expect("the page has no more commands");
        assert!(step.command.starts_with(words), "`{}` is not `{words}`", step.command);
        step
    }

    pub fn replace(&mut self, from: &str, to: &str) {
        self.0 = self.0.drain(..).map(|step| step.with(from, to)).collect();
    }

    #[track_caller]
    pub fn assert_finished(&self) {
        assert_eq!(self.0.front().map(|step| &step.command), None, "a command was not tried");
    }
}

impl Step {
    pub fn with(self, from: &str, to: &str) -> Self {
        Self { command: self.command.replace(from, to), shown: self.shown.replace(from, to) }
    }

    pub fn arguments(&self) -> Vec<&str> {
        self.command.split(' ').skip(1).collect()
    }

    #[track_caller]
    pub fn succeeds(&self, refrain: &Refrain) {
        let outcome = refrain.call(&self.arguments()).succeeds();
        self.shows(&(outcome.stderr + &outcome.stdout));
    }

    /// Asserts that the output has the page's lines in order, apart from ids and times.
    /// A line that ends with `…` is only the start of one.
    #[track_caller]
    pub fn shows(&self, output: &str) {
        let varying = Regex::new(r"\b[a-z0-9]{10}\b|\d{4}-\d\d-\d\d(T[\d:]+Z)?").unwrap();
        let mut lines = output.lines().map(|line| varying.replace_all(line.trim_end(), "*"));
        for shown in self.shown.lines().filter(|line| !matches!(line.trim(), "" | "…")) {
            let wanted = varying.replace_all(shown, "*");
            let is_there = lines.any(|line| match wanted.strip_suffix('…') {
                Some(start) => line.starts_with(start),
                None => line == wanted,
            });
            assert!(is_there, "`{}` did not print `{shown}` in order:\n{output}", self.command);
        }
    }
}
