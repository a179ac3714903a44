//! The signers that a person trusts, and for which sites.

use std::collections::BTreeMap;
use std::io::ErrorKind;

use refrain_language::{Error, Result, SitePattern};

use super::{Store, write_private};
use crate::Macro;
use crate::macros::changes;

const FILE: &str = "signers.toml";

/// The sites, by the fingerprint of each key.
pub type Signers = BTreeMap<String, Vec<SitePattern>>;

impl Store {
    pub fn signers(&self) -> Result<Signers> {
        let path = self.home.join(FILE);
        let text = match std::fs::read_to_string(&path) {
            Err(error) if error.kind() == ErrorKind::NotFound => String::new(),
            read => read.map_err(|error| self.failure(error))?,
        };
        toml::from_str(&text).map_err(|error| {
            let why = crate::config::describe(&text, &error);
            Error::input(format!("{} cannot be used: {why}", path.display()))
                .hint("Each line is as in `\"SHA256:…\" = [\"https://example.com\"]`.")
        })
    }

    /// Replaces the sites that a signer is trusted for. With none, it is no longer trusted.
    pub fn trust_signer(&self, fingerprint: &str, sites: Vec<SitePattern>) -> Result<()> {
        let lock = super::lock_folder(&self.home);
        let _lock = lock.map_err(|error| self.failure(error))?;
        let mut signers = self.signers()?;
        signers.insert(fingerprint.into(), sites);
        signers.retain(|_, sites| !sites.is_empty());
        let text = toml::to_string(&signers).map_err(|error| self.failure(error))?;
        write_private(&self.home.join(FILE), text.as_bytes())
    }

    /// Whether its signer is trusted for every site that it reaches.
    pub fn trusts_signer_of(&self, code: &Macro) -> Result<bool> {
        let base = code.manifest().base.as_ref().and_then(SitePattern::of);
        let Some((signer, base)) = code.signer().zip(base) else { return Ok(false) };
        let Some(trusted) = self.signers()?.remove(signer) else { return Ok(false) };
        let mut reached = code.manifest().sites.iter().chain([&base]);
        Ok(reached.all(|site| trusted.iter().any(|own| own.covers(site))))
    }

    /// A grant carries over to a trusted signer's update that wants just the same.
    pub(super) fn is_trusted_update(&self, code: &Macro) -> Result<bool> {
        if !self.trusts_signer_of(code)? {
            return Ok(false);
        }
        Ok(self.last_granted_macro(&code.manifest().name)?.is_some_and(|granted| {
            granted.signer() == code.signer()
                && changes::warnings(&granted, code).is_empty()
                && changes::have_same_rights(granted.manifest(), code.manifest())
        }))
    }
}
