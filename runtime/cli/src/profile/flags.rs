//! The options by which other commands choose a saved login, or a Chrome that is running.

use refrain_host::session::{cdp_address, profile_wanted};
use refrain_host::{ClientCertificate, LaunchOptions, Profiles};
use refrain_language::Result;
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
    /// Present your certificate to this site: `https://HOST`, or `https://HOST=NAME` to choose one (repeatable)
    #[arg(long, value_name = "SITE")]
    pub client_certificate: Vec<ClientCertificate>,
}

impl BrowserFlags {
    /// Takes hold of the profile.
    pub fn apply(&self, launch: &mut LaunchOptions) -> Result<()> {
        launch.cdp.clone_from(&self.cdp);
        launch.client_certificates.clone_from(&self.client_certificate);
        if let Some(wanted) = &self.profile {
            launch.profile = Some(Profiles::new(&crate::home()?).hold(&profile_wanted(wanted)?)?);
        }
        Ok(())
    }
}
