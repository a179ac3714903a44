//! An address such as `oci://registry.example.com/team/pay-rent:1.2@sha256:…`.

use std::fmt::{self, Display};
use std::str::FromStr;
use std::sync::LazyLock;

use refrain_language::{Error, Result};
use regex::Regex;

const DIGEST: &str = "sha256:[0-9a-f]{64}";

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Reference {
    /// With its port, if it has one.
    pub(super) host: String,
    pub(super) repository: String,
    pub(super) tag: Option<String>,
    pub(super) digest: Option<String>,
}

pub(super) fn is_digest(text: &str) -> bool {
    static WHOLE: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(&format!("^{DIGEST}$")).expect("it is constant"));
    WHOLE.is_match(text)
}

impl Reference {
    /// The last part of its repository.
    pub(super) fn name(&self) -> &str {
        self.repository.rsplit_once('/').map_or(&self.repository, |(_, name)| name)
    }

    pub(in crate::origin) fn unpinned(self) -> Result<Self> {
        match self.tag {
            Some(_) => Ok(Self { digest: None, ..self }),
            None => Err(Error::input("it was added by its digest alone, which never changes")
                .hint("Add it again with a tag, and --force.")),
        }
    }
}

impl FromStr for Reference {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        static FORM: LazyLock<Regex> = LazyLock::new(|| {
            let (host, part) =
                (r"(?:[\w.-]+|\[[0-9a-f:]+\])(?::\d+)?", "[a-z0-9]+(?:[._-]+[a-z0-9]+)*");
            let form = format!(
                r"(?-u)^oci://({host})/({part}(?:/{part})*)(?::(\w[\w.-]{{0,127}}))?(?:@({DIGEST}))?$"
            );
            Regex::new(&form).expect("it is constant")
        });
        // The text is not quoted, as it may hold a password.
        let found = FORM.captures(text).ok_or_else(|| {
            Error::input("that is not the address of a macro in a registry").hint(
                "Write oci://HOST/NAME[:TAG][@sha256:DIGEST], with NAME in lower case. A login comes from `docker login`.",
            )
        })?;
        let optional = |group| found.get(group).map(|own| own.as_str().to_owned());
        let (host, repository) = (found[1].to_ascii_lowercase(), found[2].to_owned());
        Ok(Self { host, repository, tag: optional(3), digest: optional(4) })
    }
}

impl Display for Reference {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "oci://{}/{}", self.host, self.repository)?;
        self.tag.iter().try_for_each(|tag| write!(formatter, ":{tag}"))?;
        self.digest.iter().try_for_each(|digest| write!(formatter, "@{digest}"))
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]
        #[test]
        fn a_reference_reads_back(text in "oci://[a-z.]{1,9}(:[0-9]{4})?(/[a-z]{1,4}(-[0-9])?){1,3}(:[A-Za-z0-9][a-z.]{0,4})?(@sha256:[0-9a-f]{64})?") {
            prop_assert_eq!(text.parse::<Reference>().unwrap().to_string(), text);
        }
    }

    #[test]
    fn nothing_else_reaches_a_request() {
        for text in
            ["h", "h/", "h/Pay", "u:pw@h/a", "h/a/../b", "h/a?b", "h/a:", "h/a@sha256:0", "h/a\n"]
        {
            assert!(format!("oci://{text}").parse::<Reference>().is_err(), "{text}");
        }
    }
}
