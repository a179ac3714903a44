//! Takes pictures for `scripts/pictures`, if `TUTORIAL_PICTURES` names a folder.
//! Without that, it only passes input on.

use std::cell::RefCell;
use std::path::PathBuf;
use std::time::Duration;

use refrain_tests::mcp::Dashboard;
use refrain_tests::{Point, Process, binary, program, wait_until};
use serde_json::json;

use crate::record::person::Person;

/// The screen's top left corner, which the script crops to.
const FIT: [&str; 6] = ["windowmove", "0", "0", "windowsize", "800", "560"];

pub struct Camera<'a> {
    person: &'a Person,
    folder: Option<PathBuf>,
    /// A line for each frame: its name, its milliseconds and where the pointer is.
    frames: RefCell<Vec<String>>,
}

impl<'a> Camera<'a> {
    pub fn new(person: &'a Person) -> Self {
        let folder = std::env::var_os("TUTORIAL_PICTURES").map(PathBuf::from);
        Self { person, folder, frames: RefCell::default() }
    }

    pub fn fit_window(&self) {
        if self.folder.is_some() {
            self.person.sees("Buy");
            self.fit(" - Chromium");
            wait_until("the window to shrink", || self.person.sees("window").2 <= 800);
            self.person.desktop.move_to((400, 440));
            self.frame(700);
        }
    }

    pub fn click(&self, name: &str) -> &Person {
        if self.folder.is_some() {
            let (to, from) = (self.person.point_in(name, (50, 50)), self.pointer());
            self.frame(250);
            for percent in [20, 50, 80, 100] {
                let between = |from: i32, to: i32| from + (to - from) * percent / 100;
                self.person.desktop.move_to((between(from.0, to.0), between(from.1, to.1)));
                self.frame(if percent == 100 { 300 } else { 60 });
            }
        }
        self.person.click(name)
    }

    pub fn type_text(&self, text: &str) {
        for keys in text.as_bytes().chunks(2) {
            self.person.desktop.type_text(str::from_utf8(keys).unwrap());
            self.frame(80);
        }
    }

    /// Adds a frame to the film, to be shown for this long.
    pub fn frame(&self, milliseconds: u32) {
        let Some(folder) = &self.folder else { return };
        let (mut frames, (x, y)) = (self.frames.borrow_mut(), self.pointer());
        let name = format!("frame-{:03}", frames.len());
        self.photograph(&name);
        frames.push(format!("{name} {milliseconds} {x} {y}\n"));
        std::fs::write(folder.join("frames"), frames.concat()).unwrap();
    }

    pub fn photograph(&self, name: &str) {
        let Some(folder) = &self.folder else { return };
        // Nothing tells us when a window has been painted.
        std::thread::sleep(Duration::from_millis(200));
        self.person.desktop.screenshot(&folder.join(format!("{name}.png")));
    }

    /// The dashboard's question and a run's report, in the browser that has the dashboard open.
    pub fn photograph_pages(&self, dashboard: &Dashboard<'_>, report: &str) {
        let Some(folder) = &self.folder else { return };
        let [folder, report] = [json!(folder), json!(report)];
        dashboard.run(&format!(
            "await page.setViewportSize({{ width: 1000, height: 800 }});
            await page.locator('.question img[src]').evaluate(image => image.decode());
            await page.getByRole('button', {{ name: 'Approve', exact: true }}).click({{ trial: true }});
            await page.locator('.question').screenshot({{ path: {folder} + '/dashboard.png' }});
            await page.goto('about:blank');
            await page.setViewportSize({{ width: 800, height: 560 }});
            await page.setContent({report});
            await page.screenshot({{ path: {folder} + '/report.png', fullPage: true }});"
        ));
    }

    /// Types the command into a shell, films it up to its question, and says no.
    pub fn film_terminal(&self, command: &str) {
        if self.folder.is_none() {
            return;
        }
        let Person { refrain, desktop, .. } = self.person;
        let path = std::env::var("PATH").unwrap();
        let mut xterm = refrain.write("shell.log", "").command(program("xterm"));
        xterm.env("PATH", format!("{}:{path}", binary().parent().unwrap().display()));
        xterm.env("LC_ALL", "C.UTF-8");
        xterm.args([
            "-T",
            "Shell",
            "-fa",
            "DejaVu Sans Mono",
            "-fs",
            "10.5",
            "-b",
            "12",
            "-bw",
            "0",
        ]);
        xterm.args(["-bg", "#1d1d21", "-fg", "#e8e8e8"]);
        xterm.args(["-e", "script", "-qfc", "env PS1='$ ' sh", "shell.log"]);
        let _xterm = Process::start(&mut xterm);
        let wait_for_text =
            |text: &str| wait_until(text, || refrain.read("shell.log").contains(text));
        desktop.focus_window("^Shell$");
        self.fit("^Shell$");
        desktop.move_to((1000, 800));
        wait_for_text("\n$ ");
        self.frame(400);
        self.type_text(command);
        self.frame(500);
        desktop.press("Return");
        wait_for_text("Approve?");
        self.frame(5000);
        desktop.type_text("n\n");
        wait_for_text("E_DENIED");
    }

    fn fit(&self, title: &str) {
        let search = ["search", "--onlyvisible", "--name", title];
        self.person.desktop.xdotool(&[&search[..], &FIT].concat());
    }

    fn pointer(&self) -> Point {
        let location = self.person.desktop.xdotool(&["getmouselocation"]);
        let mut numbers = location.split([':', ' ']).filter_map(|word| word.parse().ok());
        (numbers.next().unwrap(), numbers.next().unwrap())
    }
}
