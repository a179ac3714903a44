//! The data of browser sessions, which macros do not use.

pub mod operation;
pub mod selector;
pub mod snapshot;
pub mod storage;
