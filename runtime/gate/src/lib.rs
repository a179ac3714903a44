//! Decides what may leave a browser. It has no I/O, clock or threads, so a test can drive it
//! through every order of events.
//!
//! - [`Machine`] is one run's gate. It takes an [`Event`] and gives the [`Effects`] to perform.
//! - [`Seal`] is one site's guard against the browser's own resends.
//! - [`Reuse`] says whether one run may take over another's browser context.
//!
//! The host and the browser feed them. This crate is their detail, and its API may change.

mod event;
mod machine;
mod queries;
mod reuse;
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
pub use reuse::{Reuse, Takeover, TargetKind};
pub use roles::{Role, Roles};
pub use rules::{Mode, Rules};
pub use seal::{Passage, Protocol, Seal, TunnelId};
pub use write::in_doubt;

fn sha256(bytes: impl AsRef<[u8]>) -> String {
    use sha2::Digest;
    format!("{:x}", sha2::Sha256::digest(bytes))
}
