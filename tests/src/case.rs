//! The short way to write a test: one page, and a flow that starts there.

use crate::{Browser, Outcome, Refrain, Running, Site};

pub struct Case {
    pub refrain: Refrain,
    pub site: Site,
    header: String,
}

impl Case {
    /// Serves this page at `/`, for the headless shell.
    pub fn new(html: &str) -> Self {
        Self::on(Browser::Shell, html)
    }

    pub fn on(browser: Browser, html: &str) -> Self {
        Self::of(browser, Site::start(), html)
    }

    pub fn of(browser: Browser, site: Site, html: &str) -> Self {
        site.page("/", html);
        Self { refrain: Refrain::on(browser), site, header: String::new() }
    }

    /// Adds a line to the flow's header.
    #[must_use]
    pub fn with(mut self, line: &str) -> Self {
        self.header += &format!("{line}\n");
        self
    }

    /// Writes `flow.yaml`: the header, `goto: /`, then these steps. Each is the inside of a YAML
    /// map, as in `click: button "Pay", gate: pay`. `{base}` and `{other}` are the site's origins.
    pub fn write_flow(&self, steps: &[&str]) -> &Self {
        let steps: String = steps.iter().map(|step| format!("  - {}\n", as_map(step))).collect();
        let flow = format!(
            "refrain: 1\nname: case\nbase: {{base}}\n{}steps:\n  - goto: /\n{steps}",
            self.header
        );
        self.refrain.write("flow.yaml", self.site.fill_in(&flow));
        self
    }

    #[track_caller]
    pub fn run(&self, steps: &[&str]) -> Outcome {
        self.run_with(steps, &[])
    }

    #[track_caller]
    pub fn run_with(&self, steps: &[&str], options: &[&str]) -> Outcome {
        self.spawn(steps, options).wait()
    }

    #[track_caller]
    pub fn spawn(&self, steps: &[&str], options: &[&str]) -> Running<'_> {
        self.write_flow(steps).refrain.spawn(&[&["run", "flow.yaml", "--json"], options].concat())
    }

    /// See [`Site::saw`].
    #[track_caller]
    pub fn saw(&self, expected: &[&str]) {
        self.site.saw(expected);
    }
}

/// Formats a step as a YAML map. A single key gets no braces, so that its value can hold `${name}`.
/// A step of several lines is written in block style.
fn as_map(step: &str) -> String {
    if step.contains('\n') {
        step.lines().map(str::trim).collect::<Vec<_>>().join("\n    ")
    } else if step.matches(": ").count() > 1 {
        format!("{{ {step} }}")
    } else {
        step.to_owned()
    }
}

/// Makes each function a module of two tests, `shell` and `full`, one for each Chromium binary.
#[macro_export]
macro_rules! on_both_browsers {
    ($($name:ident),* $(,)?) => {$(
        mod $name {
            #[test]
            fn shell() {
                super::$name($crate::Browser::Shell);
            }

            #[test]
            fn full() {
                super::$name($crate::Browser::Full);
            }
        }
    )*};
}
