//! Origins that a macro may reach.

use std::fmt::{self, Display};
use std::str::FromStr;

use url::Url;

use crate::{Error, Result, serde_as_text, shorten};

/// An origin such as `https://example.com`, or `https://*.example.com` for its subdomains.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SitePattern {
    origin: Url,
    subdomains: bool,
}

impl SitePattern {
    /// The origin of an `http` or `https` URL.
    pub fn of(url: &Url) -> Option<Self> {
        let origin = url.origin().ascii_serialization().parse().ok()?;
        matches!(url.scheme(), "http" | "https").then_some(Self { origin, subdomains: false })
    }

    pub fn matches(&self, url: &Url) -> bool {
        url.scheme() == self.origin.scheme()
            && url
                .host_str()
                .zip(url.port_or_known_default())
                .is_some_and(|(host, port)| self.matches_address(host, port))
    }

    /// Whether every origin that `other` matches is one that this does.
    pub fn covers(&self, other: &Self) -> bool {
        self == other || (self.matches(&other.origin) && (self.subdomains || !other.subdomains))
    }

    /// Matches where only a connection's address is known. An IPv6 host is in brackets.
    pub fn matches_address(&self, host: &str, port: u16) -> bool {
        let own = self.origin.host_str().unwrap_or_default();
        let same_host = match self.subdomains {
            true => {
                host.strip_suffix(own).is_some_and(|label| label.len() > 1 && label.ends_with('.'))
            }
            false => host == own,
        };
        same_host && self.origin.port_or_known_default() == Some(port)
    }
}

/// Parses the address of a site, as in `base`.
pub fn parse_base(text: &str) -> Result<Url> {
    let bad = |why: &str| {
        Error::input(format!("`{}` {why}", shorten(text, 80)))
            .hint("Write it in full, as in `https://example.com`.")
    };
    let url = Url::parse(text).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
    let url = url.ok_or_else(|| bad("is not an http or https address"))?;
    if !url.username().is_empty() || url.password().is_some() {
        return Err(Error::input("an address must not hold a user name or a password")
            .hint("Declare a secret with `basic: USER`."));
    }
    if url.host_str().is_some_and(|host| host.contains(['*', '$'])) {
        return Err(bad("does not name one host"));
    }
    Ok(url)
}

impl FromStr for SitePattern {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let subdomains = text.contains("://*.");
        let origin = parse_base(&text.replacen("://*.", "://", 1))?;
        if origin.path() != "/" || origin.query().is_some() || origin.fragment().is_some() {
            return Err(Error::input(format!("`{}` is more than an origin", shorten(text, 80)))
                .hint("A site has no path: leave it out."));
        }
        // `*.com` or `*.github.io` would list the sites of strangers.
        let is_owned = |domain: &str| domain == "localhost" || psl::domain_str(domain).is_some();
        if subdomains && !origin.domain().is_some_and(is_owned) {
            return Err(Error::input(format!(
                "`{}` covers the sites of many owners",
                shorten(text, 80)
            ))
            .hint("Put `*.` before a domain, as in `https://*.example.com`."));
        }
        Ok(Self { origin, subdomains })
    }
}

impl Display for SitePattern {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let origin = self.origin.origin().ascii_serialization();
        formatter.write_str(&if self.subdomains {
            origin.replacen("://", "://*.", 1)
        } else {
            origin
        })
    }
}

serde_as_text!(SitePattern);
