//! Browser commands, written as they are in a shell.

use std::io::Write;
use std::process::Stdio;

use crate::{Case, Outcome, Refrain, binary, id_of};

impl Refrain {
    /// `refrain LINE`, with a shell's quotes.
    #[track_caller]
    pub fn sh(&self, line: &str) -> Outcome {
        let words = shlex::split(line).expect("a quote is never closed");
        self.call(&words.iter().map(String::as_str).collect::<Vec<_>>())
    }

    /// Lines that must each succeed. Returns what the last one printed.
    #[track_caller]
    pub fn ok(&self, lines: &str) -> String {
        let lines = lines.lines().map(str::trim).filter(|line| !line.is_empty());
        let outcomes: Vec<_> = lines.map(|line| self.sh(line).succeeds()).collect();
        outcomes.last().unwrap().stdout.trim_end().to_owned()
    }

    /// A line that must succeed, with this on its standard input.
    #[track_caller]
    pub fn pipe(&self, input: &str, line: &str) {
        let mut command = self.command(binary());
        let mut child =
            command.args(shlex::split(line).unwrap()).stdin(Stdio::piped()).spawn().unwrap();
        child.stdin.take().unwrap().write_all(input.as_bytes()).unwrap();
        assert!(child.wait().unwrap().success(), "{line} failed");
    }

    /// The ref on the one line of a new snapshot that holds this text.
    #[track_caller]
    pub fn ref_of(&self, text: &str) -> String {
        ref_in(&self.ok("--raw snapshot"), text)
    }

    /// The id of the one question that is open.
    #[track_caller]
    pub fn only_question(&self) -> String {
        let [question] = &self.approvals()[..] else { panic!("there is not exactly one question") };
        id_of(&question["id"])
    }
}

/// The ref on the one line of a snapshot that holds this text.
#[track_caller]
pub fn ref_in(snapshot: &str, text: &str) -> String {
    let lines: Vec<_> =
        snapshot.lines().filter(|line| line.contains(text) && line.contains("[ref=")).collect();
    let [line] = lines[..] else { panic!("{} lines hold {text:?} in:\n{snapshot}", lines.len()) };
    line.split("[ref=").nth(1).unwrap().split(']').next().unwrap().to_owned()
}

impl Case {
    /// Opens the page in a browser session.
    #[track_caller]
    pub fn open(self, options: &str) -> Self {
        self.ok(&format!("open {{base}}/ {options}"));
        self
    }

    /// [`Refrain::sh`], with `{base}` and `{other}` filled in.
    #[track_caller]
    pub fn sh(&self, line: &str) -> Outcome {
        self.refrain.sh(&self.site.fill_in(line))
    }

    /// [`Refrain::ok`], with `{base}` and `{other}` filled in.
    #[track_caller]
    pub fn ok(&self, lines: &str) -> String {
        self.refrain.ok(&self.site.fill_in(lines))
    }

    /// Closes the sessions, and then checks [`Site::saw`](crate::Site::saw).
    #[track_caller]
    pub fn closes_having_seen(&self, expected: &[&str]) {
        self.ok("close-all");
        self.saw(expected);
    }
}
