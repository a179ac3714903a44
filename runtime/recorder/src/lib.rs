//! Turns observations into a proposed flow, and imports the recordings of other tools.
//!
//! Nothing here does I/O.

pub use refrain_language::{draft, import};
