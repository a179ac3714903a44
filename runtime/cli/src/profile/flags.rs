//! The options by which other commands choose a saved login, or a Chrome that is running.

use refrain_host::{LaunchOptions, Profiles};
use refrain_language::{Error, Result};
use url::Url;

/// The browser that a macro runs or is recorded in.
#[derive(clap::Args)]
pub struct BrowserFlags {
    /// A saved login: its name, `NAME-*` for a free one of a pool, or a folder's path
    #[arg(long, value_name = "NAME")]
    pub profile: Option<String>,
    /// Use a Chrome that is running with --remote-debugging-port, in a context of its own
    #[arg(long, value_name = "URL", value_parser = cdp_address, conflicts_with = "profile")]
    pub cdp: Option<Url>,
}

impl BrowserFlags {
    /// Takes hold of the profile.
    pub fn apply(&self, launch: &mut LaunchOptions) -> Result<()> {
        launch.cdp.clone_from(&self.cdp);
        if let Some(wanted) = &self.profile {
            launch.profile = Some(Profiles::new(&crate::home()?).hold(&profile_wanted(wanted)?)?);
        }
        Ok(())
    }
}

/// A port alone is one on this machine.
pub fn cdp_address(text: &str) -> Result<Url, &'static str> {
    let whole =
        text.parse::<u16>().map_or(text.to_owned(), |port| format!("http://127.0.0.1:{port}"));
    Url::parse(&whole)
        .ok()
        .filter(Url::has_host)
        .ok_or("write an address such as http://127.0.0.1:9222")
}

/// Makes a folder's path absolute, and leaves a name as it is.
pub fn profile_wanted(text: &str) -> Result<String> {
    match text.contains('/') {
        true => Ok(std::path::absolute(text)
            .map_err(|error| Error::input(format!("--profile cannot be used: {error}")))?
            .display()
            .to_string()),
        false => Ok(text.to_owned()),
    }
}
