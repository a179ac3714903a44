//! Awkward pages: a step acts on the intended element, or not at all.

mod fields;
mod frames;
mod handlers;
mod parity;
mod pointer;
mod reading;
mod straying;
mod tables;
mod targets;
mod waiting;
mod widgets;
mod windows;

use refrain_tests::{Case, Outcome};

const GO: &str = r#"click: button "Go""#;

/// The steps succeed on this page, and the server sees just this.
#[track_caller]
fn does(page: &str, steps: &[&str], seen: &[&str]) {
    let case = Case::new(page);
    case.run(steps).succeeds();
    case.saw(seen);
}

/// The step fails on this page, and the server sees nothing.
#[track_caller]
fn refuses(page: &str, step: &str, code: &str) -> Outcome {
    let case = Case::new(page);
    let outcome = case.run(&[&format!("{step}, timeout: 2s")]);
    case.saw(&[]);
    outcome.fails(1, code)
}
