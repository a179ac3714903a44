//! Browser sessions: a browser that is driven one step or one command at a time.
//!
//! | layer | what it adds |
//! |---|---|
//! | [`Live`](crate::Live), [`Page`](crate::Page) | typed steps, behind the gate and the [`Policy`](crate::Policy) |
//! | [`Session`] | the [`command`]s of `refrain`, and a [`Reply`] that reports on the page |
//! | [`run_daemon`], [`SessionHandle`] | a session that outlives its clients |
//! | [`AgentClient`] | a daemon that opens on demand, with the commands that an agent may use |
//! | [`HandOver`] | the same commands, on the page of a run that has paused |
//!
//! Nothing here prints or prompts. A question comes back in the reply, and is decided through the
//! [`Store`](crate::Store).

// Imports point one way: command, policy, live, options, protocol, handle, state, context, report,
// execute, and last the daemon and its clients.
mod agent;
mod client;
pub mod command;
mod context;
mod daemon;
mod execute;
mod folder;
mod hand_over;
mod handle;
pub(crate) mod live;
mod options;
pub(crate) mod policy;
mod protocol;
#[doc(hidden)]
pub mod recording;
mod reply;
mod report;
mod screencast;
mod state;

pub use agent::AgentClient;
pub use command::PageCommand;
pub use daemon::run_daemon;
pub use hand_over::{HandOver, HandOverDaemon};
pub use handle::{SessionHandle, SessionInfo};
pub use options::{BrowserSetup, OpenOptions, SessionRules, SessionSettings};
pub use protocol::{AgentScope, DAEMON_ARGUMENT, LentSecret, Request, RequestKind};
pub use reply::{PageOutline, Reply, Snapshot};
pub use screencast::latest_frame;
pub use state::Session;
#[doc(hidden)]
pub use {
    folder::OutputFolder,
    options::{cdp_address, parse_duration, persistent_profile, profile_wanted},
};
