//! The user's settings, in `config.toml` in the home folder.

use std::num::NonZeroU16;
use std::path::Path;
use std::time::Duration;

use refrain_language::http::is_loopback;
use refrain_language::{Error, Result};
use serde::{Deserialize, Deserializer};
use url::Url;

use crate::{NotifyOn, WebhookFormat};

#[derive(Clone, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Config {
    /// A program and its arguments. It gets each notification as JSON on its input.
    pub notify: Vec<String>,
    /// What the program and the webhook are told of.
    pub notify_on: Vec<NotifyOn>,
    pub webhook: Option<Url>,
    pub webhook_format: WebhookFormat,
    /// Where the person's reverse proxy or tunnel makes `public_port` reachable. It ends with a slash.
    pub public_url: Option<Url>,
    /// The port on loopback that serves the questions' links.
    pub public_port: Option<NonZeroU16>,
    /// How long a question can be answered.
    #[serde(deserialize_with = "duration")]
    pub approval_expiry: Duration,
}

impl Default for Config {
    fn default() -> Self {
        Self {
            notify: Vec::new(),
            notify_on: vec![NotifyOn::Question],
            webhook: None,
            webhook_format: WebhookFormat::default(),
            public_url: None,
            public_port: None,
            approval_expiry: Duration::from_secs(3600),
        }
    }
}

impl Config {
    /// Needs no store, so that a broken one can be told of.
    pub fn read(home: &Path) -> Result<Self> {
        let path = home.join("config.toml");
        let bad = |why: String| {
            Error::input(format!("{} cannot be used: {why}", path.display())).hint(
                "Its keys are written as in `notify = [\"program\", \"argument\"]`, `notify_on = [\"failed\"]`, \
                 `webhook = \"https://…\"` and `approval_expiry = \"15m\"`.",
            )
        };
        let text = match std::fs::read_to_string(&path) {
            Err(error) if error.kind() == std::io::ErrorKind::NotFound => {
                return Ok(Self::default());
            }
            other => other.map_err(|error| bad(error.to_string()))?,
        };
        let config: Self = toml::from_str(&text).map_err(|error| bad(describe(&text, &error)))?;
        config.checked().map_err(|why| bad(why.into()))
    }

    /// Whether anyone would be told of this.
    pub fn tells_of(&self, event: NotifyOn) -> bool {
        self.notify_on.contains(&event) && (self.webhook.is_some() || !self.notify.is_empty())
    }

    fn checked(mut self) -> Result<Self, &'static str> {
        if self.webhook.as_ref().is_some_and(|url| !matches!(url.scheme(), "http" | "https")) {
            return Err("`webhook` is not an http or https address");
        }
        if self.public_url.is_some() != self.public_port.is_some() {
            return Err("`public_url` and `public_port` go together");
        }
        let Some(url) = &mut self.public_url else { return Ok(self) };
        if url.scheme() != "https" && !(url.scheme() == "http" && is_loopback(url)) {
            return Err("`public_url` must be https, as whoever sees a link can approve");
        }
        if url.query().is_some() || url.fragment().is_some() {
            return Err("`public_url` cannot have a query or a fragment");
        }
        url.set_path(&format!("{}/", url.path().trim_end_matches('/')));
        Ok(self)
    }
}

/// The line itself may hold a token, so only its number is given.
pub(crate) fn describe(text: &str, error: &toml::de::Error) -> String {
    let before = text.bytes().take(error.span().map_or(0, |span| span.start));
    let line = before.filter(|byte| *byte == b'\n').count() + 1;
    format!("line {line}: {}", error.message().split('"').next().unwrap_or_default().trim())
}

fn duration<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Duration, D::Error> {
    let duration = humantime::parse_duration(&String::deserialize(deserializer)?)
        .map_err(serde::de::Error::custom)?;
    if duration > Duration::from_secs(365 * 86_400) {
        return Err(serde::de::Error::custom("a question can wait for at most a year"));
    }
    Ok(duration)
}
