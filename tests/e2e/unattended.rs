//! Runs that no one starts: `--once`, notifications, links and schedules.

mod notifications;
mod once;
pub mod schedule;

use refrain_tests::Case;

const SHOP: &str = r#"<button onclick="send('/pay')">Pay</button>"#;
const PAY: &str = r#"click: button "Pay", gate: pay, writes: [POST /pay]"#;

fn configure(case: &Case, text: &str) {
    std::fs::write(case.refrain.home().join("config.toml"), text).unwrap();
}
