//! Drives Chromium for Refrain: one [`Context`] per run, whose every request passes a [`Warden`].
//!
//! This crate knows no wasm, and decides nothing about what may be sent.

mod attach;
mod browser;
mod checkpoint;
mod context;
mod deadline;
mod diagnose;
mod events;
mod initiator;
mod launch;
mod live;
mod locate;
mod permissions;
mod presentation;
mod process;
mod profile;
mod record;
mod relay;
mod remote;
mod router;
mod scene;
mod settle;
mod sockets;
mod state;
mod step;
mod transport;
mod warden;
mod wire;
mod world;

pub use browser::Browser;
pub use checkpoint::{Checkpoint, InputState};
pub use context::{Context, ContextOptions};
pub use deadline::{Deadline, Pause};
pub use launch::{LaunchOptions, find_browser, without_secrets};
pub use live::{Happening, LiveOptions, Modal, TabInfo, Viewer};
pub use profile::Profile;
pub use record::{Capture, Progress, Recording, SavedExchange};
pub use relay::{Proxies, ReservedPort};
pub use scene::{Scene, SceneField};
pub use step::{Aim, Clearance, Done, Download, Element, Overseer, Repair};
pub use warden::{Outcome, Paused, Purpose, Release, Response, Verdict, Warden, Watcher};
