//! The harness for end-to-end tests and benchmarks. It panics on whatever goes wrong.
//!
//! | to | use |
//! |---|---|
//! | run a few steps on one page | [`Case`], and [`on_both_browsers!`] |
//! | serve pages, and see what was received | [`Site`], [`Reply`], [`Fault`] |
//! | serve a WebSocket | [`SocketServer`] |
//! | run any command | [`Refrain`], [`Running`], [`Outcome`] |
//! | drive a browser session | [`Case::open`], [`Case::ok`], [`Case::sh`] |
//! | be an agent, or the person at the dashboard | [`mcp`] |
//! | compare with another tool | [`peers`] |
//! | answer a prompt | [`Refrain::in_terminal`] |
//! | work in a visible window | [`Desktop`] |
//! | run a script, or a whole flow | [`Case::run_script`], [`Case::run_yaml`] |
//! | run a macro written in WAT | [`Case::run_guest`] |
//! | start a real application | [`real`] |
//!
//! ```no_run
//! let case = refrain_tests::Case::new(r#"<button onclick="send('/pay')">Pay</button>"#);
//! case.run_with(&[r#"click: button "Pay", gate: pay, writes: [POST /pay]"#], &["--yes"]).succeeds();
//! case.saw(&["POST /pay"]);
//! ```

mod case;
mod desktop;
mod guest;
pub mod mcp;
pub mod peers;
pub mod real;
mod runner;
mod script;
mod shell;
mod site;
mod soak;
mod socket;
mod support;
mod terminal;

pub use case::Case;
pub use desktop::{Desktop, Point};
pub use runner::{Browser, Outcome, Refrain, Running, binary, files_under, id_of};
pub use shell::ref_in;
pub use site::{Fault, Protocol, Reply, Request, Site};
pub use soak::{SoakReport, Victim, soak};
pub use socket::SocketServer;
pub use support::{Process, checkout, output_of, program, recording, wait_for, wait_until};
pub use terminal::Terminal;
