//! What the commands do for notifications: they tell of a job's end, and serve the links.

use refrain_host::{Config, Finished, Host};
use refrain_language::{Error, Result};

pub async fn run_ended(host: &Host, finished: &Finished) {
    let Finished { run, error, skipped, .. } = finished;
    // A run on another machine is not in this store.
    let name = host.store.run(run).map_or("a run".into(), |summary| summary.name);
    let summary = skipped.as_ref().map(|reason| format!("Skipped: {reason}")).unwrap_or_default();
    host.config.notify_end(&name, Some(run), &summary, error.as_ref()).await;
}

/// A job that cannot even start has failed too, unless a person is there to see it.
pub async fn refused(name: &str, run: Option<&str>, error: &Error) {
    if !crate::prompt::has_terminal()
        && let Ok(config) = crate::home().and_then(|home| Config::read(&home))
    {
        config.notify_end(name, run, "", Some(error)).await;
    }
}

/// Serves the questions' links until the process ends, if there is a public address.
pub fn serve_links(host: &Host) -> Result<()> {
    if host.config.public_url.is_some() {
        tokio::spawn(refrain_server::serve_links(crate::open_host()?));
    }
    Ok(())
}
