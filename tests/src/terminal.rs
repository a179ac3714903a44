//! A real terminal, for prompts.

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use crate::{Outcome, Refrain, binary, output_of, program, wait_for, wait_until};

/// A command in a tmux server of its own, which ends when this is dropped.
pub struct Terminal<'a> {
    refrain: &'a Refrain,
    arguments: Vec<String>,
    output: PathBuf,
}

/// Saves the exit status, even after Ctrl-C, and keeps the pane open so that it can be read.
const WRAPPER: &str = r#"trap : INT; "$@"; echo $? >"$0"; echo; echo '[ended]'; exec cat"#;

impl Refrain {
    /// `refrain ARGUMENTS`, in a terminal.
    #[track_caller]
    pub fn in_terminal(&self, arguments: &[&str]) -> Terminal<'_> {
        let output = self.output_path(arguments);
        let terminal = Terminal {
            refrain: self,
            arguments: arguments.iter().map(ToString::to_string).collect(),
            output,
        };
        let mut tmux = terminal.tmux();
        tmux.args(["new-session", "-d", "-x", "200", "-y", "50", "sh", "-c", WRAPPER]);
        output_of(tmux.arg(terminal.output.with_extension("status")).arg(binary()).args(arguments));
        terminal
    }
}

impl Terminal<'_> {
    /// The screen, with all that has scrolled off it.
    #[track_caller]
    pub fn screen(&self) -> String {
        let screen = output_of(self.tmux().args(["capture-pane", "-p", "-J", "-S", "-"]));
        fs::write(self.output.with_extension("stdout"), screen.trim_end()).unwrap();
        screen
    }

    /// Waits until the screen has this text, and returns the screen.
    #[track_caller]
    pub fn wait_for(&self, text: &str) -> String {
        wait_for(&format!("the terminal to show {text:?}"), || {
            let screen = self.screen();
            assert!(
                screen.contains(text) || !screen.contains("[ended]"),
                "refrain ended and never showed {text:?}"
            );
            screen.contains(text).then_some(screen)
        })
    }

    /// Types this, then Enter.
    #[track_caller]
    pub fn type_line(&self, text: &str) {
        output_of(
            self.tmux()
                .args(["send-keys", "-H"])
                .args(text.bytes().map(|byte| format!("{byte:x}"))),
        );
        self.press("Enter");
    }

    /// Takes tmux's names for keys: `Enter`, `Down`, `Space`, `C-c`.
    #[track_caller]
    pub fn press(&self, key: &str) {
        output_of(self.tmux().args(["send-keys", key]));
    }

    #[track_caller]
    pub fn wait(self) -> Outcome {
        wait_until("refrain to end", || self.screen().contains("[ended]"));
        let status =
            fs::read_to_string(self.output.with_extension("status")).unwrap().trim().parse().ok();
        let outcome = Outcome::read(status, &self.output);
        self.refrain.check_replay(&self.arguments, &outcome);
        outcome
    }

    fn tmux(&self) -> Command {
        let mut tmux = self.refrain.command(program("tmux"));
        tmux.env_remove("TMUX")
            .args(["-u", "-f", "/dev/null", "-S"])
            .arg(self.output.with_extension("socket"));
        tmux
    }
}

impl Drop for Terminal<'_> {
    fn drop(&mut self) {
        self.tmux().arg("kill-server").output().ok();
    }
}
