//! A screen with a real mouse and keyboard, for visible windows.

use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Command, Stdio};

use crate::{Process, output_of, program, wait_for};

/// Pixels from the screen's top left corner.
pub type Point = (i32, i32);

/// An Xvfb display of its own, 1280 by 900, with no window manager.
/// Give it to Refrain with `refrain.env("DISPLAY", desktop.display())`.
pub struct Desktop {
    display: String,
    _server: Process,
}

impl Desktop {
    pub fn start() -> Self {
        let mut xvfb = Command::new(program("Xvfb"));
        // It picks a free display, and prints the number once it is ready.
        xvfb.args([
            "-displayfd", "1", "-screen", "0", "1280x900x24", "-nolisten", "tcp", "-noreset",
        ]);
        let mut server = Process::start(xvfb.stdout(Stdio::piped()).stderr(Stdio::null()));
        let number = BufReader::new(server.0.stdout.take().unwrap())
            .lines()
            .next()
            .expect("Xvfb did not start");
        Self { display: format!(":{}", number.unwrap()), _server: server }
    }

    pub fn display(&self) -> &str {
        &self.display
    }

    /// Waits for a window whose title matches this regular expression, and gives it the keyboard,
    /// as a window manager would.
    #[track_caller]
    pub fn focus_window(&self, title: &str) {
        wait_for(&format!("a window named {title:?}"), || {
            let arguments = ["search", "--onlyvisible", "--name", title, "windowfocus"];
            self.command("xdotool").args(arguments).output().unwrap().status.success().then_some(())
        });
    }

    pub fn has_window(&self, title: &str) -> bool {
        let arguments = ["search", "--onlyvisible", "--name", title];
        self.command("xdotool").args(arguments).output().unwrap().status.success()
    }

    pub fn move_to(&self, (x, y): Point) {
        self.xdotool(&["mousemove", &x.to_string(), &y.to_string()]);
    }

    pub fn click(&self, point: Point) {
        self.move_to(point);
        self.xdotool(&["click", "1"]);
    }

    pub fn double_click(&self, point: Point) {
        self.move_to(point);
        self.xdotool(&["click", "--repeat", "2", "--delay", "40", "1"]);
    }

    pub fn right_click(&self, point: Point) {
        self.move_to(point);
        self.xdotool(&["click", "3"]);
    }

    /// Turns the wheel, down for a positive number.
    pub fn scroll(&self, point: Point, notches: i32) {
        self.move_to(point);
        let button = if notches > 0 { "5" } else { "4" };
        self.xdotool(&["click", "--repeat", &notches.abs().to_string(), "--delay", "20", button]);
    }

    /// Moves in steps and at human speed, since a native drag starts only after several moves.
    pub fn drag(&self, from: Point, to: Point) {
        const STEPS: i32 = 10;
        self.move_to(from);
        self.xdotool(&["mousedown", "1"]);
        for step in (1..=STEPS).chain([STEPS]) {
            self.move_to((
                from.0 + (to.0 - from.0) * step / STEPS,
                from.1 + (to.1 - from.1) * step / STEPS,
            ));
            self.xdotool(&["sleep", "0.03"]);
        }
        self.xdotool(&["mouseup", "1"]);
    }

    pub fn type_text(&self, text: &str) {
        self.xdotool(&["type", "--", text]);
    }

    /// xdotool maps a key that the layout lacks only for a moment, which a busy browser misses.
    pub fn use_dead_keys(&self) {
        output_of(self.command("setxkbmap").args(["us", "-variant", "intl"]));
    }

    /// Takes X's names for keys: `Return`, `Tab`, `ctrl+a`.
    pub fn press(&self, key: &str) {
        self.xdotool(&["key", key]);
    }

    /// Closes the current tab, and the window with its last one.
    pub fn close_window(&self) {
        self.press("ctrl+w");
    }

    /// Saves a PNG of the whole screen.
    pub fn screenshot(&self, path: &Path) {
        output_of(self.command("import").args(["-silent", "-window", "root"]).arg(path));
    }

    #[track_caller]
    pub fn xdotool(&self, arguments: &[&str]) -> String {
        output_of(self.command("xdotool").args(arguments))
    }

    fn command(&self, name: &str) -> Command {
        let mut command = Command::new(program(name));
        // xdotool reads text in the locale's encoding.
        command.env("DISPLAY", &self.display).env("LC_ALL", "C.UTF-8");
        command
    }
}
