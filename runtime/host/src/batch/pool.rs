//! What rows share: one warm browser, and each site's rate limit.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use refrain_browser::{Browser, LaunchOptions};
use refrain_language::Result;
use tokio::time::Instant;

pub(crate) struct Pool {
    browser: tokio::sync::Mutex<Option<Arc<Browser>>>,
    interval: Duration,
    /// By origin, when the next row may have it.
    free_at: parking_lot::Mutex<HashMap<String, Instant>>,
}

impl Pool {
    pub(super) fn new(interval: Duration) -> Self {
        Self { browser: Default::default(), interval, free_at: Default::default() }
    }

    /// Relaunches after a crash. A browser with a saved profile has one context, so it is not reused.
    pub async fn browser(&self, launch: &LaunchOptions) -> Result<Arc<Browser>> {
        let mut kept = self.browser.lock().await;
        if let Some(browser) = kept.as_ref().filter(|browser| !browser.has_ended()) {
            return Ok(browser.clone());
        }
        let browser = Arc::new(Browser::launch(launch).await?);
        *kept = launch.profile.is_none().then(|| browser.clone());
        Ok(browser)
    }

    pub(super) async fn close(&self) {
        self.browser.lock().await.take();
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
