//! Lets a trace that begins in the middle of a session show the page that is already there.

use crate::context::Context;
use crate::monitor::Monitor;

impl Context {
    /// Reports the styles, images and fonts that a session's tabs have loaded so far.
    pub fn report_loaded_assets(&self, monitor: &Monitor) {
        let mut state = self.shared.state.lock();
        let logs = state.observer.session().network_logs.values();
        for logged in logs.flat_map(|log| &log.requests) {
            monitor.adopt_asset(&logged.exchange, &logged.session, &logged.id);
        }
    }
}
