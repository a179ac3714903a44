//! A browser that outlasts a run, so that the next run need not wait for its start.

use std::sync::Arc;

use refrain_browser::{Browser, LaunchOptions};
use refrain_language::Result;

/// All of its runs must have the same launch options. Each still gets a context of its own.
#[derive(Default)]
pub struct WarmBrowser(tokio::sync::Mutex<Option<Arc<Browser>>>);

impl WarmBrowser {
    /// Relaunches after a crash. A browser with a saved profile has one context, so it is not kept.
    pub(crate) async fn get(&self, launch: &LaunchOptions) -> Result<Arc<Browser>> {
        let mut kept = self.0.lock().await;
        if let Some(browser) = kept.as_ref().filter(|browser| !browser.has_ended()) {
            return Ok(browser.clone());
        }
        let browser = Arc::new(Browser::launch(launch).await?);
        *kept = launch.profile.is_none().then(|| browser.clone());
        Ok(browser)
    }

    /// The browser ends with the last run that still uses it. A later run starts another.
    pub async fn close(&self) {
        self.0.lock().await.take();
    }
}
