//! Drives Chromium for Refrain: one [`Context`] per run, whose every request passes an [`Interceptor`].
//!
//! This crate knows no wasm, and decides nothing about what may be sent. Its modules are layers,
//! and each imports only from those below it. `layers.rs` lists them in order, and checks that.

mod browser;
mod checkpoint;
mod chromium;
mod context;
mod deadline;
mod entry;
mod interceptor;
#[cfg(test)]
mod layers;
mod locate;
mod monitor;
mod protocol;
mod record;
mod relay;
mod session;
mod step;

pub use browser::Browser;
pub use checkpoint::{Checkpoint, InputState};
pub use chromium::{
    ClientCertificate, LaunchOptions, Profile, check_managed_policies, find_browser,
    without_secrets,
};
pub use context::{Context, KeptContext, Modal};
pub use deadline::{Deadline, Pause};
pub use entry::ContextOptions;
pub use interceptor::{Interceptor, Outcome, Paused, Purpose, Release, Response, Verdict, Watcher};
pub use locate::{Element, ElementContext, FormField};
pub use monitor::{DomSnapshot, FrameSnapshot, Monitor, Monitored, MonitoredRequest, PagePicture};
pub use record::{Bar, Capture, Mode as BarMode, Progress, SavedExchange, Tool};
pub use relay::{Proxies, ReservedPort};
pub use session::{PageEvent, Recording, SessionOptions, TabInfo, Viewer};
pub use step::{Clearance, Done, Download, InputHook, Repair, ResolvedTarget};

// The names that version 0.1.0 used.
#[doc(hidden)]
pub use self::{
    ElementContext as Scene, FormField as SceneField, InputHook as Overseer, Interceptor as Warden,
    PageEvent as Happening, ResolvedTarget as Aim, SessionOptions as LiveOptions,
};
