//! Decides what may leave a browser. It has no I/O, clock or threads, so a test can drive it
//! through every order of events.
//!
//! - [`Machine`] is one run's gate. It takes an [`Event`] and gives the [`Effects`] to perform.
//! - [`Seal`] is one site's guard against the browser's own resends.
//!
//! The host and the relay feed them. This crate is their detail, and its API may change.

mod event;
mod machine;
mod queries;
mod roles;
mod rules;
mod seal;
mod step;
mod table;
mod ticket;
mod write;

pub use event::{
    Authority, Effects, Entry, Event, HoldReason, Next, Outcome, Paused, Plan, Purpose, Record,
    Refusal,
};
pub use machine::Machine;
pub use roles::{Role, Roles};
pub use rules::{Mode, Rules};
pub use seal::{Passage, Protocol, Seal, TunnelId};
pub use write::in_doubt;

fn sha256(bytes: impl AsRef<[u8]>) -> String {
    use sha2::Digest;
    format!("{:x}", sha2::Sha256::digest(bytes))
}
