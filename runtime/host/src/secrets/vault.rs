//! One run's secrets, each bound to its sites and its fields.

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use base64::prelude::{BASE64_STANDARD, Engine};
use parking_lot::RwLock;
use refrain_browser::Element;
use refrain_language::{
    Code, Error, Manifest, Result, SecretRequest, SecretUse, SitePattern, Value,
};
use secrecy::ExposeSecret;
use url::Url;

use super::totp::{self, Period, Seed};
use crate::gate::Role;
use crate::sign_in::SignIn;
use crate::{Masker, Secret, SecretSource, Store};

#[derive(Clone, Default)]
pub(crate) struct Vault {
    secrets: Arc<RwLock<HashMap<String, Arc<Bound>>>>,
    pub masker: Arc<Masker>,
    /// Set if its runs start signed in.
    pub sign_in: Option<Arc<SignIn>>,
}

struct Bound {
    request: SecretRequest,
    /// The person's own limit, on top of the manifest's.
    own_sites: Vec<SitePattern>,
    value: Secret,
    totp: Option<Seed>,
}

impl Vault {
    /// Fetches every secret that the manifest lists, so that none is found missing halfway.
    pub async fn open(
        manifest: &Manifest,
        source: &dyn SecretSource,
        store: &Store,
    ) -> Result<Self> {
        let vault = Self::default();
        for request in &manifest.secrets {
            let name = &request.name;
            let value = source.get(name).await?.ok_or_else(|| super::missing_secret(name))?;
            vault.add(request.clone(), value, store)?;
        }
        Ok(vault)
    }

    /// The same secrets, in a vault that more can be added to without changing this one.
    pub fn copy(&self) -> Self {
        Self { secrets: Arc::new(self.secrets.read().clone().into()), ..self.clone() }
    }

    pub fn add(&self, request: SecretRequest, value: Secret, store: &Store) -> Result<()> {
        let name = request.name.clone();
        self.masker.add(&name, value.expose_secret())?;
        if let Some(user) = &request.basic {
            let token = basic_token(user, &value);
            self.masker.add_encoded(
                &format!("{name} as HTTP Basic"),
                &token,
                value.expose_secret(),
            )?;
        }
        let is_seed = request.totp || totp::is_address(value.expose_secret());
        let totp = is_seed.then(|| Seed::new(&name, value.expose_secret(), store)).transpose()?;
        let own_sites = store.secret(&name)?.map(|entry| entry.sites).unwrap_or_default();
        self.secrets.write().insert(name, Arc::new(Bound { request, own_sites, value, totp }));
        Ok(())
    }

    /// Like [`check_field`](Self::check_field), for a secret that was lent on the page `base`.
    pub fn check_lent(&self, name: &str, field: &Element, base: Option<&Url>) -> Result<()> {
        self.check(name, field, &self.bound(name)?.request, base).map_err(|error| match error.code {
            Code::SiteDenied => error.hint(format!("It goes to the sites of `refrain secret add {name} --site` or, with none, to the tab's own.")),
            _ => error.hint("If it belongs there, add --any-field."),
        })
    }

    /// Refuses a field that is on another site, or of another kind, than the secret is for.
    pub fn check_field(&self, name: &str, field: &Element, role: &Role) -> Result<()> {
        let request = role.manifest.secret(name).ok_or_else(|| unlisted(name))?;
        self.check(name, field, request, role.base.as_ref())
    }

    fn check(
        &self,
        name: &str,
        field: &Element,
        request: &SecretRequest,
        base: Option<&Url>,
    ) -> Result<()> {
        let secret = self.bound(name)?;
        if !field.origin.parse().is_ok_and(|origin| secret.may_go_to(&origin, request, base)) {
            return Err(Error::new(Code::SiteDenied, format!("the secret `{name}` is not for {}, where {} is", field.origin, field.description))
                .hint("If it belongs there, add that site to the secret's `sites`, and to its `--site` if it is stored."));
        }
        if !field.is_meant_for_secrets && !request.into.contains(&SecretUse::Field) {
            return Err(Error::new(Code::Sandbox, format!("{} is not a password or one-time-code field, so the secret `{name}` does not go into it", field.description))
                .hint(format!("If it belongs there, declare `{{ name: {name}, into: [field] }}`.")));
        }
        Ok(())
    }

    /// For a TOTP seed, waits for a code that no run has had, and returns its period.
    pub async fn claim_code(&self, name: &str, on_wait: impl FnOnce()) -> Result<Option<Period>> {
        let secret = self.bound(name)?;
        let Some(seed) = &secret.totp else { return Ok(None) };
        seed.claim(on_wait).await.map(Some)
    }

    /// What is entered for a secret: its value, or the code that a TOTP seed has at this time.
    pub fn text(&self, name: &str, seconds: u64) -> Result<String> {
        let secret = self.bound(name)?;
        let Some(seed) = &secret.totp else { return Ok(secret.value.expose_secret().to_owned()) };
        self.code_at(name, seed, seconds)
    }

    fn code_at(&self, name: &str, seed: &Seed, seconds: u64) -> Result<String> {
        let period = seed.period_at(seconds);
        let code = seed.code(&period);
        self.masker.add_code(name, &code, period.start)?;
        Ok(code)
    }

    /// Makes again the one-time codes that a stored value has marks for, so that they can be revealed.
    pub fn recall_codes(&self, stored: &Value) -> Result<()> {
        let times: BTreeSet<_> = Masker::code_times(&stored.to_string()).collect();
        for (name, secret) in self.secrets.read().iter() {
            let Some(totp) = &secret.totp else { continue };
            times.iter().try_for_each(|time| self.code_at(name, totp, *time).map(drop))?;
        }
        Ok(())
    }

    /// The `Authorization` header for a request, if a secret is its site's HTTP Basic password.
    pub fn authorization(&self, url: &Url, base: Option<&Url>) -> Option<(String, String)> {
        self.secrets.read().values().find_map(|secret| {
            let user = secret.request.basic.as_ref().filter(|_| {
                secret.totp.is_none() && secret.may_go_to(url, &secret.request, base)
            })?;
            Some((
                "Authorization".to_owned(),
                format!("Basic {}", basic_token(user, &secret.value)),
            ))
        })
    }

    fn bound(&self, name: &str) -> Result<Arc<Bound>> {
        self.secrets.read().get(name).cloned().ok_or_else(|| unlisted(name))
    }
}

/// So that another run gets the same secrets without asking the person again.
#[async_trait::async_trait]
impl SecretSource for Vault {
    async fn get(&self, name: &str) -> Result<Option<Secret>> {
        Ok(self.secrets.read().get(name).map(|secret| secret.value.clone()))
    }
}

fn unlisted(name: &str) -> Error {
    Error::new(Code::Sandbox, format!("the manifest does not list the secret `{name}`"))
}

impl Bound {
    fn may_go_to(&self, url: &Url, request: &SecretRequest, base: Option<&Url>) -> bool {
        let is_among = |sites: &[SitePattern]| sites.iter().any(|site| site.matches(url));
        let is_requested = if request.sites.is_empty() {
            base.is_some_and(|base| base.origin() == url.origin())
        } else {
            is_among(&request.sites)
        };
        is_requested && (self.own_sites.is_empty() || is_among(&self.own_sites))
    }
}

fn basic_token(user: &str, password: &Secret) -> String {
    BASE64_STANDARD.encode(format!("{user}:{}", password.expose_secret()))
}
