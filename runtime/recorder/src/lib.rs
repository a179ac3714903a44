//! Turns observations into a proposed flow, and imports the recordings of other tools.
//!
//! Nothing here does I/O.

pub mod draft;
pub mod import;
mod names;
