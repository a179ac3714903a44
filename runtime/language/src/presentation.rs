//! What the browser tells a site about itself. Sites choose their words, dates and layout by it.

use serde::{Deserialize, Serialize};

use crate::{Error, Result};

const MAX_TEXT: usize = 300;
const MAX_PIXELS: u32 = 10_000;

/// The `browser` of a flow's header. What is left out is the browser's own.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Presentation {
    /// Language tags, the preferred one first.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub languages: Vec<String>,
    /// As in `Europe/Oslo`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub timezone: Option<String>,
    /// The page's width and height, in pixels.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub viewport: Option<(u32, u32)>,
    /// The `User-Agent`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub agent: Option<String>,
}

impl Presentation {
    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    /// Two of these become request headers, so they are held to what a header can carry.
    pub fn validate(&self) -> Result<()> {
        let is_of = |text: &str, others: &str| {
            let fits = |one: char| one.is_ascii_alphanumeric() || others.contains(one);
            (1..=MAX_TEXT).contains(&text.len()) && text.chars().all(fits)
        };
        let is_size = |pixels: u32| (1..=MAX_PIXELS).contains(&pixels);
        let is_agent = |agent: &str| is_of(agent, " /.,;:()_+-[]@#*=!?'");
        let (key, example) = if self.languages.len() > 20
            || !self.languages.iter().all(|tag| is_of(tag, "-"))
        {
            ("languages", "[de-AT, de, en]")
        } else if !self.timezone.as_ref().is_none_or(|zone| is_of(zone, "/_+-:")) {
            ("timezone", "Europe/Oslo")
        } else if !self.viewport.is_none_or(|(width, height)| is_size(width) && is_size(height)) {
            ("viewport", "1280x720")
        } else if !self.agent.as_deref().is_none_or(is_agent) {
            ("agent", "Mozilla/5.0 (X11; Linux x86_64)")
        } else {
            return Ok(());
        };
        Err(Error::input(format!("the browser's `{key}` cannot be used"))
            .hint(format!("Write it as in `{key}: {example}`.")))
    }
}
