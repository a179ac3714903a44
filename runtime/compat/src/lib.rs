//! Keeps programs that use `refrain_flow` building. New code uses `refrain_language` and
//! `refrain_recorder`.

#[doc(hidden)]
pub use refrain_language::*;
#[doc(hidden)]
pub use refrain_recorder::{draft, import};
