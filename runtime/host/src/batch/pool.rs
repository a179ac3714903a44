//! What rows share: one warm browser, and each site's rate limit.

use std::collections::HashMap;
use std::time::Duration;

use tokio::time::Instant;

use crate::WarmBrowser;

pub(crate) struct Pool {
    pub browser: WarmBrowser,
    interval: Duration,
    /// By origin, when the next row may have it.
    free_at: parking_lot::Mutex<HashMap<String, Instant>>,
}

impl Pool {
    pub(super) fn new(interval: Duration) -> Self {
        Self { browser: Default::default(), interval, free_at: Default::default() }
    }

    /// Waits until one more row may use this site.
    pub(super) async fn take_turn(&self, origin: &str) {
        if self.interval.is_zero() {
            return;
        }
        let turn = {
            let (mut free_at, now) = (self.free_at.lock(), Instant::now());
            let next = free_at.entry(origin.to_owned()).or_insert(now);
            std::mem::replace(next, now.max(*next) + self.interval)
        };
        tokio::time::sleep_until(turn).await;
    }
}
