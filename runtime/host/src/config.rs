//! The user's settings, in `config.toml` in the home folder.

use std::path::Path;
use std::time::Duration;

use refrain_language::{Error, Result};
use serde::{Deserialize, Deserializer};

#[derive(Clone, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Config {
    /// A program and its arguments. It gets each question that waits, as JSON on its input.
    pub notify: Vec<String>,
    /// How long a question can be answered.
    #[serde(deserialize_with = "duration")]
    pub approval_expiry: Duration,
}

impl Default for Config {
    fn default() -> Self {
        Self { notify: Vec::new(), approval_expiry: Duration::from_secs(3600) }
    }
}

impl Config {
    pub(crate) fn read(home: &Path) -> Result<Self> {
        let path = home.join("config.toml");
        let bad = |why: String| {
            Error::input(format!("{} cannot be used: {why}", path.display())).hint(
                "It takes `notify = [\"program\", \"argument\"]` and `approval_expiry = \"15m\"`.",
            )
        };
        let text = match std::fs::read_to_string(&path) {
            Err(error) if error.kind() == std::io::ErrorKind::NotFound => {
                return Ok(Self::default());
            }
            other => other.map_err(|error| bad(error.to_string()))?,
        };
        toml::from_str(&text).map_err(|error| bad(describe(&text, &error)))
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
