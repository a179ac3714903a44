//! Nothing irreversible happens unapproved.
//!
//! A test runs on both Chromium binaries if the browser has a part in it: how a request is sent,
//! redirected or reported, or how a page takes input. The gate's own rules need only one.

mod approvals;
mod bodies;
mod disguises;
mod queries;
mod rules;
mod tickets;
mod undeclared;

const PAY_PAGE: &str = r#"<button onclick="send('/pay')">Pay</button>"#;
const PAY: &str = r#"click: button "Pay", gate: pay, writes: [POST /pay]"#;
const GO: &str = r#"click: button "Go""#;
const DONE: &str = r#"expect: text "Done""#;
/// Keeps a run alive until the gate ends it.
const LINGER: &str = r#"expect: text "Nowhere on the page", timeout: 30s"#;

/// A page with a "Go" button that runs this script.
fn go(script: &str) -> String {
    format!(r#"<button onclick="{script}">Go</button>"#)
}
