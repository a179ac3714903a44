//! Runs Refrain macros on many machines, through [Temporal](https://temporal.io).
//!
//! A [`Submitter`] starts one workflow for each row. That workflow keeps the row's ledger, and has a
//! [`Worker`] make an attempt at it. No write leaves a worker before the ledger holds its intent.
//! [`Server`] lists and answers the rows' questions and keeps scheduled jobs, from any machine.

mod admin;
mod attempt;
mod blob;
mod forwarding;
mod history;
mod job_spec;
mod ledger;
mod memo;
mod schedule;
mod server;
mod submitter;
mod worker;
mod workflow;

pub use server::Server;
pub use submitter::Submitter;
pub use worker::Worker;

fn sha256(bytes: &[u8]) -> String {
    use sha2::Digest;
    format!("{:x}", sha2::Sha256::digest(bytes))
}

fn random_id() -> String {
    format!("{:032x}", rand::random::<u128>())
}

/// How many bytes this takes in a history.
fn size_of(value: &impl serde::Serialize) -> usize {
    serde_json::to_vec(value).map_or(usize::MAX, |json| json.len())
}
