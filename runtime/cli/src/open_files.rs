//! The limit on open files, which on macOS starts at 256. A batch needs three for each connection.

use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};

/// `OPEN_MAX` of macOS, which may refuse more even where the hard limit is infinite.
const WANTED: u64 = 10_240;

/// Raises the soft limit, which the browsers and daemons that we start inherit.
pub fn raise_limit() {
    let limit = getrlimit(Resource::Nofile);
    let allowed = limit.maximum.map_or(WANTED, |maximum| maximum.min(WANTED));
    if limit.current.is_some_and(|current| current < allowed) {
        // Most commands do well with the limit as it is.
        let _ = setrlimit(Resource::Nofile, Rlimit { current: Some(allowed), ..limit });
    }
}
