//! The options of `open`, checked before any session is touched.

use std::path::{Path, PathBuf};
use std::time::Duration;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use refrain_language::{Error, Result, SitePattern};
use serde::{Deserialize, Serialize};
use url::Url;

use super::command;
use super::live::Writes;
use super::policy::Policy;
use crate::{ClientCertificate, LaunchOptions, Profiles, Proxies};

const DEFAULT_IDLE: Duration = Duration::from_secs(3600);

#[derive(clap::Args, Default)]
pub struct OpenOptions {
    /// Show a window, which never takes the focus
    #[arg(long)]
    pub headed: bool,
    /// A saved login: its name, `NAME-*` for a free one of a pool, or a folder's path
    #[arg(long, value_name = "NAME", conflicts_with_all = ["persistent", "cdp"])]
    pub profile: Option<String>,
    /// Keep this session's login, until `delete-data`
    #[arg(long, conflicts_with = "cdp")]
    pub persistent: bool,
    /// Use a Chrome that is running with --remote-debugging-port, in a context of its own
    #[arg(long, value_name = "URL", value_parser = cdp_address)]
    pub cdp: Option<Url>,
    /// Reach only this origin, as in `https://*.example.com` (repeatable)
    #[arg(long, value_name = "ORIGIN", value_delimiter = ',', value_parser = site)]
    pub allow_site: Vec<SitePattern>,
    /// What becomes of writes: `deny` is read-only browsing
    #[arg(long, value_name = "RULE", default_value = "allow", value_parser = writes())]
    pub writes: Writes,
    /// A TOML file that allows, denies or asks by command
    #[arg(long, value_name = "FILE")]
    pub policy: Option<PathBuf>,
    /// Present the browser as a phone
    #[arg(long)]
    pub mobile: bool,
    /// Close after this long without a command; 0 never does [default: 1h, and never with a window]
    #[arg(long, value_name = "TIME", value_parser = parse_duration)]
    pub idle_timeout: Option<Duration>,
    /// An http:// or socks5:// proxy [default: from HTTPS_PROXY, HTTP_PROXY, ALL_PROXY and NO_PROXY]
    #[arg(long, value_name = "URL")]
    pub proxy: Option<String>,
    /// Accept this server key without a valid certificate: the base64 SHA-256 of its SPKI (repeatable)
    #[arg(long, value_name = "HASH")]
    pub trust_key: Vec<String>,
    /// Present your certificate to this site: `https://HOST`, or `https://HOST=NAME` to choose one (repeatable)
    #[arg(long, value_name = "SITE")]
    pub client_certificate: Vec<ClientCertificate>,
    #[command(flatten)]
    playwright: PlaywrightOptions,
}

/// Options of playwright-cli that are taken only to say what to use instead.
#[derive(clap::Args, Default)]
struct PlaywrightOptions {
    #[arg(long, hide = true)]
    browser: Option<String>,
    #[arg(long, hide = true)]
    device: Option<String>,
    #[arg(long, hide = true)]
    config: Option<String>,
    #[arg(long, hide = true)]
    endpoint: Option<String>,
    #[arg(long, hide = true, num_args = 0..=1, default_missing_value = "")]
    extension: Option<String>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct SessionSettings {
    pub url: Option<String>,
    pub setup: BrowserSetup,
    pub rules: SessionRules,
}

/// The settings that cannot change without a new browser, and so a new daemon.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct BrowserSetup {
    executable: Option<PathBuf>,
    pub headed: bool,
    pub profile: Option<String>,
    pub cdp: Option<Url>,
    trusted_keys: Vec<String>,
    #[serde(default)]
    client_certificates: Vec<ClientCertificate>,
    /// A digest of the variables that name a screen or a proxy.
    environment: String,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct SessionRules {
    pub sites: Vec<SitePattern>,
    pub writes: Writes,
    pub policy: Policy,
    pub is_mobile: bool,
    pub idle_timeout: Option<Duration>,
    /// It takes only the commands that an agent may give.
    pub is_for_agent: bool,
    proxy: Option<String>,
}

fn writes() -> impl TypedValueParser<Value = Writes> {
    PossibleValuesParser::new(["allow", "ask", "deny"])
        .try_map(|word| serde_json::from_value::<Writes>(word.into()))
}

/// A bare number is milliseconds.
pub fn parse_duration(text: &str) -> Result<Duration, String> {
    let parsed =
        text.parse().map(Duration::from_millis).or_else(|_| humantime::parse_duration(text));
    let in_range = parsed.ok().filter(|time| *time <= Duration::from_secs(24 * 3600));
    in_range.ok_or_else(|| "write a time of up to 24h, as in `500ms` or `10s`".to_owned())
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

fn site(text: &str) -> Result<SitePattern, String> {
    text.parse()
        .map_err(|error: Error| format!("{error}. {}", error.hint.as_deref().unwrap_or_default()))
}

/// The name of the profile that `--persistent` gives a session.
pub fn persistent_profile(session: &str) -> String {
    format!("session-{}", &session[..session.len().min(56)])
}

impl OpenOptions {
    pub fn check(self, home: &Path, session: &str, url: Option<String>) -> Result<SessionSettings> {
        self.playwright.refuse()?;
        let policy = self.policy.map(|path| Policy::read(&path, command::names())).transpose()?;
        let rules = SessionRules {
            sites: self.allow_site,
            writes: self.writes,
            policy: policy.unwrap_or_default(),
            is_mobile: self.mobile,
            idle_timeout: self
                .idle_timeout
                .or((!self.headed).then_some(DEFAULT_IDLE))
                .filter(|time| !time.is_zero()),
            is_for_agent: false,
            proxy: self.proxy,
        };
        rules.proxies()?;
        let profiles = Profiles::new(home);
        let own = self.persistent.then(|| persistent_profile(session));
        if let Some(name) = own.as_ref().filter(|name| !profiles.has(name)) {
            // Another `open` may be making it too.
            profiles
                .add(name)
                .or_else(|error| if profiles.has(name) { Ok(()) } else { Err(error) })?;
        }
        let profile = own.or(self.profile.as_deref().map(profile_wanted).transpose()?);
        profile.as_ref().map(|wanted| profiles.find(wanted)).transpose()?;

        let mut launch = LaunchOptions::default();
        launch.headed = self.headed;
        let named = std::env::var_os("REFRAIN_BROWSER").is_some_and(|path| !path.is_empty());
        let found =
            self.cdp.is_none().then(|| refrain_browser::find_browser(&launch)).transpose()?;
        let is_relevant =
            |name: &str| name.ends_with("DISPLAY") || name.to_ascii_lowercase().ends_with("_proxy");
        let variables =
            std::env::vars_os().filter(|(name, _)| name.to_str().is_some_and(is_relevant));
        let variables: std::collections::BTreeMap<_, _> = variables.collect();
        let setup = BrowserSetup {
            // The daemon works in another folder.
            executable: found.filter(|_| named).and_then(|path| std::path::absolute(path).ok()),
            headed: self.headed,
            profile,
            cdp: self.cdp,
            trusted_keys: self.trust_key,
            client_certificates: self.client_certificate,
            environment: crate::sha256(format!("{variables:?}")),
        };
        Ok(SessionSettings { url, setup, rules })
    }
}

impl PlaywrightOptions {
    fn refuse(&self) -> Result<()> {
        let is_other = |name: &String| !["chrome", "chromium"].contains(&name.as_str());
        let given = [
            (
                "--browser",
                self.browser.as_ref().is_some_and(is_other),
                "Refrain drives Chromium. Set REFRAIN_BROWSER to name a build of it, such as Edge.",
            ),
            ("--device", self.device.is_some(), "Use --mobile, and `resize` for another size."),
            (
                "--config",
                self.config.is_some(),
                "Use the options of `refrain open --help`, and REFRAIN_BROWSER.",
            ),
            ("--endpoint", self.endpoint.is_some(), "Use --cdp."),
            ("--extension", self.extension.is_some(), "Use --cdp, or `refrain profile import`."),
        ];
        match given.into_iter().find(|(_, is_given, _)| *is_given) {
            Some((option, _, instead)) => {
                Err(Error::input(format!("playwright-cli's {option} is unsupported")).hint(instead))
            }
            None => Ok(()),
        }
    }
}

impl BrowserSetup {
    /// For a sign-in, which has a browser of its own that trusts the same certificates.
    #[doc(hidden)]
    pub fn launch_for_sign_in(&self, profiles: &Profiles) -> Result<LaunchOptions> {
        Self { profile: None, cdp: None, ..self.clone() }.launch_options(profiles)
    }

    /// Takes hold of the profile.
    pub fn launch_options(&self, profiles: &Profiles) -> Result<LaunchOptions> {
        let mut launch = LaunchOptions::default();
        (launch.executable, launch.headed) = (self.executable.clone(), self.headed);
        (launch.cdp, launch.trusted_keys) = (self.cdp.clone(), self.trusted_keys.clone());
        launch.client_certificates.clone_from(&self.client_certificates);
        launch.profile = self.profile.as_ref().map(|wanted| profiles.hold(wanted)).transpose()?;
        Ok(launch)
    }
}

impl SessionRules {
    pub fn proxies(&self) -> Result<Proxies> {
        self.proxy.as_deref().map_or_else(Proxies::from_environment, Proxies::single)
    }
}
