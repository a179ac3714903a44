//! Which browser to start, and what it may inherit from us.

mod client_certificate;
mod managed;
mod plain_window;
mod process;
mod profile;

use std::path::{Path, PathBuf};
use std::process::Command;

pub use client_certificate::ClientCertificate;
pub use managed::check_managed_policies;
pub(crate) use process::Process;
pub use profile::Profile;
use refrain_language::{Code, Error, Result};

#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct LaunchOptions {
    pub headed: bool,
    /// By default `REFRAIN_BROWSER`, or else one found on the machine.
    pub executable: Option<PathBuf>,
    /// Base64 SHA-256 hashes of server keys to accept without a valid certificate.
    pub trusted_keys: Vec<String>,
    /// The sites that get a certificate of the user's when they ask for one.
    pub client_certificates: Vec<ClientCertificate>,
    /// A saved login. By default the browser gets an empty profile, which ends with it.
    pub profile: Option<Profile>,
    /// The DevTools address of a Chrome on this machine, to use in place of starting one.
    pub cdp: Option<url::Url>,
}

const SHELLS: &[&str] = &["chromium-headless-shell", "chrome-headless-shell"];
const FULL_BROWSERS: &[&str] = &[
    "chromium",
    // On Ubuntu, the next is a script that starts this.
    "/snap/bin/chromium",
    "chromium-browser",
    "google-chrome-stable",
    "google-chrome",
    "/Applications/Chromium.app/Contents/MacOS/Chromium",
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
];

/// The browser to use: the headless shell where it is there and no window is needed.
pub fn find_browser(options: &LaunchOptions) -> Result<PathBuf> {
    if options.headed
        && cfg!(target_os = "linux")
        && ["DISPLAY", "WAYLAND_DISPLAY"].iter().all(|name| std::env::var_os(name).is_none())
    {
        return Err(no_browser("there is no display for a browser window")
            .hint("Run this on a desktop, or set DISPLAY."));
    }
    let has_certificates = !options.client_certificates.is_empty();
    let variable = std::env::var_os("REFRAIN_BROWSER").filter(|path| !path.is_empty());
    if let Some(path) = options.executable.clone().or(variable.map(PathBuf::from)) {
        if (options.headed || has_certificates) && is_shell(&path) {
            let need =
                if options.headed { "show a window" } else { "present a client certificate" };
            return Err(no_browser(format!("{} cannot {need}", path.display()))
                .hint("Set REFRAIN_BROWSER to a full Chromium, or unset it."));
        }
        return which::which(&path).map_err(|_| {
            no_browser(format!("the browser {} is not a program on this machine", path.display()))
                .hint("Set REFRAIN_BROWSER to the path of Chromium or Chrome, or unset it.")
        });
    }
    let names = match (options.headed || has_certificates, &options.profile) {
        (true, _) => [FULL_BROWSERS, &[]],
        // Prefer a full browser: the shell drops the session cookies that a window saved, which many logins use.
        (false, Some(_)) => [FULL_BROWSERS, SHELLS],
        (false, None) => [SHELLS, FULL_BROWSERS],
    };
    names.concat().iter().find_map(|name| which::which(name).ok()).ok_or_else(|| {
        no_browser("no Chromium or Chrome was found")
            .hint("Install one (on Debian, `apt install chromium chromium-headless-shell`), or set REFRAIN_BROWSER to its path.")
    })
}

/// Keeps the secrets in our environment from a program that we start.
pub fn without_secrets(command: &mut Command) -> &mut Command {
    // Temporal's client takes its keys and headers from the environment too.
    let prefixes = [&b"REFRAIN_SECRET_"[..], b"REFRAIN_MCP_TOKEN", b"TEMPORAL_"];
    for (name, _) in std::env::vars_os() {
        if prefixes.iter().any(|prefix| name.as_encoded_bytes().starts_with(prefix)) {
            command.env_remove(name);
        }
    }
    command
}

fn no_browser(why: impl Into<String>) -> Error {
    Error::new(Code::NoBrowser, why)
}

pub(crate) fn is_shell(path: &Path) -> bool {
    path.file_name().is_some_and(|name| name.to_string_lossy().contains("headless"))
}
