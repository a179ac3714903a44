//! Convenience constructors for programs that embed the host.

use refrain_language::{Flow, Result};

use crate::{Host, Macro};

impl Host {
    /// Opens [`default_home`](Self::default_home), which the `refrain` command uses too.
    pub fn open_default() -> Result<Self> {
        Self::open(&Self::default_home()?)
    }
}

impl Macro {
    /// Like [`from_own_flow`](Self::from_own_flow), from the flow's text.
    pub fn from_own_yaml(source: &str) -> Result<Self> {
        Self::from_own_flow(&Flow::parse(source).map_err(|problems| problems.to_error("flow"))?)
    }
}
