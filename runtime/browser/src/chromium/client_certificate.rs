//! The sites to which the browser presents a certificate from the user's own store.

use std::str::FromStr;

use refrain_language::{Error, Result};
use serde::{Deserialize, Serialize};
use serde_json::json;
use url::Url;

use super::profile::Preference;

/// Written `ORIGIN`, or `ORIGIN=NAME` to choose among several by the subject's common name.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ClientCertificate {
    /// With its port, as a pattern without one matches every port.
    site: String,
    name: Option<String>,
}

impl ClientCertificate {
    /// Chromium would otherwise ask in a dialog, which no step can answer.
    pub(super) fn preference(all: &[Self]) -> Preference {
        let rule = |Self { site, name }: &Self| {
            let filter =
                name.as_ref().map_or(json!({}), |name| json!({ "SUBJECT": { "CN": name } }));
            json!({ "pattern": site, "filter": filter }).to_string()
        };
        ("profile", "managed_auto_select_certificate_for_urls", all.iter().map(rule).collect())
    }
}

impl FromStr for ClientCertificate {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let (site, name) =
            text.split_once('=').map_or((text, None), |(site, name)| (site, Some(name)));
        let url =
            Url::parse(site).ok().filter(|url| url.scheme() == "https" && url.query().is_none());
        let site =
            url.filter(|url| !url.authority().contains('*') && name != Some("")).and_then(|url| {
                Some(format!("https://{}:{}", url.host_str()?, url.port_or_known_default()?))
            });
        let wrong = || Error::input("write one site, as `https://HOST` or `https://HOST=NAME`");
        Ok(Self { site: site.ok_or_else(wrong)?, name: name.map(Into::into) })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_rule_is_for_one_port_of_one_host() {
        let rule = |text: &str| ClientCertificate::preference(&[text.parse().unwrap()]).2[0].take();
        assert_eq!(rule("https://A.test/in"), r#"{"pattern":"https://a.test:443","filter":{}}"#);
        assert_eq!(
            rule("https://a.test:8443=Pay \"roll\""),
            r#"{"pattern":"https://a.test:8443","filter":{"SUBJECT":{"CN":"Pay \"roll\""}}}"#
        );
        for text in [
            "http://a.test",
            "a.test",
            "https://*.a.test",
            "https://%2A",
            "https://a.test=",
            "https://a.test/?q=1",
        ] {
            assert!(text.parse::<ClientCertificate>().is_err(), "{text}");
        }
    }
}
