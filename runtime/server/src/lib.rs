//! Refrain's servers: [`Mcp`] for an agent, and the [`Dashboard`] for the person who watches it.
//!
//! Neither prints or prompts. An agent's browser lives in a daemon, so a program that embeds [`Mcp`]
//! must also call [`run_daemon`](refrain_host::session::run_daemon) as that function describes.

mod dashboard;
mod loopback;
mod mcp;
#[doc(hidden)]
pub mod skill;

pub use dashboard::{Dashboard, serve_links};
pub use loopback::Loopback;
pub use mcp::{Mcp, McpSettings};
